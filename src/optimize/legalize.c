/* Says what legalization could not remove. */
#include "optimize/optimizer.h"

#include "spelling/report.h"

/* Ray queries and hit objects live in variables by design. */
static bool is_resource_handle(spr_optimizer *optimizer, spr_type type)
{
    unsigned kind = spr_kind_of(optimizer->context, spr_without_arrays(optimizer->context, type));
    return kind == SPR_OP_TypeImage || kind == SPR_OP_TypeSampler ||
           kind == SPR_OP_TypeSampledImage || kind == SPR_OP_TypeAccelerationStructureKHR ||
           (kind == SPR_OP_TypeStruct && spr_type_holds(optimizer, type, SPR_HOLDS_HANDLE));
}

static const char *legalization_fault(spr_optimizer *optimizer, spr_op op)
{
    const sprig_context *context = optimizer->context;
    spr_type type = spr_op_type(context, op);
    switch (spr_opcode(context, op)) {
    case SPR_OP_Variable:
    case SPR_OP_GLOBAL_VARIABLE:
        if (spr_type_storage_class(context, type) != SPR_StorageClass_UniformConstant) {
            return is_resource_handle(optimizer, spr_type_pointee(context, type))
                       ? "still holds a resource, since an index into it is not constant, it is a "
                         "buffer, or a call that cannot be inlined uses it"
                       : NULL;
        }
        type = spr_without_arrays(context, spr_type_pointee(context, type));
        return spr_kind_of(context, type) == SPR_OP_TypeStruct
                   ? "is a struct of resources, each of which needs a variable and a binding of "
                     "its own"
                   : NULL;
    case SPR_OP_Phi:
    case SPR_OP_Select:
        return is_resource_handle(optimizer, type)
                   ? "picks a resource at run time; use an index into an array of resources"
                   : NULL;
    default:
        return NULL;
    }
}

bool spr_check_legalized(spr_optimizer *optimizer)
{
    SPR_FOR_NESTED (optimizer->context, op, optimizer->module) {
        const char *fault = legalization_fault(optimizer, op);
        if (fault) {
            return spr_op_error(optimizer->context, op, "cannot be made legal: it %s", fault);
        }
    }
    return true;
}

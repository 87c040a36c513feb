/* What legalization needs beyond the other passes, and the report of what it could not remove. */
#include "optimize/optimizer.h"

#include "spelling/report.h"
#include "verify/validate.h"

/* Ray queries and hit objects live in variables by design. */
static bool is_resource_handle(spr_optimizer *optimizer, spr_type type)
{
    unsigned kind = spr_kind_of(optimizer->context, spr_without_arrays(optimizer->context, type));
    return kind == SPR_OP_TypeImage || kind == SPR_OP_TypeSampler ||
           kind == SPR_OP_TypeSampledImage || kind == SPR_OP_TypeAccelerationStructureKHR ||
           (kind == SPR_OP_TypeStruct && spr_type_holds(optimizer, type, SPR_HOLDS_HANDLE));
}

bool spr_has_resource_variable(spr_optimizer *optimizer)
{
    const sprig_context *context = optimizer->context;
    spr_op entry = spr_first_child(context, optimizer->function);
    for (spr_op op = spr_first_instruction(context, entry);
         spr_op_has(context, op, SPR_IS_VARIABLE); op = spr_next(context, op)) {
        spr_type type = spr_type_pointee(context, spr_op_type(context, op));
        if (type && is_resource_handle(optimizer, type)) {
            return true;
        }
    }
    return false;
}

bool spr_needs_global_pointer(unsigned opcode)
{
    return opcode == SPR_OP_ImageTexelPointer || opcode == SPR_OP_GL_InterpolateAtCentroid ||
           opcode == SPR_OP_GL_InterpolateAtSample || opcode == SPR_OP_GL_InterpolateAtOffset;
}

/* A pointer to what a value was loaded from, or 0. */
static spr_ref pointer_behind(spr_optimizer *optimizer, spr_ref value, spr_op user)
{
    sprig_context *context = optimizer->context;
    bool is_part = spr_source_opcode(context, value) == SPR_OP_CompositeExtract;
    spr_ref load = is_part ? spr_operand(context, value, 0) : value;
    if (spr_source_opcode(context, load) != SPR_OP_Load) {
        return 0;
    }
    spr_ref pointer = spr_operand(context, load, 0);
    if (!is_part) {
        return pointer;
    }
    optimizer->operands.count = 0;
    spr_words_push(optimizer->pool, &optimizer->operands, pointer);
    for (uint32_t place = 1; place < spr_operands(context, value).count; place++) {
        spr_node index =
            spr_i32(context, spr_literal_value(context, spr_operand(context, value, place)));
        spr_words_push(optimizer->pool, &optimizer->operands, index);
    }
    spr_builder builder = spr_builder_for(context, user);
    return spr_build_inferred(&builder, SPR_OP_AccessChain, SPR_REFS_OF(&optimizer->operands));
}

/* Vulkan takes a variable offset only in a gather, and HLSL passes constant ones to functions. */
static bool fix_constant_offset(sprig_context *context, spr_op op)
{
    spr_refs operands = spr_operands(context, op);
    uint32_t place = 0;
    while (place < operands.count && !spr_is_literal(context, operands.items[place])) {
        place++;
    }
    uint32_t mask = spr_literal_value(context, spr_refs_at(operands, place));
    uint32_t offset = place + 1 + !!(mask & SPR_ImageOperands_Bias) +
                      !!(mask & SPR_ImageOperands_Lod) + 2 * !!(mask & SPR_ImageOperands_Grad);
    spr_node constant = mask & SPR_ImageOperands_Offset
                            ? spr_constant_of(context, spr_refs_at(operands, offset))
                            : 0;
    if (!constant || spr_kind_of(context, constant) == SPR_NODE_UNDEFINED) {
        return false;
    }
    spr_set_operand(
        context, op, place,
        spr_literal(context, mask ^ (SPR_ImageOperands_Offset | SPR_ImageOperands_ConstOffset)));
    return true;
}

spr_progress spr_legalize_operands(spr_optimizer *optimizer)
{
    sprig_context *context = optimizer->context;
    bool has_changed = false;
    SPR_FOR_NESTED (context, op, optimizer->function) {
        spr_ref first = spr_refs_at(spr_current_operands(context, op), 0);
        spr_ref pointer = spr_needs_global_pointer(spr_opcode(context, op)) &&
                                  !spr_type_is_pointer(context, spr_type_of(context, first))
                              ? pointer_behind(optimizer, first, op)
                              : 0;
        if (spr_op_has(context, op, SPR_READS_TEXTURE)) {
            has_changed |= fix_constant_offset(context, op);
        } else if (pointer) {
            spr_set_operand(context, op, 0, pointer);
            has_changed = true;
        }
    }
    return spr_changed_instructions(has_changed);
}

static bool is_interlock(unsigned opcode)
{
    return opcode == SPR_OP_BeginInvocationInterlockEXT ||
           opcode == SPR_OP_EndInvocationInterlockEXT;
}

/* The first instruction of an interlock, unless all are in one pair that runs exactly once. */
static spr_op first_misplaced_interlock(const spr_optimizer *optimizer)
{
    spr_op first = 0;
    uint32_t count = 0;
    bool is_nested = false;
    SPR_FOR_BLOCKS(optimizer, block)
    {
        SPR_FOR_CHILDREN (optimizer->context, op, spr_block_at(optimizer, block)->label) {
            if (is_interlock(spr_opcode(optimizer->context, op))) {
                first = count++ == 0 ? op : first;
                is_nested |= spr_nesting_at(optimizer, block)->header ||
                             spr_is_loop_header(spr_block_at(optimizer, block));
            }
        }
    }
    return count > 2 || is_nested ? first : 0;
}

/* HLSL locks round each access to an ordered view, and an invocation may lock only once. So the
 * lock lasts from the first block to the return. */
spr_progress spr_widen_interlock(spr_optimizer *optimizer)
{
    sprig_context *context = optimizer->context;
    spr_analyze(optimizer, SPR_ANALYSIS_CONSTRUCTS);
    spr_op first = first_misplaced_interlock(optimizer);
    if (!first) {
        return spr_changed_instructions(false);
    }
    spr_op entry = spr_first_child(context, optimizer->function);
    spr_op begin = spr_build_for(
        context, spr_parent(context, first) == entry ? first : spr_block_end(context, entry),
        SPR_OP_BeginInvocationInterlockEXT, 0, SPR_NO_REFS);
    SPR_FOR_CHILDREN (context, label, optimizer->function) {
        SPR_FOR_OPS(context, op, label)
        {
            if (op != begin && is_interlock(spr_opcode(context, op))) {
                spr_erase(context, op);
            } else if (spr_opcode(context, op) == SPR_OP_Return) {
                spr_build_for(context, op, SPR_OP_EndInvocationInterlockEXT, 0, SPR_NO_REFS);
            }
        }
    }
    return spr_changed_instructions(true);
}

static const char *legalization_fault(spr_optimizer *optimizer, spr_op op)
{
    const sprig_context *context = optimizer->context;
    spr_type type = spr_op_type(context, op);
    switch (spr_opcode(context, op)) {
    case SPR_OP_Variable:
    case SPR_OP_GLOBAL_VARIABLE:
        if (spr_type_storage_class(context, type) == SPR_StorageClass_Function ||
            spr_type_storage_class(context, type) == SPR_StorageClass_Private) {
            return is_resource_handle(optimizer, spr_type_pointee(context, type))
                       ? "still holds a resource, since an index into it is not constant, it is a "
                         "buffer, or a call that cannot be inlined uses it"
                       : NULL;
        }
        return spr_type_storage_class(context, type) == SPR_StorageClass_UniformConstant &&
                       spr_kind_of(context,
                                   spr_without_arrays(context, spr_type_pointee(context, type))) ==
                           SPR_OP_TypeStruct
                   ? "is a struct of resources, each of which needs a variable and a binding of "
                     "its own"
                   : NULL;
    case SPR_OP_Phi:
    case SPR_OP_Select:
        return is_resource_handle(optimizer, type)
                   ? "picks a resource at run time; use an index into an array of resources"
                   : NULL;
    default:
        return spr_needs_global_pointer(spr_opcode(context, op)) &&
                       !spr_type_is_pointer(context,
                                            spr_type_of(context, spr_operand(context, op, 0)))
                   ? "needs an input or an image itself, and has a value that was computed"
                   : NULL;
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
    /* A library or a kernel is not for Vulkan. What a device may allow is left to the target. */
    spr_validate_options rules = {spr_environment_by_name(spr_text_of("vulkan1.4")),
                                  SPR_ALLOW_ANY_LAYOUT | SPR_ALLOW_TEXTURE_OFFSET |
                                      SPR_ALLOW_ANY_BIT_WIDTH};
    spr_resolve_nested(optimizer->context, optimizer->module);
    return spr_has_capability(&optimizer->features, SPR_Capability_Linkage) ||
           spr_has_capability(&optimizer->features, SPR_Capability_Kernel) ||
           spr_validate(optimizer->context, optimizer->module, &rules);
}

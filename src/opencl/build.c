/* The small pieces that lowered calls are built from. */
#include "ir/debug.h"
#include "ir/rewrite.h"
#include "opencl/builtins.h"

enum {
    /* Unoptimized code passes a constant through a few variables at most; a cycle never ends. */
    MOST_STEPS_TO_AN_ORIGIN = 32
};

spr_ref spr_builtin_error(spr_builtin_call *call, const char *message)
{
    sprig_context *context = call->context;
    if (!call->has_failed) {
        spr_op caller = spr_enclosing(context, call->op, SPR_IS_FUNCTION);
        spr_node debug_name = spr_debug_name(context, caller);
        spr_text name =
            debug_name ? spr_string_text(context, debug_name) : spr_symbol_name(context, caller);
        spr_op_error(context, call->op, "in function '%.*s' calls '%.*s' %s",
                     SPR_TEXT_ARGUMENTS(name), SPR_TEXT_ARGUMENTS(call->signature->name), message);
    }
    call->has_failed = true;
    return 0;
}

spr_ref spr_builtin_first_lanes(spr_builtin_call *call, spr_ref vector, uint32_t count)
{
    spr_type type = spr_type_of(call->context, vector);
    if (spr_type_lane_count(call->context, type) <= count) {
        return vector;
    }
    if (count == 1) {
        return spr_build_extract(&call->builder, vector, 0);
    }
    spr_refs operands = SPR_REFS(vector, vector, SPR_LITERAL(0), SPR_LITERAL(1), SPR_LITERAL(2));
    operands.count = 2 + count;
    type = spr_vector_type(call->context, spr_type_lane(call->context, type), count);
    return spr_build(&call->builder, SPR_OP_VectorShuffle, type, operands);
}

spr_ref spr_builtin_resize(spr_builtin_call *call, spr_ref value, spr_type type)
{
    spr_type present = spr_type_of(call->context, value);
    if (present == type) {
        return value;
    }
    bool is_as_wide = spr_type_width(call->context, present) == spr_type_width(call->context, type);
    return spr_build(&call->builder, is_as_wide ? SPR_OP_Bitcast : SPR_OP_UConvert, type,
                     SPR_REFS(value));
}

spr_ref spr_builtin_predicate(spr_builtin_call *call, spr_ref value)
{
    bool is_integer =
        spr_builtin_lane_kind(call, spr_type_of(call->context, value)) == SPR_OP_TypeInt;
    return is_integer ? spr_build_immediate(&call->builder, SPR_OP_INotEqual, value, 0) : value;
}

spr_ref spr_builtin_truth(spr_builtin_call *call, spr_ref condition)
{
    if (spr_builtin_lane_kind(call, call->result) != SPR_OP_TypeInt) {
        return condition;
    }
    bool is_scalar = spr_type_is_scalar(call->context, call->result);
    spr_ref yes = spr_splat(call->context, call->result, is_scalar ? 1 : UINT64_MAX);
    return spr_build_inferred(&call->builder, SPR_OP_Select,
                              SPR_REFS(condition, yes, spr_splat(call->context, call->result, 0)));
}

static spr_ref first_operand_of(const spr_builtin_call *call, spr_op op)
{
    return spr_resolve(call->context, spr_operand(call->context, op, 0));
}

spr_ref spr_builtin_load(spr_builtin_call *call, spr_ref pointer, spr_type type)
{
    spr_ref typed = spr_build_pointer_cast(&call->builder, pointer, type);
    return spr_build(&call->builder, SPR_OP_Load, type, SPR_REFS(typed));
}

void spr_builtin_store(spr_builtin_call *call, spr_ref pointer, spr_ref value)
{
    spr_ref typed =
        spr_build_pointer_cast(&call->builder, pointer, spr_type_of(call->context, value));
    spr_build(&call->builder, SPR_OP_Store, 0, SPR_REFS(typed, value));
}

spr_ref spr_builtin_origin(const spr_builtin_call *call, spr_ref pointer)
{
    for (unsigned step = 0; step < MOST_STEPS_TO_AN_ORIGIN && pointer < SPR_TAG_NODE; step++) {
        switch (spr_opcode(call->context, pointer)) {
        case SPR_OP_Bitcast:
        case SPR_OP_PtrCastToGeneric:
        case SPR_OP_ConstantFunctionPointerINTEL:
            pointer = first_operand_of(call, spr_index(pointer));
            break;
        default:
            return pointer;
        }
    }
    return pointer;
}

/* A variable maps to the one value that it is given, or to itself if it may hold another. */
static void note_variable_uses(spr_builtin_module *module, spr_op op)
{
    sprig_context *context = module->context;
    unsigned opcode = spr_opcode(context, op);
    spr_refs operands = spr_operands(context, op);
    if (opcode == SPR_OP_Variable && operands.count > 1) {
        *spr_map_slot(module->pool, &module->stored_values, op) = op;
    }
    for (uint32_t index = 0; index < operands.count && opcode != SPR_OP_Load; index++) {
        spr_ref variable = operands.items[index];
        if (spr_is_value(variable) && spr_opcode(context, variable) == SPR_OP_Variable) {
            uint32_t *stored = spr_map_slot(module->pool, &module->stored_values, variable);
            bool is_first_store = opcode == SPR_OP_Store && index == 0 && !*stored;
            *stored = is_first_store ? operands.items[1] : variable;
        }
    }
}

/* The module is searched only once, and only if some call needs it. */
static spr_ref only_stored_value(spr_builtin_module *module, spr_ref variable)
{
    if (!module->has_stored_values) {
        module->has_stored_values = true;
        SPR_FOR_NESTED (module->context, op, module->module) {
            note_variable_uses(module, op);
        }
    }
    return spr_resolve(module->context, spr_map_get(&module->stored_values, variable));
}

bool spr_builtin_constant(spr_builtin_call *call, spr_ref value, uint64_t *bits)
{
    for (unsigned step = 0; step < MOST_STEPS_TO_AN_ORIGIN && spr_is_value(value) &&
                            spr_opcode(call->context, value) == SPR_OP_Load;
         step++) {
        value = only_stored_value(call->module, first_operand_of(call, value));
    }
    return spr_constant_integer(call->context, value, bits);
}

/* What lowered calls add to the module: built-in variables and constants that are symbols. */
#include "ir/debug.h"
#include "ir/decoration.h"
#include "opencl/builtins.h"

void spr_builtin_module_scan(spr_builtin_module *module)
{
    sprig_context *context = module->context;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module->module)) {
        unsigned opcode = spr_opcode(context, op);
        spr_node attributes = spr_attributes(context, op);
        spr_node name = spr_dictionary_get(context, attributes, SPR_KEY_SYMBOL_NAME);
        uint32_t word = 0;
        *spr_map_slot(module->pool, &module->symbol_names, name) = op;
        if (opcode == SPR_OP_GLOBAL_VARIABLE &&
            spr_type_pointee(context, spr_op_type(context, op)) &&
            spr_decoration_word(context, attributes, SPR_Decoration_BuiltIn, &word)) {
            *spr_map_slot(module->pool, &module->variables, word) = op;
        } else if (spr_decoration_word(context, attributes, SPR_Decoration_SpecId, &word)) {
            *spr_map_slot(module->pool, &module->spec_constants, word) = op;
        } else if (opcode == SPR_OP_Function && !module->first_function) {
            module->first_function = op;
        }
    }
}

static spr_node unused_symbol_name(spr_builtin_module *module, const char *prefix, const char *stem)
{
    spr_buffer text = {.pool = module->pool};
    for (uint32_t attempt = 0;; attempt++) {
        text.length = 0;
        spr_put_format(&text, "%s%s", prefix, stem);
        if (attempt > 0) {
            spr_put_format(&text, "_%u", module->symbol_names.count + attempt);
        }
        spr_node name = spr_string(module->context, spr_buffer_text(&text));
        if (!spr_map_get(&module->symbol_names, name)) {
            spr_pool_free(module->pool, text.bytes);
            return name;
        }
    }
}

static spr_op add_builtin_symbol(spr_builtin_call *call, spr_node name, unsigned opcode,
                                 spr_type type, spr_refs operands)
{
    spr_builtin_module *module = call->module;
    spr_builder builder = spr_builder_before(call->context, module->first_function);
    builder.position = call->builder.position;
    spr_op symbol = spr_build(&builder, opcode, type, operands);
    spr_set_attribute(call->context, symbol, SPR_KEY_SYMBOL_NAME, name);
    *spr_map_slot(module->pool, &module->symbol_names, name) = symbol;
    return symbol;
}

static void decorate_builtin_symbol(sprig_context *context, spr_op symbol, uint32_t decoration,
                                    uint32_t word)
{
    spr_ref parameter = spr_literal(context, word);
    spr_node attributes =
        spr_decorate(context, spr_attributes(context, symbol), decoration, SPR_REFS(parameter));
    spr_op_at(context, symbol)->attributes = attributes;
}

static spr_op add_constant_symbol(spr_builtin_call *call, unsigned opcode, spr_refs operands)
{
    const char *stem = spr_name_string(spr_instructions[opcode].khronos_name);
    spr_node name = unused_symbol_name(call->module, SPR_MADE_UP_PREFIX, stem);
    return add_builtin_symbol(call, name, opcode, call->result, operands);
}

static spr_ref value_of_symbol(spr_builtin_call *call, unsigned opcode, spr_op symbol)
{
    return spr_builtin_emit(call, opcode, spr_op_type(call->context, symbol),
                            SPR_REFS(spr_symbol_ref(symbol)));
}

spr_ref spr_builtin_global_constant(spr_builtin_call *call, unsigned opcode, spr_refs operands)
{
    spr_builtin_module *module = call->module;
    uint64_t key = spr_pair(opcode, spr_array(call->context, call->result, operands));
    uint32_t *symbol = spr_map_slot(module->pool, &module->constants, key);
    if (!*symbol) {
        *symbol = add_constant_symbol(call, opcode, operands);
    }
    return value_of_symbol(call, SPR_OP_REFERENCE_OF, *symbol);
}

spr_ref spr_builtin_spec_constant(spr_builtin_call *call, uint32_t id, spr_node value)
{
    uint32_t *symbol = spr_map_slot(call->module->pool, &call->module->spec_constants, id);
    if (!*symbol) {
        *symbol = add_constant_symbol(call, SPR_OP_SpecConstant, SPR_REFS(value));
        decorate_builtin_symbol(call->context, *symbol, SPR_Decoration_SpecId, id);
    }
    if (spr_op_type(call->context, *symbol) != call->result) {
        return spr_builtin_error(call, "with the id of a constant of another type");
    }
    return value_of_symbol(call, SPR_OP_REFERENCE_OF, *symbol);
}

/* A variable that the module already has keeps its type, which need not be `type`. */
static spr_ref load_built_in(spr_builtin_call *call, uint32_t built_in, spr_type type)
{
    sprig_context *context = call->context;
    uint32_t *variable = spr_map_slot(call->module->pool, &call->module->variables, built_in);
    if (!*variable) {
        spr_node name = unused_symbol_name(call->module, "__spirv_BuiltIn",
                                           spr_enumerant_string(SPR_KIND_BuiltIn, built_in));
        spr_type pointer = spr_pointer_type(context, type, SPR_StorageClass_Input);
        *variable = add_builtin_symbol(call, name, SPR_OP_GLOBAL_VARIABLE, pointer, SPR_NO_REFS);
        decorate_builtin_symbol(context, *variable, SPR_Decoration_BuiltIn, built_in);
    }
    spr_ref address = value_of_symbol(call, SPR_OP_ADDRESS_OF, *variable);
    spr_type present = spr_type_pointee(context, spr_op_type(context, *variable));
    if (spr_builtin_lane_kind(call, present) != spr_builtin_lane_kind(call, type) ||
        spr_type_lane_count(context, present) != spr_type_lane_count(context, type)) {
        return spr_builtin_error(call, "but its built-in variable has another shape");
    }
    return spr_builtin_load(call, address, present);
}

/* A range is one item wide in the dimensions that it does not have. */
static bool built_in_is_a_size(uint32_t built_in)
{
    return built_in == SPR_BuiltIn_GlobalSize || built_in == SPR_BuiltIn_WorkgroupSize ||
           built_in == SPR_BuiltIn_EnqueuedWorkgroupSize || built_in == SPR_BuiltIn_NumWorkgroups;
}

static spr_ref load_built_in_lane(spr_builtin_call *call, uint32_t built_in, spr_ref dimension)
{
    sprig_context *context = call->context;
    uint64_t lane = 0;
    bool is_constant = spr_constant_integer(context, dimension, &lane);
    if (is_constant && lane > 2) {
        return spr_builtin_number(call, call->result, built_in_is_a_size(built_in));
    }
    spr_ref vector = load_built_in(call, built_in, spr_vector_type(context, call->result, 3));
    if (!vector) {
        return 0;
    }
    if (is_constant) {
        return spr_builtin_resize(call, spr_builtin_lane(call, vector, lane), call->result);
    }
    /* Reading past the end of a vector is undefined even if nothing uses the value. */
    spr_ref exists = spr_builtin_test(call, SPR_OP_ULessThan, dimension, 3);
    spr_ref first = spr_builtin_number(call, spr_type_of(context, dimension), 0);
    spr_ref index = spr_builtin_select(call, exists, dimension, first);
    spr_ref value = spr_builtin_emit(call, SPR_OP_VectorExtractDynamic,
                                     spr_type_lane(context, spr_type_of(context, vector)),
                                     SPR_REFS(vector, index));
    value = spr_builtin_resize(call, value, call->result);
    return spr_builtin_select(call, exists, value,
                              spr_builtin_number(call, call->result, built_in_is_a_size(built_in)));
}

spr_ref spr_builtin_variable(spr_builtin_call *call, uint32_t built_in, spr_ref dimension)
{
    if (!call->result ||
        (dimension && spr_kind_of(call->context, call->result) != SPR_OP_TypeInt)) {
        return spr_builtin_error(call, "for a result that the variable cannot give");
    }
    if (dimension) {
        return load_built_in_lane(call, built_in, dimension);
    }
    spr_ref value = load_built_in(call, built_in, call->result);
    return value ? spr_builtin_resize(call, value, call->result) : 0;
}

spr_ref spr_lower_work_item(spr_builtin_call *call)
{
    return spr_builtin_variable(call, call->row->detail, spr_builtin_operand(call, 0));
}

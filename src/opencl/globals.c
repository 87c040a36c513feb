/* What lowered calls add to the module: built-in variables, constants and helper functions. */
#include "opencl/builtins.h"

void spr_builtin_module_scan(spr_builtin_module *module)
{
    sprig_context *context = module->context;
    module->names = (spr_name_scope){context, module->pool};
    spr_take_symbol_names(&module->names, module->module);
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module->module)) {
        unsigned opcode = spr_opcode(context, op);
        spr_node attributes = spr_attributes(context, op);
        uint32_t word = 0;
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

static spr_op add_builtin_symbol(spr_builtin_call *call, const char *prefix, const char *stem,
                                 unsigned opcode, spr_type type, spr_refs operands)
{
    spr_builtin_module *module = call->module;
    spr_builder builder = spr_builder_before(call->context, module->first_function);
    builder.position = call->builder.position;
    spr_op symbol = spr_build(&builder, opcode, type, operands);
    spr_buffer name = {.pool = module->pool};
    spr_put_format(&name, "%s%s", prefix, stem);
    spr_node wanted = spr_string(call->context, spr_buffer_text(&name));
    spr_set_attribute(call->context, symbol, SPR_KEY_SYMBOL_NAME,
                      spr_unique_name(&module->names, wanted));
    return symbol;
}

spr_op spr_builtin_add_block(const spr_builder *builder)
{
    spr_builder in_function = {builder->context, spr_parent(builder->context, builder->parent), 0,
                               builder->position};
    return spr_build(&in_function, SPR_OP_Label, 0, SPR_NO_REFS);
}

void spr_builtin_call_helper(spr_builtin_call *call, const char *name, spr_helper_body *define,
                             spr_refs arguments)
{
    sprig_context *context = call->context;
    spr_pool *pool = call->module->pool;
    spr_words list = {0};
    for (uint32_t index = 0; index < arguments.count; index++) {
        spr_words_push(pool, &list, spr_type_of(context, arguments.items[index]));
    }
    spr_type type = spr_function_type(context, 0, SPR_REFS_OF(&list));
    spr_op *helper = spr_map_slot(pool, &call->module->helpers,
                                  spr_pair(spr_string(context, spr_text_of(name)), type));
    if (!*helper) {
        *helper = add_builtin_symbol(call, SPR_MADE_UP_PREFIX, name, SPR_OP_Function, type,
                                     SPR_REFS(SPR_LITERAL(SPR_FunctionControl_Inline)));
        spr_builder builder = {context, *helper, 0, call->builder.position};
        builder.parent = spr_build(&builder, SPR_OP_Label, 0, SPR_NO_REFS);
        for (uint32_t index = 0; index < list.count; index++) {
            list.items[index] =
                spr_build(&builder, SPR_OP_ARGUMENT, list.items[index], SPR_NO_REFS);
        }
        define(builder, SPR_REFS_OF(&list));
    }
    list.count = 0;
    spr_words_push(pool, &list, spr_symbol_ref(*helper));
    spr_words_append(pool, &list, arguments.items, arguments.count);
    spr_build(&call->builder, SPR_OP_FunctionCall, 0, SPR_REFS_OF(&list));
    spr_pool_free(pool, list.items);
}

static spr_op add_constant_symbol(spr_builtin_call *call, unsigned opcode, spr_type type,
                                  spr_refs operands)
{
    const char *stem = spr_name_string(spr_instructions[opcode].khronos_name);
    return add_builtin_symbol(call, SPR_MADE_UP_PREFIX, stem, opcode, type, operands);
}

spr_ref spr_builtin_global_constant(spr_builtin_call *call, unsigned opcode, spr_type type,
                                    spr_refs operands)
{
    spr_builtin_module *module = call->module;
    uint64_t key = spr_pair(opcode, spr_array(call->context, type, operands));
    uint32_t *symbol = spr_map_slot(module->pool, &module->constants, key);
    if (!*symbol) {
        *symbol = add_constant_symbol(call, opcode, type, operands);
    }
    return spr_symbol_ref(*symbol);
}

spr_ref spr_builtin_spec_constant(spr_builtin_call *call, uint32_t id, spr_node value)
{
    uint32_t *symbol = spr_map_slot(call->module->pool, &call->module->spec_constants, id);
    if (!*symbol) {
        *symbol = add_constant_symbol(call, SPR_OP_SpecConstant, call->result, SPR_REFS(value));
        spr_add_decoration(call->context, *symbol, SPR_Decoration_SpecId,
                           SPR_REFS(spr_literal(call->context, id)));
    }
    if (spr_op_type(call->context, *symbol) != call->result) {
        return spr_builtin_error(call, "with the id of a constant of another type");
    }
    return spr_symbol_ref(*symbol);
}

/* A variable that the module already has keeps its type, which need not be `type`. */
static spr_ref load_built_in(spr_builtin_call *call, uint32_t built_in, spr_type type)
{
    sprig_context *context = call->context;
    uint32_t *variable = spr_map_slot(call->module->pool, &call->module->variables, built_in);
    if (!*variable) {
        spr_type pointer = spr_pointer_type(context, type, SPR_StorageClass_Input);
        *variable = add_builtin_symbol(call, "__spirv_BuiltIn",
                                       spr_enumerant_string(SPR_KIND_BuiltIn, built_in),
                                       SPR_OP_GLOBAL_VARIABLE, pointer, SPR_NO_REFS);
        spr_add_decoration(context, *variable, SPR_Decoration_BuiltIn,
                           SPR_REFS(SPR_LITERAL(built_in)));
    }
    spr_ref address = spr_symbol_ref(*variable);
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
        return spr_splat(call->context, call->result, built_in_is_a_size(built_in));
    }
    spr_ref vector =
        load_built_in(call, built_in, spr_vector_type(context, call->module->size_type, 3));
    if (!vector) {
        return 0;
    }
    if (is_constant) {
        return spr_builtin_resize(call, spr_build_extract(&call->builder, vector, lane),
                                  call->result);
    }
    /* Reading past the end of a vector is undefined even if nothing uses the value. */
    spr_ref exists = spr_build_immediate(&call->builder, SPR_OP_ULessThan, dimension, 3);
    spr_ref first = spr_splat(call->context, spr_type_of(context, dimension), 0);
    spr_ref index = SPR_EMIT(&call->builder, Select, exists, dimension, first);
    spr_ref value =
        spr_build(&call->builder, SPR_OP_VectorExtractDynamic,
                  spr_type_lane(context, spr_type_of(context, vector)), SPR_REFS(vector, index));
    value = spr_builtin_resize(call, value, call->result);
    return spr_build_inferred(
        &call->builder, SPR_OP_Select,
        SPR_REFS(exists, value,
                 spr_splat(call->context, call->result, built_in_is_a_size(built_in))));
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

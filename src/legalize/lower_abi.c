/* --spirv-lower-abi-attrs: turns a function with `spirv.entry_point_abi` into an entry point, and
 * its parameters with `spirv.interface_var_abi` into global variables. */
#include "analysis/call_graph.h"
#include "ir/decoration.h"
#include "ir/symbol.h"
#include "ir/traverse.h"
#include "legalize/legalize.h"
#include "spelling/report.h"
#include "structure/structure.h"
#include "support/buffer.h"

enum {
    ABI_WORKGROUP_SIZE,
    ABI_SUBGROUP_SIZE,
    ABI_TARGET_WIDTH,
};

typedef struct abi_lowering {
    sprig_context *context;
    spr_pool *pool;
    spr_op module;
    bool is_kernel;
    spr_features features;
    spr_name_scope names; /* Of the module's symbols. */
    spr_map entry_points; /* The functions that were entry points from the start. */
    spr_words pushers;    /* The functions that had push constants as parameters. */
    spr_op first_entry_point;
    bool has_variables;
} abi_lowering;

static spr_node interface_abi_of(const sprig_context *context, spr_node attributes)
{
    spr_ref abi = spr_dictionary_get(context, attributes, SPR_KEY_INTERFACE_ABI);
    return spr_is_record(context, abi, SPR_RECORD_INTERFACE_ABI) ? abi : 0;
}

static spr_op first_parameter_of(const sprig_context *context, spr_op function)
{
    spr_op first = spr_first_child(context, spr_first_child(context, function));
    return spr_opcode(context, first) == SPR_OP_ARGUMENT ? first : 0;
}

static spr_op parameter_after(const sprig_context *context, spr_op parameter)
{
    spr_op next = spr_next(context, parameter);
    return spr_opcode(context, next) == SPR_OP_ARGUMENT ? next : 0;
}

/* Makes a variable such as @main_arg_0 ahead of `function`. */
static spr_op add_interface_variable(abi_lowering *pass, spr_op function, const char *role,
                                     uint32_t index, spr_type pointer, spr_node abi)
{
    sprig_context *context = pass->context;
    spr_buffer name = {.pool = pass->pool};
    spr_put_text(&name, spr_symbol_name(context, function));
    spr_put_format(&name, "_%s_%u", role, index);
    spr_node unique = 0;
    while (!spr_take_name(&pass->names, unique = spr_string(context, spr_buffer_text(&name)))) {
        spr_put_char(&name, '_');
    }
    spr_node attributes = spr_dictionary_with(context, 0, SPR_KEY_SYMBOL_NAME, unique);
    uint32_t storage = spr_type_storage_class(context, pointer);
    if (storage == SPR_StorageClass_StorageBuffer || storage == SPR_StorageClass_Uniform ||
        storage == SPR_StorageClass_UniformConstant) {
        attributes = spr_decorate(context, attributes, SPR_Decoration_DescriptorSet,
                                  SPR_REFS(spr_record_field(context, abi, 0)));
        attributes = spr_decorate(context, attributes, SPR_Decoration_Binding,
                                  SPR_REFS(spr_record_field(context, abi, 1)));
    }
    spr_builder builder = spr_builder_before(context, function);
    spr_op variable = spr_build(&builder, SPR_OP_GLOBAL_VARIABLE, pointer, SPR_NO_REFS);
    spr_op_at(context, variable)->attributes = attributes;
    return variable;
}

/* A buffer is a struct, or an array of them with no stride. */
static bool needs_wrapping(const sprig_context *context, spr_type pointer)
{
    uint32_t storage = spr_type_storage_class(context, pointer);
    spr_type data = spr_type_pointee(context, pointer);
    if (spr_kind_of(context, data) != SPR_OP_TypeStruct &&
        !spr_has_decoration(context, spr_node_link(context, data), SPR_Decoration_ArrayStride)) {
        data = spr_type_element(context, data, 0);
    }
    return spr_kind_of(context, data) != SPR_OP_TypeStruct &&
           (storage == SPR_StorageClass_StorageBuffer || storage == SPR_StorageClass_Uniform ||
            storage == SPR_StorageClass_PushConstant);
}

/* Where a parameter that is no pointer is kept. A bool has no size, so it travels as an i32. */
static spr_type home_of_value(sprig_context *context, spr_type type, spr_node abi)
{
    spr_ref given = spr_record_field(context, abi, 2);
    bool is_data = spr_type_is_scalar(context, type) || spr_type_element(context, type, 0);
    uint32_t implied = is_data ? SPR_StorageClass_StorageBuffer : SPR_StorageClass_UniformConstant;
    if (spr_type_lane(context, type) == SPR_TYPE_BOOL) {
        type = spr_type_shaped_like(context, SPR_TYPE_I32, type);
    }
    return spr_pointer_type(context, type, given ? spr_literal_value(context, given) : implied);
}

static bool is_passed_as_value(const sprig_context *context, spr_op parameter)
{
    spr_type type = spr_op_type(context, parameter);
    return !spr_type_pointee(context, type) ||
           spr_type_storage_class(context, type) == SPR_StorageClass_PhysicalStorageBuffer;
}

/* The type of the pointer through which the function reaches a parameter. */
static spr_type home_of_parameter(sprig_context *context, spr_op parameter)
{
    spr_type type = spr_op_type(context, parameter);
    spr_node abi = interface_abi_of(context, spr_attributes(context, parameter));
    return is_passed_as_value(context, parameter) ? home_of_value(context, type, abi) : type;
}

/* An entry point has one block of push constants, so several become the members of one. */
typedef struct push_block {
    spr_type pointer; /* 0 if there are fewer than two. */
    spr_op variable;
    uint32_t next_member;
} push_block;

static push_block plan_push_block(abi_lowering *pass, spr_op function)
{
    sprig_context *context = pass->context;
    spr_words members = {0};
    for (spr_op parameter = first_parameter_of(context, function); parameter;
         parameter = parameter_after(context, parameter)) {
        spr_type home = home_of_parameter(context, parameter);
        if (spr_type_storage_class(context, home) == SPR_StorageClass_PushConstant) {
            spr_type data = spr_type_pointee(context, home);
            spr_node attributes = spr_dictionary_with(context, spr_node_link(context, data),
                                                      SPR_DECORATION_KEY(Block), 0);
            spr_words_push(pass->pool, &members, spr_node_with_link(context, data, attributes));
        }
    }
    if (members.count > 0) {
        spr_words_push(pass->pool, &pass->pushers, function);
    }
    if (members.count < 2) {
        return (push_block){0};
    }
    spr_type block = spr_node_make(context, SPR_OP_TypeStruct, 0, SPR_REFS_OF(&members));
    return (push_block){spr_pointer_type(context, block, SPR_StorageClass_PushConstant)};
}

static void lower_parameter(abi_lowering *pass, spr_builder *builder, push_block *pushed,
                            spr_op parameter, uint32_t index)
{
    sprig_context *context = pass->context;
    spr_node abi = interface_abi_of(context, spr_attributes(context, parameter));
    spr_type type = spr_op_type(context, parameter);
    bool is_value = is_passed_as_value(context, parameter);
    spr_type pointer = home_of_parameter(context, parameter);
    spr_type data = spr_type_pointee(context, pointer);
    uint32_t storage = spr_type_storage_class(context, pointer);
    bool is_member = pushed->pointer && storage == SPR_StorageClass_PushConstant;
    spr_type variable_type = is_member ? pushed->pointer : pointer;
    if (!is_member && needs_wrapping(context, pointer)) {
        spr_type wrapper = spr_node_make(context, SPR_OP_TypeStruct, 0, SPR_REFS(data));
        variable_type = spr_pointer_type(context, wrapper, storage);
    }
    spr_op variable = is_member && pushed->variable
                          ? pushed->variable
                          : add_interface_variable(pass, spr_owner(context, parameter), "arg",
                                                   index, variable_type, abi);
    pushed->variable = is_member ? variable : pushed->variable;
    builder->position = spr_op_at(context, parameter)->position;
    spr_op value = spr_build_value(builder, spr_symbol_ref(variable));
    if (variable_type != pointer) {
        spr_op member =
            spr_build_splat(builder, SPR_TYPE_I32, is_member ? pushed->next_member++ : 0);
        value = spr_build(builder, SPR_OP_AccessChain, pointer, SPR_REFS(value, member));
    }
    if (is_value) {
        value = spr_build(builder, SPR_OP_Load, data, SPR_REFS(value));
    }
    if (is_value && data != type) {
        spr_op zero = spr_build_splat(builder, data, 0);
        value = spr_build(builder, SPR_OP_INotEqual, type, SPR_REFS(value, zero));
    }
    spr_replace(context, parameter, value);
}

static bool lower_parameters(abi_lowering *pass, spr_op function)
{
    sprig_context *context = pass->context;
    spr_op bound = 0;
    spr_op unbound = 0;
    for (spr_op parameter = first_parameter_of(context, function); parameter;
         parameter = parameter_after(context, parameter)) {
        *(interface_abi_of(context, spr_attributes(context, parameter)) ? &bound : &unbound) =
            parameter;
    }
    if (!bound) {
        return true;
    }
    if (unbound) {
        spr_op_error(context, function, "has 'spirv.interface_var_abi' on only some parameters");
        return spr_op_note(context, unbound, "this one needs it too");
    }
    spr_op block = spr_first_child(context, function);
    spr_builder builder = spr_builder_before(context, spr_first_instruction(context, block));
    push_block pushed = plan_push_block(pass, function);
    spr_op parameter = 0;
    for (uint32_t index = 0; (parameter = first_parameter_of(context, function)) != 0; index++) {
        /* The MLIR that has the older spelling puts the last parameter first. */
        if (context->has_older_spelling) {
            builder.before = spr_first_instruction(context, block);
        }
        lower_parameter(pass, &builder, &pushed, parameter, index);
    }
    spr_type result = spr_node_operand(context, spr_op_type(context, function), 0);
    spr_type type = spr_function_type(context, result, SPR_NO_REFS);
    spr_op_at(context, function)->type = type;
    pass->has_variables = true;
    return true;
}

/* Turns a field of the ABI into an execution mode if the capability is there, and clears it. */
static void lower_mode(abi_lowering *pass, const spr_builder *builder, spr_op function,
                       spr_ref *field, uint32_t mode)
{
    sprig_context *context = pass->context;
    const spr_enumerant *enumerant = spr_enumerant_by_value(SPR_KIND_ExecutionMode, mode);
    spr_requirement need = {.capabilities =
                                spr_grammar_lists + enumerant->availability.capabilities};
    if (!*field || !spr_meets_capabilities(&pass->features, &need)) {
        return;
    }
    spr_refs values = mode == SPR_ExecutionMode_LocalSize ? spr_node_operands(context, *field)
                                                          : (spr_refs){field, 1};
    spr_words operands = {0};
    spr_words_push(pass->pool, &operands, spr_symbol_ref(function));
    spr_words_push(pass->pool, &operands, SPR_LITERAL(mode));
    spr_words_append(pass->pool, &operands, values.items, values.count);
    while (mode == SPR_ExecutionMode_LocalSize && operands.count < 5) {
        spr_words_push(pass->pool, &operands, SPR_LITERAL(1));
    }
    spr_build(builder, SPR_OP_ExecutionMode, 0, SPR_REFS_OF(&operands));
    *field = 0;
}

static bool lower_entry_function(abi_lowering *pass, spr_op function, spr_node abi)
{
    sprig_context *context = pass->context;
    if (spr_function_is_declaration(context, function)) {
        return spr_op_error(context, function, "needs a body, to be an entry point");
    }
    if (!lower_parameters(pass, function)) {
        return false;
    }
    spr_builder builder = {context, spr_parent(context, function), 0,
                           spr_op_at(context, function)->position};
    if (!spr_map_get(&pass->entry_points, function)) {
        uint32_t model = pass->is_kernel ? SPR_ExecutionModel_Kernel : SPR_ExecutionModel_GLCompute;
        spr_op entry = spr_build(&builder, SPR_OP_EntryPoint, 0,
                                 SPR_REFS(SPR_LITERAL(model), spr_symbol_ref(function),
                                          spr_attribute(context, function, SPR_KEY_SYMBOL_NAME)));
        pass->first_entry_point = pass->first_entry_point ? pass->first_entry_point : entry;
    }
    static const uint32_t modes[] = {
        [ABI_WORKGROUP_SIZE] = SPR_ExecutionMode_LocalSize,
        [ABI_SUBGROUP_SIZE] = SPR_ExecutionMode_SubgroupSize,
        [ABI_TARGET_WIDTH] = SPR_ExecutionMode_SignedZeroInfNanPreserve,
    };
    spr_ref fields[SPR_COUNT(modes)];
    spr_ref remainder = 0;
    for (uint32_t index = 0; index < SPR_COUNT(modes); index++) {
        fields[index] = spr_record_field(context, abi, index);
        lower_mode(pass, &builder, function, &fields[index], modes[index]);
        remainder |= fields[index];
    }
    abi =
        spr_record_make(context, SPR_RECORD_ENTRY_POINT_ABI, (spr_refs){fields, SPR_COUNT(modes)});
    spr_set_attribute(context, function, SPR_KEY_ENTRY_POINT_ABI, remainder ? abi : 0);
    return true;
}

/* Gives a graph's parameter or result a variable, and takes the ABI out of its attributes. */
static bool bind_tensor(abi_lowering *pass, spr_op graph, const char *role, uint32_t index,
                        spr_type type, spr_node *attributes, spr_words *interface)
{
    sprig_context *context = pass->context;
    spr_node abi = interface_abi_of(context, *attributes);
    if (!abi) {
        return spr_op_error(context, graph,
                            "needs 'spirv.interface_var_abi' on every parameter and result");
    }
    spr_type pointer = spr_pointer_type(context, type, SPR_StorageClass_UniformConstant);
    spr_op variable = add_interface_variable(pass, graph, role, index, pointer, abi);
    spr_words_push(pass->pool, interface, spr_symbol_ref(variable));
    *attributes = spr_dictionary_with(context, *attributes, SPR_KEY_INTERFACE_ABI, 0);
    return true;
}

static bool lower_graph(abi_lowering *pass, spr_op graph)
{
    sprig_context *context = pass->context;
    spr_words operands = {0};
    spr_words_push(pass->pool, &operands, spr_symbol_ref(graph));
    spr_words_push(pass->pool, &operands, spr_attribute(context, graph, SPR_KEY_SYMBOL_NAME));
    for (spr_op parameter = first_parameter_of(context, graph); parameter;
         parameter = parameter_after(context, parameter)) {
        spr_node attributes = spr_attributes(context, parameter);
        if (!bind_tensor(pass, graph, "arg", operands.count - 2, spr_op_type(context, parameter),
                         &attributes, &operands)) {
            return false;
        }
        spr_op_at(context, parameter)->attributes = attributes;
    }
    spr_refs results = spr_function_type_results(context, spr_op_type(context, graph));
    spr_node described = spr_attribute(context, graph, SPR_KEY_RESULT_ATTRIBUTES);
    spr_node *remainders = spr_pool_zeroed(pass->pool, results.count + 1, sizeof *remainders);
    bool has_remainder = false;
    for (uint32_t index = 0; index < results.count; index++) {
        remainders[index] = spr_node_operand(context, described, index);
        if (!bind_tensor(pass, graph, "res", index, results.items[index], &remainders[index],
                         &operands)) {
            return false;
        }
        has_remainder |= remainders[index] != 0;
    }
    described = has_remainder ? spr_array(context, 0, (spr_refs){remainders, results.count}) : 0;
    spr_set_attribute(context, graph, SPR_KEY_RESULT_ATTRIBUTES, described);
    spr_builder builder = spr_builder_before(context, graph);
    spr_build(&builder, SPR_OP_GraphEntryPointARM, 0, SPR_REFS_OF(&operands));
    return true;
}

static spr_node entry_abi_of(const sprig_context *context, spr_op op)
{
    spr_ref abi = spr_attribute(context, op, SPR_KEY_ENTRY_POINT_ABI);
    bool is_abi = spr_is_record(context, abi, SPR_RECORD_ENTRY_POINT_ABI);
    return is_abi && spr_opcode(context, op) == SPR_OP_Function ? abi : 0;
}

static bool is_unlowered_graph(const sprig_context *context, spr_op op)
{
    if (spr_opcode(context, op) != SPR_OP_GraphARM ||
        !spr_number_bits(context, spr_attribute(context, op, SPR_KEY_ENTRY_POINT))) {
        return false;
    }
    spr_node results = spr_attribute(context, op, SPR_KEY_RESULT_ATTRIBUTES);
    return interface_abi_of(context, spr_attributes(context, first_parameter_of(context, op))) ||
           interface_abi_of(context, spr_node_operand(context, results, 0));
}

/* A parameter's push constants would lie over those of a global variable. */
static bool check_push_blocks(abi_lowering *pass)
{
    sprig_context *context = pass->context;
    spr_call_graph graph = {.context = context, .pool = pass->pool};
    spr_words used = {0};
    spr_call_graph_build(&graph, pass->module);
    for (uint32_t index = 0; index < pass->pushers.count; index++) {
        spr_op first = 0;
        spr_reached_globals(&graph, spr_symbol_ref(pass->pushers.items[index]), &used);
        for (const spr_op *variable = used.items; variable < used.items + used.count; variable++) {
            if (spr_type_storage_class(context, spr_op_type(context, *variable)) !=
                SPR_StorageClass_PushConstant) {
                continue;
            }
            if (first) {
                spr_op_error(context, pass->pushers.items[index],
                             "has push constants both as parameters and in a global variable");
                return spr_op_note(context, first < *variable ? first : *variable, "this one");
            }
            first = *variable;
        }
    }
    return true;
}

static bool lower_module_abi(abi_lowering *pass)
{
    sprig_context *context = pass->context;
    spr_op body = spr_first_child(context, pass->module);
    pass->names = (spr_name_scope){context, pass->pool};
    spr_take_symbol_names(&pass->names, pass->module);
    SPR_FOR_CHILDREN (context, op, body) {
        if (spr_opcode(context, op) == SPR_OP_EntryPoint) {
            *spr_map_slot(pass->pool, &pass->entry_points,
                          spr_index(spr_operand(context, op, SPR_ENTRY_FUNCTION))) = 1;
        }
    }
    SPR_FOR_CHILDREN (context, op, body) {
        spr_node abi = entry_abi_of(context, op);
        if ((abi && !lower_entry_function(pass, op, abi)) ||
            (is_unlowered_graph(context, op) && !lower_graph(pass, op))) {
            return false;
        }
    }
    spr_resolve_nested(context, pass->module);
    if (pass->pushers.count > 0 && !check_push_blocks(pass)) {
        return false;
    }
    spr_complete_interfaces(context, pass->pool, pass->first_entry_point, pass->features.version,
                            true);
    spr_fix_up_conversion(context, pass->pool, pass->module);
    return !pass->has_variables || spr_decorate_layouts(context, pass->pool, pass->module);
}

bool spr_lower_abi(sprig_context *context, spr_pool *pool, spr_op module, bool is_version_open)
{
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module)) {
        if (entry_abi_of(context, op) || is_unlowered_graph(context, op)) {
            spr_make_regions(context, module, SPR_REGIONS_FOR_PEOPLE);
            bool is_kernel = spr_operand(context, module, SPR_MODULE_MEMORY_MODEL) ==
                             SPR_LITERAL(SPR_MemoryModel_OpenCL);
            abi_lowering pass = {context, pool, module, .is_kernel = is_kernel};
            spr_features_in_force(context, module, &pass.features);
            pass.features.version = is_version_open ? 0 : pass.features.version;
            return lower_module_abi(&pass);
        }
    }
    return true;
}

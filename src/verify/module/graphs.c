/* ARM's graphs: their entry points, constants, inputs and outputs. */
#include "verify/module/validator.h"

static bool validate_graph_entry_point(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    spr_type type = spr_operand_type(context, op, 0);
    spr_refs inputs = spr_function_type_parameters(context, type);
    spr_refs outputs = spr_function_type_results(context, type);
    spr_refs interface = spr_refs_after(spr_operands(context, op), 2);
    validator->has_graph_entry_point = true;
    if (interface.count != inputs.count + outputs.count) {
        return spr_op_error(context, op,
                            "must list a variable for each of the graph's %u inputs and outputs",
                            inputs.count + outputs.count);
    }
    for (uint32_t index = 0; index < interface.count; index++) {
        spr_ref variable = interface.items[index];
        spr_type wanted =
            index < inputs.count ? inputs.items[index] : outputs.items[index - inputs.count];
        if (spr_variable_storage(context, variable) != SPR_StorageClass_UniformConstant ||
            spr_variable_data_type(context, variable) != wanted) {
            return spr_op_error(context, op,
                                "lists %s, which must hold %s in UniformConstant storage",
                                spr_quote(context, variable), spr_quote(context, wanted));
        }
    }
    return true;
}

static bool validate_graph_constant(spr_validator *validator, spr_op op)
{
    spr_ref number = spr_operand(validator->context, op, 0);
    return spr_first_time(validator, &validator->passed, SPR_OP_GraphConstantARM, number) ||
           spr_op_error(validator->context, op, "has the number of an earlier graph constant");
}

enum {
    PORT_WHOLE = 1,
    PORT_BY_ELEMENT,
};

/* Whether an input or output, or the element of it, is named for the first time. */
static bool claim_port(spr_validator *validator, spr_map *ports, uint32_t port, spr_ref element)
{
    uint64_t index = 0;
    uint32_t *use = spr_map_slot(validator->pool, ports, port);
    bool is_free = !*use || (*use == PORT_BY_ELEMENT && element);
    *use = element ? PORT_BY_ELEMENT : PORT_WHOLE;
    return is_free && (!spr_constant_integer(validator->context, element, &index) ||
                       spr_first_time(validator, ports, port + 1, (uint32_t)index));
}

static const char *port_fault(spr_validator *validator, spr_map *ports, spr_op op)
{
    const sprig_context *context = validator->context;
    bool is_output = spr_opcode(context, op) == SPR_OP_GraphSetOutputARM;
    spr_type graph = spr_op_type(context, spr_owner(context, op));
    spr_refs types = is_output ? spr_function_type_results(context, graph)
                               : spr_function_type_parameters(context, graph);
    spr_refs indices = spr_refs_after(spr_operands(context, op), is_output);
    spr_ref element = spr_refs_at(indices, 1);
    uint64_t port = 0;
    if (!spr_constant_integer(context, indices.items[0], &port)) {
        return NULL;
    }
    spr_type type = spr_refs_at(types, (uint32_t)port);
    uint64_t length = spr_type_element_count(context, type);
    if (!type || indices.count > 2 ||
        (element && (!spr_is_array_type(context, type) ||
                     (length && spr_known_count(context, element) >= length)))) {
        return "names an input, an output or an element that the graph does not have";
    }
    if ((is_output ? spr_operand_type(context, op, 0) : spr_op_type(context, op)) !=
        (element ? spr_type_element(context, type, 0) : type)) {
        return "must have the type of what it names";
    }
    return claim_port(validator, ports, 2 * (uint32_t)port + is_output, element)
               ? NULL
               : "names what an earlier instruction has named";
}

static bool uses_parameter(const sprig_context *context, spr_op op)
{
    spr_refs operands = spr_operands(context, op);
    bool does = false;
    for (uint32_t index = 0; index < operands.count; index++) {
        does |= spr_is_value(operands.items[index]) &&
                spr_opcode(context, operands.items[index]) == SPR_OP_ARGUMENT;
    }
    return does;
}

static const char *graph_op_fault(spr_validator *validator, spr_map *ports, spr_op op,
                                  bool is_explicit)
{
    const sprig_context *context = validator->context;
    unsigned opcode = spr_opcode(context, op);
    unsigned previous = spr_opcode(context, spr_previous(context, op));
    if (is_explicit && uses_parameter(context, op)) {
        return "uses a parameter of a graph that names its inputs and outputs in ops";
    }
    if (previous == SPR_OP_GraphSetOutputARM && opcode != previous &&
        opcode != SPR_OP_GRAPH_OUTPUTS) {
        return "stands after the graph's first output";
    }
    switch (opcode) {
    case SPR_OP_GraphInputARM:
    case SPR_OP_GraphSetOutputARM:
        if (opcode == SPR_OP_GraphInputARM && previous != opcode && previous != SPR_OP_ARGUMENT &&
            spr_previous(context, op)) {
            return "must stand at the start of its graph";
        }
        return is_explicit ? port_fault(validator, ports, op)
                           : "is for a graph that sets all of its outputs in ops";
    case SPR_OP_ARGUMENT:
    case SPR_OP_GRAPH_OUTPUTS:
    case SPR_OP_ExtInst:
    case SPR_OP_CompositeExtract:
        return NULL;
    default:
        return spr_opcode_set(opcode) == SPR_SET_Core ? "cannot stand in a graph" : NULL;
    }
}

static bool validate_graph_body(spr_validator *validator, spr_op terminator)
{
    sprig_context *context = validator->context;
    bool is_explicit = spr_ends_explicit_graph(context, terminator);
    spr_map ports = {0};
    SPR_FOR_CHILDREN (context, op, spr_parent(context, terminator)) {
        const char *fault = graph_op_fault(validator, &ports, op, is_explicit);
        if (fault) {
            return spr_op_error(context, op, "%s", fault);
        }
    }
    spr_pool_free(validator->pool, ports.entries);
    return true;
}

static bool validate_port_placement(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    return spr_opcode(context, spr_owner(context, op)) == SPR_OP_GraphARM ||
           spr_op_error(context, op, "must stand in a graph");
}

spr_instruction_check *spr_graph_check_for(unsigned opcode)
{
    switch (opcode) {
    case SPR_OP_GraphEntryPointARM:
        return validate_graph_entry_point;
    case SPR_OP_GraphConstantARM:
        return validate_graph_constant;
    case SPR_OP_GraphInputARM:
    case SPR_OP_GraphSetOutputARM:
        return validate_port_placement;
    case SPR_OP_GRAPH_OUTPUTS:
        return validate_graph_body;
    default:
        return NULL;
    }
}

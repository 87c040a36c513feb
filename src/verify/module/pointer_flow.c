/* Where each logical pointer may come from, through chains, choices, calls and memory.
 *
 * The nodes of the graph are the ops that give pointers. A function's op stands for what it
 * returns, and a variable's, with the tag of a block, for the pointers that it holds. What is known
 * of a node only grows, and has few steps, so the whole is linear. */
#include "verify/module/validator.h"

enum {
    ORIGIN_IN_MATRIX = 1 << 0,
    ORIGIN_AT_BLOCK_ARRAY = 1 << 1,
    ORIGIN_VARIES = 1 << 2,
    ORIGIN_SAMPLER_HEAP = 1 << 3,
    ORIGIN_RESOURCE_HEAP = 1 << 4,
};

#define SEVERAL_BUFFERS UINT32_MAX

typedef struct pointer_node {
    uint32_t origins;
    spr_op buffer; /* The global variable that it points into; 0 if none is known. */
    uint32_t first_edge;
    bool is_choice; /* It keeps its first buffer, so that a second one shows as a fault. */
} pointer_node;

typedef struct pointer_edge {
    uint32_t to, next;
    uint32_t lost_origins;
} pointer_edge;

typedef struct pointer_graph {
    spr_validator *validator;
    spr_map places; /* By op: its index in `nodes`. Index 0 of both arrays is not used. */
    SPR_ARRAY(pointer_node) nodes;
    SPR_ARRAY(pointer_edge) edges;
} pointer_graph;

static uint32_t origins_of_variable(const spr_validator *validator, spr_op variable)
{
    const sprig_context *context = validator->context;
    spr_node decorations = spr_attributes(context, variable);
    uint32_t built_in = 0;
    spr_decoration_word(context, decorations, SPR_Decoration_BuiltIn, &built_in);
    return (built_in == SPR_BuiltIn_SamplerHeapEXT ? ORIGIN_SAMPLER_HEAP : 0) |
           (built_in == SPR_BuiltIn_ResourceHeapEXT ? ORIGIN_RESOURCE_HEAP : 0) |
           (spr_is_block_array(validator, spr_variable_data_type(context, variable))
                ? ORIGIN_AT_BLOCK_ARRAY
                : 0);
}

static uint32_t pointer_place(pointer_graph *graph, spr_ref pointer)
{
    const spr_validator *validator = graph->validator;
    uint32_t *place = spr_map_slot(validator->pool, &graph->places, pointer);
    if (!*place) {
        pointer_node node = {0};
        if (spr_is_global_variable(validator->context, pointer)) {
            node = (pointer_node){.origins = origins_of_variable(validator, pointer),
                                  .buffer = spr_index(pointer)};
        }
        *place = graph->nodes.count;
        SPR_PUSH(validator->pool, &graph->nodes, node);
    }
    return *place;
}

/* Valid until the next node is made. */
static pointer_node *pointer_node_of(pointer_graph *graph, spr_ref pointer)
{
    uint32_t place = pointer_place(graph, pointer);
    return &graph->nodes.items[place];
}

static bool is_logical_pointer(const spr_validator *validator, spr_ref operand)
{
    return spr_facts(validator, spr_type_of(validator->context, operand)) &
           SPR_FACT_IS_LOGICAL_POINTER;
}

static void add_flow(pointer_graph *graph, spr_ref from, spr_ref to, uint32_t lost_origins)
{
    uint32_t target = pointer_place(graph, to);
    pointer_node *source = pointer_node_of(graph, from);
    pointer_edge edge = {target, source->first_edge, lost_origins};
    source->first_edge = graph->edges.count;
    SPR_PUSH(graph->validator->pool, &graph->edges, edge);
}

static spr_ref contents_behind(const sprig_context *context, spr_op access)
{
    return spr_block_ref(spr_pointer_root(context, spr_operand(context, access, 0)));
}

static void add_chain(pointer_graph *graph, spr_op chain, uint32_t first_index)
{
    const sprig_context *context = graph->validator->context;
    spr_refs operands = spr_operands(context, chain);
    bool is_untyped = spr_is_type(context, operands.items[0]);
    spr_type type = is_untyped ? operands.items[0]
                               : spr_type_pointee(context, spr_operand_type(context, chain, 0));
    add_flow(graph, operands.items[is_untyped], chain,
             operands.count > first_index ? ORIGIN_AT_BLOCK_ARRAY : 0);
    for (uint32_t place = first_index; place < operands.count; place++) {
        if (spr_kind_of(context, type) == SPR_OP_TypeMatrix) {
            pointer_node_of(graph, chain)->origins |= ORIGIN_IN_MATRIX;
        }
        type = spr_type_element(context, type, spr_known_count(context, operands.items[place]));
    }
}

static bool makes_variable_pointer(unsigned opcode)
{
    return opcode == SPR_OP_Phi || opcode == SPR_OP_Select || opcode == SPR_OP_FunctionCall ||
           opcode == SPR_OP_Load || opcode == SPR_OP_PtrAccessChain ||
           opcode == SPR_OP_UntypedPtrAccessChainKHR;
}

static void add_result_flows(pointer_graph *graph, spr_op op)
{
    const sprig_context *context = graph->validator->context;
    unsigned opcode = spr_opcode(context, op);
    spr_refs operands = spr_operands(context, op);
    pointer_node *node = pointer_node_of(graph, op);
    node->origins |= makes_variable_pointer(opcode) ? ORIGIN_VARIES : 0;
    node->is_choice = opcode == SPR_OP_Phi || opcode == SPR_OP_Select;
    if (node->is_choice || opcode == SPR_OP_CopyObject) {
        for (uint32_t index = 0; index < operands.count; index++) {
            if (is_logical_pointer(graph->validator, operands.items[index])) {
                add_flow(graph, operands.items[index], op, 0);
            }
        }
    } else if (opcode == SPR_OP_Load) {
        add_flow(graph, contents_behind(context, op), op, 0);
    } else if (opcode == SPR_OP_FunctionCall) {
        add_flow(graph, operands.items[0], op, 0);
    } else if (spr_first_index_of(opcode) && opcode != SPR_OP_CompositeExtract) {
        add_chain(graph, op, spr_first_index_of(opcode));
    }
}

static void add_operand_flows(pointer_graph *graph, spr_op function, spr_op op)
{
    const spr_validator *validator = graph->validator;
    const sprig_context *context = validator->context;
    unsigned opcode = spr_opcode(context, op);
    spr_refs operands = spr_operands(context, op);
    if (opcode == SPR_OP_Store && is_logical_pointer(validator, operands.items[1])) {
        add_flow(graph, operands.items[1], contents_behind(context, op), 0);
    } else if (opcode == SPR_OP_ReturnValue && is_logical_pointer(validator, operands.items[0])) {
        add_flow(graph, operands.items[0], spr_symbol_ref(function), 0);
    } else if (opcode == SPR_OP_FunctionCall) {
        spr_op parameter = spr_first_child(context, spr_first_child(context, operands.items[0]));
        for (uint32_t index = 1; index < operands.count; index++) {
            if (is_logical_pointer(validator, operands.items[index])) {
                add_flow(graph, operands.items[index], parameter, 0);
            }
            parameter = spr_next(context, parameter);
        }
    }
}

static spr_op joined_buffer(const pointer_node *target, spr_op buffer)
{
    if (!target->buffer || buffer == SEVERAL_BUFFERS) {
        return buffer;
    }
    return !buffer || buffer == target->buffer || target->is_choice ? target->buffer
                                                                    : SEVERAL_BUFFERS;
}

static void propagate_origins(pointer_graph *graph)
{
    spr_pool *pool = graph->validator->pool;
    spr_words work = {0};
    for (uint32_t place = 1; place < graph->nodes.count; place++) {
        spr_words_push(pool, &work, place);
    }
    while (work.count > 0) {
        pointer_node source = graph->nodes.items[work.items[--work.count]];
        for (uint32_t index = source.first_edge; index; index = graph->edges.items[index].next) {
            pointer_edge edge = graph->edges.items[index];
            pointer_node *target = &graph->nodes.items[edge.to];
            uint32_t origins = target->origins | (source.origins & ~edge.lost_origins);
            spr_op buffer = joined_buffer(target, source.buffer);
            if (origins != target->origins || buffer != target->buffer) {
                target->origins = origins;
                target->buffer = buffer;
                spr_words_push(pool, &work, edge.to);
            }
        }
    }
}

static bool validate_chosen_buffers(pointer_graph *graph, spr_op choice)
{
    sprig_context *context = graph->validator->context;
    spr_refs operands = spr_operands(context, choice);
    spr_op first = 0;
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_op buffer = is_logical_pointer(graph->validator, operands.items[index])
                            ? pointer_node_of(graph, operands.items[index])->buffer
                            : 0;
        if (!buffer || buffer == SEVERAL_BUFFERS) {
            continue;
        }
        first = first ? first : buffer;
        if (buffer != first) {
            return spr_op_error(context, choice,
                                "chooses between pointers into %s and %s, which needs the "
                                "capability VariablePointers",
                                spr_quote(context, spr_symbol_ref(first)),
                                spr_quote(context, spr_symbol_ref(buffer)));
        }
    }
    return true;
}

static bool validate_variable_origin(pointer_graph *graph, spr_op op)
{
    spr_validator *validator = graph->validator;
    pointer_node node = *pointer_node_of(graph, op);
    if (node.origins & (ORIGIN_IN_MATRIX | ORIGIN_AT_BLOCK_ARRAY)) {
        return spr_op_error(validator->context, op, "is a variable pointer, but none may point %s",
                            node.origins & ORIGIN_IN_MATRIX ? "into a matrix"
                                                            : "to an array of blocks");
    }
    return !node.is_choice || spr_declares(validator, SPR_Capability_VariablePointers) ||
           validate_chosen_buffers(graph, op);
}

static const char *descriptor_origin_fault(const sprig_context *context, spr_type type,
                                           uint32_t origins)
{
    bool is_resource = origins & ORIGIN_RESOURCE_HEAP;
    if (!(origins & (ORIGIN_SAMPLER_HEAP | ORIGIN_RESOURCE_HEAP))) {
        return NULL;
    }
    switch (spr_kind_of(context, type)) {
    case SPR_OP_TypeSampler:
        return is_resource ? "loads a sampler from the heap of resources" SPR_VUID("Result-11336")
                           : NULL;
    case SPR_OP_TypeImage:
        return is_resource ? NULL
                           : "loads an image from the heap of samplers" SPR_VUID("Result-11337");
    case SPR_OP_TypeAccelerationStructureKHR:
        return is_resource ? NULL
                           : "loads an acceleration structure from the heap of samplers" SPR_VUID(
                                 "Result-11339");
    default:
        return NULL;
    }
}

static const char *pointer_use_fault(pointer_graph *graph, spr_op op)
{
    const spr_validator *validator = graph->validator;
    const sprig_context *context = validator->context;
    unsigned opcode = spr_opcode(context, op);
    bool is_length = opcode == SPR_OP_ArrayLength || opcode == SPR_OP_UntypedArrayLengthKHR;
    if (opcode == SPR_OP_BufferPointerEXT) {
        return pointer_node_of(graph, spr_operand(context, op, 0))->origins & ORIGIN_RESOURCE_HEAP
                   ? NULL
                   : "needs a pointer into the heap of resources";
    }
    if (!is_length && opcode != SPR_OP_Load && opcode != SPR_OP_Store) {
        return NULL;
    }
    uint32_t origins =
        pointer_node_of(graph, spr_operand(context, op, opcode == SPR_OP_UntypedArrayLengthKHR))
            ->origins;
    spr_type moved =
        opcode == SPR_OP_Store ? spr_operand_type(context, op, 1) : spr_op_type(context, op);
    if (validator->has_variable_pointers && (origins & ORIGIN_VARIES)) {
        if (is_length) {
            return "cannot measure through a variable pointer";
        }
        if (spr_facts(validator, moved) & SPR_FACT_HOLDS_MATRIX) {
            return "cannot move a matrix through a variable pointer";
        }
    }
    return validator->is_vulkan && opcode == SPR_OP_Load
               ? descriptor_origin_fault(context, moved, origins)
               : NULL;
}

static bool validate_pointer_origins(pointer_graph *graph, spr_op function)
{
    spr_validator *validator = graph->validator;
    SPR_FOR_NESTED (validator->context, op, function) {
        const char *fault = pointer_use_fault(graph, op);
        if (fault) {
            return spr_op_error(validator->context, op, "%s", fault);
        }
        if (validator->has_variable_pointers &&
            makes_variable_pointer(spr_opcode(validator->context, op)) &&
            is_logical_pointer(validator, op) && !validate_variable_origin(graph, op)) {
            return false;
        }
    }
    return true;
}

bool spr_validate_pointer_flow(spr_validator *validator)
{
    if (!validator->has_variable_pointers &&
        !spr_declares(validator, SPR_Capability_DescriptorHeapEXT)) {
        return true;
    }
    const spr_call_graph *calls = &validator->calls;
    pointer_graph graph = {.validator = validator};
    SPR_PUSH(validator->pool, &graph.nodes, (pointer_node){0});
    SPR_PUSH(validator->pool, &graph.edges, (pointer_edge){0});
    for (uint32_t index = 0; index < calls->nodes.count; index++) {
        spr_op function = calls->nodes.items[index].function;
        SPR_FOR_NESTED (validator->context, op, function) {
            if (is_logical_pointer(validator, op)) {
                add_result_flows(&graph, op);
            }
            add_operand_flows(&graph, function, op);
        }
    }
    propagate_origins(&graph);
    bool is_valid = true;
    for (uint32_t index = 0; is_valid && index < calls->nodes.count; index++) {
        is_valid = validate_pointer_origins(&graph, calls->nodes.items[index].function);
    }
    return is_valid;
}

#undef SEVERAL_BUFFERS

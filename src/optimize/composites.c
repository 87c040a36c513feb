/* Follows the lanes of vectors and the members of aggregates to where they come from. */
#include "optimize/simplify.h"

#include "evaluate/evaluate.h"

enum {
    MOST_TRACKED_PARTS = 16,
    LONGEST_TRACE = 64,
    DEEPEST_PATH = 8,
};

#define UNDEFINED_LANE UINT32_MAX

/* A part of a value. With no indices it is the value itself. */
typedef struct part_path {
    spr_ref value;
    uint32_t count;
    uint32_t indices[DEEPEST_PATH];
} part_path;

static bool continue_trace(part_path *path, spr_ref value, uint32_t used)
{
    path->value = value;
    path->count -= used;
    memmove(path->indices, path->indices + used, path->count * sizeof *path->indices);
    return true;
}

static bool step_into_construct(const sprig_context *context, part_path *path)
{
    spr_refs parts = spr_operands(context, path->value);
    if (spr_kind_of(context, spr_op_type(context, path->value)) != SPR_OP_TypeVector) {
        /* The length of an array may be open. */
        return path->indices[0] < parts.count &&
               continue_trace(path, parts.items[path->indices[0]], 1);
    }
    for (const spr_ref *part = parts.items;; part++) {
        uint32_t count = spr_type_lane_count(context, spr_type_of(context, *part));
        if (path->indices[0] < count) {
            return continue_trace(path, *part, count == 1);
        }
        path->indices[0] -= count;
    }
}

static bool step_into_insert(const sprig_context *context, part_path *path)
{
    spr_refs operands = spr_operands(context, path->value);
    uint32_t count = operands.count - 2;
    for (uint32_t place = 0; place < count && place < path->count; place++) {
        if (spr_literal_value(context, operands.items[2 + place]) != path->indices[place]) {
            return continue_trace(path, operands.items[1], 0);
        }
    }
    return count <= path->count && continue_trace(path, operands.items[0], count);
}

static bool step_into_shuffle(sprig_context *context, part_path *path)
{
    spr_refs operands = spr_operands(context, path->value);
    uint32_t lane = spr_literal_value(context, operands.items[2 + path->indices[0]]);
    if (lane == UNDEFINED_LANE) {
        return continue_trace(
            path, spr_undefined(context, spr_type_lane(context, spr_op_type(context, path->value))),
            1);
    }
    uint32_t first_count = spr_type_lane_count(context, spr_type_of(context, operands.items[0]));
    path->indices[0] = lane < first_count ? lane : lane - first_count;
    return continue_trace(path, operands.items[lane >= first_count], 0);
}

static bool step_out_of_extract(const sprig_context *context, part_path *path)
{
    spr_refs operands = spr_operands(context, path->value);
    uint32_t count = operands.count - 1;
    if (path->count + count > DEEPEST_PATH) {
        return false;
    }
    memmove(path->indices + count, path->indices, path->count * sizeof *path->indices);
    for (uint32_t place = 0; place < count; place++) {
        path->indices[place] = spr_literal_value(context, operands.items[1 + place]);
    }
    path->count += count;
    path->value = operands.items[0];
    return true;
}

static bool step_back(spr_optimizer *optimizer, part_path *path, bool leaves_extracts)
{
    sprig_context *context = optimizer->context;
    spr_ref value = path->value;
    if (spr_type_holds(optimizer, spr_type_of(context, value), SPR_HOLDS_COOPERATIVE) ||
        (spr_is_value(value) && spr_is_non_uniform(context, value))) {
        return false;
    }
    spr_node constant = spr_is_value(value) ? 0 : spr_constant_of(context, value);
    if (constant) {
        spr_node part =
            spr_constant_part(context, constant, spr_type_of(context, value), path->indices[0]);
        return part && continue_trace(path, part, 1);
    }
    switch (spr_opcode(context, value)) {
    case SPR_OP_CompositeConstruct:
    case SPR_OP_SpecConstantComposite:
        return step_into_construct(context, path);
    case SPR_OP_CompositeInsert:
        return step_into_insert(context, path);
    case SPR_OP_VectorShuffle:
        return step_into_shuffle(context, path);
    case SPR_OP_CompositeExtract:
        return leaves_extracts && step_out_of_extract(context, path);
    default:
        return false;
    }
}

static void trace_part(spr_optimizer *optimizer, part_path *path, bool leaves_extracts)
{
    for (unsigned step = 0;
         step < LONGEST_TRACE && path->count > 0 && step_back(optimizer, path, leaves_extracts);
         step++) {
    }
}

static spr_ref simplify_extract(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    part_path path = {op};
    if (!step_out_of_extract(context, &path)) {
        return 0;
    }
    spr_ref composite = path.value;
    spr_type type = spr_op_type(context, op);
    if (spr_source_opcode(context, composite) == SPR_OP_CopyLogical &&
        spr_type_leaf_count(optimizer, type) == 1 &&
        spr_type_is_scalar(context, spr_type_lane(context, type))) {
        path.value = spr_operand(context, composite, 0);
    }
    trace_part(optimizer, &path, true);
    if (path.count == 0 || path.value == composite) {
        return path.count == 0 ? path.value : 0;
    }
    spr_ref operands[1 + DEEPEST_PATH] = {path.value};
    for (uint32_t place = 0; place < path.count; place++) {
        operands[1 + place] = spr_literal(context, path.indices[place]);
    }
    spr_set_operands(context, op, (spr_refs){operands, 1 + path.count});
    return op;
}

/* Where a direct part of a composite can be had. Either or both may be known. */
typedef struct part_source {
    spr_ref value;  /* The part itself. */
    spr_ref holder; /* A composite that has it as a direct part. */
    uint32_t index;
    bool is_undefined;
} part_source;

typedef struct part_sources {
    uint32_t count;
    part_source items[MOST_TRACKED_PARTS];
} part_sources;

static part_source find_part(spr_optimizer *optimizer, spr_op op, uint32_t index)
{
    sprig_context *context = optimizer->context;
    part_path path = {op, 1, {index}};
    trace_part(optimizer, &path, false);
    if (path.count > 0) {
        return (part_source){0, path.value, path.indices[0]};
    }
    part_source source = {path.value,
                          .is_undefined = spr_kind_of(context, path.value) == SPR_NODE_UNDEFINED};
    if (spr_source_opcode(context, path.value) == SPR_OP_CompositeExtract &&
        spr_operands(context, path.value).count == 2 && !spr_is_non_uniform(context, path.value)) {
        source.holder = spr_operand(context, path.value, 0);
        source.index =
            spr_literal_value(context, spr_operand(context, path.value, SPR_EXTRACT_FIRST_INDEX));
    }
    return source;
}

/* The composite that has the `count` parts from `first` on, and no more, in their order; or 0. */
static spr_ref whole_holder(const sprig_context *context, const part_sources *sources,
                            uint32_t first, uint32_t count)
{
    spr_ref holder = 0;
    for (uint32_t index = 0; index < count; index++) {
        const part_source *source = &sources->items[first + index];
        if (!source->is_undefined &&
            (source->index != index || !source->holder || (holder && holder != source->holder))) {
            return 0;
        }
        holder = source->is_undefined ? holder : source->holder;
    }
    return holder && spr_type_element_count(context, spr_type_of(context, holder)) == count ? holder
                                                                                            : 0;
}

static spr_ref become(sprig_context *context, spr_op op, unsigned opcode, spr_refs operands)
{
    spr_refs old = spr_operands(context, op);
    if (spr_opcode(context, op) == opcode && old.count == operands.count &&
        memcmp(old.items, operands.items, old.count * sizeof(spr_ref)) == 0) {
        return 0;
    }
    spr_rewrite(context, op, opcode, operands);
    return op;
}

static bool is_number(const sprig_context *context, spr_ref value)
{
    return spr_kind_of(context, value) == SPR_NODE_NUMBER;
}

/* A vector with the constant lanes in their places, and some constant in the others; or 0. */
static spr_node constant_lanes_of(sprig_context *context, spr_type type,
                                  const part_sources *sources)
{
    spr_ref lanes[MOST_TRACKED_PARTS];
    spr_ref filler = 0;
    for (uint32_t index = 0; index < sources->count && !filler; index++) {
        filler = is_number(context, sources->items[index].value) ? sources->items[index].value : 0;
    }
    for (uint32_t index = 0; index < sources->count; index++) {
        lanes[index] =
            is_number(context, sources->items[index].value) ? sources->items[index].value : filler;
    }
    return filler ? spr_composite(context, type, (spr_refs){lanes, sources->count}) : 0;
}

/* Fills in the operands of a shuffle, if the lanes come from at most two vectors. */
static bool plan_shuffle(sprig_context *context, spr_type type, const part_sources *sources,
                         spr_ref *operands)
{
    spr_node constants = 0;
    operands[0] = operands[1] = 0;
    for (uint32_t index = 0; index < sources->count; index++) {
        part_source source = sources->items[index];
        if (source.is_undefined) {
            operands[2 + index] = SPR_LITERAL(0); /* Some drivers fail on the undefined lane. */
            continue;
        }
        if (is_number(context, source.value)) {
            constants = constants ? constants : constant_lanes_of(context, type, sources);
            source = (part_source){0, constants, index};
        }
        unsigned side = operands[0] && operands[0] != source.holder;
        if (spr_kind_of(context, spr_type_of(context, source.holder)) != SPR_OP_TypeVector ||
            (operands[side] && operands[side] != source.holder)) {
            return false;
        }
        operands[side] = source.holder;
        uint32_t offset =
            side ? spr_type_lane_count(context, spr_type_of(context, operands[0])) : 0;
        operands[2 + index] = SPR_LITERAL(offset + source.index);
    }
    operands[1] = operands[1] ? operands[1] : operands[0];
    return true;
}

/* Returns how many operands a construction has, with whole vectors where they fit; or 0. */
static uint32_t plan_construct(const sprig_context *context, const part_sources *sources,
                               bool is_vector, spr_ref *operands)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < sources->count;) {
        const part_source *source = &sources->items[index];
        uint32_t lanes =
            source->holder ? spr_type_lane_count(context, spr_type_of(context, source->holder)) : 1;
        spr_ref vector = is_vector && lanes > 1 && index + lanes <= sources->count
                             ? whole_holder(context, sources, index, lanes)
                             : 0;
        if (!vector && !source->value) {
            return 0;
        }
        operands[count++] = vector ? vector : source->value;
        index += vector ? lanes : 1;
    }
    return count;
}

/* Makes an insertion, a construction or a shuffle take its parts straight from their sources. */
static spr_ref gather_parts(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    spr_type type = spr_op_type(context, op);
    uint64_t count = spr_type_element_count(context, type);
    if (count == 0 || count > MOST_TRACKED_PARTS || spr_is_non_uniform(context, op)) {
        return 0;
    }
    part_sources sources = {(uint32_t)count};
    bool are_undefined = true;
    for (uint32_t index = 0; index < count; index++) {
        sources.items[index] = find_part(optimizer, op, index);
        are_undefined &= sources.items[index].is_undefined;
        if (sources.items[index].holder == op) {
            return 0;
        }
    }
    spr_ref whole = whole_holder(context, &sources, 0, sources.count);
    if (are_undefined || (whole && spr_type_of(context, whole) == type)) {
        return are_undefined ? spr_undefined(context, type) : whole;
    }
    spr_ref operands[2 + MOST_TRACKED_PARTS];
    bool is_vector = spr_kind_of(context, type) == SPR_OP_TypeVector;
    if (is_vector && plan_shuffle(context, type, &sources, operands)) {
        return become(context, op, SPR_OP_VectorShuffle, (spr_refs){operands, 2 + sources.count});
    }
    uint32_t operand_count = plan_construct(context, &sources, is_vector, operands);
    return operand_count
               ? become(context, op, SPR_OP_CompositeConstruct, (spr_refs){operands, operand_count})
               : 0;
}

static spr_ref fix_dynamic_lane(sprig_context *context, spr_op op)
{
    bool is_insert = spr_opcode(context, op) == SPR_OP_VectorInsertDynamic;
    spr_ref vector = spr_operand(context, op, 0);
    uint64_t lane = 0;
    if (!spr_constant_integer(
            context,
            spr_operand(context, op,
                        is_insert ? SPR_DYNAMIC_INSERT_INDEX : SPR_EXTRACT_FIRST_INDEX),
            &lane) ||
        lane >= spr_type_element_count(context, spr_type_of(context, vector))) {
        return 0;
    }
    return is_insert
               ? become(context, op, SPR_OP_CompositeInsert,
                        SPR_REFS(spr_operand(context, op, SPR_DYNAMIC_INSERT_PART), vector,
                                 SPR_LITERAL(lane)))
               : become(context, op, SPR_OP_CompositeExtract, SPR_REFS(vector, SPR_LITERAL(lane)));
}

spr_ref spr_simplify_composite(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    if (spr_type_holds(optimizer, spr_op_type(context, op),
                       SPR_HOLDS_STORAGE_ONLY | SPR_HOLDS_COOPERATIVE)) {
        return 0;
    }
    switch (spr_opcode(context, op)) {
    case SPR_OP_CompositeExtract:
        return simplify_extract(optimizer, op);
    case SPR_OP_VectorExtractDynamic:
    case SPR_OP_VectorInsertDynamic:
        return fix_dynamic_lane(context, op);
    default:
        return gather_parts(optimizer, op);
    }
}

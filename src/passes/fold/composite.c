/* Folds of the ops that reach into composites. */
#include "passes/fold/fold.h"

enum {
    MOST_CHAIN_INDICES = 255, /* The specification's limit. */
    /* Keeps many extractions from one long run of insertions linear. */
    MOST_INSERTIONS_SEARCHED = 256,
};

/* A scalar or vector out of a run of numbers, which is empty for all zeros. */
static spr_op extract_from_numbers(spr_folder *folder, spr_refs numbers, spr_type type,
                                   spr_refs path)
{
    sprig_context *context = folder->context;
    uint64_t offset = 0;
    for (uint32_t index = 0; index < path.count; index++) {
        uint32_t part = spr_literal_value(context, path.items[index]);
        uint64_t count = spr_type_element_count(context, type);
        if (part >= count) {
            return 0;
        }
        offset = offset * count + part;
        type = spr_type_element(context, type, part);
    }
    spr_lanes lanes = {.count = spr_type_lane_count(context, type)};
    uint32_t width = spr_type_width(context, type);
    offset *= lanes.count;
    if (width == 0 || width > 64 || lanes.count > SPR_MOST_LANES ||
        (numbers.count > 1 && (offset > numbers.count || numbers.count - offset < lanes.count))) {
        return 0;
    }
    for (uint32_t index = 0; index < lanes.count; index++) {
        uint32_t place = numbers.count > 1 ? (uint32_t)offset + index : 0;
        lanes.bits[index] = spr_number_bits(context, spr_refs_at(numbers, place));
    }
    return spr_folder_constant(folder, type, spr_constant_of_lanes(context, type, lanes.bits));
}

static spr_op extract_from_constant(spr_folder *folder, spr_node constant, spr_type type,
                                    spr_refs path)
{
    sprig_context *context = folder->context;
    while (path.count > 0 && spr_kind_of(context, constant) == SPR_NODE_ARRAY) {
        uint32_t part = spr_literal_value(context, path.items[0]);
        if (spr_node_operands(context, constant).count != spr_type_element_count(context, type)) {
            return 0;
        }
        constant = spr_constant_of(context, spr_node_operand(context, constant, part));
        type = spr_type_element(context, type, part);
        path = spr_refs_after(path, 1);
    }
    switch (spr_kind_of(context, constant)) {
    case SPR_NODE_NUMBER:
        return extract_from_numbers(folder, SPR_REFS(constant), type, path);
    case SPR_NODE_DENSE:
    case SPR_NODE_NULL:
        return extract_from_numbers(folder, spr_node_operands(context, constant), type, path);
    case SPR_NODE_ARRAY:
        return spr_folder_constant(folder, type, constant);
    default:
        return 0;
    }
}

/* The value at `path`, if an insertion put it there; else 0, with `*composite` moved past the
 * insertions that are known to have left it alone. */
static spr_ref search_insertions(sprig_context *context, spr_ref *composite, spr_refs path)
{
    for (int step = 0; step < MOST_INSERTIONS_SEARCHED &&
                       spr_is_defined_by(context, *composite, SPR_OP_CompositeInsert);
         step++) {
        spr_refs written = spr_refs_after(spr_operands(context, *composite), 2);
        uint32_t shared = 0;
        while (shared < path.count && spr_refs_at(written, shared) == path.items[shared]) {
            shared++;
        }
        if (shared == path.count || shared == written.count) {
            return written.count == path.count ? spr_current_operand(context, *composite, 0) : 0;
        }
        *composite = spr_current_operand(context, *composite, 1);
    }
    return 0;
}

spr_op spr_fold_extract(spr_folder *folder, spr_op op)
{
    sprig_context *context = folder->context;
    spr_ref composite = spr_operand(context, op, 0);
    /* The path is copied, because making a constant may move the op's operands. */
    spr_refs path = spr_refs_after(spr_operands(context, op), 1);
    folder->scratch.count = 0;
    spr_words_append(folder->pool, &folder->scratch, path.items, path.count);
    path = SPR_REFS_OF(&folder->scratch);

    spr_ref inserted = search_insertions(context, &composite, path);
    if (inserted) {
        return inserted;
    }
    spr_type type = spr_type_of(context, composite);
    if (spr_is_defined_by(context, composite, SPR_OP_CompositeConstruct)) {
        bool has_one_operand_a_part =
            spr_operands(context, composite).count == spr_type_element_count(context, type);
        return has_one_operand_a_part && path.count == 1
                   ? spr_current_operand(context, composite,
                                         spr_literal_value(context, path.items[0]))
                   : 0;
    }
    return extract_from_constant(folder, spr_constant_of(context, composite), type, path);
}

spr_op spr_fold_access_chain(spr_folder *folder, spr_op op)
{
    sprig_context *context = folder->context;
    spr_ref base = spr_operand(context, op, 0);
    if (!spr_is_defined_by(context, base, spr_opcode(context, op)) ||
        (spr_attributes(context, base) &&
         spr_attributes(context, base) != spr_attributes(context, op))) {
        return 0;
    }
    spr_refs first = spr_operands(context, base);
    spr_refs rest = spr_refs_after(spr_operands(context, op), 1);
    if (first.count - 1 + rest.count > MOST_CHAIN_INDICES) {
        return 0;
    }
    folder->scratch.count = 0;
    spr_words_append(folder->pool, &folder->scratch, first.items, first.count);
    spr_words_append(folder->pool, &folder->scratch, rest.items, rest.count);
    spr_set_operands(context, op, SPR_REFS_OF(&folder->scratch));
    return op;
}

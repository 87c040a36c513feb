/* The queries of <sprig/ir.h>. */
#include "analysis/uses.h"
#include "api/entry.h"
#include "api/handles.h"
#include "ir/debug.h"
#include "ir/decoration.h"
#include "spelling/report.h"
#include "spelling/spell.h"
#include "structure/structure.h"

spr_ref spr_live_ref(sprig_context *context, sprig_value value)
{
    if (value.id >= SPR_TAG_NODE) {
        bool is_known = spr_index(value.id) - 1 < context->nodes.count - 1;
        return is_known || spr_is_small_literal(value.id) ? value.id : 0;
    }
    if (spr_index(value.id) >= context->ops.count) {
        return 0;
    }
    spr_ref ref = spr_resolve(context, value.id);
    spr_op op = spr_live_op(context, (sprig_op){spr_index(ref)});
    return op && spr_ref_of_op(context, op) == ref ? ref : 0;
}

sprig_opcode sprig_op_opcode(const sprig_context *context, sprig_op op)
{
    return spr_live_op(context, op) ? spr_public_opcode(spr_opcode(context, op.index))
                                    : SPRIG_OP_NONE;
}

/* Op 0 has no links and no operands, so it answers for every handle that names nothing. */

sprig_op sprig_op_parent(const sprig_context *context, sprig_op op)
{
    return (sprig_op){spr_parent(context, spr_live_op(context, op))};
}

sprig_op sprig_op_first_child(const sprig_context *context, sprig_op op)
{
    return (sprig_op){spr_first_child(context, spr_live_op(context, op))};
}

sprig_op sprig_op_last_child(const sprig_context *context, sprig_op op)
{
    return (sprig_op){spr_last_child(context, spr_live_op(context, op))};
}

sprig_op sprig_op_next(const sprig_context *context, sprig_op op)
{
    return (sprig_op){spr_next(context, spr_live_op(context, op))};
}

sprig_op sprig_op_previous(const sprig_context *context, sprig_op op)
{
    return (sprig_op){spr_previous(context, spr_live_op(context, op))};
}

sprig_op sprig_op_walk(const sprig_context *context, sprig_op root, sprig_op op)
{
    /* Unlike spr_walk_next, this also stops for an op that is not in `root`. */
    spr_op place = spr_live_op(context, op);
    spr_op following = spr_first_child(context, place);
    for (; !following && place && place != root.index; place = spr_parent(context, place)) {
        following = spr_next(context, place);
    }
    return (sprig_op){following};
}

size_t sprig_op_operand_count(const sprig_context *context, sprig_op op)
{
    return spr_operands(context, spr_live_op(context, op)).count;
}

sprig_value sprig_op_operand(sprig_context *context, sprig_op op, size_t index)
{
    if (index >= sprig_op_operand_count(context, op)) {
        return (sprig_value){0};
    }
    spr_ref operand = spr_resolve(context, spr_operand(context, op.index, (uint32_t)index));
    if (index == 0 && spr_opcode(context, op.index) == SPR_OP_SpecConstantOp) {
        operand = SPR_LITERAL(spr_public_opcode(spr_literal_value(context, operand)));
    }
    return (sprig_value){operand};
}

sprig_value sprig_op_value(const sprig_context *context, sprig_op op)
{
    return (sprig_value){spr_live_op(context, op) ? spr_ref_of_op(context, op.index) : 0};
}

bool sprig_op_is_removable(const sprig_context *context, sprig_op op)
{
    if (!spr_is_value(sprig_op_value(context, op).id)) {
        return false;
    }
    return !spr_has_volatile_flag(context, op.index) &&
           spr_op_has(context, op.index, SPR_IS_PURE | SPR_ONLY_READS);
}

SPR_RARE static sprig_status spell_entry(sprig_context *context, spr_op op, spr_type type,
                                         const char **text)
{
    spr_buffer out = {.pool = context->pool};
    if (op) {
        spr_put_op_name(&out, context, op);
    } else {
        /* A type that shares its parts can take more text than there is memory. */
        spr_speller speller = {context, &out, context->has_older_spelling, .limit = 1 << 20};
        spr_spell_type(&speller, type);
    }
    /* Interning keeps a pass that asks of every op from using memory for each. */
    *text = spr_string_text(context, spr_string(context, spr_buffer_text(&out))).bytes;
    spr_pool_free(context->pool, out.bytes);
    return SPRIG_OK;
}

static sprig_status spell(sprig_context *context, spr_op op, spr_type type, const char **text)
{
    SPR_RETURN_GUARDED(context, spell_entry(context, op, type, text));
}

const char *sprig_op_name(sprig_context *context, sprig_op op)
{
    const char *name = NULL;
    return spr_live_op(context, op) && spell(context, op.index, 0, &name) == SPRIG_OK ? name : NULL;
}

const char *sprig_type_text(sprig_context *context, sprig_type type)
{
    const char *text = NULL;
    return spr_live_type(context, type) && spell(context, 0, type.id, &text) == SPRIG_OK ? text
                                                                                         : NULL;
}

const char *sprig_op_symbol_name(const sprig_context *context, sprig_op op)
{
    spr_node name = spr_attribute(context, spr_live_op(context, op), SPR_KEY_SYMBOL_NAME);
    return sprig_value_string(context, (sprig_value){name});
}

const char *sprig_op_debug_name(const sprig_context *context, sprig_op op)
{
    spr_node name = spr_debug_name(context, spr_live_op(context, op));
    return sprig_value_string(context, (sprig_value){name});
}

bool sprig_op_has_decoration(const sprig_context *context, sprig_op op, sprig_Decoration decoration,
                             uint32_t *word)
{
    spr_node attributes = spr_attributes(context, spr_live_op(context, op));
    if (!spr_enum_is_known(SPR_KIND_Decoration, decoration)) {
        return false;
    }
    uint32_t found = 0;
    if (word && spr_decoration_word(context, attributes, decoration, &found)) {
        *word = found;
    }
    return spr_has_decoration(context, attributes, decoration);
}

SPR_RARE static sprig_status report_entry(sprig_context *context, sprig_op op, const char *message)
{
    return spr_status_of(spr_check_handle(context, op) &&
                         spr_op_error(context, op.index, "%s", message ? message : ""));
}

sprig_status sprig_op_report(sprig_context *context, sprig_op op, const char *message)
{
    SPR_RETURN_GUARDED(context, report_entry(context, op, message));
}

sprig_value_kind sprig_value_kind_of(const sprig_context *context, sprig_value value)
{
    spr_ref ref = value.id;
    uint32_t limit = spr_is_node(ref) ? context->nodes.count : context->ops.count;
    if (spr_is_small_literal(ref)) {
        return SPRIG_VALUE_LITERAL;
    }
    if (spr_index(ref) == 0 || spr_index(ref) >= limit) {
        return SPRIG_VALUE_NONE;
    }
    if (!spr_is_node(ref)) {
        return spr_is_value(ref)   ? SPRIG_VALUE_RESULT
               : spr_is_block(ref) ? SPRIG_VALUE_BLOCK
                                   : SPRIG_VALUE_SYMBOL;
    }
    switch (spr_kind_of(context, ref)) {
    case SPR_NODE_WORD:
        return SPRIG_VALUE_LITERAL;
    case SPR_NODE_STRING:
    case SPR_NODE_DEBUG_STRING:
        return SPRIG_VALUE_STRING;
    default:
        return spr_is_constant_node(context, ref) ? SPRIG_VALUE_CONSTANT
               : spr_is_type(context, ref)        ? SPRIG_VALUE_TYPE
                                                  : SPRIG_VALUE_OTHER;
    }
}

sprig_op sprig_value_op(sprig_context *context, sprig_value value)
{
    return (sprig_op){value.id < SPR_TAG_NODE ? spr_index(spr_live_ref(context, value)) : 0};
}

sprig_type sprig_value_type(sprig_context *context, sprig_value value)
{
    return (sprig_type){spr_type_of(context, spr_live_ref(context, value))};
}

sprig_type sprig_value_as_type(const sprig_context *context, sprig_value value)
{
    return (sprig_type){spr_live_type(context, (sprig_type){value.id})};
}

const char *sprig_value_string(const sprig_context *context, sprig_value value)
{
    if (sprig_value_kind_of(context, value) != SPRIG_VALUE_STRING) {
        return NULL;
    }
    spr_node held = spr_node_operand(context, value.id, 0);
    return spr_string_text(context, held ? held : value.id).bytes;
}

bool sprig_value_bits(sprig_context *context, sprig_value value, uint64_t *bits)
{
    spr_ref ref = spr_live_ref(context, value);
    if (spr_is_literal(context, ref)) {
        *bits = spr_literal_value(context, ref);
        return true;
    }
    spr_node constant = spr_constant_of(context, ref);
    unsigned kind = spr_kind_of(context, constant);
    if (kind == SPR_NODE_DENSE && spr_node_operands(context, constant).count == 1) {
        constant = spr_node_operand(context, constant, 0);
    } else if (kind != SPR_NODE_NUMBER && kind != SPR_NODE_NULL) {
        return false;
    }
    if (!spr_type_is_scalar(context, spr_type_lane(context, spr_type_of(context, ref)))) {
        return false;
    }
    *bits = spr_number_bits(context, constant);
    return true;
}

sprig_opcode sprig_type_opcode(const sprig_context *context, sprig_type type)
{
    return spr_public_opcode(spr_kind_of(context, spr_live_type(context, type)));
}

sprig_value sprig_type_operand(const sprig_context *context, sprig_type type, size_t index)
{
    spr_refs operands = spr_node_operands(context, spr_live_type(context, type));
    spr_ref operand = index < operands.count ? operands.items[index] : 0;
    bool is_signedness = index == 1 && sprig_type_opcode(context, type) == SPRIG_OP_TypeInt;
    return (sprig_value){is_signedness ? SPR_LITERAL(operand == SPR_LITERAL(SPR_SIGNED)) : operand};
}

uint32_t sprig_type_width(const sprig_context *context, sprig_type type)
{
    return spr_type_width(context, spr_live_type(context, type));
}

sprig_type sprig_type_element(const sprig_context *context, sprig_type type, size_t index)
{
    spr_type whole = spr_live_type(context, type);
    spr_type pointee = spr_type_pointee(context, whole);
    return (sprig_type){pointee ? pointee : spr_type_element(context, whole, index)};
}

uint64_t sprig_type_element_count(const sprig_context *context, sprig_type type)
{
    return spr_type_element_count(context, spr_live_type(context, type));
}

const char *sprig_enumerant_name(const char *kind, uint32_t value)
{
    for (unsigned each = 0; kind && each < SPR_KIND_COUNT; each++) {
        if (spr_text_is(spr_name_text(spr_kinds[each].name), kind)) {
            const spr_enumerant *enumerant = spr_enumerant_by_value((spr_kind)each, value);
            return enumerant ? spr_name_string(enumerant->name) : NULL;
        }
    }
    return NULL;
}

struct sprig_uses {
    spr_uses lists;
};

SPR_RARE static sprig_status uses_entry(sprig_context *context, sprig_op root, sprig_uses **uses)
{
    if (!spr_check_handle(context, root)) {
        return SPRIG_ERROR_INVALID_INPUT;
    }
    spr_pool *pool = spr_scratch_create(context);
    sprig_uses *made = spr_pool_take(pool, sizeof *made);
    made->lists = (spr_uses){.context = context, .pool = pool};
    spr_uses_build(&made->lists, root.index);
    *uses = made;
    return SPRIG_OK;
}

sprig_status sprig_uses_create(sprig_context *context, sprig_op root, sprig_uses **uses)
{
    SPR_RETURN_GUARDED(context, uses_entry(context, root, uses));
}

void sprig_uses_destroy(sprig_uses *uses)
{
    if (uses) {
        spr_pool_destroy(uses->lists.pool);
    }
}

sprig_use sprig_use_next(const sprig_uses *uses, sprig_use use)
{
    if (!uses || use.next == 0 || use.next >= uses->lists.uses.count) {
        return (sprig_use){{0}};
    }
    const spr_use *found = &uses->lists.uses.items[use.next];
    return (sprig_use){{found->user}, found->operand, found->next};
}

sprig_use sprig_use_first(const sprig_uses *uses, sprig_op used)
{
    uint32_t first = uses ? spr_sparse_get(&uses->lists.last, used.index) : 0;
    return sprig_use_next(uses, (sprig_use){.next = first});
}

SPR_RARE static sprig_status regions_entry(sprig_context *context)
{
    spr_make_all_regions(context);
    return SPRIG_OK;
}

static sprig_status make_regions_guarded(sprig_context *context)
{
    SPR_RETURN_GUARDED(context, regions_entry(context));
}

/* Callers cannot tell when the regions were made, so to them this changes nothing. If memory runs
 * out, the next call that has a status says so. */
void spr_show_regions(const sprig_context *context)
{
    (void)make_regions_guarded((sprig_context *)context);
}

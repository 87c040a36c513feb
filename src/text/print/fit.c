/* Whether a format can say all that an op does, so that reading the text gives the op back. */
#include "text/print/printer.h"

static bool is_kind(const sprig_context *context, spr_ref ref, unsigned kind)
{
    return spr_kind_of(context, ref) == kind;
}

static bool fits_slot(const sprig_context *context, spr_op op, const spr_format_step *step,
                      spr_ref ref)
{
    uint32_t word = spr_literal_value(context, ref);
    switch (step->directive) {
    case SPR_STEP_VALUE:
    case SPR_STEP_VALUES:
        return spr_is_value(ref);
    case SPR_STEP_ANGLED:
    case SPR_STEP_QUOTED:
    case SPR_STEP_KEYWORD:
    case SPR_STEP_CONTROL:
        return step->is_id ? spr_is_enum_constant(context, ref, (spr_kind)step->kind, &word)
                           : spr_is_literal(context, ref);
    case SPR_STEP_RESULT_CLASS:
        return spr_type_is_pointer(context, spr_op_type(context, op)) &&
               ref == spr_node_operand(context, spr_op_type(context, op), 0);
    case SPR_STEP_ALIGNMENT:
    case SPR_STEP_INTEGER:
    case SPR_STEP_INTEGERS:
    case SPR_STEP_NUMBERS:
        return spr_is_literal(context, ref);
    case SPR_STEP_SYMBOL:
        return spr_is_symbol(ref);
    case SPR_STEP_SYMBOLS:
        return spr_is_symbol(ref) || (spr_is_node(ref) && spr_type_of(context, ref)) ||
               spr_opcode(context, op) == SPR_OP_UNUSED;
    case SPR_STEP_TYPE_OPERAND:
        return spr_is_type(context, ref);
    case SPR_STEP_ENTRY_NAME:
        return is_kind(context, ref, SPR_NODE_STRING);
    case SPR_STEP_SUCCESSOR:
    case SPR_STEP_CASES:
        return spr_is_block(ref);
    case SPR_STEP_CONTINUE:
        return true;
    default:
        return spr_is_symbol(ref) ||
               (spr_is_node(ref) && !is_kind(context, ref, SPR_NODE_DEBUG_STRING));
    }
}

/* How many of the operands from `begin` on belong to the slot. */
static uint32_t slot_size(const sprig_context *context, spr_op op, const spr_format_step *step,
                          spr_refs operands, uint32_t begin)
{
    if (begin >= operands.count || !fits_slot(context, op, step, operands.items[begin])) {
        return 0;
    }
    uint32_t end = begin + 1;
    switch (step->directive) {
    case SPR_STEP_VALUES:
    case SPR_STEP_INTEGERS:
    case SPR_STEP_NUMBERS:
    case SPR_STEP_SYMBOLS:
        while (end < operands.count && fits_slot(context, op, step, operands.items[end])) {
            end++;
        }
        return end - begin;
    case SPR_STEP_SUCCESSOR:
        return 1 + spr_successor_arguments(operands, begin).count;
    case SPR_STEP_CASES:
        return operands.count - begin;
    default:
        return 1;
    }
}

static bool may_be_empty(const spr_format_step *step)
{
    return step->is_optional || step->directive == SPR_STEP_VALUES ||
           step->directive == SPR_STEP_INTEGERS || step->directive == SPR_STEP_SYMBOLS;
}

bool spr_split_operands(const sprig_context *context, spr_op op, const spr_format *format,
                        spr_slots *slots)
{
    spr_refs operands = spr_operands(context, op);
    uint32_t next = 0;
    for (unsigned slot = 0; slot < format->slot_count; slot++) {
        const spr_format_step *step = format->slots[slot];
        uint32_t count = 0;
        if (SPR_LIKELY(step->directive == SPR_STEP_VALUE)) {
            count = spr_is_value(spr_refs_at(operands, next));
        } else if (step->directive != SPR_STEP_ALIGNMENT ||
                   (slots->count[slot - 1] &&
                    (operands.items[next - 1] & SPR_MemoryAccess_Aligned))) {
            count = slot_size(context, op, step, operands, next);
        }
        if (count == 0 && !may_be_empty(step)) {
            return false;
        }
        slots->begin[slot] = next;
        slots->count[slot] = count;
        next += count;
    }
    return next == operands.count;
}

static spr_type type_in_slot(const sprig_context *context, spr_op op, const spr_slots *slots,
                             unsigned slot)
{
    return spr_op_type(context, slot == SPR_RESULT_SLOT
                                    ? op
                                    : spr_operands(context, op).items[slots->begin[slot]]);
}

spr_type spr_written_type(const sprig_context *context, spr_op op, const spr_format_step *step,
                          const spr_slots *slots)
{
    spr_type type = type_in_slot(context, op, slots, step->targets[0].slot);
    return step->targets[0].derivation == SPR_DERIVE_POINTER ? spr_type_pointee(context, type)
                                                             : type;
}

static bool types_follow(sprig_context *context, spr_op op, const spr_format *format,
                         const spr_format_step *step, const spr_slots *slots)
{
    spr_type written = spr_written_type(context, op, step, slots);
    for (unsigned index = step->directive == SPR_STEP_TYPE; index < step->target_count; index++) {
        spr_derivation derivation = (spr_derivation)step->targets[index].derivation;
        spr_type actual = type_in_slot(context, op, slots, step->targets[index].slot);
        spr_type derived = written;
        if (derivation == SPR_DERIVE_POINTER) {
            actual = spr_type_pointee(context, actual);
        } else if (derivation != SPR_DERIVE_SAME) {
            spr_refs indices =
                spr_slot_operands(spr_operands(context, op), slots, format->slot_count - 1U);
            derived = spr_derive_type(context, derivation, written, indices);
        }
        if (actual != derived) {
            return false;
        }
    }
    return written != 0;
}

/* What the text of a few formats cannot tell apart. */
static bool is_ambiguous(const sprig_context *context, spr_op op, const spr_slots *slots)
{
    spr_refs operands = spr_operands(context, op);
    switch (spr_opcode(context, op)) {
    case SPR_OP_CopyMemory:
        return slots->count[SPR_COPY_SOURCE_ACCESS] &&
               operands.items[SPR_COPY_ACCESS] ==
                   operands.items[slots->begin[SPR_COPY_SOURCE_ACCESS]] &&
               (!slots->count[SPR_COPY_SOURCE_ALIGNMENT] ||
                operands.items[SPR_COPY_ALIGNMENT] ==
                    operands.items[slots->begin[SPR_COPY_SOURCE_ALIGNMENT]]);
    case SPR_OP_ConstantCompositeReplicateEXT:
    case SPR_OP_SpecConstantCompositeReplicateEXT:
        return spr_is_type(context, operands.items[0]);
    case SPR_OP_UNUSED:
        return operands.count == 0;
    default:
        return false;
    }
}

bool spr_fits_format(sprig_context *context, spr_op op, const spr_format *format, spr_slots *slots)
{
    const spr_op_record *record = spr_op_at(context, op);
    bool has_name = record->attributes && spr_attribute(context, op, SPR_KEY_SYMBOL_NAME);
    bool may_have_type = format->has_result_type || record->opcode == SPR_OP_FunctionCall;
    if ((has_name && !format->has_name && record->opcode != SPR_OP_SPEC_OPERATION) ||
        (record->type ? !may_have_type : format->has_result_type) ||
        !spr_split_operands(context, op, format, slots)) {
        return false;
    }
    for (unsigned index = 0; index < format->inference_count; index++) {
        if (!types_follow(context, op, format, format->inferences[index], slots)) {
            return false;
        }
    }
    return !is_ambiguous(context, op, slots);
}

/* Sets and fixes specialization constants. */
#include "optimize/optimize.h"

#include "evaluate/evaluate.h"
#include "ir/build.h"
#include "ir/debug.h"
#include "ir/decoration.h"
#include "ir/rewrite.h"
#include "spelling/report.h"

/* WorkgroupSize stays a symbol, since it acts with no use. */
static void fix_constant(sprig_context *context, spr_op op, spr_node value)
{
    if (spr_attribute(context, op, SPR_DECORATION_KEY(BuiltIn))) {
        spr_change_op(context, op, SPR_OP_Constant, SPR_REFS(value));
        spr_set_attribute(context, op, SPR_DECORATION_KEY(SpecId), 0);
    } else {
        spr_replace(context, op, value);
    }
}

void spr_freeze_spec_constants(sprig_context *context, spr_op module)
{
    for (spr_op op = spr_first_child(context, spr_first_child(context, module)), next = 0; op;
         op = next) {
        next = spr_next(context, op);
        if (spr_opcode(context, op) == SPR_OP_SpecConstant) {
            fix_constant(context, op, spr_operand(context, op, 0));
        }
    }
}

static spr_node fixed_value(sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    spr_type type = spr_op_type(context, op);
    if ((opcode != SPR_OP_SpecConstantComposite && opcode != SPR_OP_SpecConstantOp) ||
        spr_node_at(context, type)->traits & SPR_HOLDS_SYMBOL) {
        return 0;
    }
    spr_resolve_operands(context, op);
    spr_refs operands = spr_operands(context, op);
    if (opcode == SPR_OP_SpecConstantComposite) {
        return spr_evaluate(context, SPR_OP_CompositeConstruct, type, operands, NULL);
    }
    return spr_evaluate(context, spr_literal_value(context, operands.items[0]), type,
                        spr_refs_after(operands, 1), NULL);
}

/* The symbols that execution modes and WorkgroupSize are made of. */
static void find_mode_constants(sprig_context *context, spr_pool *pool, spr_op body, spr_map *found)
{
    spr_words worklist = {0};
    SPR_FOR_CHILDREN (context, op, body) {
        if (spr_opcode(context, op) == SPR_OP_ExecutionModeId ||
            spr_attribute(context, op, SPR_DECORATION_KEY(BuiltIn))) {
            spr_words_push(pool, &worklist, spr_symbol_ref(op));
        }
    }
    while (worklist.count > 0) {
        spr_ref ref = worklist.items[--worklist.count];
        if (spr_is_symbol(ref) && !(*spr_map_slot(pool, found, spr_index(ref)))++) {
            spr_refs operands = spr_operands(context, ref);
            spr_words_append(pool, &worklist, operands.items, operands.count);
        }
    }
}

void spr_fold_spec_operations(sprig_context *context, spr_op module, bool keeps_modes)
{
    spr_pool *pool = spr_scratch_create(context);
    spr_op body = spr_first_child(context, module);
    spr_map kept = {0};
    if (keeps_modes) {
        find_mode_constants(context, pool, body, &kept);
    }
    bool has_folded = false;
    for (spr_op op = spr_first_child(context, body), next = 0; op; op = next) {
        next = spr_next(context, op);
        spr_node value = spr_map_get(&kept, op) ? 0 : fixed_value(context, op);
        if (value) {
            fix_constant(context, op, value);
            has_folded = true;
        }
    }
    spr_pool_destroy(pool);
    if (has_folded) { /* Array types may have lengths now. */
        spr_resolve_nested(context, module);
    }
}

/* Settings */

static size_t span_of(spr_text text, const char *characters, bool are_wanted)
{
    size_t length = 0;
    while (length < text.length && (strchr(characters, text.bytes[length]) != NULL) == are_wanted) {
        length++;
    }
    return length;
}

static bool take_run(spr_text *text, const char *characters, size_t most)
{
    size_t length = span_of(*text, characters, true);
    *text = spr_text_after(*text, length < most ? length : most);
    return length > 0;
}

static bool is_decimal_float(spr_text text)
{
    static const char digits[] = "0123456789";
    take_run(&text, "-", 1);
    bool is_well_formed = take_run(&text, digits, SIZE_MAX);
    if (take_run(&text, ".", 1)) {
        take_run(&text, digits, SIZE_MAX);
    }
    if (take_run(&text, "eE", 1)) {
        take_run(&text, "+-", 1);
        is_well_formed &= take_run(&text, digits, SIZE_MAX);
    }
    return is_well_formed && text.length == 0;
}

/* Decimal, or hexadecimal after `0x`. */
static bool read_magnitude(spr_text text, uint64_t *value)
{
    static const char digits[] = "0123456789abcdef";
    unsigned base = spr_text_starts_with(text, "0x") ? 16 : 10;
    text = spr_text_after(text, base == 16 ? 2 : 0);
    *value = 0;
    for (size_t index = 0; index < text.length; index++) {
        char character = text.bytes[index];
        const char *digit = memchr(digits, character >= 'A' ? character | ' ' : character, base);
        if (!digit || !spr_append_digit(value, base, (unsigned)(digit - digits))) {
            return false;
        }
    }
    return text.length > 0;
}

/* 0 if the text is no value of the type. */
static spr_node read_setting_value(sprig_context *context, spr_type type, spr_text text)
{
    spr_float_format format;
    if (spr_type_float_format(context, type, &format)) {
        uint64_t bits = is_decimal_float(text) ? spr_float_from_text(format, text) : UINT64_MAX;
        return bits != UINT64_MAX && spr_float_is_finite(format, bits)
                   ? spr_number(context, type, bits)
                   : 0;
    }
    if (type == SPR_TYPE_BOOL && (spr_text_is(text, "true") || spr_text_is(text, "false"))) {
        return spr_number(context, type, spr_text_is(text, "true"));
    }
    bool is_negative = type != SPR_TYPE_BOOL && take_run(&text, "-", 1);
    uint64_t mask = spr_width_mask(spr_type_width(context, type));
    uint64_t magnitude = 0;
    bool fits =
        read_magnitude(text, &magnitude) && magnitude <= (is_negative ? mask / 2 + 1 : mask);
    return fits ? spr_number(context, type, is_negative ? -magnitude : magnitude) : 0;
}

static bool constant_answers_to(const sprig_context *context, spr_op op, spr_text name)
{
    uint64_t wanted = 0;
    uint32_t id = 0;
    if (spr_opcode(context, op) != SPR_OP_SpecConstant) {
        return false;
    }
    return read_magnitude(name, &wanted)
               ? spr_decoration_word(context, spr_attributes(context, op), SPR_Decoration_SpecId,
                                     &id) &&
                     id == wanted
               : spr_text_equal(spr_string_text(context, spr_debug_name(context, op)), name);
}

static bool apply_setting(sprig_context *context, spr_op module, spr_text setting, bool freezes)
{
    spr_position position = spr_op_at(context, module)->position;
    spr_text name = {setting.bytes, span_of(setting, "=:", false)};
    if (name.length == 0 || name.length == setting.length) {
        return spr_error(context, position,
                         "'%.*s' must be a name or an id, then '=' or ':', then a value",
                         SPR_TEXT_ARGUMENTS(setting));
    }
    spr_text text = spr_text_after(setting, name.length + 1);
    bool is_found = false;
    for (spr_op op = spr_first_child(context, spr_first_child(context, module)), next = 0; op;
         op = next) {
        next = spr_next(context, op);
        if (!constant_answers_to(context, op, name)) {
            continue;
        }
        spr_node value = read_setting_value(context, spr_op_type(context, op), text);
        if (!value) {
            return spr_op_error(context, op, "has the type %s, of which '%.*s' is no value",
                                spr_quote(context, spr_op_type(context, op)),
                                SPR_TEXT_ARGUMENTS(text));
        }
        spr_set_operand(context, op, 0, value);
        if (freezes) {
            fix_constant(context, op, value);
        }
        is_found = true;
    }
    /* One list of defaults serves all the shaders of a pipeline. */
    return is_found || !freezes ||
           spr_error(context, position, "the module has no specialization constant '%.*s'",
                     SPR_TEXT_ARGUMENTS(name));
}

bool spr_specialize(sprig_context *context, spr_op module, spr_text settings, bool freezes)
{
    static const char separators[] = " \t\r\n,";
    for (take_run(&settings, separators, SIZE_MAX); settings.length > 0;
         take_run(&settings, separators, SIZE_MAX)) {
        spr_text setting = {settings.bytes, span_of(settings, separators, false)};
        if (!apply_setting(context, module, setting, freezes)) {
            return false;
        }
        settings = spr_text_after(settings, setting.length);
    }
    if (freezes) {
        spr_fold_spec_operations(context, module, false);
    }
    return true;
}

#include "ir/record.h"
#include "spelling/spell.h"

static void spell_field_enum(spr_speller *speller, const char *before, spr_kind kind, spr_ref field)
{
    spr_put(speller->out, before);
    spr_spell_enum(speller, kind, spr_literal_value(speller->context, field));
}

static void spell_requirement_list(spr_speller *speller, spr_kind kind, spr_node list)
{
    spr_refs items = spr_node_operands(speller->context, list);
    spr_put(speller->out, ", [");
    for (uint32_t index = 0; index < items.count; index++) {
        spr_put_separator(speller->out, index);
        if (spr_is_small_literal(items.items[index])) {
            spell_field_enum(speller, "", kind, items.items[index]);
        } else {
            spr_spell_attribute(speller, items.items[index], SPR_KEEP_TYPE);
        }
    }
    spr_put_char(speller->out, ']');
}

static void spell_target_env(spr_speller *speller, const spr_ref *fields)
{
    sprig_context *context = speller->context;
    spr_spell_attribute(speller, fields[0], SPR_KEEP_TYPE);
    if (spr_literal_value(context, fields[1]) != SPR_ClientAPI_Unknown) {
        spell_field_enum(speller, ", api=", SPR_KIND_ClientAPI, fields[1]);
    }
    if (spr_literal_value(context, fields[2]) != SPR_Vendor_Unknown) {
        spell_field_enum(speller, ", ", SPR_KIND_Vendor, fields[2]);
        if (spr_literal_value(context, fields[3]) != SPR_DeviceType_Unknown) {
            spell_field_enum(speller, ":", SPR_KIND_DeviceType, fields[3]);
            if (fields[4]) {
                spr_put_char(speller->out, ':');
                spr_spell_attribute(speller, fields[4], SPR_KEEP_TYPE);
            }
        }
    }
    spr_put(speller->out, ", ");
    spr_spell_attribute(speller, fields[5], SPR_KEEP_TYPE);
}

static void spell_field(spr_speller *speller, const spr_field *field, spr_ref value)
{
    if (field->form == SPR_FIELD_KEYWORD) {
        spell_field_enum(speller, "", field->kind, value);
    } else if (field->form == SPR_FIELD_ENUM) {
        spr_spell_operand(speller, field->kind, value);
    } else if (field->form == SPR_FIELD_INTEGER) {
        spr_put_signed(speller->out, (int32_t)spr_literal_value(speller->context, value));
    } else {
        spr_spell_attribute(speller, value, SPR_KEEP_TYPE);
    }
}

static void spell_named_fields(spr_speller *speller, const spr_record_info *info,
                               const spr_ref *fields)
{
    spr_buffer *out = speller->out;
    size_t first = out->length;
    for (uint32_t index = 0; index < info->field_count; index++) {
        const spr_field *field = &info->fields[index];
        if (!fields[index]) {
            continue;
        }
        size_t start = out->length;
        spr_put_format(out, "%s%s = ", start == first ? "" : ", ", field->name);
        size_t value_start = out->length;
        spell_field(speller, field, fields[index]);
        if (field->default_text &&
            spr_text_is(spr_text_after(spr_buffer_text(out), value_start), field->default_text)) {
            out->length = start;
        }
    }
}

void spr_spell_record(spr_speller *speller, spr_node record)
{
    sprig_context *context = speller->context;
    spr_refs operands = spr_node_operands(context, record);
    spr_record which = (spr_record)spr_literal_value(context, operands.items[0]);
    const spr_ref *fields = operands.items + 1;
    spr_put_format(speller->out, "%s<", spr_records[which].name);
    if (which == SPR_RECORD_VCE) {
        spell_field_enum(speller, "", SPR_KIND_Version, fields[0]);
        spell_requirement_list(speller, SPR_KIND_Capability, fields[1]);
        spell_requirement_list(speller, SPR_KIND_Extension, fields[2]);
    } else if (which == SPR_RECORD_TARGET_ENV) {
        spell_target_env(speller, fields);
    } else if (which == SPR_RECORD_INTERFACE_ABI) {
        spr_put_format(speller->out, "(%u, %u)", (unsigned)spr_literal_value(context, fields[0]),
                       (unsigned)spr_literal_value(context, fields[1]));
        if (fields[2]) {
            spell_field_enum(speller, ", ", SPR_KIND_StorageClass, fields[2]);
        }
    } else {
        spell_named_fields(speller, &spr_records[which], fields);
    }
    spr_put_char(speller->out, '>');
}

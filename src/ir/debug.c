#include "ir/debug.h"

#include "ir/constant.h"
#include "ir/record.h"
#include "ir/source.h"

#include <inttypes.h>
#include <stdio.h>

spr_node spr_source_location(sprig_context *context, spr_op op)
{
    spr_position position = spr_op_at(context, op)->position;
    sprig_diagnostic place = spr_locate(context, position);
    if (place.line == 0) {
        return spr_node_make(context, SPR_NODE_UNKNOWN_LOCATION, 0, SPR_NO_REFS);
    }
    spr_node file = spr_source_name(context, position);
    spr_ref line = spr_literal(context, place.line);
    return spr_node_make(context, SPR_NODE_FILE_LOCATION, 0,
                         SPR_REFS(file, line, SPR_LITERAL(place.column)));
}

static spr_text import_name_of(const sprig_context *context, spr_ref import)
{
    bool is_import = spr_kind_of(context, import) == SPR_NODE_IMPORT;
    return spr_string_text(context, is_import ? spr_node_operand(context, import, 0) : import);
}

bool spr_names_debug_set(const sprig_context *context, spr_ref import)
{
    return spr_set_is_debug_info(spr_set_by_import_name(import_name_of(context, import)));
}

bool spr_is_of_debug_set(const sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    return opcode == SPR_OP_ExtInst || opcode == SPR_OP_ExtInstImport
               ? spr_names_debug_set(context, spr_operand(context, op, 0))
               : spr_opcode_is_debug_info(opcode);
}

spr_node spr_location_of(sprig_context *context, spr_node name, spr_node line)
{
    return name ? spr_node_make(context, SPR_NODE_NAME_LOCATION, 0, SPR_REFS(name, line)) : line;
}

spr_node spr_location_line(const sprig_context *context, spr_node location)
{
    while (location && spr_kind_of(context, location) != SPR_NODE_FILE_LOCATION) {
        bool is_call = spr_kind_of(context, location) == SPR_NODE_CALL_LOCATION;
        location = spr_node_operand(context, location, is_call ? 0 : 1);
    }
    return location;
}

static spr_node unless_empty(const sprig_context *context, spr_node name)
{
    return spr_string_text(context, name).length > 0 ? name : 0;
}

static spr_node unless_made_up(const sprig_context *context, spr_node name)
{
    bool is_made_up = spr_text_starts_with(spr_string_text(context, name), SPR_MADE_UP_PREFIX);
    return is_made_up ? 0 : unless_empty(context, name);
}

static spr_node implied_name(const sprig_context *context, spr_op op)
{
    return unless_made_up(context, spr_attribute(context, op, SPR_KEY_SYMBOL_NAME));
}

spr_node spr_debug_name(const sprig_context *context, spr_op op)
{
    spr_node location = spr_debug_location(context, op);
    if (spr_kind_of(context, location) == SPR_NODE_NAME_LOCATION) {
        return unless_empty(context, spr_node_operand(context, location, 0));
    }
    return implied_name(context, op);
}

spr_node spr_with_other_names(sprig_context *context, spr_node line, spr_node names)
{
    if (!names) {
        return line;
    }
    spr_ref parts[] = {spr_dictionary_with(context, 0, SPR_KEY_OTHER_NAMES, names), line};
    return spr_node_make(context, SPR_NODE_FUSED_LOCATION, 0, (spr_refs){parts, line ? 2 : 1});
}

spr_ref spr_other_names(const sprig_context *context, spr_op op)
{
    spr_node location = spr_debug_location(context, op);
    if (spr_kind_of(context, location) == SPR_NODE_NAME_LOCATION) {
        location = spr_node_operand(context, location, 1);
    }
    if (spr_kind_of(context, location) != SPR_NODE_FUSED_LOCATION) {
        return 0;
    }
    spr_node metadata = spr_node_operand(context, location, 0);
    return spr_kind_of(context, metadata) == SPR_NODE_DICTIONARY
               ? spr_dictionary_get(context, metadata, SPR_KEY_OTHER_NAMES)
               : 0;
}

void spr_set_debug_name(sprig_context *context, spr_op op, spr_node name)
{
    spr_node line = spr_location_line(context, spr_debug_location(context, op));
    line = spr_with_other_names(context, line, spr_other_names(context, op));
    spr_node spoken = 0;
    if (name != implied_name(context, op)) {
        spoken = name ? name : spr_string(context, spr_text_of(""));
    }
    spr_set_debug_location(context, op, spr_location_of(context, spoken, line));
}

void spr_rename_symbol(sprig_context *context, spr_op symbol, spr_node name)
{
    spr_node debug_name = spr_debug_name(context, symbol);
    spr_set_attribute(context, symbol, SPR_KEY_SYMBOL_NAME, name);
    spr_set_debug_name(context, symbol, debug_name);
}

spr_node spr_type_debug_name(const sprig_context *context, spr_node type)
{
    spr_node attributes = spr_node_link(context, type);
    spr_node name = spr_dictionary_get(context, attributes, SPR_KEY_NAME);
    return name ? unless_empty(context, name)
                : unless_made_up(context,
                                 spr_dictionary_get(context, attributes, SPR_KEY_IDENTIFIER));
}

bool spr_is_non_semantic_op(const sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    if (opcode != SPR_OP_ExtInst && opcode != SPR_OP_ExtInstImport && opcode != SPR_OP_UNUSED) {
        return spr_set_is_non_semantic(spr_opcode_set(opcode));
    }
    return spr_text_starts_with(import_name_of(context, spr_operand(context, op, 0)),
                                "NonSemantic.");
}

spr_node spr_list_without(sprig_context *context, spr_node list, spr_refs unwanted)
{
    spr_refs items = spr_node_operands(context, list);
    spr_words kept = {0};
    for (uint32_t index = 0; index < items.count; index++) {
        if (!spr_refs_hold(unwanted, items.items[index])) {
            spr_words_push(context->pool, &kept, items.items[index]);
        }
    }
    spr_node result = spr_array(context, 0, SPR_REFS_OF(&kept));
    spr_pool_free(context->pool, kept.items);
    return result;
}

spr_node spr_requires_without_debug(sprig_context *context, spr_op module)
{
    spr_node vce = spr_operand(context, module, SPR_MODULE_REQUIRES);
    spr_ref unneeded[] = {SPR_LITERAL(SPR_Extension_SPV_KHR_non_semantic_info),
                          SPR_LITERAL(SPR_Extension_SPV_KHR_relaxed_extended_instruction),
                          SPR_LITERAL(SPR_Extension_SPV_INTEL_debug_module)};
    spr_node extensions = spr_record_field(context, vce, SPR_VCE_EXTENSIONS);
    if (!vce || spr_list_without(context, extensions, (spr_refs){unneeded, 3}) == extensions) {
        return vce;
    }
    SPR_FOR_NESTED (context, op, module) {
        if (spr_is_non_semantic_op(context, op) && !spr_is_of_debug_set(context, op)) {
            unneeded[0] = 0;
            unneeded[1] = spr_attribute(context, op, SPR_KEY_FORWARD_REFERENCES) ? 0 : unneeded[1];
        }
    }
    spr_node capabilities =
        spr_list_without(context, spr_record_field(context, vce, SPR_VCE_CAPABILITIES),
                         SPR_REFS(SPR_LITERAL(SPR_Capability_DebugInfoModuleINTEL)));
    extensions = spr_list_without(context, extensions, (spr_refs){unneeded, 3});
    return spr_record_make(
        context, SPR_RECORD_VCE,
        SPR_REFS(spr_record_field(context, vce, SPR_VCE_VERSION), capabilities, extensions));
}

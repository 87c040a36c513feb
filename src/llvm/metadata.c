/* Reading metadata, and the kinds that spell out SPIR-V's own enumerants. */
#include "llvm/translator.h"

LLVMValueRef spr_cl_metadata(spr_cl_translator *translator, LLVMValueRef global, const char *name)
{
    unsigned kind = LLVMGetMDKindIDInContext(translator->llvm, name, (unsigned)strlen(name));
    size_t count = 0;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    LLVMValueRef found = NULL;
    for (unsigned index = 0; index < count; index++) {
        if (LLVMValueMetadataEntriesGetKind(entries, index) == kind) {
            found = LLVMMetadataAsValue(translator->llvm,
                                        LLVMValueMetadataEntriesGetMetadata(entries, index));
        }
    }
    LLVMDisposeValueMetadataEntries(entries);
    return found;
}

LLVMValueRef *spr_cl_module_metadata(spr_cl_translator *translator, const char *name)
{
    size_t count = LLVMGetNamedMetadataNumOperands(translator->source, name);
    LLVMValueRef *nodes =
        (LLVMValueRef *)spr_pool_zeroed(translator->pool, count + 1, sizeof(LLVMValueRef));
    LLVMGetNamedMetadataOperands(translator->source, name, nodes);
    return nodes;
}

static unsigned item_count(LLVMValueRef node)
{
    return node && LLVMIsAMDNode(node) ? (unsigned)LLVMGetNumOperands(node) : 0;
}

LLVMValueRef spr_cl_metadata_item(LLVMValueRef node, unsigned index)
{
    return index < item_count(node) ? LLVMGetOperand(node, index) : NULL;
}

spr_text spr_cl_metadata_text(LLVMValueRef item)
{
    unsigned length = 0;
    const char *bytes = item ? LLVMGetMDString(item, &length) : NULL;
    return (spr_text){bytes ? bytes : "", length};
}

uint32_t spr_cl_metadata_word(spr_cl_translator *translator, LLVMValueRef item, const char *name)
{
    if (!LLVMIsAConstantInt(item) || spr_cl_is_wide(LLVMTypeOf(item)) ||
        LLVMConstIntGetZExtValue(item) >> 32) {
        spr_cl_fail(translator, "'%s' lacks a 32-bit integer", name);
    }
    return (uint32_t)LLVMConstIntGetZExtValue(item);
}

/* An undefined value stands for its type. */
static spr_ref operand_from_item(spr_cl_translator *translator, LLVMValueRef item, spr_kind kind,
                                 const char *name)
{
    sprig_context *context = translator->context;
    bool is_id = spr_kinds[kind].category == SPR_CATEGORY_ID;
    if (kind == SPR_KIND_LiteralString && item && LLVMIsAMDString(item)) {
        return spr_string(context, spr_cl_metadata_text(item));
    }
    if (kind == SPR_KIND_None || kind == SPR_KIND_LiteralString) {
        spr_cl_fail(translator, "'%s' has an item that it does not take", name);
    }
    if (is_id && LLVMIsAUndefValue(item)) {
        return spr_cl_type(translator, LLVMTypeOf(item));
    }
    if (kind == SPR_KIND_LiteralFloat && LLVMIsAConstantFP(item) &&
        spr_cl_width(translator, LLVMTypeOf(item)) == 32) {
        item = LLVMConstBitCast(item, LLVMInt32TypeInContext(translator->llvm));
    }
    uint32_t word = spr_cl_metadata_word(translator, item, name);
    return is_id ? spr_i32(context, word) : spr_literal(context, word);
}

bool spr_cl_read_enumerant(spr_cl_translator *translator, LLVMValueRef node, unsigned first,
                           spr_kind kind, spr_words *operands)
{
    const char *name = kind == SPR_KIND_Decoration ? "spirv.Decorations" : "spirv.ExecutionMode";
    uint32_t value = spr_cl_metadata_word(translator, spr_cl_metadata_item(node, first), name);
    const spr_enumerant *enumerant = spr_enumerant_by_value(kind, value);
    if (!enumerant) {
        spr_cl_fail(translator, "'%s' has the unknown number %u", name, (unsigned)value);
    }
    name = spr_name_string(enumerant->name);
    spr_words_push(translator->pool, operands, SPR_LITERAL(value));
    spr_cursor cursor;
    spr_cursor_start(&cursor, enumerant->parameters);
    bool has_id = false;
    for (unsigned index = first + 1; index < item_count(node); index++) {
        spr_kind wanted = spr_cursor_kind(&cursor);
        spr_ref operand =
            operand_from_item(translator, spr_cl_metadata_item(node, index), wanted, name);
        if (!spr_cursor_advance(&cursor, spr_literal_value(translator->context, operand))) {
            spr_cl_fail(translator, "'%s' has an item that it does not take", name);
        }
        has_id |= spr_kinds[wanted].category == SPR_CATEGORY_ID;
        spr_words_push(translator->pool, operands, operand);
    }
    if (!spr_cursor_may_end(&cursor)) {
        spr_cl_fail(translator, "'%s' has too few items", name);
    }
    return has_id;
}

static bool has_same_decoration(spr_cl_translator *translator, spr_ref op, uint32_t decoration,
                                spr_refs parameters)
{
    spr_decorations walk = {spr_attributes(translator->context, op), translator->pool};
    while (spr_decorations_next(translator->context, &walk)) {
        if (walk.decoration == decoration && walk.parameters.count == parameters.count &&
            (parameters.count == 0 || memcmp(walk.parameters.items, parameters.items,
                                             parameters.count * sizeof(spr_ref)) == 0)) {
            return true;
        }
    }
    return false;
}

/* What the metadata says wins over what the translator derived. */
void spr_cl_apply_decorations(spr_cl_translator *translator, LLVMValueRef list, spr_ref op)
{
    sprig_context *context = translator->context;
    spr_words operands = {0};
    for (unsigned index = 0; index < item_count(list); index++, operands.count = 0) {
        spr_cl_read_enumerant(translator, spr_cl_metadata_item(list, index), 0, SPR_KIND_Decoration,
                              &operands);
        uint32_t decoration = spr_literal_value(context, operands.items[0]);
        spr_refs parameters = spr_refs_after(SPR_REFS_OF(&operands), 1);
        if (decoration == SPR_Decoration_NoContraction) { /* It is for shaders. */
            translator->forbids_contraction = true;
            continue;
        }
        if (!spr_decoration_may_repeat(decoration)) {
            spr_set_attribute(context, spr_index(op), SPR_LITERAL(decoration), 0);
        }
        if (!has_same_decoration(translator, op, decoration, parameters)) {
            spr_add_decoration(context, op, decoration, parameters);
        }
    }
    spr_pool_free(translator->pool, operands.items);
}

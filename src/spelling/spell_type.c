#include "ir/decoration.h"
#include "spelling/spell.h"

const spr_kind spr_image_enums[7] = {
    SPR_KIND_Dim,
    SPR_KIND_ImageDepthInfo,
    SPR_KIND_ImageArrayedInfo,
    SPR_KIND_ImageSamplingInfo,
    SPR_KIND_ImageSamplerUseInfo,
    SPR_KIND_ImageFormat,
    SPR_KIND_AccessQualifier,
};

const spr_float_name spr_encoded_floats[3] = {
    {"bf16", 16, SPR_FPEncoding_BFloat16KHR},
    {"f8E4M3FN", 8, SPR_FPEncoding_Float8E4M3EXT},
    {"f8E5M2", 8, SPR_FPEncoding_Float8E5M2EXT},
};

SPR_INLINE void open_dialect_type(spr_speller *speller, const char *name)
{
    spr_put_char(speller->out, '!');
    spr_put_dialect_prefix(speller->out, speller->is_older);
    spr_put(speller->out, name);
}

static bool is_plain_count(const sprig_context *context, spr_ref ref)
{
    return spr_kind_of(context, ref) == SPR_NODE_NUMBER &&
           spr_node_link(context, ref) == SPR_TYPE_I32;
}

static void put_dimension(spr_speller *speller, uint64_t size)
{
    spr_put_unsigned(speller->out, size);
    spr_put_char(speller->out, 'x');
}

static void spell_decoration(spr_speller *speller, uint32_t decoration, spr_ref value)
{
    const sprig_context *context = speller->context;
    spr_spell_enum(speller, SPR_KIND_Decoration, decoration);
    if (value != SPR_UNIT) {
        bool is_literal = spr_kind_of(context, spr_node_link(context, value)) == SPR_OP_TypeInt &&
                          !spr_decoration_takes_ids(decoration);
        spr_put_char(speller->out, '=');
        spr_spell_attribute(speller, value, is_literal ? SPR_ELIDE_TYPE : SPR_KEEP_TYPE);
    }
}

/* Lists the decorations but for `skipped`, the first after `separator`, and returns the next
 * separator. */
static const char *spell_decorations(spr_speller *speller, spr_node attributes, spr_ref skipped,
                                     const char *separator)
{
    const sprig_context *context = speller->context;
    spr_refs entries = spr_node_operands(context, attributes);
    if (entries.count == 0 || (entries.count == 2 && entries.items[0] == skipped)) {
        return separator;
    }
    spr_refs order =
        spr_node_operands(context, spr_dictionary_get(context, attributes, SPR_KEY_WRITTEN_ORDER));
    for (uint32_t index = 0; index < order.count + entries.count / 2; index++) {
        bool is_ordered = index < order.count;
        spr_ref key =
            is_ordered ? order.items[index] : entries.items[(size_t)2 * (index - order.count)];
        spr_ref value = spr_dictionary_get(context, attributes, key);
        if (value && spr_key_is_decoration(key) && key != skipped &&
            (is_ordered || !spr_refs_hold(order, key))) {
            spr_put(speller->out, separator);
            separator = ", ";
            spell_decoration(speller, spr_literal_value(context, key), value);
        } else if (key == SPR_KEY_OTHER_NAMES) {
            spr_put_format(speller->out, "%sother_names=", separator);
            separator = ", ";
            spr_spell_attribute(speller, value, SPR_KEEP_TYPE);
        }
    }
    return separator;
}

/* What follows a type's own parameters, and the closing bracket. */
static void close_dialect_type(spr_speller *speller, spr_type type, const char *separator)
{
    sprig_context *context = speller->context;
    spr_node attributes = spr_node_link(context, type);
    if (!attributes) {
        spr_put_char(speller->out, '>');
        return;
    }
    spr_ref stride = spr_dictionary_get(context, attributes, SPR_DECORATION_KEY(ArrayStride));
    bool has_plain_stride = is_plain_count(context, stride);
    if (has_plain_stride) {
        spr_put(speller->out, separator);
        spr_put(speller->out, "stride=");
        spr_put_unsigned(speller->out, spr_number_bits(context, stride));
        separator = ", ";
    }
    separator = spell_decorations(
        speller, attributes, has_plain_stride ? SPR_DECORATION_KEY(ArrayStride) : 0, separator);
    for (int turn = 0; turn < 2; turn++) {
        spr_ref value =
            spr_dictionary_get(context, attributes, turn ? SPR_KEY_DISTINCT : SPR_KEY_NAME);
        if (value) {
            spr_put_format(speller->out, "%s%s=", separator, turn ? "distinct" : "name");
            spr_spell_attribute(speller, value, SPR_ELIDE_TYPE);
            separator = ", ";
        }
    }
    spr_put_char(speller->out, '>');
}

/* The short form of an offset is for all members or none. */
static bool has_every_offset(const sprig_context *context, spr_refs dictionaries)
{
    for (uint32_t index = 0; index < dictionaries.count; index++) {
        if (!is_plain_count(context, spr_dictionary_get(context, dictionaries.items[index],
                                                        SPR_DECORATION_KEY(Offset)))) {
            return false;
        }
    }
    return dictionaries.count > 0;
}

static void spell_member(spr_speller *speller, spr_type member, spr_node attributes,
                         bool has_short_offset)
{
    sprig_context *context = speller->context;
    spr_node name = spr_dictionary_get(context, attributes, SPR_KEY_NAME);
    if (name) {
        spr_spell_name_node(speller, name);
        spr_put(speller->out, ": ");
    }
    spr_spell_type(speller, member);
    spr_ref offset = spr_dictionary_get(context, attributes, SPR_DECORATION_KEY(Offset));
    const char *separator = " [";
    spr_ref skipped = 0;
    if (has_short_offset) {
        spr_put(speller->out, separator);
        spr_put_unsigned(speller->out, spr_number_bits(context, offset));
        separator = ", ";
        skipped = SPR_DECORATION_KEY(Offset);
    }
    if (spell_decorations(speller, attributes, skipped, separator)[0] == ',') {
        spr_put_char(speller->out, ']');
    }
}

static void open_struct(spr_speller *speller, spr_type type)
{
    sprig_context *context = speller->context;
    open_dialect_type(speller, "struct<");
    spr_node identifier =
        spr_dictionary_get(context, spr_node_link(context, type), SPR_KEY_IDENTIFIER);
    if (identifier) {
        spr_spell_name_node(speller, identifier);
    }
}

static void spell_struct(spr_speller *speller, spr_type type, bool is_definition)
{
    sprig_context *context = speller->context;
    spr_refs members = spr_node_operands(context, type);
    open_struct(speller, type);
    spr_put(speller->out, speller->out->bytes[speller->out->length - 1] == '<' ? "(" : ", (");
    spr_words_push(speller->out->pool, &speller->open_structs, type);
    spr_refs dictionaries = spr_struct_member_list(context, type);
    bool has_short_offsets = has_every_offset(context, dictionaries);
    bool has_line_each = is_definition && speller->is_for_people && members.count > 1;
    for (uint32_t index = 0; index < members.count && !spr_speller_is_full(speller); index++) {
        if (has_line_each) {
            spr_put(speller->out, index > 0 ? ",\n  " : "\n  ");
        } else {
            spr_put_separator(speller->out, index);
        }
        spell_member(speller, members.items[index], spr_refs_at(dictionaries, index),
                     has_short_offsets);
    }
    spr_put(speller->out, has_line_each ? "\n)" : ")");
    close_dialect_type(speller, type, ", ");
    speller->open_structs.count--;
}

static void spell_array(spr_speller *speller, spr_type type, spr_refs operands)
{
    open_dialect_type(speller, "array<");
    const sprig_context *context = speller->context;
    spr_ref length = operands.items[SPR_ARRAY_LENGTH];
    spr_type length_type = spr_node_link(context, length);
    /* A signless length with its top bit set is large, and not negative. */
    if (spr_kind_of(context, length) == SPR_NODE_NUMBER &&
        spr_kind_of(context, length_type) == SPR_OP_TypeInt &&
        spr_type_signedness(context, length_type) != SPR_SIGNED) {
        spr_put_unsigned(speller->out, spr_number_bits(context, length));
        if (length_type != SPR_TYPE_I32) {
            spr_put(speller->out, " : ");
            spr_spell_type(speller, length_type);
        }
    } else {
        spr_spell_attribute(speller, length, SPR_KEEP_TYPE);
    }
    spr_put(speller->out, " x ");
    spr_spell_type(speller, operands.items[0]);
    close_dialect_type(speller, type, ", ");
}

static bool spell_float(spr_speller *speller, spr_type type, spr_refs operands)
{
    uint32_t width = spr_type_width(speller->context, type);
    if (operands.count == 1 && (width == 16 || width == 32 || width == 64)) {
        spr_put_char(speller->out, 'f');
        spr_put_unsigned(speller->out, width);
        return true;
    }
    for (size_t index = 0; index < SPR_COUNT(spr_encoded_floats); index++) {
        const spr_float_name *known = &spr_encoded_floats[index];
        if (known->width == width &&
            spr_refs_at(operands, SPR_FLOAT_ENCODING) == SPR_LITERAL(known->encoding)) {
            spr_put(speller->out, known->name);
            return true;
        }
    }
    return false;
}

static bool spell_image(spr_speller *speller, spr_type type, spr_refs operands)
{
    sprig_context *context = speller->context;
    for (uint32_t index = 1; index < operands.count; index++) {
        if (!spr_enum_is_known(spr_image_enums[index - 1],
                               spr_type_literal(context, type, index))) {
            return false;
        }
    }
    open_dialect_type(speller, "image<");
    spr_spell_type(speller, operands.items[0]);
    for (uint32_t index = 1; index < operands.count; index++) {
        spr_put(speller->out, ", ");
        spr_spell_enum(speller, spr_image_enums[index - 1], spr_type_literal(context, type, index));
    }
    close_dialect_type(speller, type, ", ");
    return true;
}

static bool spell_cooperative_matrix(spr_speller *speller, spr_type type, spr_refs operands)
{
    sprig_context *context = speller->context;
    uint32_t scope = 0;
    uint32_t use = 0;
    if (!spr_is_enum_constant(context, operands.items[SPR_MATRIX_SCOPE], SPR_KIND_Scope, &scope) ||
        !is_plain_count(context, operands.items[SPR_MATRIX_ROWS]) ||
        !is_plain_count(context, operands.items[SPR_MATRIX_COLUMNS]) ||
        !spr_is_enum_constant(context, operands.items[SPR_MATRIX_USE],
                              SPR_KIND_CooperativeMatrixUse, &use)) {
        return false;
    }
    open_dialect_type(speller, "coopmatrix<");
    put_dimension(speller, spr_number_bits(context, operands.items[SPR_MATRIX_ROWS]));
    put_dimension(speller, spr_number_bits(context, operands.items[SPR_MATRIX_COLUMNS]));
    spr_spell_type(speller, operands.items[0]);
    spr_put_format(speller->out, ", %s, %s", spr_enumerant_string(SPR_KIND_Scope, scope),
                   spr_enumerant_string(SPR_KIND_CooperativeMatrixUse, use));
    close_dialect_type(speller, type, ", ");
    return true;
}

static bool has_plain_tensor_shape(sprig_context *context, spr_refs operands)
{
    enum {
        HIGHEST_PLAIN_RANK = 64
    };
    uint64_t rank = spr_number_bits(context, spr_refs_at(operands, SPR_TENSOR_RANK));
    if (operands.count > 1 && (!is_plain_count(context, operands.items[SPR_TENSOR_RANK]) ||
                               rank == 0 || rank > HIGHEST_PLAIN_RANK)) {
        return false;
    }
    spr_node shape = spr_refs_at(operands, SPR_TENSOR_SHAPE);
    spr_refs sizes = spr_node_operands(context, shape);
    for (uint32_t index = 0; index < sizes.count; index++) {
        if (!is_plain_count(context, sizes.items[index]) ||
            !spr_number_bits(context, sizes.items[index])) {
            return false;
        }
    }
    return !shape ||
           (sizes.count == rank &&
            spr_node_link(context, shape) == spr_array_type(context, SPR_TYPE_I32, sizes.count, 0));
}

static bool spell_arm_tensor(spr_speller *speller, spr_type type, spr_refs operands)
{
    sprig_context *context = speller->context;
    if (!has_plain_tensor_shape(context, operands)) {
        return false;
    }
    open_dialect_type(speller, operands.count == 1 ? "arm.tensor<*x" : "arm.tensor<");
    for (uint32_t axis = 0; axis < spr_number_bits(context, spr_refs_at(operands, SPR_TENSOR_RANK));
         axis++) {
        if (operands.count > 2) {
            spr_node size = spr_node_operand(context, operands.items[SPR_TENSOR_SHAPE], axis);
            put_dimension(speller, spr_number_bits(context, size));
        } else {
            spr_put(speller->out, "?x");
        }
    }
    spr_spell_type(speller, operands.items[0]);
    close_dialect_type(speller, type, ", ");
    return true;
}

static void spell_shaped(spr_speller *speller, const char *opening, spr_refs operands)
{
    spr_put(speller->out, opening);
    for (uint32_t index = 1; index < operands.count; index++) {
        put_dimension(speller, spr_literal_value(speller->context, operands.items[index]));
    }
    spr_spell_type(speller, operands.items[0]);
    spr_put_char(speller->out, '>');
}

static void spell_wrapper(spr_speller *speller, const char *opening, spr_type type, spr_type inner)
{
    sprig_context *context = speller->context;
    open_dialect_type(speller, opening);
    if (spr_kind_of(context, type) == SPR_OP_TypeMatrix) {
        spr_put_unsigned(speller->out, spr_type_literal(context, type, SPR_MATRIX_COLUMN_COUNT));
        spr_put(speller->out, " x ");
    }
    spr_spell_type(speller, inner);
    if (spr_kind_of(context, type) == SPR_OP_TypePointer) {
        spr_put(speller->out, ", ");
        spr_spell_enum(speller, SPR_KIND_StorageClass, spr_type_storage_class(context, type));
    }
    close_dialect_type(speller, type, ", ");
}

static void spell_types(spr_speller *speller, spr_refs types)
{
    for (uint32_t index = 0; index < types.count; index++) {
        spr_put_separator(speller->out, index);
        spr_spell_type(speller, types.items[index]);
    }
}

/* Types that MLIR has built in, which have no place for attributes. */
static bool spell_builtin(spr_speller *speller, spr_type type, spr_refs operands)
{
    static const char *const integer_prefixes[] = {"i", "si", "ui"};
    sprig_context *context = speller->context;
    switch (spr_kind_of(context, type)) {
    case SPR_OP_TypeVoid:
        spr_put(speller->out, "none");
        return true;
    case SPR_OP_TypeBool:
    case SPR_OP_TypeInt:
        spr_put(speller->out, integer_prefixes[spr_type_signedness(context, type)]);
        spr_put_unsigned(speller->out, spr_type_width(context, type));
        return true;
    case SPR_OP_TypeFloat:
        return spell_float(speller, type, operands);
    case SPR_OP_TypeVector:
        spell_shaped(speller, "vector<", operands);
        return true;
    case SPR_NODE_TENSOR:
        spell_shaped(speller, "tensor<", operands);
        return true;
    case SPR_OP_TypeFunction:
        spr_put_char(speller->out, '(');
        spell_types(speller, spr_function_type_parameters(context, type));
        spr_put(speller->out, ") -> ");
        spr_spell_results(speller, spr_function_type_results(context, type));
        return true;
    case SPR_NODE_RESULTS:
        spr_spell_results(speller, operands);
        return true;
    case SPR_NODE_FOREIGN_TYPE:
        spr_put_text(speller->out, spr_string_text(context, operands.items[0]));
        return true;
    default:
        return false;
    }
}

static bool spell_dialect_type(spr_speller *speller, spr_type type, spr_refs operands,
                               bool is_definition)
{
    switch (spr_kind_of(speller->context, type)) {
    case SPR_OP_TypePointer:
        spell_wrapper(speller, "ptr<", type, operands.items[SPR_POINTER_POINTEE]);
        return true;
    case SPR_OP_TypeRuntimeArray:
        spell_wrapper(speller, "rtarray<", type, operands.items[0]);
        return true;
    case SPR_OP_TypeMatrix:
        spell_wrapper(speller, "matrix<", type, operands.items[0]);
        return true;
    case SPR_OP_TypeSampledImage:
        spell_wrapper(speller, "sampled_image<", type, operands.items[0]);
        return true;
    case SPR_OP_TypeArray:
        spell_array(speller, type, operands);
        return true;
    case SPR_OP_TypeStruct:
        spell_struct(speller, type, is_definition);
        return true;
    case SPR_OP_TypeImage:
        return spell_image(speller, type, operands);
    case SPR_OP_TypeCooperativeMatrixKHR:
        return spell_cooperative_matrix(speller, type, operands);
    case SPR_OP_TypeTensorARM:
        return spell_arm_tensor(speller, type, operands);
    default:
        return false;
    }
}

/* `!spirv.Name<operands>`, straight from the grammar. */
static void spell_default_type(spr_speller *speller, spr_type type, spr_refs operands)
{
    sprig_context *context = speller->context;
    const spr_instruction *instruction = &spr_instructions[spr_kind_of(context, type)];
    open_dialect_type(speller, spr_name_string(instruction->khronos_name) + strlen("Type"));
    if (operands.count == 0 && !spr_node_link(context, type)) {
        return;
    }
    spr_put_char(speller->out, '<');
    spr_cursor cursor;
    spr_cursor_start(&cursor, instruction->operands);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_put_separator(speller->out, index);
        spr_spell_operand(speller, spr_cursor_kind(&cursor), operands.items[index]);
        spr_cursor_advance(&cursor, spr_literal_value(context, operands.items[index]));
    }
    close_dialect_type(speller, type, operands.count > 0 ? ", " : "");
}

static void spell_in_full(spr_speller *speller, spr_type type, bool is_definition)
{
    spr_refs operands = spr_node_operands(speller->context, type);
    if (!spr_is_type(speller->context, type)) {
        spr_put(speller->out, "none");
    } else if (!spell_builtin(speller, type, operands) &&
               !spell_dialect_type(speller, type, operands, is_definition)) {
        spell_default_type(speller, type, operands);
    }
}

void spr_spell_type_definition(spr_speller *speller, spr_type type)
{
    spell_in_full(speller, type, true);
}

static void spell_type_in_line(spr_speller *speller, spr_type type)
{
    spell_in_full(speller, type, false);
}

static bool is_open_struct(const spr_speller *speller, spr_type type)
{
    for (uint32_t index = 0; index < speller->open_structs.count; index++) {
        if (speller->open_structs.items[index] == type) {
            return true;
        }
    }
    return false;
}

static void spell_uncached(spr_speller *speller, spr_type type)
{
    sprig_context *context = speller->context;
    spr_node alias = spr_table_get(&speller->aliases, spr_index(type));
    if (alias) {
        spr_put_text(speller->out, spr_string_text(context, alias));
    } else if ((spr_node_at(context, type)->traits & SPR_HOLDS_RECURSION) &&
               spr_dictionary_get(context, spr_node_link(context, type), SPR_KEY_IDENTIFIER) &&
               is_open_struct(speller, type)) {
        open_struct(speller, type);
        spr_put_char(speller->out, '>');
    } else {
        spr_spell_nested(speller, spell_type_in_line, type);
    }
}

SPR_RARE void spr_spell_and_keep(spr_speller *speller, spr_node node)
{
    enum {
        LONGEST_SHORT = 64,
        MOST_KEPT_BYTES = 64 << 20,
    };
    spr_buffer *texts = &speller->kept_texts;
    spr_words *places = &speller->kept_places;
    uint32_t place = 2 * spr_index(node);
    size_t start = speller->out->length;
    if (spr_is_type(speller->context, node)) {
        spell_uncached(speller, node);
    } else if (spr_kind_of(speller->context, node) == SPR_NODE_DICTIONARY) {
        /* It is that of an op, where no alias can stand. */
        spr_spell_dictionary(speller, spr_node_operands(speller->context, node));
    } else {
        spr_spell_attribute(speller, node, SPR_KEEP_TYPE);
    }
    spr_text text = {speller->out->bytes + start, speller->out->length - start};
    /* Most long texts are spelled just once, so the first time only leaves a mark. */
    bool is_repeat = spr_table_get(places, place) && !speller->is_choosing_aliases;
    bool is_kept = (text.length <= LONGEST_SHORT || is_repeat) && !spr_speller_is_full(speller) &&
                   texts->length + text.length <= MOST_KEPT_BYTES &&
                   !speller->context->skips_caches;
    spr_table_set(texts->pool, places, place + 1, is_kept ? (uint32_t)text.length : 0);
    places->items[place] = is_kept ? (uint32_t)texts->length : UINT32_MAX;
    if (is_kept) {
        spr_put_text(texts, text);
        spr_buffer_reserve(texts, SPR_PADDING);
    }
}

void spr_spell_type(spr_speller *speller, spr_type type)
{
    if (spr_speller_is_full(speller)) {
        return;
    }
    /* How a recursive type is spelled depends on the structs around it. */
    bool is_recursive = spr_node_at(speller->context, type)->traits & SPR_HOLDS_RECURSION;
    if (speller->kept_texts.pool && !speller->plan && spr_is_type(speller->context, type) &&
        !(is_recursive && (speller->open_structs.count > 0 || speller->is_choosing_aliases))) {
        spr_spell_once(speller, type);
    } else {
        spell_uncached(speller, type);
    }
}

void spr_spell_results(spr_speller *speller, spr_refs types)
{
    bool is_wrapped =
        types.count != 1 || spr_kind_of(speller->context, types.items[0]) == SPR_OP_TypeFunction;
    spr_put(speller->out, is_wrapped ? "(" : "");
    spell_types(speller, types);
    spr_put(speller->out, is_wrapped ? ")" : "");
}

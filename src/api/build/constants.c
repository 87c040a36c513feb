/* Building constants, literals and strings. */
#include "api/build/builder.h"

enum {
    DOUBLE_FRACTION_BITS = 52,
    DOUBLE_BIAS = 1023,
};

/* Rounds to nearest, and ties to even. A format with no infinity gets NaN in its place. */
static uint64_t narrow_float(spr_float_format format, uint64_t bits)
{
    const uint64_t hidden_bit = UINT64_C(1) << DOUBLE_FRACTION_BITS;
    unsigned width = format.exponent_bits + format.fraction_bits;
    uint64_t sign = bits >> 63 << width;
    uint64_t all_ones = (UINT64_C(1) << width) - 1;
    uint64_t infinity = all_ones >> format.fraction_bits << format.fraction_bits;
    uint64_t overflow = format.lacks_infinity ? all_ones : infinity;
    int exponent = (int)(bits >> DOUBLE_FRACTION_BITS & 0x7FF);
    uint64_t fraction = bits & (hidden_bit - 1);
    if (exponent == 0x7FF) {
        return sign | overflow | (fraction ? UINT64_C(1) << (format.fraction_bits - 1) : 0);
    }
    exponent += (1 << (format.exponent_bits - 1)) - 1 - DOUBLE_BIAS;
    int dropped = DOUBLE_FRACTION_BITS - format.fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > DOUBLE_FRACTION_BITS + 1) {
        return sign;
    }
    uint64_t digits = hidden_bit | fraction;
    digits = (digits + (UINT64_C(1) << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
    /* The hidden bit, and any carry out of the fraction, count towards the exponent. */
    uint64_t size = ((uint64_t)(exponent < 1 ? 0 : exponent - 1) << format.fraction_bits) + digits;
    return sign | (size < overflow ? size : overflow);
}

/* `lane_kind` is 0 for any scalar. */
static spr_type given_lane(sprig_builder *builder, sprig_type given, unsigned lane_kind)
{
    const char *action = "make a constant";
    sprig_context *context = builder->context;
    spr_type lane = spr_type_lane(context, spr_given_type(builder, action, given));
    if (lane && (lane_kind ? spr_kind_of(context, lane) != lane_kind
                           : !spr_type_is_scalar(context, lane))) {
        const char *wanted = lane_kind == SPR_OP_TypeInt ? "integers" : "floats";
        return spr_misuse(builder, action, "%s is not made of %s", spr_quote(context, given.id),
                          lane_kind ? wanted : "scalars");
    }
    return lane;
}

static spr_node in_every_lane(sprig_context *context, spr_type type, spr_node number)
{
    return number ? spr_splat_number(context, type, number) : 0;
}

SPR_RARE static spr_node from_bits(sprig_builder *builder, sprig_type type, uint64_t bits)
{
    sprig_context *context = builder->context;
    spr_type lane = given_lane(builder, type, 0);
    return lane ? in_every_lane(context, type.id, spr_number(context, lane, bits)) : 0;
}

sprig_value sprig_bits(sprig_builder *builder, sprig_type type, uint64_t bits)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE, from_bits(builder, type, bits));
}

sprig_value sprig_bool(sprig_builder *builder, bool value)
{
    return sprig_bits(builder, (sprig_type){SPR_TYPE_BOOL}, value);
}

sprig_value sprig_u32(sprig_builder *builder, uint32_t value)
{
    return sprig_bits(builder, (sprig_type){SPR_TYPE_I32}, value);
}

sprig_value sprig_f32(sprig_builder *builder, float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return sprig_bits(builder, (sprig_type){SPR_TYPE_F32}, bits);
}

spr_node spr_fitting_integer(sprig_builder *builder, const char *action, spr_type type,
                             int64_t value)
{
    sprig_context *context = builder->context;
    uint32_t width = spr_type_width(context, type);
    int64_t half = width > 0 && width < 64 ? INT64_C(1) << (width - 1) : 0;
    if (half && (value < -half || value / 2 >= half)) {
        return spr_misuse(builder, action, "%lld does not fit %s", (long long)value,
                          spr_quote(context, type));
    }
    return spr_number(context, type, (uint64_t)value);
}

SPR_RARE static spr_node from_integer(sprig_builder *builder, sprig_type type, int64_t value)
{
    spr_type lane = given_lane(builder, type, SPR_OP_TypeInt);
    spr_node number = lane ? spr_fitting_integer(builder, "make a constant", lane, value) : 0;
    return in_every_lane(builder->context, type.id, number);
}

sprig_value sprig_integer(sprig_builder *builder, sprig_type type, int64_t value)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE, from_integer(builder, type, value));
}

SPR_RARE static spr_node from_float(sprig_builder *builder, sprig_type type, double value)
{
    spr_float_format format;
    spr_type lane = given_lane(builder, type, SPR_OP_TypeFloat);
    if (!spr_type_float_format(builder->context, lane, &format)) {
        return spr_misuse(builder, "make a constant", "the format of its floats is not known");
    }
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    bool is_double = format.fraction_bits == DOUBLE_FRACTION_BITS;
    return from_bits(builder, type, is_double ? bits : narrow_float(format, bits));
}

sprig_value sprig_float(sprig_builder *builder, sprig_type type, double value)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE, from_float(builder, type, value));
}

SPR_RARE static spr_node from_parts(sprig_builder *builder, sprig_type given, sprig_values parts)
{
    const char *action = "make a composite constant";
    sprig_context *context = builder->context;
    spr_type type = spr_given_type(builder, action, given);
    builder->operands.count = 0;
    if (!type || !spr_take_values(builder, action, parts)) {
        return 0;
    }
    if (parts.count == 0 || parts.count != spr_type_element_count(context, type)) {
        return spr_misuse(builder, action, "%s is not made of %u parts", spr_quote(context, type),
                          (unsigned)parts.count);
    }
    bool is_dense = spr_kind_of(context, type) == SPR_OP_TypeVector;
    for (uint32_t index = 0; index < parts.count; index++) {
        spr_ref *part = &builder->operands.items[index];
        spr_type wanted = spr_type_element(context, type, index);
        *part = spr_constant_of(context, *part);
        if (!*part || spr_type_of(context, *part) != wanted) {
            return spr_misuse(builder, action, "part #%u must be a constant of %s", (unsigned)index,
                              spr_quote(context, wanted));
        }
        is_dense &= spr_kind_of(context, *part) == SPR_NODE_NUMBER;
    }
    return (is_dense ? spr_dense : spr_array)(context, type, SPR_REFS_OF(&builder->operands));
}

sprig_value sprig_ConstantComposite(sprig_builder *builder, sprig_type type, sprig_values parts)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE, from_parts(builder, type, parts));
}

SPR_RARE static spr_node null_of(sprig_builder *builder, sprig_type given)
{
    spr_type type = spr_given_type(builder, "make a null constant", given);
    return spr_node_make(builder->context, SPR_NODE_NULL, type, SPR_NO_REFS);
}

sprig_value sprig_ConstantNull(sprig_builder *builder, sprig_type type)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE, null_of(builder, type));
}

SPR_RARE static spr_ref literal_of(sprig_builder *builder, uint32_t word)
{
    return spr_literal(builder->context, word);
}

sprig_value sprig_literal(sprig_builder *builder, uint32_t word)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE, literal_of(builder, word));
}

SPR_RARE static spr_node string_of(sprig_builder *builder, const char *text)
{
    return text ? spr_string(builder->context, spr_text_of(text))
                : spr_misuse(builder, "make a string", "the text is NULL");
}

sprig_value sprig_string(sprig_builder *builder, const char *text)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE, string_of(builder, text));
}

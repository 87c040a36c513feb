/* GLSL.std.450 and OpenCL.std, where a signature does not say all. */
#include "verify/rules.h"

#include "ir/record.h"

static spr_constraint exponent_constraint(const spr_op_check *check)
{
    bool may_be_short = spr_has_extension(&check->features, SPR_Extension_SPV_AMD_gpu_shader_int16);
    return T_INTS | (may_be_short ? T_WIDTH(CLASS_16_BITS | CLASS_32_BITS) : T_32);
}

bool spr_verify_split_exponent(spr_op_check *check)
{
    return spr_expect_constraint(check, 1,
                                 T_POINTS_TO | T_TYPED | T_SAME_SHAPE | exponent_constraint(check));
}

bool spr_verify_split_to_struct(spr_op_check *check)
{
    const sprig_context *context = check->context;
    spr_refs members = spr_node_operands(context, check->type);
    spr_type type = spr_type_at(check, 0);
    if (members.count != 2 || !spr_same_type(check, members.items[0], type)) {
        return spr_mismatch(check, SPR_THE_RESULT, "have two members, the first like the operand");
    }
    spr_type second = members.items[1];
    if (check->opcode == SPR_OP_GL_ModfStruct) {
        return spr_same_type(check, second, type) ||
               spr_mismatch(check, SPR_THE_RESULT, "have two members like the operand");
    }
    return (spr_type_fits(check, second, exponent_constraint(check)) &&
            spr_counts_may_agree(spr_lanes_of(context, second), spr_lanes_of(context, type))) ||
           spr_mismatch(check, SPR_THE_RESULT,
                        "end in a 32-bit integer for each component of the operand");
}

bool spr_verify_interpolate(spr_op_check *check)
{
    bool is_loaded =
        check->allowances & SPR_ALLOW_UNLEGALIZED_HLSL && spr_type_at(check, 0) == check->type;
    return spr_expect_constraint(check, SPR_THE_RESULT, T_32) &&
           (is_loaded ||
            spr_expect_constraint(check, 0, T_POINTS_TO | T_STORAGE(INPUT) | T_SAME)) &&
           (check->opcode != SPR_OP_GL_InterpolateAtOffset ||
            spr_expect_constraint(check, 1, T_32));
}

bool spr_verify_upsample(spr_op_check *check)
{
    const sprig_context *context = check->context;
    return spr_type_width(context, check->type) ==
               2 * spr_type_width(context, spr_type_at(check, 0)) ||
           spr_mismatch(check, SPR_THE_RESULT, "be twice as wide as the operands");
}

bool spr_verify_lane_shuffle(spr_op_check *check)
{
    const spr_constraint even =
        T_SHAPE(CLASS_VECTOR2 | CLASS_VECTOR4 | CLASS_VECTOR8 | CLASS_VECTOR16);
    const char *demand = "have 2, 4, 8 or 16 components";
    return (spr_type_fits(check, check->type, even) ||
            spr_mismatch(check, SPR_THE_RESULT, demand)) &&
           (spr_type_fits(check, spr_type_at(check, 0), even) || spr_mismatch(check, 0, demand));
}

bool spr_verify_vector_load(spr_op_check *check)
{
    return spr_expect_lanes(check, SPR_THE_RESULT, spr_word_at(check, 2));
}

/* The grammar does not know this extension, so it is kept by name. */
static bool relaxes_format_storage(spr_op_check *check)
{
    const sprig_context *context = check->context;
    spr_node vce = spr_operand(context, check->module, SPR_MODULE_REQUIRES);
    spr_refs extensions = spr_node_operands(context, spr_record_field(context, vce, 2));
    for (uint32_t index = 0; index < extensions.count; index++) {
        if (spr_text_is(spr_string_text(context, extensions.items[index]),
                        "SPV_EXT_relaxed_printf_string_address_space")) {
            return true;
        }
    }
    return false;
}

/* MLIR's text takes any pointer as the format. */
bool spr_verify_printf(spr_op_check *check)
{
    const sprig_context *context = check->context;
    spr_type format = spr_type_at(check, 0);
    spr_type character = spr_type_pointee(context, format);
    if (spr_kind_of(context, character) == SPR_OP_TypeArray) {
        character = spr_type_element(context, character, 0);
    }
    if (!check->is_strict) {
        return true;
    }
    if (spr_type_storage_class(context, format) != SPR_StorageClass_UniformConstant &&
        !relaxes_format_storage(check)) {
        return spr_mismatch(check, 0, "point into UniformConstant");
    }
    return spr_expect_constraint(check, SPR_THE_RESULT, T_I32) &&
           spr_expect_constraint(check, 0, T_STORAGE(READABLE)) &&
           (!character || spr_type_fits(check, character, T_INDEX | T_WIDTH(CLASS_8_BITS)) ||
            spr_mismatch(check, 0, "point to 8-bit integers"));
}

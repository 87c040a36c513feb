/* Ray tracing and ray queries. */
#include "verify/rules.h"

bool spr_verify_query_transform(spr_op_check *check)
{
    const sprig_context *context = check->context;
    return (spr_type_element_count(context, check->type) == 4 &&
            spr_type_lane_count(context, spr_type_element(context, check->type, 0)) == 3) ||
           spr_mismatch(check, SPR_THE_RESULT, "have 4 columns of 3");
}

bool spr_verify_query_array(spr_op_check *check)
{
    const sprig_context *context = check->context;
    bool is_triangle = check->opcode == SPR_OP_RayQueryGetIntersectionTriangleVertexPositionsKHR ||
                       check->opcode == SPR_OP_HitObjectGetIntersectionTriangleVertexPositionsEXT;
    bool has_radii = check->opcode == SPR_OP_RayQueryGetIntersectionLSSRadiiNV ||
                     check->opcode == SPR_OP_HitObjectGetLSSRadiiNV;
    const char *demand = has_radii ? "hold 2 of 'f32'" : "hold 2 of 'vector<3xf32>'";
    return (spr_type_element_count(context, check->type) == (is_triangle ? 3 : 2) &&
            spr_type_fits(check, spr_type_element(context, check->type, 0),
                          T_FLOAT | T_32 | (has_radii ? T_SCALAR : T_VECTOR3))) ||
           spr_mismatch(check, SPR_THE_RESULT, is_triangle ? "hold 3 of 'vector<3xf32>'" : demand);
}

/* The optional operands of these instructions are a hint and its number of bits. */
static bool verify_hint(spr_op_check *check)
{
    const spr_operand_rule *rules = spr_operand_rules + spr_instructions[check->opcode].operands;
    uint32_t count = check->operands.count;
    return rules[count].quantity != SPR_OPTIONAL || rules[count - 1].quantity != SPR_OPTIONAL ||
           SPR_FAULT(check, "needs the number of bits in its hint");
}

/* The queries that other extensions add serve both kinds of hit object. */
static bool takes_hit_object(unsigned opcode, unsigned kind)
{
    const char *name = spr_name_string(spr_instructions[opcode].khronos_name);
    if (kind == SPR_OP_TypeHitObjectNV) {
        return strstr(name, "EXT") == NULL;
    }
    return kind == SPR_OP_TypeHitObjectEXT && opcode >= SPR_OP_HitObjectRecordFromQueryEXT;
}

bool spr_verify_hit_object(spr_op_check *check)
{
    const sprig_context *context = check->context;
    unsigned result = spr_kind_of(context, check->type);
    if (!takes_hit_object(check->opcode,
                          spr_kind_of(context, spr_type_pointee(context, spr_type_at(check, 0))))) {
        return spr_mismatch(check, 0, "point to a hit object of the instruction's extension");
    }
    return (result != SPR_OP_TypeMatrix || spr_verify_query_transform(check)) &&
           (result != SPR_OP_TypeArray || spr_verify_query_array(check)) && verify_hint(check);
}

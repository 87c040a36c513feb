/* Ray tracing and ray queries. */
#include "verify/rules.h"

bool spr_verify_ray_data(spr_op_check *check)
{
    unsigned opcode =
        spr_opcode(check->context, spr_definition_at(check, check->operands.count - 1));
    return opcode == SPR_OP_GLOBAL_VARIABLE || opcode == SPR_OP_UntypedVariableKHR ||
           !check->is_strict || SPR_FAULT(check, "must be given a whole variable as its data");
}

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
    bool is_triangle = check->opcode == SPR_OP_RayQueryGetIntersectionTriangleVertexPositionsKHR;
    bool has_radii = check->opcode == SPR_OP_RayQueryGetIntersectionLSSRadiiNV;
    const char *demand = has_radii ? "hold 2 of 'f32'" : "hold 2 of 'vector<3xf32>'";
    return (spr_type_element_count(context, check->type) == (is_triangle ? 3 : 2) &&
            spr_type_fits(check, spr_type_element(context, check->type, 0),
                          T_FLOAT | T_32 | (has_radii ? T_SCALAR : T_VECTOR3))) ||
           spr_mismatch(check, SPR_THE_RESULT, is_triangle ? "hold 3 of 'vector<3xf32>'" : demand);
}

/* Constant scalars and vectors as plain numbers. */
#include "passes/fold/fold.h"

bool spr_constant_lanes(const sprig_context *context, spr_ref operand, spr_lanes *lanes)
{
    spr_node constant = spr_constant_of(context, operand);
    if (!constant) {
        return false;
    }
    spr_type type = spr_type_of(context, operand);
    uint32_t width = spr_type_width(context, type);
    lanes->count = spr_type_lane_count(context, type);
    if (width == 0 || width > 64 || lanes->count == 0 || lanes->count > SPR_MOST_LANES) {
        return false;
    }
    spr_refs parts = spr_node_operands(context, constant);
    for (uint32_t index = 0; index < lanes->count; index++) {
        spr_node part = constant;
        if (parts.count > 0) {
            part = spr_constant_of(context, spr_refs_at(parts, parts.count > 1 ? index : 0));
        }
        unsigned kind = spr_kind_of(context, part);
        if (kind != SPR_NODE_NUMBER && kind != SPR_NODE_NULL) {
            return false;
        }
        lanes->bits[index] = spr_number_bits(context, part);
    }
    return true;
}

bool spr_constant_splat(const sprig_context *context, spr_ref operand, uint64_t *bits)
{
    spr_lanes lanes;
    if (!spr_constant_lanes(context, operand, &lanes)) {
        return false;
    }
    for (uint32_t index = 1; index < lanes.count; index++) {
        if (lanes.bits[index] != lanes.bits[0]) {
            return false;
        }
    }
    *bits = lanes.bits[0];
    return true;
}

spr_op spr_folder_lanes(spr_folder *folder, spr_type type, const spr_lanes *lanes)
{
    sprig_context *context = folder->context;
    spr_type lane_type = spr_type_lane(context, type);
    spr_node numbers[SPR_MOST_LANES] = {0};
    for (uint32_t index = 0; index < lanes->count; index++) {
        numbers[index] = spr_number(context, lane_type, lanes->bits[index]);
    }
    spr_node constant = lane_type == type
                            ? numbers[0]
                            : spr_dense(context, type, (spr_refs){numbers, lanes->count});
    return spr_folder_constant(folder, type, constant);
}

bool spr_evaluate_lanes(const sprig_context *context, spr_op op, spr_lane_function *function,
                        spr_lanes *results, spr_lanes *second_results)
{
    spr_refs operands = spr_operands(context, op);
    spr_lanes left;
    spr_lanes right;
    if (!spr_constant_lanes(context, operands.items[0], &left) ||
        !spr_constant_lanes(context, operands.items[operands.count - 1], &right) ||
        left.count != right.count) {
        return false;
    }
    spr_lane lane = {.opcode = spr_opcode(context, op),
                     .width = spr_type_width(context, spr_type_of(context, operands.items[0]))};
    for (uint32_t index = 0; index < left.count; index++) {
        lane.left = left.bits[index];
        lane.right = right.bits[index];
        lane.signed_left = spr_sign_extend(lane.left, lane.width);
        lane.signed_right = spr_sign_extend(lane.right, lane.width);
        if (!function(&lane)) {
            return false;
        }
        results->bits[index] = lane.result;
        second_results->bits[index] = lane.second_result;
    }
    results->count = left.count;
    second_results->count = left.count;
    return true;
}

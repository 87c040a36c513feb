/* The last steps on a function, which the other passes would undo. */
#include "optimize/simplify.h"

/* Images */

static bool must_be_beside_user(spr_optimizer *optimizer, spr_ref value)
{
    sprig_context *context = optimizer->context;
    unsigned opcode = spr_source_opcode(context, value);
    if (opcode != SPR_OP_Load && opcode != SPR_OP_CopyObject) {
        return spr_op_traits[opcode] & SPR_STAYS_BESIDE_USER;
    }
    unsigned kind = spr_kind_of(context, spr_op_type(context, value));
    spr_type source = spr_type_of(context, spr_current_operands(context, value).items[0]);
    return (kind == SPR_OP_TypeImage || kind == SPR_OP_TypeSampler ||
            kind == SPR_OP_TypeSampledImage) &&
           (opcode == SPR_OP_CopyObject ||
            spr_type_storage_class(context, source) == SPR_StorageClass_UniformConstant);
}

/* The optimizer's `links` lead from an op to its latest copy. */
static bool bring_images_to(spr_optimizer *optimizer, spr_op user, unsigned depth)
{
    enum {
        DEEPEST_IMAGE_EXPRESSION = 8
    };
    sprig_context *context = optimizer->context;
    bool has_changed = false;
    uint32_t count = spr_current_operands(context, user).count;
    for (uint32_t index = 0; index < count && depth < DEEPEST_IMAGE_EXPRESSION; index++) {
        spr_ref image = spr_operand(context, user, index);
        if (!spr_is_value(image) || spr_parent(context, image) == spr_parent(context, user) ||
            !must_be_beside_user(optimizer, image)) {
            continue;
        }
        spr_op copy = spr_op_map_get(&optimizer->links, image);
        if (spr_parent(context, copy) != spr_parent(context, user)) {
            copy = spr_copy_before(context, image, user);
            spr_op_map_set(optimizer, &optimizer->links, image, copy);
            bring_images_to(optimizer, copy, depth + 1);
        }
        spr_set_operand(context, user, index, copy);
        has_changed = true;
    }
    return has_changed;
}

/* SPIR-V wants an image or a sampler to be loaded, and the two combined, in the block of the use.
 */
spr_progress spr_place_images(spr_optimizer *optimizer)
{
    sprig_context *context = optimizer->context;
    spr_analyze(optimizer, SPR_ANALYSIS_CFG);
    bool has_changed = false;
    SPR_FOR_CHILDREN (context, label, optimizer->function) {
        SPR_FOR_CHILDREN (context, op, label) {
            if (!spr_op_has(context, op, SPR_IS_LANEWISE | SPR_IS_TERMINATOR) &&
                spr_opcode(context, op) != SPR_OP_Phi && !spr_is_debug_op(optimizer, op)) {
                has_changed |= bring_images_to(optimizer, op, 0);
            }
        }
    }
    return spr_changed_instructions(has_changed);
}

/* Indices */

/* Where the indices of an access chain start; past its operands for any other op. */
static uint32_t first_index_place(unsigned opcode)
{
    switch (opcode) {
    case SPR_OP_AccessChain:
    case SPR_OP_InBoundsAccessChain:
        return 1;
    case SPR_OP_PtrAccessChain:
    case SPR_OP_InBoundsPtrAccessChain:
    case SPR_OP_UntypedAccessChainKHR:
    case SPR_OP_UntypedInBoundsAccessChainKHR:
        return 2;
    case SPR_OP_UntypedPtrAccessChainKHR:
    case SPR_OP_UntypedInBoundsPtrAccessChainKHR:
        return 3;
    default:
        return UINT32_MAX;
    }
}

/* A logical pointer may have no constant index below zero, even in code that never runs. Without
 * its sign bit, the index is still out of bounds. */
spr_progress spr_clear_negative_indices(spr_optimizer *optimizer)
{
    sprig_context *context = optimizer->context;
    bool has_changed = false;
    SPR_FOR_CHILDREN (context, label, optimizer->function) {
        SPR_FOR_CHILDREN (context, op, label) {
            for (uint32_t place = first_index_place(spr_opcode(context, op));
                 place < spr_operands(context, op).count; place++) {
                spr_node index =
                    spr_constant_of(context, spr_resolve(context, spr_operand(context, op, place)));
                if (spr_kind_of(context, index) == SPR_NODE_NUMBER &&
                    spr_number_signed(context, index) < 0 &&
                    spr_type_signedness(context, spr_node_link(context, index)) == SPR_SIGNED &&
                    spr_type_holds(optimizer, spr_op_type(context, op),
                                   SPR_HOLDS_LOGICAL_POINTER)) {
                    spr_set_operand(
                        context, op, place,
                        spr_i32(context, (uint32_t)spr_number_signed(context, index) & INT32_MAX));
                    has_changed = true;
                }
            }
        }
    }
    return spr_changed_instructions(has_changed);
}

/* Rules that pay only if a value has no other use. The optimizer's `marks` count the uses. */

static void count_uses(spr_optimizer *optimizer)
{
    sprig_context *context = optimizer->context;
    SPR_FOR_CHILDREN (context, label, optimizer->function) {
        SPR_FOR_CHILDREN (context, op, label) {
            spr_refs operands =
                spr_is_debug_op(optimizer, op) ? SPR_NO_REFS : spr_current_operands(context, op);
            for (uint32_t index = 0; index < operands.count; index++) {
                if (spr_is_value(operands.items[index])) {
                    spr_op_map_set(optimizer, &optimizer->marks, operands.items[index],
                                   spr_op_map_get(&optimizer->marks, operands.items[index]) + 1);
                }
            }
        }
    }
}

static bool is_sole_use(const spr_optimizer *optimizer, spr_ref value)
{
    return spr_op_map_get(&optimizer->marks, value) == 1 &&
           !spr_attributes(optimizer->context, value);
}

/* Arithmetic can give its result in the signedness that a cast asks for. */
static bool absorb_sign_cast(spr_optimizer *optimizer, spr_op cast)
{
    sprig_context *context = optimizer->context;
    spr_ref source = spr_operand(context, cast, 0);
    spr_type type = spr_op_type(context, cast);
    if (!spr_ignores_signedness(spr_source_opcode(context, source)) ||
        !is_sole_use(optimizer, source) ||
        spr_attribute(context, cast, SPR_DECORATION_KEY(RelaxedPrecision)) ||
        spr_parent(context, source) != spr_parent(context, cast) ||
        spr_kind_of(context, spr_type_lane(context, type)) != SPR_OP_TypeInt ||
        spr_type_lane_count(context, type) !=
            spr_type_lane_count(context, spr_op_type(context, source))) {
        return false;
    }
    spr_change_op(context, cast, spr_opcode(context, source), spr_operands(context, source));
    return true;
}

spr_progress spr_combine_single_uses(spr_optimizer *optimizer)
{
    sprig_context *context = optimizer->context;
    spr_analyze(optimizer, SPR_ANALYSIS_CFG);
    count_uses(optimizer);
    bool has_changed = false;
    SPR_FOR_CHILDREN (context, label, optimizer->function) {
        SPR_FOR_CHILDREN (context, op, label) {
            has_changed |=
                spr_opcode(context, op) == SPR_OP_Bitcast && absorb_sign_cast(optimizer, op);
        }
    }
    return spr_changed_instructions(has_changed);
}

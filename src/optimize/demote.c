/* Turns SSA values into variables, so that a pass may add edges and copy blocks freely. Promotion
 * then makes the phis that the new control flow needs. */
#include "optimize/optimizer.h"

enum {
    DEEPEST_RECOMPUTATION = 8
};

static spr_op add_demoted_variable(spr_optimizer *optimizer, spr_op value)
{
    sprig_context *context = optimizer->context;
    spr_op variable = spr_add_variable(optimizer, spr_op_type(context, value));
    if (spr_attribute(context, value, SPR_DECORATION_KEY(RelaxedPrecision))) {
        spr_set_attribute(context, variable, SPR_DECORATION_KEY(RelaxedPrecision), SPR_UNIT);
    }
    optimizer->has_demoted_values = true;
    return variable;
}

bool spr_may_demote_phis(spr_optimizer *optimizer, spr_op label)
{
    SPR_FOR_PHIS(optimizer->context, phi, label)
    {
        if (spr_type_holds(optimizer, spr_op_type(optimizer->context, phi), SPR_NOT_PLAIN_DATA)) {
            return optimizer->options.is_legalizing;
        }
    }
    return true;
}

void spr_demote_phis(spr_optimizer *optimizer, spr_op label)
{
    sprig_context *context = optimizer->context;
    SPR_FOR_PHIS(context, phi, label)
    {
        spr_op variable = add_demoted_variable(optimizer, phi);
        uint32_t count = spr_current_operands(context, phi).count;
        for (uint32_t index = 0; index < count; index += 2) {
            spr_op from = spr_index(spr_operand(context, phi, index + 1));
            spr_build_for(context, spr_block_end(context, from), SPR_OP_Store, 0,
                          SPR_REFS(variable, spr_operand(context, phi, index)));
        }
        spr_rewrite(context, phi, SPR_OP_Load, SPR_REFS(variable));
    }
}

static bool is_cut_off(const spr_optimizer *optimizer, const uint32_t *regions, spr_ref operand,
                       uint32_t block)
{
    if (!spr_is_value(operand)) {
        return false;
    }
    uint32_t home = spr_cfg_block_of(&optimizer->cfg, operand);
    return regions ? regions[home] && regions[home] != regions[block]
                   : spr_is_reachable(&optimizer->dominance, block) &&
                         !spr_dominates(&optimizer->dominance, home, block);
}

/* No variable may hold a logical pointer or an image, but those can be computed again. */
static bool is_better_recomputed(spr_optimizer *optimizer, spr_op value)
{
    sprig_context *context = optimizer->context;
    if (!spr_type_holds(optimizer, spr_op_type(context, value), SPR_NOT_PLAIN_DATA)) {
        return false;
    }
    if (spr_opcode(context, value) != SPR_OP_Load) {
        return spr_op_has(context, value, SPR_IS_PURE | SPR_STAYS_BESIDE_USER);
    }
    spr_type pointer = spr_type_of(context, spr_current_operands(context, value).items[0]);
    return spr_type_storage_class(context, pointer) == SPR_StorageClass_UniformConstant;
}

static bool may_reload(spr_optimizer *optimizer, spr_ref value, unsigned depth)
{
    sprig_context *context = optimizer->context;
    if (!spr_is_value(value) || spr_opcode(context, value) == SPR_OP_Variable ||
        spr_opcode(context, value) == SPR_OP_ARGUMENT ||
        !spr_type_holds(optimizer, spr_op_type(context, value), SPR_NOT_PLAIN_DATA)) {
        return true;
    }
    bool may = depth < DEEPEST_RECOMPUTATION && is_better_recomputed(optimizer, value);
    spr_refs operands = spr_current_operands(context, value);
    for (uint32_t index = 0; may && index < operands.count; index++) {
        may = may_reload(optimizer, operands.items[index], depth + 1);
    }
    return may;
}

static bool may_reload_operands(spr_optimizer *optimizer, spr_op op, uint32_t block)
{
    spr_refs operands = spr_current_operands(optimizer->context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref value = operands.items[index];
        uint32_t home = spr_is_value(value) ? spr_cfg_block_of(&optimizer->cfg, value) : 1;
        uint32_t left = spr_is_loop_header(spr_block_at(optimizer, home))
                            ? home
                            : spr_nesting_at(optimizer, home)->breakable;
        if (left && spr_block_at(optimizer, left)->merge <= block &&
            !may_reload(optimizer, value, 0)) {
            return false;
        }
    }
    return true;
}

bool spr_may_demote_escaping_values(spr_optimizer *optimizer)
{
    for (uint32_t block = 1;
         !optimizer->options.is_legalizing && block < optimizer->cfg.blocks.count; block++) {
        SPR_FOR_CHILDREN (optimizer->context, op, spr_block_at(optimizer, block)->label) {
            if (!spr_is_debug_op(optimizer, op) && !may_reload_operands(optimizer, op, block)) {
                return false;
            }
        }
    }
    return true;
}

static spr_op reload_value(spr_optimizer *optimizer, const uint32_t *regions, spr_op value,
                           spr_op before, unsigned depth)
{
    sprig_context *context = optimizer->context;
    if (depth < DEEPEST_RECOMPUTATION && is_better_recomputed(optimizer, value)) {
        spr_op copy = spr_copy_before(context, value, before);
        for (uint32_t index = 0; index < spr_operands(context, copy).count; index++) {
            spr_ref operand = spr_operand(context, copy, index);
            if (is_cut_off(optimizer, regions, operand, spr_cfg_block_of(&optimizer->cfg, copy))) {
                operand = reload_value(optimizer, regions, operand, copy, depth + 1);
                spr_set_operand(context, copy, index, operand);
            }
        }
        return copy;
    }
    spr_op variable = spr_op_map_get(&optimizer->links, value);
    if (!variable) {
        variable = add_demoted_variable(optimizer, value);
        spr_op_map_set(optimizer, &optimizer->links, value, variable);
        spr_op after = spr_opcode(context, value) == SPR_OP_Phi
                           ? spr_first_after_phis(context, spr_parent(context, value))
                           : spr_next(context, value);
        spr_build_for(context, after, SPR_OP_Store, 0, SPR_REFS(variable, value));
    }
    spr_op load = spr_build_for(context, before, SPR_OP_Load, spr_op_type(context, value),
                                SPR_REFS(variable));
    if (spr_is_non_uniform(context, value)) {
        spr_set_attribute(context, load, SPR_DECORATION_KEY(NonUniform), SPR_UNIT);
    }
    return load;
}

static void reload_operands(spr_optimizer *optimizer, const uint32_t *regions, spr_op op,
                            uint32_t block)
{
    sprig_context *context = optimizer->context;
    bool is_phi = spr_opcode(context, op) == SPR_OP_Phi;
    uint32_t count = spr_current_operands(context, op).count;
    for (uint32_t index = 0; index < count; index += 1 + is_phi) {
        spr_ref operand = spr_operand(context, op, index);
        spr_op from = is_phi ? spr_index(spr_operand(context, op, index + 1)) : 0;
        if (!is_cut_off(optimizer, regions, operand,
                        from ? spr_cfg_number(&optimizer->cfg, from) : block)) {
            continue;
        }
        if (spr_is_debug_op(optimizer, op)) {
            spr_erase(context, op);
            return;
        }
        spr_op before = op;
        if (from || spr_op_has(context, op, SPR_IS_TERMINATOR)) {
            before = spr_block_end(context, from ? from : spr_parent(context, op));
        }
        spr_set_operand(context, op, index, reload_value(optimizer, regions, operand, before, 0));
    }
}

void spr_demote_escaping_values(spr_optimizer *optimizer, const uint32_t *regions)
{
    SPR_FOR_BLOCKS(optimizer, block)
    {
        SPR_FOR_OPS(optimizer->context, op, spr_block_at(optimizer, block)->label)
        {
            reload_operands(optimizer, regions, op, block);
        }
    }
}

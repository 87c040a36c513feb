/* Turns a pair of comparisons and selections that clamps a value into GLSL's clamp. */
#include "passes/passes.h"

#include "passes/dead_code.h"
#include "passes/fold/fold.h"

static const struct {
    uint16_t less, less_or_equal, clamp;
} clamp_families[] = {
    {SPR_OP_FOrdLessThan, SPR_OP_FOrdLessThanEqual, SPR_OP_GL_FClamp},
    {SPR_OP_SLessThan, SPR_OP_SLessThanEqual, SPR_OP_GL_SClamp},
    {SPR_OP_ULessThan, SPR_OP_ULessThanEqual, SPR_OP_GL_UClamp},
};

/* `lesser < greater ? if_true : if_false`; `clamp` is 0 if the op is no such thing. */
typedef struct ordered_choice {
    unsigned clamp;
    spr_ref lesser, greater, if_true, if_false;
} ordered_choice;

static ordered_choice match_ordered_choice(const sprig_context *context, spr_ref op)
{
    if (!spr_is_defined_by(context, op, SPR_OP_Select) ||
        spr_opcode(context, spr_owner(context, op)) == SPR_OP_SPEC_OPERATION) {
        return (ordered_choice){0};
    }
    spr_ref test = spr_operand(context, op, 0);
    for (size_t index = 0; index < SPR_COUNT(clamp_families); index++) {
        if (spr_is_defined_by(context, test, clamp_families[index].less) ||
            spr_is_defined_by(context, test, clamp_families[index].less_or_equal)) {
            return (ordered_choice){clamp_families[index].clamp, spr_operand(context, test, 0),
                                    spr_operand(context, test, 1),
                                    spr_operand(context, op, SPR_IF_TRUE),
                                    spr_operand(context, op, SPR_IF_FALSE)};
        }
    }
    return (ordered_choice){0};
}

/* Maps a lane's bits to a number that sorts as the lane does. */
static uint64_t clamp_order(unsigned clamp, uint64_t bits, uint32_t width)
{
    uint64_t sign = (spr_width_mask(width) >> 1) + 1;
    if (clamp == SPR_OP_GL_FClamp && (bits & sign)) {
        return ~bits & spr_width_mask(width);
    }
    return clamp == SPR_OP_GL_UClamp ? bits : bits ^ sign;
}

/* The selections give a value when the bounds cross, and clamp does not. */
static bool are_bounds_crossed(const sprig_context *context, unsigned clamp, spr_ref least,
                               spr_ref most)
{
    spr_lanes lows;
    spr_lanes highs;
    if (!spr_constant_lanes(context, least, &lows) || !spr_constant_lanes(context, most, &highs)) {
        return false;
    }
    uint32_t width = spr_type_width(context, spr_type_of(context, least));
    for (uint32_t index = 0; index < lows.count && index < highs.count; index++) {
        if (clamp_order(clamp, lows.bits[index], width) >
            clamp_order(clamp, highs.bits[index], width)) {
            return true;
        }
    }
    return false;
}

static bool make_clamp(sprig_context *context, spr_op op, unsigned clamp, spr_refs operands)
{
    if (are_bounds_crossed(context, clamp, operands.items[1], operands.items[2])) {
        return false;
    }
    spr_change_op(context, op, clamp, operands);
    return true;
}

static bool find_clamp(sprig_context *context, spr_op op)
{
    ordered_choice outer = match_ordered_choice(context, op);
    if (!outer.clamp || outer.if_true != outer.lesser) {
        return false;
    }
    /* raised = least < x ? x : least, then raised < most ? raised : most. */
    ordered_choice inner = match_ordered_choice(context, outer.if_true);
    if (inner.clamp == outer.clamp && outer.if_false == outer.greater &&
        inner.if_true == inner.greater && inner.if_false == inner.lesser) {
        return make_clamp(context, op, outer.clamp,
                          SPR_REFS(inner.greater, inner.lesser, outer.greater));
    }
    /* raised = x < least ? least : x, then most < x ? most : raised. */
    inner = match_ordered_choice(context, outer.if_false);
    if (inner.clamp == outer.clamp && outer.greater == inner.lesser &&
        inner.if_true == inner.greater && inner.if_false == inner.lesser) {
        return make_clamp(context, op, outer.clamp,
                          SPR_REFS(inner.lesser, inner.greater, outer.lesser));
    }
    return false;
}

static bool is_in_opencl_module(const sprig_context *context, spr_op function)
{
    spr_op module = spr_owner(context, function);
    return spr_opcode(context, module) == SPR_OP_MODULE &&
           spr_operand(context, module, SPR_MODULE_MEMORY_MODEL) ==
               SPR_LITERAL(SPR_MemoryModel_OpenCL);
}

bool spr_pass_canonicalize_gl(const spr_pass_call *call)
{
    sprig_context *context = call->context;
    spr_dead_code dead_code = {.context = context, .pool = call->pool, .keeps_blocks = true};
    SPR_FOR_FUNCTIONS (context, function, call->op) {
        if (is_in_opencl_module(context, function)) {
            continue;
        }
        bool has_changed = false;
        SPR_FOR_NESTED (context, op, function) {
            has_changed |= find_clamp(context, op);
        }
        if (has_changed) {
            spr_remove_dead_code(&dead_code, function);
        }
    }
    return true;
}

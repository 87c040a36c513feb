/* The table of folds, and what all of them share. */
#include "passes/fold/fold.h"

#include "ir/debug.h"

typedef enum fold_outcome {
    STAYS,
    GIVES_LEFT,
    GIVES_ZERO,
    GIVES_ONES, /* For a bool, true. */
} fold_outcome;

typedef struct fold_row {
    spr_fold_function *fold;
    bool evaluates; /* MLIR folds it when its operands are constant. */
    /* What a binary op gives if its operands are the same, and if the right one is 0, 1 or ~0. */
    uint8_t same, zero, one, ones;
} fold_row;

static const fold_row fold_rows[SPR_OPCODE_COUNT] = {
    [SPR_OP_IAdd] = {.evaluates = true, .zero = GIVES_LEFT},
    [SPR_OP_ISub] = {.evaluates = true, .same = GIVES_ZERO, .zero = GIVES_LEFT},
    [SPR_OP_IMul] = {.evaluates = true, .zero = GIVES_ZERO, .one = GIVES_LEFT},
    [SPR_OP_UDiv] = {.evaluates = true, .one = GIVES_LEFT},
    [SPR_OP_SDiv] = {.evaluates = true, .one = GIVES_LEFT},
    [SPR_OP_UMod] = {.evaluates = true, .fold = spr_fold_unsigned_remainder, .one = GIVES_ZERO},
    [SPR_OP_SRem] = {.evaluates = true, .one = GIVES_ZERO},
    [SPR_OP_SMod] = {.evaluates = true, .one = GIVES_ZERO},
    [SPR_OP_SNegate] = {.evaluates = true, .fold = spr_fold_involution},
    [SPR_OP_IAddCarry] = {.fold = spr_fold_extended},
    [SPR_OP_ISubBorrow] = {.fold = spr_fold_extended},
    [SPR_OP_UMulExtended] = {.fold = spr_fold_extended},
    [SPR_OP_SMulExtended] = {.fold = spr_fold_extended},

    [SPR_OP_BitwiseAnd] = {.evaluates = true,
                           .fold = spr_fold_mask,
                           .same = GIVES_LEFT,
                           .zero = GIVES_ZERO,
                           .ones = GIVES_LEFT},
    [SPR_OP_BitwiseOr] = {.evaluates = true,
                          .same = GIVES_LEFT,
                          .zero = GIVES_LEFT,
                          .ones = GIVES_ONES},
    [SPR_OP_BitwiseXor] = {.evaluates = true, .same = GIVES_ZERO, .zero = GIVES_LEFT},
    [SPR_OP_Not] = {.evaluates = true, .fold = spr_fold_involution},
    [SPR_OP_ShiftLeftLogical] = {.evaluates = true, .zero = GIVES_LEFT},
    [SPR_OP_ShiftRightLogical] = {.evaluates = true, .zero = GIVES_LEFT},
    [SPR_OP_ShiftRightArithmetic] = {.evaluates = true, .zero = GIVES_LEFT},
    [SPR_OP_Bitcast] = {.fold = spr_fold_bitcast},

    [SPR_OP_LogicalAnd] = {.evaluates = true,
                           .same = GIVES_LEFT,
                           .zero = GIVES_ZERO,
                           .ones = GIVES_LEFT},
    [SPR_OP_LogicalOr] = {.evaluates = true,
                          .same = GIVES_LEFT,
                          .zero = GIVES_LEFT,
                          .ones = GIVES_ONES},
    [SPR_OP_LogicalNot] = {.evaluates = true, .fold = spr_fold_logical_not},
    [SPR_OP_LogicalEqual] = {.evaluates = true, .same = GIVES_ONES, .ones = GIVES_LEFT},
    [SPR_OP_LogicalNotEqual] = {.evaluates = true, .same = GIVES_ZERO, .zero = GIVES_LEFT},
    [SPR_OP_IEqual] = {.evaluates = true, .same = GIVES_ONES},
    [SPR_OP_INotEqual] = {.evaluates = true, .same = GIVES_ZERO},
    [SPR_OP_UGreaterThan] = {.evaluates = true, .same = GIVES_ZERO},
    [SPR_OP_SGreaterThan] = {.evaluates = true, .same = GIVES_ZERO},
    [SPR_OP_UGreaterThanEqual] = {.evaluates = true, .same = GIVES_ONES},
    [SPR_OP_SGreaterThanEqual] = {.evaluates = true, .same = GIVES_ONES},
    [SPR_OP_ULessThan] = {.evaluates = true, .same = GIVES_ZERO},
    [SPR_OP_SLessThan] = {.evaluates = true, .same = GIVES_ZERO},
    [SPR_OP_ULessThanEqual] = {.evaluates = true, .same = GIVES_ONES},
    [SPR_OP_SLessThanEqual] = {.evaluates = true, .same = GIVES_ONES},
    [SPR_OP_Select] = {.fold = spr_fold_select},

    [SPR_OP_CompositeExtract] = {.fold = spr_fold_extract},
    [SPR_OP_AccessChain] = {.fold = spr_fold_access_chain},
    [SPR_OP_InBoundsAccessChain] = {.fold = spr_fold_access_chain},
};

void spr_folder_start(spr_folder *folder, spr_op function)
{
    const sprig_context *context = folder->context;
    folder->entry = spr_first_child(context, function);
    folder->last_argument = spr_previous(context, spr_first_instruction(context, folder->entry));
    spr_map_clear(folder->pool, &folder->constants);
}

static void put_constant_first(spr_folder *folder, spr_op op)
{
    sprig_context *context = folder->context;
    spr_unlink(context, op);
    spr_insert(context, folder->entry,
               folder->last_argument ? spr_next(context, folder->last_argument)
                                     : spr_first_child(context, folder->entry),
               op);
}

spr_op spr_folder_constant(spr_folder *folder, spr_type type, spr_node constant)
{
    sprig_context *context = folder->context;
    spr_op *known = spr_map_slot(folder->pool, &folder->constants, spr_pair(type, constant));
    if (!*known) {
        *known = spr_op_create(context, SPR_OP_Constant, type, SPR_REFS(constant));
        spr_op_at(context, *known)->position = spr_op_at(context, folder->entry)->position;
        put_constant_first(folder, *known);
    }
    return *known;
}

void spr_folder_adopt_constant(spr_folder *folder, spr_op op, bool is_in_place)
{
    sprig_context *context = folder->context;
    uint64_t key = spr_pair(spr_op_type(context, op), spr_operand(context, op, 0));
    spr_op *known = spr_map_slot(folder->pool, &folder->constants, key);
    if (*known) {
        spr_replace(context, op, *known);
        return;
    }
    *known = op;
    if (!is_in_place) {
        put_constant_first(folder, op);
    }
}

static spr_op fold_identity(spr_folder *folder, spr_op op, const fold_row *row)
{
    sprig_context *context = folder->context;
    spr_ref left = spr_operand(context, op, 0);
    spr_ref right = spr_operand(context, op, 1);
    unsigned outcome = left == right ? row->same : STAYS;
    uint64_t bits = 0;
    if (!outcome && spr_constant_splat(context, right, &bits)) {
        uint64_t ones = spr_width_mask(spr_type_width(context, spr_type_of(context, right)));
        outcome = bits == 0 ? row->zero : bits == ones ? row->ones : bits == 1 ? row->one : STAYS;
    }
    spr_type type = spr_op_type(context, op);
    uint32_t width = outcome ? spr_type_width(context, type) : 0;
    if (outcome == GIVES_LEFT || width == 0 || width > 64) {
        return outcome == GIVES_LEFT ? left : 0;
    }
    return spr_folder_constant(folder, type,
                               spr_splat(context, type, outcome == GIVES_ONES ? UINT64_MAX : 0));
}

static spr_op fold_once(spr_folder *folder, spr_op op, const fold_row *row)
{
    spr_node constant = row->evaluates ? spr_fold_operands(folder->context, op) : 0;
    if (constant) {
        return spr_folder_constant(folder, spr_op_type(folder->context, op), constant);
    }
    spr_op folded = row->evaluates ? fold_identity(folder, op, row) : 0;
    return folded || !row->fold ? folded : row->fold(folder, op);
}

/* These permit or forbid something about how the op is computed, and so can vanish with it. */
static bool has_only_hints(const sprig_context *context, spr_op op)
{
    spr_refs entries = spr_node_operands(context, spr_attributes(context, op));
    for (uint32_t index = 0; index < entries.count; index += 2) {
        spr_ref key = entries.items[index];
        if (spr_key_is_decoration(key) && key != SPR_DECORATION_KEY(RelaxedPrecision) &&
            key != SPR_DECORATION_KEY(NoSignedWrap) && key != SPR_DECORATION_KEY(NoUnsignedWrap) &&
            key != SPR_DECORATION_KEY(NoContraction)) {
            return false;
        }
    }
    return true;
}

static void put_constant_right(sprig_context *context, spr_op op)
{
    spr_ref left = spr_operand(context, op, 0);
    spr_ref right = spr_operand(context, op, 1);
    if (spr_is_defined_by(context, left, SPR_OP_Constant) &&
        !spr_is_defined_by(context, right, SPR_OP_Constant)) {
        spr_set_operand(context, op, 0, right);
        spr_set_operand(context, op, 1, left);
    }
}

void spr_fold(spr_folder *folder, spr_op op)
{
    /* Unreachable code may define a value by itself, so changing an op need not come to an end. */
    enum {
        MOST_ROUNDS = 4
    };
    sprig_context *context = folder->context;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        unsigned opcode = spr_opcode(context, op);
        const fold_row *row = &fold_rows[opcode];
        bool commutes = spr_op_traits[opcode] & SPR_IS_COMMUTATIVE;
        if (!row->evaluates && !row->fold && !commutes) {
            return;
        }
        spr_resolve_operands(context, op);
        if (commutes) {
            put_constant_right(context, op);
        }
        spr_op folded = has_only_hints(context, op) ? fold_once(folder, op, row) : 0;
        if (folded == op) {
            continue;
        }
        /* An operand may differ from the result in signedness, and then cannot stand for it. */
        if (spr_is_value(folded) && spr_op_type(context, folded) == spr_op_type(context, op)) {
            spr_replace(context, op, folded);
        }
        return;
    }
}

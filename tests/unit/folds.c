/* Holds every fold against plain C arithmetic: exhaustively at 8 bits, and at the edges and at
 * seeded random points of the other widths. */
#include "passes/fold/fold.h"
#include "passes/passes.h"
#include "random.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

__extension__ typedef __int128 wide;
__extension__ typedef unsigned __int128 unsigned_wide;

static const uint16_t arithmetic_ops[] = {SPR_OP_IAdd,
                                          SPR_OP_ISub,
                                          SPR_OP_IMul,
                                          SPR_OP_UDiv,
                                          SPR_OP_SDiv,
                                          SPR_OP_UMod,
                                          SPR_OP_SRem,
                                          SPR_OP_SMod,
                                          SPR_OP_SNegate,
                                          SPR_OP_Not,
                                          SPR_OP_BitwiseAnd,
                                          SPR_OP_BitwiseOr,
                                          SPR_OP_BitwiseXor,
                                          SPR_OP_ShiftLeftLogical,
                                          SPR_OP_ShiftRightLogical,
                                          SPR_OP_ShiftRightArithmetic};
static const uint16_t comparison_ops[] = {
    SPR_OP_IEqual,           SPR_OP_INotEqual,      SPR_OP_ULessThan,
    SPR_OP_SLessThan,        SPR_OP_ULessThanEqual, SPR_OP_SLessThanEqual,
    SPR_OP_UGreaterThan,     SPR_OP_SGreaterThan,   SPR_OP_UGreaterThanEqual,
    SPR_OP_SGreaterThanEqual};
static const uint16_t extended_ops[] = {SPR_OP_IAddCarry, SPR_OP_ISubBorrow, SPR_OP_UMulExtended,
                                        SPR_OP_SMulExtended};
static const uint16_t logical_ops[] = {SPR_OP_LogicalAnd, SPR_OP_LogicalOr, SPR_OP_LogicalNot,
                                       SPR_OP_LogicalEqual, SPR_OP_LogicalNotEqual};

/* A number, or a pair of them. */
typedef struct outcome {
    bool is_defined;
    uint64_t members[2];
} outcome;

static uint64_t truncated(unsigned_wide number, uint32_t width)
{
    return (uint64_t)(number % ((unsigned_wide)1 << width));
}

static wide as_signed(uint64_t bits, uint32_t width)
{
    return bits >> (width - 1) ? (wide)bits - ((wide)1 << width) : (wide)bits;
}

static wide divide_rounding_down(wide dividend, wide divisor)
{
    return dividend / divisor - (dividend % divisor != 0 && (dividend < 0) != (divisor < 0));
}

static bool is_defined_for(unsigned opcode, uint64_t left, uint64_t right, uint32_t width)
{
    switch (opcode) {
    case SPR_OP_UDiv:
    case SPR_OP_UMod:
        return right != 0;
    case SPR_OP_SDiv:
    case SPR_OP_SRem:
    case SPR_OP_SMod:
        return right != 0 && as_signed(left, width) / as_signed(right, width) != (wide)1
                                                                                     << (width - 1);
    case SPR_OP_ShiftLeftLogical:
    case SPR_OP_ShiftRightLogical:
    case SPR_OP_ShiftRightArithmetic:
        return right < width;
    default:
        return true;
    }
}

/* The exact result, in 128 bits. */
static wide exact_result(unsigned opcode, wide left, wide right, uint32_t width)
{
    wide signed_left = as_signed((uint64_t)left, width);
    wide signed_right = as_signed((uint64_t)right, width);
    switch (opcode) {
    case SPR_OP_IAdd:
    case SPR_OP_IAddCarry:
        return left + right;
    case SPR_OP_ISub:
    case SPR_OP_ISubBorrow:
        return left - right;
    case SPR_OP_IMul:
    case SPR_OP_SMulExtended:
        return signed_left * signed_right;
    case SPR_OP_UMulExtended:
        return (wide)((unsigned_wide)left * (unsigned_wide)right);
    case SPR_OP_UDiv:
        return left / right;
    case SPR_OP_UMod:
        return left % right;
    case SPR_OP_SDiv:
        return signed_left / signed_right;
    case SPR_OP_SRem:
        return signed_left % signed_right;
    case SPR_OP_SMod:
        return signed_left - signed_right * divide_rounding_down(signed_left, signed_right);
    case SPR_OP_SNegate:
        return -left;
    case SPR_OP_Not:
        return -left - 1;
    case SPR_OP_BitwiseAnd:
        return left & right;
    case SPR_OP_BitwiseOr:
        return left | right;
    case SPR_OP_BitwiseXor:
        return left ^ right;
    case SPR_OP_ShiftLeftLogical:
        return left * ((wide)1 << right);
    case SPR_OP_ShiftRightLogical:
        return left / ((wide)1 << right);
    case SPR_OP_ShiftRightArithmetic:
        return divide_rounding_down(signed_left, (wide)1 << right);
    case SPR_OP_LogicalAnd:
        return left && right;
    case SPR_OP_LogicalOr:
        return left || right;
    case SPR_OP_LogicalNot:
        return !left;
    case SPR_OP_IEqual:
    case SPR_OP_LogicalEqual:
        return left == right;
    case SPR_OP_INotEqual:
    case SPR_OP_LogicalNotEqual:
        return left != right;
    case SPR_OP_ULessThan:
        return left < right;
    case SPR_OP_ULessThanEqual:
        return left <= right;
    case SPR_OP_UGreaterThan:
        return left > right;
    case SPR_OP_UGreaterThanEqual:
        return left >= right;
    case SPR_OP_SLessThan:
        return signed_left < signed_right;
    case SPR_OP_SLessThanEqual:
        return signed_left <= signed_right;
    case SPR_OP_SGreaterThan:
        return signed_left > signed_right;
    case SPR_OP_SGreaterThanEqual:
        return signed_left >= signed_right;
    default:
        fail_msg("no reference for opcode %u", opcode);
        return 0;
    }
}

static outcome apply(unsigned opcode, uint64_t left, uint64_t right, uint32_t width)
{
    if (!is_defined_for(opcode, left, right, width)) {
        return (outcome){0};
    }
    unsigned_wide exact = (unsigned_wide)exact_result(opcode, left, right, width);
    uint64_t high = opcode == SPR_OP_ISubBorrow ? left < right : truncated(exact >> width, width);
    return (outcome){true, {truncated(exact, width), high}};
}

/* One function with two parameters, to which a test adds ops. */
typedef struct bench {
    sprig_context *context;
    spr_folder folder;
    spr_builder builder;
    spr_op function, end, parameters[2];
    spr_type type;
    uint64_t inputs[2];
} bench;

static bench open_bench(uint32_t width)
{
    sprig_context *context = spr_context_create(NULL);
    bench made = {.context = context, .folder = {.context = context, .pool = context->pool}};
    made.type = width == 1 ? SPR_TYPE_BOOL : spr_integer_type(context, width, SPR_SIGNLESS);
    made.function = spr_op_create(context, SPR_OP_Function, 0, SPR_REFS(SPR_LITERAL(0)));
    made.builder = (spr_builder){.context = context, .parent = made.function};
    made.builder.parent = spr_build(&made.builder, SPR_OP_Label, 0, SPR_NO_REFS);
    for (int index = 0; index < 2; index++) {
        made.parameters[index] = spr_build(&made.builder, SPR_OP_ARGUMENT, made.type, SPR_NO_REFS);
    }
    made.end = spr_build(&made.builder, SPR_OP_ReturnValue, 0, SPR_REFS(made.parameters[0]));
    made.builder.before = made.end;
    spr_folder_start(&made.folder, made.function);
    return made;
}

static outcome interpret(const bench *at, spr_ref value)
{
    sprig_context *context = at->context;
    value = spr_resolve(context, value);
    unsigned opcode = spr_opcode(context, value);
    spr_refs operands = spr_operands(context, value);
    if (opcode == SPR_OP_ARGUMENT) {
        return (outcome){true, {at->inputs[value == at->parameters[1]]}};
    }
    if (opcode == SPR_OP_Constant || opcode == SPR_OP_Undef) {
        return (outcome){true, {spr_number_bits(context, spr_refs_at(operands, 0))}};
    }
    outcome first = interpret(at, operands.items[0]);
    outcome second = operands.count > 1 ? interpret(at, operands.items[1]) : first;
    if (!first.is_defined || !second.is_defined) {
        return (outcome){0};
    }
    switch (opcode) {
    case SPR_OP_Select:
        return first.members[0] ? second : interpret(at, operands.items[2]);
    case SPR_OP_CompositeConstruct:
        return (outcome){true, {first.members[0], second.members[0]}};
    case SPR_OP_CompositeInsert:
        second.members[spr_literal_value(context, operands.items[2])] = first.members[0];
        return second;
    default:
        return apply(opcode, first.members[0], second.members[0],
                     spr_type_width(context, spr_type_of(context, operands.items[0])));
    }
}

static void expect_outcome(const bench *at, spr_op value, outcome wanted, unsigned opcode)
{
    outcome found = interpret(at, value);
    bool is_pair = spr_kind_of(at->context, spr_op_type(at->context, value)) == SPR_OP_TypeStruct;
    if (wanted.is_defined && (!found.is_defined || found.members[0] != wanted.members[0] ||
                              (is_pair && found.members[1] != wanted.members[1]))) {
        fail_msg("%s of %#" PRIx64 " and %#" PRIx64 " at %u bits gave %#" PRIx64 ", %#" PRIx64,
                 spr_name_string(spr_instructions[opcode].name), at->inputs[0], at->inputs[1],
                 spr_type_width(at->context, at->type), found.members[0], found.members[1]);
    }
}

static spr_op build_op(bench *at, unsigned opcode, spr_type type, spr_op left, spr_op right)
{
    bool is_unary = opcode == SPR_OP_SNegate || opcode == SPR_OP_Not || opcode == SPR_OP_LogicalNot;
    spr_op operands[] = {left, right};
    return spr_build(&at->builder, opcode, type, (spr_refs){operands, is_unary ? 1 : 2});
}

static spr_op constant(bench *at, uint64_t bits)
{
    return spr_folder_constant(&at->folder, at->type, spr_number(at->context, at->type, bits));
}

static spr_type pair_type(const bench *at)
{
    return spr_node_make(at->context, SPR_OP_TypeStruct, 0, SPR_REFS(at->type, at->type));
}

/* With both operands known, with only one, and with one unknown value as both. */
static void check_point(bench *at, unsigned opcode, spr_type type, uint64_t left, uint64_t right)
{
    at->inputs[0] = left;
    at->inputs[1] = right;
    outcome wanted = apply(opcode, left, right, spr_type_width(at->context, at->type));
    spr_op forms[4][2] = {{constant(at, left), constant(at, right)},
                          {at->parameters[0], constant(at, right)},
                          {constant(at, left), at->parameters[1]},
                          {at->parameters[0], at->parameters[left != right]}};
    for (int form = 0; form < 4; form++) {
        spr_op op = build_op(at, opcode, type, forms[form][0], forms[form][1]);
        spr_fold(&at->folder, op);
        expect_outcome(at, op, wanted, opcode);
        if (form == 0) {
            assert_int_equal(spr_opcode(at->context, op) != opcode, wanted.is_defined);
        }
    }
}

/* Every number of a narrow type; of a wide one, those near 0 and near each quarter of its width. */
static uint32_t sample_numbers(uint32_t width, uint64_t numbers[256])
{
    uint32_t count = 0;
    for (; width <= 8 && count < 1U << width; count++) {
        numbers[count] = count;
    }
    if (count > 0) {
        return count;
    }
    const uint64_t centres[] = {0, width, 1U << width / 4, UINT64_C(1) << width / 2,
                                UINT64_C(1) << (width - 1)};
    for (size_t centre = 0; centre < SPR_COUNT(centres); centre++) {
        for (uint64_t offset = 0; offset < 5; offset++) {
            numbers[count++] = truncated(centres[centre] + offset - 2, width);
        }
    }
    for (uint64_t seed = width; count < 48;) {
        numbers[count++] = truncated(next_random(&seed), width);
    }
    return count;
}

typedef enum result_form {
    LIKE_OPERANDS,
    A_BOOL,
    A_PAIR
} result_form;

static void check_ops(const uint16_t *opcodes, size_t opcode_count, uint32_t width,
                      result_form form)
{
    uint64_t numbers[256];
    uint32_t count = sample_numbers(width, numbers);
    for (size_t index = 0; index < opcode_count; index++) {
        bench at = open_bench(width);
        spr_type type = form == A_BOOL ? SPR_TYPE_BOOL : form == A_PAIR ? pair_type(&at) : at.type;
        for (uint32_t point = 0; point < count * count; point++) {
            check_point(&at, opcodes[index], type, numbers[point / count], numbers[point % count]);
        }
        spr_context_destroy(at.context);
    }
}

static void each_op_agrees_with_c(void **state)
{
    (void)state;
    for (uint32_t width = 8; width <= 64; width *= 2) {
        check_ops(arithmetic_ops, SPR_COUNT(arithmetic_ops), width, LIKE_OPERANDS);
        check_ops(comparison_ops, SPR_COUNT(comparison_ops), width, A_BOOL);
        check_ops(extended_ops, SPR_COUNT(extended_ops), width, A_PAIR);
    }
    check_ops(logical_ops, SPR_COUNT(logical_ops), 1, A_BOOL);
}

static spr_op random_expression(bench *at, uint64_t *seed, int depth)
{
    static const uint8_t telling_numbers[] = {0, 1, 2, 3, 4, 6, 12, 18, 128, 255};
    uint64_t choice = next_random(seed) >> 8;
    if (depth == 0) {
        return choice % 3 ? at->parameters[0]
                          : constant(at, telling_numbers[choice % SPR_COUNT(telling_numbers)]);
    }
    spr_op left = random_expression(at, seed, depth - 1);
    spr_op right =
        choice % 2 ? constant(at, telling_numbers[next_random(seed) % SPR_COUNT(telling_numbers)])
                   : random_expression(at, seed, 0);
    choice /= 2;
    if (choice % 4 > 0) {
        unsigned opcode = arithmetic_ops[choice / 4 % SPR_COUNT(arithmetic_ops)];
        return build_op(at, choice % 4 == 1 ? SPR_OP_UMod : opcode, at->type, left, right);
    }
    spr_op test = build_op(at, comparison_ops[choice / 8 % SPR_COUNT(comparison_ops)],
                           SPR_TYPE_BOOL, left, right);
    test = choice % 8 ? test : build_op(at, SPR_OP_LogicalNot, SPR_TYPE_BOOL, test, 0);
    return spr_build(&at->builder, SPR_OP_Select, at->type, SPR_REFS(test, right, left));
}

static void canonical_expressions_keep_their_values(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 4000; round++) {
        bench at = open_bench(8);
        spr_set_operand(at.context, at.end, 0, random_expression(&at, &seed, 3));
        unsigned opcode = spr_opcode(at.context, spr_operand(at.context, at.end, 0));
        outcome wanted[256];
        for (at.inputs[0] = 0; at.inputs[0] < 256; at.inputs[0]++) {
            wanted[at.inputs[0]] = interpret(&at, spr_operand(at.context, at.end, 0));
        }
        assert_true(spr_run_pass(at.context, at.function, spr_pass_canonicalize));
        assert_true(spr_run_pass(at.context, at.function, spr_pass_cse));
        for (at.inputs[0] = 0; at.inputs[0] < 256; at.inputs[0]++) {
            expect_outcome(&at, spr_operand(at.context, at.end, 0), wanted[at.inputs[0]], opcode);
        }
        spr_context_destroy(at.context);
    }
}

static void webgpu_expansions_agree_with_c(void **state)
{
    (void)state;
    uint64_t numbers[256];
    uint32_t count = sample_numbers(32, numbers);
    for (size_t index = 0; index < SPR_COUNT(extended_ops); index++) {
        bench at = open_bench(32);
        unsigned opcode = extended_ops[index];
        spr_op op = build_op(&at, opcode, pair_type(&at), at.parameters[0], at.parameters[1]);
        assert_true(spr_run_pass(at.context, at.function, spr_pass_webgpu_prepare));
        assert_int_equal(spr_opcode(at.context, op), SPR_OP_CompositeConstruct);
        for (uint32_t point = 0; point < count * count; point++) {
            at.inputs[0] = numbers[point / count];
            at.inputs[1] = numbers[point % count];
            expect_outcome(&at, op, apply(opcode, at.inputs[0], at.inputs[1], 32), opcode);
        }
        spr_context_destroy(at.context);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_op_agrees_with_c),
        cmocka_unit_test(canonical_expressions_keep_their_values),
        cmocka_unit_test(webgpu_expansions_agree_with_c),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

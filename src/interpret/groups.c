/* Barriers, and operations on a subgroup or a workgroup. All are made of three collectives: a scan,
 * a gather and a ballot. */
#include "interpret/decoder.h"

#include <math.h>

/* Collectives. */

static bool takes_part(const spr_worker *worker, const spr_step *step, uint32_t invocation)
{
    return step->run == spr_step_barrier ||
           worker->active & spr_lane_bit(invocation % SPR_WAVE_LANES);
}

static bool is_undefined_in(const spr_worker *worker, uint32_t invocation, uint32_t number)
{
    return worker->waves[invocation / SPR_WAVE_LANES].undefined[number] &
           spr_lane_bit(invocation % SPR_WAVE_LANES);
}

static void give_result(spr_worker *worker, const spr_step *step, uint32_t invocation,
                        uint64_t bits, bool is_undefined)
{
    if (takes_part(worker, step, invocation)) {
        uint64_t *undefined = &worker->waves[invocation / SPR_WAVE_LANES].undefined[step->result];
        uint64_t bit = spr_lane_bit(invocation % SPR_WAVE_LANES);
        *undefined = is_undefined && worker->program->checks ? *undefined | bit : *undefined & ~bit;
        *spr_register_of(worker, invocation, step->result) = bits;
    }
}

static void scan_cluster(spr_worker *worker, const spr_step *step, uint32_t first, uint32_t end)
{
    uint64_t total = step->identity;
    bool is_first = true;
    bool is_undefined = false;
    for (uint32_t invocation = first; invocation < end; invocation++) {
        if (step->operation == SPR_GroupOperation_ExclusiveScan) {
            give_result(worker, step, invocation, total, is_undefined);
        }
        if (takes_part(worker, step, invocation)) {
            uint64_t bits = *spr_register_of(worker, invocation, step->operands[0]);
            total = is_first ? bits : spr_scalar_apply(&step->scalar, total, bits, bits);
            is_undefined |= is_undefined_in(worker, invocation, step->operands[0]);
            is_first = false;
        }
        if (step->operation == SPR_GroupOperation_InclusiveScan) {
            give_result(worker, step, invocation, total, is_undefined);
        }
    }
    for (uint32_t invocation = first;
         step->operation == SPR_GroupOperation_Reduce && invocation < end; invocation++) {
        give_result(worker, step, invocation, total, is_undefined);
    }
}

static void scan_group(spr_worker *worker, const spr_step *step, uint32_t first, uint32_t count)
{
    uint32_t size = step->cluster_size && step->cluster_size < count ? step->cluster_size : count;
    for (uint32_t start = 0; start < count; start += size) {
        scan_cluster(worker, step, first + start,
                     first + (start + size < count ? start + size : count));
    }
}

/* Each takes operand 0 from the invocation that its operand 1 names. */
static void gather_group(spr_worker *worker, const spr_step *step, uint32_t first, uint32_t count)
{
    for (uint32_t invocation = first; invocation < first + count; invocation++) {
        uint64_t index = *spr_register_of(worker, invocation, step->operands[1]);
        bool is_there = index < count && takes_part(worker, step, first + (uint32_t)index);
        uint32_t source = is_there ? first + (uint32_t)index : invocation;
        give_result(worker, step, invocation, *spr_register_of(worker, source, step->operands[0]),
                    !is_there || is_undefined_in(worker, source, step->operands[0]) ||
                        is_undefined_in(worker, invocation, step->operands[1]));
    }
}

static void ballot_group(spr_worker *worker, const spr_step *step, uint32_t first, uint32_t count)
{
    uint64_t votes = 0;
    bool is_undefined = false;
    for (uint32_t index = 0; index < count && index < SPR_WAVE_LANES; index++) {
        if (takes_part(worker, step, first + index)) {
            votes |= *spr_register_of(worker, first + index, step->operands[0]) << index;
            is_undefined |= is_undefined_in(worker, first + index, step->operands[0]);
        }
    }
    for (uint32_t index = 0; index < count; index++) {
        give_result(worker, step, first + index, votes, is_undefined);
    }
}

static const spr_step *step_subgroups(spr_worker *worker, const spr_step *step)
{
    uint32_t size = worker->program->subgroup_size;
    for (uint32_t lane = 0; lane < worker->program->wave_width; lane += size) {
        if (worker->active >> lane & spr_width_mask(size)) {
            uint32_t first = worker->first_invocation + lane;
            uint32_t rest = worker->program->invocation_count - first;
            step->collective(worker, step, first, rest < size ? rest : size);
        }
    }
    return step + 1;
}

/* Decoding. */

typedef struct group_decoder {
    spr_decoder *decoder;
    bool is_workgroup;
    spr_refs operands; /* After the scope. */
} group_decoder;

spr_step *spr_add_subgroup_step(spr_decoder *decoder, spr_cell first, spr_cell second)
{
    decoder->program->needs_lockstep = true;
    return spr_add_step(decoder, step_subgroups, first, second, 0);
}

static spr_step *add_collective(const group_decoder *group, spr_cell first, spr_cell second)
{
    spr_decoder *decoder = group->decoder;
    return group->is_workgroup
               ? spr_add_step(decoder, spr_step_barrier, first, second, decoder->return_label)
               : spr_add_subgroup_step(decoder, first, second);
}

static spr_cell own_index(const group_decoder *group)
{
    return spr_built_in_cell(group->decoder,
                             group->is_workgroup ? SPR_BuiltIn_LocalInvocationIndex
                                                 : SPR_BuiltIn_SubgroupLocalInvocationId,
                             0);
}

static spr_cell group_operand(const group_decoder *group, uint32_t index)
{
    return spr_cell_of(group->decoder, spr_refs_at(group->operands, index));
}

static uint64_t identity_of(unsigned operation, spr_scalar_type type)
{
    uint64_t ones = spr_width_mask(type.width);
    switch (operation) {
    case SPR_OP_IMul:
        return 1;
    case SPR_OP_BitwiseAnd:
    case SPR_OP_GL_UMin:
        return ones;
    case SPR_OP_GL_SMin:
        return ones >> 1;
    case SPR_OP_GL_SMax:
        return (ones >> 1) + 1;
    case SPR_OP_FMul:
        return spr_float_round(type.format, 1, 0, SPR_ROUND_TO_EVEN);
    case SPR_OP_GL_NMin:
    case SPR_OP_GL_NMax:
        return spr_float_round(type.format, operation == SPR_OP_GL_NMin ? INFINITY : -INFINITY, 0,
                               SPR_ROUND_TO_EVEN);
    default:
        return 0;
    }
}

static spr_cell add_scan(const group_decoder *group, unsigned combiner, spr_scalar_type type,
                         spr_cell cell, uint32_t operation, uint32_t cluster_size)
{
    spr_step *step = add_collective(group, cell, 0);
    step->collective = scan_group;
    step->scalar = (spr_scalar_op){(uint16_t)combiner, type, type};
    step->identity = identity_of(combiner, type);
    step->operation = operation;
    step->cluster_size = cluster_size;
    return spr_add_result(group->decoder);
}

static spr_cell add_vote(const group_decoder *group, unsigned combiner, spr_cell cell,
                         uint32_t cluster_size)
{
    return add_scan(group, combiner, SPR_SCALAR_INTEGER(1), cell, SPR_GroupOperation_Reduce,
                    cluster_size);
}

static spr_cell first_index(const group_decoder *group)
{
    return add_scan(group, SPR_OP_GL_UMin, SPR_SCALAR_INTEGER(32), own_index(group),
                    SPR_GroupOperation_Reduce, 0);
}

static spr_decoded gathered(const group_decoder *group, spr_ref operand, spr_cell index)
{
    spr_decoded value = spr_value_of(group->decoder, operand);
    spr_decoded result = spr_filled_value(group->decoder, value.count, 0);
    for (uint32_t lane = 0; lane < result.count; lane++) {
        add_collective(group, value.cells[lane], index)->collective = gather_group;
        result.cells[lane] = spr_add_result(group->decoder);
    }
    return result;
}

/* The scalar operation, and then the instructions that scan with it. */
static const uint16_t scan_rows[][5] = {
    {SPR_OP_IAdd, SPR_OP_GroupNonUniformIAdd, SPR_OP_GroupIAdd, SPR_OP_GroupIAddNonUniformAMD},
    {SPR_OP_FAdd, SPR_OP_GroupNonUniformFAdd, SPR_OP_GroupFAdd, SPR_OP_GroupFAddNonUniformAMD},
    {SPR_OP_IMul, SPR_OP_GroupNonUniformIMul, SPR_OP_GroupIMulKHR},
    {SPR_OP_FMul, SPR_OP_GroupNonUniformFMul, SPR_OP_GroupFMulKHR},
    {SPR_OP_GL_SMin, SPR_OP_GroupNonUniformSMin, SPR_OP_GroupSMin, SPR_OP_GroupSMinNonUniformAMD},
    {SPR_OP_GL_UMin, SPR_OP_GroupNonUniformUMin, SPR_OP_GroupUMin, SPR_OP_GroupUMinNonUniformAMD},
    {SPR_OP_GL_NMin, SPR_OP_GroupNonUniformFMin, SPR_OP_GroupFMin, SPR_OP_GroupFMinNonUniformAMD},
    {SPR_OP_GL_SMax, SPR_OP_GroupNonUniformSMax, SPR_OP_GroupSMax, SPR_OP_GroupSMaxNonUniformAMD},
    {SPR_OP_GL_UMax, SPR_OP_GroupNonUniformUMax, SPR_OP_GroupUMax, SPR_OP_GroupUMaxNonUniformAMD},
    {SPR_OP_GL_NMax, SPR_OP_GroupNonUniformFMax, SPR_OP_GroupFMax, SPR_OP_GroupFMaxNonUniformAMD},
    {SPR_OP_BitwiseAnd, SPR_OP_GroupNonUniformBitwiseAnd, SPR_OP_GroupNonUniformLogicalAnd,
     SPR_OP_GroupBitwiseAndKHR, SPR_OP_GroupLogicalAndKHR},
    {SPR_OP_BitwiseOr, SPR_OP_GroupNonUniformBitwiseOr, SPR_OP_GroupNonUniformLogicalOr,
     SPR_OP_GroupBitwiseOrKHR, SPR_OP_GroupLogicalOrKHR},
    {SPR_OP_BitwiseXor, SPR_OP_GroupNonUniformBitwiseXor, SPR_OP_GroupNonUniformLogicalXor,
     SPR_OP_GroupBitwiseXorKHR, SPR_OP_GroupLogicalXorKHR},
};

static unsigned combiner_of(unsigned opcode)
{
    for (size_t row = 0; row < SPR_COUNT(scan_rows); row++) {
        for (size_t column = 1; column < SPR_COUNT(scan_rows[0]); column++) {
            if (scan_rows[row][column] == opcode) {
                return scan_rows[row][0];
            }
        }
    }
    return 0;
}

static bool decode_scan(const group_decoder *group, unsigned combiner)
{
    spr_decoder *decoder = group->decoder;
    uint32_t operation = spr_literal_value(decoder->context, spr_refs_at(group->operands, 0));
    if (!combiner || operation > SPR_GroupOperation_ClusteredReduce) {
        return false;
    }
    bool is_clustered = operation == SPR_GroupOperation_ClusteredReduce;
    uint32_t size = is_clustered
                        ? (uint32_t)spr_required_constant(decoder, spr_refs_at(group->operands, 2))
                        : 0;
    spr_decoded value = spr_value_of(decoder, group->operands.items[1]);
    spr_decoded result = spr_filled_value(decoder, value.count, 0);
    for (uint32_t lane = 0; lane < result.count; lane++) {
        result.cells[lane] =
            add_scan(group, combiner, spr_cell_type(decoder, spr_result_type(decoder)),
                     value.cells[lane], is_clustered ? SPR_GroupOperation_Reduce : operation, size);
    }
    spr_set_result(decoder, result);
    return true;
}

/* A local id has up to three parts. */
static spr_cell linear_index(const group_decoder *group, spr_ref operand)
{
    spr_decoder *decoder = group->decoder;
    spr_decoded id = spr_value_of(decoder, operand);
    spr_cell index = id.cells[id.count ? id.count - 1 : 0];
    for (uint32_t axis = id.count; axis > 1 && axis <= 3; axis--) {
        index =
            spr_compute_with(decoder, SPR_OP_IMul, index, decoder->program->group_size[axis - 2]);
        index = spr_compute(decoder, SPR_OP_IAdd, index, id.cells[axis - 2]);
    }
    return index;
}

/* The own index, with the bits below `size` taken from `low`. */
static spr_cell within_cluster(const group_decoder *group, uint64_t size, spr_cell low)
{
    spr_scalar_type type = SPR_SCALAR_INTEGER(64);
    return spr_expand_scalar(&group->decoder->expander, SPR_OP_CL_bitselect, type, type,
                             own_index(group), low, spr_constant_cell(group->decoder, size - 1));
}

static spr_cell relative_index(const group_decoder *group, unsigned operation, spr_cell amount)
{
    return spr_compute(group->decoder, operation, own_index(group), amount);
}

/* Intel's shuffles take from a second operand what would lie outside the subgroup. */
static void decode_double_shuffle(const group_decoder *group, bool is_up)
{
    spr_decoder *decoder = group->decoder;
    uint32_t size = decoder->program->subgroup_size;
    spr_cell index =
        relative_index(group, is_up ? SPR_OP_ISub : SPR_OP_IAdd, group_operand(group, 2));
    spr_cell is_inside = spr_compute_with(decoder, SPR_OP_ULessThan, index, size);
    index = spr_compute_with(decoder, SPR_OP_BitwiseAnd, index, size - 1);
    spr_decoded result = gathered(group, group->operands.items[is_up], index);
    spr_decoded outside = gathered(group, group->operands.items[!is_up], index);
    for (uint32_t lane = 0; lane < outside.count; lane++) {
        result.cells[lane] = spr_expand_select(&decoder->expander, SPR_SCALAR_INTEGER(64),
                                               is_inside, result.cells[lane], outside.cells[lane]);
    }
    spr_set_result(decoder, result);
}

static bool decode_shuffle(const group_decoder *group, unsigned opcode)
{
    spr_decoder *decoder = group->decoder;
    spr_cell index = 0;
    switch (opcode) {
    case SPR_OP_GroupBroadcast:
    case SPR_OP_GroupNonUniformBroadcast:
    case SPR_OP_GroupNonUniformShuffle:
    case SPR_OP_SubgroupReadInvocationKHR:
    case SPR_OP_SubgroupShuffleINTEL:
        index = linear_index(group, group->operands.items[1]);
        break;
    case SPR_OP_GroupNonUniformBroadcastFirst:
    case SPR_OP_SubgroupFirstInvocationKHR:
        index = first_index(group);
        break;
    case SPR_OP_GroupNonUniformShuffleXor:
    case SPR_OP_SubgroupShuffleXorINTEL:
        index = relative_index(group, SPR_OP_BitwiseXor, group_operand(group, 1));
        break;
    case SPR_OP_GroupNonUniformShuffleUp:
    case SPR_OP_GroupNonUniformShuffleDown:
        index = relative_index(
            group, opcode == SPR_OP_GroupNonUniformShuffleUp ? SPR_OP_ISub : SPR_OP_IAdd,
            group_operand(group, 1));
        break;
    case SPR_OP_GroupNonUniformQuadBroadcast:
        index = within_cluster(group, 4, group_operand(group, 1));
        break;
    case SPR_OP_GroupNonUniformQuadSwap:
        index = relative_index(group, SPR_OP_BitwiseXor,
                               spr_compute_with(decoder, SPR_OP_IAdd, group_operand(group, 1), 1));
        break;
    case SPR_OP_GroupNonUniformRotateKHR:
        index = relative_index(group, SPR_OP_IAdd, group_operand(group, 1));
        index = within_cluster(group,
                               group->operands.count > 2
                                   ? spr_required_constant(decoder, group->operands.items[2])
                                   : decoder->program->subgroup_size,
                               index);
        break;
    case SPR_OP_SubgroupShuffleUpINTEL:
    case SPR_OP_SubgroupShuffleDownINTEL:
        decode_double_shuffle(group, opcode == SPR_OP_SubgroupShuffleUpINTEL);
        return true;
    default:
        return false;
    }
    spr_set_result(decoder, gathered(group, group->operands.items[0], index));
    return true;
}

static spr_cell are_all_equal(const group_decoder *group)
{
    spr_decoder *decoder = group->decoder;
    spr_ref operand = group->operands.items[0];
    spr_scalar_type type = spr_operand_cell_type(decoder, operand);
    spr_decoded own = spr_value_of(decoder, operand);
    spr_decoded first = gathered(group, operand, first_index(group));
    spr_cell is_equal = spr_constant_cell(decoder, 1);
    for (uint32_t lane = 0; lane < first.count; lane++) {
        spr_cell is_same = spr_expand_test(
            &decoder->expander, type.format.exponent_bits ? SPR_OP_FOrdEqual : SPR_OP_IEqual, type,
            own.cells[lane], first.cells[lane]);
        is_equal = spr_compute(decoder, SPR_OP_BitwiseAnd, is_equal, is_same);
    }
    return add_vote(group, SPR_OP_BitwiseAnd, is_equal, 0);
}

static void decode_ballot(const group_decoder *group)
{
    spr_decoder *decoder = group->decoder;
    add_collective(group, group_operand(group, 0), 0)->collective = ballot_group;
    spr_cell votes = spr_add_result(decoder);
    spr_decoded result = spr_filled_value(decoder, 4, 0);
    for (uint32_t word = 0; word < 2 && word < result.count; word++) {
        result.cells[word] =
            spr_convert(decoder, SPR_OP_UConvert, SPR_SCALAR_INTEGER(64), SPR_SCALAR_INTEGER(32),
                        spr_compute_with(decoder, SPR_OP_ShiftRightLogical, votes, word ? 32 : 0));
    }
    spr_set_result(decoder, result);
}

/* The bits of a ballot that stand for invocations. */
static spr_cell ballot_bits(const group_decoder *group, uint32_t index)
{
    spr_decoder *decoder = group->decoder;
    spr_decoded words = spr_value_of(decoder, group->operands.items[index]);
    spr_cell high =
        spr_compute_with(decoder, SPR_OP_ShiftLeftLogical, words.cells[words.count > 1], 32);
    return spr_compute_with(decoder, SPR_OP_BitwiseAnd,
                            spr_compute(decoder, SPR_OP_IAdd, high, words.cells[0]),
                            spr_width_mask(decoder->program->subgroup_size));
}

static spr_cell counted_ballot(const group_decoder *group)
{
    spr_decoder *decoder = group->decoder;
    uint32_t operation = spr_literal_value(decoder->context, group->operands.items[0]);
    spr_cell bits = ballot_bits(group, 1);
    if (operation != SPR_GroupOperation_Reduce) {
        uint32_t mask = operation == SPR_GroupOperation_InclusiveScan ? SPR_BuiltIn_SubgroupLeMask
                                                                      : SPR_BuiltIn_SubgroupLtMask;
        bits = spr_compute(decoder, SPR_OP_BitwiseAnd, bits, spr_built_in_cell(decoder, mask, 0));
    }
    return spr_compute(decoder, SPR_OP_BitCount, bits, bits);
}

static spr_cell ballot_bit(const group_decoder *group, spr_cell index)
{
    spr_cell moved =
        spr_compute(group->decoder, SPR_OP_ShiftRightLogical, ballot_bits(group, 0), index);
    return spr_compute_with(group->decoder, SPR_OP_BitwiseAnd, moved, 1);
}

static bool decode_vote(const group_decoder *group, unsigned opcode)
{
    spr_decoder *decoder = group->decoder;
    spr_cell result = 0;
    switch (opcode) {
    case SPR_OP_GroupAll:
    case SPR_OP_GroupNonUniformAll:
    case SPR_OP_SubgroupAllKHR:
    case SPR_OP_GroupNonUniformQuadAllKHR:
        result = add_vote(group, SPR_OP_BitwiseAnd, group_operand(group, 0),
                          opcode == SPR_OP_GroupNonUniformQuadAllKHR ? 4 : 0);
        break;
    case SPR_OP_GroupAny:
    case SPR_OP_GroupNonUniformAny:
    case SPR_OP_SubgroupAnyKHR:
    case SPR_OP_GroupNonUniformQuadAnyKHR:
        result = add_vote(group, SPR_OP_BitwiseOr, group_operand(group, 0),
                          opcode == SPR_OP_GroupNonUniformQuadAnyKHR ? 4 : 0);
        break;
    case SPR_OP_GroupNonUniformAllEqual:
    case SPR_OP_SubgroupAllEqualKHR:
        result = are_all_equal(group);
        break;
    case SPR_OP_GroupNonUniformElect:
        result = relative_index(group, SPR_OP_IEqual, first_index(group));
        break;
    case SPR_OP_GroupNonUniformBallot:
    case SPR_OP_SubgroupBallotKHR:
        decode_ballot(group);
        return true;
    case SPR_OP_GroupNonUniformInverseBallot:
        result = ballot_bit(group, own_index(group));
        break;
    case SPR_OP_GroupNonUniformBallotBitExtract:
        result = ballot_bit(group, group_operand(group, 1));
        break;
    case SPR_OP_GroupNonUniformBallotBitCount:
        result = counted_ballot(group);
        break;
    case SPR_OP_GroupNonUniformBallotFindLSB:
    case SPR_OP_GroupNonUniformBallotFindMSB:
        result = spr_convert(
            decoder,
            opcode == SPR_OP_GroupNonUniformBallotFindLSB ? SPR_OP_GL_FindILsb : SPR_OP_GL_FindUMsb,
            SPR_SCALAR_INTEGER(64), spr_cell_type(decoder, spr_result_type(decoder)),
            ballot_bits(group, 0));
        break;
    default:
        return false;
    }
    spr_set_result_cell(decoder, result);
    return true;
}

/* The lanes of a subgroup run together, so only the search for races needs their barrier. */
static void decode_barrier(const group_decoder *group)
{
    spr_decoder *decoder = group->decoder;
    decoder->program->needs_lockstep |= !group->is_workgroup;
    if (group->is_workgroup) {
        add_collective(group, 0, 0);
    } else if (decoder->program->checks) {
        spr_add_step(decoder, spr_step_subgroup_barrier, 0, 0, 0);
    }
    spr_add_step(decoder, spr_step_fence, 0, 0, 0);
}

bool spr_decode_group(spr_decoder *decoder, unsigned opcode, spr_refs operands)
{
    if (opcode == SPR_OP_MemoryBarrier) {
        spr_add_step(decoder, spr_step_fence, 0, 0, 0);
        return true;
    }
    group_decoder group = {decoder, false, operands};
    if (spr_opcode_is_instruction(opcode) &&
        spr_operand_rules[spr_instructions[opcode].operands].kind == SPR_KIND_IdScope) {
        group.is_workgroup =
            spr_required_constant(decoder, operands.items[0]) <= SPR_Scope_Workgroup;
        group.operands = spr_refs_after(operands, 1);
    }
    if (opcode == SPR_OP_ControlBarrier || opcode == SPR_OP_GroupWaitEvents) {
        decode_barrier(&group);
        return true;
    }
    return decode_scan(&group, combiner_of(opcode)) || decode_shuffle(&group, opcode) ||
           decode_vote(&group, opcode);
}

/* The values of built-in variables. */
#include "interpret/decoder.h"

/* Gives LocalInvocationIndex, LocalInvocationId or WorkgroupId. The others are computed from these.
 */
static const spr_step *step_built_in(spr_worker *worker, const spr_step *step)
{
    const uint32_t *size = worker->program->group_size;
    uint64_t *results = spr_register(worker, step->result);
    uint32_t width = worker->program->wave_width;
    uint32_t first = worker->first_invocation;
    if (step->built_in != SPR_BuiltIn_LocalInvocationId) {
        bool counts = step->built_in == SPR_BuiltIn_LocalInvocationIndex;
        for (uint32_t lane = 0; lane < width; lane++) {
            results[lane] = counts ? first + lane : worker->group_id[step->axis];
        }
        return step + 1;
    }
    uint32_t period = step->axis == 0 ? 1 : step->axis == 1 ? size[0] : size[0] * size[1];
    uint32_t phase = first % period;
    uint32_t id = first / period % size[step->axis];
    for (uint32_t lane = 0; lane < width; lane++) {
        results[lane] = id;
        if (++phase == period) {
            phase = 0;
            id = id + 1 == size[step->axis] ? 0 : id + 1;
        }
    }
    return step + 1;
}

static spr_cell basic_built_in(spr_decoder *decoder, uint32_t built_in, uint32_t axis)
{
    const spr_program *program = decoder->program;
    uint32_t range = built_in == SPR_BuiltIn_WorkgroupId         ? program->groups[axis]
                     : built_in == SPR_BuiltIn_LocalInvocationId ? program->group_size[axis]
                                                                 : program->invocation_count;
    if (range == 1) {
        return spr_constant_cell(decoder, 0);
    }
    spr_step *step = spr_add_step(decoder, step_built_in, 0, 0, 0);
    step->built_in = built_in;
    step->axis = axis;
    return spr_add_result(decoder);
}

static spr_cell global_id(spr_decoder *decoder, uint32_t axis)
{
    spr_cell first = spr_compute_with(decoder, SPR_OP_IMul,
                                      basic_built_in(decoder, SPR_BuiltIn_WorkgroupId, axis),
                                      decoder->program->group_size[axis]);
    return spr_compute(decoder, SPR_OP_IAdd, first,
                       basic_built_in(decoder, SPR_BuiltIn_LocalInvocationId, axis));
}

static uint64_t global_size(const spr_program *program, uint32_t axis)
{
    return (uint64_t)program->groups[axis] * program->group_size[axis];
}

static spr_cell global_linear_id(spr_decoder *decoder)
{
    spr_cell id = global_id(decoder, 2);
    for (uint32_t axis = 2; axis-- > 0;) {
        id = spr_compute_with(decoder, SPR_OP_IMul, id, global_size(decoder->program, axis));
        id = spr_compute(decoder, SPR_OP_IAdd, id, global_id(decoder, axis));
    }
    return id;
}

/* All the bits. A variable of four words takes them apart. */
static spr_cell subgroup_mask(spr_decoder *decoder, uint32_t built_in)
{
    bool has_own = built_in == SPR_BuiltIn_SubgroupLeMask || built_in == SPR_BuiltIn_SubgroupGtMask;
    spr_cell own =
        spr_compute(decoder, SPR_OP_ShiftLeftLogical, spr_constant_cell(decoder, has_own ? 2 : 1),
                    spr_built_in_cell(decoder, SPR_BuiltIn_SubgroupLocalInvocationId, 0));
    if (built_in == SPR_BuiltIn_SubgroupEqMask) {
        return own;
    }
    spr_cell lower = spr_compute_with(decoder, SPR_OP_ISub, own, 1);
    bool is_upper =
        built_in == SPR_BuiltIn_SubgroupGeMask || built_in == SPR_BuiltIn_SubgroupGtMask;
    return spr_compute_with(decoder, SPR_OP_BitwiseXor, lower,
                            is_upper ? spr_width_mask(decoder->program->subgroup_size) : 0);
}

/* In a kernel, the last subgroup may be short. */
static spr_cell own_subgroup_size(spr_decoder *decoder)
{
    const spr_program *program = decoder->program;
    spr_cell first = spr_compute_with(decoder, SPR_OP_IMul,
                                      spr_built_in_cell(decoder, SPR_BuiltIn_SubgroupId, 0),
                                      program->subgroup_size);
    spr_cell rest = spr_compute(decoder, SPR_OP_ISub,
                                spr_constant_cell(decoder, program->invocation_count), first);
    return spr_compute_with(decoder, SPR_OP_GL_UMin, rest, program->subgroup_size);
}

static uint32_t dimension_count(const spr_program *program)
{
    uint32_t least = global_size(program, 2) > 1 ? 3 : global_size(program, 1) > 1 ? 2 : 1;
    uint32_t given = program->options->dimension_count;
    return given > least && given <= 3 ? given : least;
}

static uint64_t uniform_built_in(spr_decoder *decoder, uint32_t built_in, uint32_t axis)
{
    const spr_program *program = decoder->program;
    switch (built_in) {
    case SPR_BuiltIn_NumWorkgroups:
        return program->groups[axis];
    case SPR_BuiltIn_WorkgroupSize:
    case SPR_BuiltIn_EnqueuedWorkgroupSize:
        return program->group_size[axis];
    case SPR_BuiltIn_GlobalSize:
        return global_size(program, axis);
    case SPR_BuiltIn_WorkDim:
        return dimension_count(program);
    case SPR_BuiltIn_SubgroupSize:
    case SPR_BuiltIn_SubgroupMaxSize:
        return program->subgroup_size;
    case SPR_BuiltIn_NumSubgroups:
    case SPR_BuiltIn_NumEnqueuedSubgroups:
        return (program->invocation_count + program->subgroup_size - 1) / program->subgroup_size;
    case SPR_BuiltIn_GlobalOffset:
        return program->options->global_offset[axis];
    case SPR_BuiltIn_DeviceIndex:
        return 0;
    default:
        spr_refuse(decoder, "the built-in device lacks the built-in %s",
                   spr_enumerant_string(SPR_KIND_BuiltIn, built_in));
        return 0;
    }
}

spr_cell spr_built_in_cell(spr_decoder *decoder, uint32_t built_in, uint32_t axis)
{
    uint32_t subgroup_size = decoder->program->subgroup_size;
    switch (built_in) {
    case SPR_BuiltIn_LocalInvocationIndex:
    case SPR_BuiltIn_LocalInvocationId:
    case SPR_BuiltIn_WorkgroupId:
        return basic_built_in(decoder, built_in, axis);
    case SPR_BuiltIn_GlobalInvocationId:
        return spr_compute_with(decoder, SPR_OP_IAdd, global_id(decoder, axis),
                                decoder->program->options->global_offset[axis]);
    case SPR_BuiltIn_GlobalLinearId:
        return global_linear_id(decoder);
    case SPR_BuiltIn_SubgroupLocalInvocationId:
        return spr_compute_with(decoder, SPR_OP_BitwiseAnd,
                                basic_built_in(decoder, SPR_BuiltIn_LocalInvocationIndex, 0),
                                subgroup_size - 1);
    case SPR_BuiltIn_SubgroupId:
        return spr_compute_with(decoder, SPR_OP_ShiftRightLogical,
                                basic_built_in(decoder, SPR_BuiltIn_LocalInvocationIndex, 0),
                                spr_lowest_bit(subgroup_size));
    case SPR_BuiltIn_SubgroupEqMask:
    case SPR_BuiltIn_SubgroupGeMask:
    case SPR_BuiltIn_SubgroupGtMask:
    case SPR_BuiltIn_SubgroupLeMask:
    case SPR_BuiltIn_SubgroupLtMask:
        return subgroup_mask(decoder, built_in);
    default:
        return built_in == SPR_BuiltIn_SubgroupSize && decoder->program->is_kernel
                   ? own_subgroup_size(decoder)
                   : spr_constant_cell(decoder, uniform_built_in(decoder, built_in, axis));
    }
}

spr_decoded spr_built_in_value(spr_decoder *decoder, uint32_t built_in, spr_type type)
{
    spr_decoded value = spr_filled_value(decoder, spr_cell_count(decoder, type), 0);
    bool is_mask = built_in >= SPR_BuiltIn_SubgroupEqMask && built_in <= SPR_BuiltIn_SubgroupLtMask;
    for (uint32_t axis = 0; axis < value.count && axis < (is_mask ? 2U : 3U); axis++) {
        spr_cell cell = spr_built_in_cell(decoder, built_in, axis);
        cell =
            is_mask && axis ? spr_compute_with(decoder, SPR_OP_ShiftRightLogical, cell, 32) : cell;
        value.cells[axis] = spr_convert(decoder, SPR_OP_UConvert, SPR_SCALAR_INTEGER(64),
                                        spr_cell_type(decoder, type), cell);
    }
    return value;
}

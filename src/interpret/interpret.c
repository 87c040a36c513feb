/* One run: its sizes and modes, the memory of its workers, and how it ends. */
#include "interpret/decoder.h"
#include "ir/source.h"

#include <fenv.h>

#define MOST_WORKER_BYTES (UINT64_C(1) << 31)

enum {
    DEFAULT_SUBGROUP_SIZE = 32,
    MOST_INVOCATIONS = 1 << 16, /* In a workgroup. */
    MOST_ARGUMENTS = 1 << 15,
    MOST_WORKERS = 256,
};

static spr_op find_kernel(sprig_context *context, spr_op module, const char *name)
{
    spr_op found = 0;
    uint32_t count = 0;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module)) {
        spr_ref model = spr_opcode(context, op) == SPR_OP_EntryPoint
                            ? spr_operand(context, op, SPR_ENTRY_MODEL)
                            : 0;
        if ((model == SPR_LITERAL(SPR_ExecutionModel_GLCompute) ||
             model == SPR_LITERAL(SPR_ExecutionModel_Kernel)) &&
            (!name ||
             spr_text_is(spr_string_text(context, spr_operand(context, op, SPR_ENTRY_NAME)),
                         name))) {
            found = op;
            count++;
        }
    }
    if (count != 1) {
        spr_error(context, 0,
                  "the module has %s entry point of the model GLCompute or Kernel%s%s%s",
                  count ? "more than one" : "no", name ? " called '" : "", name ? name : "",
                  name ? "'" : "");
    }
    return count == 1 ? found : 0;
}

/* Also counts what may need a region, since a narrow address has few bits to spare for its number.
 */
static void specialize_module(spr_decoder *decoder)
{
    sprig_context *context = decoder->context;
    const sprig_run_options *options = decoder->program->options;
    uint64_t region_count = 2 * options->argument_count + 1;
    SPR_FOR_NESTED (context, op, decoder->module) {
        unsigned opcode = spr_opcode(context, op);
        uint32_t id = 0;
        region_count +=
            opcode == SPR_OP_GLOBAL_VARIABLE || spr_op_has(context, op, SPR_IS_VARIABLE);
        region_count += opcode == SPR_OP_FunctionCall ? spr_operands(context, op).count - 1 : 0;
        bool has_id =
            opcode == SPR_OP_SpecConstant &&
            spr_decoration_word(context, spr_attributes(context, op), SPR_Decoration_SpecId, &id);
        for (size_t index = 0; has_id && index < options->specialization_count; index++) {
            spr_type type = spr_op_type(context, op);
            uint64_t bits = options->specializations[index].bits;
            if (options->specializations[index].id == id) {
                spr_override_default(
                    spr_layout_defaults(&decoder->layout), op,
                    spr_number(context, type, type == SPR_TYPE_BOOL ? bits != 0 : bits));
            }
        }
    }
    uint32_t region_bits = spr_highest_bit(region_count) + 1;
    decoder->program->offset_bits =
        decoder->pointer_width == 32 ? 32 - region_bits : SPR_WIDE_OFFSET_BITS;
    if (region_bits > 64 - SPR_WIDE_OFFSET_BITS || options->argument_count > MOST_ARGUMENTS) {
        spr_refuse(decoder, "there are too many variables or arguments for the built-in device");
    }
}

static void apply_execution_mode(spr_decoder *decoder, spr_refs operands)
{
    spr_program *program = decoder->program;
    spr_refs parameters = spr_refs_after(operands, SPR_MODE_FIRST_PARAMETER);
    uint32_t first = spr_literal_value(decoder->context, spr_refs_at(parameters, 0));
    switch (spr_literal_value(decoder->context, operands.items[SPR_MODE_NUMBER])) {
    case SPR_ExecutionMode_LocalSize:
    case SPR_ExecutionMode_LocalSizeId:
        for (uint32_t axis = 0; axis < 3; axis++) {
            program->group_size[axis] =
                (uint32_t)spr_required_constant(decoder, spr_refs_at(parameters, axis));
        }
        break;
    case SPR_ExecutionMode_SubgroupSize:
        program->subgroup_size = first;
        break;
    case SPR_ExecutionMode_RoundingModeRTZ:
        decoder->truncated_widths |= (uint8_t)first;
        break;
    case SPR_ExecutionMode_DenormFlushToZero:
        decoder->flushed_widths |= (uint8_t)first;
        break;
    case SPR_ExecutionMode_RoundingModeRTPINTEL:
    case SPR_ExecutionMode_RoundingModeRTNINTEL:
        spr_refuse(decoder, "the built-in device lacks the execution modes that round up or down");
        break;
    default:
        break;
    }
}

/* A constant that is the WorkgroupSize built-in overrides the execution mode. */
static void apply_execution_modes(spr_decoder *decoder, spr_ref function)
{
    const sprig_context *context = decoder->context;
    spr_op fixed_size = 0;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, decoder->module)) {
        unsigned opcode = spr_opcode(context, op);
        uint32_t built_in = 0;
        if ((opcode == SPR_OP_ExecutionMode || opcode == SPR_OP_ExecutionModeId) &&
            spr_operand(context, op, SPR_MODE_FUNCTION) == function) {
            apply_execution_mode(decoder, spr_operands(context, op));
        } else if (spr_op_has(context, op, SPR_IS_CONSTANT) &&
                   spr_decoration_word(context, spr_attributes(context, op), SPR_Decoration_BuiltIn,
                                       &built_in) &&
                   built_in == SPR_BuiltIn_WorkgroupSize) {
            fixed_size = spr_symbol_ref(op);
        }
    }
    spr_decoded sizes = spr_value_of(decoder, fixed_size);
    for (uint32_t axis = 0; axis < sizes.count && axis < 3; axis++) {
        uint64_t size = 0;
        spr_is_constant_cell(decoder, sizes.cells[axis], &size);
        decoder->program->group_size[axis] = (uint32_t)size;
    }
}

static void settle_sizes(spr_decoder *decoder, spr_ref function)
{
    spr_program *program = decoder->program;
    const sprig_run_options *options = program->options;
    for (int axis = 0; axis < 3; axis++) {
        program->groups[axis] = options->groups[axis] ? options->groups[axis] : 1;
        program->group_size[axis] = options->group_size[axis] ? options->group_size[axis] : 1;
    }
    program->subgroup_size =
        options->subgroup_size ? options->subgroup_size : DEFAULT_SUBGROUP_SIZE;
    apply_execution_modes(decoder, function);
    const uint32_t *size = program->group_size;
    double invocations = (double)size[0] * size[1] * size[2];
    uint32_t lanes = decoder->layout.subgroup_size = program->subgroup_size;
    if (invocations < 1 || invocations > MOST_INVOCATIONS) {
        spr_refuse(decoder,
                   "a workgroup must have from 1 to %d invocations, but has %u by %u by %u",
                   MOST_INVOCATIONS, size[0], size[1], size[2]);
    } else if (lanes - 1 >= SPR_WAVE_LANES || (lanes & (lanes - 1))) {
        spr_refuse(decoder, "a subgroup's size must be a power of two up to %d, but is %u",
                   SPR_WAVE_LANES, lanes);
    } else if ((double)program->groups[0] * program->groups[1] * program->groups[2] > INT32_MAX) {
        spr_refuse(decoder, "there are too many workgroups for the built-in device");
    }
    program->invocation_count = size[0] * size[1] * size[2];
    program->wave_width =
        program->invocation_count < SPR_WAVE_LANES ? program->invocation_count : SPR_WAVE_LANES;
}

static uint32_t wave_count(const spr_program *program)
{
    return (program->invocation_count + SPR_WAVE_LANES - 1) / SPR_WAVE_LANES;
}

static uint64_t worker_bytes(const spr_program *program)
{
    uint64_t total = (uint64_t)program->initial_registers.count * sizeof(uint64_t) *
                     wave_count(program) * program->wave_width;
    for (uint32_t index = 0; index < program->regions.count && total <= MOST_WORKER_BYTES;
         index++) {
        const spr_region *region = &program->regions.items[index];
        total += region->sharing == SPR_SHARED_BY_ALL    ? 0
                 : region->sharing == SPR_SHARED_BY_NONE ? region->size * program->invocation_count
                                                         : region->size * (1 + sizeof(spr_history));
    }
    return total;
}

static bool decode_program(sprig_context *context, spr_pool *pool, spr_op module,
                           spr_program *program)
{
    spr_op entry = find_kernel(context, module, program->options->entry_point);
    if (!entry) {
        return false;
    }
    bool is_narrow = spr_operand(context, module, SPR_MODULE_ADDRESSING) ==
                     SPR_LITERAL(SPR_AddressingModel_Physical32);
    spr_decoder decoder = {
        .context = context,
        .pool = pool,
        .program = program,
        .layout = {context, pool, SPR_LAYOUT_NATURAL, .has_narrow_pointers = is_narrow},
        .module = module,
        .op = entry,
        .pointer_width = is_narrow ? 32 : 64,
    };
    spr_ref function = spr_operand(context, entry, SPR_ENTRY_FUNCTION);
    program->is_kernel =
        spr_operand(context, entry, SPR_ENTRY_MODEL) == SPR_LITERAL(SPR_ExecutionModel_Kernel);
    spr_start_values(&decoder);
    specialize_module(&decoder);
    settle_sizes(&decoder, function);
    if (decoder.has_failed) {
        return false;
    }
    spr_add_argument_regions(&decoder);
    spr_decode_functions(&decoder, spr_index(function));
    if (worker_bytes(program) > MOST_WORKER_BYTES) {
        decoder.op = entry;
        spr_refuse(&decoder, "one workgroup needs more than 2 GiB on the built-in device");
    }
    return !decoder.has_failed;
}

static void equip_region(const spr_program *program, spr_pool *pool, spr_region *region)
{
    bool is_private = region->sharing == SPR_SHARED_BY_NONE;
    bool may_race =
        program->checks && !is_private && !region->is_read_only && !region->has_only_readers;
    size_t granules = may_race ? (size_t)(region->size >> program->granule_bits) + 1 : 0;
    size_t size = region->sharing == SPR_SHARED_BY_ALL
                      ? 0
                      : (size_t)region->size * (is_private ? program->invocation_count : 1);
    spr_history *history =
        spr_pool_zeroed(pool, granules + size / sizeof *history + 1, sizeof *history);
    region->name = region->name ? region->name : "(unnamed)";
    region->history = may_race ? history : NULL;
    if (region->sharing != SPR_SHARED_BY_ALL) {
        region->bytes = (unsigned char *)(history + granules);
        region->stride = is_private ? region->size : 0;
        region->defined = program->checks ? spr_pool_zeroed(pool, size + 1, 1) : NULL;
    }
}

static void equip_worker(spr_worker *worker, spr_pool *pool)
{
    const spr_program *program = worker->program;
    uint32_t register_count = program->initial_registers.count;
    worker->regions =
        spr_pool_copy(pool, program->regions.items, program->regions.count * sizeof(spr_region));
    for (uint32_t index = 0; index < program->regions.count; index++) {
        equip_region(program, pool, &worker->regions[index]);
    }
    worker->subgroup_times =
        spr_pool_zeroed(pool, wave_count(program), SPR_WAVE_LANES * sizeof(uint32_t));
    worker->acquire_times =
        spr_pool_zeroed(pool, wave_count(program), SPR_WAVE_LANES * sizeof(uint32_t));
    worker->waves = spr_pool_zeroed(pool, wave_count(program), sizeof(spr_wave));
    for (spr_wave *wave = worker->waves; wave < worker->waves + wave_count(program); wave++) {
        uint64_t *next = wave->registers =
            spr_pool_resize(pool, NULL, register_count, program->wave_width * sizeof(uint64_t));
        for (uint32_t number = 0; number < register_count; number++) {
            for (uint32_t lane = 0; lane < program->wave_width; lane++) {
                *next++ = program->initial_registers.items[number];
            }
        }
        wave->undefined = spr_pool_zeroed(pool, register_count, sizeof(uint64_t));
        wave->undefined[SPR_UNDEFINED_REGISTER] = program->checks ? UINT64_MAX : 0;
    }
}

static void run_numbered_worker(void *workers, uint32_t index)
{
    spr_run_worker((spr_worker *)workers + index);
}

static uint32_t worker_count(const spr_program *program)
{
    const sprig_run_options *options = program->options;
    uint32_t count = program->groups[0] * program->groups[1] * program->groups[2];
    count = count < options->thread_count ? count : options->thread_count;
    count = count < MOST_WORKERS ? count : MOST_WORKERS;
    return options->spread && count && !program->checks && !program->prints ? count : 1;
}

sprig_status spr_interpret(sprig_context *context, spr_pool *pool, spr_op module,
                           const sprig_run_options *options)
{
    spr_program program = {options, .granule_bits = 2, .checks = !options->skips_checks};
    fenv_t host; /* It may round otherwise, flush denormals or trap. */
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    bool is_decoded = decode_program(context, pool, module, &program);
    fesetenv(&host);
    if (!is_decoded) {
        return SPRIG_ERROR_INVALID_INPUT;
    }
    spr_dispatch dispatch = {0};
    uint32_t count = worker_count(&program);
    spr_worker *workers = spr_pool_zeroed(pool, count, sizeof *workers);
    for (uint32_t index = 0; index < count; index++) {
        workers[index] = (spr_worker){&program, &dispatch};
        equip_worker(&workers[index], pool);
    }
    if (count > 1) {
        options->spread(options->user, run_numbered_worker, workers, count);
    } else {
        spr_run_worker(workers);
    }
    for (uint32_t index = 0; index < count; index++) {
        if (workers[index].fault.step) {
            spr_report_fault(context, &workers[index].fault);
            return SPRIG_ERROR_INVALID_INPUT;
        }
    }
    return workers->has_sink_failed ? SPRIG_ERROR_SINK : SPRIG_OK;
}

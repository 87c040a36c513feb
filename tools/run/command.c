/* `sprig run`: its options, and the choice of a device. */
#include "cli/input.h"
#include "cli/session.h"
#include "run.h"
#include "sprig/commands.h"

#include <stdlib.h>
#include <string.h>

typedef struct text_list {
    const char **items; /* Has room for every word of the command line. */
    size_t count;
} text_list;

typedef struct run_request {
    cli_parser parser;
    const char *module_name;
    const char *entry_name;
    text_list specializations, prints, saves, buffers;
    sprig_run_options builtin; /* Its target is that of every device. */
    bool lists_devices;
    run_job job;
} run_request;

void *run_allocate(size_t count, size_t size)
{
    void *block = calloc(count ? count : 1, size);
    if (!block) {
        RUN_ERROR("out of memory");
        exit(CLI_BAD_INPUT);
    }
    return block;
}

static bool add_to_list(const cli_option *option, const char *value)
{
    text_list *list = option->target;
    list->items[list->count++] = value;
    return !option->number || strchr(value, '=') ||
           RUN_ERROR("--%s takes %s, but got '%s'", option->name, option->value_name, value);
}

/* An axis that is left out gets 0. */
static bool set_sizes(const cli_option *option, const char *value)
{
    uint32_t *sizes = option->target;
    const char *rest = value;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t least = !option->number;
        uint64_t size = 0;
        size_t length = rest ? strcspn(rest, ",") : 0;
        if (rest &&
            (!parse_count(rest, length, &size) || size < least || (axis == 2 && rest[length]))) {
            return RUN_ERROR("--%s takes one to three %snumbers, but got '%s'", option->name,
                             least ? "positive " : "", value);
        }
        sizes[axis] = (uint32_t)size;
        rest = rest && rest[length] ? rest + length + 1 : NULL;
    }
    return true;
}

static bool set_most_steps(const cli_option *option, const char *value)
{
    uint64_t *steps = option->target;
    return (*value != '-' &&
            parse_number(value, strlen(value), (run_number_type){SPRIG_SHAPE_UNSIGNED, 8}, steps) &&
            *steps) ||
           RUN_ERROR("--%s takes a positive number, but got '%s'", option->name, value);
}

static bool set_subgroup_size(const cli_option *option, const char *value)
{
    uint64_t size = 0;
    bool is_valid =
        parse_count(value, strlen(value), &size) && size - 1 < 64 && (size & (size - 1)) == 0;
    *(uint32_t *)option->target = (uint32_t)size;
    return is_valid ||
           RUN_ERROR("--%s takes a power of two up to 64, but got '%s'", option->name, value);
}

static bool choose_entry_point(run_job *job, const char *name)
{
    const sprig_reflection *module = job->module;
    char choices[512] = "";
    size_t match_count = 0;
    for (size_t index = 0; index < module->entry_point_count; index++) {
        const sprig_entry_point *entry = &module->entry_points[index];
        if (!is_kernel(entry) && entry->model != SPRIG_ExecutionModel_GLCompute) {
            continue;
        }
        size_t used = strlen(choices);
        (void)snprintf(choices + used, sizeof choices - used, " '%s'", entry->name);
        if (!name || strcmp(name, entry->name) == 0) {
            job->entry = entry;
            match_count++;
        }
    }
    if (!*choices) {
        return RUN_ERROR("the module has no entry point of the model GLCompute or Kernel");
    }
    return match_count == 1 || RUN_ERROR("--entry must name one of the kernels:%s", choices);
}

static bool choose_results(const run_request *request)
{
    const run_job *job = &request->job;
    size_t count = request->prints.count + request->saves.count;
    for (size_t index = 0; index < count; index++) {
        bool is_print = index < request->prints.count;
        const char *word = is_print ? request->prints.items[index]
                                    : request->saves.items[index - request->prints.count];
        run_argument *argument = argument_called(job, word);
        if (!argument) {
            return false;
        }
        argument->is_printed |= is_print;
        argument->save_path = is_print ? argument->save_path : strchr(word, '=') + 1;
    }
    for (size_t index = 0; count == 0 && index < job->argument_count; index++) {
        const sprig_variable *variable = job->arguments[index].variable;
        job->arguments[index].is_printed =
            !variable->is_read_only && (variable->role == SPRIG_ROLE_STORAGE_BUFFER ||
                                        variable->role == SPRIG_ROLE_GLOBAL_MEMORY ||
                                        variable->role == SPRIG_ROLE_STORAGE_IMAGE ||
                                        variable->role == SPRIG_ROLE_STORAGE_TEXEL_BUFFER);
    }
    return true;
}

static bool specialize(run_job *job, const char *word)
{
    size_t length = strcspn(word, "=");
    const char *value = word + length + 1;
    for (size_t index = 0; index < job->module->spec_constant_count; index++) {
        const sprig_spec_constant *constant = &job->module->spec_constants[index];
        char id[16];
        (void)snprintf(id, sizeof id, "%u", constant->id);
        if (constant->id == SPRIG_ABSENT ||
            !(is_key(word, length, constant->name) || is_key(word, length, id))) {
            continue;
        }
        /* Vulkan takes a bool as 32 bits, and OpenCL as 8. */
        bool is_wide = constant->shape->kind == SPRIG_SHAPE_BOOL && !is_kernel(job->entry);
        run_number_type type = {constant->shape->kind,
                                is_wide ? 4 : (unsigned)constant->shape->size};
        run_specialization *made = job->specializations;
        while (made < job->specializations + job->specialization_count &&
               made->id != constant->id) {
            made++;
        }
        job->specialization_count += made == job->specializations + job->specialization_count;
        *made = (run_specialization){constant->id, type.size};
        if (type.size > sizeof made->bits ||
            !parse_number(value, strlen(value), type, &made->bits)) {
            return RUN_ERROR("--spec %s: the constant is of the type '%s'", word,
                             constant->shape->name);
        }
        return true;
    }
    return RUN_ERROR("the module has no specialization constant '%.*s'", (int)length, word);
}

/* Makes the given values the module's defaults and reflects it again, so that the lengths of arrays
 * and the size of a workgroup follow them. The driver gets the words that were written before. */
static bool apply_specializations(run_request *request, const cli_session *session, sprig_op module,
                                  sprig_reflection *reflection)
{
    sprig_context *context = session->context;
    run_job *job = &request->job;
    job->specializations =
        run_allocate(request->specializations.count, sizeof *job->specializations);
    for (size_t index = 0; index < request->specializations.count; index++) {
        if (!specialize(job, request->specializations.items[index])) {
            return false;
        }
    }
    if (job->specialization_count == 0) {
        return true;
    }
    sprig_builder *builder = sprig_builder_create(context);
    if (!builder) {
        return RUN_ERROR("out of memory");
    }
    for (sprig_op op = module; op.index; op = sprig_op_walk(context, module, op)) {
        uint32_t id = SPRIG_ABSENT;
        sprig_op_has_decoration(context, op, SPRIG_Decoration_SpecId, &id);
        for (size_t index = 0; index < job->specialization_count; index++) {
            const run_specialization *given = &job->specializations[index];
            if (given->id == id && sprig_op_opcode(context, op) == SPRIG_OP_SpecConstant) {
                sprig_type type = sprig_value_type(context, sprig_op_operand(context, op, 0));
                sprig_set_operand(builder, op, 0, sprig_bits(builder, type, given->bits));
            }
        }
    }
    return cli_succeeds(session, sprig_module_reflect(context, module, reflection)) &&
           choose_entry_point(job, request->entry_name);
}

static bool settle_group_size(run_job *job)
{
    const sprig_entry_point *entry = job->entry;
    bool has_own_size = entry->workgroup_size[0] || entry->workgroup_size[1];
    has_own_size |= entry->workgroup_size[2] || entry->workgroup_size_ids[0] != SPRIG_ABSENT;
    if (job->group_size[0] && (has_own_size || !is_kernel(entry))) {
        return RUN_ERROR("'%s' sets its own workgroup size, so --group-size cannot", entry->name);
    }
    for (int axis = 0; has_own_size && axis < 3; axis++) {
        job->group_size[axis] = entry->workgroup_size[axis];
        if (job->group_size[axis] == 0) {
            return RUN_ERROR("a workgroup's size cannot be 0");
        }
    }
    return true;
}

static void settle_dimensions(run_job *job, const uint32_t offset[3])
{
    job->dimension_count = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (job->groups[axis] || job->group_size[axis] || offset[axis]) {
            job->dimension_count = axis + 1;
        }
        job->groups[axis] += job->groups[axis] == 0;
    }
}

static bool prepare_arguments(run_request *request, sprig_context *context)
{
    run_job *job = &request->job;
    const cli_parser *parser = &request->parser;
    bool is_valid = find_arguments(job, context, request->buffers.count) &&
                    assign_data(job, parser->inputs + 1, parser->input_count - 1);
    for (size_t index = 0; is_valid && index < request->buffers.count; index++) {
        add_addressed_buffer(job, request->buffers.items[index]);
    }
    is_valid = is_valid && choose_results(request);
    for (size_t index = 0; is_valid && index < job->argument_count; index++) {
        is_valid = load_argument(job, &job->arguments[index]);
    }
    settle_dimensions(job, request->builtin.global_offset);
    return is_valid && settle_group_size(job);
}

static sprig_target driver_target(const run_request *request)
{
    sprig_target target = request->builtin.target;
    if (!target.environment && !is_kernel(request->job.entry)) {
        target.environment = "vulkan1.3";
    }
    return target;
}

/* Vulkan's rules wait for the choice of a device, since the built-in one does not need them. */
static bool compile(run_request *request, const cli_session *session, sprig_op module)
{
    run_job *job = &request->job;
    sprig_context *context = session->context;
    /* Older Vulkan drivers and layers refuse some of the names and languages that Slang writes. */
    sprig_write_options writing = {driver_target(request), .skips_validation = true,
                                   .strips_debug = !is_kernel(job->entry)};
    return cli_succeeds(session, sprig_binary_words(context, module, &writing, &job->words,
                                                    &job->word_count)) &&
           cli_succeeds(session, sprig_module_validate(context, module, &request->builtin.target));
}

#ifdef SPRIG_HAS_DRIVERS
static bool is_no_pointer(void *user, unsigned char *place,
                          run_number_type type) /* NOLINT(readability-non-const-parameter) */
{
    (void)user;
    (void)place;
    return type.kind != SPRIG_SHAPE_POINTER;
}

/* What the request has that only the built-in device takes, or NULL. */
static const char *builtin_only_part(const run_request *request)
{
    const run_job *job = &request->job;
    for (size_t index = 0; index < job->argument_count; index++) {
        const run_argument *argument = &job->arguments[index];
        if (argument->is_addressed || !visit_numbers(argument, is_no_pointer, NULL)) {
            return "buffer addresses";
        }
        if (argument->coordinate_count || argument->variable->role == SPRIG_ROLE_SAMPLER) {
            return "images and samplers";
        }
        if (argument->variable->descriptor_count != 1) {
            return "arrays of descriptors";
        }
    }
    const uint32_t *offset = request->builtin.global_offset;
    if (offset[0] || offset[1] || offset[2]) {
        return "--global-offset";
    }
    const char *printing = "NonSemantic.DebugPrintf";
    if (!job->device &&
        memmem(job->words, job->word_count * sizeof *job->words, printing, strlen(printing))) {
        return "debugPrintfEXT";
    }
    return request->builtin.most_steps      ? "--max-steps"
           : request->builtin.subgroup_size ? "--subgroup-size"
                                            : NULL;
}
#endif

static bool run_on_device(const run_request *request, const cli_session *session, sprig_op module)
{
    const run_job *job = &request->job;
    bool is_named = job->device && strcmp(job->device, "builtin") != 0;
#ifdef SPRIG_HAS_DRIVERS
    const char *part = is_named || !job->device ? builtin_only_part(request) : NULL;
    if (is_named && part) {
        return RUN_ERROR("only the built-in device takes %s", part);
    }
    if (is_named || (!job->device && !part &&
                     (is_kernel(job->entry) ? has_opencl_gpu(job) : has_vulkan_gpu(job)))) {
        /* A driver may do anything with a module that breaks its rules. */
        sprig_target target = driver_target(request);
        return cli_succeeds(session, sprig_module_validate(session->context, module, &target)) &&
               (is_kernel(job->entry) ? run_on_opencl(job) : run_on_vulkan(job));
    }
#else
    if (is_named) {
        return RUN_ERROR("there is no device '%s'; " DRIVERS_ADVICE, job->device);
    }
#endif
    return cli_succeeds(session, run_on_builtin(job, session->context, module, request->builtin));
}

/* Assembly that states no version takes the latest of the target's. */
static sprig_status load_module(const run_request *request, sprig_context *context,
                                const sprig_source *source, sprig_op *root)
{
    sprig_source input = *source;
    sprig_assemble_options assembling = {.environment = request->builtin.target.environment};
    sprig_status status = assembling.environment && sprig_source_is_assembly(source)
                              ? sprig_assembly_read(context, source, &assembling, &input)
                              : SPRIG_OK;
    return status == SPRIG_OK ? sprig_source_load(context, &input, NULL, root) : status;
}

static bool run_source(run_request *request, const cli_session *session, const sprig_source *source)
{
    sprig_context *context = session->context;
    run_job *job = &request->job;
    sprig_op module;
    sprig_reflection reflection;
    job->module = &reflection;
    bool has_run =
        cli_succeeds(session, load_module(request, context, source, &module)) &&
        cli_succeeds(session, sprig_module_find(context, module, request->module_name, &module)) &&
        cli_succeeds(session, sprig_module_reflect(context, module, &reflection)) &&
        choose_entry_point(job, request->entry_name) && compile(request, session, module) &&
        apply_specializations(request, session, module, &reflection) &&
        prepare_arguments(request, context) && run_on_device(request, session, module);
    for (size_t index = 0; index < job->argument_count; index++) {
        const run_argument *argument = &job->arguments[index];
        if (has_run && argument->is_printed) {
            print_argument(stdout, argument);
        }
        has_run = has_run && (!argument->save_path || save_argument(argument));
        free(argument->bytes);
    }
    free(job->arguments);
    free(job->specializations);
    job->module = NULL;
    return has_run;
}

static void add_options(run_request *request)
{
    cli_parser *parser = &request->parser;
    run_job *job = &request->job;
    cli_add_option(parser,
                   (cli_option){"groups", "X[,Y,Z]", "Run so many workgroups; by default, one",
                                set_sizes, job->groups});
    cli_add_option(parser,
                   (cli_option){"group-size", "X[,Y,Z]",
                                "The size of a workgroup, if an OpenCL kernel leaves it open",
                                set_sizes, job->group_size});
    cli_add_string(parser, "entry", "NAME", &request->entry_name, "Run this entry point");
    cli_add_string(parser, "module", "NAME", &request->module_name,
                   "Take the spirv.module with this name or number");
    cli_add_option(parser, (cli_option){"spec", "NAME=VALUE",
                                        "Set the specialization constant with this name or id",
                                        add_to_list, &request->specializations, true});
    cli_add_option(parser, (cli_option){"print", "NAME",
                                        "Print this argument; by default, all that can be written",
                                        add_to_list, &request->prints});
    cli_add_option(parser,
                   (cli_option){"save", "NAME=PATH",
                                "Save an argument: as NumPy's if PATH ends in .npy, else raw",
                                add_to_list, &request->saves, true});
    cli_add_string(parser, "device", "NAME", &job->device,
                   "Run on 'builtin', or on the first device whose name holds this text");
    cli_add_flag(parser, "list-devices", &request->lists_devices, "List the devices, and exit");
    cli_add_heading(parser, "For the built-in device");
    cli_add_option(parser,
                   (cli_option){"buffer", "NAME=DATA",
                                "Add a buffer whose NAME stands for its address in other data",
                                add_to_list, &request->buffers, true});
    cli_add_option(parser, (cli_option){"global-offset", "X[,Y,Z]", "Start the global ids here",
                                        set_sizes, request->builtin.global_offset, true});
    cli_add_flag(parser, "no-checks", &request->builtin.skips_checks,
                 "Check only bounds, and use all cores");
    cli_add_option(parser,
                   (cli_option){"subgroup-size", "N", "A power of two up to 64; by default, 32",
                                set_subgroup_size, &request->builtin.subgroup_size});
    cli_add_option(parser,
                   (cli_option){"max-steps", "N",
                                "Fail after so many instructions, added up over all invocations",
                                set_most_steps, &request->builtin.most_steps});
    cli_add_target_options(parser, &request->builtin.target);
}

static bool list_devices(void)
{
    (void)puts("Built in: builtin");
#ifdef SPRIG_HAS_DRIVERS
    unsigned vulkan_count = list_vulkan_devices();
    unsigned opencl_count = list_opencl_devices();
    (void)fputs(vulkan_count ? "" : "No Vulkan device: " VULKAN_ADVICE "\n", stdout);
    (void)fputs(opencl_count ? "" : "No OpenCL device: " OPENCL_ADVICE "\n", stdout);
#else
    (void)puts("No other device: " DRIVERS_ADVICE);
#endif
    return true;
}

static bool run_input(run_request *request)
{
    if (request->parser.input_count == 0) {
        cli_usage_error(&request->parser, "name an input file, or - for standard input");
    }
    cli_input input;
    cli_session session = {.errors = stderr};
    bool has_run = cli_input_open(&input, request->parser.inputs[0], stderr) &&
                   cli_session_start(&session) && run_source(request, &session, &input.source);
    cli_session_end(&session);
    cli_input_close(&input);
    return has_run;
}

int command_run(int argument_count, char **arguments)
{
    size_t room = (size_t)argument_count;
    const char **words = run_allocate(4 * room, sizeof *words);
    run_request request = {
        .parser =
            {"sprig run", "[OPTIONS] INPUT [[NAME=]DATA]...",
             "Run a compute kernel on a GPU or the built-in device, and print or save its buffers. "
             "Each buffer or parameter takes one DATA: a list such as 1,2.5,3, zeros[:COUNT], "
             "range[:COUNT], fill:COUNT:LIST, or @FILE, which is .npy, .csv, .txt or raw. An image "
             "takes a .npy file, or a shape ahead of its data, as in 8x8x4:zeros. A start such as "
             "i32: or f16: sets the type of the numbers.",
             "sprig run scale.mlir --groups 4 1,2,3,4\n"
             "sprig run saxpy.spv --groups 16 a=2 x=@x.npy y=zeros:1024 --save y=y.npy\n"},
        .specializations = {words},
        .prints = {words + room},
        .saves = {words + 2 * room},
        .buffers = {words + 3 * room},
    };
    add_options(&request);
    cli_parse(&request.parser, argument_count, arguments);
    bool has_succeeded = request.lists_devices ? list_devices() : run_input(&request);
    free(words);
    if (has_succeeded) {
        cli_exit_after_printing();
    }
    return CLI_BAD_INPUT;
}

/* sprig-run: runs a compute kernel on a Vulkan or OpenCL device. */
#include "cli/input.h"
#include "cli/session.h"
#include "run.h"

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
    text_list specializations, prints, saves;
    sprig_write_options writing;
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

static bool set_sizes(const cli_option *option, const char *value)
{
    uint32_t *sizes = option->target;
    const char *rest = value;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t size = 1;
        size_t length = rest ? strcspn(rest, ",") : 0;
        if (rest &&
            (!parse_count(rest, length, &size) || size == 0 || (axis == 2 && rest[length]))) {
            return RUN_ERROR("--%s takes one to three positive numbers, but got '%s'", option->name,
                             value);
        }
        sizes[axis] = (uint32_t)size;
        rest = rest && rest[length] ? rest + length + 1 : NULL;
    }
    return true;
}

static bool is_kernel(const sprig_entry_point *entry)
{
    return entry->model == SPRIG_ExecutionModel_Kernel;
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

/* A GLSL block may have no name of its own, and is then known by its member or its type. */
static void choose_label(run_argument *argument, size_t position)
{
    const sprig_variable *variable = argument->variable;
    const sprig_shape *shape = variable->shape;
    const char *name = variable->name;
    if (!*name && shape->kind == SPRIG_SHAPE_STRUCT && variable->role != SPRIG_ROLE_VALUE &&
        variable->role != SPRIG_ROLE_GLOBAL_MEMORY) {
        name = shape->count == 1 && *shape->members[0].name ? shape->members[0].name : shape->name;
        name = strcmp(name, "struct") == 0 ? "" : name;
    }
    if (*name) {
        (void)snprintf(argument->label, sizeof argument->label, "%s", name);
    } else {
        (void)snprintf(argument->label, sizeof argument->label, "%zu", position);
    }
}

static bool takes_numbers(const sprig_variable *variable, bool is_parameter)
{
    sprig_role role = variable->role;
    if (is_parameter) {
        return role == SPRIG_ROLE_GLOBAL_MEMORY || role == SPRIG_ROLE_WORKGROUP ||
               role == SPRIG_ROLE_VALUE;
    }
    return variable->descriptor_count == 1 &&
           (role == SPRIG_ROLE_STORAGE_BUFFER || role == SPRIG_ROLE_UNIFORM_BUFFER ||
            role == SPRIG_ROLE_PUSH_CONSTANTS);
}

static bool add_argument(run_job *job, const sprig_variable *variable)
{
    run_argument *argument = &job->arguments[job->argument_count];
    argument->variable = variable;
    choose_label(argument, job->argument_count++);
    return takes_numbers(variable, is_kernel(job->entry)) ||
           RUN_ERROR("only buffers and numbers can be passed, but '%s' is %s '%s'", argument->label,
                     variable->descriptor_count == 1 ? "of the type" : "an array of descriptors of",
                     variable->shape->name);
}

/* A lone entry point also takes the buffers that it does not use, so that a pass that removes the
 * last use of one does not change the command line. */
static bool find_arguments(run_job *job)
{
    const sprig_reflection *module = job->module;
    const sprig_entry_point *entry = job->entry;
    job->arguments =
        run_allocate(entry->parameter_count + module->variable_count, sizeof *job->arguments);
    bool is_valid = true;
    for (size_t index = 0; is_valid && index < entry->parameter_count; index++) {
        is_valid = add_argument(job, &entry->parameters[index]);
    }
    const sprig_variable *last = NULL;
    size_t use = 0;
    for (size_t index = 0; is_valid && !is_kernel(entry) && index < module->variable_count;
         index++) {
        const sprig_variable *variable = &module->variables[index];
        bool is_used = use < entry->use_count && entry->uses[use] == index;
        use += is_used;
        bool is_alias = last && last->set == variable->set && last->binding == variable->binding;
        bool is_wanted = takes_numbers(variable, false)
                             ? is_used || module->entry_point_count == 1
                             : is_used && variable->binding != SPRIG_ABSENT;
        if (is_wanted && !is_alias) {
            is_valid = add_argument(job, variable);
            last = variable;
        }
    }
    return is_valid;
}

static bool list_arguments(const run_job *job)
{
    for (size_t index = 0; index < job->argument_count; index++) {
        const run_argument *argument = &job->arguments[index];
        const sprig_variable *variable = argument->variable;
        const sprig_shape *shape = variable->shape;
        bool is_wrapper = shape->kind == SPRIG_SHAPE_STRUCT && shape->count == 1;
        (void)fputs("  ", stderr);
        cli_show_text(stderr, argument->label);
        (void)fprintf(stderr, ": %s, ", sprig_role_name(variable->role));
        cli_show_text(stderr, (is_wrapper ? shape->members[0].shape : shape)->name);
        if (variable->binding != SPRIG_ABSENT) {
            (void)fprintf(stderr, ", binding %u.%u", variable->set, variable->binding);
        }
        (void)fputc('\n', stderr);
    }
    return false;
}

static bool is_key(const char *key, size_t length, const char *text)
{
    return strlen(text) == length && memcmp(key, text, length) == 0;
}

/* `key` ends at an equals sign, if it has one. */
static run_argument *argument_called(const run_job *job, const char *key)
{
    size_t length = strcspn(key, "=");
    for (size_t index = 0; index < job->argument_count; index++) {
        run_argument *argument = &job->arguments[index];
        char position[24];
        char binding[24];
        (void)snprintf(position, sizeof position, "%zu", index);
        (void)snprintf(binding, sizeof binding, "%u.%u", argument->variable->set,
                       argument->variable->binding);
        if (is_key(key, length, argument->label) || is_key(key, length, position) ||
            is_key(key, length, binding)) {
            return argument;
        }
    }
    RUN_ERROR("'%s' has no argument '%.*s'%s", job->entry->name, (int)length, key,
              job->argument_count ? "; it takes:" : "");
    list_arguments(job);
    return NULL;
}

static bool is_named(const char *word)
{
    return word[strcspn(word, "=@")] == '=';
}

/* The words that name no argument go to those that no word names, in order. */
static bool assign_data(const run_job *job, char *const *words, size_t count)
{
    if (count != job->argument_count) {
        RUN_ERROR("'%s' takes %zu argument%s, but is given %zu%s", job->entry->name,
                  job->argument_count, job->argument_count == 1 ? "" : "s", count,
                  job->argument_count ? ":" : "");
        return list_arguments(job);
    }
    for (size_t index = 0; index < count; index++) {
        if (!is_named(words[index])) {
            continue;
        }
        run_argument *argument = argument_called(job, words[index]);
        if (!argument || argument->data) {
            return argument && RUN_ERROR("'%s' is given twice", argument->label);
        }
        argument->data = strchr(words[index], '=') + 1;
    }
    run_argument *next = job->arguments;
    for (size_t index = 0; index < count; index++) {
        if (!is_named(words[index])) {
            while (next->data) {
                next++;
            }
            next->data = words[index];
        }
    }
    return true;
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
                                        variable->role == SPRIG_ROLE_GLOBAL_MEMORY);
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

static bool prepare_arguments(run_request *request)
{
    run_job *job = &request->job;
    const cli_parser *parser = &request->parser;
    bool is_valid = find_arguments(job) &&
                    assign_data(job, parser->inputs + 1, parser->input_count - 1) &&
                    choose_results(request);
    for (size_t index = 0; is_valid && index < job->argument_count; index++) {
        is_valid = load_argument(&job->arguments[index]);
    }
    return is_valid && settle_group_size(job);
}

/* A driver may do anything with an invalid module, so a shader must obey Vulkan's rules too. */
static sprig_status compile(run_request *request, sprig_context *context, sprig_op module)
{
    sprig_write_options writing = request->writing;
    if (!writing.target.environment && !is_kernel(request->job.entry)) {
        writing.target.environment = "vulkan1.3";
    }
    return sprig_binary_words(context, module, &writing, &request->job.words,
                              &request->job.word_count);
}

static bool run_source(run_request *request, const cli_session *session, const sprig_source *source)
{
    sprig_context *context = session->context;
    run_job *job = &request->job;
    sprig_op module;
    sprig_reflection reflection;
    job->module = &reflection;
    bool has_run =
        cli_succeeds(session, sprig_source_load(context, source, NULL, &module)) &&
        cli_succeeds(session, sprig_module_find(context, module, request->module_name, &module)) &&
        cli_succeeds(session, sprig_module_reflect(context, module, &reflection)) &&
        choose_entry_point(job, request->entry_name) &&
        cli_succeeds(session, compile(request, context, module)) &&
        apply_specializations(request, session, module, &reflection) &&
        prepare_arguments(request) &&
        (is_kernel(job->entry) ? run_on_opencl(job) : run_on_vulkan(job));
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
                   "Take the first device whose name holds this text");
    cli_add_flag(parser, "list-devices", &request->lists_devices, "List the devices, and exit");
    cli_add_target_options(parser, &request->writing.target);
}

static bool list_devices(void)
{
    unsigned vulkan_count = list_vulkan_devices();
    unsigned opencl_count = list_opencl_devices();
    (void)fputs(vulkan_count ? "" : "No Vulkan device: " VULKAN_ADVICE "\n", stdout);
    (void)fputs(opencl_count ? "" : "No OpenCL device: " OPENCL_ADVICE "\n", stdout);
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

int main(int argument_count, char **arguments)
{
    cli_start("sprig");
    size_t room = (size_t)argument_count;
    const char **words = run_allocate(3 * room, sizeof *words);
    run_request request = {
        .parser =
            {"sprig run", "[OPTIONS] INPUT [[NAME=]DATA]...",
             "Run a compute kernel on a Vulkan or OpenCL device, and print or save its buffers. "
             "Each buffer or parameter takes one DATA: a list such as 1,2.5,3, zeros[:COUNT], "
             "range[:COUNT], fill:COUNT:LIST, or @FILE, which is raw or .npy. A start such as "
             "i32: or f16: sets the type of the numbers.",
             "sprig run scale.mlir --groups 4 1,2,3,4\n"
             "sprig run saxpy.spv --groups 16 a=2 x=@x.npy y=zeros:1024 --save y=y.npy\n"},
        .specializations = {words},
        .prints = {words + room},
        .saves = {words + 2 * room},
        .job.groups = {1, 1, 1},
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

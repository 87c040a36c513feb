/* `as`, `dis`, `opt` and `check`: one route from each input to its output, with different stops. */
#include "cli/batch.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/passes.h"
#include "cli/report.h"
#include "commands.h"
#include "edits.h"
#include "emit.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct conversion {
    cli_parser parser;
    cli_batch batch;
    const char *output_path;
    bool is_output_folder;
    const char *module_name;
    sprig_load_options loading;
    edit_requests edits;
    cli_passes passes;
    emit_settings emitting;
    sprig_assemble_options assembling;
    bool only_checks;
    bool shows_invalid;
    bool is_assembler;
} conversion;

static bool discard_output(void *user, const void *bytes, size_t size)
{
    (void)user;
    (void)bytes;
    (void)size;
    return true;
}

/* Text also goes through the writer, which alone knows what a binary cannot hold. */
static sprig_status check_module(const conversion *job, sprig_context *context,
                                 const sprig_source *input, sprig_op root)
{
    const sprig_write_options *writing = &job->emitting.writing;
    return sprig_source_is_binary(input)
               ? sprig_module_validate(context, root, &writing->target)
               : sprig_binary_write(context, root, writing, &(sprig_sink){discard_output});
}

static sprig_status load_input(const conversion *job, cli_session *session,
                               const sprig_source *input, sprig_op *root)
{
    sprig_load_options loading = job->loading;
    bool shows_invalid = job->shows_invalid && sprig_source_is_binary(input);
    /* Whatever is done with the whole input next applies the op rules itself. */
    loading.defers_verification = shows_invalid || !job->module_name;
    sprig_status status = sprig_source_load(session->context, input, &loading, root);
    if (status == SPRIG_OK && shows_invalid) {
        session->errors_are_warnings = true;
        status = sprig_op_verify(session->context, *root);
        status = status == SPRIG_ERROR_INVALID_INPUT ? SPRIG_OK : status;
        session->errors_are_warnings = false;
    }
    if (status == SPRIG_OK && job->module_name) {
        status = sprig_module_find(session->context, *root, job->module_name, root);
    }
    return status;
}

/* `as` and `dis` go between assembly and words directly, and so keep every id and the order. */
static bool keeps_words(const conversion *job, emit_form form, bool is_assembly,
                        const sprig_source *input)
{
    if (job->loading.strips_debug || job->module_name || !sprig_source_is_binary(input)) {
        return false;
    }
    return job->is_assembler ? is_assembly && form != EMIT_TEXT
                             : job->shows_invalid && form == EMIT_ASSEMBLY;
}

/* What `dis` shows of a binary that it could not write. Many inputs get only their errors. */
static void show_broken_binary(const conversion *job, cli_session *session,
                               const sprig_source *binary)
{
    emit_settings settings = job->emitting;
    settings.listing.error_word = session->error_word;
    if (job->shows_invalid && job->parser.input_count == 1 && session->error_word > 0) {
        settings.listing.has_raw_ids = true; /* The error names ids by their numbers. */
        emit_words(&settings, (emit_target){.form = EMIT_ASSEMBLY}, session, binary);
    }
}

static bool copy_words(const conversion *job, cli_session *session, const sprig_source *binary,
                       emit_target target)
{
    const sprig_write_options *writing = &job->emitting.writing;
    sprig_op root;
    if (job->is_assembler && !writing->skips_validation &&
        !(cli_succeeds(session, load_input(job, session, binary, &root)) &&
          cli_succeeds(session, check_module(job, session->context, binary, root)))) {
        return false;
    }
    bool is_written = emit_words(&job->emitting, target, session, binary);
    if (!is_written && !cli_output_is_standard(&(cli_output){.path = target.path})) {
        show_broken_binary(job, session, binary);
    }
    return is_written;
}

static bool convert_source(const conversion *job, cli_session *session, const cli_input *file,
                           emit_target target)
{
    sprig_source input = file->source;
    cli_timer timer;
    cli_timer_start(&timer);
    bool is_assembly = sprig_source_is_assembly(&input);
    if (is_assembly && !cli_succeeds(session, sprig_assembly_read(session->context, &file->source,
                                                                  &job->assembling, &input))) {
        return false;
    }
    if (keeps_words(job, target.form, is_assembly, &input)) {
        return copy_words(job, session, &input, target);
    }
    sprig_op root;
    if (!cli_succeeds(session, load_input(job, session, &input, &root))) {
        if (sprig_source_is_binary(&file->source)) {
            show_broken_binary(job, session, &input);
        }
        return false;
    }
    cli_input_set_aside(file);
    cli_timer_lap(&timer, "Input");
    if (job->only_checks) {
        return cli_succeeds(session, check_module(job, session->context, &input, root));
    }
    emit_settings settings = job->emitting;
    settings.printing.allows_invalid = job->shows_invalid && sprig_source_is_binary(&input);
    if (!make_edits(&job->edits, session, root) ||
        !cli_passes_run(&job->passes, session, root, &job->emitting.printing, &timer) ||
        !emit(&settings, target, session, root)) {
        return false;
    }
    cli_timer_lap(&timer, "Output");
    if (job->passes.is_timed) {
        cli_timer_report(&timer, session->errors);
    }
    return true;
}

static bool convert_file(const conversion *job, cli_session *session, const cli_input *file)
{
    const char *folder = job->is_output_folder ? job->output_path : NULL;
    emit_target target =
        emit_target_for(&job->emitting, folder ? NULL : job->output_path, &file->source);
    if (!folder) {
        return convert_source(job, session, file, target);
    }
    file_stem stem = stem_of(file->source.name);
    char *path = NULL;
    if (asprintf(&path, "%s%s%.*s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                 stem.length, stem.start, emit_extension(target.form)) < 0) {
        return cli_succeeds(session, SPRIG_ERROR_OUT_OF_MEMORY);
    }
    target.path = path;
    bool has_succeeded = convert_source(job, session, file, target);
    free(path);
    return has_succeeded;
}

static bool convert_input(void *user, size_t index, cli_session *session)
{
    const conversion *job = user;
    cli_input input;
    bool has_succeeded = cli_input_open(&input, job->parser.inputs[index], session->errors) &&
                         cli_session_start(session) && convert_file(job, session, &input);
    cli_input_close(&input);
    return has_succeeded;
}

static int compare_stems(const void *left_pointer, const void *right_pointer)
{
    const file_stem *left = left_pointer;
    const file_stem *right = right_pointer;
    return left->length != right->length ? left->length - right->length
                                         : memcmp(left->start, right->start, (size_t)left->length);
}

/* Otherwise the order in which threads finish would decide what the file holds. */
static void require_distinct_stems(const cli_parser *parser)
{
    size_t count = parser->input_count;
    file_stem *stems = calloc(count, sizeof *stems);
    if (!stems) {
        cli_error(stderr, "out of memory");
        exit(CLI_BAD_INPUT);
    }
    for (size_t index = 0; index < count; index++) {
        stems[index] = stem_of(parser->inputs[index]);
    }
    qsort(stems, count, sizeof *stems, compare_stems);
    size_t index = 1;
    while (index < count && compare_stems(&stems[index - 1], &stems[index]) != 0) {
        index++;
    }
    const char *first = index < count ? stems[index - 1].path : NULL;
    const char *second = index < count ? stems[index].path : NULL;
    free(stems);
    if (first) {
        cli_usage_error(parser, "the outputs of '%s' and '%s' would have one name", first, second);
    }
}

static void check_paths(conversion *job)
{
    const cli_parser *parser = &job->parser;
    const char *output = job->output_path;
    if (parser->input_count == 0) {
        cli_usage_error(parser, "name an input file, or - for standard input");
    }
    if (output && !*output) {
        cli_usage_error(parser, "-o needs a name");
    }
    struct stat status;
    job->is_output_folder =
        output && strcmp(output, "-") != 0 && stat(output, &status) == 0 && S_ISDIR(status.st_mode);
    if (output && !job->is_output_folder && !*cli_file_name(output)) {
        cli_usage_error(parser, "there is no folder '%s'", output);
    }
    if (parser->input_count > 1 && !job->only_checks && !job->is_output_folder) {
        cli_usage_error(parser, "with several inputs, -o must name a folder");
    }
    bool must_be_files = job->is_output_folder || parser->input_count > 1;
    for (size_t index = 0; must_be_files && index < parser->input_count; index++) {
        if (strcmp(parser->inputs[index], "-") == 0) {
            cli_usage_error(parser, "standard input cannot go with other inputs or a folder");
        }
    }
    if (job->is_output_folder) {
        require_distinct_stems(parser);
    }
}

static void add_common_options(conversion *job)
{
    cli_parser *parser = &job->parser;
    if (!job->only_checks) {
        cli_add_string(parser, "o", "PATH", &job->output_path,
                       "Write to this file, or into this folder, not to standard output");
        add_emit_option(parser, &job->emitting);
    }
    cli_add_batch_options(parser, &job->batch);
    cli_add_string(parser, "module", "NAME", &job->module_name,
                   "Take the spirv.module with this name or number");
}

static void add_strip_option(conversion *job)
{
    cli_add_flag(&job->parser, "strip-debug", &job->loading.strips_debug,
                 "Drop names, lines, source text and debug information");
}

static int run_conversion(conversion *job, int argument_count, char **arguments)
{
    cli_parse(&job->parser, argument_count, arguments);
    check_paths(job);
    job->emitting.writing.strips_debug = job->loading.strips_debug;
    job->loading.allows_late_counters = job->edits.strips_non_semantic;
    job->assembling.environment = job->emitting.writing.target.environment;
    job->assembling.overrides_version = job->is_assembler;
    job->batch.job_count = job->parser.input_count;
    job->batch.run = convert_input;
    job->batch.user = job;
    bool has_succeeded = cli_batch_run(&job->batch);
    cli_session_abandon(&job->passes.owner);
    free_edits(&job->edits);
    return has_succeeded ? CLI_SUCCESS : CLI_BAD_INPUT;
}

int command_as(int argument_count, char **arguments)
{
    conversion job = {
        .parser = {"sprig as", "[OPTIONS] INPUT... -o OUTPUT",
                   "Turn text or Khronos assembly into a valid binary. In text, ABI attributes are "
                   "lowered and a missing 'requires' is deduced. Assembly keeps its order.",
                   "sprig as kernel.mlir -o kernel.spv\n"
                   "sprig as --target-env vulkan1.1 --module=add kernels.mlir -o add.spv\n"
                   "sprig as --target-env spv1.3 shader.spvasm -o shader.h\n"
                   "sprig as -j -o out/ *.mlir\n"},
        .emitting = {.default_form = EMIT_BINARY, .validates_text = true},
        .is_assembler = true,
    };
    add_common_options(&job);
    add_strip_option(&job);
    cli_add_flag(&job.parser, "preserve-numeric-ids", &job.assembling.preserves_numeric_ids,
                 "In Khronos assembly, %7 is id 7 and not just a name");
    add_validation_options(&job.parser, &job.emitting);
    return run_conversion(&job, argument_count, arguments);
}

int command_dis(int argument_count, char **arguments)
{
    conversion job = {
        .parser =
            {"sprig dis", "[OPTIONS] INPUT...",
             "Turn a binary into text or Khronos assembly, with nothing lost. An invalid module is "
             "shown where it can be, with a warning; a broken one is listed up to its fault.",
             "sprig dis shader.spv\n"
             "sprig dis --strip-debug shader.spv -o shader.mlir\n"
             "sprig dis --emit=spvasm --raw-id shader.spv\n"
             "sprig dis -j -o text/ *.spv\n"},
        .emitting.default_form = EMIT_TEXT,
        .shows_invalid = true,
    };
    add_common_options(&job);
    add_strip_option(&job);
    cli_add_print_options(&job.parser, &job.emitting.printing);
    add_listing_options(&job.parser, &job.emitting);
    return run_conversion(&job, argument_count, arguments);
}

int command_check(int argument_count, char **arguments)
{
    conversion job = {
        .parser = {"sprig check", "[OPTIONS] INPUT...",
                   "Validate modules. Nothing is written, and a valid input gets no message.",
                   "sprig check kernel.mlir\n"
                   "sprig check --target-env vulkan1.2 --scalar-block-layout -j *.spv\n"},
        .emitting.writing.may_reshape = true,
        .only_checks = true,
    };
    add_common_options(&job);
    cli_add_target_options(&job.parser, &job.emitting.writing.target);
    return run_conversion(&job, argument_count, arguments);
}

int command_opt(int argument_count, char **arguments)
{
    conversion job = {
        .parser = {"sprig opt", "[PASSES] [OPTIONS] INPUT...",
                   "Run passes on text or a binary. A binary is validated before it is written.",
                   "sprig opt --inline --canonicalize --cse shader.spv -o small.spv\n"
                   "sprig opt --bind albedo=2.5 --rename-entry main=shade in.spv -o shade.h\n"
                   "sprig opt --spirv-update-vce kernel.mlir\n"
                   "sprig opt --canonicalize kernel.mlir -o kernel.spv\n"},
    };
    add_common_options(&job);
    cli_add_print_options(&job.parser, &job.emitting.printing);
    add_edit_options(&job.parser, &job.edits);
    cli_add_pass_options(&job.parser, &job.passes);
    add_validation_options(&job.parser, &job.emitting);
    return run_conversion(&job, argument_count, arguments);
}

/* What the fuzz targets share. Besides crashes, they catch a failure that says nothing, and output
 * that sprig cannot read back. */
#ifndef SPRIG_TESTS_FUZZING_H
#define SPRIG_TESTS_FUZZING_H

#include <sprig/sprig.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct fuzz_run {
    sprig_context *context;
    unsigned errors;
    char message[512];
} fuzz_run;

static inline void fuzz_note_diagnostic(void *user, const sprig_diagnostic *diagnostic)
{
    fuzz_run *run = user;
    if (diagnostic->severity == SPRIG_SEVERITY_ERROR) {
        run->errors++;
        (void)snprintf(run->message, sizeof run->message, "%s\n%.*s", diagnostic->message,
                       (int)diagnostic->line_length,
                       diagnostic->line_text ? diagnostic->line_text : "");
    }
}

static inline void fuzz_start(fuzz_run *run)
{
    *run = (fuzz_run){0};
    run->context =
        sprig_context_create(&(sprig_options){.on_diagnostic = fuzz_note_diagnostic, .user = run});
}

static inline void fuzz_require(const fuzz_run *run, bool holds, const char *claim)
{
    if (!holds) {
        (void)fprintf(stderr, "broken: %s: %s\n", claim, run->message);
        abort();
    }
}

static inline bool fuzz_succeeds(fuzz_run *run, sprig_status status)
{
    fuzz_require(run, status == SPRIG_OK || run->errors > 0, "a failure has a diagnostic");
    return status == SPRIG_OK;
}

static inline bool fuzz_load(fuzz_run *run, const void *bytes, size_t size,
                             sprig_load_options options, sprig_op *root)
{
    sprig_source source = {.name = "input", .bytes = bytes, .size = size};
    return fuzz_succeeds(run, sprig_source_load(run->context, &source, &options, root));
}

static inline void fuzz_print_and_parse(fuzz_run *run, sprig_op root, sprig_print_options options)
{
    const char *text = NULL;
    fuzz_require(run, sprig_text_string(run->context, root, &options, &text) == SPRIG_OK,
                 "verified IR prints");
    fuzz_run again;
    fuzz_start(&again);
    fuzz_require(
        &again,
        fuzz_load(&again, text, strlen(text), (sprig_load_options){.form = SPRIG_FORM_TEXT}, &root),
        "printed text parses");
    sprig_context_destroy(again.context);
}

/* Returns whether the module was valid. */
static inline bool fuzz_write_and_read(fuzz_run *run, sprig_op root)
{
    const uint32_t *words = NULL;
    size_t count = 0;
    if (!fuzz_succeeds(run, sprig_binary_words(run->context, root, NULL, &words, &count))) {
        return false;
    }
    fuzz_run again;
    fuzz_start(&again);
    fuzz_require(&again,
                 fuzz_load(&again, words, count * sizeof *words, (sprig_load_options){0}, &root),
                 "a written binary reads");
    sprig_context_destroy(again.context);
    return true;
}

#endif

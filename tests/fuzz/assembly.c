/* Assembles text, or takes a binary; then lists it, assembles the listing and compares the two. */
#include "fuzzing.h"

#include <sprig/assembly.h>

typedef struct gathered_text {
    char *bytes;
    size_t size;
} gathered_text;

static bool gather(void *user, const void *bytes, size_t size)
{
    gathered_text *text = user;
    char *larger = realloc(text->bytes, text->size + size);
    if (larger) {
        memcpy(larger + text->size, bytes, size);
        *text = (gathered_text){larger, text->size + size};
    }
    return larger != NULL;
}

static bool are_same_modules(fuzz_run *run, const sprig_source *before, const sprig_source *after)
{
    gathered_text hunks = {0};
    bool is_compared = fuzz_succeeds(
        run, sprig_binaries_diff(run->context, before, after, &(sprig_sink){gather, &hunks}));
    free(hunks.bytes);
    return is_compared && hunks.size == 0;
}

static bool is_valid_module(fuzz_run *run, const sprig_source *binary)
{
    sprig_op root;
    return fuzz_load(run, binary->bytes, binary->size, (sprig_load_options){0}, &root) &&
           fuzz_succeeds(run, sprig_module_validate(run->context, root, NULL));
}

/* In an invalid module, a type or an import may come after its use. A listing sees past that, and
 * an assembler does not. */
static void list_and_assemble(fuzz_run *run, const sprig_source *binary, size_t choices)
{
    bool is_valid = is_valid_module(run, binary);
    gathered_text text = {0};
    sprig_listing_options options = {
        .has_raw_ids = choices & 1, .has_offsets = choices & 2, .has_no_indent = choices & 4};
    bool is_listed = fuzz_succeeds(
        run, sprig_assembly_write(run->context, binary, &options, &(sprig_sink){gather, &text}));
    fuzz_require(run, is_listed || !is_valid, "a valid module is listed");

    sprig_source listing = {"listing", text.bytes, text.size};
    sprig_assemble_options assembling = {.preserves_numeric_ids = choices & 8};
    sprig_source again;
    bool is_same =
        fuzz_succeeds(run, sprig_assembly_read(run->context, &listing, &assembling, &again)) &&
        are_same_modules(run, binary, &again);
    fuzz_require(run, is_same || !is_valid, "the listing of a valid module assembles to it");
    free(text.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_run run;
    fuzz_start(&run);
    sprig_source source = {.name = "input", .bytes = data, .size = size};
    sprig_source binary = source;
    sprig_assemble_options options = {.preserves_numeric_ids = size & 1};
    if (sprig_source_is_binary(&source) ||
        fuzz_succeeds(&run, sprig_assembly_read(run.context, &source, &options, &binary))) {
        list_and_assemble(&run, &binary, size / sizeof(uint32_t));
    }
    sprig_context_destroy(run.context);
    return 0;
}

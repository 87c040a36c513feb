/* Assembles text, or takes a binary; then lists it, assembles the listing and compares the two. */
#include "fuzzing.h"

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

static void list_and_assemble(fuzz_run *run, const sprig_source *binary, size_t choices)
{
    gathered_text texts[3] = {0};
    sprig_listing_options options = {.has_raw_ids = true, .has_offsets = choices & 2};
    options.has_no_header = true;
    sprig_status status =
        sprig_assembly_write(run->context, binary, NULL, &(sprig_sink){gather, &texts[0]});
    if (fuzz_succeeds(run, status) && binary->size > 5 * sizeof(uint32_t)) {
        sprig_assembly_write(run->context, binary, &options, &(sprig_sink){gather, &texts[1]});
        sprig_source listing = {"listing", texts[1].bytes, texts[1].size};
        sprig_source again;
        /* It fails if a type or an import comes after its use, which only a listing can see past.
         */
        sprig_assemble_options keeping = {.preserves_numeric_ids = true};
        if (fuzz_succeeds(run, sprig_assembly_read(run->context, &listing, &keeping, &again))) {
            sprig_binaries_diff(run->context, binary, &again, &(sprig_sink){gather, &texts[2]});
        }
    }
    for (int index = 0; index < 3; index++) {
        free(texts[index].bytes);
    }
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
        sprig_op root;
        fuzz_load(&run, binary.bytes, binary.size, (sprig_load_options){0}, &root);
        list_and_assemble(&run, &binary, size);
    }
    sprig_context_destroy(run.context);
    return 0;
}

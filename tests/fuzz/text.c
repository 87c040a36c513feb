/* Parses text; then prints it and writes it. */
#include "fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_run run;
    fuzz_start(&run);
    sprig_op root;
    if (fuzz_load(&run, data, size, (sprig_load_options){.form = SPRIG_FORM_TEXT}, &root)) {
        const char *text = NULL;
        sprig_print_options options = {
            .is_generic = size & 1, .has_locations = size & 2, .is_for_people = size & 4};
        fuzz_succeeds(&run, sprig_text_string(run.context, root, &options, &text));
        fuzz_write_and_read(&run, root);
    }
    sprig_context_destroy(run.context);
    return 0;
}

/* Reads a binary and shows it, valid or not. A valid one must survive its text. */
#include "fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_run run;
    fuzz_start(&run);
    bool is_for_mlir = size % 16 == 0;
    sprig_load_options loading = {SPRIG_FORM_BINARY, .defers_verification = true,
                                  .is_for_mlir = is_for_mlir};
    sprig_print_options printing = {.is_for_people = !is_for_mlir, .allows_invalid = true};
    sprig_op root;
    if (fuzz_load(&run, data, size, loading, &root)) {
        const char *text = NULL;
        fuzz_succeeds(&run, sprig_text_string(run.context, root, &printing, &text));
        if (fuzz_succeeds(&run, sprig_module_validate(run.context, root, NULL))) {
            fuzz_print_and_parse(&run, root, printing);
        }
    }
    sprig_context_destroy(run.context);
    return 0;
}

/* Contexts share nothing, so two threads may each use one. ThreadSanitizer is the real judge. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <pthread.h>
#include <sprig/sprig.h>
#include <stdio.h>
#include <string.h>

typedef struct job {
    const sprig_source *source;
    sprig_context *context;
    const char *text; /* NULL if a step failed. */
} job;

static void *go_through_every_form(void *argument)
{
    job *work = argument;
    sprig_context *context = work->context = sprig_context_create(NULL);
    sprig_op root;
    const uint32_t *words = NULL;
    size_t count = 0;
    if (sprig_source_load(context, work->source, NULL, &root) != SPRIG_OK ||
        sprig_passes_run(context, root, "inline,canonicalize,cse,symbol-dce") != SPRIG_OK ||
        sprig_binary_words(context, root, NULL, &words, &count) != SPRIG_OK) {
        return NULL;
    }
    sprig_source binary = {"binary", words, count * sizeof *words};
    if (sprig_source_load(context, &binary, NULL, &root) == SPRIG_OK) {
        (void)sprig_text_string(context, root, NULL, &work->text);
    }
    return NULL;
}

static void two_threads_agree(void **state)
{
    (void)state;
    static char text[1 << 16];
    FILE *file = fopen("examples/sum.mlir", "rb");
    assert_non_null(file);
    sprig_source source = {"sum.mlir", text, fread(text, 1, sizeof text - 1, file)};
    assert_int_equal(fclose(file), 0);

    job jobs[2] = {{&source}, {&source}};
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, go_through_every_form, &jobs[0]), 0);
    go_through_every_form(&jobs[1]);
    assert_int_equal(pthread_join(other, NULL), 0);

    assert_non_null(jobs[0].text);
    assert_non_null(jobs[1].text);
    assert_non_null(strstr(jobs[0].text, "spirv.func"));
    assert_string_equal(jobs[0].text, jobs[1].text);
    sprig_context_destroy(jobs[0].context);
    sprig_context_destroy(jobs[1].context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(two_threads_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

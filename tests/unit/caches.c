/* The caches only save time: with all of them off, every output and message is the same. They are
 * the parser's for words and types, the printer's for ops and nodes, the verifier's for patterns
 * and the builder's for instructions. */
#define _POSIX_C_SOURCE 200809L
#include <sprig/sprig.h>

#include "ir/context.h"

#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

typedef void job_function(sprig_context *context, const sprig_sink *sink, const char *input);

static bool write_to_stream(void *stream, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, stream) == size;
}

static void write_diagnostic(void *stream, const sprig_diagnostic *diagnostic)
{
    assert_true(fprintf(stream, "%u:%u: %s\n", (unsigned)diagnostic->line,
                        (unsigned)diagnostic->column, diagnostic->message) > 0);
}

/* Returns how much the job wrote. */
static size_t assert_same_without_caches(job_function *job, const char *input)
{
    char *outputs[2] = {NULL};
    size_t sizes[2] = {0};
    for (int turn = 0; turn < 2; turn++) {
        FILE *stream = open_memstream(&outputs[turn], &sizes[turn]);
        sprig_context *context = sprig_context_create(
            &(sprig_options){.on_diagnostic = write_diagnostic, .user = stream});
        context->skips_caches = turn;
        job(context, &(sprig_sink){write_to_stream, stream}, input);
        sprig_context_destroy(context);
        assert_int_equal(fclose(stream), 0);
    }
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(outputs[0], outputs[1], sizes[0]);
    free(outputs[0]);
    free(outputs[1]);
    return sizes[0];
}

static void convert_text(sprig_context *context, const sprig_sink *sink, const char *text)
{
    sprig_op root;
    const uint32_t *words = NULL;
    size_t count = 0;
    if (sprig_text_parse(context, &(sprig_source){"case", text, strlen(text)}, &root)) {
        return;
    }
    assert_int_equal(sprig_text_print(context, root, NULL, sink), SPRIG_OK);
    assert_int_equal(
        sprig_text_print(context, root, &(sprig_print_options){.is_generic = true}, sink),
        SPRIG_OK);
    if (sprig_binary_words(context, root, NULL, &words, &count)) {
        return;
    }
    sprig_source binary = {"binary", words, count * sizeof *words};
    assert_true(sink->write(sink->user, binary.bytes, binary.size));
    assert_int_equal(sprig_binary_read(context, &binary, &root), SPRIG_OK);
    assert_int_equal(
        sprig_text_print(context, root, &(sprig_print_options){.is_for_people = true}, sink),
        SPRIG_OK);
}

static void the_text_of_every_test_converts_alike(void **state)
{
    (void)state;
    static char text[1 << 20];
    glob_t files;
    size_t written = 0;
    assert_int_equal(glob("tests/lit/*/*.mlir", 0, NULL, &files), 0);
    for (size_t index = 0; index < files.gl_pathc; index++) {
        FILE *file = fopen(files.gl_pathv[index], "rb");
        assert_non_null(file);
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        assert_int_equal(fclose(file), 0);
        for (char *part = text, *end = NULL; part; part = end ? end + 1 : NULL) {
            end = strstr(part, "\n// -----");
            if (end) {
                *end = '\0';
            }
            written += assert_same_without_caches(convert_text, part);
        }
    }
    globfree(&files);
    assert_true(written > 100000);
}

/* Each pair of letters in `recipe` picks the operands of a sum. Some do not fit. */
static void build_instructions(sprig_context *context, const sprig_sink *sink, const char *recipe)
{
    sprig_builder *b = sprig_builder_create(context);
    sprig_op module =
        sprig_build_module(b, SPRIG_AddressingModel_Logical, SPRIG_MemoryModel_GLSL450);
    sprig_build_function(b, "f", sprig_TypeVoid(b), SPRIG_NO_TYPES);
    sprig_type types[] = {sprig_TypeInt(b, 32, 0), sprig_TypeInt(b, 32, 1),
                          sprig_TypeVector(b, sprig_TypeInt(b, 32, 0), 2), sprig_TypeFloat(b, 32)};
    sprig_value values[SPR_COUNT(types)];
    for (size_t index = 0; index < SPR_COUNT(types); index++) {
        values[index] = sprig_Undef(b, types[index]);
    }
    for (; recipe[0] && recipe[1]; recipe += 2) {
        sprig_value *left = &values[recipe[0] - 'a'];
        sprig_value right = values[recipe[1] - 'a'];
        *left = sprig_IAdd(b, *left, right);
        sprig_Select(b, sprig_IEqual(b, *left, right), *left, *left);
    }
    sprig_build_end(b);
    if (sprig_builder_finish(b) == SPRIG_OK) {
        assert_int_equal(sprig_text_print(context, module, NULL, sink), SPRIG_OK);
    }
}

static void instructions_are_built_alike(void **state)
{
    (void)state;
    assert_true(assert_same_without_caches(build_instructions, "aaaabbabbaccccabaabb") > 1000);
    assert_true(assert_same_without_caches(build_instructions, "aaaaaaad") > 0);
    assert_true(assert_same_without_caches(build_instructions, "ccccca") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_text_of_every_test_converts_alike),
        cmocka_unit_test(instructions_are_built_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

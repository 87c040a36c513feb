/* The caches only save time: with all of them off, every output and message is the same. They are
 * the parser's for words and types, the printer's for ops and nodes, the verifier's for patterns
 * and the builder's for instructions. So do the quick paths of Khronos assembly. */
#define _POSIX_C_SOURCE 200809L
#include <sprig/assembly.h>
#include <sprig/sprig.h>

#include "ir/context.h"
#include "random.h"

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

/* Valid until the next call. */
static char *contents_of(const char *path)
{
    static char text[1 << 20];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    assert_int_equal(fclose(file), 0);
    return text;
}

static void the_text_of_every_test_converts_alike(void **state)
{
    (void)state;
    glob_t files;
    size_t written = 0;
    assert_int_equal(glob("tests/lit/*/*.mlir", 0, NULL, &files), 0);
    for (size_t index = 0; index < files.gl_pathc; index++) {
        char *text = contents_of(files.gl_pathv[index]);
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

/* Lists the words as they are, and again after one has changed. The text's length picks how. */
static void convert_assembly(sprig_context *context, const sprig_sink *sink, const char *text)
{
    uint64_t seed = strlen(text);
    uint64_t choices = next_random(&seed);
    sprig_assemble_options assembling = {.preserves_numeric_ids = choices & 1};
    sprig_listing_options listing = {choices & 2, choices & 4, choices & 8};
    sprig_source binary;
    if (sprig_assembly_read(context, &(sprig_source){"case", text, strlen(text)}, &assembling,
                            &binary)) {
        return;
    }
    assert_true(sink->write(sink->user, binary.bytes, binary.size));
    sprig_op root;
    sprig_binary_read(context, &binary, &root); /* Its errors point into the text. */
    sprig_assembly_write(context, &binary, &listing, sink);
    uint8_t *bytes = (uint8_t *)binary.bytes;
    size_t place = next_random(&seed) % binary.size;
    bytes[place] = (uint8_t)(choices & 16 ? bytes[place] ^ 1 << (choices >> 8 & 7) : 0);
    sprig_assembly_write(context, &binary, &listing, sink);
}

/* Puts something else in the place of one blank. The caller frees the result. */
static char *with_odd_blank(const char *text, uint64_t *seed)
{
    static const char *const fillers[] = {
        "\n",
        " ",
        "  ",
        "\t",
        "\r\n",
        "\r",
        "",
        ";\n",
        " ; %c = OpNop\n",
        "\n\n ",
        "\x01",
        "\xC2\xA0",
        " %new ",
        "\n%new\n",
        " %77 =\n",
        "\n= ",
        "=",
        " 0 ",
        "0 ",
        " !1 ",
        "\n!1 ",
        "\" ",
        "\\ ",
        " \"a;b\" ",
        " \"a b\" ",
        "|None ",
        "\n%a;b = OpLabel\n",
        " %b = OpUndef %c\n",
        " %a_name_that_is_longer_than_the_window_in_which_the_ends_of_tokens_are_found "};
    size_t length = strlen(text);
    size_t place = next_random(seed) % length;
    place += strcspn(text + place, " \n");
    const char *filler = fillers[next_random(seed) % SPR_COUNT(fillers)];
    size_t size = length + strlen(filler) + 1;
    char *result = malloc(size);
    assert_true(snprintf(result, size, "%.*s%s%s", (int)place, text, filler,
                         text + place + (place < length)) > 0);
    return result;
}

static void assembly_in_any_layout_converts_alike(void **state)
{
    (void)state;
    glob_t files;
    size_t written = 0;
    uint64_t seed = 1;
    assert_int_equal(glob("tests/lit/*/*.spvasm", 0, NULL, &files), 0);
    for (size_t index = 0; index < files.gl_pathc; index++) {
        const char *text = contents_of(files.gl_pathv[index]);
        written += assert_same_without_caches(convert_assembly, text);
        for (int round = 0; round < 200; round++) {
            char *edited = with_odd_blank(text, &seed);
            written += assert_same_without_caches(convert_assembly, edited);
            free(edited);
        }
    }
    globfree(&files);
    assert_true(written > 1000000);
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
        cmocka_unit_test(assembly_in_any_layout_converts_alike),
        cmocka_unit_test(instructions_are_built_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

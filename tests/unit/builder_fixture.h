/* What the tests of the builder start from. */
#ifndef SPRIG_TESTS_BUILDER_FIXTURE_H
#define SPRIG_TESTS_BUILDER_FIXTURE_H

#include "counted_heap.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <sprig/sprig.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An open function of a shader module, which takes an i32, an f32 and a bool. */
typedef struct fixture {
    counted_heap heap;
    char messages[4096];
    int error_count;
    sprig_context *context;
    sprig_builder *b;
    sprig_op module;
    sprig_type i32, f32;
    sprig_value function, n, x, flag;
} fixture;

static inline void keep_message(void *user, const sprig_diagnostic *diagnostic)
{
    fixture *f = user;
    size_t used = strlen(f->messages);
    f->error_count += diagnostic->severity == SPRIG_SEVERITY_ERROR;
    (void)snprintf(f->messages + used, sizeof f->messages - used, "%s\n", diagnostic->message);
}

static inline sprig_builder *start_limited(fixture *f, long allocations)
{
    *f = (fixture){.heap.allocations_left = allocations};
    f->context = sprig_context_create(&(sprig_options){reallocate_counting, keep_message, f});
    sprig_builder *b = f->b = sprig_builder_create(f->context);
    f->module = sprig_build_module(b, SPRIG_AddressingModel_Logical, SPRIG_MemoryModel_GLSL450);
    f->i32 = sprig_TypeInt(b, 32, 0);
    f->f32 = sprig_TypeFloat(b, 32);
    f->function = sprig_build_function(b, "subject", sprig_TypeVoid(b),
                                       SPRIG_TYPES(f->i32, f->f32, sprig_TypeBool(b)));
    f->n = sprig_build_parameter(b, 0);
    f->x = sprig_build_parameter(b, 1);
    f->flag = sprig_build_parameter(b, 2);
    return b;
}

static inline sprig_builder *start(fixture *f)
{
    return start_limited(f, -1);
}

static inline void stop(fixture *f)
{
    sprig_context_destroy(f->context);
    assert_int_equal(f->heap.live_bytes, 0);
}

/* Finishes, and checks that the module can be written. */
static inline const char *valid_text(fixture *f)
{
    const uint32_t *words = NULL;
    size_t count = 0;
    const char *text = NULL;
    if (sprig_builder_finish(f->b) ||
        sprig_binary_words(f->context, f->module, NULL, &words, &count) ||
        sprig_text_string(f->context, f->module, NULL, &text)) {
        fail_msg("%s", f->messages);
    }
    return text;
}

static inline void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part)) {
        fail_msg("expected \"%s\" in:\n%s", part, text);
    }
}

static inline sprig_op op_of(const fixture *f, sprig_value value)
{
    return sprig_value_op(f->context, value);
}

#endif

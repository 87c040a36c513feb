/* Seeded random uses of the builder, of which none may crash or leak. */
#include "builder_fixture.h"
#include "random.h"

/* Whatever the builder lets through must be written or refused, and nothing else. */
static void assert_settles(fixture *f)
{
    const uint32_t *words = NULL;
    size_t count = 0;
    const char *text = NULL;
    sprig_reflection reflection;
    sprig_status status = sprig_builder_finish(f->b);
    status = status ? status : sprig_text_string(f->context, f->module, NULL, &text);
    status = status ? status : sprig_module_reflect(f->context, f->module, &reflection);
    status = status ? status : sprig_binary_words(f->context, f->module, NULL, &words, &count);
    assert_int_equal(status, f->error_count ? SPRIG_ERROR_INVALID_INPUT : SPRIG_OK);
    stop(f);
}

static long rounds(long usual)
{
    const char *factor = getenv("SPRIG_TEST_EFFORT");
    return usual * (factor ? strtol(factor, NULL, 10) : 1);
}

static void any_instruction_with_any_operands_is_safe(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (long round = 0; round < rounds(20000); round++) {
        fixture f;
        sprig_builder *b = start(&f);
        sprig_type types[] = {{0}, {0}, f.i32, f.f32, sprig_TypeVector(b, f.f32, 4)};
        sprig_value pool[] = {
            f.n,
            f.x,
            f.flag,
            f.function,
            sprig_u32(b, 2),
            sprig_float(b, types[4], 1),
            sprig_literal(b, 0),
            sprig_literal(b, 1),
            sprig_literal(b, 32),
            sprig_string(b, "text"),
            sprig_type_as_value(f.i32),
            sprig_build_local(b, NULL, f.i32),
            sprig_op_value(f.context, sprig_op_first_child(f.context, op_of(&f, f.function))),
        };
        sprig_value operands[5];
        for (size_t index = 0; index < 5; index++) {
            operands[index] = pool[next_random(&seed) % (sizeof pool / sizeof *pool)];
        }
        const uint32_t starts[] = {0,    0,    0,    4100,    4400,    5000,
                                   5300, 5600, 6000, 1 << 16, 2 << 16, 5 << 16};
        uint32_t opcode = starts[next_random(&seed) % 12];
        opcode += next_random(&seed) % (opcode >> 16 ? 110 : 410);
        size_t count = next_random(&seed) % 5;
        sprig_value made = sprig_build(b, (sprig_opcode)opcode, types[next_random(&seed) % 5],
                                       (sprig_values){operands, count});
        if (sprig_value_as_type(f.context, made).id) {
            sprig_build_global(b, NULL, SPRIG_StorageClass_Private,
                               sprig_value_as_type(f.context, made));
        }
        sprig_build_end(b);
        assert_settles(&f);
    }
}

/* A random nest of constructs that the documentation allows. */
static void build_nest(fixture *f, uint64_t *seed, int depth, bool is_in_loop)
{
    sprig_builder *b = f->b;
    for (uint32_t count = next_random(seed) % 3; depth > 0 && count > 0; count--) {
        uint32_t kind = next_random(seed) % 4;
        uint32_t variant = next_random(seed);
        if (kind == 0) {
            sprig_build_if(b, f->flag);
            build_nest(f, seed, depth - 1, is_in_loop);
            if (variant & 1) {
                sprig_build_else(b);
                build_nest(f, seed, depth - 1, is_in_loop);
            }
        } else if (kind == 1) {
            sprig_build_switch(b, f->n);
            for (uint32_t arm = 0; arm < variant % 4; arm++) {
                arm == variant / 4 % 4 ? sprig_build_default(b) : sprig_build_case(b, arm);
                build_nest(f, seed, depth - 1, is_in_loop);
            }
        } else {
            kind == 2 ? sprig_build_loop(b) : (void)sprig_build_for(b, f->n, f->n, f->n);
            build_nest(f, seed, depth - 1, true);
            if (variant & 1) {
                sprig_build_continuing(b);
                sprig_build_while(b, f->flag);
            }
        }
        sprig_build_end(b);
    }
    uint32_t ending = next_random(seed) % 8;
    if (ending == 0) {
        sprig_Return(b);
    } else if (is_in_loop && ending < 3) {
        (ending == 1 ? sprig_build_break : sprig_build_continue)(b);
    } else if (is_in_loop && ending == 3) {
        sprig_build_while(b, f->flag);
    } else if (ending == 4) {
        sprig_Not(b, f->n);
    }
}

static void every_nest_of_constructs_is_valid(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (long round = 0; round < rounds(500); round++) {
        fixture f;
        start(&f);
        build_nest(&f, &seed, 4, false);
        sprig_build_end(f.b);
        valid_text(&f);
        stop(&f);
    }
}

static void any_edits_are_safe(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (long round = 0; round < rounds(5000); round++) {
        fixture f;
        sprig_builder *b = start(&f);
        build_nest(&f, &seed, 2, false);
        uint32_t limit =
            op_of(&f, sprig_build_global(b, NULL, SPRIG_StorageClass_Private, f.i32)).index + 3;
        sprig_build_end(b);
        for (uint32_t count = 1 + next_random(&seed) % 3; count > 0; count--) {
            sprig_op op = {next_random(&seed) % limit};
            sprig_op other = {next_random(&seed) % limit};
            sprig_value value = sprig_op_value(f.context, other);
            uint32_t kind = next_random(&seed) % 6;
            if (kind == 0) {
                sprig_erase(b, op);
            } else if (kind == 1) {
                sprig_replace(b, op, value);
            } else if (kind == 2) {
                sprig_set_operand(b, op, next_random(&seed) % 3, value);
            } else {
                (kind == 3 ? sprig_builder_at_end : sprig_builder_before)(b, other);
                kind == 5 ? build_nest(&f, &seed, 1, false) : sprig_move(b, op);
            }
        }
        assert_settles(&f);
    }
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    sprig_status status = SPRIG_ERROR_OUT_OF_MEMORY;
    for (long allowed = 0; status == SPRIG_ERROR_OUT_OF_MEMORY; allowed++) {
        fixture f;
        uint64_t seed = 5;
        sprig_reflection reflection;
        sprig_builder *b = start_limited(&f, allowed);
        sprig_build_buffer(b, NULL, 0, 0, sprig_TypeRuntimeArray(b, f.f32));
        build_nest(&f, &seed, 3, false);
        sprig_build_end(b);
        status = sprig_builder_finish(b);
        status = status ? status : sprig_module_reflect(f.context, f.module, &reflection);
        assert_int_equal(status,
                         f.heap.allocations_left < 0 ? SPRIG_ERROR_OUT_OF_MEMORY : SPRIG_OK);
        stop(&f);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_instruction_with_any_operands_is_safe),
        cmocka_unit_test(every_nest_of_constructs_is_valid),
        cmocka_unit_test(any_edits_are_safe),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

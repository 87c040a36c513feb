/* The builder and the editing functions, through the public API alone. */
#include "builder_fixture.h"

#include <math.h>

static void assert_refused(fixture *f, const char *message)
{
    sprig_build_end(f->b);
    assert_int_equal(sprig_builder_finish(f->b), SPRIG_ERROR_INVALID_INPUT);
    assert_int_equal(f->error_count, 1);
    assert_holds(f->messages, message);
    stop(f);
}

static void assert_type(fixture *f, sprig_value value, const char *text)
{
    assert_string_equal(f->messages, "");
    assert_string_equal(sprig_type_text(f->context, sprig_value_type(f->context, value)), text);
}

static void types_and_constants_deduplicate(void **state)
{
    (void)state;
    fixture f;
    sprig_builder *b = start(&f);
    sprig_type pair = sprig_TypeVector(b, f.f32, 2);
    assert_int_equal(pair.id, sprig_TypeVector(b, sprig_TypeFloat(b, 32), 2).id);
    assert_int_not_equal(f.i32.id, sprig_TypeInt(b, 32, 1).id);
    assert_int_equal(sprig_u32(b, UINT32_MAX).id, sprig_integer(b, f.i32, -1).id);
    assert_int_equal(sprig_f32(b, 0.1F).id, sprig_float(b, f.f32, 0.1).id);
    assert_int_not_equal(sprig_f32(b, 0.0F).id, sprig_f32(b, -0.0F).id);
    sprig_value two = sprig_f32(b, 2);
    assert_int_equal(sprig_float(b, pair, 2).id,
                     sprig_ConstantComposite(b, pair, SPRIG_VALUES(two, two)).id);
    sprig_value first = sprig_FAdd(b, f.x, two);
    sprig_value second = sprig_FMul(b, f.x, two);
    assert_int_equal(sprig_op_operand(f.context, op_of(&f, first), 1).id,
                     sprig_op_operand(f.context, op_of(&f, second), 1).id);
    stop(&f);
}

static void floats_round_to_nearest_even(void **state)
{
    (void)state;
    static const struct {
        double value;
        uint64_t half;
    } rows[] = {
        {1, 0x3C00},           {1 + 0x1p-11, 0x3C00},
        {1 + 0x3p-11, 0x3C02}, {1 + 0x1.00001p-11, 0x3C01},
        {65519, 0x7BFF},       {65520, 0x7C00},
        {0x1p-24, 1},          {0x1p-25, 0},
        {0x1.1p-25, 1},        {-0.0, 0x8000},
        {0x1.FFFp-15, 0x400},  {1e300, 0x7C00},
        {-INFINITY, 0xFC00},   {NAN, 0x7E00},
        {5e-324, 0},
    };
    fixture f;
    sprig_builder *b = start(&f);
    for (size_t index = 0; index < sizeof rows / sizeof *rows; index++) {
        uint64_t bits = 0;
        sprig_value half = sprig_float(b, sprig_TypeFloat(b, 16), rows[index].value);
        assert_true(sprig_value_bits(f.context, half, &bits));
        assert_int_equal(bits, rows[index].half);
        assert_int_equal(sprig_float(b, f.f32, rows[index].value / 3).id,
                         sprig_f32(b, (float)(rows[index].value / 3)).id);
    }
    stop(&f);
}

static void volatile_reads_are_not_removable(void **state)
{
    (void)state;
    fixture f;
    sprig_builder *b = start(&f);
    sprig_type type = sprig_TypeImage(b, f.f32, SPRIG_Dim_1D, 0, 0, 0, 2, SPRIG_ImageFormat_R32f);
    sprig_value image = sprig_Undef(b, type);
    sprig_type texel = sprig_TypeVector(b, f.f32, 4);
    sprig_value plain = sprig_ImageRead(b, texel, image, f.n);
    sprig_value kept =
        sprig_build_with_words(b, SPRIG_OP_ImageRead, texel, SPRIG_VALUES(image, f.n),
                               SPRIG_WORDS(SPRIG_ImageOperands_VolatileTexel));
    assert_true(sprig_op_is_removable(f.context, op_of(&f, plain)));
    assert_false(sprig_op_is_removable(f.context, op_of(&f, kept)));
    stop(&f);
}

static void result_types_are_inferred(void **state)
{
    (void)state;
    fixture f;
    sprig_builder *b = start(&f);
    sprig_type triple = sprig_TypeVector(b, f.f32, 3);
    sprig_value v2 = sprig_float(b, sprig_TypeVector(b, f.f32, 2), 1);
    sprig_value v3 = sprig_float(b, triple, 1);
    sprig_value matrix = sprig_OuterProduct(b, v3, v2);
    sprig_value turned = sprig_Transpose(b, matrix);
    assert_type(&f, matrix, "!spirv.matrix<2 x vector<3xf32>>");
    assert_type(&f, turned, "!spirv.matrix<3 x vector<2xf32>>");
    assert_type(&f, sprig_MatrixTimesMatrix(b, matrix, turned), "!spirv.matrix<3 x vector<3xf32>>");
    assert_type(&f, sprig_MatrixTimesVector(b, matrix, v2), "vector<3xf32>");
    assert_type(&f, sprig_VectorTimesMatrix(b, v3, matrix), "vector<2xf32>");
    assert_type(&f, sprig_Dot(b, v3, v3), "f32");
    assert_type(&f, sprig_GL_Length(b, f.x), "f32");
    assert_type(&f, sprig_FOrdLessThan(b, v3, v3), "vector<3xi1>");
    assert_type(&f, sprig_Select(b, f.flag, f.x, f.x), "f32");
    assert_type(&f, sprig_VectorShuffle(b, v2, v3, SPRIG_WORDS(0, 4, 2, UINT32_MAX)),
                "vector<4xf32>");
    assert_type(&f, sprig_CompositeExtract(b, matrix, SPRIG_WORDS(1, 2)), "f32");
    assert_type(&f, sprig_CompositeInsert(b, f.x, v3, SPRIG_WORDS(1)), "vector<3xf32>");
    assert_type(&f, sprig_IAddCarry(b, f.n, f.n), "!spirv.struct<(i32, i32)>");
    sprig_type record = sprig_TypeStruct(b, SPRIG_TYPES(f.i32, sprig_TypeRuntimeArray(b, triple)));
    sprig_value buffer = sprig_build_buffer(b, "data", 0, 0, record);
    sprig_value counter = sprig_AccessChain(b, buffer, SPRIG_VALUES(sprig_u32(b, 0)));
    assert_type(&f, sprig_AccessChain(b, buffer, SPRIG_VALUES(sprig_u32(b, 1), f.n, f.n)),
                "!spirv.ptr<f32, StorageBuffer>");
    assert_type(&f, sprig_AtomicLoad(b, counter, SPRIG_Scope_Device, 0), "i32");
    assert_type(&f, sprig_AtomicIAdd(b, counter, SPRIG_Scope_Device, 0, f.n), "i32");
    assert_type(&f, sprig_GroupNonUniformBallot(b, SPRIG_Scope_Subgroup, f.flag), "vector<4xi32>");
    assert_type(
        &f, sprig_GroupNonUniformFAdd(b, SPRIG_Scope_Subgroup, SPRIG_GroupOperation_Reduce, f.x),
        "f32");
    sprig_build_end(b);
    assert_holds(valid_text(&f), "(i32 [0], !spirv.rtarray<vector<3xf32>, stride=16> [16])");
    stop(&f);
}

static const char *text_of_kernel(fixture *f, uint32_t version)
{
    sprig_builder *b = start(f);
    sprig_build_end(b);
    sprig_type wide = sprig_TypeFloat(b, 64);
    sprig_value used = sprig_build_buffer(b, "used", 0, 0, wide);
    sprig_build_buffer(b, "unused", 0, 1, f->i32);
    sprig_value helper = sprig_build_function(b, "helper", f->i32, SPRIG_NO_TYPES);
    sprig_value index = sprig_build_built_in(b, SPRIG_BuiltIn_LocalInvocationIndex, f->i32);
    assert_int_equal(index.id,
                     sprig_build_built_in(b, SPRIG_BuiltIn_LocalInvocationIndex, f->i32).id);
    sprig_ReturnValue(b, sprig_Load(b, index));
    sprig_build_end(b);
    sprig_value kernel = sprig_build_function(b, "main", sprig_TypeVoid(b), SPRIG_NO_TYPES);
    sprig_value number = sprig_ConvertUToF(b, wide, sprig_FunctionCall(b, helper, SPRIG_NO_VALUES));
    sprig_Store(b, sprig_AccessChain(b, used, SPRIG_VALUES(sprig_u32(b, 0))), number);
    sprig_build_end(b);
    sprig_build_entry_point(b, SPRIG_ExecutionModel_GLCompute, kernel);
    sprig_build_execution_mode(b, kernel, SPRIG_ExecutionMode_LocalSize, SPRIG_WORDS(8, 1, 1));
    sprig_require_version(b, version);
    if (version > 0) {
        sprig_require_capability(b, SPRIG_Capability_Int8);
        sprig_require_extension(b, "SPV_KHR_shader_clock");
    }
    return valid_text(f);
}

static void requirements_and_interfaces_are_deduced(void **state)
{
    (void)state;
    fixture f;
    const char *text = text_of_kernel(&f, 0);
    assert_holds(text, "vce<v1.0, [Float64, Shader], [SPV_KHR_storage_buffer_storage_class]>");
    assert_holds(text, "@main, @LocalInvocationIndex\n");
    stop(&f);
    text = text_of_kernel(&f, 4);
    assert_holds(text, "vce<v1.4, [Int8, Float64, Shader], [SPV_KHR_shader_clock]>");
    assert_holds(text, "@main, @LocalInvocationIndex, @used\n");
    stop(&f);
}

static void symbols_need_no_unique_names(void **state)
{
    (void)state;
    fixture f;
    sprig_builder *b = start(&f);
    sprig_value twin = sprig_build_global(b, "subject", SPRIG_StorageClass_Private, f.i32);
    sprig_value size = sprig_build_spec_constant(b, NULL, 3, sprig_u32(b, 4));
    sprig_value doubled =
        sprig_SpecConstantOp_with(b, f.i32, SPRIG_OP_IAdd, SPRIG_VALUES(size, size));
    sprig_build_local(b, "room", sprig_TypeArray(b, f.f32, doubled));
    sprig_Store(b, twin, doubled);
    sprig_FunctionCall(b, sprig_build_import(b, "outside", sprig_TypeVoid(b), SPRIG_TYPES(f.i32)),
                       SPRIG_VALUES(size));
    sprig_build_end(b);
    const char *text = valid_text(&f);
    assert_string_equal(sprig_op_debug_name(f.context, op_of(&f, twin)), "subject");
    assert_null(sprig_op_debug_name(f.context, op_of(&f, size)));
    uint64_t operation = 0;
    sprig_value_bits(f.context, sprig_op_operand(f.context, op_of(&f, doubled), 0), &operation);
    assert_int_equal(operation, SPRIG_OP_IAdd);
    sprig_op again;
    assert_int_equal(
        sprig_text_parse(f.context, &(sprig_source){"again", text, strlen(text)}, &again),
        SPRIG_OK);
    stop(&f);
}

static void a_global_may_start_as_a_table(void **state)
{
    (void)state;
    fixture f;
    sprig_builder *b = start(&f);
    sprig_type entry = sprig_TypeStruct(b, SPRIG_TYPES(f.i32, f.f32));
    entry = sprig_type_named(b, sprig_type_named(b, entry, 1, "weight"), SPRIG_WHOLE_TYPE, "Entry");
    sprig_type type = sprig_TypeArray(b, entry, sprig_u32(b, 2));
    sprig_value first =
        sprig_ConstantComposite(b, entry, SPRIG_VALUES(sprig_u32(b, 5), sprig_f32(b, 2)));
    sprig_value table = sprig_build_global(b, "table", SPRIG_StorageClass_Private, type);
    sprig_set_initializer(
        b, table,
        sprig_ConstantComposite(b, type, SPRIG_VALUES(first, sprig_ConstantNull(b, entry))));
    assert_type(&f, sprig_Load(b, sprig_AccessChain(b, table, SPRIG_VALUES(f.n, sprig_u32(b, 1)))),
                "f32");
    sprig_build_end(b);
    assert_holds(valid_text(&f), "@table initializer([[5 : i32, 2.0");
    sprig_reflection module;
    assert_int_equal(sprig_module_reflect(f.context, f.module, &module), SPRIG_OK);
    assert_string_equal(module.variables[0].shape->name, "Entry[2]");
    assert_string_equal(module.structs[0]->members[1].name, "weight");
    stop(&f);
}

static void members_are_annotated_at_once(void **state)
{
    (void)state;
    fixture f;
    sprig_builder *b = start(&f);
    sprig_type plain = sprig_TypeStruct(b, SPRIG_TYPES(f.i32, f.f32, f.f32));
    const char *names[] = {"count", NULL, "weight", "one too many"};
    sprig_type at_once = sprig_members_decorated(b, sprig_members_named(b, plain, names, 3),
                                                 SPRIG_Decoration_Offset, SPRIG_WORDS(0, 8, 16));
    sprig_type in_turn = sprig_type_named(b, sprig_type_named(b, plain, 0, "count"), 2, "weight");
    for (uint32_t member = 0; member < 3; member++) {
        in_turn = sprig_type_decorated(b, in_turn, member, SPRIG_Decoration_Offset,
                                       SPRIG_WORDS(8 * member));
    }
    assert_int_equal(at_once.id, in_turn.id);
    assert_type(&f, sprig_Undef(b, at_once),
                "!spirv.struct<(count: i32 [0], f32 [8], weight: f32 [16])>");
    assert_type(
        &f,
        sprig_Undef(b, sprig_members_decorated(b, plain, SPRIG_Decoration_Flat, SPRIG_NO_WORDS)),
        "!spirv.struct<(i32 [Flat], f32 [Flat], f32 [Flat])>");
    sprig_members_named(b, plain, names, 4);
    assert_refused(&f, "has no member 3");
}

static void own_blocks_take_arguments(void **state)
{
    (void)state;
    fixture f;
    sprig_builder *b = start(&f);
    sprig_build_end(b);
    f.module = sprig_build_module(b, SPRIG_AddressingModel_Physical64, SPRIG_MemoryModel_OpenCL);
    sprig_build_function(b, "count", f.i32, SPRIG_TYPES(f.i32));
    sprig_op done = sprig_build_block(b, SPRIG_NO_TYPES);
    sprig_op again = sprig_build_block(b, SPRIG_TYPES(f.i32));
    sprig_value target = sprig_op_value(f.context, again);
    sprig_Branch_with(b, target, SPRIG_VALUES(sprig_u32(b, 1)));
    sprig_builder_at_end(b, again);
    sprig_value power = sprig_op_value(f.context, sprig_op_first_child(f.context, again));
    sprig_value next = sprig_IAdd(b, power, power);
    sprig_BranchConditional_with(b, sprig_ULessThan(b, next, sprig_build_parameter(b, 0)),
                                 SPRIG_VALUES(target, next, sprig_op_value(f.context, done)));
    sprig_builder_at_end(b, done);
    sprig_ReturnValue(b, sprig_CL_clz(b, next));
    sprig_build_end(b);
    assert_holds(valid_text(&f), "spirv.BranchConditional %2, ^bb1(%1 : i32), ^bb2");
    stop(&f);
}

static void a_function_may_end_in_arms_that_all_return(void **state)
{
    (void)state;
    fixture f;
    sprig_builder *b = start(&f);
    sprig_build_end(b);
    sprig_build_function(b, "pick", f.i32, SPRIG_TYPES(sprig_TypeBool(b)));
    sprig_build_if(b, sprig_build_parameter(b, 0));
    sprig_build_control(b, SPRIG_SelectionControl_Flatten, SPRIG_NO_WORDS);
    sprig_ReturnValue(b, sprig_u32(b, 1));
    sprig_build_else(b);
    sprig_ReturnValue(b, sprig_u32(b, 2));
    sprig_build_end(b);
    sprig_build_end(b);
    const char *text = valid_text(&f);
    assert_holds(text, "control(Flatten)");
    assert_holds(text, "spirv.Unreachable");
    stop(&f);
}

#define REFUSED(message, ...)        \
    do {                             \
        b = start(&f);               \
        __VA_ARGS__;                 \
        assert_refused(&f, message); \
    } while (0)

static void misuse_of_operands_is_reported_once(void **state)
{
    (void)state;
    fixture f;
    sprig_builder *b = NULL;
    REFUSED("cannot build 'spirv.IAdd': a value is missing", sprig_IAdd(b, f.n, (sprig_value){0}));
    REFUSED("none of this context's", sprig_IAdd(b, f.n, (sprig_value){12345}));
    REFUSED("compiled from line 7 of \"jit.c\"", sprig_builder_set_line(b, "jit.c", 7),
            sprig_IAdd(b, f.n, f.x));
    REFUSED("no result type follows from the operands ('f32')", sprig_Load(b, f.x));
    REFUSED("it needs a result type",
            sprig_build(b, SPRIG_OP_Bitcast, SPRIG_INFER, SPRIG_VALUES(f.x)));
    REFUSED("it lacks an operand", sprig_build(b, SPRIG_OP_IAdd, f.i32, SPRIG_VALUES(f.n)));
    REFUSED("must be an id", sprig_IAdd(b, f.n, sprig_literal(b, 1)));
    REFUSED("is not the opcode of one", sprig_build(b, SPRIG_OP_LOOP, f.i32, SPRIG_NO_VALUES));
    REFUSED("another function", sprig_build(b, SPRIG_OP_Phi, f.i32, SPRIG_NO_VALUES));
    REFUSED("is NULL", sprig_build(b, SPRIG_OP_IAdd, f.i32, (sprig_values){NULL, 2}));
    REFUSED("which is no StorageClass", sprig_TypePointer(b, (sprig_StorageClass)99, f.i32));
    REFUSED("two or more scalars", sprig_TypeVector(b, f.i32, 1));
    REFUSED("must be a constant", sprig_TypeArray(b, f.i32, f.n));
    REFUSED("256 does not fit 'i8'", sprig_integer(b, sprig_TypeInt(b, 8, 0), 256));
    REFUSED("is not made of floats", sprig_float(b, f.i32, 1));
    REFUSED("lacks an operand", sprig_decorate(b, f.n, SPRIG_Decoration_Location, SPRIG_NO_WORDS));
    REFUSED("parameter #3", sprig_build_parameter(b, 3));
}

static void misuse_of_control_flow_is_reported_once(void **state)
{
    (void)state;
    fixture f;
    sprig_builder *b = NULL;
    REFUSED("directly in an 'if'", sprig_build_else(b));
    REFUSED("in a loop or a 'switch'", sprig_build_if(b, f.flag), sprig_build_break(b));
    REFUSED("it needs a bool, but has 'i32'", sprig_build_if(b, f.n));
    REFUSED("has ended, with 'spirv.Branch'",
            sprig_Branch(b, sprig_op_value(f.context, sprig_build_block(b, SPRIG_NO_TYPES))),
            sprig_IAdd(b, f.n, f.n));
    REFUSED("continues the loop already", sprig_build_loop(b), sprig_build_continue(b),
            sprig_build_carried(b, f.n));
    REFUSED("the loop carries 0 values", sprig_build_loop(b),
            sprig_build_next(b, SPRIG_VALUES(f.n)));
    REFUSED("lacks its sprig_struct_define", sprig_struct_declare(b, "node"));
    REFUSED("only declared",
            sprig_struct_define(b, f.i32, sprig_TypeStruct(b, SPRIG_TYPES(f.i32))));
    REFUSED("has ended, with 'spirv.Switch'", sprig_build_switch(b, f.n), sprig_IAdd(b, f.n, f.n));
    REFUSED("lacks its sprig_build_end", sprig_build_loop(b));
    REFUSED("cannot end a construct", sprig_build_end(b));
    REFUSED("no function is open", sprig_build_end(b), sprig_IAdd(b, f.n, f.n));
    REFUSED("must first return 'f32'", sprig_build_function(b, "short", f.f32, SPRIG_NO_TYPES));
    REFUSED("and another does not", sprig_build_if(b, f.flag), sprig_build_yield(b, f.n));
    REFUSED("only a 'while' may leave", sprig_build_loop(b), sprig_build_continuing(b),
            sprig_build_break(b));
    REFUSED(
        "may nest only 1023 deep",
        for (int depth = 0; depth < 1024; depth++) { sprig_build_if(b, f.flag); });
    b = start(&f);
    sprig_build_if(b, f.flag);
    sprig_value inner = sprig_IAdd(b, f.n, f.n);
    sprig_build_end(b);
    sprig_IAdd(b, inner, inner);
    assert_refused(&f, "not defined on every path");
}

static void a_repeated_instruction_gets_its_own_type(void **state)
{
    (void)state;
    fixture f;
    sprig_builder *b = start(&f);
    sprig_value pair =
        sprig_CompositeConstruct(b, sprig_TypeVector(b, f.f32, 2), SPRIG_VALUES(f.x, f.x));
    for (int round = 0; round < 2; round++) {
        assert_type(&f, sprig_FMul(b, f.x, f.x), "f32");
        assert_type(&f, sprig_FMul(b, pair, pair), "vector<2xf32>");
        assert_type(&f, sprig_Bitcast(b, f.i32, f.x), "i32");
        assert_type(&f, sprig_Bitcast(b, sprig_TypeInt(b, 32, 1), f.x), "si32");
    }
    stop(&f);
}

static void a_repeated_instruction_is_refused_as_a_first_one_is(void **state)
{
    (void)state;
    fixture f;
    sprig_builder *b = NULL;
    REFUSED("the block at hand has ended", sprig_Not(b, f.n); sprig_build_switch(b, f.n);
            sprig_Not(b, f.n));
    REFUSED("a value is missing", sprig_Not(b, f.n); sprig_Not(b, (sprig_value){0}));
    REFUSED("or was erased", sprig_value gone = sprig_Not(b, f.n); sprig_erase(b, op_of(&f, gone));
            sprig_Not(b, gone));
}

static void edits_show_at_once(void **state)
{
    (void)state;
    fixture f;
    sprig_builder *b = start(&f);
    sprig_value sum = sprig_IAdd(b, f.n, f.n);
    sprig_value product = sprig_IMul(b, sum, sum);
    sprig_value spare = sprig_Not(b, f.n);
    sprig_value store = sprig_build_local(b, "kept", f.i32);
    sprig_Store(b, store, product);
    sprig_build_end(b);

    sprig_uses *uses = NULL;
    assert_int_equal(sprig_uses_create(f.context, f.module, &uses), SPRIG_OK);
    sprig_use use = sprig_use_first(uses, op_of(&f, sum));
    assert_int_equal(use.user.index, op_of(&f, product).index);
    assert_int_equal(use.operand + sprig_use_next(uses, use).operand, 1);
    assert_int_equal(sprig_use_next(uses, sprig_use_next(uses, use)).user.index, 0);
    assert_int_equal(sprig_use_first(uses, op_of(&f, spare)).user.index, 0);
    assert_true(sprig_op_is_removable(f.context, op_of(&f, spare)));
    sprig_uses_destroy(uses);

    sprig_op old = op_of(&f, sum);
    sprig_builder_before(b, old);
    sprig_replace(b, old, sprig_u32(b, 6));
    assert_int_equal(sprig_op_opcode(f.context, old), SPRIG_OP_NONE);
    uint64_t bits = 0;
    assert_true(
        sprig_value_bits(f.context, sprig_op_operand(f.context, op_of(&f, product), 0), &bits));
    assert_int_equal(bits, 6);
    sprig_move(b, op_of(&f, spare));
    sprig_set_operand(b, op_of(&f, product), 1, spare);
    sprig_erase(b, op_of(&f, sprig_SNegate(b, f.n)));
    sprig_decorate(b, product, SPRIG_Decoration_RelaxedPrecision, SPRIG_NO_WORDS);
    const char *text = valid_text(&f);
    assert_holds(text, "%1 = spirv.Not %arg0 : i32\n"
                       "    %2 = spirv.IMul %cst6_i32, %1 {relaxed_precision} : i32\n");
    assert_null(strstr(text, "SNegate"));
    stop(&f);
}

static void bad_edits_are_reported(void **state)
{
    (void)state;
    fixture f;
    sprig_builder *b = NULL;
    REFUSED("it gives 'i32', but the value is 'f32'",
            sprig_replace(b, op_of(&f, sprig_Not(b, f.n)), f.x));
    REFUSED("has no operand #1", sprig_set_operand(b, op_of(&f, sprig_Not(b, f.n)), 1, f.n));
    REFUSED("of another kind",
            sprig_set_operand(b, op_of(&f, sprig_Not(b, f.n)), 0, sprig_literal(b, 0)));
    REFUSED("while a construct is open", sprig_erase(b, op_of(&f, f.function)));
    REFUSED("nothing defines", sprig_value used = sprig_Not(b, f.n); sprig_Not(b, used);
            sprig_erase(b, op_of(&f, used)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_and_constants_deduplicate),
        cmocka_unit_test(floats_round_to_nearest_even),
        cmocka_unit_test(volatile_reads_are_not_removable),
        cmocka_unit_test(result_types_are_inferred),
        cmocka_unit_test(requirements_and_interfaces_are_deduced),
        cmocka_unit_test(symbols_need_no_unique_names),
        cmocka_unit_test(a_global_may_start_as_a_table),
        cmocka_unit_test(members_are_annotated_at_once),
        cmocka_unit_test(own_blocks_take_arguments),
        cmocka_unit_test(a_function_may_end_in_arms_that_all_return),
        cmocka_unit_test(misuse_of_operands_is_reported_once),
        cmocka_unit_test(misuse_of_control_flow_is_reported_once),
        cmocka_unit_test(a_repeated_instruction_gets_its_own_type),
        cmocka_unit_test(a_repeated_instruction_is_refused_as_a_first_one_is),
        cmocka_unit_test(edits_show_at_once),
        cmocka_unit_test(bad_edits_are_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

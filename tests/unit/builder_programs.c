/* Whole programs and passes, written as a JIT would write them. */
#include "builder_fixture.h"

static void a_fragment_shader_is_valid_for_vulkan(void **state)
{
    (void)state;
    fixture f;
    sprig_builder *b = start(&f);
    sprig_build_end(b);
    sprig_type pair = sprig_TypeVector(b, f.f32, 2);
    sprig_type colour = sprig_TypeVector(b, f.f32, 4);
    sprig_value shader = sprig_build_function(b, "main", sprig_TypeVoid(b), SPRIG_NO_TYPES);
    sprig_value texture =
        sprig_build_descriptor(b, "albedo", 0, 1, sprig_texture_type(b, SPRIG_Dim_2D, f.f32));
    sprig_value depths =
        sprig_build_uniform_buffer(b, "depths", 0, 2, sprig_TypeArray(b, f.f32, sprig_u32(b, 3)));
    sprig_value at = sprig_Load(b, sprig_build_input(b, "uv", 0, pair));
    sprig_Store(b, sprig_build_output(b, "colour", 0, colour),
                sprig_ImageSampleImplicitLod(b, colour, sprig_Load(b, texture), at));
    sprig_value depth =
        sprig_AccessChain(b, depths, SPRIG_VALUES(sprig_u32(b, 0), sprig_u32(b, 2)));
    sprig_Store(b, sprig_build_output_built_in(b, SPRIG_BuiltIn_FragDepth, f.f32),
                sprig_Load(b, depth));
    sprig_build_end(b);
    sprig_build_entry_point(b, SPRIG_ExecutionModel_Fragment, shader);
    sprig_build_execution_mode(b, shader, SPRIG_ExecutionMode_OriginUpperLeft, SPRIG_NO_WORDS);
    sprig_build_execution_mode(b, shader, SPRIG_ExecutionMode_DepthReplacing, SPRIG_NO_WORDS);
    const char *text = valid_text(&f);
    assert_holds(text, "stride=16");
    assert_holds(text, "built_in(\"FragDepth\") : !spirv.ptr<f32, Output>");
    assert_int_equal(
        sprig_module_validate(f.context, f.module, &(sprig_target){.environment = "vulkan1.0"}),
        SPRIG_OK);
    stop(&f);
}

static void a_loop_carries_values(void **state)
{
    (void)state;
    fixture f;
    sprig_builder *b = start(&f);
    sprig_value index = sprig_build_for(b, sprig_u32(b, 0), f.n, sprig_u32(b, 1));
    sprig_value sum = sprig_build_carried(b, f.x);
    sprig_value last = sprig_build_carried(b, f.n);
    sprig_build_if(b, f.flag);
    sprig_build_next(b, SPRIG_VALUES(sprig_FAdd(b, sum, sum), index));
    sprig_build_end(b);
    sprig_build_end(b);
    sprig_FMul(b, sum, sprig_ConvertUToF(b, f.f32, last));
    sprig_build_end(b);
    const char *text = valid_text(&f);
    assert_holds(text, "^bb1(%0: i32, %1: f32, %2: i32):");
    assert_holds(text, "(%4, %0 : f32, i32)");
    assert_holds(text, "(%1, %2 : f32, i32)");
    stop(&f);
}

static void code_may_follow_a_jump(void **state)
{
    (void)state;
    fixture f;
    sprig_builder *b = start(&f);
    sprig_build_loop(b);
    sprig_build_switch(b, f.n);
    sprig_build_case(b, 1);
    sprig_build_continue(b);
    sprig_build_break(b);
    sprig_build_default(b);
    sprig_Return(b);
    sprig_build_if(b, f.flag);
    sprig_build_break(b);
    sprig_build_else(b);
    sprig_build_continue(b);
    sprig_build_end(b);
    sprig_build_end(b);
    sprig_build_break(b);
    sprig_build_while(b, f.flag);
    sprig_FNegate(b, f.x);
    sprig_build_end(b);
    sprig_Return(b);
    sprig_Not(b, f.n);
    sprig_build_end(b);
    assert_holds(valid_text(&f), "spirv.Not %arg0 : i32\n    spirv.Unreachable");
    stop(&f);
}

static void a_struct_may_point_to_itself(void **state)
{
    (void)state;
    fixture f;
    sprig_builder *b = start(&f);
    sprig_build_end(b);
    f.module = sprig_build_module(b, SPRIG_AddressingModel_PhysicalStorageBuffer64,
                                  SPRIG_MemoryModel_GLSL450);
    sprig_type node = sprig_struct_declare(b, "Node");
    sprig_type link = sprig_TypePointer(b, SPRIG_StorageClass_PhysicalStorageBuffer, node);
    sprig_type body = sprig_TypeStruct(b, SPRIG_TYPES(f.f32, link));
    sprig_struct_define(
        b, node, sprig_members_decorated(b, body, SPRIG_Decoration_Offset, SPRIG_WORDS(0, 8)));
    sprig_build_push_constants(b, "head", link);
    sprig_source source = {.bytes = valid_text(&f)};
    source.size = strlen(source.bytes);
    assert_holds(source.bytes, "PhysicalStorageBuffer> [8]");
    sprig_op root;
    assert_int_equal(sprig_source_load(f.context, &source, NULL, &root), SPRIG_OK);
    stop(&f);
}

static void a_construct_is_cloned_with_its_result(void **state)
{
    (void)state;
    fixture f;
    sprig_builder *b = start(&f);
    sprig_build_if(b, f.flag);
    sprig_build_yield(b, sprig_FNegate(b, f.x));
    sprig_build_else(b);
    sprig_build_yield(b, f.x);
    sprig_value first = sprig_build_end(b);
    sprig_op copy = sprig_clone(b, sprig_op_previous(f.context, op_of(&f, first)));
    sprig_FAdd(b, first, sprig_op_value(f.context, sprig_op_next(f.context, copy)));
    sprig_build_end(b);
    const char *text = valid_text(&f);
    assert_holds(text, "%1 = spirv.mlir.selection -> f32");
    assert_holds(text, "spirv.FAdd %0, %1");
    stop(&f);
}

/* Adds the invocation's index to what each function's first Not gives. */
static sprig_status add_index(void *user, sprig_context *context, sprig_op root)
{
    sprig_builder *b = sprig_builder_create(context);
    sprig_uses *uses = NULL;
    sprig_op op = root;
    while (sprig_op_opcode(context, op) != SPRIG_OP_Not) {
        op = sprig_op_walk(context, root, op);
    }
    sprig_builder_before(b, sprig_op_next(context, op));
    sprig_value index = sprig_Load(
        b, sprig_build_built_in(b, SPRIG_BuiltIn_LocalInvocationIndex, sprig_TypeInt(b, 32, 0)));
    sprig_value sum = sprig_IAdd(b, sprig_op_value(context, op), index);
    assert_int_equal(sprig_uses_create(context, root, &uses), SPRIG_OK);
    sprig_replace_uses(b, uses, op, sum, sprig_value_op(context, sum));
    ++*(int *)user;
    return sprig_builder_finish(b);
}

static void a_pass_of_ones_own_runs_in_a_pipeline(void **state)
{
    (void)state;
    static const char text[] =
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {\n"
        "  spirv.GlobalVariable @out : !spirv.ptr<i32, Private>\n"
        "  spirv.func @main() \"None\" {\n"
        "    %p = spirv.mlir.addressof @out : !spirv.ptr<i32, Private>\n"
        "    %0 = spirv.Load \"Private\" %p : i32\n"
        "    %1 = spirv.Not %0 : i32\n"
        "    spirv.Store \"Private\" %p, %1 : i32\n"
        "    spirv.Return\n"
        "  }\n"
        "  spirv.EntryPoint \"GLCompute\" @main\n"
        "  spirv.ExecutionMode @main \"LocalSize\", 8, 1, 1\n"
        "}\n";
    fixture f;
    sprig_build_end(start(&f));
    int calls = 0;
    sprig_pipeline *pipeline = NULL;
    sprig_source source = {.bytes = text, .size = sizeof text - 1};
    assert_false(sprig_source_load(f.context, &source, NULL, &f.module) ||
                 sprig_pipeline_create(f.context, &pipeline) ||
                 sprig_pipeline_add_function(pipeline, "add-index", add_index, &calls) ||
                 sprig_pipeline_add(pipeline, "symbol-dce", NULL) ||
                 sprig_pipeline_run(f.context, f.module, pipeline, NULL));
    assert_int_equal(calls, 1);
    const char *result = valid_text(&f);
    assert_holds(result, "spirv.EntryPoint \"GLCompute\" @main, @LocalInvocationIndex");
    assert_holds(result, "%3 = spirv.IAdd %1, %2");
    assert_holds(result, "%out_addr, %3");
    stop(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fragment_shader_is_valid_for_vulkan),
        cmocka_unit_test(a_loop_carries_values),
        cmocka_unit_test(code_may_follow_a_jump),
        cmocka_unit_test(a_struct_may_point_to_itself),
        cmocka_unit_test(a_construct_is_cloned_with_its_result),
        cmocka_unit_test(a_pass_of_ones_own_runs_in_a_pipeline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

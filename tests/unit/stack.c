/* Every entry of the API, on a small stack, with inputs that nest or chain as far as they may. */
#define _POSIX_C_SOURCE 200809L
#include <sprig/assembly.h>
#include <sprig/run.h>
#include <sprig/sprig.h>

#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

/* Half of what the header asks for, so that a walk fails here even if its frames are small. */
#ifdef SPRIG_IS_SANITIZED
#define STACK_SIZE (512 * 1024)
#else
#define STACK_SIZE (PTHREAD_STACK_MIN > 64 * 1024 ? PTHREAD_STACK_MIN : 64 * 1024)
#endif

#define MODULE "spirv.module Logical GLSL450 {\n"
#define FUNCTION MODULE "spirv.func @f(%c: i1) \"None\" {\n"
#define RETURN "spirv.Return\n}\n}\n"
#define MAIN(body, interface)                                    \
    "spirv.func @main() \"None\" {\n" body "\nspirv.Return\n}\n" \
    "spirv.EntryPoint \"Vertex\" @main" interface "\n}\n"
#define KERNEL(body)                                             \
    "spirv.func @main() \"None\" {\n" body "\nspirv.Return\n}\n" \
    "spirv.EntryPoint \"GLCompute\" @main\nspirv.ExecutionMode @main \"LocalSize\", 1, 1, 1\n}\n"
#define PHYSICAL "spirv.module PhysicalStorageBuffer64 GLSL450 {\n"
#define ARRAYS(name, rest)                                                          \
    {                                                                               \
        "!" name "0 = i16\n", "!" name "& = !spirv.array<1 x !" name "$" rest ">\n" \
    }
#define STRUCTS                                            \
    {                                                      \
        "!t0 = i16\n", "!t& = !spirv.struct<(!t$, i32)>\n" \
    }
#define IN_STORAGE(class, attributes)                                                              \
    MODULE "spirv.GlobalVariable @g " attributes " : !spirv.ptr<!b, " class ">\n" MAIN(            \
        "%p = spirv.mlir.addressof @g : !spirv.ptr<!b, " class ">\n"                               \
                                                               "%v = spirv.Load \"" class "\" %p " \
                                                                                          ": !b",  \
        ", @g")

/* `once` is written once, and then `each` for each level. `$` is the level, and `&` the next. */
typedef struct run {
    const char *once, *each;
} run;

typedef struct shape {
    const char *name;
    unsigned depth;
    run runs[5];
    bool is_text_only;
} shape;

static const shape shapes[] = {
    {"selections",
     1023,
     {{FUNCTION, "spirv.mlir.selection { spirv.BranchConditional %c, ^a, ^m\n^a:\n"},
      {"", "spirv.Branch ^m\n^m: spirv.mlir.merge }\n"},
      {RETURN}}},
    {"loops in a callee",
     1020,
     {{FUNCTION,
       "spirv.mlir.loop { spirv.Branch ^h\n^h: spirv.BranchConditional %c, ^b, ^m\n^b:\n"},
      {"", "spirv.Branch ^k\n^k: spirv.Branch ^h\n^m: spirv.mlir.merge }\n"},
      {"spirv.Return\n}\n" KERNEL(
          "%t = spirv.Constant true\nspirv.FunctionCall @f(%t) : (i1) -> ()")}}},
    {"selections in host code",
     1023,
     {{"func.func @f(%c: i1) {\n",
       "spirv.mlir.selection { spirv.BranchConditional %c, ^a, ^m\n^a:\n"},
      {"", "spirv.Branch ^m\n^m: spirv.mlir.merge }\n"},
      {"return\n}\n" MODULE "}"}},
     true},
    {"modules", 1023, {{"", "module {\n"}, {"host.op {\n" MODULE "}\n}\n", "}\n"}}, true},
    {"foreign regions",
     1023,
     {{"", "\"a.b\"() ({}, {\n"}, {MODULE "}\n", "}) : () -> ()\n"}},
     true},
    {"arrays in place",
     1023,
     {{MODULE "spirv.GlobalVariable @g : !spirv.ptr<", "!spirv.array<1 x "},
      {"i16", ">"},
      {", Private>\n}"}}},
    {"pointers in place",
     1023,
     {{"spirv.module Physical64 OpenCL {\nspirv.GlobalVariable @g : ", "!spirv.ptr<"},
      {"i32", ", CrossWorkgroup>"},
      {"\n}"}}},
    {"named structs in place",
     255,
     {{MODULE "spirv.GlobalVariable @g : !spirv.ptr<", "!spirv.struct<S$, (a: f32, b: "},
      {"i32", ", c: vector<2xf32>)>"},
      {", Private>\n}"}}},
    {"function types",
     1023,
     {{"module attributes {a.b = ", "(i32, "}, {"f32", ") -> i1"}, {"} {}"}},
     true},
    {"arrays in a buffer",
     1023,
     {ARRAYS("t", ""),
      {"!b = !spirv.struct<(!t1023)>\n" IN_STORAGE("StorageBuffer", "bind(0, 0)")}}},
    {"structs in a buffer",
     254,
     {STRUCTS, {"!b = !spirv.struct<(!t254)>\n" IN_STORAGE("StorageBuffer", "bind(0, 0)")}}},
    {"arrays of structs in an input",
     500,
     {{"!t0 = f32\n", "!t& = !spirv.struct<(!spirv.array<1 x !t$>, f32)>\n"},
      {"!b = !t500\n" IN_STORAGE("Input", "{location = 0 : i32}")}}},
    {"constants",
     1023,
     {ARRAYS("t", ""),
      {FUNCTION "%0 = spirv.Constant ", "["},
      {"1 : i16", "]"},
      {" : !t1023\n%1 = spirv.Constant #spirv.null : !t1023\n"
       "%2 = spirv.EXT.ConstantCompositeReplicate [2 : i16] : !t1023\n"
       "%3 = spirv.Variable init(%0) : !spirv.ptr<!t1023, Function>\n"
       "spirv.Store \"Function\" %3, %1 : !t1023\nspirv.Store \"Function\" %3, %2 : "
       "!t1023\n" RETURN}}},
    {"composites in a kernel",
     500,
     {{"!t0 = i32\n#c0 = 1 : i32\n",
       "!t& = !spirv.array<1 x !spirv.struct<(!t$, f32)>>\n#c& = [[#c$, 2.0 : f32]]\n"},
      {MODULE "spirv.GlobalVariable @g : !spirv.ptr<!t500, Workgroup>\n" KERNEL(
          "%g = spirv.mlir.addressof @g : !spirv.ptr<!t500, Workgroup>\n"
          "%0 = spirv.Constant #c500 : !t500\n%1 = spirv.Variable init(%0) : !spirv.ptr<!t500, "
          "Function>\n"
          "%2 = spirv.Load \"Function\" %1 : !t500\nspirv.Store \"Workgroup\" %g, %2 : !t500\n"
          "%3 = spirv.Load \"Workgroup\" %g : !t500\nspirv.Store \"Function\" %1, %3 : !t500")}}},
    {"dense rows",
     1023,
     {{"!t0 = !spirv.array<2 x i32>\n", "!t& = !spirv.array<1 x !t$>\n"},
      {FUNCTION "%0 = spirv.Constant dense<[1, 2]> : tensor<2xi32> : !t1023\n"
                "%1 = spirv.Variable init(%0) : !spirv.ptr<!t1023, Function>\n" RETURN
                "module attributes {a.b = dense<",
       "["},
      {"[1, 2]", "]"},
      {"> : tensor<", "1x"},
      {"2xi32>} {}"}}},
    {"a logical copy",
     1023,
     {ARRAYS("t", ""),
      ARRAYS("u", ", distinct=1"),
      {FUNCTION
       "%0 = spirv.Undef : !t1023\n%1 = spirv.CopyLogical(%0) : (!t1023) -> !u1023\n" RETURN}}},
    {"attributes",
     500,
     {{"spirv.module Logical GLSL450 attributes {a.b = ", "[[[0]], {a = \"$\", b = "},
      {"loc(unknown)", ", c}, [2]]"},
      {"} {}"}}},
    {"locations",
     340,
     {{FUNCTION "spirv.Return loc(", "\"n$\"(fused[\"a\":1:2, callsite(unknown at "},
      {"\"b\":3:4", ")])"},
      {")\n}\n}"}}},
    {"a chain of later operations",
     10000,
     {{MODULE "spirv.GlobalVariable @g : !spirv.ptr<!spirv.array<@k0 x f32>, Private>\n",
       "@k$ = spirv.SpecConstantOp(IAdd, @k&, 1) : i32\n"},
      {"spirv.SpecConstant @k10000 = 1 : i32\n" KERNEL("%0 = spirv.mlir.referenceof @k0 : i32")}}},
    {"a chain of later composites",
     1023,
     {ARRAYS("t", ""),
      {MODULE "spirv.GlobalVariable @g initializer(@k1023) : !spirv.ptr<!t1023, Private>\n",
       "spirv.SpecConstantComposite @k& (@k$) : !t&\n"},
      {"spirv.SpecConstant @k0 = 1 : i16\n}"}}},
    {"a ring of buffer references",
     300,
     {{"", "!s$ = !spirv.struct<S$, (!spirv.ptr<!spirv.struct<S&>, PhysicalStorageBuffer> [0]), "
           "Block>\n"},
      {"!last = !spirv.struct<S300, (!spirv.ptr<!s0, PhysicalStorageBuffer> [0]), Block>\n" PHYSICAL
       "spirv.GlobalVariable @g : !spirv.ptr<!last, PushConstant>\n}"}}},
    {"a chain of calls",
     3000,
     {{MODULE, "spirv.func @f$() \"None\" { spirv.FunctionCall @f&() : () -> ()\nspirv.Return }\n"},
      {"spirv.func @f3000() \"None\" { spirv.Return }\n" KERNEL(
          "spirv.FunctionCall @f0() : () -> ()")}}},
};

static size_t write_shape(const shape *shape, char *text)
{
    char *at = text;
    for (const run *run = shape->runs; run < shape->runs + 5 && run->once; run++) {
        at += sprintf(at, "%s", run->once);
        for (unsigned level = 0; run->each && level < shape->depth; level++) {
            for (const char *from = run->each; *from; from++) {
                bool is_number = *from == '$' || *from == '&';
                *at = *from;
                at += is_number ? sprintf(at, "%u", level + (*from == '&')) : 1;
            }
        }
    }
    return (size_t)(at - text);
}

typedef struct job {
    const shape *shape;
    sprig_source source;
    sprig_context *context;
    const char *failed_step;
    char first_error[400];
} job;

static void keep_first_error(void *user, const sprig_diagnostic *diagnostic)
{
    job *work = user;
    if (!work->first_error[0]) {
        (void)snprintf(work->first_error, sizeof work->first_error, "%s", diagnostic->message);
    }
}

/* An assertion would jump to the other thread's stack. */
#define REQUIRE(work, condition)                  \
    do {                                          \
        if (!(condition)) {                       \
            if (!(work)->failed_step) {           \
                (work)->failed_step = #condition; \
            }                                     \
            return false;                         \
        }                                         \
    } while (0)

static bool discard(void *user, const void *bytes, size_t size)
{
    (void)user;
    return bytes || size == 0;
}

static bool text_comes_back(job *work, sprig_op root, const sprig_print_options *options)
{
    const char *first = NULL;
    const char *second = NULL;
    REQUIRE(work, !sprig_text_string(work->context, root, options, &first));
    sprig_source printed = {"printed", first, strlen(first)};
    REQUIRE(work, !sprig_source_load(work->context, &printed,
                                     &(sprig_load_options){.has_no_implicit_module = true}, &root));
    REQUIRE(work, !sprig_text_string(work->context, root, options, &second));
    REQUIRE(work, strstr(second, "module") && (!options->is_generic || !strcmp(first, second)));
    return true;
}

static bool prints_in_every_form(job *work, sprig_op root)
{
    return text_comes_back(work, root, &(sprig_print_options){0}) &&
           text_comes_back(work, root, &(sprig_print_options){.is_for_people = true}) &&
           text_comes_back(work, root, &(sprig_print_options){.is_generic = true}) &&
           text_comes_back(work, root, &(sprig_print_options){.has_locations = true});
}

static bool goes_through_a_binary(job *work, sprig_op root)
{
    sprig_context *context = work->context;
    const uint32_t *words[2] = {NULL};
    size_t counts[2] = {0};
    sprig_reflection reflection;
    REQUIRE(work, !sprig_passes_run(context, root, "decorate-spirv-composite-type-layout"));
    REQUIRE(work, !sprig_binary_words(context, root, NULL, &words[0], &counts[0]));
    sprig_source binary = {"binary", words[0], counts[0] * sizeof(uint32_t)};
    REQUIRE(work, !sprig_binary_read(context, &binary, &root));
    REQUIRE(work, !sprig_module_validate(context, root, NULL));
    REQUIRE(work, !sprig_module_reflect(context, root, &reflection));
    REQUIRE(work, !sprig_binary_words(context, root, NULL, &words[1], &counts[1]));
    REQUIRE(work, counts[0] == counts[1]);
    sprig_sink nowhere = {discard};
    REQUIRE(work, !sprig_assembly_write(context, &binary, NULL, &nowhere));
    REQUIRE(work, !sprig_binaries_diff(context, &binary, &binary, &nowhere));
    /* Vulkan and the built-in device refuse some of them, but must get that far. */
    (void)sprig_module_run(context, root, &(sprig_run_options){.most_steps = 100000});
    (void)sprig_module_validate(context, root, &(sprig_target){"vulkan1.3"});
    work->first_error[0] = '\0';
    REQUIRE(work, !sprig_modules_link(context, &root, 1, NULL, &root));
    REQUIRE(work, prints_in_every_form(work, root));
    REQUIRE(work, !sprig_source_load(context, &binary, &(sprig_load_options){.is_for_mlir = true},
                                     &root));
    /* A pass may refuse a module that lacks what it works on. */
    for (uint32_t index = 0; sprig_pass_at(index).name; index++) {
        REQUIRE(work, !sprig_binary_read(context, &binary, &root));
        (void)sprig_passes_run(context, root, sprig_pass_at(index).name);
    }
    return true;
}

static bool goes_through_every_entry(job *work)
{
    sprig_op root = {0};
    for (uint32_t index = 0; sprig_pass_at(index).name; index++) {
        work->first_error[0] = '\0';
        REQUIRE(work, !sprig_text_parse(work->context, &work->source, &root));
        (void)sprig_passes_run(work->context, root, sprig_pass_at(index).name);
        REQUIRE(work, !sprig_context_reset(work->context));
    }
    work->first_error[0] = '\0';
    REQUIRE(work, !sprig_text_parse(work->context, &work->source, &root));
    return prints_in_every_form(work, root) &&
           (work->shape->is_text_only || goes_through_a_binary(work, root));
}

static void *run_job(void *user)
{
    job *work = user;
    work->context =
        sprig_context_create(&(sprig_options){.on_diagnostic = keep_first_error, .user = work});
    bool has_passed = goes_through_every_entry(work);
    sprig_context_destroy(work->context);
    return has_passed ? work : NULL;
}

static void fits_a_small_stack(void **state)
{
    static char text[1 << 20];
    job work = {*state, {"deep.mlir", text, write_shape(*state, text)}};
    pthread_attr_t attributes;
    pthread_t thread;
    void *result = NULL;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, STACK_SIZE), 0);
    assert_int_equal(pthread_create(&thread, &attributes, run_job, &work), 0);
    assert_int_equal(pthread_join(thread, &result), 0);
    assert_int_equal(pthread_attr_destroy(&attributes), 0);
    if (!result) {
        fail_msg("%s: %s", work.failed_step, work.first_error);
    }
}

int main(void)
{
    struct CMUnitTest tests[sizeof shapes / sizeof *shapes];
    for (size_t index = 0; index < sizeof shapes / sizeof *shapes; index++) {
        tests[index] = (struct CMUnitTest){shapes[index].name, fits_a_small_stack,
                                           .initial_state = (void *)&shapes[index]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}

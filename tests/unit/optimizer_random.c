/* Runs seeded random shaders and kernels on the built-in device, before and after the optimizer.
 *
 * OPTIMIZER_SEEDS=FIRST:COUNT picks other programs, and OPTIMIZER_PRINT=1 prints each as assembly.
 */
#include <sprig/assembly.h>
#include <sprig/run.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum {
    INVOCATIONS = 4,
    SLOTS = 8, /* The words of the buffer that each invocation has to itself. */
    CONSTANTS = 16,
    FUNCTIONS = 4,
    SCALARS = 3,
    DEEPEST = 4,
    MOST_STEPS = 300 * 1000,
};

typedef struct generator {
    char text[1 << 20];
    size_t length;
    uint64_t seed;
    bool is_kernel;
    unsigned last_id;
    unsigned function; /* It may call those with lower numbers. The last is the entry point. */
    unsigned depth;
    unsigned break_target, continue_target, loop_merge;
    unsigned counters; /* How many loops are open. */
    int fuel;
} generator;

static unsigned below(generator *out, unsigned bound)
{
    out->seed = out->seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (unsigned)(out->seed >> 33) % bound;
}

#define PICK(out, list) (list)[below(out, sizeof(list) / sizeof *(list))]

/* In a format, `$` is a name in the current function, `#` a numbered id, `@` a constant's value,
 * `~` a number, and `*` a string. */
static void put_list(generator *out, const char *format, va_list arguments)
{
    assert_true(out->length + 4096 < sizeof out->text);
    for (; *format; format++) {
        char *end = out->text + out->length;
        if (*format == '$') {
            out->length += (size_t)sprintf(end, "%%f%u_", out->function);
        } else if (*format == '*') {
            out->length += (size_t)sprintf(end, "%s", va_arg(arguments, const char *));
        } else if (strchr("#@~", *format)) {
            const char *prefix = *format == '#' ? "%v" : *format == '@' ? "%c" : "";
            out->length += (size_t)sprintf(end, "%s%u", prefix, va_arg(arguments, unsigned));
        } else {
            out->text[out->length++] = *format;
        }
    }
    out->text[out->length++] = '\n';
}

static void put(generator *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_list(out, format, arguments);
    va_end(arguments);
}

static unsigned define(generator *out, const char *format, ...)
{
    out->length += (size_t)sprintf(out->text + out->length, "%%v%u = ", ++out->last_id);
    va_list arguments;
    va_start(arguments, format);
    put_list(out, format, arguments);
    va_end(arguments);
    return out->last_id;
}

/* Expressions */

static unsigned scalar(generator *out, unsigned depth);

static unsigned index_below(generator *out, unsigned bound, unsigned depth)
{
    return below(out, 3) ? define(out, "OpCopyObject %uint @", below(out, bound))
                         : define(out, "OpBitwiseAnd %uint # @", scalar(out, depth), bound - 1);
}

static unsigned buffer_slot(generator *out, unsigned slot)
{
    unsigned index = define(out, "OpIAdd %uint $base #", slot);
    return define(out,
                  out->is_kernel ? "OpPtrAccessChain %stored $buffer #"
                                 : "OpAccessChain %stored %buffer %c0 #",
                  index);
}

static unsigned pointer(generator *out, unsigned depth)
{
    switch (below(out, 12)) {
    case 0:
        return define(out, "OpAccessChain %local $array #", index_below(out, 4, depth));
    case 1:
        return define(out, "OpAccessChain %local $vector #", index_below(out, 4, depth));
    case 2:
        return below(out, 2)
                   ? define(out, "OpAccessChain %local $record %c0")
                   : define(out, "OpAccessChain %local $record %c1 #", index_below(out, 4, depth));
    case 3:
    case 4:
        return buffer_slot(out, index_below(out, SLOTS, depth));
    case 5:
        return define(out,
                      out->is_kernel ? "OpAccessChain %local $array #"
                                     : "OpAccessChain %private %privates #",
                      index_below(out, 4, depth));
    case 6:
        return define(out, "OpAccessChain %shared %tile $id");
    case 7:
        if (out->function < FUNCTIONS) {
            return define(out, "OpAccessChain %local $out");
        }
        return define(out, "OpAccessChain %local $x0");
    default:
        return define(out, "OpAccessChain %local $x~", below(out, SCALARS));
    }
}

static unsigned condition(generator *out, unsigned depth)
{
    static const char *const comparisons[] = {"IEqual",    "INotEqual",         "ULessThan",
                                              "SLessThan", "UGreaterThanEqual", "SGreaterThan"};
    unsigned kind = below(out, 12);
    if (kind == 0) {
        return define(out, "OpCopyObject %bool *", below(out, 2) ? "%true" : "%false");
    }
    if (kind <= 3 && depth > 0) {
        unsigned left = condition(out, depth - 1);
        return kind == 1 ? define(out, "OpLogicalNot %bool #", left)
                         : define(out, "Op* %bool # #", kind == 2 ? "LogicalAnd" : "LogicalOr",
                                  left, condition(out, depth - 1));
    }
    unsigned left = define(out, "OpBitwiseAnd %uint # %c3", scalar(out, depth));
    unsigned right = index_below(out, 4, 0);
    return define(out, "Op* %bool # #", PICK(out, comparisons), left, right);
}

static unsigned vector(generator *out, unsigned depth)
{
    unsigned kind = depth ? below(out, 7) : below(out, 2);
    if (kind < 2) {
        return define(out, kind ? "OpLoad %vec $vector" : "OpCopyObject %vec %lanes");
    }
    unsigned left = vector(out, depth - 1);
    unsigned lanes[] = {below(out, 8), below(out, 8), below(out, 8), below(out, 8)};
    if (kind == 2) {
        return define(out, "OpCompositeInsert %vec # # ~", scalar(out, depth - 1), left,
                      lanes[0] % 4);
    }
    if (kind == 3) {
        unsigned pair =
            define(out, "OpVectorShuffle %pair # # ~ ~", left, left, lanes[0], lanes[1]);
        unsigned lane = define(out, "OpCompositeExtract %uint # ~", left, lanes[2] % 4);
        return define(out, "OpCompositeConstruct %vec # # #", scalar(out, depth - 1), pair, lane);
    }
    unsigned right = vector(out, depth - 1);
    return kind == 4 ? define(out, "OpIAdd %vec # #", left, right)
                     : define(out, "OpVectorShuffle %vec # # ~ ~ ~ ~", left, right, lanes[0],
                              lanes[1], lanes[2], lanes[3]);
}

static unsigned call(generator *out, unsigned depth)
{
    unsigned argument = scalar(out, depth);
    unsigned callee = below(out, out->function);
    return define(out,
                  out->is_kernel ? "OpFunctionCall %uint %f~ # $x~ $buffer"
                                 : "OpFunctionCall %uint %f~ # $x~",
                  callee, argument, below(out, SCALARS));
}

static unsigned compound_scalar(generator *out, unsigned depth)
{
    static const char *const operators[] = {"IAdd",       "IAdd",      "ISub",      "IMul",
                                            "BitwiseAnd", "BitwiseOr", "BitwiseXor"};
    static const char *const by_constant[] = {
        "ShiftLeftLogical", "ShiftRightLogical", "ShiftRightArithmetic", "UDiv", "UMod", "SDiv"};
    unsigned kind = below(out, 20);
    if (kind < 2 && out->function > 0) {
        return call(out, depth);
    }
    if (kind < 4) {
        unsigned source = vector(out, depth);
        return define(out, "OpCompositeExtract %uint # ~", source, below(out, 4));
    }
    unsigned left = scalar(out, depth);
    if (kind == 4 && !out->is_kernel) { /* A kernel does not say where invocations meet again. */
        return define(out, "OpGroupNonUniformIAdd %uint %c3 Reduce #", left);
    }
    if (kind == 5 && !out->is_kernel) {
        unsigned sum = define(out, "OpIAdd %int # %minus", define(out, "OpBitcast %int #", left));
        return define(out, "OpBitcast %uint #", sum);
    }
    if (kind < 9) {
        const char *name = PICK(out, by_constant);
        return define(out, "Op* %uint # @", name, left, 1 + below(out, CONSTANTS - 1));
    }
    unsigned right = kind == 9 ? left : scalar(out, depth);
    return kind == 10 ? define(out, "OpSelect %uint # # #", condition(out, depth), left, right)
                      : define(out, "Op* %uint # #", PICK(out, operators), left, right);
}

static unsigned scalar(generator *out, unsigned depth)
{
    unsigned kind = below(out, depth ? 12 : 7);
    if (kind < 2) {
        return define(out, "OpCopyObject %uint @", below(out, kind ? 2 : CONSTANTS));
    }
    if (kind == 2) {
        return out->counters ? define(out, "OpLoad %uint $i~", below(out, out->counters))
                             : define(out, "OpCopyObject %uint $in");
    }
    return kind < 7 ? define(out, "OpLoad %uint #", pointer(out, depth / 2))
                    : compound_scalar(out, depth - 1);
}

/* Statements */

static void statements(generator *out);

static void assignment(generator *out)
{
    unsigned kind = below(out, 12);
    if (kind == 0) {
        put(out, "OpStore $vector #", vector(out, 2));
    } else if (kind == 1) {
        unsigned record = define(out, "OpLoad %record $record");
        unsigned array = define(out, "OpLoad %array $array");
        put(out, "OpStore $record #",
            define(out, "OpCompositeInsert %record # # 1", array, record));
        put(out, "OpStore $array #", define(out, "OpCompositeExtract %array # 1", record));
    } else {
        unsigned value = scalar(out, 2);
        put(out, "OpStore # #", pointer(out, 1), value);
    }
}

/* Ends a block by going on to `next`, or by leaving a construct or the function. */
static void end_arm(generator *out, unsigned next)
{
    unsigned exits[] = {out->break_target, out->continue_target, out->loop_merge};
    unsigned kind = below(out, 12);
    if (kind == 3 && out->function < FUNCTIONS) {
        put(out, "OpReturnValue #", scalar(out, 1));
    } else {
        put(out, "OpBranch #", kind < 3 && exits[kind] ? exits[kind] : next);
    }
}

static void selection(generator *out)
{
    unsigned test = condition(out, 1);
    unsigned merge = (out->last_id += 3) - 2;
    unsigned arm_count = 1 + below(out, 2);
    put(out, "OpSelectionMerge # None", merge);
    put(out, "OpBranchConditional # # #", test, merge + 1, arm_count == 2 ? merge + 2 : merge);
    for (unsigned arm = 1; arm <= arm_count; arm++) {
        put(out, "# = OpLabel", merge + arm);
        statements(out);
        end_arm(out, merge);
    }
    put(out, "# = OpLabel", merge);
}

static void choice(generator *out)
{
    unsigned selector = index_below(out, 4, 1);
    unsigned merge = (out->last_id += 4) - 3;
    unsigned outer_break = out->break_target;
    put(out, "OpSelectionMerge # None", merge);
    put(out, "OpSwitch # # 0 # 2 #", selector, merge + 3, merge + 1, merge + 2);
    out->break_target = merge;
    for (unsigned arm = 1; arm <= 3; arm++) {
        put(out, "# = OpLabel", merge + arm);
        statements(out);
        end_arm(out, arm == 1 && below(out, 2) ? merge + 2 : merge);
    }
    out->break_target = outer_break;
    put(out, "# = OpLabel", merge);
}

static unsigned loop_test(generator *out, unsigned counter)
{
    unsigned count = define(out, "OpLoad %uint $i~", counter);
    return define(out, "OpULessThan %bool # #", count, index_below(out, 4, 0));
}

static void loop(generator *out)
{
    unsigned outer[] = {out->break_target, out->continue_target, out->loop_merge};
    unsigned header = (out->last_id += 4) - 3;
    unsigned body = header + 1;
    unsigned counter = out->counters++;
    bool tests_first = below(out, 3);
    out->continue_target = header + 2;
    out->break_target = out->loop_merge = header + 3;
    put(out, "OpStore $i~ %c0\nOpBranch #\n# = OpLabel", counter, header, header);
    if (below(out, 4) == 0) {
        assignment(out);
    }
    unsigned test = tests_first ? loop_test(out, counter) : 0;
    put(out, "OpLoopMerge # # *", out->loop_merge, out->continue_target,
        below(out, 2) ? "Unroll" : "None");
    put(out, tests_first ? "OpBranchConditional # # #" : "OpBranch #", tests_first ? test : body,
        body, out->loop_merge);
    put(out, "# = OpLabel", body);
    statements(out);
    end_arm(out, out->continue_target);
    put(out, "# = OpLabel", out->continue_target);
    if (below(out, 3) == 0) {
        assignment(out);
    }
    put(out, "OpStore $i~ #", counter,
        define(out, "OpIAdd %uint # %c1", define(out, "OpLoad %uint $i~", counter)));
    if (tests_first) {
        put(out, "OpBranch #", header);
    } else {
        test = below(out, 4) ? loop_test(out, counter) : define(out, "OpCopyObject %bool %false");
        put(out, "OpBranchConditional # # #", test, header, out->loop_merge);
    }
    put(out, "# = OpLabel", out->loop_merge);
    out->counters--;
    out->break_target = outer[0];
    out->continue_target = outer[1];
    out->loop_merge = outer[2];
}

static void exchange_through_tile(generator *out)
{
    static const char barrier[] = "OpControlBarrier %c2 %c2 %semantics";
    put(out, barrier);
    unsigned other = define(out, "OpBitwiseXor %uint $id @", below(out, INVOCATIONS));
    unsigned value =
        define(out, "OpLoad %uint #", define(out, "OpAccessChain %shared %tile #", other));
    put(out, barrier);
    put(out, "OpStore # #", pointer(out, 0), value);
}

static void statements(generator *out)
{
    out->depth++;
    for (unsigned count = below(out, 4) + (out->depth == 1 ? 3 : 0); count > 0; count--) {
        unsigned kind = out->depth < DEEPEST && out->fuel-- > 0 ? below(out, 12) : 11;
        if (kind < 4) {
            selection(out);
        } else if (kind < 6) {
            loop(out);
        } else if (kind == 6) {
            choice(out);
        } else if (kind == 7 && out->depth == 1 && out->function == FUNCTIONS) {
            exchange_through_tile(out);
        } else {
            assignment(out);
        }
    }
    out->depth--;
}

/* Functions */

static void start_body(generator *out)
{
    if (out->is_kernel) {
        put(out, "$buffer = OpFunctionParameter %stored");
    }
    define(out, "OpLabel");
    put(out, "$array = OpVariable %local_array Function\n$vector = OpVariable %local_vec Function "
             "%lanes\n"
             "$record = OpVariable %local_record Function %no_record");
    for (unsigned index = 0; index < DEEPEST; index++) {
        put(out, "$i~ = OpVariable %local Function\n$x~ = OpVariable %local Function @", index,
            index, below(out, CONSTANTS));
    }
    put(out, "$id = OpLoad %uint %index\n$base = OpIMul %uint $id @\nOpStore $array %table", SLOTS);
    out->fuel = (int)below(out, 12);
}

static void entry_point(generator *out)
{
    put(out, "%main = OpFunction %void None %main_type");
    start_body(out);
    put(out, "$in = OpIAdd %uint $id %c1");
    put(out, "OpStore # $id", define(out, "OpAccessChain %shared %tile $id"));
    statements(out);
    for (unsigned slot = 0; slot < SLOTS / 2; slot++) {
        unsigned value = slot < SCALARS ? define(out, "OpLoad %uint $x~", slot) : call(out, 1);
        unsigned place = buffer_slot(out, define(out, "OpCopyObject %uint @", slot));
        put(out, "OpStore # #", place,
            define(out, "OpIAdd %uint # #", define(out, "OpLoad %uint #", place), value));
    }
    put(out, "OpReturn\nOpFunctionEnd");
}

static const char shader_start[] =
    "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\" "
    "%index *\n"
    "OpDecorate %words ArrayStride 4\nOpDecorate %block Block\nOpMemberDecorate %block 0 Offset 0\n"
    "OpDecorate %buffer DescriptorSet 0\nOpDecorate %buffer Binding 0";
static const char kernel_start[] =
    "OpCapability Kernel\nOpCapability Addresses\nOpMemoryModel Physical32 OpenCL\n"
    "OpEntryPoint Kernel %main \"main\" %index *";

static const char common_globals[] =
    "%true = OpConstantTrue %bool\n%false = OpConstantFalse %bool\n"
    "%semantics = OpConstant %uint 264\n%pair = OpTypeVector %uint 2\n%vec = OpTypeVector %uint 4\n"
    "%array = OpTypeArray %uint %c4\n%record = OpTypeStruct %uint %array\n"
    "%lanes = OpConstantComposite %vec %c3 %c0 %c7 %c1\n%no_record = OpConstantNull %record\n"
    "%table = OpConstantComposite %array %c2 %c9 %c0 %c5\n%local = OpTypePointer Function %uint\n"
    "%local_vec = OpTypePointer Function %vec\n%local_array = OpTypePointer Function %array\n"
    "%local_record = OpTypePointer Function %record\n%shared = OpTypePointer Workgroup %uint\n"
    "%shared_array = OpTypePointer Workgroup %array\n%input = OpTypePointer Input %uint\n"
    "%index = OpVariable %input Input\n%tile = OpVariable %shared_array Workgroup";
static const char shader_globals[] =
    "%int = OpTypeInt 32 1\n%minus = OpConstant %int -1\n%words = OpTypeRuntimeArray %uint\n"
    "%block = OpTypeStruct %words\n%stored = OpTypePointer StorageBuffer %uint\n"
    "%stored_block = OpTypePointer StorageBuffer %block\n%private = OpTypePointer Private %uint\n"
    "%private_array = OpTypePointer Private %array\n%main_type = OpTypeFunction %void\n"
    "%callee_type = OpTypeFunction %uint %uint %local\n%buffer = OpVariable %stored_block "
    "StorageBuffer\n"
    "%privates = OpVariable %private_array Private %table";
static const char kernel_globals[] =
    "%stored = OpTypePointer CrossWorkgroup %uint\n%main_type = OpTypeFunction %void %stored\n"
    "%callee_type = OpTypeFunction %uint %uint %local %stored";

static void declare_globals(generator *out)
{
    bool lists_all = below(out, 2);
    const char *listed = out->is_kernel ? "%tile" : "%tile %buffer %privates";
    char mode[96];
    (void)snprintf(mode, sizeof mode, "%s\nOpExecutionMode %%main LocalSize %d 1 1",
                   lists_all ? listed : "", INVOCATIONS);
    put(out, "; SPIR-V\n; Version: 1.~\nOpCapability GroupNonUniformArithmetic", lists_all ? 5 : 3);
    put(out, out->is_kernel ? kernel_start : shader_start, mode);
    put(out, "OpDecorate %index BuiltIn LocalInvocationIndex\n%void = OpTypeVoid\n%bool = "
             "OpTypeBool\n%uint = OpTypeInt 32 0");
    for (unsigned value = 0; value < CONSTANTS; value++) {
        put(out, "@ = OpConstant %uint ~", value, value);
    }
    put(out, common_globals);
    put(out, out->is_kernel ? kernel_globals : shader_globals);
}

static void generate(generator *out, unsigned seed)
{
    out->seed = seed * UINT64_C(0x9E3779B97F4A7C15);
    out->length = out->last_id = 0;
    out->is_kernel = seed % 4 == 0;
    declare_globals(out);
    for (out->function = 0; out->function < FUNCTIONS; out->function++) {
        put(out, "%f~ = OpFunction %uint * %callee_type", out->function,
            below(out, 8) ? "None" : "DontInline");
        put(out, "$in = OpFunctionParameter %uint\n$out = OpFunctionParameter %local");
        start_body(out);
        statements(out);
        put(out, "OpReturnValue #\nOpFunctionEnd", scalar(out, 2));
    }
    entry_point(out);
}

/* Running */

static void remember_message(void *user, const sprig_diagnostic *diagnostic)
{
    if (diagnostic->severity == SPRIG_SEVERITY_ERROR) {
        (void)snprintf(user, 256, "%s", diagnostic->message);
    }
}

static bool run_shader(sprig_context *context, const generator *program, sprig_op module,
                       uint32_t *words, uint64_t most_steps)
{
    for (uint32_t index = 0; index < INVOCATIONS * SLOTS; index++) {
        words[index] = index * 2654435761U >> index % 29;
    }
    sprig_argument buffer = {program->is_kernel ? SPRIG_ARGUMENT_PARAMETER : SPRIG_ARGUMENT_BINDING,
                             .bytes = words, .size = sizeof *words * INVOCATIONS * SLOTS};
    sprig_run_options options = {.arguments = &buffer,
                                 .argument_count = 1,
                                 .subgroup_size = INVOCATIONS,
                                 .most_steps = most_steps};
    return sprig_module_run(context, module, &options) == SPRIG_OK;
}

/* Returns false if the program runs for too long to be compared. */
static bool compare_seed(generator *program, unsigned seed)
{
    /* Passes that run first give the later ones phis to cope with. */
    static const char *const pipelines[] = {
        "optimize",
        "optimize-size",
        "promote-variables,optimize",
        "optimize-size,optimize",
        "promote-variables,simplify-branches,inline-calls,unroll-loops,fold,forward-memory",
        "forward-memory,make-selects,hoist-invariants,split-variables,legalize-hlsl",
        "optimize",
    };
    const char *passes = pipelines[seed % (sizeof pipelines / sizeof *pipelines)];
    char message[256] = "";
    sprig_context *context =
        sprig_context_create(&(sprig_options){.on_diagnostic = remember_message, .user = message});
    generate(program, seed);
    if (getenv("OPTIMIZER_PRINT")) {
        printf("%.*s", (int)program->length, program->text);
    }
    sprig_source text = {"random", program->text, program->length};
    sprig_source binary;
    sprig_op module;
    uint32_t before[INVOCATIONS * SLOTS];
    uint32_t after[INVOCATIONS * SLOTS];
    bool has_run = sprig_assembly_read(context, &text, NULL, &binary) == SPRIG_OK &&
                   sprig_binary_read(context, &binary, &module) == SPRIG_OK &&
                   run_shader(context, program, module, before, MOST_STEPS);
    if (!has_run && !strstr(message, "steps")) {
        fail_msg("seed %u makes a faulty program: %s", seed, message);
    }
    if (has_run && (sprig_passes_run(context, module, passes) != SPRIG_OK ||
                    !run_shader(context, program, module, after, UINT64_C(10) * MOST_STEPS))) {
        fail_msg("seed %u fails after %s: %s", seed, passes, message);
    }
    if (has_run && memcmp(before, after, sizeof before) != 0) {
        fail_msg("seed %u gives other results after %s", seed, passes);
    }
    sprig_context_destroy(context);
    return has_run;
}

static void optimized_programs_give_the_same_results(void **state)
{
    (void)state;
    static generator program;
    char *range = getenv("OPTIMIZER_SEEDS");
    unsigned first = range ? (unsigned)strtoul(range, &range, 10) : 0;
    unsigned count = range && *range ? (unsigned)strtoul(range + 1, NULL, 10) : 500;
    unsigned compared = 0;
    for (unsigned seed = first; seed < first + count; seed++) {
        compared += compare_seed(&program, seed);
    }
    print_message("compared %u of %u programs\n", compared, count);
    assert_true(compared >= count - count / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(optimized_programs_give_the_same_results)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

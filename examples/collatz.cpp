// Control flow from C++. Builds a kernel that counts Collatz steps in one buffer and scores the
// digits in another, and writes it to standard output.
#include <cstdio>
#include <memory>
#include <sprig/sprig.h>

namespace
{

// steps(n): how many steps take n to 1; 0 for 0.
sprig_value build_steps(sprig_builder *b, sprig_type u32)
{
    sprig_value one = sprig_u32(b, 1);
    sprig_value function = sprig_build_function(b, "steps", u32, SPRIG_TYPES(u32));
    sprig_value n = sprig_build_local(b, "n", u32);
    sprig_Store(b, n, sprig_build_parameter(b, 0));

    sprig_value count = sprig_build_for(b, sprig_u32(b, 0), sprig_u32(b, 1000), one);
    sprig_value now = sprig_Load(b, n);
    sprig_build_if(b, sprig_ULessThanEqual(b, now, one));
    sprig_ReturnValue(b, count);
    sprig_build_end(b);

    sprig_build_if(b, sprig_IEqual(b, sprig_BitwiseAnd(b, now, one), one));
    sprig_build_yield(b, sprig_IAdd(b, sprig_IMul(b, now, sprig_u32(b, 3)), one));
    sprig_build_else(b);
    sprig_build_yield(b, sprig_ShiftRightLogical(b, now, one));
    sprig_Store(b, n, sprig_build_end(b));
    sprig_build_end(b);

    sprig_ReturnValue(b, sprig_u32(b, 1000));
    sprig_build_end(b);
    return function;
}

// score(n): over the decimal digits, a 0 is skipped, a 7 ends it, a 1 adds 110, a 2 or 3 adds 10,
// and any other adds itself.
sprig_value build_score(sprig_builder *b, sprig_type u32)
{
    sprig_value zero = sprig_u32(b, 0);
    sprig_value ten = sprig_u32(b, 10);
    sprig_value function = sprig_build_function(b, "score", u32, SPRIG_TYPES(u32));
    sprig_value rest = sprig_build_local(b, "rest", u32);
    sprig_value sum = sprig_build_local(b, "sum", u32);
    auto add = [&](sprig_value term) {
        sprig_Store(b, sum, sprig_IAdd(b, sprig_Load(b, sum), term));
    };
    sprig_Store(b, rest, sprig_build_parameter(b, 0));
    sprig_Store(b, sum, zero);

    sprig_build_loop(b);
    sprig_value digit = sprig_UMod(b, sprig_Load(b, rest), ten);
    sprig_build_while(b, sprig_INotEqual(b, digit, sprig_u32(b, 7)));
    sprig_build_switch(b, digit);
    sprig_build_case(b, 0);
    sprig_build_continue(b);
    sprig_build_case(b, 1);
    add(sprig_u32(b, 100));
    sprig_build_case(b, 2);
    sprig_build_case(b, 3);
    add(ten);
    sprig_build_break(b);
    sprig_build_default(b);
    add(digit);
    sprig_build_end(b);
    sprig_build_continuing(b);
    sprig_value left = sprig_UDiv(b, sprig_Load(b, rest), ten);
    sprig_Store(b, rest, left);
    sprig_build_while(b, sprig_INotEqual(b, left, zero));
    sprig_build_end(b);

    sprig_ReturnValue(b, sprig_Load(b, sum));
    sprig_build_end(b);
    return function;
}

void build_kernel(sprig_builder *b)
{
    sprig_type u32 = sprig_TypeInt(b, 32, 0);
    sprig_value steps = sprig_build_buffer(b, "steps", 0, 0, sprig_TypeRuntimeArray(b, u32));
    sprig_value scores = sprig_build_buffer(b, "scores", 0, 1, sprig_TypeRuntimeArray(b, u32));
    sprig_value position =
        sprig_build_built_in(b, SPRIG_BuiltIn_GlobalInvocationId, sprig_TypeVector(b, u32, 3));

    sprig_value kernel = sprig_build_function(b, "collatz", sprig_TypeVoid(b), SPRIG_NO_TYPES);
    sprig_value index = sprig_CompositeExtract(b, sprig_Load(b, position), SPRIG_WORDS(0));
    auto apply = [&](sprig_value function, sprig_value buffer) {
        sprig_value slot = sprig_AccessChain(b, buffer, SPRIG_VALUES(sprig_u32(b, 0), index));
        sprig_Store(b, slot, sprig_FunctionCall(b, function, SPRIG_VALUES(sprig_Load(b, slot))));
    };
    apply(build_steps(b, u32), steps);
    apply(build_score(b, u32), scores);
    sprig_build_end(b);
    sprig_build_entry_point(b, SPRIG_ExecutionModel_GLCompute, kernel);
    sprig_build_execution_mode(b, kernel, SPRIG_ExecutionMode_LocalSize, SPRIG_WORDS(1, 1, 1));
}

} // namespace

int main()
{
    sprig_options options{};
    options.on_diagnostic = [](void *, const sprig_diagnostic *diagnostic) {
        std::fprintf(stderr, "%s\n", diagnostic->message);
    };
    std::unique_ptr<sprig_context, decltype(&sprig_context_destroy)> context(
        sprig_context_create(&options), sprig_context_destroy);
    sprig_builder *b = sprig_builder_create(context.get());
    sprig_op module =
        sprig_build_module(b, SPRIG_AddressingModel_Logical, SPRIG_MemoryModel_GLSL450);
    build_kernel(b);

    const uint32_t *words = nullptr;
    size_t count = 0;
    bool is_written =
        sprig_builder_finish(b) == SPRIG_OK &&
        sprig_binary_words(context.get(), module, nullptr, &words, &count) == SPRIG_OK &&
        std::fwrite(words, sizeof *words, count, stdout) == count;
    return is_written ? 0 : 1;
}

/* Builds the kernel y = a * x + y, and writes it to standard output. */
#include <sprig/sprig.h>
#include <stdio.h>

static void show(void *user, const sprig_diagnostic *diagnostic)
{
    (void)fprintf(user, "%s\n", diagnostic->message);
}

static bool save(void *user, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, user) == size;
}

int main(void)
{
    sprig_context *context = sprig_context_create(&(sprig_options){NULL, show, stderr});
    sprig_builder *b = sprig_builder_create(context);
    sprig_op module =
        sprig_build_module(b, SPRIG_AddressingModel_Logical, SPRIG_MemoryModel_GLSL450);
    sprig_type f32 = sprig_TypeFloat(b, 32);
    sprig_value x = sprig_build_buffer(b, "x", 0, 0, sprig_TypeRuntimeArray(b, f32));
    sprig_value y = sprig_build_buffer(b, "y", 0, 1, sprig_TypeRuntimeArray(b, f32));
    sprig_value a = sprig_build_push_constants(b, "a", f32);
    sprig_value position = sprig_build_built_in(b, SPRIG_BuiltIn_GlobalInvocationId,
                                                sprig_TypeVector(b, sprig_TypeInt(b, 32, 0), 3));

    sprig_value saxpy = sprig_build_function(b, "saxpy", sprig_TypeVoid(b), SPRIG_NO_TYPES);
    sprig_value zero = sprig_u32(b, 0);
    sprig_value index = sprig_CompositeExtract(b, sprig_Load(b, position), SPRIG_WORDS(0));
    sprig_build_if(b, sprig_ULessThan(b, index, sprig_ArrayLength(b, y, 0)));
    sprig_value factor = sprig_Load(b, sprig_AccessChain(b, a, SPRIG_VALUES(zero)));
    sprig_value term = sprig_Load(b, sprig_AccessChain(b, x, SPRIG_VALUES(zero, index)));
    sprig_value slot = sprig_AccessChain(b, y, SPRIG_VALUES(zero, index));
    sprig_Store(b, slot, sprig_GL_Fma(b, factor, term, sprig_Load(b, slot)));
    sprig_build_end(b);
    sprig_build_end(b);
    sprig_build_entry_point(b, SPRIG_ExecutionModel_GLCompute, saxpy);
    sprig_build_execution_mode(b, saxpy, SPRIG_ExecutionMode_LocalSize, SPRIG_WORDS(64, 1, 1));

    bool is_written =
        sprig_builder_finish(b) == SPRIG_OK &&
        sprig_binary_write(context, module, NULL, &(sprig_sink){save, stdout}) == SPRIG_OK;
    sprig_context_destroy(context);
    return is_written ? 0 : 1;
}

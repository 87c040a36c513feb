/* Reporting what cannot be translated. */
#include "llvm/translator.h"

/* Takes over a string that LLVM printed, less its indentation and metadata. */
static const char *keep_printed(spr_cl_translator *translator, char *printed)
{
    const char *start = printed + strspn(printed, " ");
    const char *metadata = strstr(start, ", !");
    size_t length = metadata ? (size_t)(metadata - start) : strlen(start);
    const char *copy = spr_pool_copy(translator->pool, start, length);
    LLVMDisposeMessage(printed);
    return copy;
}

static void note_instruction(spr_cl_translator *translator)
{
    sprig_context *context = translator->context;
    const char *text = keep_printed(translator, LLVMPrintValueToString(translator->instruction));
    spr_node line = translator->builder.line;
    if (!line) {
        spr_note(context, 0, "while translating '%s'", text);
        return;
    }
    spr_note(context, 0, "while translating '%s', from %s:%u:%u", text,
             spr_string_text(context, spr_node_operand(context, line, 0)).bytes,
             spr_type_literal(context, line, 1), spr_type_literal(context, line, 2));
}

_Noreturn void spr_cl_fail(spr_cl_translator *translator, const char *format, ...)
{
    spr_buffer message = {.pool = translator->pool};
    va_list arguments;
    va_start(arguments, format);
    spr_put_format_list(&message, format, arguments);
    va_end(arguments);
    if (translator->owner) {
        spr_put_format(&message, " in %s '%.*s'",
                       LLVMIsAFunction(translator->owner) ? "function" : "variable",
                       SPR_TEXT_ARGUMENTS(spr_cl_name_of(translator->owner)));
    }
    spr_error(translator->context, translator->builder.position, "%s",
              spr_buffer_text(&message).bytes);
    if (translator->instruction) {
        note_instruction(translator);
    }
    longjmp(translator->failure, 1);
}

_Noreturn void spr_cl_fail_on_type(spr_cl_translator *translator, LLVMTypeRef type)
{
    spr_cl_fail(translator, "unsupported type '%s'",
                keep_printed(translator, LLVMPrintTypeToString(type)));
}

_Noreturn void spr_cl_fail_on_operation(spr_cl_translator *translator, LLVMValueRef operation)
{
    if (LLVMIsACallInst(operation)) {
        spr_cl_fail(translator, "unsupported call to '%.*s'",
                    SPR_TEXT_ARGUMENTS(spr_cl_name_of(LLVMGetCalledValue(operation))));
    }
    const char *text = keep_printed(translator, LLVMPrintValueToString(operation));
    if (!LLVMIsAInstruction(operation)) {
        spr_cl_fail(translator, "unsupported constant '%s'", text);
    }
    /* LLVM-C has no names for opcodes, but a printed instruction starts with one. */
    const char *name = text[0] == '%' ? strstr(text, " = ") + 3 : text;
    spr_cl_fail(translator, "unsupported instruction '%.*s'", (int)strcspn(name, " "), name);
}

void spr_cl_descend(spr_cl_translator *translator)
{
    /* SPIR-V's limit for structs. It also leaves room for pointers under SPR_DEPTH_LIMIT. */
    enum {
        DEEPEST = 255
    };
    if (++translator->depth > DEEPEST) {
        spr_cl_fail(translator, "a type or constant is nested more than %d deep", DEEPEST);
    }
}

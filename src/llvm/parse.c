/* Reading bitcode and assembly, and passing on what LLVM says of them. */
#include "api/entry.h"
#include "llvm/translator.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>
#include <stdlib.h>

spr_source_record spr_cl_add_source(sprig_context *context, const sprig_source *source)
{
    spr_text bytes = {source->bytes, source->size};
    bool is_bitcode = spr_text_starts_with(bytes, "BC\xC0\xDE") ||
                      spr_text_starts_with(bytes, "\xDE\xC0\x17\x0B");
    const spr_source_record *added = is_bitcode ? NULL : spr_source_add(context, source, false);
    return added ? *added : (spr_source_record){0};
}

static spr_position position_at(const spr_source_record *source, unsigned long line,
                                unsigned long column)
{
    size_t offset = 0;
    for (; line > 1 && offset < source->text.length; offset++) {
        line -= source->text.bytes[offset] == '\n';
    }
    offset += column - 1;
    return source->base + (uint32_t)(offset < source->text.length ? offset : source->text.length);
}

/* LLVM's message is ":LINE:COLUMN: error: TEXT" and an excerpt; for bitcode it has no place. */
static void report_syntax_error(sprig_context *context, const spr_source_record *source,
                                const char *message)
{
    spr_position position = source->base;
    const char *place = strchr(message, ':');
    if (source->base && place && spr_is_digit(place[1])) {
        char *rest = NULL;
        unsigned long line = strtoul(place + 1, &rest, 10);
        position = position_at(source, line, *rest == ':' ? strtoul(rest + 1, NULL, 10) : 1);
    }
    const char *label = strstr(message, "error: ");
    const char *text = label ? label + strlen("error: ") : message;
    spr_error(context, position, "%.*s", (int)strcspn(text, "\n"), text);
}

/* The verifier says what is wrong on one line, and shows the culprits on those that follow. */
static void report_invalid(sprig_context *context, spr_position position, const char *message)
{
    size_t length = strcspn(message, "\n");
    spr_error(context, position, "invalid LLVM IR: %.*s", (int)length, message);
    const char *culprit = message + length + strspn(message + length, "\n ");
    if (*culprit) {
        spr_note(context, 0, "in '%.*s'", (int)strcspn(culprit, "\n"), culprit);
    }
}

SPR_RARE static sprig_status parse_entry(sprig_context *context, const sprig_source *source,
                                         LLVMContextRef llvm, LLVMModuleRef *result)
{
    if (sprig_source_is_binary(source)) {
        return spr_status_of(spr_error(context, 0,
                                       "this is SPIR-V already; for its imported builtins, use "
                                       "'sprig opt --spirv-lower-opencl-builtins'"));
    }
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRangeCopy(source->bytes, source->size, "input");
    LLVMModuleRef module = NULL;
    char *message = NULL;
    bool is_parsed = !LLVMParseIRInContext2(llvm, buffer, &module, &message);
    LLVMDisposeMemoryBuffer(buffer);
    if (is_parsed && !LLVMVerifyModule(module, LLVMReturnStatusAction, NULL)) {
        *result = module;
        return SPRIG_OK;
    }
    spr_source_record added = spr_cl_add_source(context, source);
    if (is_parsed) {
        LLVMVerifyModule(module, LLVMReturnStatusAction, &message);
        report_invalid(context, added.base, message);
    } else {
        report_syntax_error(context, &added, message);
    }
    LLVMDisposeMessage(message);
    return SPRIG_ERROR_INVALID_INPUT;
}

sprig_status sprig_llvm_parse(sprig_context *context, const sprig_source *source,
                              LLVMContextRef llvm, LLVMModuleRef *module)
{
    SPR_RETURN_GUARDED(context, parse_entry(context, source, llvm, module));
}

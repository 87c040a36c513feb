#include "api/identify.h"

#include "ir/source.h"

#include <sprig/assembly.h>

typedef struct foreign_format {
    const char *starts[8];
    const char *message;
} foreign_format;

/* Told by the file's very first bytes. */
static const foreign_format foreign_encodings[] = {
    {{"ML\xEFR"}, "this is MLIR bytecode; turn it into text with 'mlir-opt FILE -o FILE.mlir'"},
    {{"\xFF\xFE", "\xFE\xFF"},
     "this is UTF-16 text, and sprig reads UTF-8; convert it with 'iconv -f UTF-16 -t UTF-8'"},
    {{"BC\xC0\xDE", "\xDE\xC0\x17\x0B"}, "this is LLVM bitcode; compile it with 'sprig cl'"},
    {{"DXBC"}, "this is a DirectX shader; compile its source to SPIR-V with 'dxc -spirv'"},
    {{"\x7F\x45LF"}, "this is an ELF file, not SPIR-V"},
    {{"\x1F\x8B", "\x28\xB5\x2F\xFD", "PK\x03\x04"}, "this is a compressed file; unpack it first"},
    {{"version https://git-lfs"}, "this is a Git LFS pointer; fetch the file with 'git lfs pull'"},
};

/* Told by the first thing after space and comments. No MLIR text starts with any of these. */
static const foreign_format foreign_languages[] = {
    {{"#version ", "#extension ", "layout(", "layout (", "precision ", "uniform "},
     "this is GLSL; compile it to SPIR-V with 'glslang -V'"},
    {{"[numthreads", "cbuffer ", "RWStructuredBuffer<", "StructuredBuffer<", "Texture2D"},
     "this is HLSL; compile it to SPIR-V with 'dxc -spirv'"},
    {{"@compute", "@vertex", "@fragment", "@group("},
     "this is WGSL; compile it to SPIR-V with 'naga' or 'tint'"},
    {{"kernel void ", "__kernel ", "#pragma OPENCL"},
     "this is OpenCL C; compile it with 'sprig cl'"},
    {{"source_filename ", "target datalayout ", "target triple ", "define ", "declare "},
     "this is LLVM IR; compile it with 'sprig cl'"},
};

static const char *describe_format(const foreign_format *formats, size_t count, spr_text text)
{
    for (const foreign_format *format = formats; format < formats + count; format++) {
        for (const char *const *start = format->starts; *start; start++) {
            if (spr_text_starts_with(text, *start)) {
                return format->message;
            }
        }
    }
    return NULL;
}

static spr_text text_past(spr_text text, const char *ending)
{
    while (text.length > 0 && !spr_text_starts_with(text, ending)) {
        text = spr_text_after(text, 1);
    }
    return spr_text_after(text, text.length > 0 ? strlen(ending) : 0);
}

/* Steps over the comments of all the languages above. */
static spr_text first_significant_text(spr_text text)
{
    text = spr_without_byte_order_mark(text);
    while (text.length > 0) {
        if (text.bytes[0] && strchr(" \t\r\n", text.bytes[0])) {
            text = spr_text_after(text, 1);
        } else if (text.bytes[0] == ';' || spr_text_starts_with(text, "//")) {
            text = spr_text_after(text, spr_line_length(text));
        } else if (spr_text_starts_with(text, "/*")) {
            text = text_past(text, "*/");
        } else {
            break;
        }
    }
    return text;
}

/* No MLIR text starts with `OpName`, `%id = OpName` or `!123`. */
bool sprig_source_is_assembly(const sprig_source *source)
{
    spr_text text =
        first_significant_text((spr_text){source->size > 0 ? source->bytes : "", source->size});
    if (spr_text_starts_with(text, "%")) {
        text = first_significant_text(text_past(text, "="));
    }
    return text.length > 2 &&
           (spr_text_starts_with(text, "Op") ? text.bytes[2] >= 'A' && text.bytes[2] <= 'Z'
                                             : text.bytes[0] == '!' && spr_is_digit(text.bytes[1]));
}

static const char *describe_encoding(spr_text text)
{
    const char *message = describe_format(foreign_encodings, SPR_COUNT(foreign_encodings), text);
    if (message || text.length == 0) {
        return message;
    }
    if (text.length >= 4 && !text.bytes[0] != !text.bytes[1] && !text.bytes[0] == !text.bytes[2] &&
        !text.bytes[1] == !text.bytes[3]) {
        return describe_encoding(spr_text_of("\xFF\xFE")); /* UTF-16 with no byte-order mark. */
    }
    if (text.length < 4 && memcmp(text.bytes, "\x03\x02\x23", text.length) == 0) {
        return "this binary ends within its magic number";
    }
    if (memchr(text.bytes, '\0', text.length < 16 ? text.length : 16)) {
        return "this is neither text nor a SPIR-V binary, whose first word is 0x07230203";
    }
    return NULL;
}

static bool refuse_source(sprig_context *context, const sprig_source *source, bool is_binary,
                          size_t offset, const char *message)
{
    const spr_source_record *record = spr_source_add(context, source, is_binary);
    return record && spr_error(context, record->base + (uint32_t)offset, "%s", message);
}

bool spr_check_source_is_text(sprig_context *context, const sprig_source *source, bool may_be_empty)
{
    spr_text text = {source->size > 0 ? source->bytes : "", source->size};
    const char *message = describe_encoding(text);
    if (message) {
        return refuse_source(context, source, true, 0, message);
    }
    spr_text rest = first_significant_text(text);
    if (rest.length == 0 && !may_be_empty) {
        return refuse_source(context, source, false, 0,
                             "the input is empty; expected a 'spirv.module' or a SPIR-V binary");
    }
    message = sprig_source_is_assembly(source)
                  ? "this is Khronos SPIR-V assembly, where MLIR's text is wanted; 'sprig dis' "
                    "turns it into that"
                  : describe_format(foreign_languages, SPR_COUNT(foreign_languages), rest);
    return !message || refuse_source(context, source, false, text.length - rest.length, message);
}

#include "opencl/demangle.h"

enum {
    MOST_SUBSTITUTIONS = 4 * SPR_MOST_MANGLED_PARAMETERS,
    MANGLED_DEPTH_LIMIT = 16,
};

typedef struct demangler {
    spr_text rest;
    /* In OpenCL C, clang counts a private pointee as a qualified type, though it writes no
     * qualifier. Other compilers, and clang in C++, do not. */
    bool counts_private_pointees;
    uint32_t substitution_count;
    spr_mangled_type substitutions[MOST_SUBSTITUTIONS]; /* What `S_`, `S0_` and so on stand for. */
} demangler;

static const struct {
    const char *code;
    spr_mangled_class class;
    uint8_t width;
} mangled_scalars[] = {
    {"f", SPR_MANGLED_FLOAT, 32},     {"i", SPR_MANGLED_SIGNED, 32},
    {"j", SPR_MANGLED_UNSIGNED, 32},  {"l", SPR_MANGLED_SIGNED, 64},
    {"m", SPR_MANGLED_UNSIGNED, 64},  {"d", SPR_MANGLED_FLOAT, 64},
    {"c", SPR_MANGLED_SIGNED, 8},     {"a", SPR_MANGLED_SIGNED, 8},
    {"h", SPR_MANGLED_UNSIGNED, 8},   {"s", SPR_MANGLED_SIGNED, 16},
    {"t", SPR_MANGLED_UNSIGNED, 16},  {"x", SPR_MANGLED_SIGNED, 64},
    {"y", SPR_MANGLED_UNSIGNED, 64},  {"Dh", SPR_MANGLED_FLOAT, 16},
    {"DF16_", SPR_MANGLED_FLOAT, 16}, {"b", SPR_MANGLED_BOOL, 1},
    {"v", SPR_MANGLED_VOID, 0},
};

static const spr_mangled_type mangled_bfloat = {
    SPR_MANGLED_FLOAT, 16, 1, 0, {"__bf16", sizeof "__bf16" - 1}};

static bool demangle_code(demangler *reader, const char *code)
{
    if (!spr_text_starts_with(reader->rest, code)) {
        return false;
    }
    reader->rest = spr_text_after(reader->rest, strlen(code));
    return true;
}

/* Stops growing past any length that a name can have, so that it cannot overflow. */
static size_t demangle_number(demangler *reader, size_t base)
{
    size_t number = 0;
    while (reader->rest.length > 0 && number < UINT16_MAX) {
        char digit = reader->rest.bytes[0];
        if (!spr_is_digit(digit) && (base == 10 || digit < 'A' || digit > 'Z')) {
            break;
        }
        number = number * base + (size_t)(spr_is_digit(digit) ? digit - '0' : digit - 'A' + 10);
        reader->rest = spr_text_after(reader->rest, 1);
    }
    return number;
}

static bool demangle_name(demangler *reader, spr_text *name)
{
    size_t length = demangle_number(reader, 10);
    if (length == 0 || length > reader->rest.length) {
        return false;
    }
    *name = (spr_text){reader->rest.bytes, length};
    reader->rest = spr_text_after(reader->rest, length);
    return true;
}

static bool demangle_substitution(demangler *reader, spr_mangled_type *type)
{
    size_t index = spr_text_starts_with(reader->rest, "_") ? 0 : demangle_number(reader, 36) + 1;
    if (index >= reader->substitution_count) {
        return false;
    }
    *type = reader->substitutions[index];
    return demangle_code(reader, "_");
}

/* A whole run of qualifiers makes one substitution; `_Atomic`, though spelled like one, its own. */
static bool demangle_qualifiers(demangler *reader)
{
    size_t length_before = reader->rest.length;
    spr_text name;
    while (!spr_text_starts_with(reader->rest, "U7_Atomic") &&
           (demangle_code(reader, "K") || demangle_code(reader, "V") ||
            demangle_code(reader, "r") ||
            (demangle_code(reader, "U") && demangle_name(reader, &name)))) {
    }
    return reader->rest.length < length_before;
}

static bool demangle_type(demangler *reader, spr_mangled_type *type, unsigned depth);

static bool add_substitution(demangler *reader, const spr_mangled_type *type)
{
    if (reader->substitution_count == MOST_SUBSTITUTIONS) {
        return false;
    }
    reader->substitutions[reader->substitution_count++] = *type;
    return true;
}

static bool demangle_pointer(demangler *reader, spr_mangled_type *type, unsigned depth)
{
    bool is_qualified = demangle_qualifiers(reader);
    return demangle_type(reader, type, depth) &&
           (!(is_qualified || reader->counts_private_pointees) || add_substitution(reader, type)) &&
           ++type->indirection < MANGLED_DEPTH_LIMIT;
}

static bool demangle_vector(demangler *reader, spr_mangled_type *type, unsigned depth)
{
    size_t lanes = demangle_number(reader, 10);
    if (lanes == 0 || lanes > UINT8_MAX || !demangle_code(reader, "_") ||
        !demangle_type(reader, type, depth)) {
        return false;
    }
    bool is_of_scalars = type->lanes == 1 && !type->indirection && type->width;
    type->lanes = (uint8_t)lanes;
    return is_of_scalars;
}

/* Reads a type that later ones may refer back to. */
static bool demangle_compound(demangler *reader, spr_mangled_type *type, unsigned depth)
{
    if (demangle_code(reader, "P") || demangle_code(reader, "R")) {
        return demangle_pointer(reader, type, depth);
    }
    if (demangle_code(reader, "Dv")) {
        return demangle_vector(reader, type, depth);
    }
    if (demangle_code(reader, "U7_Atomic") || demangle_qualifiers(reader)) {
        return demangle_type(reader, type, depth);
    }
    if (demangle_code(reader, "u6__bf16")) {
        *type = mangled_bfloat;
        return true;
    }
    *type = (spr_mangled_type){.class = SPR_MANGLED_NAMED, .lanes = 1};
    return demangle_name(reader, &type->name);
}

static bool demangle_type(demangler *reader, spr_mangled_type *type, unsigned depth)
{
    for (size_t index = 0; index < SPR_COUNT(mangled_scalars); index++) {
        if (demangle_code(reader, mangled_scalars[index].code)) {
            *type = (spr_mangled_type){.class = mangled_scalars[index].class,
                                       .width = mangled_scalars[index].width,
                                       .lanes = 1};
            return true;
        }
    }
    if (demangle_code(reader, "DF16b")) {
        *type = mangled_bfloat;
        return true;
    }
    if (demangle_code(reader, "S")) {
        return demangle_substitution(reader, type);
    }
    return depth < MANGLED_DEPTH_LIMIT && demangle_compound(reader, type, depth + 1) &&
           add_substitution(reader, type);
}

static bool demangle_parameters(demangler *reader, spr_signature *signature)
{
    if (spr_text_is(reader->rest, "v")) {
        return true;
    }
    do {
        if (spr_text_is(reader->rest, "z")) {
            signature->is_variadic = true;
            return true;
        }
        if (signature->count == SPR_MOST_MANGLED_PARAMETERS ||
            !demangle_type(reader, &signature->parameters[signature->count++], 0)) {
            return false;
        }
    } while (reader->rest.length > 0);
    return true;
}

static bool demangle_symbol(spr_text symbol, spr_signature *signature, bool counts_private_pointees)
{
    demangler reader = {.rest = symbol, .counts_private_pointees = counts_private_pointees};
    *signature = (spr_signature){.name = symbol, .is_mangled = demangle_code(&reader, "_Z")};
    if (!signature->is_mangled ||
        (demangle_name(&reader, &signature->name) && demangle_parameters(&reader, signature))) {
        return true;
    }
    signature->count = 0;
    return false;
}

bool spr_demangle(spr_text symbol, spr_signature *signature)
{
    /* LLVM tells two declarations of one name apart by a suffix such as ".1". */
    const char *suffix =
        spr_text_starts_with(symbol, "_") ? memchr(symbol.bytes, '.', symbol.length) : NULL;
    if (suffix) {
        symbol.length = (size_t)(suffix - symbol.bytes);
    }
    return demangle_symbol(symbol, signature, false) || demangle_symbol(symbol, signature, true);
}

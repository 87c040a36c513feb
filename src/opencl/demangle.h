/* The part of the Itanium C++ mangling that OpenCL C uses for its overloads. */
#ifndef SPRIG_OPENCL_DEMANGLE_H
#define SPRIG_OPENCL_DEMANGLE_H

#include "support/text.h"

enum {
    SPR_MOST_MANGLED_PARAMETERS = 24
};

typedef enum spr_mangled_class {
    SPR_MANGLED_SIGNED,
    SPR_MANGLED_UNSIGNED,
    SPR_MANGLED_FLOAT,
    SPR_MANGLED_BOOL,
    SPR_MANGLED_VOID,
    SPR_MANGLED_NAMED, /* An opaque type, an enum or a struct. */
} spr_mangled_class;

/** All but `indirection` describe what is left without pointers. Qualifiers are dropped. */
typedef struct spr_mangled_type {
    spr_mangled_class class;
    uint8_t width;
    uint8_t lanes; /* 1 for a scalar. */
    uint8_t indirection;
    spr_text name; /* Of a named type. */
} spr_mangled_type;

typedef struct spr_signature {
    spr_text name;
    bool is_mangled;
    bool is_variadic;
    uint32_t count;
    spr_mangled_type parameters[SPR_MOST_MANGLED_PARAMETERS];
} spr_signature;

/**
 * Splits a linkage name; the texts are views of it. One that is not mangled is all name. Returns
 * false, with no parameters, for mangling that no builtin has, such as that of a template; the name
 * is then still the function's own, unless it is in a namespace.
 */
bool spr_demangle(spr_text symbol, spr_signature *signature);

#endif

/* The rows of formats.def, compiled into steps on first use. */
#ifndef SPRIG_TEXT_FORMAT_H
#define SPRIG_TEXT_FORMAT_H

#include "spelling/names.h"

/* Each directive with its word in a format. Those up to CONTINUE fill a slot. */
#define SPR_DIRECTIVES(X)                                                                        \
    X(VALUE, value)                                                                              \
    X(VALUES, values)                                                                            \
    X(ANGLED, angled)             /* An enum: `<Device>`. */                                     \
    X(QUOTED, quoted)             /* `"Device"` */                                               \
    X(KEYWORD, keyword)           /* `Device` */                                                 \
    X(CONTROL, control)           /* ` control(Unroll)`, or nothing for None. */                 \
    X(RESULT_CLASS, result_class) /* Unwritten: the storage class of the result. */              \
    X(ALIGNMENT, alignment)       /* There just if the mask in the slot before says Aligned. */  \
    X(INTEGER, integer)           /* A literal, among the attributes. */                         \
    X(INTEGERS, integers)         /* Literals: `1 : i32, 2 : i32`. */                            \
    X(NUMBERS, numbers)           /* Literals: `1, 2`. */                                        \
    X(ATTRIBUTE, attribute)                                                                      \
    X(LIST, list)         /* An array attribute. */                                              \
    X(CONSTANT, constant) /* An attribute that gives the result its type, unless one follows. */ \
    X(TYPE_OPERAND, type_operand)                                                                \
    X(SYMBOL, symbol)                                                                            \
    X(SYMBOLS, symbols)       /* Constants may stand among them. */                              \
    X(ENTRY_NAME, entry_name) /* ` as "name"`, unless it is that of the symbol before. */        \
    X(SUCCESSOR, successor)                                                                      \
    X(CASES, cases)                                                                              \
    X(CONTINUE, continue) /* ` continue(^block)`, unless it is the last block but one. */        \
    X(TEXT, text)         /* Only its text. */                                                   \
    X(IF, if)             /* Up to `end`, only if the slot has something. */                     \
    X(END, end)                                                                                  \
    X(TYPE, type)     /* One type, from which those of the listed slots follow. */               \
    X(TYPES, types)   /* The type of each value in the listed slots. */                          \
    X(ASSUME, assume) /* Like `type`, with nothing written. */                                   \
    X(CLASS, class)   /* The storage class of a pointer, quoted. */                              \
    X(UNPRINTED_CLASS, unprinted_class)                                                          \
    X(SOURCE_ACCESS, source_access) /* The comma before a copy's second memory access. */        \
    X(RESULTS, results)             /* ` -> types`, if there are any. */                         \
    X(RETURNED, returned)           /* What follows the arrow of a function type. */             \
    X(ATTRIBUTES, attributes)                                                                    \
    X(KEYWORD_ATTRIBUTES, keyword_attributes)                                                    \
    X(RESOURCE, resource) /* ` bind(0, 1) built_in("Position")` */                               \
    X(SPEC_ID, spec_id)                                                                          \
    X(VISIBILITY, visibility)                                                                    \
    X(NAME, name)                                                                                \
    X(OPTIONAL_NAME, optional_name)                                                              \
    X(SIGNATURE, signature)                                                                      \
    X(BODY, body)                                                                                \
    X(REGION, region)                                                                            \
    X(WRAPPED, wrapped)

typedef enum spr_directive {
#define SPR_DIRECTIVE_ENUMERATOR(name, word) SPR_STEP_##name,
    SPR_DIRECTIVES(SPR_DIRECTIVE_ENUMERATOR) SPR_STEP_DONE
} spr_directive;

/** How the type of a slot follows from the one that is written, as in `r=bool`. */
typedef enum spr_derivation {
    SPR_DERIVE_SAME,
    SPR_DERIVE_BOOL, /* With as many lanes. */
    SPR_DERIVE_I1,
    SPR_DERIVE_I32,
    SPR_DERIVE_POINTEE,
    SPR_DERIVE_POINTER, /* Any pointer to it, in the storage class that `class` gave. */
    SPR_DERIVE_MEMBER,  /* Of a struct of two. */
    SPR_DERIVE_ELEMENT,
    SPR_DERIVE_IMAGE,
    SPR_DERIVE_INDEXED, /* The part that the op's literals pick. */
    SPR_DERIVE_CHAINED, /* A pointer to the part that the last slot's values pick. */
} spr_derivation;

enum {
    SPR_SLOT_LIMIT = 6,
    SPR_RESULT_SLOT = SPR_SLOT_LIMIT,
    SPR_TARGET_LIMIT = 4,
    SPR_STEP_TEXT_LIMIT = 32,
};

/** A directive, with the text before it. */
typedef struct spr_format_step {
    /* The next eight bytes of the input, masked, equal the pattern if the text is there as printed.
     */
    uint64_t pattern, mask;
    char lead[SPR_STEP_TEXT_LIMIT];
    uint8_t lead_length;
    bool follows_attributes; /* Their place is before the text. */
    uint8_t directive;
    uint8_t slot;
    uint8_t kind; /* Of an enum. */
    bool is_id;   /* The enum is held by a constant. */
    bool is_optional;
    uint8_t skip; /* From an IF to its END. */
    uint8_t target_count;
    struct {
        uint8_t slot;
        uint8_t derivation;
    } targets[SPR_TARGET_LIMIT];
    char property[SPR_STEP_TEXT_LIMIT];
} spr_format_step;

typedef struct spr_format {
    const spr_format_step *slots[SPR_SLOT_LIMIT]; /* The step that fills each. */
    const spr_format_step *inferences[2]; /* The steps that give a type without writing it. */
    uint8_t slot_count;
    uint8_t inference_count;
    bool has_attributes; /* If not, MLIR has no place for them, and sprig puts them last. */
    bool has_result_type;
    bool has_name;
    /* The text is one line, has the values in their order, and depends only on their types. */
    bool is_template;
    bool is_in_order; /* The text has the slots in their order. */
    spr_format_step steps[];
} spr_format;

/** The slots of COPY_MEMORY that follow its two pointers. */
enum {
    SPR_COPY_ACCESS = 2,
    SPR_COPY_ALIGNMENT,
    SPR_COPY_SOURCE_ACCESS,
    SPR_COPY_SOURCE_ALIGNMENT,
};

/** Which operands each slot has. */
typedef struct spr_slots {
    uint32_t begin[SPR_SLOT_LIMIT];
    uint32_t count[SPR_SLOT_LIMIT];
} spr_slots;

/** What has been worked out about the syntax of ops. It depends on no input. */
typedef struct spr_formats {
    spr_pool *pool;
    const spr_format *compiled[2][128];
    const spr_format *by_opcode[SPR_OPCODE_COUNT]; /* In today's spelling. */
    spr_text_map op_names;                         /* See parse/op.c. */
} spr_formats;

spr_formats *spr_formats_of(sprig_context *context);

const spr_format *spr_find_format(spr_formats *formats, unsigned opcode, spr_spelling spelling);

/** NULL for an op with only the default syntax. */
static inline const spr_format *spr_format_of(spr_formats *formats, unsigned opcode,
                                              spr_spelling spelling)
{
    return SPR_LIKELY(spelling == SPR_SPELLING_TODAY && formats->by_opcode[opcode])
               ? formats->by_opcode[opcode]
               : spr_find_format(formats, opcode, spelling);
}

/** 0 if `source` is not the kind of type that it takes. `indices` is the op's last slot. */
spr_type spr_derive_type(sprig_context *context, spr_derivation derivation, spr_type source,
                         spr_refs indices);

/** In generic form, a loop gives the number of its continue block. */
#define SPR_CONTINUE_PROPERTY "sprig.continue_block"

/** Whether an attribute of this op is a property in generic form. */
bool spr_is_property(unsigned opcode, spr_ref key);

#endif

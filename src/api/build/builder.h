/* What the files of the public builder share. */
#ifndef SPRIG_API_BUILD_BUILDER_H
#define SPRIG_API_BUILD_BUILDER_H

#include "api/entry.h"
#include "api/handles.h"
#include "ir/build.h"
#include "spelling/report.h"

#include <sprig/build.h>

/** Where the next instruction goes, and what is around that place. */
typedef struct spr_place {
    spr_op block;
    spr_op before; /* 0 for the end. */
    spr_op function;
    spr_op module; /* The nearest op with a symbol table. */
    spr_op last_hoisted;
    uint32_t depth; /* In regions. */
    bool is_unreachable;
    bool has_jumped;   /* The block ended in a break, a continue or a yield. */
    bool follows_jump; /* Nothing branches to the block, which holds what came after one. */
} spr_place;

/** What an instruction came to, the last time that it was built from a few values. */
typedef struct spr_built_instruction {
    uint32_t public_opcode;
    spr_type given_type;
    spr_type operand_types[SPR_INLINE_OPERANDS];
    spr_type type;
    uint16_t opcode;
    uint16_t operand_count; /* 0 in an empty slot. */
} spr_built_instruction;

enum {
    SPR_BUILT_INSTRUCTION_BITS = 5
};

/** A function or construct that sprig_build_end has yet to close. */
typedef struct spr_frame {
    spr_op op;
    spr_place outer;
    spr_op header, merge, continue_block;
    spr_op branch;       /* The header's conditional branch or switch. */
    spr_op other_arm;    /* The `else` or the default. */
    spr_op case_block;   /* The latest. */
    uint32_t first_case; /* In the builder's `cases`. */
    spr_ref index, step; /* Of a counted loop. */
    bool is_continued;   /* Something branches to the continue block. */
    bool is_continuing;
    bool is_merge_reached;
    bool has_plain_exit; /* Something leaves it with no value. */
} spr_frame;

struct sprig_builder {
    sprig_context *context;
    sprig_status status;
    jmp_buf *outer_jump;
    spr_place place;
    spr_node line;

    SPR_ARRAY(spr_frame) frames;
    spr_words cases;    /* Values and blocks in turn, of all open switches. */
    spr_words operands; /* Of the op that is being made. */
    spr_map hoisted;    /* By function and constant or symbol: the op that gives its value. */
    /* By module and string: the symbol of that name. By module and literal: the variable of that
     * built-in, whose number is doubled, plus 1 for an output. By module and 0: whether the symbols
     * that it came with have been entered. */
    spr_map symbols;
    spr_map layouts; /* By type and rules: the type laid out. */
    uint32_t made_up_count;
    spr_built_instruction built[1 << SPR_BUILT_INSTRUCTION_BITS];

    spr_words new_modules; /* And others that are to be completed. */
    spr_words new_globals;
    spr_words declared_structs;
    spr_words demands;   /* Triples: a new module, a field of its VCE record, and a value for it. */
    spr_words roots;     /* Of all that was edited. */
    spr_map known_roots; /* By root; by a module paired with itself, for `new_modules`. */
};

/* Only `builder` is read after a jump. */
SPR_ALLOW_CLOBBERED_ARGUMENTS

/**
 * The body of a builder function. It makes `call`, which is to a function marked SPR_RARE, unless
 * the builder has failed, and hands the result to `give`, which is one of the SPR_GIVE_ macros.
 */
#define SPR_BUILD(builder, give, call)                      \
    do {                                                    \
        jmp_buf inner_jump;                                 \
        if (!spr_builder_enter(builder, &inner_jump)) {     \
            give(0);                                        \
        }                                                   \
        if (setjmp(inner_jump)) {                           \
            give(spr_builder_exhausted(builder));           \
        }                                                   \
        give(spr_builder_leave(builder, (uint32_t)(call))); \
    } while (0)

/* clang-format off */
#define SPR_GIVE_VALUE(id) return (sprig_value){id}
#define SPR_GIVE_TYPE(id) return (sprig_type){id}
#define SPR_GIVE_OP(id) return (sprig_op){id}
#define SPR_GIVE_NOTHING(id) (void)(id); return
/* clang-format on */

static inline bool spr_builder_enter(sprig_builder *builder, jmp_buf *jump)
{
    if (!builder || builder->status != SPRIG_OK || builder->context->is_exhausted) {
        return false;
    }
    builder->outer_jump = builder->context->heap.out_of_memory;
    builder->context->heap.out_of_memory = jump;
    spr_forget_verification(builder->context);
    return true;
}

static inline uint32_t spr_builder_leave(sprig_builder *builder, uint32_t result)
{
    builder->context->heap.out_of_memory = builder->outer_jump;
    return builder->status == SPRIG_OK ? result : 0;
}

uint32_t spr_builder_exhausted(sprig_builder *builder);

/* Each function from here on that can fail reports why, marks the builder, and returns 0. */

/** `action` is what could not be done, as in "build an 'else'". */
SPR_PRINTF(3)
uint32_t spr_misuse(sprig_builder *builder, const char *action, const char *format, ...);

spr_op spr_given_op(sprig_builder *builder, const char *action, sprig_op op);
spr_type spr_given_type(sprig_builder *builder, const char *action, sprig_type type);
/** Any operand. A symbol must be of the module at hand. */
spr_ref spr_given_ref(sprig_builder *builder, const char *action, sprig_value value);
/** A value of the function at hand: a result, or a constant or symbol, for which it makes an op. */
spr_op spr_given_value(sprig_builder *builder, const char *action, sprig_value value);
/** Checks the length of a list, which must fit an instruction. */
bool spr_given_list(sprig_builder *builder, const char *action, const void *items, size_t count);
/** Each of these appends to the builder's `operands`. */
bool spr_take_values(sprig_builder *builder, const char *action, sprig_values values);
bool spr_take_types(sprig_builder *builder, const char *action, sprig_types types);
bool spr_take_words(sprig_builder *builder, const char *action, sprig_words words);

/** Checks the builder's `operands`, from `first` on, against the grammar's `rules`. */
bool spr_check_operands(sprig_builder *builder, const char *action, uint16_t rules, uint32_t first);
/** Its operands are `first`, `more` and `words`, in that order. Returns its value, or 0. */
spr_ref spr_build_instruction(sprig_builder *builder, uint32_t public_opcode, sprig_type type,
                              sprig_values first, sprig_values more, sprig_words words);

/** The place ahead of `before`, or at the end of `block`. Notes that its root is being edited. */
spr_place spr_place_at(sprig_builder *builder, spr_op block, spr_op before);
bool spr_place_is_open(sprig_builder *builder, const char *action);

/** Makes an op at the builder's place, which must be open. */
spr_op spr_add_op(sprig_builder *builder, unsigned opcode, spr_type type, spr_refs operands);
/** Makes an op at the start of the function at hand. */
spr_op spr_add_hoisted(sprig_builder *builder, unsigned opcode, spr_type type, spr_refs operands);
/** The op that gives the value of a constant or symbol in the function at hand; else `ref`. */
spr_ref spr_materialize(sprig_builder *builder, spr_ref ref);
/** Makes an op at the end of the module at hand. One that has a type is a symbol. */
spr_op spr_add_to_module(sprig_builder *builder, const char *action, const char *name,
                         unsigned opcode, spr_type type, spr_refs operands);
/** Makes a block ahead of `before`, or at the end of `owner`. */
spr_op spr_add_block(sprig_builder *builder, spr_op owner, spr_op before, spr_refs arguments);

/** Whether `value` is one of an enum. */
bool spr_given_enumerant(sprig_builder *builder, const char *action, spr_kind kind, uint32_t value);
/** Where the module at hand keeps a symbol under `key`; see `symbols`. */
uint32_t *spr_builder_symbol_slot(sprig_builder *builder, spr_ref key);

static inline spr_ref spr_built_in_key(uint32_t built_in, uint32_t storage)
{
    return SPR_LITERAL(2 * built_in + (storage == SPR_StorageClass_Output));
}

/** Makes the type that the builder's `operands` describe. */
spr_type spr_declare_type(sprig_builder *builder, const char *action, unsigned opcode);
spr_type spr_lay_out_type(sprig_builder *builder, spr_type type, sprig_layout layout);
/** An integer constant, if `value` fits the type as a signed or an unsigned number. */
spr_node spr_fitting_integer(sprig_builder *builder, const char *action, spr_type type,
                             int64_t value);
/** `attributes` with the decoration, whose parameters are the builder's `operands`. */
spr_node spr_with_decoration(sprig_builder *builder, spr_node attributes, uint32_t decoration);

void spr_complete_later(sprig_builder *builder, spr_op module);
/** Lists the variables that were added to loaded modules where their entry points must. */
void spr_list_new_globals(sprig_builder *builder);
/** Gives a module, which passed the op rules, its `requires` and its interface lists. */
bool spr_complete_module(sprig_builder *builder, spr_op module);

#endif

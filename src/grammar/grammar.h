/* The SPIR-V grammar: instructions, operand kinds, enumerants, and where each is available. */
#ifndef SPRIG_GRAMMAR_GRAMMAR_H
#define SPRIG_GRAMMAR_GRAMMAR_H

#include "grammar/generated.h"
#include "support/pool.h"
#include "support/suggest.h"

enum {
    SPR_MAGIC_NUMBER = 0x07230203,
    SPR_BOUND_WORD = 3,
    SPR_HEADER_WORDS = 5,
    SPR_LATEST_VERSION = 6, /* Versions are counted by their minor number. */
    SPR_VERSION_NONE = 0xFF,
    SPR_LIST_END = 0xFFFF,
    SPR_NO_INSTRUCTION = 0xFFFF,
    SPR_COMMON_NUMBERS = 404, /* No vendor has a core instruction below this number. */
};

typedef struct spr_name {
    uint32_t offset : 24;
    uint32_t length : 8;
} spr_name;

/** Any one of the capabilities will do, and so will any one extension in place of the version. */
typedef struct spr_availability {
    uint8_t first_version; /* SPR_VERSION_NONE if no version has it in its core. */
    uint8_t last_version;
    uint16_t capabilities; /* Both are places in `spr_grammar_lists`, which end in SPR_LIST_END. */
    uint16_t extensions;
} spr_availability;

typedef enum spr_quantity {
    SPR_ONE,
    SPR_OPTIONAL,
    SPR_ANY,
    SPR_ANY_PAIRS, /* The next rule is the other half of the pair. */
    SPR_MATE,
} spr_quantity;

/** Lists of these end in SPR_KIND_None, and leave out the result and its type. */
typedef struct spr_operand_rule {
    uint8_t kind;
    uint8_t quantity;
} spr_operand_rule;

typedef struct spr_instruction {
    spr_name name;         /* As in text, less the dialect: "KHR.AssumeTrue", "GL.Fma". */
    spr_name khronos_name; /* Less the "Op". */
    uint16_t number;       /* Within its set. */
    uint16_t operands;     /* A place in `spr_operand_rules`. */
    spr_availability availability;
    uint8_t set;
    uint8_t has_type : 1;
    uint8_t has_result : 1;
    uint8_t is_type : 1;
} spr_instruction;

typedef struct spr_instruction_name {
    spr_name name;
    uint16_t opcode;
} spr_instruction_name;

typedef struct spr_set_info {
    spr_name import_name;
    uint16_t first_instruction;
    uint16_t instruction_count;
} spr_set_info;

typedef enum spr_category {
    SPR_CATEGORY_ID,
    SPR_CATEGORY_LITERAL,
    SPR_CATEGORY_ENUM,
    SPR_CATEGORY_MASK,
} spr_category;

typedef struct spr_kind_info {
    spr_name name;
    spr_name attribute_name; /* The word after "#spirv." */
    uint16_t first_enumerant;
    uint16_t enumerant_count;
    uint16_t first_name;
    uint16_t name_count;
    uint8_t category;
} spr_kind_info;

typedef struct spr_enumerant {
    spr_name name;
    spr_name khronos_name;
    spr_name key; /* A decoration's name as an attribute. */
    uint32_t value;
    uint16_t parameters; /* A place in `spr_operand_rules`. */
    spr_availability availability;
} spr_enumerant;

typedef struct spr_enumerant_name {
    spr_name name;
    uint16_t enumerant;
} spr_enumerant_name;

/** Indexed by the SPR_OP_ constants, which are dense and cover every extended set. */
extern const spr_instruction spr_instructions[];
extern const uint16_t spr_instructions_by_name[];
extern const spr_instruction_name spr_khronos_names[]; /* With aliases, by set and then name. */
extern const spr_name spr_generators[];                /* By the number in a binary's header. */
extern const uint16_t spr_common_instructions[SPR_COMMON_NUMBERS]; /* By number. */
extern const spr_set_info spr_sets[];
extern const spr_kind_info spr_kinds[];
extern const spr_enumerant spr_enumerants[];
extern const spr_enumerant_name spr_enumerant_names[];
extern const spr_operand_rule spr_operand_rules[];
extern const uint16_t spr_grammar_lists[];
extern const char spr_grammar_strings[];

/** The text is followed by a NUL. */
static inline spr_text spr_name_text(spr_name name)
{
    return (spr_text){spr_grammar_strings + name.offset, name.length};
}

static inline const char *spr_name_string(spr_name name)
{
    return spr_grammar_strings + name.offset;
}

unsigned spr_search_instructions(spr_set set, uint32_t number);

/** These three return an SPR_OP_ constant or SPR_NO_INSTRUCTION. */
static inline unsigned spr_instruction_by_number(spr_set set, uint32_t number)
{
    return SPR_LIKELY(set == SPR_SET_Core && number < SPR_COMMON_NUMBERS)
               ? spr_common_instructions[number]
               : spr_search_instructions(set, number);
}

unsigned spr_instruction_by_name(spr_text name);
unsigned spr_instruction_by_khronos_name(spr_set set, spr_text name);

/** The words of a binary, aligned and in the host's byte order: in `pool` if they were not. */
const uint32_t *spr_host_words(spr_pool *pool, const void *bytes, uint32_t count);

/** Ignores the version that ends a NonSemantic set's name. SPR_SET_Core if the set is unknown. */
spr_set spr_set_by_import_name(spr_text name);
bool spr_set_is_non_semantic(spr_set set);

static inline bool spr_set_is_debug_info(spr_set set)
{
    return set == SPR_SET_DebugInfo || set == SPR_SET_CLDebugInfo || set == SPR_SET_Shader;
}

/** These two return NULL if there is no such enumerant. For a mask, `value` is one bit or 0. */
const spr_enumerant *spr_enumerant_by_value(spr_kind kind, uint32_t value);
const spr_enumerant *spr_enumerant_by_name(spr_kind kind, spr_text name);
/** "?" if there is no such enumerant. */
const char *spr_enumerant_string(spr_kind kind, uint32_t value);
/** Whether `value` is an enumerant of `kind` or, for a mask, has only known bits. */
bool spr_enum_is_known(spr_kind kind, uint32_t value);
void spr_enum_suggest(spr_kind kind, spr_suggestion *suggestion);

static inline bool spr_kind_is_enum(spr_kind kind)
{
    return spr_kinds[kind].category >= SPR_CATEGORY_ENUM;
}

/** The enum whose values an id of this kind holds, as with IdScope, or SPR_KIND_None. */
static inline spr_kind spr_kind_held_by_id(spr_kind kind)
{
    switch (kind) {
    case SPR_KIND_IdScope:
        return SPR_KIND_Scope;
    case SPR_KIND_IdMemorySemantics:
        return SPR_KIND_MemorySemantics;
    case SPR_KIND_IdCooperativeMatrixLayout:
        return SPR_KIND_CooperativeMatrixLayout;
    default:
        return SPR_KIND_None;
    }
}

/** Steps through the operand kinds of one instruction, the parameters of enumerants included. */
typedef struct spr_cursor {
    const spr_operand_rule *rule;
    uint32_t pending_count;
    const spr_operand_rule *pending[40]; /* One for each bit of a mask, and a few to spare. */
} spr_cursor;

static inline void spr_cursor_start(spr_cursor *cursor, uint16_t rules)
{
    cursor->rule = spr_operand_rules + rules;
    cursor->pending_count = 0;
}

/** The kind of the next operand, or SPR_KIND_None if no more may follow. */
static inline spr_kind spr_cursor_kind(const spr_cursor *cursor)
{
    return (spr_kind)cursor->rule->kind;
}

static inline bool spr_may_end_at(const spr_operand_rule *rule)
{
    return !rule->kind || (rule->quantity != SPR_ONE && rule->quantity != SPR_MATE);
}

/** The rule for the operand after one that has no parameters. */
static inline const spr_operand_rule *spr_rule_after(const spr_operand_rule *rule)
{
    static const int8_t steps[] = {
        [SPR_ONE] = 1, [SPR_OPTIONAL] = 1, [SPR_ANY] = 0, [SPR_ANY_PAIRS] = 1, [SPR_MATE] = -1};
    return rule + steps[rule->quantity];
}

/** Moves `rule` past an enumerant. False if that takes a cursor, as others follow its parameters.
 */
static inline bool spr_step_over_enumerant(const spr_operand_rule **rule,
                                           const spr_enumerant *enumerant)
{
    const spr_operand_rule *parameters = spr_operand_rules + enumerant->parameters;
    if ((*rule)->quantity > SPR_OPTIONAL || (parameters->kind && (*rule)[1].kind)) {
        return false;
    }
    *rule = parameters->kind ? parameters : *rule + 1;
    return true;
}

static inline bool spr_cursor_may_end(const spr_cursor *cursor)
{
    return spr_may_end_at(cursor->rule);
}

/** Steps over the next operand if it is a plain id and nothing waits, as is mostly so. */
static inline bool spr_cursor_take_id(spr_cursor *cursor)
{
    const spr_operand_rule *rule = cursor->rule;
    if (rule->kind != SPR_KIND_IdRef || rule->quantity > SPR_ANY || cursor->pending_count > 0) {
        return false;
    }
    cursor->rule += rule->quantity != SPR_ANY;
    return true;
}

bool spr_cursor_advance_over_any(spr_cursor *cursor, uint32_t value);

/**
 * Steps over an operand. `value` counts only for an enum, and for the opcode in a specialization
 * constant, where it is an SPR_OP_ constant. Returns false if the grammar does not know it.
 */
static inline bool spr_cursor_advance(spr_cursor *cursor, uint32_t value)
{
    return spr_cursor_take_id(cursor) || spr_cursor_advance_over_any(cursor, value);
}

#endif

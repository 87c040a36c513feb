/* The reader's state, shared by the read_*.c files. The first error jumps to `spr_read`. */
#ifndef SPRIG_BINARY_READ_READER_H
#define SPRIG_BINARY_READ_READER_H

#include "binary/binary.h"
#include "binary/section.h"
#include "ir/constant.h"
#include "ir/debug.h"
#include "ir/symbol.h"
#include "spelling/report.h"
#include "support/recursion.h"
#include "support/sparse.h"

/** One instruction, and how far it has been read. Places are offsets in words. */
typedef struct spr_encoded {
    unsigned opcode;
    uint32_t at, next, end;
    uint32_t type_id, id; /* 0 where it has none. */
} spr_encoded;

/** A name or decoration of some id. */
typedef struct spr_note_link {
    uint32_t at;
    uint32_t member; /* Given by OpGroupMemberDecorate, or SPR_NO_MEMBER. */
    uint32_t previous;
    bool is_from_group;
} spr_note_link;

/** Which instructions with some opcode are routine; see routine.c. */
typedef struct spr_routine_form {
    uint16_t opcode;
    uint16_t most;     /* Operands. */
    uint16_t id_count; /* The rest are literals. */
    uint8_t least;
    uint8_t first; /* The word of the first operand. 0 in a form that is not worked out yet. */
} spr_routine_form;

typedef struct spr_reader {
    sprig_context *context;
    spr_pool *pool;
    spr_read_options options;
    jmp_buf *on_failure;
    const uint32_t *words;
    uint32_t word_count;
    spr_position base;
    uint32_t depth;
    spr_recursion recursion;
    spr_words stack;
    spr_buffer text;

    /* Ids below `direct_limit` index the tables; the rest get the slots after them. */
    uint32_t bound, direct_limit;
    spr_map far_slots;
    spr_words refs;  /* By slot: what the id stands for. */
    spr_ref *ready;  /* By direct id: its entry in `refs`, once a routine instruction may use it. */
    spr_words notes; /* By slot: its last link. */
    SPR_ARRAY(spr_note_link) note_links;
    spr_words annotated;      /* Pairs: an id that a group or a forward pointer names, and where. */
    spr_words groups;         /* Where each decoration group is. */
    spr_map applied_groups;   /* A set of the ids of those that have a target. */
    spr_words note_runs;      /* Where each run of names or of annotations ends. */
    spr_words definitions;    /* By slot: where a global instruction is. */
    spr_map forward_pointers; /* By id: where it was announced. */
    spr_map decorated;        /* By a dictionary and a decoration: the dictionary with both. */
    spr_map entry_names;      /* By id. */
    spr_words open_structs;   /* By slot: 1, or the recursive struct that a cycle asked for. */
    spr_sparse_table type_counts; /* By type: how often the binary declares it. */
    spr_map sets;                 /* By import node: its spr_set, plus 1. */
    spr_name_scope symbol_names, struct_names;
    spr_node import_names[SPR_SET_COUNT];
    spr_words declared;     /* Pairs: a type, constant, string or import, and where it stands. */
    spr_words deferred;     /* Where the instructions are that mention what comes later. */
    spr_text_map spellings; /* By the words of its operands: a type that mentions constants. */
    spr_words mentioned;    /* By node: whether some instruction has it as an operand. */
    bool has_logical_copy, has_definition, has_workgroup_matrix;
    bool may_merge_types; /* Types that differ in the binary may be equal as nodes. */
    uint32_t may_look_ahead;
    uint32_t global_count, note_count;
    spr_set math_set; /* GLSL's or OpenCL's, and the id of its import. */
    uint32_t math_import;
    spr_routine_form routine_forms[SPR_COMMON_NUMBERS]; /* By the number of a core instruction. */

    spr_op module;
    spr_builder globals;
    spr_node line;

    /* The function at hand. */
    spr_op function;
    spr_op first_local; /* Its ops have this handle or a later one. */
    spr_builder builder;
    spr_words awaited; /* Pairs: an id that was used early, and where. */
} spr_reader;

/* instruction.c */

_Noreturn SPR_PRINTF(3) void spr_read_fail(spr_reader *reader, uint32_t at, const char *format,
                                           ...);
/** Counts one level of nesting, which the caller takes off `depth` again. */
void spr_read_nest(spr_reader *reader, uint32_t at);

static inline spr_position spr_word_position(const spr_reader *reader, uint32_t at)
{
    return reader->base + 4 * at;
}

/** The word after the instruction at `at`. Every length has been checked. */
static inline uint32_t spr_after(const spr_reader *reader, uint32_t at)
{
    return at + (reader->words[at] >> 16);
}

SPR_INLINE uint32_t spr_checked_length(spr_reader *reader, uint32_t at)
{
    uint32_t length = reader->words[at] >> 16;
    if (SPR_UNLIKELY(length - 1 >= reader->word_count - at)) {
        spr_read_fail(reader, at,
                      length ? "is cut short by the end of the binary" : "has a length of 0 words");
    }
    return length;
}

static inline unsigned spr_opcode_at(spr_reader *reader, uint32_t at)
{
    uint32_t number = reader->words[at] & UINT16_MAX;
    unsigned opcode = spr_instruction_by_number(SPR_SET_Core, number);
    if (SPR_UNLIKELY(opcode == SPR_NO_INSTRUCTION)) {
        spr_read_fail(reader, at, "unknown opcode %u", (unsigned)number);
    }
    return opcode;
}

_Noreturn void spr_fail_too_short(spr_reader *reader, const spr_encoded *encoded);

static inline uint32_t spr_take_word(spr_reader *reader, spr_encoded *encoded)
{
    if (SPR_UNLIKELY(encoded->next == encoded->end)) {
        spr_fail_too_short(reader, encoded);
    }
    return reader->words[encoded->next++];
}

/** Reads the opcode, and the result and its type. */
static inline spr_encoded spr_decode(spr_reader *reader, uint32_t at)
{
    spr_encoded encoded = {spr_opcode_at(reader, at), at, at + 1, spr_after(reader, at), 0, 0};
    const spr_instruction *instruction = &spr_instructions[encoded.opcode];
    encoded.type_id = instruction->has_type ? spr_take_word(reader, &encoded) : 0;
    encoded.id = instruction->has_result ? spr_take_word(reader, &encoded) : 0;
    return encoded;
}

spr_node spr_take_string(spr_reader *reader, spr_encoded *encoded);
/** A literal as wide as `type`. */
spr_node spr_take_number(spr_reader *reader, spr_encoded *encoded, spr_type type);
void spr_expect_end(spr_reader *reader, const spr_encoded *encoded);

uint32_t spr_far_slot(spr_reader *reader, uint32_t id, uint32_t at);

static inline uint32_t spr_slot_of(spr_reader *reader, uint32_t id, uint32_t at)
{
    return SPR_LIKELY(id - 1 < reader->direct_limit - 1) ? id : spr_far_slot(reader, id, at);
}

/** What the id stands for so far, or 0. */
static inline spr_ref spr_known_ref(spr_reader *reader, uint32_t id, uint32_t at)
{
    uint32_t slot = spr_slot_of(reader, id, at);
    return reader->refs.items[slot];
}

/** Reads one of the tables that go by slot. */
static inline uint32_t spr_entry_for_id(spr_reader *reader, const spr_words *table, uint32_t id,
                                        uint32_t at)
{
    return spr_table_get(table, spr_slot_of(reader, id, at));
}

static inline void spr_set_entry_for_id(spr_reader *reader, spr_words *table, uint32_t id,
                                        uint32_t at, uint32_t entry)
{
    spr_table_set(reader->pool, table, spr_slot_of(reader, id, at), entry);
}

/** In `definitions`, of an instruction that was read ahead of its turn. */
#define SPR_READ_AHEAD UINT32_C(0x80000000)

/** Where the instruction is that defines a global id or a function; 0 for any other id. */
static inline uint32_t spr_definition_place(spr_reader *reader, uint32_t id, uint32_t at)
{
    return spr_entry_for_id(reader, &reader->definitions, id, at) & ~SPR_READ_AHEAD;
}

void spr_bind_id(spr_reader *reader, uint32_t id, uint32_t at, spr_ref ref);
/** The same for a node, which is kept even if nothing mentions it. */
void spr_declare_node(spr_reader *reader, const spr_encoded *encoded, spr_node node);

static inline spr_ref spr_mention(spr_reader *reader, spr_ref ref)
{
    if (spr_is_node(ref)) {
        spr_table_set(reader->pool, &reader->mentioned, spr_index(ref), true);
    }
    return ref;
}

spr_type spr_type_by_id(spr_reader *reader, uint32_t id, uint32_t at);

/** Whether the ids among an instruction's operands may be values of the function at hand. */
typedef enum spr_id_use {
    SPR_USE_GLOBAL,
    SPR_USE_LOCAL,
} spr_id_use;

/** Pushes the rest of the instruction, by the grammar's rules at `rules`. */
void spr_push_operands(spr_reader *reader, spr_encoded *encoded, uint16_t rules, spr_id_use use);
/** Turns OpExtInst into the instruction of its set, if the grammar has it. Returns false if it is
 * debug information that is to be dropped. */
bool spr_resolve_extended(spr_reader *reader, spr_encoded *encoded);

static inline spr_refs spr_pushed_from(const spr_reader *reader, uint32_t base)
{
    return (spr_refs){reader->stack.items + base, reader->stack.count - base};
}

/** Gives `op` all that an instruction says, with the operands that were pushed, and pops them. */
void spr_fill_op(spr_reader *reader, spr_op op, const spr_encoded *encoded, uint32_t base);
/** Handles OpLine and OpNoLine, and says whether it was one. */
bool spr_read_line(spr_reader *reader, spr_encoded *encoded);

/* annotation.c */

/** What the annotations of an id say. */
typedef struct spr_notes {
    spr_node name;
    spr_node other_names; /* An array, or 0. */
    spr_node attributes;
    bool is_in_group; /* Groups may overlap with each other, and with what a target has itself. */
} spr_notes;

/** Records the names or the annotations that start at `at`. Returns the place after them. */
uint32_t spr_record_annotations(spr_reader *reader, uint32_t at, spr_section section);

static inline bool spr_has_notes(spr_reader *reader, uint32_t id, uint32_t at)
{
    return spr_entry_for_id(reader, &reader->notes, id, at) != 0;
}

/** `member_count` is 0 for all but a struct, whose members' notes go into the attributes. */
spr_notes spr_notes_of(spr_reader *reader, uint32_t id, uint32_t at, uint32_t member_count);
/** For an id that cannot carry its annotations: makes each an op of the module. */
void spr_keep_notes_as_ops(spr_reader *reader, uint32_t id, uint32_t at, spr_ref target);
void spr_check_annotation_targets(spr_reader *reader);
/** Gives an op of the module a symbol name, and its debug name, line and decorations. */
void spr_name_symbol(spr_reader *reader, spr_op op, const spr_encoded *encoded);

/** Gives an op of a function the names and decorations of `id`, which has some, and the line. */
void spr_annotate_value(spr_reader *reader, spr_op op, uint32_t id, uint32_t at, spr_node line);

/* global.c, type.c, constant.c */

/** The node or symbol of an id that is not in a function. */
spr_ref spr_global_by_id(spr_reader *reader, uint32_t id, uint32_t at);
/** A type, constant, variable or other instruction with a result, outside any function. */
void spr_read_global(spr_reader *reader, spr_encoded *encoded);
/** The op of a symbol, which earlier references may already point to. */
spr_op spr_claim_symbol(spr_reader *reader, const spr_encoded *encoded, unsigned opcode);
/** Pushes the operands, those of any instructions that continue this one included. */
void spr_push_global_operands(spr_reader *reader, spr_encoded *encoded);
spr_type spr_read_type(spr_reader *reader, spr_encoded *encoded);
/** A recursive struct for `id` if that is being read now; otherwise 0. */
spr_type spr_struct_in_progress(spr_reader *reader, uint32_t id, uint32_t at);
/** A plain constant, or the default of a scalar specialization constant. */
spr_node spr_read_constant(spr_reader *reader, spr_encoded *encoded);

/* unused.c */

/** Runs once all else is read. */
void spr_keep_unused(spr_reader *reader);

/* routine.c */

/** Whether its operands are the grammar's, and a block may hold it. */
static inline bool spr_is_ordinary_opcode(unsigned opcode)
{
    return !(spr_op_traits[opcode] & (SPR_IS_ENCODING | SPR_IN_MODULE | SPR_IS_CONSTANT)) &&
           opcode != SPR_OP_ExtInst && !spr_instructions[opcode].is_type;
}

/** Reads some of the routine instructions at `at`, if there are any. Returns the place after them.
 */
uint32_t spr_read_routine_run(spr_reader *reader, uint32_t at);

/* function.c */

spr_ref spr_find_use(spr_reader *reader, uint32_t id, uint32_t at);

/** The operand for an id in a function. */
static inline spr_ref spr_use_id(spr_reader *reader, uint32_t id, uint32_t at)
{
    spr_ref ref = spr_known_ref(reader, id, at);
    if (ref >= SPR_TAG_SYMBOL && ref != SPR_UNIT) {
        return spr_mention(reader, ref);
    }
    bool is_plain =
        ref >= reader->first_local && ref <= SPR_INDEX_MASK && spr_op_type(reader->context, ref);
    return SPR_LIKELY(is_plain) ? ref : spr_find_use(reader, id, at);
}

/** Both return the place after the function or graph. */
uint32_t spr_read_function(spr_reader *reader, spr_encoded *encoded);
uint32_t spr_read_graph(spr_reader *reader, spr_encoded *encoded);

#endif

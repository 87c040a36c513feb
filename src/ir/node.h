/* Nodes: everything that has no identity, interned so that equality is an integer compare. */
#ifndef SPRIG_IR_NODE_H
#define SPRIG_IR_NODE_H

#include "grammar/grammar.h"
#include "ir/context.h"

/**
 * A SPIR-V type's kind is its opcode, such as SPR_OP_TypeVector, and its operands are those of that
 * instruction. The other kinds follow, each with its operands.
 */
typedef enum spr_node_kind {
    SPR_NODE_NONE = 0x4000,

    /* Types of MLIR that SPIR-V lacks. */
    SPR_NODE_TENSOR,       /* The element type, then a literal for each dimension. */
    SPR_NODE_RESULTS,      /* The result types of a function that has several. */
    SPR_NODE_FOREIGN_TYPE, /* A string: the type as it was written. */

    /* Constants, whose link is their type. Where an id is expected, one stands for its id. */
    SPR_NODE_NUMBER, /* The bits of a bool, integer or float. */
    SPR_NODE_DENSE,  /* The numbers of a vector or tensor, row by row; just one if all are equal. */
    SPR_NODE_ARRAY,  /* Any attributes or symbols. With no type, the context supplies one. */
    SPR_NODE_NULL,
    SPR_NODE_UNDEFINED,

    /* Other operands. */
    SPR_NODE_STRING,       /* Raw bytes, followed by a NUL. */
    SPR_NODE_WORD,         /* The bits of a literal of 2^31 or more. */
    SPR_NODE_DEBUG_STRING, /* A string: stands for the id of its OpString. */
    SPR_NODE_IMPORT,       /* A string: stands for the id of its OpExtInstImport. */

    /* Other attributes. */
    SPR_NODE_UNIT,
    SPR_NODE_ENUM,              /* Literals: the operand kind and the value. */
    SPR_NODE_DICTIONARY,        /* Keys and values in turn; see attribute.h. */
    SPR_NODE_DENSE_ARRAY,       /* Numbers. The link is their type. */
    SPR_NODE_RECORD,            /* A literal spr_record, then its fields; see record.h. */
    SPR_NODE_FOREIGN_ATTRIBUTE, /* A string: the attribute as it was written. */

    /* Debug locations. */
    SPR_NODE_UNKNOWN_LOCATION,
    SPR_NODE_FILE_LOCATION,  /* A string, then literals: line, column, and perhaps an end. */
    SPR_NODE_NAME_LOCATION,  /* A string, then a location or 0. */
    SPR_NODE_FUSED_LOCATION, /* An attribute or 0, then locations. */
    SPR_NODE_CALL_LOCATION,  /* The callee's location and the caller's. */
} spr_node_kind;

/** The operands of an SPR_NODE_FILE_LOCATION. */
enum {
    SPR_LOCATION_FILE,
    SPR_LOCATION_LINE,
    SPR_LOCATION_COLUMN,
    SPR_LOCATION_END_LINE,
};

/** What a node holds, at any depth. */
typedef enum spr_node_trait {
    SPR_HOLDS_SYMBOL = 1 << 0,
    SPR_HOLDS_RECURSION = 1 << 1,
    SPR_HOLDS_FOREIGN = 1 << 2,
    SPR_IS_RECURSIVE_STRUCT = 1 << 3, /* Of this node alone. */
    SPR_HOLDS_IDENTIFIER = 1 << 4,    /* That of a struct; or a literal that looks like its key. */
    SPR_HOLDS_ODD_WIDTH = 1 << 5,     /* An integer or float type of other than 32 or 64 bits. */
} spr_node_trait;

/* Nodes that every context starts with. */
#define SPR_TYPE_VOID (SPR_TAG_NODE | 1)
#define SPR_TYPE_BOOL (SPR_TAG_NODE | 2)
#define SPR_TYPE_I32 (SPR_TAG_NODE | 3)
#define SPR_TYPE_I64 (SPR_TAG_NODE | 4)
#define SPR_TYPE_F32 (SPR_TAG_NODE | 5)
#define SPR_TYPE_F64 (SPR_TAG_NODE | 6)
#define SPR_UNIT (SPR_TAG_NODE | 7)

void spr_nodes_start(sprig_context *context);
/** Makes room for nodes to come, which saves moving them. About half will need the table. */
void spr_expect_nodes(sprig_context *context, uint32_t likely_count);

/** The pointer is valid until the next node is made. A non-node has kind SPR_NODE_NONE. */
static inline const spr_node_record *spr_node_at(const sprig_context *context, spr_ref ref)
{
    return &context->nodes.items[spr_is_node(ref) ? spr_index(ref) : 0];
}

/** For a walk over a long list that is at `index`: starts to load a node some way on. */
static inline void spr_prefetch_in_list(const sprig_context *context, spr_refs list, uint32_t index)
{
    enum {
        DISTANCE = 16
    };
    if (index + DISTANCE < list.count) {
        spr_prefetch(spr_node_at(context, list.items[index + DISTANCE]));
    }
}

static inline unsigned spr_kind_of(const sprig_context *context, spr_ref ref)
{
    return spr_node_at(context, ref)->kind;
}

/** Whether the operands of such a node are bytes, not references. */
static inline bool spr_kind_is_raw(unsigned kind)
{
    return kind == SPR_NODE_STRING || kind == SPR_NODE_NUMBER || kind == SPR_NODE_WORD;
}

/** Valid as long as the context. Empty for raw kinds. */
static inline spr_refs spr_node_operands(const sprig_context *context, spr_node node)
{
    const spr_node_record *record = spr_node_at(context, node);
    return (spr_refs){record->operands, record->kind == SPR_NODE_STRING ? 0 : record->count};
}

/** 0 past the end. */
static inline spr_ref spr_node_operand(const sprig_context *context, spr_node node, uint32_t index)
{
    return spr_refs_at(spr_node_operands(context, node), index);
}

static inline spr_node spr_node_link(const sprig_context *context, spr_node node)
{
    return spr_node_at(context, node)->link;
}

spr_node spr_node_make(sprig_context *context, unsigned kind, spr_node link, spr_refs operands);
spr_node spr_node_of_bits(sprig_context *context, unsigned kind, spr_node link, uint64_t bits);
/** Starts to load what `spr_node_of_bits` will need. Many calls in a row share their wait. */
void spr_prefetch_node_of_bits(const sprig_context *context, unsigned kind, spr_node link,
                               uint64_t bits);
spr_node spr_node_with_link(sprig_context *context, spr_node node, spr_node link);

spr_node spr_string(sprig_context *context, spr_text text);

/** Followed by a NUL, and valid as long as the context. Empty if `ref` is no string. */
static inline spr_text spr_string_text(const sprig_context *context, spr_ref ref)
{
    const spr_node_record *record = spr_node_at(context, ref);
    return record->kind == SPR_NODE_STRING
               ? (spr_text){(const char *)record->operands, record->count}
               : (spr_text){"", 0};
}

static inline spr_ref spr_literal(sprig_context *context, uint32_t word)
{
    return word < SPR_TAG_LITERAL ? SPR_LITERAL(word)
                                  : spr_node_of_bits(context, SPR_NODE_WORD, 0, word);
}

static inline bool spr_is_literal(const sprig_context *context, spr_ref ref)
{
    return spr_is_small_literal(ref) || spr_kind_of(context, ref) == SPR_NODE_WORD;
}

/** 0 if `ref` is no literal. */
static inline uint32_t spr_literal_value(const sprig_context *context, spr_ref ref)
{
    if (spr_is_small_literal(ref)) {
        return ref & ~SPR_TAG_LITERAL;
    }
    const spr_node_record *record = spr_node_at(context, ref);
    return record->kind == SPR_NODE_WORD ? (uint32_t)record->bits : 0;
}

/**
 * A struct that takes part in a cycle cannot be interned by its members, so it is made empty and
 * filled later. It is the one kind of node with identity.
 */
spr_type spr_recursive_struct_create(sprig_context *context, spr_node attributes);
void spr_recursive_struct_fill(sprig_context *context, spr_type type, spr_node attributes,
                               spr_refs members);

#endif

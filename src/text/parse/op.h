/* Ops and their regions.
 *
 * No function recurses into a region. The one that reads an op opens the region and returns; the
 * loop in region.c reads the blocks, and then has the op finished. */
#ifndef SPRIG_TEXT_PARSE_OP_H
#define SPRIG_TEXT_PARSE_OP_H

#include "text/parse/node.h"
#include "text/parse/scope.h"

typedef struct spr_op_spelling {
    const spr_format *format;
    uint16_t opcode;
    uint8_t spelling;
} spr_op_spelling;

/** An op while it is being read. */
typedef struct spr_draft {
    const char *at;
    unsigned opcode;
    spr_spelling spelling;
    spr_op block;
    spr_op op; /* Once it is made. */
    spr_type type;
    spr_refs results; /* Their types, for an op with RESULT ops. */
    spr_node attributes;
    spr_node symbol_name;
    uint32_t stack_base;
    uint32_t first_name; /* In the parser's `names.results`. */
} spr_draft;

/** What an op in generic form says ahead of its regions. */
typedef struct spr_generic_op {
    const spr_format *format;
    spr_node name, properties;
    spr_refs values, blocks; /* Those that no slot has taken yet. */
} spr_generic_op;

/** What to go back to, if an op turns out to be another dialect's. */
typedef struct spr_checkpoint {
    const char *at;
    spr_op last_op;
    uint32_t stack_count, name_count;
    spr_scope_marks marks;
} spr_checkpoint;

/** A region whose closing brace is yet to come. */
typedef struct spr_parsed_region {
    struct spr_parsed_region *outer;
    struct spr_parsed_region *inner; /* Kept for the next region at that depth. */
    spr_scope scope;
    spr_draft draft; /* Of its op. */
    spr_op holder;
    spr_op block;                  /* Where the next op goes; 0 before the first. */
    const char *continue_name;     /* Where a loop names its continue block. */
    spr_refs parameter_attributes; /* From a signature with no names. */
    spr_generic_op generic;        /* With no name, for an op in its own syntax. */
    spr_checkpoint checkpoint;     /* Of the op at hand, directly in a module of another dialect. */
} spr_parsed_region;

/* op.c, format.c, generic.c */

/** Reads ops up to the end of their block, or up to a region. With `is_alone`, reads just one. */
void spr_start_ops(spr_parser *parser, spr_op block, bool is_alone);
/** Reads the op's location and defines its results. */
void spr_end_op(spr_parser *parser, const spr_draft *draft);
spr_op_spelling spr_look_up_op(spr_parser *parser, spr_text name);
_Noreturn void spr_unknown_op(spr_parser *parser, spr_text name, const char *at);
/** Makes the op, with a run of the stack as its operands, at the end of its block, and pops the
 * draft's part of the stack. */
void spr_draft_finish_any(spr_parser *parser, spr_draft *draft, uint32_t begin, uint32_t count);

/** The same, with no call for a new op of a few operands. */
SPR_INLINE void spr_draft_finish(spr_parser *parser, spr_draft *draft, uint32_t begin,
                                 uint32_t count)
{
    if (SPR_UNLIKELY(draft->op | draft->symbol_name | draft->spelling |
                     (count > SPR_INLINE_OPERANDS) |
                     (spr_op_traits[draft->opcode] & SPR_HAS_CHILDREN))) {
        spr_draft_finish_any(parser, draft, begin, count);
        return;
    }
    sprig_context *context = parser->context;
    draft->op = spr_op_allocate(context, draft->opcode);
    spr_op_record *record = &context->ops.items[draft->op];
    record->type = draft->type;
    record->attributes = draft->attributes;
    record->position = spr_position_at(parser, draft->at);
    record->inline_count = (uint8_t)count;
    for (uint32_t index = 0; index < SPR_INLINE_OPERANDS; index++) {
        uint32_t mask = 0 - (uint32_t)(index < count); /* A branch would be hard to predict. */
        record->operands[index] = parser->stack.items[(begin + index) & mask] & mask;
    }
    spr_append(context, draft->block, draft->op);
    parser->stack.count = draft->stack_base;
}

/** Takes the types that were pushed since `base` as the op's results. */
void spr_draft_take_results(spr_parser *parser, spr_draft *draft, uint32_t base);
/** Pushes the contents of the slots in their order, unless they are in it, and finishes. */
void spr_draft_finish_slots(spr_parser *parser, spr_draft *draft, const spr_format *format,
                            const spr_slots *slots);
/** Fills the slots that follow from others, and checks each alignment against its mask. */
void spr_complete_slots(spr_parser *parser, const spr_draft *draft, const spr_format *format,
                        spr_slots *slots);
/** Pushes a block, and the arguments in brackets after it. */
void spr_parse_successor(spr_parser *parser);

void spr_parse_formatted(spr_parser *parser, spr_draft *draft, const spr_format *format);
void spr_parse_generic(spr_parser *parser, spr_draft *draft, bool may_have_regions);
/** Opens the op's next region, or reads the rest of it. */
void spr_resume_generic(spr_parser *parser, spr_draft *draft, spr_generic_op generic);

/* region.c */

/** One op with all that it holds, at the end of `block`. */
void spr_parse_op(spr_parser *parser, spr_op block);
/** After the brace. The blocks become the children of `holder`. */
spr_parsed_region *spr_begin_region(spr_parser *parser, const spr_draft *draft, spr_op holder);
/** Sets the draft's type, and fills `parameters`. */
void spr_parse_signature(spr_parser *parser, spr_draft *draft);
/** Opens the body, if one follows, of a function whose signature was the last to be read. */
void spr_begin_body(spr_parser *parser, const spr_draft *draft);
/** Gives a function that came in generic form its parameters, or checks the ones that it has. */
void spr_match_entry_block(spr_parser *parser, spr_op function);

/* foreign.c */

/** Copies text that is to be printed back, with LF for every line end. */
void spr_put_kept_text(spr_buffer *kept, const char *begin, const char *end);
/** Comes before each op that stands directly in a module that is no `spirv.module`. */
void spr_set_checkpoint(spr_parser *parser);
/** Goes back to the nearest checkpoint, and keeps the op there as text. */
void spr_keep_op_as_text(spr_parser *parser);

#endif

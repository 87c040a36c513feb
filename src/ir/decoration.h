/* Decorations as attributes.
 *
 * One with no parameter has the unit value; one with one parameter has that parameter; one with
 * more has an array or a record. A decoration that is given several times has an array of those. */
#ifndef SPRIG_IR_DECORATION_H
#define SPRIG_IR_DECORATION_H

#include "ir/attribute.h"

/** `dictionary` with one more decoration, whose `parameters` are operands as the grammar has them.
 */
spr_node spr_decorate(sprig_context *context, spr_node dictionary, uint32_t decoration,
                      spr_refs parameters);

/** The same, on an op or a symbol. */
void spr_add_decoration(sprig_context *context, spr_ref op, uint32_t decoration,
                        spr_refs parameters);

bool spr_decoration_takes_ids(uint32_t decoration);
/** Whether one target may have it more than once. */
bool spr_decoration_may_repeat(uint32_t decoration);

/** The instruction that gives the decoration in a binary. */
unsigned spr_decorating_opcode(uint32_t decoration, bool is_member);

bool spr_has_decoration_with_ids(const sprig_context *context, spr_node dictionary);

/** Also looks at a parameter's `spirv.decoration`. */
bool spr_has_decoration(const sprig_context *context, spr_node dictionary, uint32_t decoration);

/** Whether the decoration is there with a number or an enumerant; if so, sets `*word`. */
bool spr_decoration_word(const sprig_context *context, spr_node dictionary, uint32_t decoration,
                         uint32_t *word);

/** Steps through the decorations of a dictionary. Set `dictionary` and `pool`, zero the rest. */
typedef struct spr_decorations {
    spr_node dictionary;
    spr_pool *pool;
    uint32_t entry;
    uint32_t repeat;
    spr_ref only_parameter;

    uint32_t decoration;
    const spr_enumerant *enumerant;
    spr_refs parameters; /* Valid until the next step. */
    bool is_malformed;   /* The attribute's value is not what the decoration takes. */
} spr_decorations;

/** Returns false after the last. Attributes that are no decoration are passed over. */
bool spr_decorations_next(sprig_context *context, spr_decorations *walk);

/** The dictionary of a member that has no more than a name and an offset, as most have. */
typedef struct spr_plain_member {
    spr_node name;
    uint32_t offset;
    bool has_offset;
} spr_plain_member;

static inline bool spr_is_plain_member(const sprig_context *context, spr_node dictionary,
                                       spr_plain_member *member)
{
    spr_refs entries = spr_node_operands(context, dictionary);
    *member = (spr_plain_member){0};
    if (spr_refs_at(entries, 0) == SPR_DECORATION_KEY(Offset)) {
        const spr_node_record *offset = spr_node_at(context, entries.items[1]);
        if (offset->kind != SPR_NODE_NUMBER || offset->link != SPR_TYPE_I32) {
            return false;
        }
        member->offset = (uint32_t)offset->bits;
        member->has_offset = true;
        entries = spr_refs_after(entries, 2);
    }
    member->name = spr_refs_at(entries, 1);
    return entries.count == 0 || (entries.count == 2 && entries.items[0] == SPR_KEY_NAME);
}

#endif

/* Spelling a deep node with no recursion. Each level is spelled by itself, with gaps where its
 * parts go, and its pieces then wait on a stack to be output in turn. */
#include "spelling/spell.h"

/* A run of text, and then a part if `spell` is set. */
typedef struct text_piece {
    size_t start, end;
    spr_node_speller *spell;
    spr_node node;
    uint32_t open_struct_count;
} text_piece;

typedef struct spr_spelling_plan {
    spr_buffer texts;
    size_t piece_start;
    SPR_ARRAY(text_piece) pieces; /* The next is the last. */
} spr_spelling_plan;

static void end_piece(spr_speller *speller, spr_node_speller *spell, spr_node node)
{
    spr_spelling_plan *plan = speller->plan;
    SPR_PUSH(plan->texts.pool, &plan->pieces,
             (text_piece){plan->piece_start, plan->texts.length, spell, node,
                          speller->open_structs.count});
    plan->piece_start = plan->texts.length;
}

static void plan_level(spr_speller *speller, text_piece part)
{
    spr_spelling_plan *plan = speller->plan;
    uint32_t first = plan->pieces.count;
    speller->open_structs.count = part.open_struct_count;
    part.spell(speller, part.node);
    end_piece(speller, NULL, 0);
    for (uint32_t last = plan->pieces.count - 1; first < last; first++, last--) {
        text_piece piece = plan->pieces.items[first];
        plan->pieces.items[first] = plan->pieces.items[last];
        plan->pieces.items[last] = piece;
    }
}

static void spell_by_plan(spr_speller *speller, spr_node_speller *spell, spr_node node)
{
    const spr_speller outer = *speller;
    spr_spelling_plan plan = {.texts.pool = outer.out->pool};
    spr_buffer_reserve(&plan.texts, 1);
    speller->plan = &plan;
    speller->out = &plan.texts;
    speller->limit = 0;
    end_piece(speller, spell, node);
    while (plan.pieces.count > 0 && !spr_speller_is_full(&outer)) {
        text_piece piece = plan.pieces.items[--plan.pieces.count];
        spr_put_text(outer.out,
                     (spr_text){plan.texts.bytes + piece.start, piece.end - piece.start});
        if (piece.spell) {
            plan_level(speller, piece);
        }
    }
    speller->plan = NULL;
    speller->out = outer.out;
    speller->limit = outer.limit;
    speller->open_structs.count = outer.open_structs.count;
    spr_pool_free(plan.texts.pool, plan.texts.bytes);
    spr_pool_free(plan.texts.pool, plan.pieces.items);
}

void spr_spell_deep_node(spr_speller *speller, spr_node_speller *spell, spr_node node)
{
    /* A record leaves out a field whose text is the default, so light nodes leave no gap. */
    const spr_node_record *record = spr_node_at(speller->context, node);
    if (record->weight <= SPR_PLAIN_CALL_DEPTH && !(record->traits & SPR_HOLDS_RECURSION)) {
        spell(speller, node);
    } else if (speller->plan) {
        end_piece(speller, spell, node);
    } else {
        spell_by_plan(speller, spell, node);
    }
}

/* The walk over a flat function, which serves the op rules and a visitor's rules at once.
 *
 * Time goes on by one with each block. An op or a constant that has passed gets a sighting, which
 * says until when it may be used with no further look: a value while its block dominates, a global
 * variable until the function ends, a constant until the module does. So one comparison settles an
 * operand of any kind, and no table is ever cleared.
 *
 * The verdict on most ops depends only on their pattern: the opcode, the attributes, the types of
 * the result and the operands, and the literals. Each pattern meets the rules once. */
#include "verify/flat.h"

enum {
    PATTERN_OPERAND_LIMIT = 7,
    /* Beside a pattern's attributes: the op stands among the parameters and variables, or the phis.
     */
    LEADS_BLOCK = 1,
};

/* Words are paired, to be hashed and compared two at a time. */
struct spr_flat_pattern {
    uint64_t head; /* The type, the operand count and the opcode. */
    /* The attributes, then a word for each operand. Those past the count are 0. */
    uint64_t pairs[(1 + PATTERN_OPERAND_LIMIT) / 2];
    bool needs_visit;
};

/* Sightings */

SPR_INLINE spr_sighting *sighting_of(const spr_flat_walk *walk, spr_ref operand)
{
    uint32_t place = spr_index(operand) + (operand >= SPR_TAG_NODE ? walk->first_node : 0);
    return &walk->sightings[spr_is_small_literal(operand) ? 0 : place];
}

static uint32_t now(const spr_flat_walk *walk)
{
    return walk->start + walk->block;
}

static uint32_t function_end(const spr_flat_walk *walk)
{
    return walk->start + walk->cfg.blocks.count - 1;
}

/* The operands from this reference on stand for themselves in a pattern. */
SPR_INLINE spr_ref first_exact_operand(const spr_flat_walk *walk, unsigned opcode)
{
    return walk->check->looks_at_constants[opcode] ? SPR_TAG_NODE : SPR_TAG_LITERAL;
}

/* Lowers `*until` to the time that the operand is settled until. */
SPR_INLINE uint32_t pattern_word(const spr_flat_walk *walk, spr_ref operand, spr_ref first_exact,
                                 uint32_t *until)
{
    spr_sighting sighting = *sighting_of(walk, operand);
    *until = sighting.until < *until ? sighting.until : *until;
    return operand >= first_exact ? operand : sighting.word;
}

static bool settle_value(const spr_flat_walk *walk, spr_op user, spr_op value, uint32_t block)
{
    uint32_t home = spr_cfg_block_of(&walk->cfg, value);
    return (home && (!spr_is_reachable(&walk->dominance, block) ||
                     spr_dominates(&walk->dominance, home, block))) ||
           spr_dominance_fault(walk->check->context, user, value);
}

static bool settle_node(spr_flat_walk *walk, spr_op user, spr_node node)
{
    const sprig_context *context = walk->check->context;
    spr_type type = spr_type_of(context, node);
    unsigned kind = spr_kind_of(context, node);
    bool is_ordinary = type && kind != SPR_NODE_NULL && kind != SPR_NODE_UNDEFINED;
    *sighting_of(walk, node) =
        (spr_sighting){walk->module_end, is_ordinary ? spr_index(type) : node};
    return !type || spr_verify_constant_operand(walk->check, user, node);
}

/* Each use of a function is shown to the visitor, since not all of them are calls. */
static void settle_symbol(spr_flat_walk *walk, spr_op user, spr_ref symbol)
{
    const spr_op_record *record = spr_op_at(walk->check->context, symbol);
    bool is_variable = record->opcode == SPR_OP_GLOBAL_VARIABLE;
    *sighting_of(walk, symbol) = (spr_sighting){
        spr_op_traits[record->opcode] & SPR_IS_FUNCTION ? 0 : function_end(walk),
        is_variable ? spr_index(record->type) : symbol,
    };
    if (walk->visitor) {
        walk->visitor->use_symbol(walk->visitor->user, user, symbol);
    }
}

/* A phi's values are settled when the function ends. */
static bool settle_operands(spr_flat_walk *walk, spr_op op, spr_refs operands)
{
    sprig_context *context = walk->check->context;
    bool is_valid = true;
    for (uint32_t index = 0; is_valid && index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        uint32_t until = sighting_of(walk, operand)->until;
        if (until >= now(walk)) {
            continue;
        }
        if (spr_is_node(operand)) {
            is_valid = settle_node(walk, op, operand);
        } else if (spr_is_symbol(operand)) {
            settle_symbol(walk, op, operand);
        } else if (spr_is_value(operand) && spr_opcode(context, op) != SPR_OP_Phi) {
            is_valid = until > walk->start ? settle_value(walk, op, operand, walk->block)
                                           : spr_dominance_fault(context, op, operand);
        }
    }
    return is_valid;
}

/* Patterns */

SPR_INLINE spr_flat_pattern start_pattern(const spr_op_record *record, uint32_t count,
                                          uint32_t position)
{
    return (spr_flat_pattern){spr_pair(record->type, count << 16 | record->opcode),
                              {spr_index(record->attributes) << 1 | position}};
}

SPR_INLINE void set_word(spr_flat_pattern *pattern, uint32_t index, uint32_t word)
{
    pattern->pairs[(index + 1) / 2] |= (uint64_t)word << (index % 2 ? 0 : 32);
}

SPR_INLINE uint16_t *place_for(const spr_flat_walk *walk, const spr_flat_pattern *pattern)
{
    const uint64_t *pairs = pattern->pairs;
    uint64_t hash = pattern->head + pairs[0] * 9 + pairs[1] * 5 * 9 + pairs[2] * 101 + pairs[3] * 3;
    return &walk->pattern_places[hash * UINT64_C(0x9E3779B97F4A7C15) >> walk->pattern_shift];
}

/* For patterns of inline operands alone. */
SPR_INLINE bool starts_alike(const spr_flat_pattern *known, const spr_flat_pattern *pattern)
{
    return !((known->head ^ pattern->head) | (known->pairs[0] ^ pattern->pairs[0]) |
             (known->pairs[1] ^ pattern->pairs[1]));
}

static spr_visit show_visitor(const spr_flat_walk *walk, spr_op op)
{
    return walk->visitor ? walk->visitor->visit_op(walk->visitor->user, op) : SPR_PATTERN_PASSES;
}

static spr_visit apply_rules(spr_flat_walk *walk, spr_op op)
{
    sprig_context *context = walk->check->context;
    if (spr_op_has(context, op, SPR_HAS_CHILDREN)) {
        spr_op_error(context, op, "has a region, which no op of a flat function may");
        return SPR_OP_FAILS;
    }
    if (!spr_verify_op_attributes(walk->check, op) || !spr_verify_op(walk->check, op)) {
        return SPR_OP_FAILS;
    }
    if (spr_op_has(context, op, SPR_IS_TERMINATOR) && spr_next(context, op)) {
        spr_op_error(context, op, "must be the last op of its block");
        return SPR_OP_FAILS;
    }
    return show_visitor(walk, op);
}

/* Whether ops with the pattern of the one that has just passed the op rules would all pass. */
static bool pattern_decides(spr_flat_walk *walk, const spr_flat_pattern *pattern)
{
    spr_op_check *check = walk->check;
    unsigned opcode = pattern->head & UINT16_MAX;
    if (opcode == SPR_OP_Phi || (spr_op_traits[opcode] & SPR_IS_VARIABLE)) {
        return pattern->pairs[0] & LEADS_BLOCK &&
               (opcode == SPR_OP_Phi || check->dependence == SPR_ON_TYPES);
    }
    return spr_pattern_decides(check, opcode);
}

static bool verify_by_pattern(spr_flat_walk *walk, spr_op op, spr_flat_pattern *pattern)
{
    uint16_t *place = place_for(walk, pattern);
    const spr_flat_pattern *known = &walk->patterns.items[*place];
    if (starts_alike(known, pattern) && known->pairs[2] == pattern->pairs[2] &&
        known->pairs[3] == pattern->pairs[3]) {
        return !known->needs_visit || show_visitor(walk, op);
    }
    spr_visit verdict = apply_rules(walk, op);
    if (verdict && pattern_decides(walk, pattern) && walk->patterns.count <= UINT16_MAX &&
        !walk->check->context->skips_caches) {
        pattern->needs_visit = verdict != SPR_PATTERN_PASSES;
        *place = (uint16_t)walk->patterns.count;
        SPR_PUSH(walk->check->pool, &walk->patterns, *pattern);
    }
    return verdict;
}

/* The pattern of such a phi leaves its operands out. */
static bool is_regular_phi(const spr_flat_walk *walk, spr_type type, spr_refs pairs)
{
    bool is_regular = pairs.count % 2 == 0;
    for (uint32_t index = 0; is_regular && index < pairs.count; index += 2) {
        is_regular = spr_type_of(walk->check->context, pairs.items[index]) == type &&
                     !spr_is_symbol(pairs.items[index]) && !spr_is_block(pairs.items[index]) &&
                     spr_is_block(pairs.items[index + 1]);
    }
    return is_regular && pairs.count > 0;
}

/* Ops */

SPR_RARE static bool verify_any_op(spr_flat_walk *walk, spr_op op, uint32_t position)
{
    const spr_op_record *record = spr_op_at(walk->check->context, op);
    spr_refs operands = spr_operands(walk->check->context, op);
    bool is_phi = record->opcode == SPR_OP_Phi;
    spr_flat_pattern pattern = start_pattern(record, is_phi ? 0 : operands.count, position);
    if (!settle_operands(walk, op, operands)) {
        return false;
    }
    if (is_phi) {
        spr_words_push(walk->check->pool, &walk->phis, op);
        return is_regular_phi(walk, record->type, operands) ? verify_by_pattern(walk, op, &pattern)
                                                            : apply_rules(walk, op);
    }
    if (operands.count > PATTERN_OPERAND_LIMIT) {
        return apply_rules(walk, op);
    }
    spr_ref first_exact = first_exact_operand(walk, record->opcode);
    uint32_t until = 0;
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (spr_is_block(operand)) {
            return apply_rules(walk, op);
        }
        set_word(&pattern, index, pattern_word(walk, operand, first_exact, &until));
    }
    return verify_by_pattern(walk, op, &pattern);
}

/* Whether the op needs no further look. Most do not, and this takes no loop. */
SPR_INLINE bool is_known_to_pass(const spr_flat_walk *walk, const spr_op_record *record,
                                 uint32_t position)
{
    if (record->inline_count == SPR_POOLED) {
        return false;
    }
    spr_ref first_exact = first_exact_operand(walk, record->opcode);
    uint32_t until = UINT32_MAX;
    spr_flat_pattern pattern = start_pattern(record, record->inline_count, position);
    set_word(&pattern, 0, pattern_word(walk, record->operands[0], first_exact, &until));
    set_word(&pattern, 1, pattern_word(walk, record->operands[1], first_exact, &until));
    set_word(&pattern, 2, pattern_word(walk, record->operands[2], first_exact, &until));
    const spr_flat_pattern *known = &walk->patterns.items[*place_for(walk, &pattern)];
    return starts_alike(known, &pattern) && until >= now(walk) && !known->needs_visit;
}

SPR_INLINE bool verify_flat_op(spr_flat_walk *walk, spr_op op, uint32_t position, uint32_t until)
{
    const spr_op_record *record = &walk->check->context->ops.items[op];
    uint32_t word = spr_index(record->type);
    if (SPR_UNLIKELY(!is_known_to_pass(walk, record, position))) {
        /* Some rules tell these from other values of their type. */
        bool is_special =
            record->opcode == SPR_OP_Undef || spr_op_traits[record->opcode] & SPR_IS_CONSTANT;
        word = is_special ? spr_block_ref(op) : word;
        if (!(is_special ? settle_operands(walk, op, spr_operands(walk->check->context, op)) &&
                               apply_rules(walk, op)
                         : verify_any_op(walk, op, position))) {
            return false;
        }
    }
    *sighting_of(walk, op) = (spr_sighting){until, word};
    return true;
}

/* A block of the function that is not its first. */
SPR_INLINE bool is_successor(const spr_flat_walk *walk, spr_ref operand)
{
    return spr_is_block(operand) && spr_cfg_number(&walk->cfg, operand) > 1;
}

/* Most blocks end in a branch, perhaps of a selection, of which no rule asks more than this. */
SPR_INLINE bool has_plain_end(const spr_flat_walk *walk, const spr_cfg_block *block)
{
    const sprig_context *context = walk->check->context;
    const spr_op_record *branch = spr_op_at(context, block->terminator);
    const spr_op_record *merge = spr_op_at(context, block->merge_op);
    if (branch->type | branch->attributes | merge->type | merge->attributes |
        context->skips_caches) {
        return false;
    }
    if (branch->opcode == SPR_OP_Branch) {
        return !block->merge_op && branch->inline_count == 1 &&
               is_successor(walk, branch->operands[0]);
    }
    if (branch->opcode != SPR_OP_BranchConditional || branch->inline_count != 3) {
        return false;
    }
    spr_sighting condition = *sighting_of(walk, branch->operands[0]);
    return condition.until >= now(walk) && condition.word == spr_index(SPR_TYPE_BOOL) &&
           branch->operands[1] != branch->operands[2] && is_successor(walk, branch->operands[1]) &&
           is_successor(walk, branch->operands[2]) &&
           (!block->merge_op ||
            (merge->opcode == SPR_OP_SelectionMerge && merge->inline_count == 2 &&
             merge->operands[1] == SPR_LITERAL(0) && is_successor(walk, merge->operands[0])));
}

SPR_INLINE bool leads_block(const spr_flat_walk *walk, unsigned opcode)
{
    return walk->block > 1 ? opcode == SPR_OP_Phi
                           : opcode == SPR_OP_Variable || opcode == SPR_OP_ARGUMENT;
}

static bool verify_block(spr_flat_walk *walk)
{
    const sprig_context *context = walk->check->context;
    const spr_cfg_block *block = &walk->cfg.blocks.items[walk->block];
    uint32_t until = walk->start + walk->reaches.items[walk->block];
    spr_op end = block->merge_op ? block->merge_op : block->terminator;
    spr_op op = spr_op_at(context, block->label)->first_child;
    if (spr_attributes(context, block->label) && !show_visitor(walk, block->label)) {
        return false;
    }
    for (; leads_block(walk, spr_opcode(context, op)); op = spr_next(context, op)) {
        if (!verify_flat_op(walk, op, LEADS_BLOCK, until)) {
            return false;
        }
    }
    for (; op != end; op = spr_next(context, op)) {
        if (!verify_flat_op(walk, op, 0, until)) {
            return false;
        }
    }
    for (op = has_plain_end(walk, block) ? 0 : end; op; op = spr_next(context, op)) {
        if (!settle_operands(walk, op, spr_operands(context, op)) || !apply_rules(walk, op)) {
            return false;
        }
    }
    return true;
}

/* Functions */

/* `sources` holds, by block, the last op that has a value from it: a label, and then each phi. */
static bool verify_phi_sources(const spr_flat_walk *walk, spr_op phi, uint32_t count,
                               spr_op *sources, spr_op previous)
{
    sprig_context *context = walk->check->context;
    spr_refs pairs = spr_operands(context, phi);
    if (pairs.count != 2 * count) {
        return spr_op_error(context, phi,
                            "needs one value for each of the %u blocks that branch to its own",
                            (unsigned)count);
    }
    for (const spr_ref *pair = pairs.items; pair < pairs.items + pairs.count; pair += 2) {
        uint32_t from = spr_cfg_number(&walk->cfg, pair[1]);
        if (sources[from] != previous) {
            return spr_op_error(context, phi,
                                sources[from] == phi
                                    ? "has two values from one block"
                                    : "has a value from a block that does not branch to its own");
        }
        sources[from] = phi;
        if (spr_is_value(pair[0]) && !settle_value(walk, phi, pair[0], from)) {
            return false;
        }
    }
    return true;
}

static bool verify_phis(const spr_flat_walk *walk)
{
    const spr_cfg *cfg = &walk->cfg;
    spr_op *sources = spr_pool_zeroed(cfg->pool, cfg->blocks.count, sizeof *sources);
    spr_op previous = 0;
    uint32_t count = 0;
    bool is_valid = true;
    for (uint32_t index = 0; is_valid && index < walk->phis.count; index++) {
        spr_op phi = walk->phis.items[index];
        if (spr_parent(cfg->context, previous) != spr_parent(cfg->context, phi)) {
            previous = spr_parent(cfg->context, phi);
            uint32_t block = spr_cfg_number(cfg, previous);
            count = spr_cfg_predecessor_count(cfg, block);
            SPR_FOR_INCOMING (cfg, edge, block) {
                sources[edge->from] = previous;
            }
        }
        is_valid = verify_phi_sources(walk, phi, count, sources, previous);
        previous = phi;
    }
    spr_pool_free(cfg->pool, sources);
    return is_valid;
}

/* Any value may be used in an unreachable block, so these belong to every run. */
static void find_reaches(spr_flat_walk *walk)
{
    const spr_dominance *dominance = &walk->dominance;
    uint32_t count = walk->cfg.blocks.count;
    walk->reaches.count = 0;
    SPR_RESERVE(walk->check->pool, &walk->reaches, count);
    uint32_t *reaches = walk->reaches.items;
    for (uint32_t block = count - 1; block > 0; block--) {
        uint32_t last = block;
        while (last + 1 < count && (spr_dominates(dominance, block, last + 1) ||
                                    !spr_is_reachable(dominance, last + 1))) {
            last = reaches[last + 1];
        }
        reaches[block] = last;
    }
}

static bool build_graph(spr_flat_walk *walk)
{
    sprig_context *context = walk->check->context;
    spr_cfg *cfg = &walk->cfg;
    spr_cfg_build(cfg, walk->check->function);
    for (uint32_t number = 1; number < cfg->blocks.count; number++) {
        const spr_cfg_block *block = &cfg->blocks.items[number];
        if (!spr_op_has(context, block->terminator, SPR_IS_TERMINATOR) &&
            !spr_verify_block_end(walk->check, block->label)) {
            return false;
        }
    }
    uint32_t misplaced = spr_dominance_build_in_order(&walk->dominance, cfg);
    if (misplaced) {
        return spr_op_error(context, cfg->blocks.items[misplaced].label,
                            "starts a block that stands before its dominator");
    }
    find_reaches(walk);
    return true;
}

/* A module takes less time than the context has ops, since each function and block is one. */
static void start_module(spr_flat_walk *walk)
{
    sprig_context *context = walk->check->context;
    spr_pool *pool = walk->check->pool;
    if (context->sighting_time > UINT32_MAX / 2) {
        context->sighting_time = context->sightings.count = 0;
    }
    uint32_t size = context->ops.count + context->nodes.count;
    uint32_t missing = size > context->sightings.count ? size - context->sightings.count : 0;
    SPR_RESERVE(context->pool, &context->sightings, missing);
    memset(context->sightings.items + context->sightings.count, 0, missing * sizeof(spr_sighting));
    context->sightings.count += missing;
    context->sightings.items[0].until = UINT32_MAX; /* For literals and absent operands. */

    walk->module = walk->check->module;
    walk->sightings = context->sightings.items;
    walk->first_node = context->ops.count;
    walk->start = context->sighting_time;
    walk->module_end = context->sighting_time += context->ops.count;
    walk->cfg.context = context;
    walk->cfg.pool = pool;

    unsigned bits = spr_cache_bits(2 * (size_t)context->ops.count, 6, 13);
    spr_pool_free(pool, walk->pattern_places);
    walk->pattern_places = spr_pool_zeroed(pool, 1U << bits, sizeof *walk->pattern_places);
    walk->pattern_shift = 64 - bits;
    walk->patterns.count = 0;
    SPR_PUSH(pool, &walk->patterns, (spr_flat_pattern){.head = UINT64_MAX});
}

bool spr_verify_flat_function(spr_flat_walk *walk)
{
    const spr_visitor *visitor = walk->visitor;
    if (walk->module != walk->check->module) {
        start_module(walk);
    }
    if (!build_graph(walk) ||
        (visitor && !visitor->enter_function(visitor->user, walk->check->function))) {
        return false;
    }
    walk->phis.count = 0;
    for (walk->block = 1; walk->block < walk->cfg.blocks.count; walk->block++) {
        if (!verify_block(walk)) {
            return false;
        }
    }
    walk->start = function_end(walk);
    return (walk->phis.count == 0 || verify_phis(walk)) &&
           (!visitor || visitor->leave_function(visitor->user, &walk->cfg));
}

/* Turns variables into SSA values, by Cytron's algorithm. */
#include "optimize/variables.h"

#include "analysis/alias.h"

enum {
    MOST_PHI_VALUES = (UINT16_MAX - 3) / 2, /* As many as fit in an instruction. */
    MOST_UNPRUNED_VALUES = 32, /* Up to here, it is cheaper to leave dead phis to the sweep. */
};

/* An item of one of several lists, which share an array. Item 0 ends them. */
typedef struct promotion_link {
    uint32_t next;
    uint32_t key, value;
} promotion_link;

typedef struct promoted_local {
    uint32_t stores;      /* A list of blocks, each with whether it stores all of it. */
    uint32_t reads;       /* A list of the blocks that need the value that it has at their start. */
    uint32_t definitions; /* A stack of blocks with values. */
    bool is_promoted;
} promoted_local;

typedef struct promotion_block {
    uint32_t frontier; /* A list of blocks. */
    uint32_t phis;     /* A list of locals with their phis. */
    uint32_t first_access, end_access;
    uint32_t predecessor_count;
    uint32_t phi_mark;              /* The last local that may have a phi here. */
    uint32_t live_mark, store_mark; /* Likewise that is live at the start, and that is set whole. */
} promotion_block;

typedef struct promoter {
    spr_optimizer *optimizer;
    spr_locals locals;
    promoted_local *states;
    promotion_block *blocks;
    SPR_ARRAY(promotion_link) links;
    spr_words worklist, phi_blocks;
    bool has_frontiers;
} promoter;

static void push_link(promoter *state, uint32_t *list, uint32_t key, uint32_t value)
{
    SPR_PUSH(state->optimizer->scratch, &state->links, (promotion_link){*list, key, value});
    *list = state->links.count - 1;
}

#define FOR_LINKS(state, link, list) \
    for (uint32_t link = list; link; (link) = (state)->links.items[link].next)

static void find_frontiers(promoter *state)
{
    const spr_optimizer *optimizer = state->optimizer;
    const spr_dominator *dominators = optimizer->dominance.blocks.items;
    SPR_FOR_BLOCKS(optimizer, join)
    {
        state->blocks[join].predecessor_count = spr_cfg_predecessor_count(&optimizer->cfg, join);
        SPR_FOR_INCOMING (&optimizer->cfg, edge, join) {
            for (uint32_t block = edge->from;
                 block && block != dominators[join].parent &&
                 state->links.items[state->blocks[block].frontier].key != join;
                 block = dominators[block].parent) {
                push_link(state, &state->blocks[block].frontier, join, 0);
            }
        }
    }
    state->has_frontiers = true;
}

/* Sets `phi_blocks`. No value is live outside the blocks that a leading store dominates. */
static void find_phi_blocks(promoter *state, uint32_t number)
{
    spr_optimizer *optimizer = state->optimizer;
    const spr_local *local = &state->locals.locals.items[number];
    uint32_t scope =
        local->leading_store ? spr_cfg_block_of(&optimizer->cfg, local->leading_store) : 1;
    state->phi_blocks.count = 0;
    FOR_LINKS(state, link, state->states[number].stores)
    {
        if (state->links.items[link].key != scope) {
            spr_words_push(optimizer->scratch, &state->worklist, state->links.items[link].key);
        }
    }
    if (state->worklist.count > 0 && !state->has_frontiers) {
        find_frontiers(state);
    }
    while (state->worklist.count > 0) {
        uint32_t block = state->worklist.items[--state->worklist.count];
        FOR_LINKS(state, link, state->blocks[block].frontier)
        {
            uint32_t join = state->links.items[link].key;
            if (state->blocks[join].phi_mark != number && join != scope &&
                spr_dominates(&optimizer->dominance, scope, join)) {
                state->blocks[join].phi_mark = number;
                spr_words_push(optimizer->scratch, &state->phi_blocks, join);
                spr_words_push(optimizer->scratch, &state->worklist, join);
            }
        }
    }
}

static void mark_live(promoter *state, uint32_t number, uint32_t block)
{
    if (state->blocks[block].live_mark != number) {
        state->blocks[block].live_mark = number;
        spr_words_push(state->optimizer->scratch, &state->worklist, block);
    }
}

/* Returns false if that would take more than `budget` steps. */
static bool find_live_blocks(promoter *state, uint32_t number, uint32_t budget)
{
    FOR_LINKS(state, link, state->states[number].stores)
    {
        promotion_link store = state->links.items[link];
        state->blocks[store.key].store_mark = store.value ? number : 0;
    }
    FOR_LINKS(state, link, state->states[number].reads)
    {
        mark_live(state, number, state->links.items[link].key);
    }
    while (state->worklist.count > 0) {
        uint32_t block = state->worklist.items[--state->worklist.count];
        SPR_FOR_INCOMING (&state->optimizer->cfg, edge, block) {
            if (budget-- == 0) {
                state->worklist.count = 0;
                return false;
            }
            if (state->blocks[edge->from].store_mark != number) {
                mark_live(state, number, edge->from);
            }
        }
    }
    return true;
}

/* Without this, a temporary in each case of a switch would have a phi with a value for each. The
 * search may cost as much as the phis would. */
static void prune_phi_blocks(promoter *state, uint32_t number)
{
    spr_words *blocks = &state->phi_blocks;
    uint32_t value_count = 0;
    for (uint32_t index = 0; index < blocks->count; index++) {
        value_count += state->blocks[blocks->items[index]].predecessor_count;
    }
    if (value_count <= MOST_UNPRUNED_VALUES || !find_live_blocks(state, number, value_count)) {
        return;
    }
    uint32_t kept = 0;
    for (uint32_t index = 0; index < blocks->count; index++) {
        blocks->items[kept] = blocks->items[index];
        kept += state->blocks[blocks->items[index]].live_mark == number;
    }
    blocks->count = kept;
}

static void describe_value(sprig_context *context, const spr_local *local, spr_ref value,
                           spr_op before)
{
    spr_op declaration = local->declaration;
    if (declaration) {
        bool is_shader_set = spr_opcode(context, declaration) == SPR_OP_Shader_DebugDeclare;
        spr_op description =
            spr_build_for(context, before,
                          is_shader_set ? SPR_OP_Shader_DebugValue : SPR_OP_CLDebugInfo_DebugValue,
                          spr_op_type(context, declaration), spr_operands(context, declaration));
        spr_set_operand(context, description, SPR_DEBUG_DESCRIBED, value);
    }
}

static spr_type local_type(const sprig_context *context, const spr_local *local)
{
    return spr_type_pointee(context, spr_op_type(context, local->variable));
}

static void add_phi(promoter *state, uint32_t number, uint32_t block)
{
    sprig_context *context = state->optimizer->context;
    const spr_local *local = &state->locals.locals.items[number];
    spr_op first = spr_first_child(context, spr_block_at(state->optimizer, block)->label);
    spr_builder builder = spr_builder_before(context, first);
    spr_op phi = spr_build(&builder, SPR_OP_Phi, local_type(context, local), SPR_NO_REFS);
    const spr_cfg *cfg = &state->optimizer->cfg;
    spr_ref *operand =
        spr_make_pooled_operands(context, phi, 2 * state->blocks[block].predecessor_count);
    SPR_FOR_INCOMING (cfg, edge, block) {
        if (spr_is_last_between(cfg, edge)) {
            *operand++ = phi; /* It stays for an unreachable continue target. */
            *operand++ = spr_block_ref(cfg->blocks.items[edge->from].label);
        }
    }
    if (spr_attribute(context, local->variable, SPR_DECORATION_KEY(RelaxedPrecision))) {
        spr_set_attribute(context, phi, SPR_DECORATION_KEY(RelaxedPrecision), SPR_UNIT);
    }
    push_link(state, &state->blocks[block].phis, number, phi);
}

static bool plan_promotion(promoter *state, uint32_t number)
{
    spr_optimizer *optimizer = state->optimizer;
    sprig_context *context = optimizer->context;
    const spr_local *local = &state->locals.locals.items[number];
    if (local->escapes || local->has_open_index) {
        return false;
    }
    find_phi_blocks(state, number);
    prune_phi_blocks(state, number);
    if (!optimizer->options.is_legalizing && local->access_count > 0 &&
        spr_type_holds(optimizer, local_type(context, local), SPR_NOT_PLAIN_DATA) &&
        (!local->leading_store || state->phi_blocks.count > 0 || local->has_chain)) {
        return false;
    }
    for (uint32_t index = 0; index < state->phi_blocks.count; index++) {
        if (state->blocks[state->phi_blocks.items[index]].predecessor_count > MOST_PHI_VALUES) {
            return false;
        }
    }
    for (uint32_t index = 0; index < state->phi_blocks.count; index++) {
        add_phi(state, number, state->phi_blocks.items[index]);
    }
    return true;
}

/* Blocks come in a preorder of the dominator tree, so a definition that is passed is done with. */
static spr_ref current_value(promoter *state, uint32_t number, uint32_t block)
{
    sprig_context *context = state->optimizer->context;
    uint32_t *top = &state->states[number].definitions;
    while (*top &&
           !spr_dominates(&state->optimizer->dominance, state->links.items[*top].key, block)) {
        *top = state->links.items[*top].next;
    }
    if (*top) {
        return state->links.items[*top].value;
    }
    const spr_local *local = &state->locals.locals.items[number];
    spr_ref initializer = spr_operand(context, local->variable, SPR_VARIABLE_INITIALIZER);
    return initializer ? initializer : spr_undefined(context, local_type(context, local));
}

/* Sets the optimizer's operands to `leading` and the chain's constant indices. Returns its last
 * index if that is dynamic, and then sets `*type` to that of the vector. */
static spr_ref gather_indices(spr_optimizer *optimizer, spr_op chain, spr_refs leading,
                              spr_type *type)
{
    sprig_context *context = optimizer->context;
    spr_refs operands = spr_current_operands(context, chain);
    optimizer->operands.count = 0;
    spr_words_append(optimizer->pool, &optimizer->operands, leading.items, leading.count);
    *type = spr_type_pointee(context, spr_type_of(context, operands.items[0]));
    for (uint32_t place = 1; place < operands.count; place++) {
        uint64_t index = 0;
        if (!spr_constant_integer(context, operands.items[place], &index)) {
            return operands.items[place];
        }
        spr_words_push(optimizer->pool, &optimizer->operands,
                       spr_literal(context, (uint32_t)index));
        *type = spr_type_element(context, *type, index);
    }
    return 0;
}

/* The part that the optimizer's operands name; the whole, if they have no index. */
static spr_ref extract_gathered(spr_optimizer *optimizer, spr_op before, spr_type type)
{
    return optimizer->operands.count == 1
               ? optimizer->operands.items[0]
               : spr_build_for(optimizer->context, before, SPR_OP_CompositeExtract, type,
                               SPR_REFS_OF(&optimizer->operands));
}

static void read_part(spr_optimizer *optimizer, spr_op load, spr_op chain, spr_ref whole)
{
    sprig_context *context = optimizer->context;
    spr_type type = 0;
    spr_ref lane = gather_indices(optimizer, chain, SPR_REFS(whole), &type);
    if (lane) {
        spr_ref vector = extract_gathered(optimizer, load, type);
        spr_change_op(context, load, SPR_OP_VectorExtractDynamic, SPR_REFS(vector, lane));
    } else {
        spr_change_op(context, load, SPR_OP_CompositeExtract, SPR_REFS_OF(&optimizer->operands));
    }
}

static spr_ref write_part(spr_optimizer *optimizer, spr_op store, spr_op chain, spr_ref whole)
{
    sprig_context *context = optimizer->context;
    spr_type type = 0;
    spr_ref part = spr_operand(context, store, SPR_STORE_VALUE);
    spr_ref lane = gather_indices(optimizer, chain, SPR_REFS(whole), &type);
    if (lane) {
        spr_ref vector = extract_gathered(optimizer, store, type);
        part = spr_build_for(context, store, SPR_OP_VectorInsertDynamic, type,
                             SPR_REFS(vector, part, lane));
    }
    gather_indices(optimizer, chain, SPR_REFS(part, whole), &type);
    return optimizer->operands.count == 2
               ? part
               : spr_build_for(context, store, SPR_OP_CompositeInsert, spr_type_of(context, whole),
                               SPR_REFS_OF(&optimizer->operands));
}

static void rename_access(promoter *state, spr_op op, uint32_t block)
{
    spr_optimizer *optimizer = state->optimizer;
    sprig_context *context = optimizer->context;
    spr_ref pointer = spr_operand(context, op, 0);
    uint32_t number = spr_op_map_get(&optimizer->marks, pointer);
    const spr_local *local = &state->locals.locals.items[number];
    if (!state->states[number].is_promoted) {
        return;
    }
    if (spr_opcode(context, op) == SPR_OP_Store) {
        spr_ref value = spr_current_operands(context, op).items[1];
        if (pointer != local->variable) {
            value = write_part(optimizer, op, pointer, current_value(state, number, block));
        }
        push_link(state, &state->states[number].definitions, block, value);
        describe_value(context, local, value, op);
        spr_erase(context, op);
    } else if (spr_opcode(context, op) != SPR_OP_Load) {
        spr_words_push(optimizer->scratch, &state->worklist, op);
    } else if (pointer == local->variable) {
        spr_forward(context, op, current_value(state, number, block));
    } else {
        read_part(optimizer, op, pointer, current_value(state, number, block));
    }
}

static void rename_block(promoter *state, uint32_t number, const uint32_t *slots)
{
    spr_optimizer *optimizer = state->optimizer;
    sprig_context *context = optimizer->context;
    const spr_cfg_block *block = spr_block_at(optimizer, number);
    spr_op first = optimizer->has_debug_info ? spr_first_after_phis(context, block->label) : 0;
    FOR_LINKS(state, link, state->blocks[number].phis)
    {
        promotion_link phi = state->links.items[link];
        push_link(state, &state->states[phi.key].definitions, number, phi.value);
        describe_value(context, &state->locals.locals.items[phi.key], phi.value, first);
    }
    for (uint32_t index = state->blocks[number].first_access;
         index < state->blocks[number].end_access; index++) {
        rename_access(state, state->locals.accesses.items[index], number);
    }
    for (uint32_t edge = block->first_edge; edge < block->first_edge + block->edge_count; edge++) {
        FOR_LINKS(state, link, state->blocks[optimizer->cfg.edges.items[edge].to].phis)
        {
            promotion_link phi = state->links.items[link];
            spr_set_operand(context, phi.value, slots[edge], current_value(state, phi.key, number));
        }
    }
}

static void rename_all(promoter *state)
{
    spr_optimizer *optimizer = state->optimizer;
    const spr_cfg *cfg = &optimizer->cfg;
    uint32_t *slots = spr_pool_zeroed(optimizer->scratch, cfg->edges.count, sizeof *slots);
    SPR_FOR_BLOCKS(optimizer, block)
    {
        uint32_t slot = 0;
        SPR_FOR_INCOMING (cfg, edge, block) {
            slots[edge - cfg->edges.items] = slot;
            slot += 2 * spr_is_last_between(cfg, edge);
        }
    }
    for (uint32_t index = 0; index < optimizer->dominance.preorder.count; index++) {
        rename_block(state, optimizer->dominance.preorder.items[index], slots);
    }
    while (state->worklist.count > 0) { /* The chains. */
        spr_erase(optimizer->context, state->worklist.items[--state->worklist.count]);
    }
}

static void note_block_of_access(promoter *state, spr_op op, uint32_t block)
{
    const sprig_context *context = state->optimizer->context;
    spr_ref pointer = spr_operand(context, op, 0);
    promoted_local *local = &state->states[spr_op_map_get(&state->optimizer->marks, pointer)];
    bool is_store = spr_opcode(context, op) == SPR_OP_Store;
    bool sets_all = is_store && spr_opcode(context, pointer) == SPR_OP_Variable;
    if (state->links.items[local->stores].key == block) {
        state->links.items[local->stores].value |= sets_all;
        return;
    }
    if (!sets_all && state->links.items[local->reads].key != block) {
        push_link(state, &local->reads, block, 0);
    }
    if (is_store) {
        push_link(state, &local->stores, block, sets_all);
    }
}

static void sort_accesses(promoter *state)
{
    const sprig_context *context = state->optimizer->context;
    for (uint32_t index = 0; index < state->locals.accesses.count; index++) {
        spr_op op = state->locals.accesses.items[index];
        uint32_t block = spr_cfg_block_of(&state->optimizer->cfg, op);
        if (!state->blocks[block].end_access) {
            state->blocks[block].first_access = index;
        }
        state->blocks[block].end_access = index + 1;
        if (!spr_is_access_chain(spr_opcode(context, op))) {
            note_block_of_access(state, op, block);
        }
    }
}

/* Variables that stay, and are written once */

/* The read-only memory that the variable is a copy of, or 0. */
static spr_ref copied_pointer(spr_optimizer *optimizer, spr_ref value)
{
    sprig_context *context = optimizer->context;
    if (spr_source_opcode(context, value) != SPR_OP_Load ||
        spr_operands(context, value).count > 1 || spr_is_non_uniform(context, value)) {
        return 0;
    }
    spr_ref pointer = spr_current_operands(context, value).items[0];
    spr_ref root = spr_chain_root(context, pointer);
    /* Arrays of descriptors, inputs and push constants do not take every index. */
    uint32_t storage = spr_type_storage_class(context, spr_type_of(context, root));
    bool is_in_block = root != pointer && storage != SPR_StorageClass_Input &&
                       storage != SPR_StorageClass_PushConstant;
    return (is_in_block || optimizer->options.is_legalizing) &&
                   spr_type_pointee(context, spr_type_of(context, pointer)) ==
                       spr_op_type(context, value) &&
                   spr_memory_class_of(context, root) == SPR_MEMORY_READ_ONLY &&
                   !spr_type_holds(optimizer, spr_op_type(context, value), SPR_HOLDS_VOLATILE)
               ? pointer
               : 0;
}

/* A constant becomes the initializer, and a copy is read where it came from. */
static bool remove_only_store(spr_optimizer *optimizer, const spr_local *local)
{
    sprig_context *context = optimizer->context;
    if (local->escapes || !local->leading_store || local->store_count != 1) {
        return false;
    }
    spr_ref value = spr_current_operands(context, local->leading_store).items[1];
    spr_ref source = copied_pointer(optimizer, value);
    if (source) {
        spr_replace(context, local->variable, source);
    } else if (spr_is_constant_operand(context, value) &&
               spr_kind_of(context, value) != SPR_NODE_UNDEFINED) {
        spr_set_operands(context, local->variable,
                         SPR_REFS(SPR_LITERAL(SPR_StorageClass_Function), value));
    } else {
        return false;
    }
    spr_erase(context, local->leading_store);
    return true;
}

/* Chains are made again where they are used, since one may come before the pointer that it now
 * starts from. */
static void follow_copied_pointers(promoter *state)
{
    sprig_context *context = state->optimizer->context;
    for (uint32_t index = 0; index < state->locals.accesses.count; index++) {
        spr_op op = state->locals.accesses.items[index];
        spr_ref chain = spr_opcode(context, op) == SPR_OP_Load ? spr_operand(context, op, 0) : 0;
        if (spr_is_access_chain(spr_source_opcode(context, chain)) &&
            spr_opcode(context, spr_local_of(&state->locals, chain)->variable) == SPR_OP_REPLACED) {
            spr_op copy = spr_copy_before(context, chain, op);
            spr_follow_storage_class(context, copy);
            spr_set_operand(context, op, 0, copy);
        }
    }
}

/* Debug information can describe a variable, but not the memory that takes its place. */
static void forget_copied_variables(promoter *state)
{
    sprig_context *context = state->optimizer->context;
    for (uint32_t index = 0; index < state->locals.descriptions.count; index += 2) {
        const uint32_t *description = state->locals.descriptions.items + index;
        spr_op variable = spr_local_of(&state->locals, description[1])->variable;
        if (spr_opcode(context, variable) == SPR_OP_REPLACED &&
            spr_source_opcode(context, spr_resolve(context, variable)) != SPR_OP_Variable) {
            spr_erase(context, description[0]);
        }
    }
}

/* Variables that are never written and start alike are one table. */
static bool share_table(promoter *state, const spr_local *local, spr_map *tables)
{
    sprig_context *context = state->optimizer->context;
    spr_ref initializer = spr_operand(context, local->variable, SPR_VARIABLE_INITIALIZER);
    if (local->escapes || local->store_count > 0 || !initializer) {
        return false;
    }
    spr_op *table = spr_map_slot(state->optimizer->scratch, tables,
                                 spr_pair(initializer, spr_op_type(context, local->variable)));
    if (*table && spr_attributes(context, *table) == spr_attributes(context, local->variable)) {
        spr_replace(context, local->variable, *table);
        return true;
    }
    *table = local->variable;
    return false;
}

static bool finish_locals(promoter *state)
{
    spr_optimizer *optimizer = state->optimizer;
    spr_map tables = {0};
    bool has_changed = false;
    for (uint32_t number = 1; number < state->locals.locals.count; number++) {
        const spr_local *local = &state->locals.locals.items[number];
        if (state->states[number].is_promoted) {
            spr_erase(optimizer->context, local->variable);
        } else {
            has_changed |=
                share_table(state, local, &tables) || remove_only_store(optimizer, local);
        }
    }
    if (has_changed) {
        follow_copied_pointers(state);
        forget_copied_variables(state);
    }
    return has_changed;
}

static bool promote_locals(promoter *state)
{
    spr_optimizer *optimizer = state->optimizer;
    uint32_t count = state->locals.locals.count;
    state->states = spr_pool_zeroed(optimizer->scratch, count, sizeof *state->states);
    state->blocks = spr_block_table(optimizer, sizeof *state->blocks);
    SPR_PUSH(optimizer->scratch, &state->links, (promotion_link){0});
    sort_accesses(state);
    bool has_changed = false;
    for (uint32_t number = 1; number < count; number++) {
        state->states[number].is_promoted = plan_promotion(state, number);
        has_changed |= state->states[number].is_promoted;
    }
    if (has_changed) {
        rename_all(state);
    }
    return finish_locals(state) || has_changed;
}

spr_progress spr_promote_variables(spr_optimizer *optimizer)
{
    promoter state = {optimizer, {optimizer}};
    bool must_promote = optimizer->has_demoted_values;
    optimizer->has_demoted_values = false;
    spr_find_locals(&state.locals);
    if (state.locals.locals.count == 1) {
        return spr_changed_instructions(false);
    }
    bool has_changed = spr_does(optimizer, SPR_OPTIMIZE_SPLIT) && spr_split_locals(&state.locals);
    if (must_promote || spr_does(optimizer, SPR_OPTIMIZE_PROMOTE)) {
        has_changed |= promote_locals(&state);
    }
    return spr_changed_instructions(has_changed);
}

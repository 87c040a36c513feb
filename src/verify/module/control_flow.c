/* Structured control flow.
 *
 * One search follows branches, and also the way from each header to its merge block and continue
 * target. A header says which construct those blocks and its cases lie in; any other block lies in
 * the construct of the first branch to it. Every other branch must agree, or be a permitted exit.
 * That implies the dominance that the specification asks for, with no dominator tree. */
#include "verify/module/validator.h"

typedef enum construct_kind {
    CONSTRUCT_NONE,
    CONSTRUCT_SELECTION,
    CONSTRUCT_CASE,
    CONSTRUCT_LOOP,
    CONSTRUCT_CONTINUE,
} construct_kind;

typedef struct flow_construct {
    uint32_t start;  /* Its first block. */
    uint32_t loop;   /* The header of the innermost loop. */
    uint32_t choice; /* The header of the innermost switch within that loop. */
    uint16_t depth;
    uint8_t kind;
    bool continues_loop : 1; /* It lies in the continue construct of `loop`. */
    bool continues_any : 1;
} flow_construct;

typedef enum block_role {
    ROLE_UNKNOWN,
    ROLE_PLAIN,
    ROLE_MERGE,
    ROLE_CONTINUE,
    ROLE_CASE,
} block_role;

struct spr_flow_state {
    flow_construct construct; /* The one that it lies in, not one that it heads. */
    uint32_t owner;           /* The header that gave it its role. */
    uint32_t came_from, next_successor;
    uint32_t back_edge_block; /* Of a loop header. */
    uint32_t falls_to;        /* Of a case. */
    uint8_t role;
    bool is_visited : 1;
    bool is_on_path : 1;
    bool is_branched_to : 1; /* By a conditional branch, which so began its divergence. */
    bool is_fallen_to : 1;
    bool is_listed_case : 1;
    bool is_named_merge : 1;
};

typedef struct flow_check {
    sprig_context *context;
    const spr_cfg *cfg;
    const spr_cfg_block *blocks;
    spr_flow_state *states;
    uint32_t nesting_limit;
} flow_check;

static bool ends_in_switch(const flow_check *check, uint32_t block)
{
    return spr_opcode(check->context, check->blocks[block].terminator) == SPR_OP_Switch;
}

static uint32_t branch_target(const flow_check *check, uint32_t block, uint32_t index)
{
    return check->cfg->edges.items[check->blocks[block].first_edge + index].to;
}

static bool branch_fault(const flow_check *check, uint32_t from, uint32_t to, const char *message)
{
    spr_op_error(check->context, check->blocks[from].terminator, "%s", message);
    spr_op start = spr_first_instruction(check->context, check->blocks[to].label);
    return spr_op_note(check->context, start, "that block starts here");
}

/* The construct that the branch at the end of `block` starts from. */
static flow_construct construct_after(const flow_check *check, uint32_t block)
{
    const spr_cfg_block *node = &check->blocks[block];
    flow_construct inner = check->states[block].construct;
    if (!node->merge) {
        return inner;
    }
    inner.start = block;
    inner.depth++;
    if (spr_is_loop_header(node)) {
        inner.continues_loop = node->continue_target == block;
        inner.kind = inner.continues_loop ? CONSTRUCT_CONTINUE : CONSTRUCT_LOOP;
        inner.loop = block;
        inner.choice = 0;
    } else {
        inner.kind = CONSTRUCT_SELECTION;
        inner.choice = ends_in_switch(check, block) ? block : inner.choice;
    }
    return inner;
}

static bool assign_role(const flow_check *check, uint32_t header, uint32_t block, block_role role,
                        flow_construct construct)
{
    static const char *const faults[] = {
        [ROLE_MERGE] = "ends a header whose merge block also belongs to, or is reached from, "
                       "outside its construct",
        [ROLE_CONTINUE] = "ends a loop header whose continue target is a merge block, or is "
                          "reached from outside the loop",
        [ROLE_CASE] = "has a case that also belongs to, or is reached from, outside the switch",
    };
    spr_flow_state *state = &check->states[block];
    if (state->role) {
        return (role == ROLE_CASE && state->owner == header) ||
               branch_fault(check, header, block, faults[role]);
    }
    state->role = role;
    state->owner = header;
    state->construct = construct;
    return true;
}

static bool open_construct(const flow_check *check, uint32_t header, flow_construct inner)
{
    const spr_cfg_block *node = &check->blocks[header];
    uint32_t limit = check->nesting_limit;
    if (inner.depth > limit) {
        return spr_op_error(check->context, node->merge_op, "is nested past the limit of %u",
                            limit);
    }
    if (!assign_role(check, header, node->merge, ROLE_MERGE, check->states[header].construct)) {
        return false;
    }
    if (inner.kind == CONSTRUCT_LOOP) {
        inner.kind = CONSTRUCT_CONTINUE;
        inner.start = node->continue_target;
        inner.continues_loop = inner.continues_any = true;
        return assign_role(check, header, inner.start, ROLE_CONTINUE, inner);
    }
    for (uint32_t index = 0; inner.choice == header && index < node->edge_count; index++) {
        inner.kind = CONSTRUCT_CASE;
        inner.start = branch_target(check, header, index);
        if (!assign_role(check, header, inner.start, ROLE_CASE, inner)) {
            return false;
        }
    }
    return true;
}

static bool is_back_edge_block(const flow_check *check, uint32_t block, const flow_construct *from)
{
    for (uint32_t index = 0; index < check->blocks[block].edge_count && index < 2; index++) {
        if (from->kind == CONSTRUCT_CONTINUE && branch_target(check, block, index) == from->loop) {
            return true;
        }
    }
    return false;
}

static const char *fall_through_fault(const flow_check *check, uint32_t from_case, uint32_t to_case)
{
    spr_flow_state *from = &check->states[from_case];
    spr_flow_state *to = &check->states[to_case];
    if (from->falls_to == to_case) {
        return NULL;
    }
    if (from->falls_to || to->is_fallen_to) {
        return "falls through, but a case may fall to one case only, and be fallen to from one";
    }
    from->falls_to = to_case;
    to->is_fallen_to = true;
    return NULL;
}

static const char *forward_branch_fault(const flow_check *check, uint32_t block,
                                        const flow_construct *from, uint32_t target)
{
    spr_flow_state *to = &check->states[target];
    switch (to->role) {
    case ROLE_UNKNOWN:
        to->role = ROLE_PLAIN;
        to->construct = *from;
        return NULL;
    case ROLE_MERGE:
        if (to->owner == from->loop) {
            return from->continues_loop ? "leaves a continue construct, which only the block that "
                                          "branches back to the loop's header may do"
                                        : NULL;
        }
        return to->owner == from->choice ||
                       (from->kind == CONSTRUCT_SELECTION && to->owner == from->start)
                   ? NULL
                   : "branches to a merge block, but not that of its own selection or of the "
                     "innermost loop or switch";
    case ROLE_CONTINUE:
        return to->owner == from->loop && !from->continues_loop
                   ? NULL
                   : "branches to a continue target, but not from the body of that very loop";
    case ROLE_CASE:
        if (from->kind == CONSTRUCT_CASE && from->choice == to->owner) {
            return fall_through_fault(check, from->start, target);
        }
        return to->owner == block ? NULL
                                  : "branches to a case, but not directly from a case beside it";
    default:
        return to->construct.start == from->start && to->construct.kind == from->kind
                   ? NULL
                   : "branches to a block of another construct; a construct is entered at its "
                     "header and left for a merge block or a continue target";
    }
}

static bool check_back_edge_block(const flow_check *check, uint32_t block, uint32_t loop)
{
    const spr_cfg_block *header = &check->blocks[loop];
    if (check->states[loop].back_edge_block || (header->continue_target == loop && block != loop)) {
        return branch_fault(check, block, loop,
                            "branches back to a loop header, which only the one block at the end "
                            "of its continue construct may do");
    }
    check->states[loop].back_edge_block = block;
    for (uint32_t index = 0; index < check->blocks[block].edge_count; index++) {
        uint32_t target = branch_target(check, block, index);
        if (target != loop && target != header->merge) {
            return branch_fault(check, block, target,
                                "ends an iteration, so its other target must be the loop's merge "
                                "block");
        }
    }
    return true;
}

/* Without a selection of its own, a conditional branch must leave a construct on one side. */
static bool check_divergence(const flow_check *check, uint32_t block)
{
    const spr_cfg_block *node = &check->blocks[block];
    bool is_selection = node->merge && !spr_is_loop_header(node);
    uint32_t new_paths = 0;
    for (uint32_t index = 0; node->edge_count > 1 && index < node->edge_count; index++) {
        spr_flow_state *to = &check->states[branch_target(check, block, index)];
        new_paths += to->role == ROLE_PLAIN && !to->is_branched_to;
        to->is_branched_to = true;
    }
    return is_selection || (new_paths < 2 && !ends_in_switch(check, block)) ||
           spr_op_error(check->context, node->terminator,
                        "makes control flow diverge, so in a shader it must head a selection");
}

static bool enter_block(const flow_check *check, uint32_t block)
{
    const spr_cfg_block *node = &check->blocks[block];
    flow_construct inner = construct_after(check, block);
    check->states[block].is_visited = true;
    check->states[block].is_on_path = true;
    if (node->merge && !open_construct(check, block, inner)) {
        return false;
    }
    if (is_back_edge_block(check, block, &inner) && !ends_in_switch(check, block)) {
        return check_back_edge_block(check, block, inner.loop);
    }
    if (node->edge_count == 0 && inner.continues_any) {
        return spr_op_error(check->context, node->terminator,
                            "lies in a continue construct, where every path must lead back to the "
                            "loop's header");
    }
    for (uint32_t index = 0; index < node->edge_count; index++) {
        uint32_t target = branch_target(check, block, index);
        const char *fault = check->states[target].is_on_path
                                ? "branches backward, but not from a loop's continue construct to "
                                  "its header"
                                : forward_branch_fault(check, block, &inner, target);
        if (fault) {
            return branch_fault(check, block, target, fault);
        }
    }
    return check_divergence(check, block);
}

/* A case that falls through is listed right before its target. An unlisted default is skipped. */
static bool check_case_order(const flow_check *check, uint32_t header)
{
    uint32_t count = check->blocks[header].edge_count;
    uint32_t fallback = branch_target(check, header, 0);
    for (uint32_t index = 1; index < count; index++) {
        check->states[branch_target(check, header, index)].is_listed_case = true;
    }
    for (uint32_t index = 1; index < count; index++) {
        uint32_t target = branch_target(check, header, index);
        uint32_t next = index + 1 < count ? branch_target(check, header, index + 1) : 0;
        uint32_t wanted = check->states[target].falls_to;
        if (wanted == fallback && !check->states[fallback].is_listed_case) {
            wanted = check->states[fallback].falls_to;
        }
        if (wanted && next != wanted && next != target && target != check->blocks[header].merge) {
            return branch_fault(check, header, target,
                                "must list a case that falls through right before the case that "
                                "it falls to");
        }
    }
    return true;
}

static bool leave_block(const flow_check *check, uint32_t block)
{
    check->states[block].is_on_path = false;
    if (spr_is_loop_header(&check->blocks[block])) {
        return check->states[block].back_edge_block ||
               spr_op_error(check->context, check->blocks[block].merge_op,
                            "has a continue construct that never branches back to the header");
    }
    return !ends_in_switch(check, block) || check_case_order(check, block);
}

/* The next of the merge block, the continue target and the branch targets that is new, or 0. */
static uint32_t next_unvisited(const flow_check *check, uint32_t block)
{
    const spr_cfg_block *node = &check->blocks[block];
    while (check->states[block].next_successor < node->edge_count + 2) {
        uint32_t index = check->states[block].next_successor++;
        uint32_t next = index == 0   ? node->merge
                        : index == 1 ? node->continue_target
                                     : branch_target(check, block, index - 2);
        if (next && !check->states[next].is_visited) {
            return next;
        }
    }
    return 0;
}

/* Of the code that no structure leads to, it is asked only that its cycles have loop headers. */
static bool check_cycles_from(const flow_check *check, uint32_t block)
{
    while (block) {
        spr_flow_state *state = &check->states[block];
        state->is_visited = state->is_on_path = true;
        if (state->next_successor == check->blocks[block].edge_count) {
            state->is_on_path = false;
            block = state->came_from;
            continue;
        }
        uint32_t target = branch_target(check, block, state->next_successor++);
        if (check->states[target].is_on_path && !spr_is_loop_header(&check->blocks[target])) {
            return branch_fault(check, block, target,
                                "branches backward, but not to a loop's header");
        }
        if (!check->states[target].is_visited) {
            check->states[target].came_from = block;
            block = target;
        }
    }
    return true;
}

/* A block that the structure leads to has a role by now. */
static bool check_unreachable_blocks(const flow_check *check)
{
    bool is_valid = true;
    for (uint32_t block = 2; is_valid && block < check->cfg->blocks.count; block++) {
        const spr_cfg_block *node = &check->blocks[block];
        if (!check->states[block].role && check->states[node->continue_target].role) {
            return spr_op_error(check->context, node->merge_op,
                                "is unreachable, but its continue target is reached from outside "
                                "the loop");
        }
        is_valid = check->states[block].is_visited || check_cycles_from(check, block);
    }
    return is_valid;
}

static bool check_structure(const flow_check *check)
{
    uint32_t block = 1;
    check->states[block].role = ROLE_PLAIN;
    bool is_valid = enter_block(check, block);
    while (is_valid && block) {
        uint32_t next = next_unvisited(check, block);
        if (next) {
            check->states[next].came_from = block;
            is_valid = enter_block(check, next);
            block = next;
        } else {
            is_valid = leave_block(check, block);
            block = check->states[block].came_from;
        }
    }
    return is_valid;
}

/* All that is asked of unreachable code, and of a kernel, whose merge instructions are only hints.
 */
static bool check_distinct_merges(const flow_check *check)
{
    for (uint32_t block = 1; block < check->cfg->blocks.count; block++) {
        const spr_cfg_block *node = &check->blocks[block];
        if (node->merge &&
            (check->states[node->merge].is_named_merge || node->merge == node->continue_target ||
             (node->merge == block && spr_is_loop_header(node)))) {
            return spr_op_error(check->context, node->merge_op,
                                "needs a merge block that is not its header, its continue target "
                                "or the merge block of another");
        }
        check->states[node->merge].is_named_merge = true;
    }
    return true;
}

/* Under maximal reconvergence, paths may join only where a header says that they do. */
static void note_unannounced_joins(spr_validator *validator, const flow_check *check)
{
    const spr_edge *edges = check->cfg->edges.items;
    for (uint32_t index = 1; index < check->cfg->edges.count; index++) {
        const spr_cfg_block *target = &check->blocks[edges[index].to];
        bool is_repeated = edges[index].from == edges[index - 1].from &&
                           edges[index].to == edges[index - 1].to &&
                           !ends_in_switch(check, edges[index].from);
        if (is_repeated || (check->states[edges[index].to].role == ROLE_PLAIN &&
                            !spr_is_loop_header(target) && target->first_incoming != index)) {
            spr_limit_models(validator,
                             (spr_model_limit){check->blocks[edges[index].from].terminator,
                                               SPR_ALL_MODELS | SPR_NEEDS_LOOSE_RECONVERGENCE,
                                               "joins another path outside a merge block", ""});
        }
    }
}

bool spr_validate_control_flow(spr_validator *validator, const spr_cfg *cfg)
{
    if (cfg->edges.count == 1 && cfg->blocks.count == 2) {
        return true; /* One block, which branches nowhere. */
    }
    validator->flow_states.count = 0;
    SPR_RESERVE(validator->pool, &validator->flow_states, cfg->blocks.count);
    flow_check check = {validator->context, cfg, cfg->blocks.items, validator->flow_states.items,
                        validator->maxima[SPR_LIMIT_NESTING]};
    memset(check.states, 0, cfg->blocks.count * sizeof *check.states);
    bool is_valid =
        !validator->is_shader || (check_structure(&check) && check_unreachable_blocks(&check));
    if (validator->has_maximal_reconvergence) {
        note_unannounced_joins(validator, &check);
    }
    return is_valid && check_distinct_merges(&check);
}

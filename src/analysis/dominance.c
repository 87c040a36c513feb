/* Lengauer and Tarjan's algorithm, with path compression and no recursion. */
#include "analysis/dominance.h"

/* Vertices are the reachable blocks, numbered from 1 in the order of a depth-first search. */
typedef struct dominator_search {
    const spr_cfg *cfg;
    bool is_structural;
    uint32_t count;
    uint32_t *vertex_of; /* By block. The rest are by vertex. */
    uint32_t *block_of, *parent, *semi, *best, *ancestor, *dominator, *bucket, *next_in_bucket;
    uint32_t *stack;
    uint32_t *first_source; /* Into `sources`, which holds pairs: a vertex and the next pair. */
    uint32_t *sources;
} dominator_search;

/* The block's successors in turn, then 0. */
static uint32_t successor_of(const dominator_search *search, uint32_t number, uint32_t index)
{
    const spr_cfg_block *block = &search->cfg->blocks.items[number];
    if (index < block->edge_count) {
        return search->cfg->edges.items[block->first_edge + index].to;
    }
    index -= block->edge_count;
    if (!search->is_structural || index > 1) {
        return 0;
    }
    return index == 0 ? block->merge : block->continue_target;
}

static void number_vertices(dominator_search *search)
{
    uint32_t *progress = search->stack;
    uint32_t source_count = 2;
    search->count = search->vertex_of[1] = search->block_of[1] = 1;
    for (uint32_t vertex = 1; vertex;) {
        uint32_t block = successor_of(search, search->block_of[vertex], progress[vertex]++);
        if (!block) {
            search->semi[vertex] = search->best[vertex] = vertex;
            vertex = search->parent[vertex];
            continue;
        }
        bool is_new = !search->vertex_of[block];
        uint32_t target = is_new ? ++search->count : search->vertex_of[block];
        search->sources[source_count] = vertex;
        search->sources[source_count + 1] = search->first_source[target];
        search->first_source[target] = source_count;
        source_count += 2;
        if (is_new) {
            search->vertex_of[block] = target;
            search->block_of[target] = block;
            search->parent[target] = vertex;
            vertex = target;
        }
    }
}

/* The vertex with the least semidominator on the path up from `vertex` in the forest so far. */
static uint32_t least_on_path(dominator_search *search, uint32_t vertex)
{
    uint32_t height = 0;
    for (uint32_t at = vertex; search->ancestor[search->ancestor[at]]; at = search->ancestor[at]) {
        search->stack[height++] = at;
    }
    while (height > 0) {
        uint32_t at = search->stack[--height];
        uint32_t above = search->ancestor[at];
        if (search->semi[search->best[above]] < search->semi[search->best[at]]) {
            search->best[at] = search->best[above];
        }
        search->ancestor[at] = search->ancestor[above];
    }
    return search->best[vertex];
}

static void find_dominators(dominator_search *search)
{
    uint32_t *semi = search->semi;
    for (uint32_t vertex = search->count; vertex > 1; vertex--) {
        for (uint32_t at = search->first_source[vertex]; at; at = search->sources[at + 1]) {
            uint32_t candidate = semi[least_on_path(search, search->sources[at])];
            semi[vertex] = candidate < semi[vertex] ? candidate : semi[vertex];
        }
        search->next_in_bucket[vertex] = search->bucket[semi[vertex]];
        search->bucket[semi[vertex]] = vertex;
        uint32_t parent = search->ancestor[vertex] = search->parent[vertex];
        for (uint32_t at = search->bucket[parent]; at; at = search->next_in_bucket[at]) {
            uint32_t least = least_on_path(search, at);
            search->dominator[at] = semi[least] < semi[at] ? least : parent;
        }
        search->bucket[parent] = 0;
    }
    for (uint32_t vertex = 2; vertex <= search->count; vertex++) {
        if (search->dominator[vertex] != semi[vertex]) {
            search->dominator[vertex] = search->dominator[search->dominator[vertex]];
        }
    }
}

/* A dominator has a lower number than all that it dominates, so two sweeps lay out the tree. */
static void lay_out_tree(const dominator_search *search, spr_dominance *dominance)
{
    uint32_t *size = search->best;
    uint32_t *next_free = search->semi;
    for (uint32_t vertex = 0; vertex <= search->count; vertex++) {
        size[vertex] = 1;
    }
    for (uint32_t vertex = search->count; vertex > 1; vertex--) {
        size[search->dominator[vertex]] += size[vertex];
    }
    next_free[0] = 1;
    spr_words_resize(search->cfg->pool, &dominance->preorder, search->count);
    for (uint32_t vertex = 1; vertex <= search->count; vertex++) {
        uint32_t above = search->dominator[vertex];
        uint32_t enter = next_free[above];
        next_free[above] += size[vertex];
        next_free[vertex] = enter + 1;
        dominance->blocks.items[search->block_of[vertex]] =
            (spr_dominator){search->block_of[above], enter, enter + size[vertex]};
        dominance->preorder.items[enter - 1] = search->block_of[vertex];
    }
}

static dominator_search start_search(spr_dominance *dominance, const spr_cfg *cfg)
{
    uint32_t size = cfg->blocks.count;
    dominance->blocks.count = 0;
    SPR_RESERVE(cfg->pool, &dominance->blocks, size);
    memset(dominance->blocks.items, 0, size * sizeof *dominance->blocks.items);
    dominance->blocks.count = size;
    dominance->preorder.count = 0;
    dominator_search search = {.cfg = cfg};
    uint32_t **columns[] = {
        &search.vertex_of, &search.block_of,       &search.parent,       &search.semi,
        &search.best,      &search.ancestor,       &search.dominator,    &search.bucket,
        &search.stack,     &search.next_in_bucket, &search.first_source, &search.sources,
    };
    dominance->scratch.count = 0;
    spr_words_resize(cfg->pool, &dominance->scratch,
                     (SPR_COUNT(columns) + 4) * size + 2 * cfg->edges.count);
    for (size_t index = 0; index < SPR_COUNT(columns); index++) {
        *columns[index] = dominance->scratch.items + index * size;
    }
    return search;
}

void spr_dominance_build(spr_dominance *dominance, const spr_cfg *cfg, bool is_structural)
{
    dominator_search search = start_search(dominance, cfg);
    search.is_structural = is_structural;
    if (cfg->blocks.count > 1) {
        number_vertices(&search);
        find_dominators(&search);
        lay_out_tree(&search, dominance);
    }
}

/* Looks only at the edges that lead forward, and numbers the vertices in the order of the blocks.
 * Gives up if the walks up the tree grow long. */
static bool find_forward_dominators(dominator_search *search)
{
    enum {
        STEPS_PER_EDGE = 16
    };
    const spr_cfg *cfg = search->cfg;
    int64_t steps_left = STEPS_PER_EDGE * (int64_t)cfg->edges.count;
    search->count = search->vertex_of[1] = search->block_of[1] = 1;
    for (uint32_t block = 2; block < cfg->blocks.count; block++) {
        uint32_t common = 0;
        SPR_FOR_INCOMING (cfg, edge, block) {
            uint32_t other = search->vertex_of[edge->from];
            for (common = common ? common : other; other && other != common; steps_left--) {
                uint32_t *later = other > common ? &other : &common;
                *later = search->dominator[*later];
            }
            if (steps_left < 0) {
                return false;
            }
        }
        if (common) {
            search->vertex_of[block] = ++search->count;
            search->block_of[search->count] = block;
            search->dominator[search->count] = common;
        }
    }
    return true;
}

/* An edge to a dominator opens no new path, so the tree holds with it too. */
static bool has_only_back_edges_left(const spr_dominance *dominance, const spr_cfg *cfg)
{
    for (const spr_edge *edge = cfg->edges.items + 1; edge < cfg->edges.items + cfg->edges.count;
         edge++) {
        if (edge->to < edge->from && spr_is_reachable(dominance, edge->from) &&
            !spr_dominates(dominance, edge->to, edge->from)) {
            return false;
        }
    }
    return true;
}

uint32_t spr_dominance_build_in_order(spr_dominance *dominance, const spr_cfg *cfg)
{
    dominator_search search = start_search(dominance, cfg);
    if (find_forward_dominators(&search)) {
        lay_out_tree(&search, dominance);
        if (has_only_back_edges_left(dominance, cfg)) {
            return 0;
        }
    }
    spr_dominance_build(dominance, cfg, false);
    return spr_first_misplaced_block(dominance);
}

uint32_t spr_first_misplaced_block(const spr_dominance *dominance)
{
    for (uint32_t number = 2; number < dominance->blocks.count; number++) {
        if (dominance->blocks.items[number].parent > number) {
            return number;
        }
    }
    return 0;
}

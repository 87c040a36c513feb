/* Myers's algorithm, which settles for the path that got furthest when it reaches a limit. */
#include "assembly/align.h"

enum {
    MOST_EDITS = 1024
};

/* `reach` has a row for each number of edits, with a place for each number of those that are
 * deletions. A place holds how many items of `before` the best such path covers, plus one, or 0 if
 * there is no such path. */
typedef struct aligner {
    spr_sequence before, after;
    spr_words reach;
} aligner;

static uint32_t reach_of(const aligner *self, uint32_t edits, uint32_t deletions)
{
    return deletions <= edits ? self->reach.items[edits * (edits + 1) / 2 + deletions] : 0;
}

/* How many items of `after` a path covers. */
static uint32_t covered_after(uint32_t reach, uint32_t edits, uint32_t deletions)
{
    return reach - 1 + edits - 2 * deletions;
}

/* The reach just after the last edit. Sets `is_deletion` to which edit that is. */
static uint32_t reach_after_edit(const aligner *self, uint32_t edits, uint32_t deletions,
                                 bool *is_deletion)
{
    if (edits == 0) {
        return 1;
    }
    uint32_t inserted = reach_of(self, edits - 1, deletions);
    uint32_t deleted = reach_of(self, edits - 1, deletions - 1);
    inserted =
        inserted && covered_after(inserted, edits, deletions) <= self->after.count ? inserted : 0;
    deleted = deleted && deleted <= self->before.count ? deleted + 1 : 0;
    *is_deletion = deleted > inserted;
    return *is_deletion ? deleted : inserted;
}

/* Fills a row, and returns the number of deletions of its longest path. */
static uint32_t extend_paths(spr_pool *pool, aligner *self, uint32_t edits, uint64_t *longest)
{
    uint32_t best = 0;
    *longest = 0;
    for (uint32_t deletions = 0; deletions <= edits; deletions++) {
        bool is_deletion = false;
        uint32_t reach = reach_after_edit(self, edits, deletions, &is_deletion);
        uint32_t after = covered_after(reach, edits, deletions);
        while (reach && reach <= self->before.count && after < self->after.count &&
               self->before.keys[reach - 1] == self->after.keys[after]) {
            reach++;
            after++;
        }
        spr_words_push(pool, &self->reach, reach);
        if (reach && (uint64_t)reach + after > *longest) {
            *longest = (uint64_t)reach + after;
            best = deletions;
        }
    }
    return best;
}

static void pair_along_path(const aligner *self, uint32_t edits, uint32_t deletions,
                            uint32_t *partners, uint32_t skipped)
{
    for (;; edits--) {
        bool is_deletion = false;
        uint32_t start = reach_after_edit(self, edits, deletions, &is_deletion);
        for (uint32_t reach = start; reach < reach_of(self, edits, deletions); reach++) {
            partners[covered_after(reach, edits, deletions)] = skipped + reach;
        }
        if (edits == 0) {
            return;
        }
        deletions -= is_deletion;
    }
}

void spr_align(spr_pool *pool, spr_sequence before, spr_sequence after, uint32_t *partners)
{
    aligner self = {before, after};
    while (self.before.count > 0 && self.after.count > 0) {
        self.reach.count = 0;
        uint64_t whole = (uint64_t)self.before.count + self.after.count + 1;
        uint64_t longest = 0;
        uint32_t edits = 0;
        uint32_t deletions = extend_paths(pool, &self, edits, &longest);
        while (longest < whole && edits < MOST_EDITS) {
            deletions = extend_paths(pool, &self, ++edits, &longest);
        }
        pair_along_path(&self, edits, deletions, partners + (after.count - self.after.count),
                        before.count - self.before.count);
        uint32_t reach = reach_of(&self, edits, deletions);
        uint32_t covered = covered_after(reach, edits, deletions);
        self.before = (spr_sequence){self.before.keys + reach - 1, self.before.count - (reach - 1)};
        self.after = (spr_sequence){self.after.keys + covered, self.after.count - covered};
    }
    spr_pool_free(pool, self.reach.items);
}

/* A unified diff of two listings. It follows the order, and has the names, of the old module. */
#include "assembly/match.h"

enum {
    CONTEXT_LINES = 3
};

typedef struct diff_row {
    char sign;
    size_t start, length; /* In the differ's text. */
} diff_row;

typedef struct differ {
    spr_pool *pool;
    spr_side sides[2];
    spr_buffer text;
    SPR_ARRAY(diff_row) rows;
    SPR_ARRAY(diff_row) additions; /* They wait for the end of the removals before them. */
} differ;

static uint32_t result_of_line(spr_side *side, uint32_t line)
{
    spr_listing_decode(&side->listing, side->lines.items[line].at);
    return side->listing.result_at ? side->listing.words[side->listing.result_at] : 0;
}

/* Gives each id of the new module its partner's name, or one that the old module does not use. */
static void share_names(differ *self)
{
    spr_listing *old = &self->sides[0].listing;
    spr_side *new = &self->sides[1];
    uint64_t next_number = old->binary.words[SPR_BOUND_WORD];
    for (uint32_t line = 0; line < new->lines.count; line++) {
        uint32_t id = result_of_line(new, line);
        uint32_t partner = new->lines.items[line].partner;
        if (!id) {
            continue;
        }
        self->text.length = 0;
        if (partner) {
            spr_put_id_name(&self->text, old, result_of_line(&self->sides[0], partner - 1));
        } else if (spr_id_at(&new->listing.ids, id)->name) {
            spr_put_id_name(&self->text, &new->listing, id);
        } else {
            spr_put_unsigned(&self->text, next_number++);
        }
        spr_text name = spr_buffer_text(&self->text);
        name = partner ? (spr_text){spr_pool_copy(self->pool, name.bytes, name.length), name.length}
                       : spr_take_id_name(old, name);
        spr_id_facts *facts = spr_id_at(&new->listing.ids, id);
        facts->name = name.bytes;
        facts->name_length = (uint32_t)name.length;
    }
    self->text.length = 0;
}

/* Line 0 is the version, and the others count from 1. */
static diff_row render_row(differ *self, int which, uint32_t line)
{
    spr_side *side = &self->sides[which];
    size_t start = self->text.length;
    if (line == 0) {
        spr_put_version_comment(&self->text, side->listing.binary);
    } else {
        result_of_line(side, line - 1);
        spr_put_decoded(&self->text, &side->listing, true);
    }
    return (diff_row){which ? '+' : '-', start, self->text.length - start};
}

static void flush_additions(differ *self)
{
    for (uint32_t index = 0; index < self->additions.count; index++) {
        SPR_PUSH(self->pool, &self->rows, self->additions.items[index]);
    }
    self->additions.count = 0;
}

static void add_paired_rows(differ *self, diff_row old, uint32_t new_line)
{
    const spr_side *side = &self->sides[1];
    diff_row new = render_row(self, 1, new_line);
    if (spr_text_equal((spr_text){self->text.bytes + old.start, old.length},
                       (spr_text){self->text.bytes + new.start, new.length})) {
        self->text.length = new.start;
        flush_additions(self);
        old.sign = ' ';
    } else {
        SPR_PUSH(self->pool, &self->additions, new);
    }
    SPR_PUSH(self->pool, &self->rows, old);
    while (new_line < side->lines.count && !side->lines.items[new_line].partner) {
        new = render_row(self, 1, ++new_line);
        SPR_PUSH(self->pool, &self->additions, new);
    }
}

static void make_rows(differ *self)
{
    add_paired_rows(self, render_row(self, 0, 0), 0);
    for (uint32_t line = 0; line < self->sides[0].lines.count; line++) {
        diff_row old = render_row(self, 0, line + 1);
        uint32_t partner = self->sides[0].lines.items[line].partner;
        if (partner) {
            add_paired_rows(self, old, partner);
        } else {
            SPR_PUSH(self->pool, &self->rows, old);
        }
    }
    flush_additions(self);
}

/* Writes rows if there is an `out`, and counts their lines on each side. A string may have many. */
static void put_diff_rows(spr_buffer *out, const differ *self, uint32_t first, uint32_t end,
                          size_t counts[2])
{
    for (const diff_row *row = self->rows.items + first; row < self->rows.items + end; row++) {
        spr_text rest = {self->text.bytes + row->start, row->length};
        for (bool has_more = true; has_more;) {
            const char *line_end = memchr(rest.bytes, '\n', rest.length);
            size_t length = line_end ? (size_t)(line_end - rest.bytes) : rest.length;
            counts[0] += row->sign != '+';
            counts[1] += row->sign != '-';
            if (out) {
                spr_put_char(out, row->sign);
                spr_put_text(out, (spr_text){rest.bytes, length});
                spr_put_char(out, '\n');
            }
            has_more = line_end != NULL;
            rest = spr_text_after(rest, length + has_more);
        }
    }
}

static void put_hunks(spr_buffer *out, const differ *self)
{
    size_t lines[2] = {1, 1};
    uint32_t done = 0;
    for (uint32_t change = 0; change < self->rows.count; change++) {
        if (self->rows.items[change].sign == ' ') {
            continue;
        }
        uint32_t first = change > CONTEXT_LINES ? change - CONTEXT_LINES : 0;
        for (uint32_t next = change;
             next < self->rows.count && next <= change + 2 * CONTEXT_LINES + 1; next++) {
            change = self->rows.items[next].sign == ' ' ? change : next;
        }
        uint32_t end = change + 1 + CONTEXT_LINES;
        end = end < self->rows.count ? end : self->rows.count;
        size_t sizes[2] = {0, 0};
        put_diff_rows(NULL, self, done, first, lines);
        put_diff_rows(NULL, self, first, end, sizes);
        spr_put_format(out, "@@ -%zu,%zu +%zu,%zu @@\n", lines[0], sizes[0], lines[1], sizes[1]);
        put_diff_rows(out, self, first, end, lines);
        done = end;
    }
}

void spr_diff(spr_buffer *out, spr_binary before, spr_binary after)
{
    differ self = {.pool = out->pool, .text.pool = out->pool};
    spr_match_modules(self.pool, before, after, self.sides);
    share_names(&self);
    make_rows(&self);
    put_hunks(out, &self);
}

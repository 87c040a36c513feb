#include "assembly/match.h"

#include "assembly/align.h"

/* How much of an instruction goes into its key. Each pairs what those before it have left. */
typedef enum likeness {
    LIKE_IN_USES, /* So that twins, such as two variables of one type, may change places. */
    LIKE_EXACTLY,
    LIKE_BUT_FOR_DETAILS,
    LIKE_IN_NAME, /* The opcode, and the name or else the type. */
} likeness;

typedef struct matcher {
    spr_pool *pool;
    spr_side *sides;
    spr_map first_lines; /* By key, a link to the first line of the old module that has it. */
    spr_words links;     /* Pairs: the index of a line, and the next link. */
    SPR_ARRAY(uint64_t) keys[2];
} matcher;

/* Valid until the next call. */
static spr_id_marks *marks_of(spr_side *side, uint32_t id)
{
    uint32_t index = spr_id_index(&side->listing.ids, id);
    while (side->marks.count <= index) {
        SPR_PUSH(side->listing.ids.pool, &side->marks, (spr_id_marks){0});
    }
    return &side->marks.items[index];
}

/* Returns the line's result, or 0. */
static uint32_t decode_line(spr_side *side, uint32_t line)
{
    spr_listing *listing = &side->listing;
    spr_listing_decode(listing, side->lines.items[line].at);
    return listing->result_at ? listing->words[listing->result_at] : 0;
}

static uint64_t hash_field(spr_side *side, const spr_listed_operand *field)
{
    const uint32_t *words = side->listing.words + field->at;
    if (field->kind == SPR_KIND_LiteralString) { /* What follows its NUL does not count. */
        spr_text text = spr_packed_string(side->listing.ids.pool, words, field->count);
        return spr_hash_bytes(text.bytes, text.length);
    }
    return spr_kinds[field->kind].category == SPR_CATEGORY_ID ? marks_of(side, *words)->identity
                                                              : spr_hash_words(words, field->count);
}

/* Hashes the operands of the decoded instruction, from field `first` on. */
static uint64_t hash_fields(spr_side *side, uint32_t first)
{
    const spr_listing *listing = &side->listing;
    uint64_t hash = listing->opcode + 1;
    for (uint32_t index = first; index < listing->fields.count; index++) {
        hash = spr_hash_mix(hash, hash_field(side, &listing->fields.items[index]));
    }
    return hash;
}

static void survey_side(spr_pool *pool, spr_side *side, spr_binary binary)
{
    spr_listing *listing = &side->listing;
    spr_listing_start(listing, pool, binary, true);
    uint32_t owner = 0; /* The line of the function at hand, plus one. */
    for (uint32_t at = SPR_HEADER_WORDS; at < binary.count; at += listing->count) {
        SPR_PUSH(pool, &side->lines, (spr_line){at});
        spr_listing_decode(listing, at);
        unsigned opcode = listing->opcode;
        if (owner) {
            spr_line *function = &side->lines.items[owner - 1];
            uint64_t hash = hash_fields(side, 0);
            spr_id_marks *marks = marks_of(side, binary.words[function->at + 2]);
            marks->details = spr_hash_mix(marks->details, hash);
            function->body++;
            owner = opcode == SPR_OP_FunctionEnd || opcode == SPR_OP_GraphEndARM ? 0 : owner;
        } else if (opcode == SPR_OP_Function || opcode == SPR_OP_GraphARM) {
            owner = side->lines.count;
        } else if (opcode == SPR_OP_Name) {
            uint64_t hash = hash_fields(side, 1);
            marks_of(side, listing->words[1])->name = hash;
        } else if (opcode == SPR_OP_Decorate || opcode == SPR_OP_MemberDecorate) {
            uint64_t hash = hash_fields(side, 1);
            marks_of(side, listing->words[1])->details += hash;
        }
    }
}

/* Adds a hash of the line, which has `place` for its position, to each id in it. */
static uint64_t spread_line_hash(spr_side *side, uint32_t line, uint64_t place)
{
    uint32_t result = decode_line(side, line);
    const spr_listing *listing = &side->listing;
    uint64_t hash = spr_hash_mix(hash_fields(side, 0), place);
    hash = spr_hash_mix(hash, result ? marks_of(side, result)->identity : 0);
    for (uint32_t index = 0; index < listing->fields.count; index++) {
        const spr_listed_operand *field = &listing->fields.items[index];
        if (spr_kinds[field->kind].category == SPR_CATEGORY_ID) {
            marks_of(side, listing->words[field->at])->uses += spr_hash_mix(hash, index + 1);
        }
    }
    marks_of(side, result)->uses += hash;
    return hash;
}

/* Colour refinement: each round hashes an id with its neighbours' hashes from the round before,
 * which `identity` holds meanwhile. Neither ids nor the order of declarations go into it. */
static void hash_uses(spr_side *side)
{
    enum {
        ROUNDS = 6
    };
    for (int round = 1; round <= ROUNDS; round++) {
        for (uint32_t line = 0; line < side->lines.count;
             line += 1 + side->lines.items[line].body) {
            uint64_t hash = spread_line_hash(side, line, 0);
            uint32_t owner = decode_line(side, line);
            for (uint32_t inner = 1; inner <= side->lines.items[line].body; inner++) {
                uint64_t part = spread_line_hash(side, line + inner, spr_hash_mix(hash, inner));
                marks_of(side, owner)->uses += part;
            }
        }
        for (uint32_t index = 0; index < side->marks.count; index++) {
            spr_id_marks *marks = &side->marks.items[index];
            marks->identity = round < ROUNDS ? marks->uses : 0;
        }
    }
}

/* A name that the other module lacks was changed or stripped, and must not keep two ids apart. */
static void forget_lone_names(spr_pool *pool, spr_side sides[2])
{
    spr_map owners = {0};
    for (int which = 0; which < 2; which++) {
        for (uint32_t index = 0; index < sides[which].marks.count; index++) {
            *spr_map_slot(pool, &owners, sides[which].marks.items[index].name) |= 1U << which;
        }
    }
    for (int which = 0; which < 2; which++) {
        for (uint32_t index = 0; index < sides[which].marks.count; index++) {
            uint64_t *name = &sides[which].marks.items[index].name;
            *name = spr_map_get(&owners, *name) == 3 ? *name : 0;
        }
    }
}

/* The key of a line, or 0 if nothing is to be paired with it at this likeness. */
static uint64_t line_key(spr_side *side, uint32_t line, likeness level, bool is_in_body)
{
    uint32_t id = decode_line(side, line);
    const spr_listing *listing = &side->listing;
    spr_id_marks marks = id ? *marks_of(side, id) : (spr_id_marks){0};
    uint64_t key = spr_hash_mix(level, marks.name);
    if (level == LIKE_IN_USES) {
        return spr_hash_mix(key, marks.uses) | 1;
    }
    if (level != LIKE_IN_NAME) {
        key = spr_hash_mix(key, level == LIKE_EXACTLY ? marks.details : 0);
        return spr_hash_mix(key, hash_fields(side, 0)) | 1;
    }
    if (!marks.name && !is_in_body) {
        return 0;
    }
    if (!marks.name && listing->result_at == 2) {
        key = spr_hash_mix(key, marks_of(side, listing->words[1])->identity);
    }
    return spr_hash_mix(key, listing->opcode) | 1;
}

static void pair_lines(matcher *self, uint32_t old_line, uint32_t new_line)
{
    self->sides[0].lines.items[old_line].partner = new_line + 1;
    self->sides[1].lines.items[new_line].partner = old_line + 1;
}

/* From now on, the line's result tells its users apart. */
static void identify_result(spr_side *side, uint32_t line, uint64_t identity)
{
    uint32_t id = decode_line(side, line);
    if (id) {
        marks_of(side, id)->identity = spr_hash_mix(identity, 1);
    }
}

static void offer_old_line(matcher *self, uint64_t key, uint32_t line)
{
    /* Links form a ring, and the map holds the last, so that lines are taken in their order. */
    uint32_t *last = spr_map_slot(self->pool, &self->first_lines, key);
    uint32_t link = self->links.count;
    uint32_t first = *last ? self->links.items[*last + 1] : link;
    spr_words_append(self->pool, &self->links, (uint32_t[]){line, first}, 2);
    self->links.items[(*last ? *last : link) + 1] = link;
    *last = link;
}

/* The first old line with this key that has no partner, plus one; or 0. */
static uint32_t take_old_line(matcher *self, uint64_t key)
{
    uint32_t *last = spr_map_slot(self->pool, &self->first_lines, key);
    while (*last) {
        uint32_t first = self->links.items[*last + 1];
        uint32_t line = self->links.items[first];
        self->links.items[*last + 1] = self->links.items[first + 1];
        *last = first == *last ? 0 : *last;
        if (!self->sides[0].lines.items[line].partner) {
            return line + 1;
        }
    }
    return 0;
}

/* Pairs the lines outside functions that have results, or those that have none. The keys of both
 * sides are made in order, so an id that is defined further on is unknown to both. */
static void match_declarations(matcher *self, bool have_results)
{
    int first = have_results ? LIKE_IN_USES : LIKE_EXACTLY;
    int last = have_results ? LIKE_IN_NAME : LIKE_EXACTLY;
    for (int which = 0; which < 2; which++) {
        spr_side *side = &self->sides[which];
        for (uint32_t line = 0; line < side->lines.count;
             line += 1 + side->lines.items[line].body) {
            if ((decode_line(side, line) != 0) != have_results) {
                continue;
            }
            uint32_t partner = 0;
            for (int level = first; level <= last && !partner; level++) {
                uint64_t key = line_key(side, line, (likeness)level, false);
                if (key && which == 0) {
                    offer_old_line(self, key, line);
                } else if (key) {
                    partner = take_old_line(self, key);
                }
            }
            if (partner) {
                pair_lines(self, partner - 1, line);
            }
            identify_result(side, line, partner ? partner - 1 : spr_pair((uint32_t)which, line));
        }
    }
}

typedef struct line_range {
    uint32_t first, end;
} line_range;

static void align_lines(matcher *self, const line_range ranges[2], likeness level)
{
    spr_sequence sequences[2];
    if (ranges[0].first == ranges[0].end || ranges[1].first == ranges[1].end) {
        return;
    }
    for (int which = 0; which < 2; which++) {
        self->keys[which].count = 0;
        for (uint32_t line = ranges[which].first; line < ranges[which].end; line++) {
            uint64_t key = line_key(&self->sides[which], line, level, true);
            SPR_PUSH(self->pool, &self->keys[which], key);
        }
        sequences[which] = (spr_sequence){self->keys[which].items, self->keys[which].count};
    }
    uint32_t *partners = spr_pool_zeroed(self->pool, sequences[1].count, sizeof *partners);
    spr_align(self->pool, sequences[0], sequences[1], partners);
    for (uint32_t index = 0; index < sequences[1].count; index++) {
        if (partners[index]) {
            pair_lines(self, ranges[0].first + partners[index] - 1, ranges[1].first + index);
        }
    }
    spr_pool_free(self->pool, partners);
}

static void match_bodies(matcher *self, uint32_t old_function, uint32_t new_function)
{
    const spr_line *new_lines = self->sides[1].lines.items;
    const line_range bodies[2] = {
        {old_function + 1, old_function + 1 + self->sides[0].lines.items[old_function].body},
        {new_function + 1, new_function + 1 + new_lines[new_function].body}};
    align_lines(self, bodies, LIKE_BUT_FOR_DETAILS);
    line_range gaps[2] = {bodies[0], bodies[1]};
    for (uint32_t line = bodies[1].first; line <= bodies[1].end; line++) {
        uint32_t partner = line < bodies[1].end ? new_lines[line].partner : bodies[0].end + 1;
        if (partner) {
            gaps[0].end = partner - 1;
            gaps[1].end = line;
            align_lines(self, gaps, LIKE_IN_NAME);
            gaps[0].first = partner;
            gaps[1].first = line + 1;
        }
    }
    for (uint32_t line = bodies[0].first; line < bodies[0].end; line++) {
        identify_result(&self->sides[0], line, line);
    }
    for (uint32_t line = bodies[1].first; line < bodies[1].end; line++) {
        uint32_t partner = new_lines[line].partner;
        identify_result(&self->sides[1], line, partner ? partner - 1 : spr_pair(1, line));
    }
}

void spr_match_modules(spr_pool *pool, spr_binary before, spr_binary after, spr_side sides[2])
{
    matcher self = {pool, sides};
    spr_words_resize(pool, &self.links, 2); /* No link is 0. */
    for (int which = 0; which < 2; which++) {
        survey_side(pool, &sides[which], which ? after : before);
        hash_uses(&sides[which]);
    }
    forget_lone_names(pool, sides);
    match_declarations(&self, true);
    for (uint32_t line = 0; line < sides[1].lines.count; line++) {
        const spr_line *function = &sides[1].lines.items[line];
        if (function->body > 0 && function->partner) {
            match_bodies(&self, function->partner - 1, line);
        }
    }
    match_declarations(&self, false);
}

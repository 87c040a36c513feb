/* Names and decorations, which come before what they are of, and the names of symbols. */
#include "binary/read/reader.h"
#include "ir/decoration.h"
#include "ir/record.h"
#include "spelling/spell.h"

SPR_INLINE void link_note(spr_reader *reader, uint32_t id, uint32_t at, spr_note_link link)
{
    uint32_t slot = spr_slot_of(reader, id, at);
    link.previous = spr_table_get(&reader->notes, slot);
    SPR_PUSH(reader->pool, &reader->note_links, link);
    spr_table_set(reader->pool, &reader->notes, slot, reader->note_links.count);
}

/* Pushes the links of an id in the order of the binary, and returns where they start. */
static uint32_t push_links(spr_reader *reader, uint32_t id, uint32_t at)
{
    uint32_t base = reader->stack.count;
    uint32_t link = spr_entry_for_id(reader, &reader->notes, id, at);
    for (; link; link = reader->note_links.items[link - 1].previous) {
        spr_words_push(reader->pool, &reader->stack, link - 1);
    }
    for (uint32_t low = base, high = reader->stack.count; low + 1 < high; low++) {
        uint32_t swapped = reader->stack.items[--high];
        reader->stack.items[high] = reader->stack.items[low];
        reader->stack.items[low] = swapped;
    }
    return base;
}

static void apply_group(spr_reader *reader, spr_encoded *encoded)
{
    enum {
        MOST_GROUP_NOTES = 1 << 24
    };
    uint32_t group = spr_take_word(reader, encoded);
    if (spr_known_ref(reader, group, encoded->at) != SPR_UNIT) {
        spr_read_fail(reader, encoded->at, "needs a decoration group where it has %%%u",
                      (unsigned)group);
    }
    uint32_t base = push_links(reader, group, encoded->at);
    while (encoded->next < encoded->end) {
        uint32_t target = spr_take_word(reader, encoded);
        uint32_t member = encoded->opcode == SPR_OP_GroupDecorate ? SPR_NO_MEMBER
                                                                  : spr_take_word(reader, encoded);
        if (spr_known_ref(reader, target, encoded->at) == SPR_UNIT ||
            reader->note_links.count > MOST_GROUP_NOTES) {
            spr_read_fail(reader, encoded->at,
                          "decorates a group, or gives more than %d decorations", MOST_GROUP_NOTES);
        }
        for (uint32_t index = base; index < reader->stack.count; index++) {
            uint32_t at = reader->note_links.items[reader->stack.items[index]].at;
            if (spr_section_of(spr_opcode_at(reader, at)) == SPR_SECTION_ANNOTATIONS) {
                link_note(reader, target, encoded->at,
                          (spr_note_link){.at = at, .member = member, .is_from_group = true});
            }
        }
        spr_push_pair(reader->pool, &reader->annotated, target, encoded->at);
        *spr_map_slot(reader->pool, &reader->applied_groups, group) = true;
    }
    reader->stack.count = base;
}

static bool is_about_group(unsigned opcode)
{
    return opcode >= SPR_OP_DecorationGroup && opcode <= SPR_OP_GroupMemberDecorate;
}

SPR_RARE static void record_group_instruction(spr_reader *reader, uint32_t at)
{
    spr_encoded encoded = spr_decode(reader, at);
    if (encoded.opcode == SPR_OP_DecorationGroup) {
        spr_expect_end(reader, &encoded);
        spr_bind_id(reader, encoded.id, at, SPR_UNIT);
        spr_words_push(reader->pool, &reader->groups, at);
    } else {
        apply_group(reader, &encoded);
    }
}

uint32_t spr_record_annotations(spr_reader *reader, uint32_t at, spr_section section)
{
    for (; at < reader->word_count; reader->note_count++) {
        uint32_t end = at + spr_checked_length(reader, at);
        spr_encoded note = {spr_opcode_at(reader, at), at, at + 1, end};
        if (spr_section_of(note.opcode) != section) {
            break;
        }
        if (SPR_UNLIKELY(is_about_group(note.opcode))) {
            record_group_instruction(reader, at);
        } else {
            link_note(reader, spr_take_word(reader, &note), at,
                      (spr_note_link){.at = at, .member = SPR_NO_MEMBER});
        }
        at = end;
    }
    return at;
}

/* `first` is the place of the decoration's first parameter. */
static void expect_earlier_parameters(spr_reader *reader, uint32_t id, uint32_t at, uint32_t first)
{
    uint32_t target = spr_definition_place(reader, id, at);
    if (!target && spr_known_ref(reader, id, at) == SPR_UNIT) {
        spr_read_fail(reader, at, "cannot decorate a group");
    }
    if (reader->options.allows_late_counters &&
        reader->words[first - 1] == SPR_Decoration_CounterBuffer) {
        return;
    }
    for (uint32_t place = first; target && place < spr_after(reader, at); place++) {
        if (spr_definition_place(reader, reader->words[place], at) >= target) {
            spr_read_fail(reader, at, "needs %%%u to be defined before its target",
                          (unsigned)reader->words[place]);
        }
    }
}

SPR_INLINE void check_target(spr_reader *reader, uint32_t id, uint32_t at)
{
    spr_ref target = spr_known_ref(reader, id, at);
    if (!target) {
        spr_read_fail(reader, at, "is of %%%u, which nothing defines", (unsigned)id);
    }
    unsigned opcode = spr_opcode_at(reader, at);
    if (opcode == SPR_OP_TypeForwardPointer && !spr_type_is_pointer(reader->context, target)) {
        spr_read_fail(reader, at, "announces a pointer that %%%u turns out not to be",
                      (unsigned)id);
    }
    if (opcode == SPR_OP_DecorateId || opcode == SPR_OP_MemberDecorateIdEXT) {
        expect_earlier_parameters(reader, id, at, at + (opcode == SPR_OP_DecorateId ? 3 : 4));
    }
    bool is_for_member = opcode == SPR_OP_MemberName || opcode == SPR_OP_MemberDecorate ||
                         opcode == SPR_OP_GroupMemberDecorate;
    if (is_for_member && spr_kind_of(reader->context, target) != SPR_OP_TypeStruct) {
        spr_read_fail(reader, at, "is of a member, but %%%u is no struct", (unsigned)id);
    }
}

void spr_check_annotation_targets(spr_reader *reader)
{
    for (uint32_t index = 0; index < reader->annotated.count; index += 2) {
        check_target(reader, reader->annotated.items[index], reader->annotated.items[index + 1]);
    }
    for (uint32_t index = 0; index < reader->note_links.count; index++) {
        const spr_note_link *link = &reader->note_links.items[index];
        if (!link->is_from_group) {
            check_target(reader, reader->words[link->at + 1], link->at);
        }
    }
}

static bool is_of_member(const spr_encoded *note)
{
    return spr_operand_rules[spr_instructions[note->opcode].operands + 1].kind ==
           SPR_KIND_LiteralInteger;
}

/* Moves past the target and the member, and returns the member. */
static uint32_t take_note_member(spr_reader *reader, spr_encoded *note)
{
    spr_take_word(reader, note);
    if (!is_of_member(note)) {
        return SPR_NO_MEMBER;
    }
    uint32_t member = spr_take_word(reader, note);
    return member - (member == SPR_NO_MEMBER);
}

/* Those after the target and the member. */
static void push_note_operands(spr_reader *reader, spr_encoded *note)
{
    uint16_t rules = spr_instructions[note->opcode].operands + 1 + is_of_member(note);
    reader->may_look_ahead++;
    spr_push_operands(reader, note, rules, SPR_USE_GLOBAL);
    reader->may_look_ahead--;
}

static void check_decorating_opcode(spr_reader *reader, const spr_encoded *note,
                                    uint32_t decoration)
{
    bool gives_ids =
        note->opcode == SPR_OP_DecorateId || note->opcode == SPR_OP_MemberDecorateIdEXT;
    if (gives_ids != spr_decoration_takes_ids(decoration)) {
        spr_read_fail(reader, note->at, "is the wrong instruction for %s, which takes %s",
                      spr_enumerant_string(SPR_KIND_Decoration, decoration),
                      gives_ids ? "no id" : "ids");
    }
    bool gives_strings =
        note->opcode == SPR_OP_DecorateString || note->opcode == SPR_OP_MemberDecorateString;
    uint16_t parameters = spr_enumerant_by_value(SPR_KIND_Decoration, decoration)->parameters;
    if (gives_strings && spr_operand_rules[parameters].kind != SPR_KIND_LiteralString) {
        spr_read_fail(reader, note->at, "is the wrong instruction for %s, which takes no string",
                      spr_enumerant_string(SPR_KIND_Decoration, decoration));
    }
}

/* Each repeat makes a new list of all those before it. */
static void check_repeats(spr_reader *reader, const spr_encoded *note, spr_node attributes,
                          uint32_t decoration)
{
    enum {
        MOST_REPEATS = 255
    };
    spr_ref given = spr_dictionary_get(reader->context, attributes, SPR_LITERAL(decoration));
    if (spr_kind_of(reader->context, given) == SPR_NODE_ARRAY &&
        spr_node_operands(reader->context, given).count >= MOST_REPEATS) {
        spr_read_fail(reader, note->at, "gives one target %s more than %d times",
                      spr_enumerant_string(SPR_KIND_Decoration, decoration), MOST_REPEATS);
    }
}

static spr_node with_decoration(spr_reader *reader, const spr_encoded *note, spr_node attributes,
                                spr_refs operands, bool is_member)
{
    sprig_context *context = reader->context;
    spr_ref key = operands.items[0];
    uint32_t decoration = spr_literal_value(context, key);
    check_decorating_opcode(reader, note, decoration);
    check_repeats(reader, note, attributes, decoration);
    attributes = spr_decorate(context, attributes, decoration, spr_refs_after(operands, 1));
    if (decoration != SPR_Decoration_BuiltIn || !is_member || !reader->options.is_for_mlir) {
        return attributes;
    }
    return spr_dictionary_with(context, attributes, key,
                               spr_i32(context, spr_literal_value(context, operands.items[1])));
}

/* All that a decoration with at most one small number says, in a word; 0 for any other. */
static uint32_t summarize_note(const spr_reader *reader, const spr_encoded *note)
{
    enum {
        DECORATION_BITS = 13
    };
    const uint32_t *words = reader->words + note->next;
    uint32_t count = note->end - note->next;
    bool is_simple = (note->opcode == SPR_OP_Decorate || note->opcode == SPR_OP_MemberDecorate) &&
                     !reader->options.is_for_mlir &&
                     (count == 1 || (count == 2 && words[1] <= UINT16_MAX)) &&
                     words[0] < 1U << DECORATION_BITS;
    return is_simple ? (count == 2 ? words[1] + 2 : 1) << DECORATION_BITS | words[0] : 0;
}

/* Most targets get the same few decorations, in the same order. */
static spr_node decorate_by_note(spr_reader *reader, spr_encoded *note, spr_node attributes,
                                 bool is_member)
{
    uint32_t summary = summarize_note(reader, note);
    uint64_t key = spr_pair(attributes, summary);
    spr_node known = summary ? spr_map_get(&reader->decorated, key) : 0;
    if (known) {
        return known;
    }
    uint32_t base = reader->stack.count;
    push_note_operands(reader, note);
    attributes =
        with_decoration(reader, note, attributes, spr_pushed_from(reader, base), is_member);
    reader->stack.count = base;
    if (summary) {
        *spr_map_slot(reader->pool, &reader->decorated, key) = attributes;
    }
    return attributes;
}

/* A repeat says nothing new, but where it is a fault the validator must see it. */
static spr_node with_repeat(sprig_context *context, spr_node attributes, uint32_t decoration)
{
    spr_ref key = SPR_LITERAL(decoration);
    spr_ref value = spr_dictionary_get(context, attributes, key);
    return spr_dictionary_with(context, attributes, key,
                               spr_array(context, 0, SPR_REFS(value, value)));
}

/* Names that a later one follows, each paired with its member. */
typedef SPR_ARRAY(uint64_t) displaced_names;

static void keep_displaced_names(spr_reader *reader, displaced_names *displaced, spr_notes *notes,
                                 spr_words *members)
{
    const uint64_t *pairs = displaced->items;
    uint32_t base = reader->stack.count;
    spr_sort_keys(displaced->items, displaced->count);
    for (uint32_t index = 0; index < displaced->count; index++) {
        uint32_t member = (uint32_t)(pairs[index] >> 32);
        if (index == 0 || pairs[index] != pairs[index - 1]) {
            spr_words_push(reader->pool, &reader->stack, (spr_node)pairs[index]);
        }
        if (index + 1 < displaced->count && pairs[index + 1] >> 32 == member) {
            continue;
        }
        spr_node names = spr_array(reader->context, 0, spr_pushed_from(reader, base));
        reader->stack.count = base;
        if (member == SPR_NO_MEMBER) {
            notes->other_names = names;
        } else {
            members->items[member] = spr_dictionary_with(reader->context, members->items[member],
                                                         SPR_KEY_OTHER_NAMES, names);
        }
    }
    spr_pool_free(reader->pool, displaced->items);
}

/* An empty name is none. */
SPR_INLINE spr_node take_name(spr_reader *reader, spr_encoded *note)
{
    spr_node name = spr_take_string(reader, note);
    spr_expect_end(reader, note);
    return spr_string_text(reader->context, name).length > 0 ? name : 0;
}

/* The names of the members follow their dictionaries in `members`, past its count. Without their
 * names, the members of different structs are mostly decorated alike. */
static void apply_note(spr_reader *reader, spr_note_link link, spr_notes *notes, spr_words *members,
                       displaced_names *displaced)
{
    sprig_context *context = reader->context;
    spr_encoded note = {spr_opcode_at(reader, link.at), link.at, link.at + 1,
                        spr_after(reader, link.at)};
    uint32_t member = take_note_member(reader, &note);
    member = link.member == SPR_NO_MEMBER ? member : link.member;
    if (member != SPR_NO_MEMBER && member >= members->count) {
        spr_read_fail(reader, link.at, "is of member %u, which its target lacks", (unsigned)member);
    }
    spr_node *attributes = member == SPR_NO_MEMBER ? &notes->attributes : &members->items[member];
    if (spr_section_of(note.opcode) == SPR_SECTION_ANNOTATIONS) {
        spr_node before = *attributes;
        uint32_t decoration = note.next < note.end ? reader->words[note.next] : 0;
        *attributes = decorate_by_note(reader, &note, before, member != SPR_NO_MEMBER);
        notes->is_in_group |= link.is_from_group;
        if (*attributes == before && !notes->is_in_group && !reader->options.is_for_mlir &&
            !spr_decoration_may_repeat(decoration)) {
            *attributes = with_repeat(context, before, decoration);
        }
        return;
    }
    spr_node name = take_name(reader, &note);
    if (!name) {
        return;
    }
    spr_node *known = member == SPR_NO_MEMBER ? &notes->name : attributes + members->count;
    if (*known && *known != name && !reader->options.strips_debug && !reader->options.is_for_mlir) {
        SPR_PUSH(reader->pool, displaced, spr_pair(member, *known));
    }
    *known = name;
}

spr_notes spr_notes_of(spr_reader *reader, uint32_t id, uint32_t at, uint32_t member_count)
{
    spr_notes notes = {0};
    if (!spr_has_notes(reader, id, at)) {
        return notes;
    }
    displaced_names displaced = {0};
    spr_words members = {0};
    if (member_count > 0) {
        spr_words_resize(reader->pool, &members, 2 * member_count);
        members.count = member_count;
    }
    uint32_t base = push_links(reader, id, at);
    for (uint32_t index = base; index < reader->stack.count; index++) {
        apply_note(reader, reader->note_links.items[reader->stack.items[index]], &notes, &members,
                   &displaced);
    }
    reader->stack.count = base;
    for (uint32_t index = 0; index < member_count && !reader->options.strips_debug; index++) {
        members.items[index] =
            spr_dictionary_with(reader->context, members.items[index], SPR_KEY_NAME,
                                members.items[member_count + index]);
    }
    if (displaced.count > 0) {
        keep_displaced_names(reader, &displaced, &notes, &members);
    }
    if (member_count > 0) {
        notes.attributes =
            spr_struct_attributes(reader->context, notes.attributes, SPR_REFS_OF(&members));
        spr_pool_free(reader->pool, members.items);
    }
    /* MLIR names its symbols and structs after the debug names, whatever else it drops. */
    notes.name = reader->options.strips_debug && !reader->options.is_for_mlir ? 0 : notes.name;
    return notes;
}

void spr_keep_notes_as_ops(spr_reader *reader, uint32_t id, uint32_t at, spr_ref target)
{
    uint32_t links = push_links(reader, id, at);
    for (uint32_t index = links, end = reader->stack.count; index < end; index++) {
        spr_note_link link = reader->note_links.items[reader->stack.items[index]];
        spr_encoded note = spr_decode(reader, link.at);
        spr_words_push(reader->pool, &reader->stack, spr_mention(reader, target));
        if (take_note_member(reader, &note) != SPR_NO_MEMBER || link.member != SPR_NO_MEMBER) {
            spr_read_fail(reader, link.at, "is of a member, but %%%u is no struct", (unsigned)id);
        }
        push_note_operands(reader, &note);
        if (note.opcode != SPR_OP_Name) {
            check_decorating_opcode(
                reader, &note, spr_literal_value(reader->context, reader->stack.items[end + 1]));
        }
        if (note.opcode != SPR_OP_Name || !reader->options.strips_debug) {
            reader->globals.position = spr_word_position(reader, link.at);
            spr_build(&reader->globals, note.opcode, 0, spr_pushed_from(reader, end));
        }
        reader->stack.count = end;
    }
    reader->stack.count = links;
}

/* A symbol with no debug name is called after whatever else is known of it. */
static spr_text telling_name(spr_reader *reader, spr_op op, uint32_t id)
{
    enum {
        LONGEST_HINT = 64 /* Any number of variables may have one type. */
    };
    const sprig_context *context = reader->context;
    spr_node linkage = spr_attribute(context, op, SPR_DECORATION_KEY(LinkageAttributes));
    spr_node name = spr_map_get(&reader->entry_names, id);
    spr_text text = spr_string_text(context, name ? name : spr_record_field(context, linkage, 0));
    if (text.length > 0) {
        return text;
    }
    name = spr_attribute(context, op, SPR_DECORATION_KEY(BuiltIn));
    if (!name && spr_opcode(context, op) == SPR_OP_GLOBAL_VARIABLE) {
        name = spr_type_debug_name(context, spr_type_pointee(context, spr_op_type(context, op)));
    }
    text = spr_string_text(context, name);
    if (text.length == 0 && spr_opcode_is_debug_info(spr_opcode(context, op))) {
        text = spr_string_text(context, spr_node_operand(context, spr_operand(context, op, 0), 0));
        spr_text kind = spr_name_text(spr_instructions[spr_opcode(context, op)].khronos_name);
        text = spr_is_bare_word(text) ? text : spr_text_after(kind, strlen("Debug"));
    }
    reader->text.length = 0;
    spr_put(&reader->text, SPR_MADE_UP_PREFIX);
    if (text.length > 0) {
        spr_put_text(
            &reader->text,
            (spr_text){text.bytes, text.length < LONGEST_HINT ? text.length : LONGEST_HINT});
    } else {
        spr_put_unsigned(&reader->text, id);
    }
    return spr_buffer_text(&reader->text);
}

static void add_attributes(sprig_context *context, spr_op op, spr_node attributes)
{
    spr_ref forward = spr_attribute(context, op, SPR_KEY_FORWARD_REFERENCES);
    spr_op_at(context, op)->attributes =
        spr_dictionary_with(context, attributes, SPR_KEY_FORWARD_REFERENCES, forward);
}

/* The one name of an id that has no other note, or 0. Most values with notes are such. */
static spr_node sole_name(spr_reader *reader, uint32_t id, uint32_t at)
{
    spr_note_link link =
        reader->note_links.items[spr_entry_for_id(reader, &reader->notes, id, at) - 1];
    if (link.previous || spr_opcode_at(reader, link.at) != SPR_OP_Name) {
        return 0;
    }
    spr_encoded note = {SPR_OP_Name, link.at, link.at + 2, spr_after(reader, link.at)};
    return take_name(reader, &note);
}

void spr_annotate_value(spr_reader *reader, spr_op op, uint32_t id, uint32_t at, spr_node line)
{
    sprig_context *context = reader->context;
    spr_node name = sole_name(reader, id, at);
    if (!name) {
        spr_notes notes = spr_notes_of(reader, id, at, 0);
        add_attributes(context, op, notes.attributes);
        line = spr_with_other_names(context, line, notes.other_names);
        name = notes.name;
    }
    spr_set_debug_location(context, op,
                           spr_location_of(context, reader->options.strips_debug ? 0 : name, line));
}

void spr_name_symbol(spr_reader *reader, spr_op op, const spr_encoded *encoded)
{
    sprig_context *context = reader->context;
    spr_notes notes = spr_notes_of(reader, encoded->id, encoded->at, 0);
    add_attributes(context, op, notes.attributes);
    spr_node wanted =
        notes.name ? notes.name : spr_string(context, telling_name(reader, op, encoded->id));
    spr_set_attribute(context, op, SPR_KEY_SYMBOL_NAME,
                      spr_unique_name(&reader->symbol_names, wanted));
    spr_set_debug_location(context, op,
                           spr_with_other_names(context, reader->line, notes.other_names));
    spr_set_debug_name(context, op, notes.name);
}

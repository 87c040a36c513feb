/* Changing ops that exist. */
#include "api/build/builder.h"
#include "ir/clone.h"
#include "ir/debug.h"
#include "ir/walk.h"

/* Also notes that the op's root is being edited. */
static spr_place place_of(sprig_builder *builder, spr_op op)
{
    spr_op parent = spr_parent(builder->context, op);
    return spr_place_at(builder, parent, parent ? 0 : op);
}

static spr_op given_target(sprig_builder *builder, const char *action, sprig_value target)
{
    spr_op op = sprig_value_op(builder->context, target).index;
    if (!op) {
        return spr_misuse(builder, action, "it must be a result, a symbol or a block");
    }
    place_of(builder, op);
    return op;
}

SPR_RARE static bool name_target(sprig_builder *builder, sprig_value target, const char *name)
{
    sprig_context *context = builder->context;
    spr_op op = given_target(builder, "name a value", target);
    if (op) {
        spr_set_debug_name(context, op, name ? spr_string(context, spr_text_of(name)) : 0);
    }
    return op;
}

void sprig_set_name(sprig_builder *builder, sprig_value target, const char *name)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, name_target(builder, target, name));
}

SPR_RARE static bool decorate_target(sprig_builder *builder, sprig_value target,
                                     uint32_t decoration, sprig_values values, sprig_words words)
{
    const char *action = "decorate a value";
    sprig_context *context = builder->context;
    spr_op op = given_target(builder, action, target);
    builder->operands.count = 0;
    if (!op || !spr_take_values(builder, action, values) ||
        !spr_take_words(builder, action, words)) {
        return false;
    }
    spr_node attributes = spr_with_decoration(builder, spr_attributes(context, op), decoration);
    if (attributes) {
        spr_op_at(context, op)->attributes = attributes;
    }
    return attributes;
}

void sprig_decorate(sprig_builder *builder, sprig_value target, sprig_Decoration decoration,
                    sprig_words parameters)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING,
              decorate_target(builder, target, decoration, SPRIG_NO_VALUES, parameters));
}

void sprig_decorate_with(sprig_builder *builder, sprig_value target, sprig_Decoration decoration,
                         sprig_values parameters)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING,
              decorate_target(builder, target, decoration, parameters, SPRIG_NO_WORDS));
}

SPR_RARE static bool undecorate_target(sprig_builder *builder, sprig_value target,
                                       uint32_t decoration)
{
    spr_op op = given_target(builder, "remove a decoration", target);
    if (op && spr_enum_is_known(SPR_KIND_Decoration, decoration)) {
        spr_set_attribute(builder->context, op, SPR_LITERAL(decoration), 0);
    }
    return op;
}

void sprig_undecorate(sprig_builder *builder, sprig_value target, sprig_Decoration decoration)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, undecorate_target(builder, target, decoration));
}

/* `value` as an operand of the same sort as `old`, which `op` has or is. */
static spr_ref like_operand(sprig_builder *builder, const char *action, spr_op op, spr_ref old,
                            sprig_value value)
{
    sprig_context *context = builder->context;
    spr_place outer = builder->place;
    builder->place = spr_place_at(builder, spr_parent(context, op), op);
    spr_ref ref = spr_given_ref(builder, action, value);
    ref = spr_is_value(old) ? spr_materialize(builder, ref) : ref;
    builder->place = outer;
    sprig_value_kind kind = sprig_value_kind_of(context, (sprig_value){old});
    bool is_alike =
        kind == sprig_value_kind_of(context, (sprig_value){ref}) &&
        (kind != SPRIG_VALUE_STRING || spr_kind_of(context, old) == spr_kind_of(context, ref));
    return is_alike && kind != SPRIG_VALUE_OTHER
               ? ref
               : spr_misuse(builder, action, "the new value is of another kind than the old");
}

SPR_RARE static bool change_operand(sprig_builder *builder, sprig_op given, size_t index,
                                    sprig_value value)
{
    const char *action = "set an operand";
    sprig_context *context = builder->context;
    spr_op op = spr_given_op(builder, action, given);
    if (index >= spr_operands(context, op).count) {
        return spr_misuse(builder, action, "the op has no operand #%llu",
                          (unsigned long long)index);
    }
    spr_ref ref =
        like_operand(builder, action, op, spr_operand(context, op, (uint32_t)index), value);
    if (ref && index == 0 && spr_opcode(context, op) == SPR_OP_SpecConstantOp) {
        ref = SPR_LITERAL(spr_instruction_of(spr_literal_value(context, ref)));
    }
    if (ref) {
        spr_set_operand(context, op, (uint32_t)index, ref);
    }
    return ref;
}

void sprig_set_operand(sprig_builder *builder, sprig_op op, size_t index, sprig_value value)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, change_operand(builder, op, index, value));
}

/* An op that may be taken from where it stands. */
static spr_op given_loose_op(sprig_builder *builder, const char *action, sprig_op given)
{
    sprig_context *context = builder->context;
    spr_op op = spr_given_op(builder, action, given);
    unsigned opcode = spr_opcode(context, op);
    bool is_structure =
        spr_op_has(context, op, SPR_HAS_CHILDREN | SPR_IS_TERMINATOR) || opcode == SPR_OP_ARGUMENT;
    if (is_structure && builder->frames.count > 0) {
        return spr_misuse(builder, action, "control flow cannot change while a construct is open");
    }
    bool is_first_block = opcode == SPR_OP_Label && !spr_previous(context, op);
    if (is_first_block || opcode == SPR_OP_REGION ||
        spr_opcode(context, spr_owner(context, op)) == SPR_OP_FOREIGN_TEXT) {
        return spr_misuse(builder, action, "its parent cannot do without it");
    }
    if (op) {
        place_of(builder, op);
    }
    return op;
}

/* Keeps the builder's place when the op that marks it goes. */
static void step_past(sprig_builder *builder, spr_op op)
{
    if (builder->place.before == op) {
        builder->place.before = spr_next(builder->context, op);
    }
}

/* The next of the RESULT ops that go where their owner goes, or 0. */
static spr_op following_result(const sprig_context *context, spr_op op)
{
    spr_op next = spr_next(context, op);
    return spr_opcode(context, next) == SPR_OP_RESULT ? next : 0;
}

SPR_RARE static bool replace_op(sprig_builder *builder, sprig_op given, sprig_value value)
{
    const char *action = "replace an op";
    sprig_context *context = builder->context;
    spr_op op = given_loose_op(builder, action, given);
    spr_ref old = op ? spr_ref_of_op(context, op) : 0;
    if (!old) {
        return spr_misuse(builder, action, "it has no result");
    }
    spr_ref ref = like_operand(builder, action, op, old, value);
    if (!ref || ref == old) {
        return ref;
    }
    if (spr_type_of(context, ref) != spr_type_of(context, old)) {
        return spr_misuse(builder, action, "it gives %s, but the value is %s",
                          spr_quote(context, spr_type_of(context, old)),
                          spr_quote(context, spr_type_of(context, ref)));
    }
    step_past(builder, op);
    spr_replace(context, op, ref);
    return true;
}

void sprig_replace(sprig_builder *builder, sprig_op op, sprig_value value)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, replace_op(builder, op, value));
}

void sprig_replace_uses(sprig_builder *builder, const sprig_uses *uses, sprig_op op,
                        sprig_value value, sprig_op except)
{
    for (sprig_use use = sprig_use_first(uses, op); builder && use.user.index;
         use = sprig_use_next(uses, use)) {
        bool is_current = sprig_value_op(builder->context,
                                         sprig_op_operand(builder->context, use.user, use.operand))
                              .index == op.index;
        if (is_current && use.user.index != except.index) {
            sprig_set_operand(builder, use.user, use.operand, value);
        }
    }
}

SPR_RARE static bool erase_op(sprig_builder *builder, sprig_op given)
{
    sprig_context *context = builder->context;
    spr_op op = given_loose_op(builder, "erase an op", given);
    bool has_results = spr_opcode(context, op) != SPR_OP_RESULT;
    while (op) {
        spr_op result = has_results ? following_result(context, op) : 0;
        step_past(builder, op);
        spr_erase(context, op);
        op = result;
    }
    return true;
}

void sprig_erase(sprig_builder *builder, sprig_op op)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, erase_op(builder, op));
}

/* How many regions deep the op goes; past any limit if it holds `place`. */
static uint32_t height_of(const sprig_context *context, spr_op op, spr_op place)
{
    uint32_t height = 0;
    uint32_t depth = 0;
    SPR_WALK (context, walk, op) {
        if (walk.op == place) {
            return SPR_DEPTH_LIMIT;
        }
        if (spr_opcode(context, walk.op) == SPR_OP_Label) {
            depth += !walk.is_leaving;
            height = depth > height ? depth : height;
            depth -= spr_walk_is_past(context, &walk);
        }
    }
    return height;
}

/* Whether `op`, or a copy of it, may go where the builder stands. */
static bool fits_place(sprig_builder *builder, const char *action, spr_op op)
{
    sprig_context *context = builder->context;
    if (!op || !spr_place_is_open(builder, action)) {
        return false;
    }
    const spr_place *place = &builder->place;
    unsigned opcode = spr_opcode(context, op);
    spr_place origin = place_of(builder, op);
    if (!origin.function || origin.module != place->module || opcode == SPR_OP_Label ||
        opcode == SPR_OP_ARGUMENT || opcode == SPR_OP_RESULT) {
        return spr_misuse(builder, action,
                          "it must be an instruction of a function of this module");
    }
    return place->depth + height_of(context, op, place->block) < SPR_DEPTH_LIMIT ||
           spr_misuse(builder, action, "it would hold itself, or nest too deeply");
}

/* Puts the ops in the builder's `operands` where it stands. */
static void insert_taken_ops(sprig_builder *builder)
{
    for (uint32_t index = 0; index < builder->operands.count; index++) {
        spr_unlink(builder->context, builder->operands.items[index]);
        spr_insert(builder->context, builder->place.block, builder->place.before,
                   builder->operands.items[index]);
    }
}

SPR_RARE static spr_op clone_op(sprig_builder *builder, sprig_op given)
{
    const char *action = "clone an op";
    sprig_context *context = builder->context;
    spr_op op = spr_given_op(builder, action, given);
    if (!fits_place(builder, action, op)) {
        return 0;
    }
    spr_cloner cloner = {context, spr_scratch_create(context)};
    builder->operands.count = 0;
    for (; op; op = following_result(context, op)) {
        spr_words_push(context->pool, &builder->operands, spr_clone(&cloner, op));
    }
    spr_clone_finish(&cloner);
    spr_pool_destroy(cloner.pool);
    insert_taken_ops(builder);
    return builder->operands.items[0];
}

sprig_op sprig_clone(sprig_builder *builder, sprig_op op)
{
    SPR_BUILD(builder, SPR_GIVE_OP, clone_op(builder, op));
}

SPR_RARE static bool move_op(sprig_builder *builder, sprig_op given)
{
    const char *action = "move an op";
    sprig_context *context = builder->context;
    spr_op op = given_loose_op(builder, action, given);
    if (!fits_place(builder, action, op)) {
        return false;
    }
    if (op == builder->place.before) {
        return true;
    }
    /* Its results are found first, since they may come to stand right after it again. */
    spr_words *moved = &builder->operands;
    moved->count = 0;
    for (; op; op = following_result(context, op)) {
        spr_words_push(context->pool, moved, op);
    }
    insert_taken_ops(builder);
    return true;
}

void sprig_move(sprig_builder *builder, sprig_op op)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, move_op(builder, op));
}

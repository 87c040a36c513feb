/* Building selections, switches and loops. */
#include "api/build/builder.h"

typedef enum frame_kind {
    FRAME_FUNCTION = 1 << 0,
    FRAME_IF = 1 << 1,
    FRAME_SWITCH = 1 << 2,
    FRAME_LOOP = 1 << 3,
    FRAME_CONSTRUCT = FRAME_IF | FRAME_SWITCH | FRAME_LOOP,
} frame_kind;

static frame_kind kind_of_frame(const sprig_context *context, const spr_frame *frame)
{
    if (!frame->merge) {
        return FRAME_FUNCTION;
    }
    if (frame->continue_block) {
        return FRAME_LOOP;
    }
    return spr_opcode(context, frame->branch) == SPR_OP_Switch ? FRAME_SWITCH : FRAME_IF;
}

/* The innermost frame that is of one of the kinds. Only `if` and `switch` are looked through. */
static spr_frame *find_frame(sprig_builder *builder, const char *action, unsigned kinds,
                             bool must_be_innermost, const char *wanted)
{
    for (uint32_t count = builder->frames.count; count > 0; count--) {
        spr_frame *frame = &builder->frames.items[count - 1];
        frame_kind kind = kind_of_frame(builder->context, frame);
        if (kind & kinds) {
            return frame;
        }
        if (must_be_innermost || kind == FRAME_FUNCTION) {
            break;
        }
    }
    spr_misuse(builder, action, "it must stand %sin %s", must_be_innermost ? "directly " : "",
               wanted);
    return NULL;
}

static bool has_ended(const sprig_builder *builder)
{
    const sprig_context *context = builder->context;
    return spr_op_has(context, spr_last_child(context, builder->place.block), SPR_IS_TERMINATOR);
}

static void enter_block(sprig_builder *builder, spr_op block, bool is_unreachable)
{
    builder->place.block = block;
    builder->place.before = 0;
    builder->place.is_unreachable = is_unreachable;
    builder->place.has_jumped = builder->place.follows_jump = false;
}

/* Ends the block at hand with a branch, unless it has ended. */
static void end_with_branch(sprig_builder *builder, spr_refs operands)
{
    if (builder->place.follows_jump && !has_ended(builder)) {
        spr_add_op(builder, SPR_OP_Unreachable, 0, SPR_NO_REFS);
    } else if (!has_ended(builder)) {
        spr_add_op(builder, SPR_OP_Branch, 0, operands);
    }
}

static void fall_into(sprig_builder *builder, spr_op block)
{
    end_with_branch(builder, SPR_REFS(spr_block_ref(block)));
}

static void note_exit(const sprig_builder *builder, spr_frame *frame, bool has_value)
{
    frame->is_merge_reached |= !builder->place.is_unreachable;
    frame->has_plain_exit |= !has_value && !builder->place.follows_jump;
}

static void fall_out(sprig_builder *builder, spr_frame *frame)
{
    if (has_ended(builder)) {
        return;
    }
    if (builder->place.is_unreachable) {
        spr_add_op(builder, SPR_OP_Unreachable, 0, SPR_NO_REFS);
        return;
    }
    note_exit(builder, frame, false);
    fall_into(builder, frame->merge);
}

static spr_op add_block_before(sprig_builder *builder, spr_op before)
{
    return spr_add_block(builder, spr_parent(builder->context, before), before, SPR_NO_REFS);
}

/* Leaves the builder in the construct's first block. */
static spr_frame *open_construct(sprig_builder *builder, const char *action, unsigned opcode)
{
    sprig_context *context = builder->context;
    if (builder->status != SPRIG_OK || !spr_place_is_open(builder, action)) {
        return NULL;
    }
    if (builder->place.depth > SPR_NESTING_LIMIT + 1) {
        spr_misuse(builder, action, "control flow may nest only %d deep", SPR_NESTING_LIMIT);
        return NULL;
    }
    spr_refs loop_operands = SPR_REFS(0, SPR_LITERAL(0));
    spr_frame frame = {.outer = builder->place, .first_case = builder->cases.count};
    frame.op = spr_add_op(builder, opcode, 0, spr_refs_after(loop_operands, opcode != SPR_OP_LOOP));
    frame.header = spr_add_block(builder, frame.op, 0, SPR_NO_REFS);
    frame.merge = spr_add_block(builder, frame.op, 0, SPR_NO_REFS);
    spr_append(context, frame.merge, spr_op_allocate(context, SPR_OP_MERGE));
    SPR_PUSH(context->pool, &builder->frames, frame);
    enter_block(builder, frame.header, builder->place.is_unreachable);
    builder->place.depth++;
    return &SPR_LAST(&builder->frames);
}

static spr_op given_scalar(sprig_builder *builder, const char *action, sprig_value given,
                           unsigned kind)
{
    sprig_context *context = builder->context;
    spr_op value = spr_place_is_open(builder, action) ? spr_given_value(builder, action, given) : 0;
    if (value && spr_kind_of(context, spr_op_type(context, value)) != kind) {
        return spr_misuse(builder, action, "it needs %s, but has %s",
                          kind == SPR_OP_TypeBool ? "a bool" : "an integer",
                          spr_quote(context, spr_op_type(context, value)));
    }
    return value;
}

static spr_op branch_on(sprig_builder *builder, spr_op condition, spr_op taken, spr_op other)
{
    return spr_add_op(builder, SPR_OP_BranchConditional, 0,
                      SPR_REFS(condition, spr_block_ref(taken), spr_block_ref(other)));
}

/* Selections */

SPR_RARE static bool open_if(sprig_builder *builder, sprig_value given)
{
    const char *action = "build an 'if'";
    spr_op condition = given_scalar(builder, action, given, SPR_OP_TypeBool);
    spr_frame *frame = open_construct(builder, action, SPR_OP_SELECTION);
    if (frame) {
        spr_op arm = add_block_before(builder, frame->merge);
        frame->branch = branch_on(builder, condition, arm, frame->merge);
        enter_block(builder, arm, frame->outer.is_unreachable);
    }
    return frame != NULL;
}

void sprig_build_if(sprig_builder *builder, sprig_value condition)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, open_if(builder, condition));
}

SPR_RARE static bool open_else(sprig_builder *builder)
{
    const char *action = "build an 'else'";
    spr_frame *frame = find_frame(builder, action, FRAME_IF, true, "an 'if'");
    if (!frame || frame->other_arm) {
        return spr_misuse(builder, action, "the 'if' has one already");
    }
    fall_out(builder, frame);
    frame->other_arm = add_block_before(builder, frame->merge);
    spr_set_operand(builder->context, frame->branch, SPR_IF_FALSE, spr_block_ref(frame->other_arm));
    enter_block(builder, frame->other_arm, frame->outer.is_unreachable);
    return true;
}

void sprig_build_else(sprig_builder *builder)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, open_else(builder));
}

SPR_RARE static bool open_switch(sprig_builder *builder, sprig_value given)
{
    const char *action = "build a 'switch'";
    spr_op selector = given_scalar(builder, action, given, SPR_OP_TypeInt);
    spr_frame *frame = open_construct(builder, action, SPR_OP_SELECTION);
    if (frame) {
        spr_refs start = SPR_REFS(selector, spr_block_ref(frame->merge));
        frame->branch = spr_add_op(builder, SPR_OP_Switch, 0, start);
        spr_words_append(builder->context->pool, &builder->cases, start.items, start.count);
    }
    return frame != NULL;
}

void sprig_build_switch(sprig_builder *builder, sprig_value selector)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, open_switch(builder, selector));
}

SPR_RARE static bool open_case(sprig_builder *builder, bool is_default, int64_t value)
{
    const char *action = is_default ? "build a 'default'" : "build a 'case'";
    sprig_context *context = builder->context;
    spr_frame *frame = find_frame(builder, action, FRAME_SWITCH, true, "a 'switch'");
    if (!frame || (is_default && frame->other_arm)) {
        return spr_misuse(builder, action, "the 'switch' has one already");
    }
    if (builder->place.block != frame->case_block || spr_first_child(context, frame->case_block)) {
        frame->case_block = add_block_before(builder, frame->merge);
        fall_into(builder, frame->case_block);
        enter_block(builder, frame->case_block, frame->outer.is_unreachable);
    }
    spr_ref target = spr_block_ref(frame->case_block);
    if (is_default) {
        frame->other_arm = frame->case_block;
        builder->cases.items[frame->first_case + 1] = target;
        return true;
    }
    spr_type type = spr_op_type(context, builder->cases.items[frame->first_case]);
    spr_words_push(context->pool, &builder->cases,
                   spr_fitting_integer(builder, action, type, value));
    spr_words_push(context->pool, &builder->cases, target);
    return true;
}

void sprig_build_case(sprig_builder *builder, int64_t value)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, open_case(builder, false, value));
}

void sprig_build_default(sprig_builder *builder)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, open_case(builder, true, 0));
}

static void close_selection(sprig_builder *builder, spr_frame *frame)
{
    fall_out(builder, frame);
    if (!frame->other_arm) {
        frame->is_merge_reached |= !frame->outer.is_unreachable;
        frame->has_plain_exit = true;
    }
    if (kind_of_frame(builder->context, frame) == FRAME_SWITCH) {
        spr_set_operands(builder->context, frame->branch,
                         spr_refs_after(SPR_REFS_OF(&builder->cases), frame->first_case));
        builder->cases.count = frame->first_case;
    }
}

/* Loops */

/* `first` is the value of a counted loop's index, or 0. Leaves the builder in the header. */
static spr_frame *open_loop_header(sprig_builder *builder, const char *action, spr_op first)
{
    sprig_context *context = builder->context;
    spr_frame *frame = open_construct(builder, action, SPR_OP_LOOP);
    if (!frame) {
        return NULL;
    }
    spr_type type = spr_op_type(context, first);
    frame->header = spr_add_block(builder, frame->op, frame->merge, (spr_refs){&type, first != 0});
    frame->index = spr_first_child(context, frame->header);
    frame->continue_block = add_block_before(builder, frame->merge);
    spr_ref entry[] = {spr_block_ref(frame->header), first};
    spr_add_op(builder, SPR_OP_Branch, 0, (spr_refs){entry, first ? 2 : 1});
    enter_block(builder, frame->header, frame->outer.is_unreachable);
    return frame;
}

SPR_RARE static bool open_loop(sprig_builder *builder)
{
    spr_frame *frame = open_loop_header(builder, "build a loop", 0);
    if (frame) {
        spr_op body = add_block_before(builder, frame->continue_block);
        fall_into(builder, body);
        enter_block(builder, body, frame->outer.is_unreachable);
    }
    return frame != NULL;
}

void sprig_build_loop(sprig_builder *builder)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, open_loop(builder));
}

static void leave_loop_unless(sprig_builder *builder, spr_frame *frame, spr_op condition)
{
    sprig_context *context = builder->context;
    spr_op block = builder->place.block;
    spr_op rest =
        spr_add_block(builder, spr_parent(context, block), spr_next(context, block), SPR_NO_REFS);
    if (builder->place.follows_jump) {
        fall_into(builder, rest);
    } else {
        branch_on(builder, condition, rest, frame->merge);
        note_exit(builder, frame, false);
    }
    builder->place.block = rest;
    builder->place.before = 0;
}

SPR_RARE static spr_op open_for(sprig_builder *builder, sprig_value given_first,
                                sprig_value given_limit, sprig_value given_step)
{
    const char *action = "build a 'for'";
    sprig_context *context = builder->context;
    spr_op first = given_scalar(builder, action, given_first, SPR_OP_TypeInt);
    spr_op limit = given_scalar(builder, action, given_limit, SPR_OP_TypeInt);
    spr_op step = given_scalar(builder, action, given_step, SPR_OP_TypeInt);
    spr_frame *frame = open_loop_header(builder, action, first);
    if (!frame) {
        return 0;
    }
    frame->step = step;
    bool is_signed = spr_type_signedness(context, spr_op_type(context, first)) == SPR_SIGNED;
    spr_op is_below = spr_add_op(builder, is_signed ? SPR_OP_SLessThan : SPR_OP_ULessThan,
                                 SPR_TYPE_BOOL, SPR_REFS(frame->index, limit));
    leave_loop_unless(builder, frame, is_below);
    return frame->index;
}

sprig_value sprig_build_for(sprig_builder *builder, sprig_value first, sprig_value limit,
                            sprig_value step)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE, open_for(builder, first, limit, step));
}

/* Appends `first` and the arguments of its block after it to the builder's `operands`. */
static void take_arguments(sprig_builder *builder, spr_op first)
{
    sprig_context *context = builder->context;
    for (spr_op op = first; spr_opcode(context, op) == SPR_OP_ARGUMENT;
         op = spr_next(context, op)) {
        spr_words_push(context->pool, &builder->operands, op);
    }
}

static spr_op add_argument_to(sprig_context *context, spr_op block, spr_type type)
{
    spr_builder at = {context, block, spr_first_instruction(context, block)};
    return spr_build(&at, SPR_OP_ARGUMENT, type, SPR_NO_REFS);
}

SPR_RARE static spr_op add_carried(sprig_builder *builder, sprig_value given)
{
    const char *action = "carry a value";
    sprig_context *context = builder->context;
    spr_frame *frame = find_frame(builder, action, FRAME_LOOP, true, "a loop");
    spr_op first = frame ? spr_given_value(builder, action, given) : 0;
    if (!first || frame->is_continued) {
        return spr_misuse(builder, action, "something continues the loop already");
    }
    spr_op entry = spr_last_child(context, spr_first_child(context, frame->op));
    spr_refs passed = spr_operands(context, entry);
    builder->operands.count = 0;
    spr_words_append(context->pool, &builder->operands, passed.items, passed.count);
    spr_words_push(context->pool, &builder->operands, first);
    spr_set_operands(context, entry, SPR_REFS_OF(&builder->operands));
    add_argument_to(context, frame->continue_block, spr_op_type(context, first));
    return add_argument_to(context, frame->header, spr_op_type(context, first));
}

sprig_value sprig_build_carried(sprig_builder *builder, sprig_value first)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE, add_carried(builder, first));
}

/* Ends the round. With no `values`, what is carried stays as it is. */
static void go_to_continue_block(sprig_builder *builder, spr_frame *frame, sprig_values values)
{
    const char *action = "start the next round";
    sprig_context *context = builder->context;
    spr_words *operands = &builder->operands;
    operands->count = 0;
    spr_words_push(context->pool, operands, spr_block_ref(frame->continue_block));
    take_arguments(builder, frame->index ? spr_next(context, frame->index)
                                         : spr_first_child(context, frame->header));
    if (values.count > 0 && (!values.items || values.count != operands->count - 1)) {
        spr_misuse(builder, action, "the loop carries %u values", (unsigned)operands->count - 1);
        return;
    }
    for (uint32_t index = 0; index < values.count; index++) {
        operands->items[1 + index] = spr_given_value(builder, action, values.items[index]);
    }
    frame->is_continued = true;
    end_with_branch(builder, SPR_REFS_OF(operands));
}

/* Only the back edge itself may leave a loop from its continuing part. `condition` may be 0. */
static void branch_back(sprig_builder *builder, spr_frame *frame, spr_op condition)
{
    sprig_context *context = builder->context;
    spr_words *operands = &builder->operands;
    operands->count = 0;
    spr_words_append(context->pool, operands, (spr_ref[]){condition, spr_block_ref(frame->header)},
                     2);
    if (frame->index) {
        spr_words_push(context->pool, operands,
                       spr_add_op(builder, SPR_OP_IAdd, spr_op_type(context, frame->index),
                                  SPR_REFS(frame->index, frame->step)));
    }
    take_arguments(builder, spr_first_child(context, frame->continue_block));
    if (condition) {
        spr_words_push(context->pool, operands, spr_block_ref(frame->merge));
        note_exit(builder, frame, false);
    }
    spr_add_op(builder, condition ? SPR_OP_BranchConditional : SPR_OP_Branch, 0,
               spr_refs_after(SPR_REFS_OF(operands), !condition));
}

SPR_RARE static bool add_while(sprig_builder *builder, sprig_value given)
{
    const char *action = "build a 'while'";
    spr_frame *frame = find_frame(builder, action, FRAME_LOOP, false, "a loop");
    spr_op condition = frame ? given_scalar(builder, action, given, SPR_OP_TypeBool) : 0;
    if (!condition) {
        return false;
    }
    if (!frame->is_continuing) {
        leave_loop_unless(builder, frame, condition);
    } else if (find_frame(builder, action, FRAME_LOOP, true, "the continuing part of its loop")) {
        branch_back(builder, frame, condition);
    }
    return true;
}

void sprig_build_while(sprig_builder *builder, sprig_value condition)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, add_while(builder, condition));
}

static void start_continuing(sprig_builder *builder, spr_frame *frame)
{
    go_to_continue_block(builder, frame, SPRIG_NO_VALUES);
    enter_block(builder, frame->continue_block, frame->outer.is_unreachable);
    frame->is_continuing = true;
}

SPR_RARE static bool open_continuing(sprig_builder *builder)
{
    const char *action = "build a loop's continuing part";
    spr_frame *frame = find_frame(builder, action, FRAME_LOOP, true, "a loop");
    if (!frame || frame->is_continuing) {
        return spr_misuse(builder, action, "the loop has one already");
    }
    start_continuing(builder, frame);
    return true;
}

void sprig_build_continuing(sprig_builder *builder)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, open_continuing(builder));
}

static void close_loop(sprig_builder *builder, spr_frame *frame)
{
    sprig_context *context = builder->context;
    if (!frame->is_continuing) {
        start_continuing(builder, frame);
    }
    if (!has_ended(builder)) {
        branch_back(builder, frame, 0);
    }
    if (spr_previous(context, frame->merge) != frame->continue_block) {
        spr_set_operand(context, frame->op, 0, spr_block_ref(frame->continue_block));
    }
}

/* Ways out */

static bool may_leave(sprig_builder *builder, const char *action, const spr_frame *frame)
{
    return frame && spr_place_is_open(builder, action) &&
           (!frame->is_continuing ||
            spr_misuse(builder, action, "only a 'while' may leave the continuing part of a loop"));
}

SPR_RARE static bool add_jump(sprig_builder *builder, bool is_break, sprig_values carried)
{
    const char *action = is_break ? "build a 'break'" : "build a 'continue'";
    spr_frame *frame = find_frame(builder, action, FRAME_LOOP | (is_break ? FRAME_SWITCH : 0),
                                  false, is_break ? "a loop or a 'switch'" : "a loop");
    if (!may_leave(builder, action, frame)) {
        return false;
    }
    if (is_break) {
        note_exit(builder, frame, false);
        fall_into(builder, frame->merge);
    } else {
        go_to_continue_block(builder, frame, carried);
    }
    builder->place.has_jumped = true;
    return true;
}

void sprig_build_break(sprig_builder *builder)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, add_jump(builder, true, SPRIG_NO_VALUES));
}

void sprig_build_continue(sprig_builder *builder)
{
    sprig_build_next(builder, SPRIG_NO_VALUES);
}

void sprig_build_next(sprig_builder *builder, sprig_values values)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, add_jump(builder, false, values));
}

/* The argument of the merge block, or 0 if nothing has been yielded. */
static spr_op yielded(const sprig_context *context, const spr_frame *frame)
{
    return spr_previous(context, spr_last_child(context, frame->merge));
}

SPR_RARE static bool add_yield(sprig_builder *builder, sprig_value given)
{
    const char *action = "yield a value";
    sprig_context *context = builder->context;
    spr_frame *frame = find_frame(builder, action, FRAME_CONSTRUCT, true, "a construct");
    spr_op value = may_leave(builder, action, frame) ? spr_given_value(builder, action, given) : 0;
    if (!value) {
        return false;
    }
    spr_type type = spr_op_type(context, value);
    if (!yielded(context, frame)) {
        spr_op argument = add_argument_to(context, frame->merge, type);
        spr_set_operands(context, spr_last_child(context, frame->merge), SPR_REFS(argument));
    }
    note_exit(builder, frame, true);
    end_with_branch(builder, SPR_REFS(spr_block_ref(frame->merge), value));
    builder->place.has_jumped = true;
    return true;
}

void sprig_build_yield(sprig_builder *builder, sprig_value value)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, add_yield(builder, value));
}

SPR_RARE static bool set_control(sprig_builder *builder, uint32_t mask, sprig_words parameters)
{
    const char *action = "set a control mask";
    sprig_context *context = builder->context;
    spr_frame *frame = find_frame(builder, action, FRAME_CONSTRUCT, true, "a construct");
    if (!frame) {
        return false;
    }
    /* A loop's operands start with its continue block. In the grammar, a merge block comes first.
     */
    uint32_t skipped = frame->continue_block != 0;
    unsigned merge = skipped ? SPR_OP_LoopMerge : SPR_OP_SelectionMerge;
    builder->operands.count = 0;
    spr_words_resize(context->pool, &builder->operands, skipped);
    if (!spr_take_words(builder, action, SPRIG_WORDS(mask)) ||
        !spr_take_words(builder, action, parameters) ||
        !spr_check_operands(builder, action, spr_instructions[merge].operands + 1 + skipped,
                            skipped)) {
        return false;
    }
    spr_set_operands(context, frame->op, SPR_REFS_OF(&builder->operands));
    return true;
}

void sprig_build_control(sprig_builder *builder, uint32_t mask, sprig_words parameters)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, set_control(builder, mask, parameters));
}

static void close_function(sprig_builder *builder, const spr_frame *frame)
{
    sprig_context *context = builder->context;
    spr_refs results = spr_function_type_results(context, spr_op_type(context, frame->op));
    if (has_ended(builder)) {
        return;
    }
    if (results.count > 0 && !builder->place.is_unreachable) {
        spr_misuse(builder, "end a function", "it must first return %s",
                   spr_quote(context, results.items[0]));
    }
    spr_add_op(builder, builder->place.is_unreachable ? SPR_OP_Unreachable : SPR_OP_Return, 0,
               SPR_NO_REFS);
}

SPR_RARE static spr_op close_frame(sprig_builder *builder)
{
    const char *action = "end a construct";
    sprig_context *context = builder->context;
    spr_frame *frame = find_frame(builder, action, ~0U, false, "a construct or a function");
    if (!frame) {
        return 0;
    }
    if (spr_parent(context, builder->place.block) != frame->op || builder->place.before) {
        return spr_misuse(builder, action,
                          "the builder must stand at the end of one of its blocks");
    }
    frame_kind kind = kind_of_frame(context, frame);
    if (kind == FRAME_FUNCTION) {
        close_function(builder, frame);
    } else {
        (kind == FRAME_LOOP ? close_loop : close_selection)(builder, frame);
        frame->outer.last_hoisted = builder->place.last_hoisted;
        frame->outer.is_unreachable = !frame->is_merge_reached;
    }
    builder->place = frame->outer;
    builder->frames.count--;
    spr_op value = yielded(context, frame);
    if (!value) {
        return 0;
    }
    if (frame->has_plain_exit) {
        return spr_misuse(builder, action,
                          "one way out of it yields a value, and another does not");
    }
    spr_builder after = {context, spr_parent(context, frame->op), spr_next(context, frame->op)};
    return spr_build(&after, SPR_OP_RESULT, spr_op_type(context, value), SPR_NO_REFS);
}

sprig_value sprig_build_end(sprig_builder *builder)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE, close_frame(builder));
}

SPR_RARE static spr_op add_own_block(sprig_builder *builder, sprig_types arguments)
{
    const char *action = "build a block";
    sprig_context *context = builder->context;
    spr_op block = builder->place.block;
    builder->operands.count = 0;
    if (!builder->place.function || !spr_parent(context, block)) {
        return spr_misuse(builder, action, "no function is open");
    }
    return spr_take_types(builder, action, arguments)
               ? spr_add_block(builder, spr_parent(context, block), spr_next(context, block),
                               SPR_REFS_OF(&builder->operands))
               : 0;
}

sprig_op sprig_build_block(sprig_builder *builder, sprig_types arguments)
{
    SPR_BUILD(builder, SPR_GIVE_OP, add_own_block(builder, arguments));
}

/* The walk: each op meets its rule once, and each value is held against the ops that use it.
 * The bodies of flat functions have a walk of their own, in flat.c. */
#include "verify/verify.h"

#include "structure/view.h"
#include "verify/flat.h"

enum {
    PATTERN_OPERAND_LIMIT = 4,
    MARKS_CLEARED_PER_STEP = 256, /* At once, in the time of one step of a walk. */
};

/* All that the verdict on an op depends on. Most ops of a module repeat an earlier one's. */
typedef struct op_pattern {
    uint64_t head;        /* The type, the operand count and the opcode. */
    uint64_t early, late; /* A word for each operand. */
    uint64_t setting;     /* The operands of the module. */
} op_pattern;

/* An op whose children are being walked. */
typedef struct open_holder {
    spr_op holder, block;
    spr_op inner;      /* The child with children of its own at which the walk has stopped, or 0. */
    bool is_straight;  /* Control can only leave the block at its end. */
    bool takes_bodies; /* In a module: the constants have been walked. */
    spr_op outer_module, outer_function;
    uint32_t first_use;
} open_holder;

typedef struct op_walk {
    spr_op_check check;
    spr_flat_walk flat;
    /* By op: whether it has been walked. By block: whether it dominates the op at hand. By function
     * or construct: whether the walk is in it. */
    bool *marks;
    spr_words open_uses; /* Pairs of a user and a value, which only the dominators can settle. */
    SPR_ARRAY(open_holder) holders;
    op_pattern *passed;
    unsigned pattern_shift;
    uint64_t setting;
    spr_node features_source;
    bool only_regions;
    spr_view view;
    spr_dominance dominance;
} op_walk;

bool spr_dominance_fault(sprig_context *context, spr_op user, spr_op value)
{
    if (spr_opcode(context, value) >= SPR_OP_UNDEFINED) {
        return spr_op_error(context, user, "uses a value that nothing defines");
    }
    spr_op_error(context, user, "uses a value that is not defined on every path to it");
    return spr_op_note(context, value, "the value is defined here");
}

static SPR_RARE bool postpone_use(op_walk *walk, spr_op user, spr_op value)
{
    sprig_context *context = walk->check.context;
    if (spr_opcode(context, value) >= SPR_OP_UNDEFINED) {
        return spr_dominance_fault(context, user, value);
    }
    unsigned source = spr_opcode(context, value);
    if (walk->only_regions && spr_opcode_is_instruction(source) &&
        !(spr_op_traits[source] & SPR_IS_CONSTANT) && source != SPR_OP_Undef &&
        !(spr_op_traits[source] & SPR_IS_VARIABLE) &&
        spr_parent(context, value) != spr_parent(context, user)) {
        return true; /* It keeps its place, so the flat module's turn will do. */
    }
    if (walk->check.function) {
        spr_words_push(walk->check.pool, &walk->open_uses, user);
        spr_words_push(walk->check.pool, &walk->open_uses, value);
    } else if (walk->check.is_strict && spr_enclosing(context, value, SPR_IS_FUNCTION) &&
               !spr_op_has(context, user, SPR_IN_MODULE)) {
        return spr_dominance_fault(context, user, value);
    }
    return true;
}

static bool settle_use(const op_walk *walk, spr_op user, spr_op value)
{
    sprig_context *context = walk->check.context;
    spr_op place = user;
    if (spr_opcode(context, spr_owner(context, user)) == SPR_OP_SPEC_OPERATION) {
        place = spr_owner(context, user);
    }
    uint32_t use_block = spr_view_block_of(&walk->view, place);
    uint32_t value_block = spr_view_block_of(&walk->view, value);
    if (!use_block) { /* In a foreign op, whose flow of control is not known. */
        return true;
    }
    bool comes_first =
        value_block && spr_view_rank_of(&walk->view, value) < spr_view_rank_of(&walk->view, place);
    if (use_block == value_block || !value_block) {
        return comes_first || spr_dominance_fault(context, user, value);
    }
    return !spr_is_reachable(&walk->dominance, use_block) ||
           spr_dominates(&walk->dominance, value_block, use_block) ||
           spr_dominance_fault(context, user, value);
}

static bool verify_successors(const spr_op_check *check, spr_op op, spr_refs operands)
{
    sprig_context *context = check->context;
    for (uint32_t index = 0; index < operands.count; index++) {
        if (!spr_is_block(operands.items[index])) {
            continue;
        }
        spr_op block = spr_index(operands.items[index]);
        if (spr_opcode(context, block) != SPR_OP_Label) {
            return spr_op_error(context, op, "names a block that nothing defines");
        }
        spr_op region = spr_parent(context, block);
        if (!region || (!check->marks[region] && region != op)) {
            return spr_op_error(context, op, "names a block of a region that it is not in");
        }
        if (!spr_previous(context, block) && spr_opcode(context, op) != SPR_OP_Phi) {
            return spr_op_error(context, op, "cannot name the first block of a region");
        }
    }
    return true;
}

static void select_op(spr_op_check *check, spr_op op)
{
    check->op = op;
    check->opcode = spr_opcode(check->context, op);
    check->operands = spr_operands(check->context, op);
    check->type = spr_op_type(check->context, op);
}

SPR_RARE bool spr_verify_op(spr_op_check *check, spr_op op)
{
    select_op(check, op);
    /* Outside a SPIR-V module, an entry point may name what its future module will define. */
    bool is_loose_entry_point = !check->module && (check->opcode == SPR_OP_EntryPoint ||
                                                   check->opcode == SPR_OP_GraphEntryPointARM);
    bool has_block = false;
    for (uint32_t index = 0; index < check->operands.count; index++) {
        spr_ref operand = check->operands.items[index];
        has_block |= spr_is_block(operand);
        if (spr_is_symbol(operand) && spr_opcode(check->context, operand) >= SPR_OP_UNDEFINED &&
            !is_loose_entry_point) {
            return spr_undefined_symbol_error(check->context, op, operand);
        }
    }
    return (!has_block || verify_successors(check, op, check->operands)) &&
           spr_verify_placement(check) && spr_verify_instruction(check);
}

bool spr_verify_op_attributes(spr_op_check *check, spr_op op)
{
    if (!spr_attributes(check->context, op)) {
        return true;
    }
    select_op(check, op);
    return spr_verify_attributes(check);
}

bool spr_pattern_decides(spr_op_check *check, unsigned opcode)
{
    if (check->dependence == SPR_ON_CONSTANTS && !check->looks_at_constants[opcode]) {
        check->looks_at_constants[opcode] = true;
        return false;
    }
    return check->dependence != SPR_ON_ANYTHING;
}

/* Patterns use the tag of blocks, which they never hold, for words that are no operand. */
static uint32_t word_for_constant(const sprig_context *context, spr_op value)
{
    spr_ref number = spr_operand(context, value, 0);
    bool is_plain = spr_opcode(context, value) == SPR_OP_Constant &&
                    spr_type_of(context, number) == spr_op_type(context, value) &&
                    spr_is_node(number);
    return is_plain ? number : spr_block_ref(value);
}

static SPR_RARE bool verify_and_cache(op_walk *walk, spr_op op, op_pattern *slot,
                                      op_pattern pattern)
{
    if (!spr_verify_op(&walk->check, op)) {
        return false;
    }
    if (spr_pattern_decides(&walk->check, spr_opcode(walk->check.context, op)) &&
        !walk->check.context->skips_caches) {
        *slot = pattern;
    }
    return true;
}

SPR_INLINE op_pattern pattern_of(const op_walk *walk, const spr_op_record *record, uint32_t count,
                                 const uint32_t words[PATTERN_OPERAND_LIMIT])
{
    return (op_pattern){spr_pair(record->type, count << 16 | record->opcode),
                        spr_pair(words[0], words[1]), spr_pair(words[2], words[3]), walk->setting};
}

SPR_INLINE op_pattern *slot_for(const op_walk *walk, op_pattern pattern)
{
    uint64_t hash = (pattern.head * 9 + pattern.early * 3 + pattern.late + pattern.setting) *
                    UINT64_C(0x9E3779B97F4A7C15);
    return &walk->passed[hash >> walk->pattern_shift];
}

/* An empty slot reads as a Nop with no operands, which is right anyway. */
SPR_INLINE bool has_passed(const op_pattern *slot, op_pattern pattern)
{
    return slot->head == pattern.head && slot->early == pattern.early &&
           slot->late == pattern.late && slot->setting == pattern.setting;
}

/* For a value, its type; without the tag, so that it differs from that type as an operand. Clears
 * `*is_in_sight` if it takes the dominators to tell whether the value may be used. Has no branch,
 * since op 0 has no type and is marked. */
SPR_INLINE uint32_t word_for_operand(const op_walk *walk, spr_ref operand, unsigned *is_in_sight)
{
    spr_op value = operand < SPR_TAG_BLOCK ? operand : 0;
    const spr_op_record *definition = &walk->check.context->ops.items[value];
    *is_in_sight &= walk->marks[value] & walk->marks[definition->parent];
    return (operand ^ value) | spr_index(definition->type);
}

static uint32_t word_that_tells_constants(const op_walk *walk, unsigned opcode, spr_ref operand,
                                          uint32_t plain_word)
{
    const sprig_context *context = walk->check.context;
    if (spr_is_value(operand)) {
        unsigned source = spr_opcode(context, operand);
        return spr_op_traits[source] & SPR_IS_CONSTANT || source == SPR_OP_REFERENCE_OF
                   ? word_for_constant(context, operand)
                   : plain_word;
    }
    return opcode == SPR_OP_Constant && spr_kind_of(context, operand) == SPR_NODE_NUMBER
               ? spr_block_ref(spr_index(spr_node_link(context, operand)))
               : operand;
}

bool spr_verify_constant_operand(spr_op_check *check, spr_op user, spr_node constant)
{
    select_op(check, user);
    check->type = spr_node_link(check->context, constant);
    return check->opcode == SPR_OP_Constant ||
           spr_verify_constant_value(check, constant, check->type);
}

/* Whether flattening passes the op on as it is. */
SPR_INLINE bool is_plain_instruction(unsigned opcode)
{
    const unsigned special = SPR_IS_TERMINATOR | SPR_IS_MERGE_HEADER | SPR_IS_CONSTANT |
                             SPR_IS_ENCODING | SPR_IS_VARIABLE | SPR_IN_MODULE | SPR_HAS_CHILDREN;
    return spr_opcode_is_instruction(opcode) && !(spr_op_traits[opcode] & special) &&
           opcode != SPR_OP_Undef && opcode != SPR_OP_GraphConstantARM && opcode != SPR_OP_Phi;
}

/* A variable's pattern leaves out its decorations. */
SPR_INLINE bool pattern_says_all(const spr_op_record *record)
{
    return !record->attributes || !(spr_op_traits[record->opcode] & SPR_IS_VARIABLE);
}

/* A block that takes no arguments, in a region that the walk is in, and not the first there. */
SPR_INLINE bool is_plain_successor(const op_walk *walk, spr_ref operand)
{
    const spr_op_record *ops = walk->check.context->ops.items;
    const spr_op_record *block = &ops[spr_index(operand)];
    return spr_is_block(operand) && block->opcode == SPR_OP_Label && block->parent &&
           walk->marks[block->parent] && ops[block->previous].next &&
           ops[block->first_child].opcode != SPR_OP_ARGUMENT;
}

/* All about one op but its children. */
static bool verify_op(op_walk *walk, spr_op op)
{
    const spr_op_record *record = spr_op_at(walk->check.context, op);
    spr_refs operands = spr_operands(walk->check.context, op);
    bool has_pattern = operands.count <= PATTERN_OPERAND_LIMIT && walk->check.function;
    bool is_phi = record->opcode == SPR_OP_Phi;
    uint32_t words[PATTERN_OPERAND_LIMIT] = {0};
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        unsigned is_in_sight = true;
        uint32_t word = word_for_operand(walk, operand, &is_in_sight);
        if (!is_in_sight && !is_phi && !postpone_use(walk, op, operand)) {
            return false;
        }
        if (walk->check.is_flat && spr_is_node(operand) &&
            spr_type_of(walk->check.context, operand) &&
            !spr_verify_constant_operand(&walk->check, op, operand)) {
            return false;
        }
        if (walk->check.looks_at_constants[record->opcode]) {
            word = word_that_tells_constants(walk, record->opcode, operand, word);
        }
        has_pattern &= !spr_is_block(operand);
        words[index % PATTERN_OPERAND_LIMIT] = word;
    }
    if (SPR_UNLIKELY(record->attributes) && !spr_verify_op_attributes(&walk->check, op)) {
        return false;
    }
    if (walk->only_regions && walk->check.function && is_plain_instruction(record->opcode)) {
        return true;
    }
    if (!has_pattern || is_phi) {
        return spr_verify_op(&walk->check, op);
    }
    op_pattern pattern = pattern_of(walk, record, operands.count, words);
    op_pattern *slot = slot_for(walk, pattern);
    return (has_passed(slot, pattern) && pattern_says_all(record)) ||
           verify_and_cache(walk, op, slot, pattern);
}

/* Most branches pass nothing, and go to plain successors. */
SPR_INLINE bool is_plain_branch(const op_walk *walk, const spr_op_record *record)
{
    const spr_ref *operands = record->operands;
    if (record->type || walk->check.context->skips_caches) {
        return false;
    }
    if (record->opcode == SPR_OP_Branch) {
        return record->inline_count == 1 && is_plain_successor(walk, operands[0]);
    }
    return spr_is_value(operands[0]) &&
           spr_op_type(walk->check.context, operands[0]) == SPR_TYPE_BOOL &&
           operands[1] != operands[2] && is_plain_successor(walk, operands[1]) &&
           is_plain_successor(walk, operands[2]);
}

/* Whether an op of a function is sure to pass `verify_op`. Most are, and this takes no loop. */
SPR_INLINE bool is_cached_valid(const op_walk *walk, const spr_op_record *record)
{
    if (walk->check.looks_at_constants[record->opcode] || record->inline_count == SPR_POOLED ||
        record->attributes) {
        return false;
    }
    unsigned is_in_sight = true;
    uint32_t words[PATTERN_OPERAND_LIMIT] = {0};
    for (unsigned index = 0; index < SPR_INLINE_OPERANDS; index++) {
        words[index] = word_for_operand(walk, record->operands[index], &is_in_sight);
    }
    if (walk->only_regions && is_plain_instruction(record->opcode)) {
        return is_in_sight;
    }
    if (record->opcode == SPR_OP_Branch || record->opcode == SPR_OP_BranchConditional) {
        return is_in_sight && is_plain_branch(walk, record);
    }
    op_pattern pattern = pattern_of(walk, record, record->inline_count, words);
    return is_in_sight && has_passed(slot_for(walk, pattern), pattern);
}

/* Goes on to the end of the block, or to an op with children. */
static bool walk_block(op_walk *walk, open_holder *open)
{
    sprig_context *context = walk->check.context;
    const spr_op_record *ops = context->ops.items;
    bool is_in_function = walk->check.function;
    spr_op op = open->inner ? ops[open->inner].next : ops[open->block].first_child;
    /* A construct's mark says that the walk is in it. */
    walk->marks[open->inner] = !spr_op_has(context, open->inner, SPR_IS_CONSTRUCT);
    for (; op; op = spr_stride(context, op)) {
        unsigned traits = spr_op_traits[ops[op].opcode];
        if (!(is_in_function && is_cached_valid(walk, &ops[op])) && !verify_op(walk, op)) {
            return false;
        }
        if (SPR_UNLIKELY(traits & (SPR_HAS_CHILDREN | SPR_IS_TERMINATOR))) {
            if (traits & SPR_IS_TERMINATOR && ops[op].next) {
                return spr_op_error(context, op, "must be the last op of its block");
            }
            open->is_straight &= !(traits & SPR_IS_CONSTRUCT);
            if (traits & SPR_HAS_CHILDREN) {
                break;
            }
        }
        walk->marks[op] = true;
    }
    open->inner = op;
    return true;
}

static bool walk_region(op_walk *walk, open_holder *open)
{
    const sprig_context *context = walk->check.context;
    spr_op owner = open->holder;
    bool needs_terminators = spr_opcode(context, owner) < SPR_OP_FOREIGN;
    spr_op first = spr_first_child(context, owner);
    /* The first block dominates the region, and so does the header of a loop. */
    spr_op last_dominator =
        spr_opcode(context, owner) == SPR_OP_LOOP ? spr_next(context, first) : first;
    walk->marks[owner] = true;
    for (; open->block; open->block = spr_next(context, open->block)) {
        spr_op block = open->block;
        if (!open->inner) {
            walk->marks[block] = open->is_straight = true;
            if (needs_terminators && !spr_verify_block_end(&walk->check, block)) {
                return false;
            }
        }
        bool is_valid = walk_block(walk, open);
        if (!is_valid || open->inner) {
            return is_valid;
        }
        walk->marks[block] = open->is_straight && (block == first || block == last_dominator);
    }
    walk->marks[owner] = walk->marks[first] = walk->marks[last_dominator] = false;
    walk->marks[0] = true; /* An empty region has no such blocks. */
    return true;
}

static bool finish_region_function(op_walk *walk, spr_op function, uint32_t first_use)
{
    if (walk->open_uses.count > first_use) {
        spr_view_build(&walk->view, function);
        spr_dominance_build(&walk->dominance, &walk->view.cfg, false);
    }
    for (uint32_t index = first_use; index < walk->open_uses.count; index += 2) {
        if (!settle_use(walk, walk->open_uses.items[index], walk->open_uses.items[index + 1])) {
            return false;
        }
    }
    walk->open_uses.count = first_use;
    return true;
}

static void enter_module(op_walk *walk, spr_op module)
{
    spr_op_check *check = &walk->check;
    spr_refs header = spr_operands(check->context, module);
    spr_node vce = spr_refs_at(header, 2);
    check->module = module;
    check->is_flat = spr_is_flat(check->context, module);
    walk->setting = spr_pair(vce, spr_refs_at(header, 0) + (spr_refs_at(header, 1) << 16));
    if (vce != walk->features_source) {
        spr_features_of(check->context, vce, &check->features);
        walk->features_source = vce;
    }
    const spr_features *features = &check->features;
    bool has_odd_vectors = spr_has_capability(features, SPR_Capability_LongVectorEXT) ||
                           spr_has_capability(features, SPR_Capability_VectorAnyINTEL);
    bool has_odd_widths =
        spr_has_capability(features, SPR_Capability_Int4TypeINTEL) ||
        spr_has_capability(features, SPR_Capability_ArbitraryPrecisionIntegersALTERA);
    check->excluded_classes = CLASS_FOREIGN | (has_odd_vectors ? 0 : CLASS_ODD_VECTOR) |
                              (has_odd_widths ? 0 : CLASS_ODD_WIDTH);
}

/* Bodies come last, so that whatever they refer to has been checked. */
static spr_op next_holder_in_table(const sprig_context *context, open_holder *open)
{
    spr_op first = spr_first_child(context, open->block);
    spr_op op = open->inner ? spr_next(context, open->inner) : first;
    for (;; open->takes_bodies = true, op = first) {
        while (op && (!spr_op_has(context, op, SPR_HAS_CHILDREN) ||
                      spr_op_has(context, op, SPR_IS_CONSTANT) == open->takes_bodies)) {
            op = spr_next(context, op);
        }
        if (op || open->takes_bodies) {
            return op;
        }
    }
}

static bool verify_flat_body(op_walk *walk, spr_op outer_function)
{
    walk->marks[walk->check.function] = true;
    bool is_valid = spr_verify_flat_function(&walk->flat);
    walk->marks[walk->check.function] = false;
    walk->check.function = outer_function;
    return is_valid;
}

static void start_patterns(op_walk *walk)
{
    if (!walk->passed) {
        unsigned bits = spr_cache_bits(walk->check.context->ops.count / 4, 5, 11);
        walk->passed = spr_pool_zeroed(walk->check.pool, 1U << bits, sizeof *walk->passed);
        walk->pattern_shift = 64 - bits;
    }
}

static bool enter_holder(op_walk *walk, spr_op holder)
{
    spr_op_check *check = &walk->check;
    sprig_context *context = check->context;
    open_holder open = {holder, spr_first_child(context, holder), .outer_module = check->module,
                        .outer_function = check->function, .first_use = walk->open_uses.count};
    if (spr_op_has(context, holder, SPR_IS_FUNCTION)) {
        if (spr_function_is_declaration(context, holder)) {
            return walk_block(walk, &open);
        }
        check->function = holder;
        if (check->is_flat) {
            return verify_flat_body(walk, open.outer_function);
        }
        start_patterns(walk);
    } else if (spr_op_has(context, holder, SPR_HAS_SYMBOL_TABLE)) {
        check->function = 0;
        enter_module(walk, spr_opcode(context, holder) == SPR_OP_MODULE ? holder : 0);
        if (spr_next(context, open.block)) {
            return spr_op_error(context, holder, "must have just one block");
        }
        SPR_FOR_CHILDREN (context, op, open.block) {
            if (!verify_op(walk, op)) {
                return false;
            }
        }
    }
    SPR_PUSH(check->pool, &walk->holders, open);
    return true;
}

static bool leave_holder(op_walk *walk)
{
    spr_op_check *check = &walk->check;
    open_holder open = walk->holders.items[--walk->holders.count];
    bool is_valid = true;
    if (spr_op_has(check->context, open.holder, SPR_HAS_SYMBOL_TABLE)) {
        enter_module(walk, open.outer_module);
    } else if (spr_op_has(check->context, open.holder, SPR_IS_FUNCTION)) {
        is_valid = finish_region_function(walk, open.holder, open.first_use);
    }
    check->function = open.outer_function;
    return is_valid;
}

static bool walk_children(op_walk *walk, spr_op root)
{
    const sprig_context *context = walk->check.context;
    bool is_valid = enter_holder(walk, root);
    while (is_valid && walk->holders.count > 0) {
        open_holder *open = &SPR_LAST(&walk->holders);
        if (spr_op_has(context, open->holder, SPR_HAS_SYMBOL_TABLE)) {
            open->inner = next_holder_in_table(context, open);
        } else if (spr_opcode(context, open->holder) == SPR_OP_FOREIGN) {
            open->inner = open->inner ? spr_next(context, open->inner)
                                      : spr_first_child(context, open->holder);
        } else if (!walk_region(walk, open)) {
            return false;
        }
        is_valid = open->inner ? enter_holder(walk, open->inner) : leave_holder(walk);
    }
    return is_valid;
}

static spr_marks take_marks(sprig_context *context)
{
    spr_marks marks = context->spare_marks;
    context->spare_marks = (spr_marks){0};
    uint32_t missing = context->ops.count - marks.count;
    SPR_RESERVE(context->pool, &marks, missing);
    memset(marks.items + marks.count, 0, missing * sizeof *marks.items);
    marks.count += missing;
    return marks;
}

/* A root that is a small part of its context clears just its own marks. To clear them all for each
 * of the modules to be linked would be quadratic. */
static void give_back_marks(sprig_context *context, spr_marks marks, spr_op root)
{
    spr_op op = root;
    for (uint32_t steps = marks.count / MARKS_CLEARED_PER_STEP; op && steps > 0; steps--) {
        marks.items[op] = false;
        op = spr_walk_next(context, root, op);
    }
    if (op) {
        spr_pool_free(context->pool, marks.items);
    } else {
        context->spare_marks = marks;
    }
}

static bool verify_root(sprig_context *context, spr_op root, bool only_regions, unsigned allowances,
                        const spr_visitor *visitor)
{
    spr_pool *pool = spr_scratch_create(context);
    spr_marks marks = take_marks(context);
    op_walk walk = {
        .check = {.context = context,
                  .is_strict = visitor != NULL,
                  .allowances = allowances,
                  .marks = marks.items,
                  .looks_at_constants[SPR_OP_Constant] = true,
                  .pool = pool},
        .flat = {&walk.check, visitor},
        .only_regions = only_regions,
        .marks = marks.items,
        .view.cfg = {.context = context, .pool = pool},
    };
    SPR_RESERVE(pool, &walk.open_uses, 64);
    walk.marks[0] = true;
    enter_module(&walk, 0);
    bool is_valid = verify_op(&walk, root) &&
                    (!spr_op_has(context, root, SPR_HAS_CHILDREN) || walk_children(&walk, root));
    give_back_marks(context, marks, root);
    spr_pool_destroy(pool);
    return is_valid;
}

bool spr_verify(sprig_context *context, spr_op root)
{
    return verify_root(context, root, false, 0, NULL);
}

bool spr_verify_regions(sprig_context *context, spr_op module)
{
    return verify_root(context, module, true, 0, NULL);
}

bool spr_verify_for_binary(sprig_context *context, spr_op module, unsigned allowances,
                           const spr_visitor *visitor)
{
    return verify_root(context, module, false, allowances, visitor);
}

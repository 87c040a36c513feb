/* Follows the versions of memory through a function, to forward stores and remove dead ones. */
#include "optimize/simplify.h"

enum {
    MOST_STORES_PASSED = 32,
    EVERY_CLASS = (1 << SPR_MEMORY_CLASS_COUNT) - 1,
    SHARED_CLASSES = 1 << SPR_MEMORY_BUFFER | 1 << SPR_MEMORY_WORKGROUP | 1 << SPR_MEMORY_INTERFACE,
    READ_ONLY_VERSION = 1,
};

bool spr_is_volatile_access(spr_optimizer *optimizer, spr_op op)
{
    const sprig_context *context = optimizer->context;
    if (spr_has_volatile_flag(context, op)) {
        return true;
    }
    spr_ref root = spr_chain_root(context, spr_operand(context, op, 0));
    if (root >= SPR_TAG_NODE) {
        return false;
    }
    spr_type type = spr_op_type(context, root);
    bool may_be_any_variable =
        spr_is_value(root) && spr_type_storage_class(context, type) != SPR_StorageClass_Function;
    /* On an image, the decoration speaks of the texels. */
    return spr_type_storage_class(context, type) != SPR_StorageClass_UniformConstant &&
           (spr_marks_volatile(context, spr_attributes(context, root)) ||
            (may_be_any_variable && optimizer->has_volatile_memory) ||
            spr_type_holds(optimizer, spr_type_pointee(context, type), SPR_HOLDS_VOLATILE));
}

/* An access that takes part in the memory model's ordering is not one. */
static bool is_unordered_access(spr_optimizer *optimizer, spr_op op)
{
    return !(spr_memory_access(optimizer->context, op) &
             ~(uint32_t)(SPR_MemoryAccess_Aligned | SPR_MemoryAccess_Nontemporal)) &&
           !spr_is_volatile_access(optimizer, op);
}

/* The optimizer's `links` say which of the local classes a variable is in. */
static unsigned class_of_pointer(const spr_optimizer *optimizer, spr_ref pointer)
{
    spr_ref root = spr_chain_root(optimizer->context, pointer);
    unsigned memory_class = spr_memory_class_of(optimizer->context, root);
    return memory_class == SPR_MEMORY_LOCAL ? memory_class + spr_op_map_get(&optimizer->links, root)
                                            : memory_class;
}

/* By their order, so that the result does not depend on what else the module holds. */
static void deal_variables(spr_optimizer *optimizer)
{
    const sprig_context *context = optimizer->context;
    uint32_t count = 0;
    for (spr_op op = spr_first_instruction(context, spr_first_child(context, optimizer->function));
         spr_op_has(context, op, SPR_IS_VARIABLE); op = spr_next(context, op)) {
        spr_op_map_set(optimizer, &optimizer->links, op,
                       count++ % (SPR_MEMORY_CLASS_COUNT - SPR_MEMORY_LOCAL));
    }
}

static unsigned class_bits(unsigned memory_class)
{
    return memory_class == SPR_MEMORY_UNKNOWN ? EVERY_CLASS : 1U << memory_class & EVERY_CLASS;
}

static unsigned written_classes(const spr_optimizer *optimizer, spr_op op)
{
    const sprig_context *context = optimizer->context;
    unsigned opcode = spr_opcode(context, op);
    if (spr_op_has(context, op,
                   SPR_IS_PURE | SPR_ONLY_READS | SPR_IS_TERMINATOR | SPR_IS_MERGE_HEADER |
                       SPR_IS_VARIABLE) ||
        opcode == SPR_OP_ARGUMENT || spr_opcode_is_debug_info(opcode)) {
        return 0;
    }
    if (!spr_op_has(context, op, SPR_WRITES_MEMORY)) {
        return spr_op_has(context, op, SPR_IS_CONVERGENT) ? 0 : EVERY_CLASS;
    }
    spr_refs operands = spr_operands(context, op);
    if (opcode == SPR_OP_Store) {
        return class_bits(class_of_pointer(optimizer, operands.items[0]));
    }
    unsigned classes = SHARED_CLASSES;
    for (uint32_t index = 0; index < operands.count; index++) {
        if (operands.items[index] < SPR_TAG_NODE &&
            spr_type_is_pointer(context, spr_op_type(context, operands.items[index]))) {
            classes |= class_bits(class_of_pointer(optimizer, operands.items[index]));
        }
    }
    return classes;
}

static bool is_back_edge_target(const spr_cfg *cfg, uint32_t block)
{
    SPR_FOR_INCOMING (cfg, edge, block) {
        if (edge->from >= block) {
            return true;
        }
    }
    return false;
}

/* With no structure, any block from the first loop on may be in any loop. */
static void find_loop_writes(spr_memory *memory)
{
    spr_optimizer *optimizer = memory->optimizer;
    sprig_context *context = optimizer->context;
    uint8_t *writes = memory->loop_writes = spr_block_table(optimizer, 1);
    bool is_past_loop = false;
    SPR_FOR_BLOCKS(optimizer, block)
    {
        uint32_t loop = optimizer->is_structured
                            ? spr_repeating_loop(&optimizer->constructs, &optimizer->cfg, block)
                            : 0;
        is_past_loop |= !optimizer->is_structured && is_back_edge_target(&optimizer->cfg, block);
        for (spr_op op = loop || is_past_loop
                             ? spr_first_child(context, spr_block_at(optimizer, block)->label)
                             : 0;
             op; op = spr_next(context, op)) {
            spr_current_operands(context, op);
            writes[loop] |= written_classes(optimizer, op);
        }
    }
    for (uint32_t block = optimizer->cfg.blocks.count; --block > 0;) {
        if (optimizer->is_structured) {
            writes[spr_nesting_at(optimizer, block)->loop] |= writes[block];
        } else if (is_back_edge_target(&optimizer->cfg, block)) {
            writes[block] = writes[0];
        }
    }
}

void spr_memory_start(spr_memory *memory)
{
    for (unsigned version = 0; version <= READ_ONLY_VERSION; version++) {
        SPR_PUSH(memory->optimizer->scratch, &memory->versions, (spr_memory_version){0});
    }
    memory->states = spr_block_table(memory->optimizer, sizeof *memory->states);
    deal_variables(memory->optimizer);
    find_loop_writes(memory);
}

static void renew_classes(spr_memory *memory, unsigned classes)
{
    if (classes) {
        SPR_PUSH(memory->optimizer->scratch, &memory->versions, (spr_memory_version){0});
    }
    for (; classes; classes &= classes - 1) {
        memory->state->versions[spr_lowest_bit(classes)] = memory->versions.count - 1;
    }
}

static void read_classes(spr_memory *memory, unsigned classes)
{
    for (; classes; classes &= classes - 1) {
        memory->first_unread[spr_lowest_bit(classes)] = memory->versions.count;
    }
}

void spr_memory_enter(spr_memory *memory, uint32_t block, const bool *is_live)
{
    const spr_cfg *cfg = &memory->optimizer->cfg;
    spr_memory_state *state = memory->state = &memory->states[block];
    unsigned changed = memory->loop_writes[block];
    bool has_state = false;
    SPR_FOR_INCOMING (cfg, edge, block) {
        /* A second way into a cycle may bring any state. */
        if (edge->from > block && !memory->optimizer->is_structured &&
            !spr_dominates(&memory->optimizer->dominance, block, edge->from)) {
            changed = EVERY_CLASS;
        }
        if (edge->from >= block || !is_live[edge - cfg->edges.items]) {
            continue;
        }
        const spr_memory_state *from = &memory->states[edge->from];
        for (unsigned index = 0; has_state && index < SPR_MEMORY_CLASS_COUNT; index++) {
            changed |= (unsigned)(state->versions[index] != from->versions[index]) << index;
        }
        *state = *from;
        has_state = true;
    }
    renew_classes(memory, has_state ? changed : EVERY_CLASS);
    read_classes(memory, EVERY_CLASS);
}

/* The latest version, from `version` back, that may have changed what the pointer names. */
static uint32_t latest_change(const spr_memory *memory, uint32_t version, spr_ref pointer)
{
    for (unsigned step = 0; step < MOST_STORES_PASSED; step++) {
        const spr_memory_version *change = &memory->versions.items[version];
        if (!change->store || change->pointer == pointer ||
            !spr_are_disjoint(memory->optimizer->context, change->pointer, pointer)) {
            break;
        }
        version = change->previous;
    }
    return version;
}

/* A conversion with a rounding mode may be used by nothing but stores. */
static bool may_forward_value(const sprig_context *context, spr_ref value, spr_op load)
{
    return spr_type_of(context, value) == spr_op_type(context, load) &&
           !(spr_is_value(value) &&
             spr_attribute(context, value, SPR_DECORATION_KEY(FPRoundingMode)));
}

spr_ref spr_memory_load(spr_memory *memory, spr_op load, uint32_t *version)
{
    const sprig_context *context = memory->optimizer->context;
    spr_ref pointer = spr_operand(context, load, 0);
    unsigned memory_class = class_of_pointer(memory->optimizer, pointer);
    *version = 0;
    if (memory_class == SPR_MEMORY_UNKNOWN || !is_unordered_access(memory->optimizer, load)) {
        read_classes(memory, EVERY_CLASS);
        return 0;
    }
    if (memory_class == SPR_MEMORY_READ_ONLY) {
        *version = READ_ONLY_VERSION;
        return 0;
    }
    *version = latest_change(memory, memory->state->versions[memory_class], pointer);
    const spr_memory_version *change = &memory->versions.items[*version];
    if (change->pointer == pointer && may_forward_value(context, change->value, load)) {
        return change->value;
    }
    if (*version >= memory->first_unread[memory_class]) {
        memory->first_unread[memory_class] = *version + 1;
    }
    return 0;
}

static bool note_store(spr_memory *memory, spr_op store, unsigned memory_class)
{
    spr_optimizer *optimizer = memory->optimizer;
    sprig_context *context = optimizer->context;
    spr_ref pointer = spr_operand(context, store, 0);
    spr_ref value = spr_operand(context, store, SPR_STORE_VALUE);
    uint32_t *current = &memory->state->versions[memory_class];
    uint32_t version = latest_change(memory, *current, pointer);
    spr_memory_version change = memory->versions.items[version];
    bool is_overwritten = change.pointer == pointer &&
                          version >= memory->first_unread[memory_class] &&
                          spr_type_of(context, change.value) == spr_type_of(context, value) &&
                          spr_opcode(context, change.store) == SPR_OP_Store;
    if (change.pointer == pointer && change.value == value) {
        spr_erase(context, store);
        return true;
    }
    if (is_overwritten) {
        spr_erase(context, change.store);
    }
    SPR_PUSH(optimizer->scratch, &memory->versions,
             (spr_memory_version){store, pointer, value, *current});
    *current = memory->versions.count - 1;
    return is_overwritten;
}

bool spr_memory_effect(spr_memory *memory, spr_op op)
{
    sprig_context *context = memory->optimizer->context;
    if (spr_opcode(context, op) == SPR_OP_Store && is_unordered_access(memory->optimizer, op)) {
        unsigned memory_class = class_of_pointer(memory->optimizer, spr_operand(context, op, 0));
        if (memory_class < SPR_MEMORY_CLASS_COUNT) {
            return note_store(memory, op, memory_class);
        }
    }
    if (!spr_is_debug_op(memory->optimizer, op)) {
        renew_classes(memory, written_classes(memory->optimizer, op));
        read_classes(memory, EVERY_CLASS);
    }
    return false;
}

/* Descriptors of an array may be unbound, and inputs of a patch may be missing. */
static bool is_always_in_bounds(const sprig_context *context, spr_ref pointer)
{
    spr_refs path = spr_is_access_chain(spr_source_opcode(context, pointer))
                        ? spr_operands(context, pointer)
                        : (spr_refs){&pointer, 1};
    if (!spr_is_symbol(path.items[0]) ||
        spr_memory_class_of(context, path.items[0]) != SPR_MEMORY_READ_ONLY) {
        return false;
    }
    spr_type type = spr_type_pointee(context, spr_op_type(context, path.items[0]));
    if (!type || spr_is_array_type(context, type)) {
        return false;
    }
    for (uint32_t place = 1; place < path.count; place++) {
        uint64_t index = 0;
        if (!spr_constant_integer(context, path.items[place], &index) ||
            index >= spr_type_element_count(context, type)) {
            return false;
        }
        type = spr_type_element(context, type, index);
    }
    return true;
}

/* What these promise may hold only where the op stands, and a broken promise is undefined
 * behaviour. */
static bool makes_promise(const sprig_context *context, spr_op op)
{
    return spr_attributes(context, op) &&
           (spr_attribute(context, op, SPR_DECORATION_KEY(NoSignedWrap)) ||
            spr_attribute(context, op, SPR_DECORATION_KEY(NoUnsignedWrap)) ||
            spr_attribute(context, op, SPR_DECORATION_KEY(Uniform)) ||
            spr_attribute(context, op, SPR_DECORATION_KEY(UniformId)));
}

bool spr_may_speculate(spr_optimizer *optimizer, spr_op op)
{
    const sprig_context *context = optimizer->context;
    spr_type type = spr_op_type(context, op);
    bool is_cheap = spr_opcode(context, op) == SPR_OP_Load
                        ? is_always_in_bounds(context, spr_operand(context, op, 0)) &&
                              is_unordered_access(optimizer, op) &&
                              spr_type_leaf_count(optimizer, type) <= 4
                        : spr_op_has(context, op, SPR_IS_CHEAP);
    return is_cheap && !spr_type_holds(optimizer, type, SPR_HOLDS_HANDLE | SPR_HOLDS_COOPERATIVE) &&
           !makes_promise(context, op);
}

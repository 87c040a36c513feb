/* Finds how a function uses its variables, and splits aggregates into their parts. */
#include "optimize/variables.h"

#include "evaluate/evaluate.h"

bool spr_combine_chains(spr_optimizer *optimizer, spr_op chain)
{
    sprig_context *context = optimizer->context;
    spr_ref base = spr_operand(context, chain, 0);
    if (!spr_is_access_chain(spr_source_opcode(context, base))) {
        return false;
    }
    spr_refs front = spr_current_operands(context, base);
    spr_refs back = spr_refs_after(spr_operands(context, chain), 1);
    if (front.count + back.count > 256) { /* The specification's limit. */
        return false;
    }
    optimizer->operands.count = 0;
    spr_words_append(optimizer->pool, &optimizer->operands, front.items, front.count);
    spr_words_append(optimizer->pool, &optimizer->operands, back.items, back.count);
    bool are_alike = spr_opcode(context, base) == spr_opcode(context, chain);
    spr_change_op(context, chain, are_alike ? spr_opcode(context, base) : SPR_OP_AccessChain,
                  SPR_REFS_OF(&optimizer->operands));
    if (spr_is_non_uniform(context, base)) {
        spr_set_attribute(context, chain, SPR_DECORATION_KEY(NonUniform), SPR_UNIT);
    }
    return true;
}

static void register_local(spr_locals *locals, spr_op variable)
{
    spr_optimizer *optimizer = locals->optimizer;
    const sprig_context *context = optimizer->context;
    spr_op_map_set(optimizer, &optimizer->marks, variable, locals->locals.count);
    bool is_volatile = spr_marks_volatile(context, spr_attributes(context, variable));
    SPR_PUSH(optimizer->scratch, &locals->locals, (spr_local){variable, .escapes = is_volatile});
}

static void note_indices(const sprig_context *context, spr_local *local, spr_op chain)
{
    spr_refs operands = spr_operands(context, chain);
    spr_type type = spr_type_pointee(context, spr_op_type(context, local->variable));
    for (uint32_t place = 1; place < operands.count; place++) {
        uint64_t index = 0;
        bool is_constant = spr_constant_integer(context, operands.items[place], &index);
        if (!is_constant || index >= spr_type_element_count(context, type)) {
            local->has_open_first_index |= place == 1;
            local->has_open_index |= is_constant || spr_kind_of(context, type) != SPR_OP_TypeVector;
            return;
        }
        type = spr_type_element(context, type, index);
    }
}

static void note_chain(spr_locals *locals, spr_op chain)
{
    spr_optimizer *optimizer = locals->optimizer;
    sprig_context *context = optimizer->context;
    spr_combine_chains(optimizer, chain);
    spr_ref base = spr_operand(context, chain, 0);
    if (spr_operands(context, chain).count == 1) {
        spr_replace(context, chain, base);
        return;
    }
    spr_local *local = spr_local_of(locals, base);
    spr_op_map_set(optimizer, &optimizer->marks, chain, spr_op_map_get(&optimizer->marks, base));
    local->escapes |= base != local->variable;
    local->has_chain = true;
    note_indices(context, local, chain);
    spr_words_push(optimizer->scratch, &locals->accesses, chain);
}

static void note_access(spr_locals *locals, spr_op op)
{
    spr_optimizer *optimizer = locals->optimizer;
    const sprig_context *context = optimizer->context;
    spr_ref pointer = spr_operand(context, op, 0);
    spr_local *local = spr_local_of(locals, pointer);
    bool is_store = spr_opcode(context, op) == SPR_OP_Store;
    bool is_whole = pointer == local->variable;
    if (local->access_count++ == 0) {
        local->leading_store = is_store && is_whole ? op : 0;
    } else if (local->leading_store &&
               spr_parent(context, op) != spr_parent(context, local->leading_store) &&
               !spr_dominates(&optimizer->dominance,
                              spr_cfg_block_of(&optimizer->cfg, local->leading_store),
                              spr_cfg_block_of(&optimizer->cfg, op))) {
        local->leading_store = 0;
    }
    local->store_count += is_store;
    local->has_whole_access |= is_whole;
    local->escapes |= spr_has_volatile_flag(context, op);
    spr_words_push(optimizer->scratch, &locals->accesses, op);
}

static bool is_local_pointer(const spr_locals *locals, spr_ref operand)
{
    return spr_op_map_get(&locals->optimizer->marks, operand) != 0;
}

/* A copy between variables is a load and a store, which may then both go. */
static bool expand_copy(spr_locals *locals, spr_op copy)
{
    sprig_context *context = locals->optimizer->context;
    spr_ref target = spr_operand(context, copy, 0);
    spr_ref source = spr_operand(context, copy, SPR_COPY_SOURCE);
    spr_type type = spr_type_pointee(context, spr_type_of(context, source));
    if (spr_operands(context, copy).count > 2 || !type ||
        type != spr_type_pointee(context, spr_type_of(context, target))) {
        return false;
    }
    spr_op load = spr_build_for(context, copy, SPR_OP_Load, type, SPR_REFS(source));
    spr_change_op(context, copy, SPR_OP_Store, SPR_REFS(target, load));
    if (is_local_pointer(locals, source)) {
        note_access(locals, load);
    }
    if (is_local_pointer(locals, target)) {
        note_access(locals, copy);
    }
    return true;
}

static void note_description(spr_locals *locals, spr_op op, spr_ref pointer)
{
    spr_local *local = spr_local_of(locals, pointer);
    unsigned opcode = spr_opcode(locals->optimizer->context, op);
    if (!local->declaration && pointer == local->variable &&
        (opcode == SPR_OP_Shader_DebugDeclare || opcode == SPR_OP_CLDebugInfo_DebugDeclare)) {
        local->declaration = op;
    }
    spr_words_append(locals->optimizer->scratch, &locals->descriptions, (uint32_t[]){op, pointer},
                     2);
}

/* Returns how many operands it has dealt with, since the op has a local pointer at `index`. */
static uint32_t note_use(spr_locals *locals, spr_op op, uint32_t index)
{
    sprig_context *context = locals->optimizer->context;
    unsigned opcode = spr_opcode(context, op);
    spr_ref pointer = spr_operand(context, op, index);
    if (index == 0 && (opcode == SPR_OP_Load || opcode == SPR_OP_Store)) {
        note_access(locals, op);
        return 1;
    }
    if (locals->optimizer->options.is_legalizing && spr_needs_global_pointer(opcode)) {
        /* Once the value is traced to its load, spr_legalize_operands takes that pointer. */
        spr_op load = spr_build_for(context, op, SPR_OP_Load,
                                    spr_type_pointee(context, spr_type_of(context, pointer)),
                                    SPR_REFS(pointer));
        spr_set_operand(context, op, index, load);
        note_access(locals, load);
    } else if (spr_is_access_chain(opcode) || opcode == SPR_OP_CopyObject) {
        note_chain(locals, op);
    } else if (opcode == SPR_OP_LifetimeStart || opcode == SPR_OP_LifetimeStop) {
        spr_erase(context, op);
    } else if (spr_opcode_is_debug_info(opcode)) {
        note_description(locals, op, pointer);
    } else if (opcode != SPR_OP_CopyMemory || !expand_copy(locals, op)) {
        spr_local_of(locals, pointer)->escapes = true;
        return index + 1;
    }
    return UINT32_MAX;
}

static void note_uses(spr_locals *locals, spr_op op)
{
    sprig_context *context = locals->optimizer->context;
    spr_refs operands = spr_current_operands(context, op);
    for (uint32_t index = 0; index < operands.count;) {
        index = is_local_pointer(locals, operands.items[index]) ? note_use(locals, op, index)
                                                                : index + 1;
    }
}

void spr_find_locals(spr_locals *locals)
{
    spr_optimizer *optimizer = locals->optimizer;
    sprig_context *context = optimizer->context;
    SPR_PUSH(optimizer->scratch, &locals->locals, (spr_local){.escapes = true});
    spr_op entry = spr_first_child(context, optimizer->function);
    for (spr_op op = spr_first_instruction(context, entry);
         spr_op_has(context, op, SPR_IS_VARIABLE); op = spr_next(context, op)) {
        if (spr_opcode(context, op) == SPR_OP_Variable) {
            register_local(locals, op);
        }
    }
    if (locals->locals.count == 1) {
        return;
    }
    spr_analyze(optimizer, SPR_ANALYSIS_DOMINANCE);
    SPR_FOR_CHILDREN (context, label, optimizer->function) {
        SPR_FOR_OPS(context, op, label)
        {
            if (spr_opcode(context, op) != SPR_OP_Phi) {
                note_uses(locals, op);
            }
        }
    }
    /* A phi may use a chain that comes later. */
    SPR_FOR_CHILDREN (context, label, optimizer->function) {
        SPR_FOR_PHIS(context, phi, label)
        {
            note_uses(locals, phi);
        }
    }
}

/* Splitting */

typedef struct local_splitter {
    spr_locals *locals;
    bool *is_split; /* By local of this level. */
    uint32_t count;
    spr_map parts; /* By variable and index. */
} local_splitter;

static bool is_worth_splitting(spr_optimizer *optimizer, const spr_local *local)
{
    enum {
        MOST_LEAVES_COPIED = 256
    };
    const sprig_context *context = optimizer->context;
    spr_type type = spr_type_pointee(context, spr_op_type(context, local->variable));
    unsigned kind = spr_kind_of(context, type);
    if (local->escapes || local->has_open_first_index ||
        (kind != SPR_OP_TypeStruct && kind != SPR_OP_TypeArray) ||
        spr_type_element_count(context, type) == 0) {
        return false;
    }
    spr_ref initializer = spr_operand(context, local->variable, SPR_VARIABLE_INITIALIZER);
    bool has_one_value = local->leading_store && local->store_count == 1 && !local->has_open_index;
    if ((initializer && !spr_constant_of(context, initializer)) || has_one_value) {
        return false;
    }
    return spr_type_holds(optimizer, type, SPR_NOT_PLAIN_DATA) ||
           (local->has_chain && (!local->has_whole_access ||
                                 spr_type_leaf_count(optimizer, type) <= MOST_LEAVES_COPIED));
}

/* Only the shader set can say that a variable is a part of what the source declared. */
static spr_op declare_part(spr_optimizer *optimizer, spr_op declaration, spr_op part,
                           uint32_t index)
{
    sprig_context *context = optimizer->context;
    if (spr_opcode(context, declaration) != SPR_OP_Shader_DebugDeclare) {
        return 0;
    }
    spr_refs whole = spr_operands(context, declaration);
    spr_words operands = {0};
    spr_words_append(optimizer->scratch, &operands, whole.items, whole.count);
    spr_words_push(optimizer->scratch, &operands, spr_i32(context, index));
    operands.items[1] = part;
    return spr_build_for(context, declaration, SPR_OP_Shader_DebugDeclare,
                         spr_op_type(context, declaration), SPR_REFS_OF(&operands));
}

static spr_op part_variable(local_splitter *splitter, spr_op variable, uint32_t index)
{
    spr_optimizer *optimizer = splitter->locals->optimizer;
    sprig_context *context = optimizer->context;
    spr_op *part = spr_map_slot(optimizer->scratch, &splitter->parts, spr_pair(variable, index));
    if (*part) {
        return *part;
    }
    spr_type whole = spr_type_pointee(context, spr_op_type(context, variable));
    spr_type type = spr_type_element(context, whole, index);
    *part = spr_add_variable(optimizer, type);
    spr_node initializer =
        spr_constant_of(context, spr_operand(context, variable, SPR_VARIABLE_INITIALIZER));
    spr_node value = initializer ? spr_constant_part(context, initializer, whole, index) : 0;
    if (value && spr_kind_of(context, value) != SPR_NODE_UNDEFINED) {
        spr_set_operands(context, *part, SPR_REFS(SPR_LITERAL(SPR_StorageClass_Function), value));
    }
    spr_ref relaxed = SPR_DECORATION_KEY(RelaxedPrecision);
    if (spr_attribute(context, variable, relaxed) ||
        spr_dictionary_get(context, spr_struct_member_attributes(context, whole, index), relaxed)) {
        spr_set_attribute(context, *part, relaxed, SPR_UNIT);
    }
    if (spr_type_holds(optimizer, type, SPR_HOLDS_ADDRESS) && optimizer->is_structured &&
        spr_type_is_pointer(context, spr_without_arrays(context, type))) {
        spr_set_attribute(context, *part, SPR_DECORATION_KEY(AliasedPointer), SPR_UNIT);
    }
    register_local(splitter->locals, *part);
    spr_op declaration = declare_part(
        optimizer, spr_local_of(splitter->locals, variable)->declaration, *part, index);
    if (declaration) {
        note_description(splitter->locals, declaration, *part);
    }
    return *part;
}

static void split_chain(local_splitter *splitter, spr_op chain, spr_op variable)
{
    sprig_context *context = splitter->locals->optimizer->context;
    uint64_t index = 0;
    spr_constant_integer(context, spr_operand(context, chain, SPR_CHAIN_FIRST_INDEX), &index);
    spr_op part = part_variable(splitter, variable, (uint32_t)index);
    spr_set_operand(context, chain, SPR_CHAIN_FIRST_INDEX, part);
    spr_set_operands(context, chain, spr_refs_after(spr_operands(context, chain), 1));
    note_chain(splitter->locals, chain);
}

static void split_whole_access(local_splitter *splitter, spr_op op, spr_op variable)
{
    spr_optimizer *optimizer = splitter->locals->optimizer;
    sprig_context *context = optimizer->context;
    spr_type type = spr_type_pointee(context, spr_op_type(context, variable));
    bool is_load = spr_opcode(context, op) == SPR_OP_Load;
    spr_builder builder = spr_builder_for(context, op);
    optimizer->operands.count = 0;
    for (uint32_t index = 0; index < spr_type_element_count(context, type); index++) {
        spr_op part = part_variable(splitter, variable, index);
        spr_type element = spr_type_element(context, type, index);
        spr_op value = is_load ? spr_build(&builder, SPR_OP_Load, element, SPR_REFS(part))
                               : spr_build(&builder, SPR_OP_CompositeExtract, element,
                                           SPR_REFS(spr_operand(context, op, SPR_STORE_VALUE),
                                                    SPR_LITERAL(index)));
        note_access(splitter->locals,
                    is_load ? value : spr_build(&builder, SPR_OP_Store, 0, SPR_REFS(part, value)));
        spr_words_push(optimizer->pool, &optimizer->operands, value);
    }
    if (is_load) {
        spr_change_op(context, op, SPR_OP_CompositeConstruct, SPR_REFS_OF(&optimizer->operands));
    } else {
        spr_erase(context, op);
    }
}

/* Notes the accesses of the parts, and keeps those of all other locals as they are. */
static void split_level(local_splitter *splitter)
{
    spr_locals *locals = splitter->locals;
    spr_optimizer *optimizer = locals->optimizer;
    sprig_context *context = optimizer->context;
    spr_words accesses = locals->accesses;
    locals->accesses = (spr_words){0};
    for (uint32_t index = 0; index < accesses.count; index++) {
        spr_op op = accesses.items[index];
        spr_ref pointer = spr_current_operands(context, op).items[0];
        uint32_t number = spr_op_map_get(&optimizer->marks, pointer);
        if (number >= splitter->count) {
            note_access(locals, op);
        } else if (!splitter->is_split[number]) {
            spr_words_push(optimizer->scratch, &locals->accesses, op);
        } else if (spr_is_access_chain(spr_opcode(context, op))) {
            split_chain(splitter, op, pointer);
        } else {
            split_whole_access(splitter, op, pointer);
        }
    }
    spr_pool_free(optimizer->scratch, accesses.items);
}

bool spr_split_locals(spr_locals *locals)
{
    spr_optimizer *optimizer = locals->optimizer;
    local_splitter splitter = {locals};
    for (uint32_t first = 1;; first = splitter.count) {
        splitter.count = locals->locals.count;
        splitter.is_split = spr_pool_zeroed(optimizer->scratch, splitter.count, sizeof(bool));
        bool is_any_split = false;
        for (uint32_t number = first; number < splitter.count; number++) {
            splitter.is_split[number] =
                is_worth_splitting(optimizer, &locals->locals.items[number]);
            is_any_split |= splitter.is_split[number];
        }
        if (!is_any_split) {
            return first > 1;
        }
        split_level(&splitter);
        for (uint32_t number = first; number < splitter.count; number++) {
            if (splitter.is_split[number]) {
                spr_erase(optimizer->context, locals->locals.items[number].variable);
                locals->locals.items[number].escapes = true;
            }
        }
    }
}

/* Constants and references to globals, from ops to operands. */
#include "ir/symbol.h"
#include "structure/flatten/flattener.h"

static spr_node refuse_constant(spr_flattener *flattener, const char *fault, spr_type type)
{
    sprig_context *context = flattener->context;
    if (!flattener->has_failed) {
        spr_op_error(context, flattener->current_op, "has a constant %s %s", fault,
                     spr_quote(context, type));
    }
    flattener->has_failed = true;
    return spr_undefined(context, type);
}

/* The type of a composite's constituents, and how many it has. A tensor's are tensors of a rank
 * less. */
static spr_type constituent_type(sprig_context *context, spr_type type, uint32_t index,
                                 uint64_t *count)
{
    unsigned kind = spr_kind_of(context, type);
    spr_type element = spr_type_element(context, type, index);
    *count = kind == SPR_OP_TypeCooperativeMatrixKHR ? 1 : spr_type_element_count(context, type);
    if (kind != SPR_OP_TypeTensorARM) {
        return element;
    }
    spr_refs shape = spr_node_operands(context, spr_node_operand(context, type, SPR_TENSOR_SHAPE));
    *count = spr_number_bits(context, spr_refs_at(shape, 0));
    shape = spr_refs_after(shape, 1);
    if (shape.count == 0) {
        return element;
    }
    spr_node rest =
        spr_array(context, spr_array_type(context, SPR_TYPE_I32, shape.count, 0), shape);
    return spr_node_make(context, kind, 0, SPR_REFS(element, spr_i32(context, shape.count), rest));
}

/* Groups `parts`, which are of the innermost type, by each of the types in turn from the last.
 * `levels` has pairs: a type and its count of constituents. A lone part stands for all. */
static spr_node group_parts(spr_flattener *flattener, spr_words *levels, spr_refs parts)
{
    spr_words *stack = &flattener->stack;
    uint32_t base = stack->count;
    spr_words_append(flattener->pool, stack, parts.items, parts.count);
    for (; levels->count > 0; levels->count -= 2) {
        spr_type type = levels->items[levels->count - 2];
        uint32_t count = SPR_LAST(levels);
        for (spr_node part = SPR_LAST(stack); parts.count == 1 && stack->count < base + count;) {
            spr_words_push(flattener->pool, stack, part);
        }
        if ((stack->count - base) % count != 0) {
            stack->count = base;
            return refuse_constant(flattener, "that does not fill", type);
        }
        uint32_t end = stack->count;
        stack->count = base;
        for (uint32_t start = base; start < end; start += count) {
            spr_node group =
                spr_composite(flattener->context, type, (spr_refs){stack->items + start, count});
            stack->items[stack->count++] = group;
        }
    }
    stack->count = base;
    return stack->items[base];
}

static spr_node unpack_dense(spr_flattener *flattener, spr_type type, spr_refs numbers)
{
    enum {
        MOST_CONSTITUENTS = UINT16_MAX - 3
    };
    sprig_context *context = flattener->context;
    bool is_splat = numbers.count == 1;
    bool is_zero = is_splat && spr_number_bits(context, numbers.items[0]) == 0;
    flattener->levels.count = 0;
    for (spr_type part = 0;; type = part) {
        uint64_t count = 0;
        part = constituent_type(context, type, 0, &count);
        if (numbers.count == 0 || (part ? count == 0 : !spr_type_is_scalar(context, type)) ||
            (!is_splat && part && count > numbers.count)) {
            return refuse_constant(flattener, "that does not fill", type);
        }
        if (!part) {
            return group_parts(flattener, &flattener->levels, numbers);
        }
        if (is_zero &&
            (count > MOST_CONSTITUENTS || spr_kind_of(context, type) == SPR_OP_TypeTensorARM)) {
            return group_parts(flattener, &flattener->levels, SPR_REFS(spr_null(context, type)));
        }
        if (is_splat && count > MOST_CONSTITUENTS) {
            return refuse_constant(flattener, "with more parts than an instruction can list, for",
                                   type);
        }
        spr_words_append(flattener->pool, &flattener->levels, (uint32_t[]){type, (uint32_t)count},
                         2);
    }
}

static void push_flat_parts(spr_flattener *flattener, spr_type type, spr_refs parts)
{
    for (uint32_t index = 0; index < parts.count; index++) {
        uint64_t count = 0;
        spr_type part = constituent_type(flattener->context, type, index, &count);
        spr_ref flat = spr_flat_constant(flattener, part, parts.items[index]);
        spr_words_push(flattener->pool, &flattener->stack, flat);
    }
}

static spr_node flatten_composite(void *user, spr_type type, spr_node value)
{
    spr_flattener *flattener = user;
    sprig_context *context = flattener->context;
    spr_refs parts = spr_node_operands(context, value);
    spr_node flat = 0;
    if (spr_kind_of(context, value) == SPR_NODE_DENSE) {
        flat = unpack_dense(flattener, type, parts);
    } else {
        uint32_t base = flattener->stack.count;
        uint64_t length = spr_kind_of(context, type) == SPR_OP_TypeArray
                              ? spr_type_element_count(context, type)
                              : 0;
        if (length && length != parts.count) {
            return refuse_constant(flattener, "whose constituents do not match the length of",
                                   type);
        }
        push_flat_parts(flattener, type, parts);
        flat = spr_composite(context, type, spr_refs_after(SPR_REFS_OF(&flattener->stack), base));
        flattener->stack.count = base;
    }
    *spr_map_slot(flattener->pool, &flattener->constants, spr_pair(type, value)) = flat;
    return flat;
}

spr_ref spr_flat_constant(spr_flattener *flattener, spr_type type, spr_ref value)
{
    const sprig_context *context = flattener->context;
    unsigned kind = spr_kind_of(context, value);
    type = type ? type : spr_type_of(context, value);
    if ((kind != SPR_NODE_DENSE && kind != SPR_NODE_ARRAY) ||
        spr_kind_of(context, type) >= SPR_NODE_NONE ||
        (kind == SPR_NODE_DENSE && spr_kind_of(context, type) == SPR_OP_TypeVector)) {
        return value;
    }
    spr_node flat = spr_map_get(&flattener->constants, spr_pair(type, value));
    return flat ? flat
                : spr_recurse(&flattener->recursion, flattener->pool, flatten_composite, flattener,
                              type, value);
}

/* Makes a symbol of an op that has no parent. It keeps its debug name, and has no line. */
static spr_ref hoist(spr_flattener *flattener, spr_op op)
{
    sprig_context *context = flattener->context;
    spr_node name = spr_debug_name(context, op);
    spr_set_debug_location(context, op,
                           spr_with_other_names(context, 0, spr_other_names(context, op)));
    spr_set_attribute(context, op, SPR_KEY_SYMBOL_NAME,
                      spr_fresh_name(context, &flattener->last_name_number));
    spr_set_debug_name(context, op, name);
    spr_insert(context, spr_first_child(context, flattener->module), flattener->next_global, op);
    return spr_symbol_ref(op);
}

static bool is_zero_tensor(const sprig_context *context, spr_type type, spr_ref value)
{
    return spr_kind_of(context, type) == SPR_OP_TypeTensorARM &&
           spr_kind_of(context, value) == SPR_NODE_NUMBER && spr_number_bits(context, value) == 0;
}

static spr_ref replicated_constant(spr_flattener *flattener, spr_type type, spr_ref value);

/* MLIR lets the value be that of a part of a part, and so on. */
static spr_ref replicated_part(spr_flattener *flattener, spr_type type, spr_ref value)
{
    const sprig_context *context = flattener->context;
    spr_type part = spr_type_element(context, type, 0);
    return spr_composite_depth(context, part) > spr_composite_depth(context, value)
               ? replicated_constant(flattener, part, value)
               : spr_flat_constant(flattener, part, value);
}

/* The value comes first, which tells these calls from those of `flatten_composite`. */
static spr_ref hoist_replicated(void *user, spr_ref value, spr_type type)
{
    spr_flattener *flattener = user;
    sprig_context *context = flattener->context;
    spr_ref part = replicated_part(flattener, type, value);
    spr_op op = spr_op_create(context, SPR_OP_ConstantCompositeReplicateEXT, type, SPR_REFS(part));
    spr_op_at(context, op)->position = spr_op_at(context, flattener->current_op)->position;
    spr_ref symbol = hoist(flattener, op);
    *spr_map_slot(flattener->pool, &flattener->replicated, spr_pair(type, value)) = symbol;
    return symbol;
}

static spr_ref replicated_constant(spr_flattener *flattener, spr_type type, spr_ref value)
{
    spr_ref known = spr_map_get(&flattener->replicated, spr_pair(type, value));
    if (known || is_zero_tensor(flattener->context, type, value)) {
        return known ? known : spr_null(flattener->context, type);
    }
    return spr_recurse(&flattener->recursion, flattener->pool, hoist_replicated, flattener, value,
                       type);
}

/* The operation's decorations and name go to the constant, unless that has its own. */
static void unwrap_operation(spr_flattener *flattener, spr_op op)
{
    sprig_context *context = flattener->context;
    spr_op inner = spr_first_child(context, spr_first_child(context, op));
    spr_flatten_operands(flattener, inner);
    spr_refs operands = spr_operands(context, inner);
    spr_words_push(flattener->pool, &flattener->stack, SPR_LITERAL(spr_opcode(context, inner)));
    spr_words_append(flattener->pool, &flattener->stack, operands.items, operands.count);
    spr_op_at(context, op)->opcode = SPR_OP_SpecConstantOp;
    spr_set_operands(context, op, SPR_REFS_OF(&flattener->stack));
    flattener->stack.count = 0;
    spr_refs entries = spr_node_operands(context, spr_attributes(context, inner));
    for (uint32_t index = 0; index < entries.count; index += 2) {
        spr_set_attribute(context, op, entries.items[index], entries.items[index + 1]);
    }
    if (!spr_debug_name(context, op) && spr_debug_name(context, inner)) {
        spr_set_debug_name(context, op, spr_debug_name(context, inner));
    }
}

void spr_flatten_global(spr_flattener *flattener, spr_op op)
{
    sprig_context *context = flattener->context;
    spr_type type = spr_op_type(context, op);
    spr_ref value = spr_operand(context, op, 0);
    switch (spr_opcode(context, op)) {
    case SPR_OP_Constant:
        spr_set_operand(context, op, 0, spr_flat_constant(flattener, type, value));
        break;
    case SPR_OP_ConstantCompositeReplicateEXT:
        if (is_zero_tensor(context, type, value)) {
            spr_op_at(context, op)->opcode = SPR_OP_Constant;
            spr_set_operand(context, op, 0, spr_null(context, type));
        } else {
            spr_set_operand(context, op, 0, replicated_part(flattener, type, value));
        }
        break;
    case SPR_OP_SpecConstantComposite:
        push_flat_parts(flattener, type, spr_operands(context, op));
        spr_set_operands(context, op, SPR_REFS_OF(&flattener->stack));
        flattener->stack.count = 0;
        break;
    case SPR_OP_SPEC_OPERATION:
        unwrap_operation(flattener, op);
        break;
    default:
        spr_flatten_operands(flattener, op);
    }
}

void spr_refuse_decorations(spr_flattener *flattener, spr_op op)
{
    sprig_context *context = flattener->context;
    spr_refs entries = spr_node_operands(context, spr_attributes(context, op));
    for (uint32_t index = 0; index < entries.count && !flattener->has_failed; index += 2) {
        spr_ref key = entries.items[index];
        if (spr_key_is_decoration(key) ||
            (spr_is_node(key) && !spr_is_harmless_attribute(spr_string_text(context, key)))) {
            flattener->has_failed = true;
            spr_op_error(context, op, "has no id of its own in a binary, so it cannot have '%.*s'",
                         SPR_TEXT_ARGUMENTS(spr_key_name(context, key)));
        }
    }
}

static spr_ref operand_for(spr_flattener *flattener, spr_op op)
{
    sprig_context *context = flattener->context;
    unsigned opcode = spr_opcode(context, op);
    spr_type type = spr_op_type(context, op);
    spr_ref value = spr_operand(context, op, 0);
    if (opcode == SPR_OP_ADDRESS_OF || opcode == SPR_OP_REFERENCE_OF) {
        if (spr_attributes(context, op)) {
            spr_refuse_decorations(flattener, op);
        }
        return value;
    }
    bool is_annotated = spr_attributes(context, op) ||
                        (spr_debug_location(context, op) && spr_debug_name(context, op));
    if (!is_annotated && opcode == SPR_OP_Constant) {
        return spr_flat_constant(flattener, type, value);
    }
    if (!is_annotated && opcode == SPR_OP_Undef) {
        return spr_undefined(context, type);
    }
    if (!is_annotated && opcode == SPR_OP_ConstantCompositeReplicateEXT) {
        return replicated_constant(flattener, type, value);
    }
    /* The handle is to forward its uses, so the symbol is a copy. */
    spr_op copy = spr_op_allocate(context, opcode);
    *spr_op_at(context, copy) = *spr_op_at(context, op);
    spr_set_debug_location(context, copy, spr_debug_location(context, op));
    spr_flatten_global(flattener, copy);
    return hoist(flattener, copy);
}

void spr_flatten_value(spr_flattener *flattener, spr_op op)
{
    flattener->current_op = op;
    spr_replace(flattener->context, op, operand_for(flattener, op));
}

/* What stands between the annotations and the functions. Types and plain constants become nodes,
 * and all else symbols. */
#include "binary/read/reader.h"

static bool is_plain_constant(unsigned opcode)
{
    return opcode == SPR_OP_Constant || opcode == SPR_OP_ConstantTrue ||
           opcode == SPR_OP_ConstantFalse || opcode == SPR_OP_ConstantComposite ||
           opcode == SPR_OP_ConstantNull || opcode == SPR_OP_Undef;
}

static bool is_scalar_spec_constant(unsigned opcode)
{
    return opcode == SPR_OP_SpecConstant || opcode == SPR_OP_SpecConstantTrue ||
           opcode == SPR_OP_SpecConstantFalse;
}

void spr_push_global_operands(spr_reader *reader, spr_encoded *encoded)
{
    unsigned continuation = spr_continuation_of(encoded->opcode);
    spr_push_operands(reader, encoded, spr_instructions[encoded->opcode].operands, SPR_USE_GLOBAL);
    while (encoded->end < reader->word_count &&
           spr_opcode_at(reader, encoded->end) == continuation) {
        encoded->next = encoded->end + 1;
        encoded->end = spr_after(reader, encoded->end);
        spr_push_operands(reader, encoded, spr_instructions[continuation].operands, SPR_USE_GLOBAL);
    }
}

spr_op spr_claim_symbol(spr_reader *reader, const spr_encoded *encoded, unsigned opcode)
{
    sprig_context *context = reader->context;
    spr_ref known = spr_known_ref(reader, encoded->id, encoded->at);
    spr_op op = spr_index(known);
    if (!spr_is_symbol(known) || spr_opcode(context, op) != SPR_OP_UNDEFINED) {
        op = spr_op_allocate(context, opcode);
        spr_bind_id(reader, encoded->id, encoded->at, spr_symbol_ref(op));
    }
    spr_op_at(context, op)->opcode = (uint16_t)opcode;
    spr_op_at(context, op)->position = spr_word_position(reader, encoded->at);
    spr_append(context, reader->globals.parent, op);
    return op;
}

static void add_constant_symbol(spr_reader *reader, const spr_encoded *encoded, unsigned opcode,
                                spr_node constant)
{
    sprig_context *context = reader->context;
    spr_op op = spr_claim_symbol(reader, encoded, opcode);
    spr_op_at(context, op)->type = spr_node_link(context, constant);
    if (opcode != SPR_OP_Undef) {
        spr_set_operands(context, op, SPR_REFS(constant));
    }
    spr_name_symbol(reader, op, encoded);
}

/* A constant is a symbol if it has a name or a decoration, or if spelling it out wherever it is
 * used could make the text exponentially long. */
static void read_plain_constant(spr_reader *reader, spr_encoded *encoded)
{
    enum {
        HEAVIEST_IN_PLACE = 4096
    };
    sprig_context *context = reader->context;
    spr_node constant = spr_read_constant(reader, encoded);
    spr_notes notes = spr_notes_of(reader, encoded->id, encoded->at, 0);
    unsigned opcode = encoded->opcode == SPR_OP_Undef ? SPR_OP_Undef : SPR_OP_Constant;
    uint32_t weight = spr_node_at(context, constant)->weight;
    bool is_heavy = weight > HEAVIEST_IN_PLACE && encoded->opcode == SPR_OP_ConstantComposite &&
                    (!reader->options.is_for_mlir || weight > 256 * HEAVIEST_IN_PLACE);
    if (is_heavy || (!reader->options.is_for_mlir && (notes.name || notes.attributes))) {
        add_constant_symbol(reader, encoded, opcode, constant);
        return;
    }
    spr_declare_node(reader, encoded, constant);
    /* MLIR has no named constants, but can read one that stands by itself in the module. */
    if (notes.attributes) {
        reader->globals.position = spr_word_position(reader, encoded->at);
        spr_ref value = spr_kind_of(context, constant) == SPR_NODE_ARRAY
                            ? spr_node_with_link(context, constant, 0)
                            : constant;
        spr_op op = spr_build(&reader->globals, opcode, spr_node_link(context, constant),
                              (spr_refs){&value, opcode == SPR_OP_Constant});
        spr_op_at(context, op)->attributes = notes.attributes;
    }
}

static void read_global_variable(spr_reader *reader, spr_encoded *encoded, uint32_t base)
{
    sprig_context *context = reader->context;
    spr_type type = spr_type_by_id(reader, encoded->type_id, encoded->at);
    if (spr_kind_of(context, type) != SPR_OP_TypePointer ||
        spr_node_operand(context, type, 0) != reader->stack.items[base]) {
        spr_read_fail(reader, encoded->at,
                      "needs a pointer into its own storage class as its type, not %s",
                      spr_quote(context, type));
    }
    spr_op op = spr_claim_symbol(reader, encoded, SPR_OP_GLOBAL_VARIABLE);
    spr_fill_op(reader, op, encoded, base + 1);
    reader->stack.count = base;
    spr_name_symbol(reader, op, encoded);
}

static bool may_refer_ahead(spr_reader *reader, const spr_encoded *encoded)
{
    return spr_opcode_may_refer_ahead(encoded->opcode) ||
           spr_opcode_at(reader, encoded->at) == SPR_OP_ExtInstWithForwardRefsKHR ||
           encoded->opcode == SPR_OP_ConstantFunctionPointerINTEL;
}

static void read_symbol(spr_reader *reader, spr_encoded *encoded)
{
    if ((encoded->opcode == SPR_OP_ExtInst ||
         encoded->opcode == SPR_OP_ExtInstWithForwardRefsKHR) &&
        !spr_resolve_extended(reader, encoded)) {
        return;
    }
    uint32_t base = reader->stack.count;
    bool looks_ahead = may_refer_ahead(reader, encoded);
    reader->may_look_ahead += looks_ahead;
    spr_push_global_operands(reader, encoded);
    reader->may_look_ahead -= looks_ahead;
    if (encoded->opcode == SPR_OP_Variable) {
        read_global_variable(reader, encoded, base);
        return;
    }
    spr_op op = spr_claim_symbol(reader, encoded, encoded->opcode);
    spr_fill_op(reader, op, encoded, base);
    spr_name_symbol(reader, op, encoded);
}

static void read_node(spr_reader *reader, spr_encoded *encoded)
{
    const sprig_context *context = reader->context;
    if (spr_instructions[encoded->opcode].is_type) {
        spr_read_type(reader, encoded);
    } else {
        read_plain_constant(reader, encoded);
    }
    if (spr_node_at(context, spr_known_ref(reader, encoded->id, encoded->at))->depth >
        SPR_DEPTH_LIMIT) {
        reader->depth = SPR_NESTING_LIMIT;
        spr_read_nest(reader, encoded->at);
    }
    if (context->recursive_depth > SPR_RECURSIVE_DEPTH_LIMIT) {
        spr_read_fail(reader, encoded->at,
                      "brings the depths of all recursive structs to more than %d levels in sum",
                      SPR_RECURSIVE_DEPTH_LIMIT);
    }
}

static bool is_node_opcode(unsigned opcode)
{
    return spr_instructions[opcode].is_type || is_plain_constant(opcode);
}

void spr_read_global(spr_reader *reader, spr_encoded *encoded)
{
    if (spr_entry_for_id(reader, &reader->definitions, encoded->id, encoded->at) ==
        (encoded->at | SPR_READ_AHEAD)) {
        return;
    }
    if (is_node_opcode(encoded->opcode)) {
        read_node(reader, encoded);
    } else if (is_scalar_spec_constant(encoded->opcode)) {
        add_constant_symbol(reader, encoded, SPR_OP_SpecConstant,
                            spr_read_constant(reader, encoded));
    } else if (encoded->opcode == SPR_OP_Phi ||
               (spr_op_traits[encoded->opcode] & SPR_IS_ENCODING &&
                encoded->opcode != SPR_OP_ExtInstWithForwardRefsKHR)) {
        spr_read_fail(reader, encoded->at, "cannot stand outside a function");
    } else {
        read_symbol(reader, encoded);
    }
}

static spr_ref read_node_ahead(void *user, uint32_t id, uint32_t definition)
{
    spr_reader *reader = user;
    spr_encoded encoded = spr_decode(reader, definition);
    read_node(reader, &encoded);
    spr_set_entry_for_id(reader, &reader->definitions, id, definition, definition | SPR_READ_AHEAD);
    return spr_known_ref(reader, id, definition);
}

SPR_RARE static spr_ref read_ahead(spr_reader *reader, uint32_t id, uint32_t at)
{
    uint32_t definition = spr_definition_place(reader, id, at);
    if (!definition) {
        spr_read_fail(reader, at, "uses %%%u, which nothing defines before it", (unsigned)id);
    }
    spr_encoded encoded = spr_decode(reader, definition);
    uint32_t announced = spr_map_get(&reader->forward_pointers, id);
    if (!reader->may_look_ahead && !(announced && announced < at)) {
        spr_read_fail(reader, at, "uses %%%u before its definition", (unsigned)id);
    }
    if (!is_node_opcode(encoded.opcode)) {
        spr_ref symbol = spr_symbol_ref(spr_op_allocate(reader->context, SPR_OP_UNDEFINED));
        spr_bind_id(reader, id, at, symbol);
        return symbol;
    }
    spr_node line = reader->line;
    reader->line = 0;
    spr_read_nest(reader, at);
    reader->may_look_ahead++;
    spr_ref node =
        spr_recurse(&reader->recursion, reader->pool, read_node_ahead, reader, id, definition);
    reader->may_look_ahead--;
    reader->depth--;
    reader->line = line;
    return node;
}

spr_ref spr_global_by_id(spr_reader *reader, uint32_t id, uint32_t at)
{
    spr_ref ref = spr_known_ref(reader, id, at);
    ref = ref ? ref : spr_struct_in_progress(reader, id, at);
    ref = ref ? ref : read_ahead(reader, id, at);
    if (spr_is_value(ref) || spr_is_block(ref) || ref == SPR_UNIT) {
        spr_read_fail(reader, at, "cannot use %%%u, which is no type, constant or other global",
                      (unsigned)id);
    }
    return spr_mention(reader, ref);
}

/* The builder's life, its place, and the checks on what callers hand it. */
#include "api/build/builder.h"

#include "ir/debug.h"
#include "verify/verify.h"

enum {
    MOST_OPERANDS = 0xFFFF
};

SPR_RARE static sprig_status create_entry(sprig_context *context, sprig_builder **builder)
{
    *builder = spr_pool_take(context->pool, sizeof **builder);
    **builder = (sprig_builder){.context = context};
    return SPRIG_OK;
}

static sprig_status create_builder(sprig_context *context, sprig_builder **builder)
{
    SPR_RETURN_GUARDED(context, create_entry(context, builder));
}

sprig_builder *sprig_builder_create(sprig_context *context)
{
    sprig_builder *builder = NULL;
    return context && create_builder(context, &builder) == SPRIG_OK ? builder : NULL;
}

uint32_t spr_builder_exhausted(sprig_builder *builder)
{
    builder->status = spr_leave(builder->context, builder->outer_jump, SPRIG_ERROR_OUT_OF_MEMORY);
    return 0;
}

uint32_t spr_misuse(sprig_builder *builder, const char *action, const char *format, ...)
{
    sprig_context *context = builder->context;
    if (builder->status != SPRIG_OK) {
        return 0;
    }
    builder->status = SPRIG_ERROR_INVALID_INPUT;
    spr_buffer reason = {.pool = context->pool};
    va_list arguments;
    va_start(arguments, format);
    spr_put_format_list(&reason, format, arguments);
    va_end(arguments);

    /* An instruction's action is just its name, which saves making a phrase for each one built. */
    bool is_phrase = strchr(action, ' ') != NULL;
    spr_error(context, 0, is_phrase ? "cannot %s: %s" : "cannot build 'spirv.%s': %s", action,
              spr_buffer_text(&reason).bytes);
    spr_op function = builder->place.function;
    if (function) {
        spr_note(context, spr_op_at(context, function)->position, "in function %s",
                 spr_quote(context, spr_symbol_ref(function)));
    }
    if (builder->line) {
        spr_note(context, 0, "compiled from line %u of %s",
                 (unsigned)spr_type_literal(context, builder->line, 1),
                 spr_quote(context, spr_node_operand(context, builder->line, 0)));
    }
    return 0;
}

spr_op spr_given_op(sprig_builder *builder, const char *action, sprig_op op)
{
    return spr_live_op(builder->context, op)
               ? op.index
               : spr_misuse(builder, action, "the op is none of this context's, or was erased");
}

spr_type spr_given_type(sprig_builder *builder, const char *action, sprig_type type)
{
    return spr_live_type(builder->context, type)
               ? type.id
               : spr_misuse(builder, action, "a type is missing, or is none of this context's");
}

spr_ref spr_given_ref(sprig_builder *builder, const char *action, sprig_value value)
{
    sprig_context *context = builder->context;
    spr_ref ref = spr_live_ref(context, value);
    if (!ref) {
        return spr_misuse(builder, action,
                          value.id ? "a value is none of this context's, or was erased"
                                   : "a value is missing");
    }
    if (spr_is_symbol(ref) && spr_owner(context, ref) != builder->place.module) {
        return spr_misuse(builder, action, "%s is not of the module at hand",
                          spr_quote(context, ref));
    }
    return ref;
}

spr_op spr_given_value(sprig_builder *builder, const char *action, sprig_value value)
{
    spr_ref ref = spr_materialize(builder, spr_given_ref(builder, action, value));
    return spr_is_value(ref) ? ref : spr_misuse(builder, action, "it needs a value in a function");
}

bool spr_given_list(sprig_builder *builder, const char *action, const void *items, size_t count)
{
    if (count > MOST_OPERANDS || (count > 0 && !items)) {
        return spr_misuse(builder, action, "a list of %llu items is %s", (unsigned long long)count,
                          items ? "too long for an instruction" : "NULL");
    }
    SPR_RESERVE(builder->context->pool, &builder->operands, count);
    return true;
}

bool spr_take_values(sprig_builder *builder, const char *action, sprig_values values)
{
    bool is_valid = spr_given_list(builder, action, values.items, values.count);
    for (size_t index = 0; is_valid && index < values.count; index++) {
        spr_ref ref = spr_given_ref(builder, action, values.items[index]);
        builder->operands.items[builder->operands.count++] = ref;
        is_valid = ref != 0;
    }
    return is_valid;
}

bool spr_take_types(sprig_builder *builder, const char *action, sprig_types types)
{
    bool is_valid = spr_given_list(builder, action, types.items, types.count);
    for (size_t index = 0; is_valid && index < types.count; index++) {
        spr_type type = spr_given_type(builder, action, types.items[index]);
        builder->operands.items[builder->operands.count++] = type;
        is_valid = type && (type != SPR_TYPE_VOID ||
                            spr_misuse(builder, action, "type #%u is void", (unsigned)index));
    }
    return is_valid;
}

bool spr_take_words(sprig_builder *builder, const char *action, sprig_words words)
{
    bool is_valid = spr_given_list(builder, action, words.items, words.count);
    for (size_t index = 0; is_valid && index < words.count; index++) {
        spr_ref literal = spr_literal(builder->context, words.items[index]);
        builder->operands.items[builder->operands.count++] = literal;
    }
    return is_valid;
}

spr_place spr_place_at(sprig_builder *builder, spr_op block, spr_op before)
{
    sprig_context *context = builder->context;
    spr_place place = {.block = block, .before = before};
    spr_op root = block ? block : before;
    while (spr_parent(context, root)) {
        root = spr_parent(context, root);
        place.depth += spr_opcode(context, root) != SPR_OP_Label;
        if (!place.module && spr_op_has(context, root, SPR_HAS_SYMBOL_TABLE)) {
            place.module = root;
        } else if (!place.module && !place.function && spr_op_has(context, root, SPR_IS_FUNCTION)) {
            place.function = root;
        }
    }
    if (!(*spr_map_slot(context->pool, &builder->known_roots, root))++) {
        spr_words_push(context->pool, &builder->roots, root);
    }
    /* An op that was hoisted earlier may stand after this place. */
    if (before && block == spr_first_child(context, place.function)) {
        spr_map_clear(context->pool, &builder->hoisted);
    }
    return place;
}

static bool leads_to_block(unsigned opcode)
{
    return opcode == SPR_OP_Branch || opcode == SPR_OP_BranchConditional ||
           opcode == SPR_OP_Switch || !spr_opcode_is_instruction(opcode);
}

bool spr_place_is_open(sprig_builder *builder, const char *action)
{
    sprig_context *context = builder->context;
    spr_place *place = &builder->place;
    if (!place->function) {
        return spr_misuse(builder, action, "no function is open");
    }
    if (spr_opcode(context, place->block) != SPR_OP_Label ||
        (place->before && spr_parent(context, place->before) != place->block)) {
        return spr_misuse(builder, action, "the op at which the builder stood is gone");
    }
    spr_op last = spr_last_child(context, place->block);
    if (place->before || !spr_op_has(context, last, SPR_IS_TERMINATOR)) {
        return true;
    }
    if (!place->has_jumped && leads_to_block(spr_opcode(context, last))) {
        return spr_misuse(builder, action, "the block at hand has ended, with '%s'",
                          spr_op_name(context, last));
    }
    /* As in C, code may follow a return or a break. */
    place->block = spr_add_block(builder, spr_parent(context, place->block),
                                 spr_next(context, place->block), SPR_NO_REFS);
    place->is_unreachable = place->follows_jump = true;
    place->has_jumped = false;
    return true;
}

spr_op spr_add_op(sprig_builder *builder, unsigned opcode, spr_type type, spr_refs operands)
{
    sprig_context *context = builder->context;
    spr_op before = builder->place.before;
    spr_builder at = {context, builder->place.block, before, spr_op_at(context, before)->position};
    spr_op op = spr_build(&at, opcode, type, operands);
    spr_set_debug_location(context, op, builder->line);
    return op;
}

spr_op spr_add_hoisted(sprig_builder *builder, unsigned opcode, spr_type type, spr_refs operands)
{
    sprig_context *context = builder->context;
    spr_op entry = spr_first_child(context, builder->place.function);
    spr_op last = builder->place.last_hoisted;
    spr_op before = spr_parent(context, last) == entry ? spr_next(context, last)
                                                       : spr_first_instruction(context, entry);
    builder->place.last_hoisted =
        spr_build(&(spr_builder){context, entry, before}, opcode, type, operands);
    return builder->place.last_hoisted;
}

spr_ref spr_materialize(sprig_builder *builder, spr_ref ref)
{
    sprig_context *context = builder->context;
    spr_type type = spr_is_value(ref) ? 0 : spr_type_of(context, ref);
    spr_op entry = spr_first_child(context, builder->place.function);
    if (!type || !entry || spr_kind_of(context, type) == SPR_OP_TypeFunction) {
        return ref;
    }
    uint32_t *known = spr_map_slot(context->pool, &builder->hoisted, spr_pair(entry, ref));
    if (spr_parent(context, *known) != entry || spr_operand(context, *known, 0) != ref) {
        *known = spr_add_hoisted(builder, spr_value_opcode(context, ref), type, SPR_REFS(ref));
    }
    return *known;
}

spr_op spr_add_block(sprig_builder *builder, spr_op owner, spr_op before, spr_refs arguments)
{
    sprig_context *context = builder->context;
    spr_op block = spr_op_allocate(context, SPR_OP_Label);
    spr_insert(context, owner, before, block);
    for (uint32_t index = 0; index < arguments.count; index++) {
        spr_op argument =
            spr_op_create(context, SPR_OP_ARGUMENT, arguments.items[index], SPR_NO_REFS);
        spr_append(context, block, argument);
    }
    return block;
}

SPR_RARE static bool stand_before(sprig_builder *builder, sprig_op given)
{
    const char *action = "stand before an op";
    sprig_context *context = builder->context;
    spr_op op = spr_given_op(builder, action, given);
    spr_op block = spr_parent(context, op);
    if (spr_opcode(context, block) != SPR_OP_Label) {
        return spr_misuse(builder, action, "it is in no block");
    }
    /* Nothing may come between a block and its arguments, or an op and its results. */
    while (spr_opcode(context, op) == SPR_OP_ARGUMENT || spr_opcode(context, op) == SPR_OP_RESULT) {
        op = spr_next(context, op);
    }
    builder->place = spr_place_at(builder, block, op);
    return true;
}

void sprig_builder_before(sprig_builder *builder, sprig_op op)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, stand_before(builder, op));
}

SPR_RARE static bool stand_at_end(sprig_builder *builder, sprig_op given)
{
    const char *action = "stand at the end of an op";
    sprig_context *context = builder->context;
    spr_op block = spr_given_op(builder, action, given);
    if (spr_op_has(context, block, SPR_HAS_SYMBOL_TABLE)) {
        block = spr_first_child(context, block);
    }
    if (spr_opcode(context, block) != SPR_OP_Label) {
        return spr_misuse(builder, action, "it is neither a block nor a module");
    }
    builder->place = spr_place_at(builder, block, 0);
    return true;
}

void sprig_builder_at_end(sprig_builder *builder, sprig_op block)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, stand_at_end(builder, block));
}

SPR_RARE static bool set_line(sprig_builder *builder, const char *file, uint32_t line)
{
    sprig_context *context = builder->context;
    builder->line = 0;
    if (file) {
        spr_node name = spr_string(context, spr_text_of(file));
        spr_ref number = spr_literal(context, line);
        builder->line = spr_node_make(context, SPR_NODE_FILE_LOCATION, 0,
                                      SPR_REFS(name, number, SPR_LITERAL(0)));
    }
    return true;
}

void sprig_builder_set_line(sprig_builder *builder, const char *file, uint32_t line)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, set_line(builder, file, line));
}

static bool check_roots(sprig_builder *builder)
{
    sprig_context *context = builder->context;
    bool has_replaced_ops = context->has_replaced_ops;
    for (uint32_t index = 0; index < builder->roots.count; index++) {
        sprig_op root = {builder->roots.items[index]};
        if (!spr_live_op(context, root)) {
            continue;
        }
        context->has_replaced_ops = has_replaced_ops;
        spr_resolve_nested(context, root.index);
        if (!spr_ensure_verified(context, root)) {
            return false;
        }
    }
    return true;
}

SPR_RARE static bool finish(sprig_builder *builder)
{
    sprig_context *context = builder->context;
    if (builder->frames.count > 0) {
        return spr_misuse(builder, "finish building", "a '%s' lacks its sprig_build_end",
                          spr_op_name(context, SPR_LAST(&builder->frames).op));
    }
    for (uint32_t index = 0; index < builder->declared_structs.count; index++) {
        if (!spr_node_at(context, builder->declared_structs.items[index])->operands) {
            return spr_misuse(builder, "finish building",
                              "a declared struct lacks its sprig_struct_define");
        }
    }
    /* The callback must find the builder failed, should it use it. */
    builder->status = SPRIG_ERROR_INVALID_INPUT;
    bool is_valid = check_roots(builder);
    for (uint32_t index = 0; is_valid && index < builder->new_modules.count; index++) {
        sprig_op module = {builder->new_modules.items[index]};
        is_valid = !spr_live_op(context, module) || spr_complete_module(builder, module.index);
    }
    if (is_valid) {
        spr_list_new_globals(builder);
    }
    builder->status = spr_status_of(is_valid);
    builder->declared_structs.count = 0;
    builder->place = (spr_place){0};
    builder->roots.count = builder->new_modules.count = builder->demands.count = 0;
    spr_map_clear(context->pool, &builder->known_roots);
    spr_map_clear(context->pool, &builder->hoisted);
    spr_map_clear(context->pool, &builder->symbols);
    return is_valid;
}

static void finish_guarded(sprig_builder *builder)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, finish(builder));
}

sprig_status sprig_builder_finish(sprig_builder *builder)
{
    finish_guarded(builder);
    return builder && !builder->context->is_exhausted ? builder->status : SPRIG_ERROR_OUT_OF_MEMORY;
}

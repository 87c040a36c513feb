/* Putting modules side by side: renaming what clashes, and merging what is said twice. */
#include "analysis/call_graph.h"
#include "ir/debug.h"
#include "ir/decoration.h"
#include "ir/source.h"
#include "ir/traverse.h"
#include "legalize/legalize.h"
#include "link/linker.h"
#include "spelling/report.h"

static spr_node name_node_of(const sprig_context *context, spr_ref symbol)
{
    return spr_attribute(context, symbol, SPR_KEY_SYMBOL_NAME);
}

static spr_node with_next_suffix(spr_linker *linker, spr_node name)
{
    spr_buffer text = {.pool = linker->pool};
    spr_put_text(&text, spr_string_text(linker->context, name));
    spr_put_format(&text, "_%u", ++linker->last_suffix);
    spr_node suffixed = spr_string(linker->context, spr_buffer_text(&text));
    spr_pool_free(linker->pool, text.bytes);
    return suffixed;
}

/* `incoming` holds the names of the input that is being added. */
static void rename_clashing(spr_linker *linker, spr_op symbol, const spr_map *incoming)
{
    sprig_context *context = linker->context;
    spr_node old = name_node_of(context, symbol);
    spr_node name = 0;
    do {
        name = with_next_suffix(linker, old);
    } while (spr_map_get(&linker->symbols, name) || spr_map_get(incoming, name));
    spr_rename_symbol(context, symbol, name);
    *spr_map_slot(linker->pool, &linker->symbols, name) = symbol;
    if (linker->rename_log) {
        spr_text origin = spr_symbol_name(context, spr_map_get(&linker->origins, symbol));
        size_t start = linker->rename_log->length;
        spr_put_format(linker->rename_log, "// [%.*s] %s -> %s", SPR_TEXT_ARGUMENTS(origin),
                       spr_string_text(context, old).bytes, spr_string_text(context, name).bytes);
        for (char *at = linker->rename_log->bytes + start;
             at < linker->rename_log->bytes + linker->rename_log->length; at++) {
            *at = *at == '\n' || *at == '\r' ? (char)' ' : *at;
        }
        spr_put_char(linker->rename_log, '\n');
    }
}

/* An earlier function keeps its name. Any other earlier symbol gives way, as in MLIR. */
static void make_way(spr_linker *linker, spr_op body, spr_map *incoming)
{
    const sprig_context *context = linker->context;
    SPR_ARRAY(uint64_t) yielding = {0};
    SPR_FOR_CHILDREN (context, op, body) {
        spr_node name = name_node_of(context, op);
        spr_op earlier = spr_map_get(&linker->symbols, name);
        *spr_map_slot(linker->pool, incoming, name) = op;
        if (earlier && !spr_op_has(context, earlier, SPR_IS_FUNCTION)) {
            SPR_PUSH(linker->pool, &yielding,
                     spr_pair(spr_map_get(&linker->places, earlier), earlier));
        }
    }
    spr_sort_keys(yielding.items, yielding.count);
    for (uint32_t index = 0; index < yielding.count; index++) {
        spr_op earlier = (spr_op)yielding.items[index];
        *spr_map_slot(linker->pool, &linker->symbols, name_node_of(context, earlier)) = 0;
        rename_clashing(linker, earlier, incoming);
    }
}

/* The host asks for an entry point by its name and model, so the name changes only if it must. */
static void name_entry_point(spr_linker *linker, spr_op entry, const spr_map *incoming)
{
    sprig_context *context = linker->context;
    uint32_t place = spr_opcode(context, entry) == SPR_OP_EntryPoint ? 2 : 1;
    spr_ref model = place == 2 ? spr_operand(context, entry, 0) : 0;
    spr_ref function = spr_operand(context, entry, place - 1);
    spr_node given = spr_operand(context, entry, place);
    spr_node name = given;
    bool is_taken = spr_map_get(&linker->entry_names, spr_pair(name, model)) != 0;
    if ((is_taken || linker->renames_entry_points) &&
        spr_map_get(incoming, given) == spr_index(function)) {
        name = name_node_of(context, function);
    }
    while (spr_map_get(&linker->entry_names, spr_pair(name, model))) {
        name = with_next_suffix(linker, given);
    }
    *spr_map_slot(linker->pool, &linker->entry_names, spr_pair(name, model)) = entry;
    spr_set_operand(context, entry, place, name);
    if (name != given && !linker->renames_entry_points) {
        spr_warning(context, spr_op_at(context, entry)->position,
                    "the entry point '%s' becomes '%s', since an earlier input has that name",
                    spr_string_text(context, given).bytes, spr_string_text(context, name).bytes);
    }
}

static void absorb_module(spr_linker *linker, spr_op input)
{
    sprig_context *context = linker->context;
    spr_op body = spr_first_child(context, input);
    spr_op first = spr_first_child(context, body);
    spr_map incoming = {0};
    make_way(linker, body, &incoming);
    for (spr_op op = first; op; op = spr_first_child(context, body)) {
        spr_unlink(context, op);
        spr_append(context, spr_first_child(context, linker->module), op);
        *spr_map_slot(linker->pool, &linker->origins, op) = input;
        *spr_map_slot(linker->pool, &linker->places, op) = linker->origins.count;
        spr_node name = name_node_of(context, op);
        if (spr_map_get(&linker->symbols, name)) {
            rename_clashing(linker, op, &incoming);
        } else if (name) {
            *spr_map_slot(linker->pool, &linker->symbols, name) = op;
        }
    }
    for (spr_op op = first; op; op = spr_next(context, op)) {
        if (spr_opcode(context, op) == SPR_OP_EntryPoint ||
            spr_opcode(context, op) == SPR_OP_GraphEntryPointARM) {
            name_entry_point(linker, op, &incoming);
        }
    }
    spr_pool_free(linker->pool, incoming.entries);
}

void spr_combine_modules(spr_linker *linker, spr_refs modules)
{
    sprig_context *context = linker->context;
    spr_op first = modules.items[0];
    linker->module = spr_op_create(context, SPR_OP_MODULE, 0, spr_operands(context, first));
    spr_op_at(context, linker->module)->position = spr_op_at(context, first)->position;
    spr_append(context, linker->module, spr_op_allocate(context, SPR_OP_Label));
    for (uint32_t index = 0; index < modules.count; index++) {
        absorb_module(linker, modules.items[index]);
    }
}

/* Whether the op stands for something outside the module, so that two equal ones are one. */
static bool is_known_outside(const sprig_context *context, spr_op op)
{
    spr_node attributes = spr_attributes(context, op);
    switch (spr_opcode(context, op)) {
    case SPR_OP_SpecConstant:
        return spr_has_decoration(context, attributes, SPR_Decoration_SpecId);
    case SPR_OP_GLOBAL_VARIABLE:
        return spr_has_decoration(context, attributes, SPR_Decoration_Binding) ||
               spr_has_decoration(context, attributes, SPR_Decoration_BuiltIn) ||
               spr_has_decoration(context, attributes, SPR_Decoration_Location) ||
               spr_type_storage_class(context, spr_op_type(context, op)) ==
                   SPR_StorageClass_PushConstant;
    case SPR_OP_Source: /* One with text may be continued. */
        return spr_operands(context, op).count <= 3;
    case SPR_OP_ExtInstImport:
    case SPR_OP_SourceExtension:
    case SPR_OP_ModuleProcessed:
    case SPR_OP_SamplerImageAddressingModeNV:
        return true;
    default:
        return false;
    }
}

/* A node that is the same for two ops if they differ in name alone, and `type` is the same. */
static spr_node signature_of(sprig_context *context, spr_op op, spr_ref type)
{
    spr_node attributes =
        spr_dictionary_with(context, spr_attributes(context, op), SPR_KEY_SYMBOL_NAME, 0);
    spr_node operands = spr_array(context, 0, spr_operands(context, op));
    return spr_array(context, 0,
                     SPR_REFS(SPR_LITERAL(spr_opcode(context, op)), type, attributes, operands));
}

/* An earlier variable that differs at most in the names in its type, or else `op`. `kinds` has the
 * last variable for each signature without a type, and for each variable the one before it. */
static spr_op first_alike(spr_linker *linker, spr_op op, spr_map *kinds)
{
    sprig_context *context = linker->context;
    spr_type type = spr_op_type(context, op);
    spr_node kind = signature_of(context, op, spr_node_operand(context, type, 0));
    spr_op last = spr_map_get(kinds, kind);
    for (spr_op other = last; other; other = spr_map_get(kinds, other)) {
        if (spr_map_get(&linker->origins, other) != spr_map_get(&linker->origins, op) &&
            spr_join_types(linker, type, spr_op_type(context, other))) {
            return other;
        }
    }
    *spr_map_slot(linker->pool, kinds, op) = last;
    *spr_map_slot(linker->pool, kinds, kind) = op;
    return op;
}

static void merge_equal_ops(spr_linker *linker, bool takes_variables)
{
    sprig_context *context = linker->context;
    spr_map firsts = {0};
    spr_map kinds = {0};
    bool ignores_names = takes_variables && spr_is_flat(context, linker->module);
    spr_op next = spr_first_child(context, spr_first_child(context, linker->module));
    while (next) {
        spr_op op = next;
        next = spr_next(context, op);
        if (spr_is_global_variable(context, spr_symbol_ref(op)) != takes_variables ||
            !is_known_outside(context, op)) {
            continue;
        }
        spr_op *first = spr_map_slot(linker->pool, &firsts,
                                     signature_of(context, op, spr_op_type(context, op)));
        if (!*first) {
            *first = ignores_names ? first_alike(linker, op, &kinds) : op;
        }
        if (spr_map_get(&linker->origins, *first) != spr_map_get(&linker->origins, op)) {
            spr_replace(context, op, *first);
        }
    }
    spr_resolve_nested(context, linker->module);
}

void spr_merge_duplicates(spr_linker *linker)
{
    /* Constants first, since the types of variables may mention them. */
    merge_equal_ops(linker, false);
    merge_equal_ops(linker, true);
}

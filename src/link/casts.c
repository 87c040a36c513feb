/* Types that differ only as LLVM's opaque pointers and clang's initializers make them differ. */
#include "ir/build.h"
#include "ir/symbol.h"
#include "link/linker.h"

static bool is_aggregate_type(const sprig_context *context, spr_type type)
{
    return spr_kind_of(context, type) == SPR_OP_TypeStruct ||
           spr_kind_of(context, type) == SPR_OP_TypeArray;
}

static bool are_pointers_into(const sprig_context *context, spr_type wanted, spr_type provided)
{
    return spr_type_pointee(context, wanted) && spr_type_pointee(context, provided) &&
           spr_type_storage_class(context, wanted) == spr_type_storage_class(context, provided);
}

uint64_t spr_variable_size(spr_linker *linker, spr_type pointer)
{
    spr_type pointee = spr_type_pointee(linker->context, pointer);
    return pointee ? spr_layout_array_stride(&linker->layout, pointee, (spr_matrix_layout){0}) : 0;
}

/* SPIR-V has no type for `extern T name[]`, so LLVM imports it as an array of one byte. clang gives
 * a definition a struct that fits its initializer: the member of a union, the given part of an
 * array and the zeros after it, or the length of a flexible array. Rust gives it bytes. */
static bool variable_adapts(spr_linker *linker, spr_type wanted, spr_type provided)
{
    const sprig_context *context = linker->context;
    spr_type declared = spr_type_pointee(context, wanted);
    spr_type defined = spr_type_pointee(context, provided);
    spr_type declared_part = spr_without_arrays(context, declared);
    spr_type defined_part = spr_without_arrays(context, defined);
    uint64_t size = spr_variable_size(linker, wanted);
    bool holds_bytes = defined != defined_part &&
                       spr_kind_of(context, defined_part) == SPR_OP_TypeInt &&
                       spr_type_width(context, defined_part) == 8;
    bool may_be_reshaped = spr_kind_of(context, declared_part) == SPR_OP_TypeStruct ||
                           spr_kind_of(context, defined_part) == SPR_OP_TypeStruct || holds_bytes ||
                           are_pointers_into(context, declared_part, defined_part);
    return (size <= 1 && is_aggregate_type(context, declared)) ||
           (may_be_reshaped && size <= spr_variable_size(linker, provided));
}

bool spr_casts_can_adapt(spr_linker *linker, spr_type wanted, spr_type provided)
{
    const sprig_context *context = linker->context;
    if (are_pointers_into(context, wanted, provided)) {
        return variable_adapts(linker, wanted, provided);
    }
    spr_refs parts = spr_node_operands(context, wanted);
    bool adapts = spr_kind_of(context, wanted) == SPR_OP_TypeFunction &&
                  spr_kind_of(context, provided) == SPR_OP_TypeFunction &&
                  parts.count == spr_node_operands(context, provided).count;
    for (uint32_t index = 0; adapts && index < parts.count; index++) {
        spr_type other = spr_node_operand(context, provided, index);
        adapts = are_pointers_into(context, parts.items[index], other) ||
                 spr_join_types(linker, parts.items[index], other);
    }
    return adapts;
}

typedef struct redirection {
    spr_linker *linker;
    const spr_map *replacements;
    spr_map casts; /* By symbol, and the function or 0 that the cast is for. */
    uint32_t name_counter;
} redirection;

/* Outside a function, the cast is a specialization constant. */
static spr_ref cast_for(redirection *state, spr_op holder, spr_ref symbol, spr_ref replacement)
{
    sprig_context *context = state->linker->context;
    spr_type type = spr_type_of(context, symbol);
    bool is_in_function = spr_op_has(context, holder, SPR_IS_FUNCTION);
    spr_ref *cast = spr_map_slot(state->linker->pool, &state->casts,
                                 spr_pair(symbol, is_in_function ? holder : 0));
    if (!*cast && is_in_function) {
        *cast = spr_build_for(context, spr_first_after_variables(context, holder), SPR_OP_Bitcast,
                              type, SPR_REFS(replacement));
    } else if (!*cast) {
        *cast = spr_symbol_ref(spr_build_for(context, holder, SPR_OP_SpecConstantOp, type,
                                             SPR_REFS(SPR_LITERAL(SPR_OP_Bitcast), replacement)));
        spr_set_attribute(context, spr_index(*cast), SPR_KEY_SYMBOL_NAME,
                          spr_fresh_name(context, &state->name_counter));
    }
    return *cast;
}

/* `holder` is the op of the module that is `op` or holds it. */
static void redirect_operands(redirection *state, spr_op holder, spr_op op)
{
    sprig_context *context = state->linker->context;
    unsigned opcode = spr_opcode(context, op);
    for (uint32_t index = 0; index < spr_operands(context, op).count; index++) {
        spr_ref symbol = spr_operand(context, op, index);
        spr_ref replacement =
            spr_is_symbol(symbol) ? spr_map_get(state->replacements, spr_index(symbol)) : 0;
        if (!replacement || spr_opcode_is_information(opcode) || opcode == SPR_OP_EntryPoint) {
            continue;
        }
        bool needs_cast = spr_type_is_pointer(context, spr_type_of(context, symbol)) &&
                          spr_type_of(context, symbol) != spr_type_of(context, replacement);
        spr_set_operand(context, op, index,
                        needs_cast ? cast_for(state, holder, symbol, replacement) : replacement);
    }
}

void spr_redirect_with_casts(spr_linker *linker, const spr_map *replacements)
{
    sprig_context *context = linker->context;
    redirection state = {linker, replacements};
    SPR_FOR_CHILDREN (context, holder, spr_first_child(context, linker->module)) {
        for (spr_op op = holder; op; op = spr_walk_next(context, holder, op)) {
            bool is_redirected_call =
                spr_opcode(context, op) == SPR_OP_FunctionCall &&
                spr_map_get(replacements, spr_index(spr_operand(context, op, 0)));
            redirect_operands(&state, holder, op);
            if (is_redirected_call) {
                spr_fit_call(context, op);
            }
        }
    }
}

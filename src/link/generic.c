/* A unit of LLVM IR that takes address space 0 for all memory has Generic where others have
 * Function. Pointers pass between units in memory too, so then all of them must change. */
#include "ir/build.h"
#include "ir/rewrite.h"
#include "ir/substitute.h"
#include "link/linker.h"
#include "opencl/units.h"

typedef struct widening {
    sprig_context *context;
    spr_pool *pool;
    spr_substitution substitution;
    spr_map kernels; /* The set of functions that are entry points. */
    spr_map casts;   /* By value that stays in Function. */
} widening;

static bool points_into(const sprig_context *context, spr_type type, uint32_t storage_class)
{
    return spr_kind_of(context, type) == SPR_OP_TypePointer &&
           spr_type_storage_class(context, type) == storage_class;
}

static spr_type moved_to(sprig_context *context, spr_type pointer, uint32_t storage_class)
{
    return spr_pointer_type(context, spr_type_pointee(context, pointer), storage_class);
}

static spr_ref widen_type(void *context, spr_ref ref)
{
    return points_into(context, ref, SPR_StorageClass_Function)
               ? moved_to(context, ref, SPR_StorageClass_Generic)
               : ref;
}

/* Whether the op makes a private address, and does not just pass one on. */
static bool is_source(const widening *state, spr_op holder, spr_op op)
{
    unsigned opcode = spr_opcode(state->context, op);
    return points_into(state->context, spr_op_type(state->context, op),
                       SPR_StorageClass_Function) &&
           (opcode == SPR_OP_Variable || opcode == SPR_OP_VariableLengthArrayINTEL ||
            opcode == SPR_OP_SaveMemoryINTEL || opcode == SPR_OP_GenericCastToPtrExplicit ||
            (opcode == SPR_OP_ARGUMENT && spr_map_get(&state->kernels, holder)));
}

/* `start` is the first op after the function's variables. */
static void keep_private(widening *state, spr_op start, spr_op op)
{
    sprig_context *context = state->context;
    unsigned opcode = spr_opcode(context, op);
    spr_type generic = spr_op_type(context, op);
    spr_type own = moved_to(context, generic, SPR_StorageClass_Function);
    spr_op_at(context, op)->type = own;
    spr_op next =
        opcode == SPR_OP_Variable || opcode == SPR_OP_ARGUMENT ? start : spr_next(context, op);
    *spr_map_slot(state->pool, &state->casts, op) =
        spr_build_for(context, next, SPR_OP_PtrCastToGeneric, generic, SPR_REFS(op));
}

static void use_casts(widening *state, spr_op op)
{
    sprig_context *context = state->context;
    unsigned opcode = spr_opcode(context, op);
    bool keeps_address =
        opcode == SPR_OP_Load || opcode == SPR_OP_Store || opcode == SPR_OP_PtrCastToGeneric;
    for (uint32_t index = keeps_address; index < spr_operands(context, op).count; index++) {
        spr_ref operand = spr_operand(context, op, index);
        spr_op cast = spr_is_value(operand) ? spr_map_get(&state->casts, operand) : 0;
        if (cast && !spr_opcode_is_information(opcode)) {
            spr_set_operand(context, op, index, cast);
        }
    }
}

/* A cast between Function and Generic now changes nothing, and a few ops still want Function. */
static void fit_storage(sprig_context *context, spr_op op)
{
    bool is_constant = spr_opcode(context, op) == SPR_OP_SpecConstantOp;
    unsigned opcode = is_constant ? spr_literal_value(context, spr_operand(context, op, 0))
                                  : spr_opcode(context, op);
    spr_ref pointer = spr_operand(context, op, is_constant);
    if (opcode == SPR_OP_RestoreMemoryINTEL || opcode == SPR_OP_LifetimeStart ||
        opcode == SPR_OP_LifetimeStop) {
        spr_type type = moved_to(context, spr_type_of(context, pointer), SPR_StorageClass_Function);
        spr_set_operand(
            context, op, 0,
            spr_build_for(context, op, SPR_OP_GenericCastToPtr, type, SPR_REFS(pointer)));
    }
    if ((opcode != SPR_OP_PtrCastToGeneric && opcode != SPR_OP_GenericCastToPtr) ||
        spr_type_of(context, pointer) != spr_op_type(context, op)) {
        return;
    }
    if (is_constant) {
        spr_set_operand(context, op, 0, SPR_LITERAL(SPR_OP_Bitcast));
    } else {
        spr_change_op(context, op, SPR_OP_CopyObject, SPR_REFS(pointer));
    }
}

static void restore_signature(widening *state, spr_op kernel)
{
    sprig_context *context = state->context;
    spr_words types = {0};
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, kernel)) {
        if (spr_opcode(context, op) == SPR_OP_ARGUMENT) {
            spr_words_push(state->pool, &types, spr_op_type(context, op));
        }
    }
    spr_type type = spr_function_type(context, 0, SPR_REFS_OF(&types));
    spr_op_at(context, kernel)->type = type;
}

/* `holder` is an op of the module. */
static void widen_op(widening *state, spr_op holder)
{
    sprig_context *context = state->context;
    spr_words sources = {0};
    for (spr_op op = holder; op; op = spr_walk_next(context, holder, op)) {
        if (is_source(state, holder, op)) {
            spr_words_push(state->pool, &sources, op);
        }
        spr_substitute_in_op(&state->substitution, op);
    }
    spr_op start = sources.count > 0 ? spr_first_after_variables(context, holder) : 0;
    for (uint32_t index = 0; index < sources.count; index++) {
        keep_private(state, start, sources.items[index]);
    }
    for (spr_op op = holder; op; op = spr_walk_next(context, holder, op)) {
        use_casts(state, op);
    }
    if (spr_map_get(&state->kernels, holder)) {
        restore_signature(state, holder);
    }
    spr_pool_free(state->pool, sources.items);
}

static void widen_module(spr_linker *linker, spr_op module)
{
    sprig_context *context = linker->context;
    widening state = {
        context, linker->pool, {context, linker->pool, .change = widen_type, .user = context}};
    spr_op body = spr_first_child(context, module);
    SPR_FOR_CHILDREN (context, op, body) {
        if (spr_opcode(context, op) == SPR_OP_EntryPoint) {
            *spr_map_slot(state.pool, &state.kernels,
                          spr_index(spr_operand(context, op, SPR_ENTRY_FUNCTION))) = true;
        }
    }
    SPR_FOR_CHILDREN (context, op, body) {
        widen_op(&state, op);
    }
    SPR_FOR_NESTED (context, op, module) {
        fit_storage(context, op);
    }
}

static spr_op generic_marker(sprig_context *context, spr_op module)
{
    spr_node name = spr_string(context, spr_text_of(SPR_GENERIC_MARKER));
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module)) {
        if (spr_linkage_name(context, op) == name) {
            return op;
        }
    }
    return 0;
}

void spr_share_generic_default(spr_linker *linker, spr_refs modules)
{
    sprig_context *context = linker->context;
    spr_op first = 0;
    for (uint32_t index = 0; index < modules.count && !first; index++) {
        first = generic_marker(context, modules.items[index]);
    }
    for (uint32_t index = 0; index < modules.count && first; index++) {
        spr_op marker = generic_marker(context, modules.items[index]);
        if (!marker) {
            widen_module(linker, modules.items[index]);
        } else if (marker != first) {
            spr_erase(context, marker);
        }
    }
}

/* Variables, loads and stores, pointers and atomics. */
#include "verify/rules.h"

#include "ir/decoration.h"

static spr_type pointee_at(const spr_op_check *check, uint32_t place)
{
    return spr_type_pointee(check->context, spr_type_at(check, place));
}

static uint32_t storage_at(const spr_op_check *check, uint32_t place)
{
    return spr_type_storage_class(check->context, spr_type_at(check, place));
}

static bool is_negative_constant(const spr_op_check *check, uint32_t place)
{
    const sprig_context *context = check->context;
    spr_node constant = spr_constant_of(context, spr_operand_at(check, place));
    return spr_type_signedness(context, spr_type_at(check, place)) == SPR_SIGNED &&
           spr_number_signed(context, constant) < 0;
}

/* Variables */

static bool verify_initializer(spr_op_check *check, uint32_t place, spr_type type)
{
    const sprig_context *context = check->context;
    spr_ref initializer = spr_operand_at(check, place);
    if (!initializer) {
        return true;
    }
    /* MLIR lets one global variable start out with the contents of another. */
    if (!check->is_strict && spr_is_symbol(initializer) &&
        spr_opcode(context, initializer) == SPR_OP_GLOBAL_VARIABLE) {
        return true;
    }
    if (!spr_is_value(initializer)) {
        return spr_verify_constant_value(check, initializer, type);
    }
    spr_op definition = spr_definition_at(check, place);
    unsigned opcode = spr_opcode(context, definition);
    bool is_global =
        opcode == SPR_OP_GLOBAL_VARIABLE ||
        (opcode == SPR_OP_UntypedVariableKHR && spr_owner(context, definition) == check->module);
    if (!is_global && !spr_op_has(context, definition, SPR_IS_CONSTANT)) {
        return SPR_FAULT(check, "must be initialized with a constant or a global variable");
    }
    return spr_expect_type(check, place, type);
}

static bool verify_variable_storage(spr_op_check *check, bool is_local)
{
    uint32_t storage = storage_at(check, SPR_THE_RESULT);
    const char *name = spr_enumerant_string(SPR_KIND_StorageClass, storage);
    if (is_local && storage != SPR_StorageClass_Function) {
        return SPR_FAULT(check, "must have Function storage, not %s, which is for global variables",
                         name);
    }
    if (!is_local &&
        (storage == SPR_StorageClass_Function || storage == SPR_StorageClass_Generic)) {
        return SPR_FAULT(check, "cannot have %s storage outside a function", name);
    }
    if (check->opcode != SPR_OP_GLOBAL_VARIABLE && spr_word_at(check, 0) != storage) {
        return SPR_FAULT(check, "must have the storage class of its pointer type, %s", name);
    }
    return true;
}

static bool verify_variable_decorations(spr_op_check *check, bool is_local)
{
    static const uint32_t global_only[] = {SPR_Decoration_DescriptorSet, SPR_Decoration_Binding,
                                           SPR_Decoration_BuiltIn};
    const sprig_context *context = check->context;
    spr_node attributes = spr_attributes(context, check->op);
    for (size_t index = 0; attributes && is_local && index < SPR_COUNT(global_only); index++) {
        /* These mean nothing on a local, and MLIR refuses them. But SPIR-V itself does not, so
         * they may stay in a module that is to be a binary. */
        if (!check->module && spr_has_decoration(context, attributes, global_only[index])) {
            return SPR_FAULT(check, "cannot have a %s, which is for global variables",
                             spr_enumerant_string(SPR_KIND_Decoration, global_only[index]));
        }
    }
    return !attributes || !spr_has_decoration(context, attributes, SPR_Decoration_AliasedPointer) ||
           !spr_has_decoration(context, attributes, SPR_Decoration_RestrictPointer) ||
           SPR_FAULT(check, "cannot be both AliasedPointer and RestrictPointer");
}

static bool verify_any_variable(spr_op_check *check, bool is_local, uint32_t initializer,
                                spr_type type)
{
    return verify_variable_storage(check, is_local) &&
           verify_variable_decorations(check, is_local) &&
           verify_initializer(check, initializer, type);
}

bool spr_verify_variable(spr_op_check *check)
{
    check->dependence = spr_operand_at(check, 1) ? SPR_ON_ANYTHING : SPR_ON_TYPES;
    return spr_expect_constraint(check, SPR_THE_RESULT, T_IS(Pointer)) &&
           verify_any_variable(check, true, 1, pointee_at(check, SPR_THE_RESULT));
}

bool spr_verify_global_variable(spr_op_check *check)
{
    return spr_expect_constraint(check, SPR_THE_RESULT, T_POINTER | T_IS(Pointer)) &&
           verify_any_variable(check, false, 0, pointee_at(check, SPR_THE_RESULT));
}

bool spr_verify_untyped_variable(spr_op_check *check)
{
    uint32_t storage = storage_at(check, SPR_THE_RESULT);
    if (!spr_operand_at(check, 1) &&
        (storage == SPR_StorageClass_Function || storage == SPR_StorageClass_Private ||
         storage == SPR_StorageClass_Workgroup)) {
        return SPR_FAULT(check, "needs a data type in this storage class");
    }
    return verify_any_variable(check, check->function != 0, 2, spr_operand_at(check, 1));
}

/* Loads and stores */

bool spr_verify_memory_access(spr_op_check *check, uint32_t *place, bool reads, bool writes)
{
    const uint32_t flushes = SPR_MemoryAccess_MakePointerAvailable;
    const uint32_t refreshes = SPR_MemoryAccess_MakePointerVisible;
    if (*place >= check->operands.count) {
        return true;
    }
    uint32_t mask = spr_word_at(check, (*place)++);
    if (mask & SPR_MemoryAccess_Aligned && spr_count_bits(spr_word_at(check, *place)) != 1) {
        return SPR_FAULT(check, "has the alignment %u, which is no power of two",
                         (unsigned)spr_word_at(check, *place));
    }
    for (uint32_t left = spr_memory_access_parameters(mask); left > 0; left--, (*place)++) {
        if (spr_is_type(check->context, spr_operand_at(check, *place))) {
            return spr_mismatch(check, *place, "be no type");
        }
    }
    if (mask & flushes && !writes) {
        return SPR_FAULT(check, "cannot have MakePointerAvailable where it only reads");
    }
    if (mask & refreshes && !reads) {
        return SPR_FAULT(check, "cannot have MakePointerVisible where it only writes");
    }
    return !(mask & (flushes | refreshes)) || mask & SPR_MemoryAccess_NonPrivatePointer ||
           SPR_FAULT(check, "needs NonPrivatePointer to make a pointer available or visible");
}

static bool holds_runtime_array(spr_op_check *check, spr_type type)
{
    const sprig_context *context = check->context;
    for (uint32_t depth = 0; depth < SPR_DEPTH_LIMIT; depth++) {
        unsigned kind = spr_kind_of(context, type);
        if (kind != SPR_OP_TypeStruct && kind != SPR_OP_TypeArray) {
            return kind == SPR_OP_TypeRuntimeArray;
        }
        type = spr_type_element(context, type, spr_node_operands(context, type).count - 1);
    }
    return false;
}

bool spr_verify_load(spr_op_check *check)
{
    uint32_t place = 1;
    if (check->is_strict && holds_runtime_array(check, check->type)) {
        return spr_mismatch(check, SPR_THE_RESULT, "have a fixed size");
    }
    return spr_verify_memory_access(check, &place, true, false);
}

bool spr_verify_store(spr_op_check *check)
{
    uint32_t place = 2;
    spr_type pointee = pointee_at(check, 0);
    bool is_relaxed = check->allowances & SPR_ALLOW_STRUCT_STORE &&
                      spr_kind_of(check->context, pointee) == SPR_OP_TypeStruct;
    return (!pointee ||
            (is_relaxed && spr_types_match_logically(check, pointee, spr_type_at(check, 1))) ||
            spr_expect_type(check, 1, pointee)) &&
           spr_verify_memory_access(check, &place, false, true);
}

/* One mask serves both pointers; of two, the first is the target's. */
static bool verify_copy_access(spr_op_check *check, uint32_t first)
{
    uint32_t place = first;
    if (!spr_verify_memory_access(check, &place, true, true)) {
        return false;
    }
    return place >= check->operands.count ||
           (spr_verify_memory_access(check, &first, false, true) &&
            spr_verify_memory_access(check, &place, true, false));
}

bool spr_verify_copy_memory(spr_op_check *check)
{
    spr_type target = pointee_at(check, 0);
    spr_type source = pointee_at(check, 1);
    if (target && source && !spr_same_type(check, target, source)) {
        return SPR_FAULT(check, "must copy between pointers to one type, not from %s to %s",
                         spr_type_phrase(check, source), spr_type_phrase(check, target));
    }
    if (!spr_type_fits(check, target ? target : source, T_VALUE)) {
        return SPR_FAULT(check, "needs a pointer whose type says how much to copy");
    }
    return verify_copy_access(check, 2);
}

bool spr_verify_copy_memory_sized(spr_op_check *check)
{
    const sprig_context *context = check->context;
    uint64_t size = 0;
    if (spr_constant_integer(context, spr_operand_at(check, 2), &size) &&
        (size == 0 || is_negative_constant(check, 2))) {
        return SPR_FAULT(check, "must copy at least one byte");
    }
    return verify_copy_access(check, 3);
}

/* Pointers */

/* The type that the index at `place` picks from `type`, or 0 after an error. */
static spr_type step_into(spr_op_check *check, spr_type type, uint32_t place)
{
    const sprig_context *context = check->context;
    uint64_t index = 0;
    bool is_known = spr_constant_integer(context, spr_operand_at(check, place), &index);
    if (is_known && check->is_strict && is_negative_constant(check, place) &&
        spr_has_logical_addressing(check) &&
        storage_at(check, SPR_THE_RESULT) != SPR_StorageClass_PhysicalStorageBuffer) {
        SPR_FAULT(check, "has a negative index into a logical pointer");
        return 0;
    }
    if (spr_kind_of(context, type) == SPR_OP_TypeStruct) {
        if (!is_known) {
            SPR_FAULT(check, "%s must be a constant, since it picks a member of %s",
                      spr_place_phrase(check, place), spr_type_phrase(check, type));
            return 0;
        }
        if (index >= spr_node_operands(context, type).count) {
            SPR_FAULT(check, "picks member %llu, which %s does not have", (unsigned long long)index,
                      spr_type_phrase(check, type));
            return 0;
        }
    }
    spr_type part = spr_type_element(context, type, index);
    if (!part || spr_kind_of(context, type) == SPR_OP_TypeTensorARM) {
        SPR_FAULT(check, "has too many indices: %s has no parts to point to",
                  spr_type_phrase(check, type));
        return 0;
    }
    return part;
}

bool spr_verify_access_chain(spr_op_check *check)
{
    const sprig_context *context = check->context;
    unsigned opcode = check->opcode;
    bool is_typed = opcode <= SPR_OP_InBoundsPtrAccessChain;
    bool has_element = opcode == SPR_OP_PtrAccessChain || opcode == SPR_OP_InBoundsPtrAccessChain ||
                       opcode == SPR_OP_UntypedPtrAccessChainKHR ||
                       opcode == SPR_OP_UntypedInBoundsPtrAccessChainKHR;
    uint32_t base = is_typed ? 0 : 1;
    spr_type type = is_typed ? pointee_at(check, 0) : spr_operand_at(check, 0);
    if (!is_typed && spr_type_is_pointer(context, type)) {
        return spr_mismatch(check, 0, "be a type that is no pointer");
    }
    for (uint32_t place = base + 1 + has_element; place < check->operands.count; place++) {
        type = step_into(check, type, place);
        if (!type) {
            return false;
        }
    }
    if (storage_at(check, base) != storage_at(check, SPR_THE_RESULT)) {
        return spr_mismatch(check, SPR_THE_RESULT, "have the storage class of its base");
    }
    return !is_typed || spr_same_type(check, type, pointee_at(check, SPR_THE_RESULT)) ||
           SPR_FAULT(check, "leads to %s, but its result is %s", spr_type_phrase(check, type),
                     spr_type_phrase(check, check->type));
}

bool spr_verify_raw_access_chain(spr_op_check *check)
{
    const sprig_context *context = check->context;
    uint32_t robustness = spr_word_at(check, 4);
    uint64_t stride = 0;
    if (!spr_type_fits(check, pointee_at(check, SPR_THE_RESULT),
                       CLASS_STRUCT | CLASS_ARRAY | CLASS_MATRIX)) {
        return spr_mismatch(check, SPR_THE_RESULT, "not point to an array, a matrix or a struct");
    }
    if (storage_at(check, 0) != storage_at(check, SPR_THE_RESULT)) {
        return spr_mismatch(check, SPR_THE_RESULT, "have the storage class of its base");
    }
    if (!spr_constant_integer(context, spr_operand_at(check, 1), &stride)) {
        return SPR_FAULT(check, "needs a stride that cannot be specialized");
    }
    if (robustness && storage_at(check, 0) == SPR_StorageClass_PhysicalStorageBuffer) {
        return SPR_FAULT(check, "cannot check the bounds of a physical pointer");
    }
    return !(robustness & SPR_RawAccessChainOperands_RobustnessPerElementNV) ||
           (stride && robustness == SPR_RawAccessChainOperands_RobustnessPerElementNV) ||
           SPR_FAULT(check, "checks bounds for each element, which needs a stride above 0 and "
                            "rules out checks for each component");
}

bool spr_verify_array_length(spr_op_check *check)
{
    const sprig_context *context = check->context;
    bool is_typed = check->opcode == SPR_OP_ArrayLength;
    spr_type block = is_typed ? pointee_at(check, 0) : spr_operand_at(check, 0);
    uint32_t member = spr_word_at(check, is_typed ? 1 : 2);
    if (spr_kind_of(context, block) != SPR_OP_TypeStruct ||
        member + 1 != spr_node_operands(context, block).count ||
        spr_kind_of(context, spr_node_operand(context, block, member)) != SPR_OP_TypeRuntimeArray) {
        return SPR_FAULT(check, "must name a runtime array that ends a struct, not member %u of %s",
                         (unsigned)member, spr_type_phrase(check, block));
    }
    return true;
}

/* The specification asks for a pointer. Kernel compilers also give it a type. */
bool spr_verify_size_of(spr_op_check *check)
{
    spr_ref operand = spr_operand_at(check, 0);
    if (!spr_is_type(check->context, operand)) {
        return spr_expect_constraint(check, 0, T_POINTER);
    }
    return !(spr_classify(check, operand) & CLASS_NOTHING) ||
           SPR_FAULT(check, "measures a type that has no size");
}

bool spr_verify_pointer_comparison(spr_op_check *check)
{
    if (pointee_at(check, 0) && pointee_at(check, 1)) {
        return spr_expect_constraint(check, 1, T_SAME | T_OF(0));
    }
    return storage_at(check, 0) == storage_at(check, 1) ||
           spr_mismatch(check, 1, "have the storage class of operand #0");
}

bool spr_verify_atomic(spr_op_check *check)
{
    const spr_constraint half_vector = T_FLOAT | T_16 | T_SHAPE(CLASS_VECTOR2 | CLASS_VECTOR4);
    return spr_type_is_scalar(check->context, check->type) ||
           spr_type_fits(check, check->type, half_vector) ||
           spr_mismatch(check, SPR_THE_RESULT, "be a scalar, or a vector of 2 or 4 'f16'");
}

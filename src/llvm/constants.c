/* Operands: the values already translated, and constants of every kind. */
#include "llvm/translator.h"

static void multiply_and_add(uint32_t *words, uint32_t count, uint32_t factor, uint64_t carry)
{
    for (uint32_t index = 0; index < count; index++) {
        carry += (uint64_t)words[index] * factor;
        words[index] = (uint32_t)carry;
        carry >>= 32;
    }
}

void spr_cl_read_number(spr_cl_translator *translator, LLVMValueRef number, uint64_t *limbs)
{
    uint32_t width = spr_cl_width(translator, LLVMTypeOf(number));
    if (width <= CL_LIMB_BITS) {
        /* Unlike a detour through `double`, a folded cast keeps the payload of a NaN. */
        LLVMTypeRef bits = LLVMIntTypeInContext(translator->llvm, width);
        limbs[0] = LLVMConstIntGetZExtValue(LLVMConstBitCast(number, bits));
        return;
    }
    /* LLVM-C gives a wide integer only as text, such as "i65 -3". */
    char *printed = LLVMPrintValueToString(number);
    const char *digit = strchr(printed, ' ') + 1;
    bool is_negative = *digit == '-';
    uint32_t words[2 * CL_MOST_LIMBS] = {0};
    for (digit += is_negative; spr_is_digit(*digit); digit++) {
        multiply_and_add(words, SPR_COUNT(words), 10, (uint64_t)(*digit - '0'));
    }
    LLVMDisposeMessage(printed);
    bool has_lower_bits = false;
    for (size_t index = 0; index * CL_LIMB_BITS < width; index++) {
        uint64_t limb = spr_pair(words[2 * index + 1], words[2 * index]);
        limbs[index] = is_negative ? ~limb + !has_lower_bits : limb;
        limbs[index] &= spr_width_mask(width - (uint32_t)index * CL_LIMB_BITS);
        has_lower_bits |= limb != 0;
    }
}

static spr_node number_node(spr_cl_translator *translator, LLVMValueRef number, spr_type type)
{
    sprig_context *context = translator->context;
    uint64_t limbs[CL_MOST_LIMBS] = {0};
    spr_cl_read_number(translator, number, limbs);
    if (spr_type_is_scalar(context, type)) {
        return spr_number(context, type, limbs[0]);
    }
    spr_ref items[CL_MOST_LIMBS];
    spr_refs used = {items, (uint32_t)spr_type_element_count(context, type)};
    for (uint32_t index = 0; index < used.count; index++) {
        items[index] = spr_number(context, SPR_TYPE_I64, limbs[index]);
    }
    return spr_array(context, type, used);
}

static spr_node constant_node(spr_cl_translator *translator, LLVMValueRef constant);

static spr_node composite_node(spr_cl_translator *translator, LLVMValueRef constant, spr_type type)
{
    sprig_context *context = translator->context;
    uint64_t count = spr_cl_part_count(LLVMTypeOf(constant));
    spr_words parts = {0};
    for (unsigned index = 0; index < count; index++) {
        spr_node part = constant_node(translator, LLVMGetAggregateElement(constant, index));
        if (!part) {
            return 0;
        }
        spr_words_push(translator->pool, &parts, part);
    }
    return spr_composite(context, type, SPR_REFS_OF(&parts));
}

/* 0 if the constant holds an address. Undefined parts are zero. */
static spr_node constant_node(spr_cl_translator *translator, LLVMValueRef constant)
{
    spr_node node = spr_map_get(&translator->constant_nodes, spr_cl_key(constant));
    if (node) {
        return node;
    }
    spr_type type = spr_cl_type(translator, LLVMTypeOf(constant));
    if (LLVMIsNull(constant) || LLVMIsUndef(constant)) {
        node = spr_zero(translator->context, type);
    } else if (spr_cl_is_composite(constant)) {
        node = composite_node(translator, constant, type);
    } else if (LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant)) {
        node = number_node(translator, constant, type);
    }
    *spr_map_slot(translator->pool, &translator->constant_nodes, spr_cl_key(constant)) = node;
    return node;
}

spr_ref spr_cl_constituent(spr_cl_translator *translator, LLVMValueRef constant)
{
    spr_ref part = spr_cl_plain_value(translator, constant);
    if (translator->function || !spr_is_symbol(part) ||
        spr_opcode(translator->context, part) != SPR_OP_GLOBAL_VARIABLE) {
        return part;
    }
    /* A variable cannot be a part of a constant, but an operation on it can. */
    return CL_EMIT(translator, InBoundsPtrAccessChain, spr_cl_type_of(translator, part), part,
                   spr_splat(translator->context, translator->size_type, 0));
}

static spr_ref composite_with_addresses(spr_cl_translator *translator, LLVMValueRef constant,
                                        spr_type type)
{
    spr_words parts = {0};
    for (unsigned index = 0; index < spr_cl_part_count(LLVMTypeOf(constant)); index++) {
        spr_words_push(translator->pool, &parts,
                       spr_cl_constituent(translator, LLVMGetAggregateElement(constant, index)));
    }
    return spr_cl_emit_list(translator, SPR_OP_CompositeConstruct, type, &parts);
}

static spr_ref function_address(spr_cl_translator *translator, LLVMValueRef function, spr_type type)
{
    sprig_context *context = translator->context;
    /* A block's literal holds the address of its function, but clang never calls through it. */
    if (strstr(spr_cl_name_of(function).bytes, "_block_invoke")) {
        return spr_zero(context, type);
    }
    spr_ref symbol = spr_cl_symbol(translator, function);
    spr_ref pointer = spr_map_get(&translator->function_pointers, symbol);
    if (!pointer) {
        pointer = spr_cl_add_symbol(translator, SPR_OP_ConstantFunctionPointerINTEL,
                                    spr_pointer_type(context, spr_cl_type_of(translator, symbol),
                                                     SPR_StorageClass_CodeSectionINTEL),
                                    SPR_REFS(symbol), spr_text_of(""));
        *spr_map_slot(translator->pool, &translator->function_pointers, symbol) = pointer;
    }
    return spr_cl_from_integer(translator, spr_cl_to_integer(translator, pointer), type);
}

static spr_ref constant_value(spr_cl_translator *translator, LLVMValueRef constant)
{
    spr_type type = spr_cl_type(translator, LLVMTypeOf(constant));
    if (LLVMIsUndef(constant)) {
        return spr_undefined(translator->context, type);
    }
    spr_node node = constant_node(translator, constant);
    if (node) {
        return node;
    }
    switch (LLVMGetValueKind(constant)) {
    case LLVMGlobalVariableValueKind:
        return spr_cl_variable_address(translator, constant);
    case LLVMGlobalAliasValueKind:
        if (!LLVMIsAFunction(spr_cl_strip_casts(constant, false))) {
            return spr_cl_alias_address(translator, constant);
        }
        return spr_cl_is_replaceable(constant)
                   ? function_address(translator, constant, type)
                   : spr_cl_address(translator, LLVMAliasGetAliasee(constant));
    case LLVMFunctionValueKind:
        return function_address(translator, constant, type);
    case LLVMConstantExprValueKind:
        return spr_cl_operation(translator, constant);
    default:
        if (!spr_cl_is_composite(constant)) {
            spr_cl_fail_on_operation(translator, constant);
        }
        return composite_with_addresses(translator, constant, type);
    }
}

spr_ref spr_cl_address(spr_cl_translator *translator, LLVMValueRef value)
{
    spr_ref known = spr_map_get(&translator->values, spr_cl_key(value));
    if (known) {
        return known;
    }
    if (!LLVMIsAConstant(value)) {
        spr_cl_fail_on_type(translator, LLVMTypeOf(value));
    }
    spr_cl_descend(translator);
    spr_ref made = constant_value(translator, value);
    translator->depth--;
    return made;
}

spr_ref spr_cl_value(spr_cl_translator *translator, LLVMValueRef value)
{
    spr_ref made = spr_cl_address(translator, value);
    return spr_type_is_pointer(translator->context, spr_cl_type_of(translator, made))
               ? spr_cl_cast_storage(translator, made,
                                     spr_cl_storage_class(translator, LLVMTypeOf(value)))
               : made;
}

spr_ref spr_cl_operand(spr_cl_translator *translator, LLVMValueRef user, unsigned index)
{
    return spr_cl_value(translator, LLVMGetOperand(user, index));
}

spr_ref spr_cl_plain_value(spr_cl_translator *translator, LLVMValueRef value)
{
    spr_type type = spr_cl_type(translator, LLVMTypeOf(value));
    return spr_build_bitcast(&translator->builder, spr_cl_value(translator, value), type);
}

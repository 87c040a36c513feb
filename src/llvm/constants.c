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

/* The bits of a scalar number, in zeroed `limbs`. */
static void read_number(cl_translator *translator, LLVMValueRef number, uint64_t *limbs)
{
    uint32_t width = cl_width(translator, LLVMTypeOf(number));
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

static spr_node number_node(cl_translator *translator, LLVMValueRef number, spr_type type)
{
    sprig_context *context = translator->context;
    uint64_t limbs[CL_MOST_LIMBS] = {0};
    read_number(translator, number, limbs);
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

static spr_node constant_node(cl_translator *translator, LLVMValueRef constant);

static spr_node composite_node(cl_translator *translator, LLVMValueRef constant, spr_type type)
{
    sprig_context *context = translator->context;
    uint64_t count = cl_part_count(LLVMTypeOf(constant));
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

static bool is_composite(LLVMValueRef constant)
{
    return !LLVMIsAConstantExpr(constant) && cl_part_count(LLVMTypeOf(constant)) > 0;
}

/* 0 if the constant holds an address. Undefined parts are zero. */
static spr_node constant_node(cl_translator *translator, LLVMValueRef constant)
{
    spr_node node = spr_map_get(&translator->constant_nodes, cl_key(constant));
    if (node) {
        return node;
    }
    spr_type type = cl_type(translator, LLVMTypeOf(constant));
    if (LLVMIsNull(constant) || LLVMIsUndef(constant)) {
        node = spr_zero(translator->context, type);
    } else if (is_composite(constant)) {
        node = composite_node(translator, constant, type);
    } else if (LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant)) {
        node = number_node(translator, constant, type);
    }
    *spr_map_slot(translator->pool, &translator->constant_nodes, cl_key(constant)) = node;
    return node;
}

static spr_ref composite_with_addresses(cl_translator *translator, LLVMValueRef constant,
                                        spr_type type)
{
    spr_words parts = {0};
    for (unsigned index = 0; index < cl_part_count(LLVMTypeOf(constant)); index++) {
        spr_ref part = cl_plain_value(translator, LLVMGetAggregateElement(constant, index));
        if (!translator->function && spr_is_symbol(part) &&
            spr_opcode(translator->context, part) == SPR_OP_GLOBAL_VARIABLE) {
            /* A variable cannot be a part of a constant, but an operation on it can. */
            part = CL_EMIT(translator, InBoundsPtrAccessChain, cl_type_of(translator, part), part,
                           spr_splat(translator->context, translator->size_type, 0));
        }
        spr_words_push(translator->pool, &parts, part);
    }
    return spr_build(&translator->builder, SPR_OP_CompositeConstruct, type, SPR_REFS_OF(&parts));
}

static spr_ref function_address(cl_translator *translator, LLVMValueRef function, spr_type type)
{
    sprig_context *context = translator->context;
    /* A block's literal holds the address of its function, but clang never calls through it. */
    if (strstr(cl_name_of(function).bytes, "_block_invoke")) {
        return spr_zero(context, type);
    }
    spr_ref symbol = cl_symbol(translator, function);
    spr_ref pointer = spr_map_get(&translator->function_pointers, symbol);
    if (!pointer) {
        pointer = cl_add_symbol(translator, SPR_OP_ConstantFunctionPointerINTEL,
                                spr_pointer_type(context, cl_type_of(translator, symbol),
                                                 SPR_StorageClass_CodeSectionINTEL),
                                SPR_REFS(symbol), spr_text_of(""));
        *spr_map_slot(translator->pool, &translator->function_pointers, symbol) = pointer;
    }
    return cl_from_integer(translator, cl_to_integer(translator, pointer), type);
}

static spr_ref constant_value(cl_translator *translator, LLVMValueRef constant)
{
    spr_type type = cl_type(translator, LLVMTypeOf(constant));
    if (LLVMIsUndef(constant)) {
        return spr_undefined(translator->context, type);
    }
    spr_node node = constant_node(translator, constant);
    if (node) {
        return node;
    }
    switch (LLVMGetValueKind(constant)) {
    case LLVMGlobalVariableValueKind:
        return cl_variable_address(translator, constant);
    case LLVMGlobalAliasValueKind:
        return cl_is_replaceable(constant) && LLVMIsAFunction(cl_strip_casts(constant, false))
                   ? function_address(translator, constant, type)
                   : cl_address(translator, LLVMAliasGetAliasee(constant));
    case LLVMFunctionValueKind:
        return function_address(translator, constant, type);
    case LLVMConstantExprValueKind:
        return cl_operation(translator, constant);
    default:
        if (!is_composite(constant)) {
            cl_fail_on_operation(translator, constant);
        }
        return composite_with_addresses(translator, constant, type);
    }
}

spr_ref cl_address(cl_translator *translator, LLVMValueRef value)
{
    spr_ref known = spr_map_get(&translator->values, cl_key(value));
    if (known) {
        return known;
    }
    if (!LLVMIsAConstant(value)) {
        cl_fail_on_type(translator, LLVMTypeOf(value));
    }
    cl_descend(translator);
    spr_ref made = constant_value(translator, value);
    translator->depth--;
    return made;
}

spr_ref cl_value(cl_translator *translator, LLVMValueRef value)
{
    spr_ref made = cl_address(translator, value);
    return spr_type_is_pointer(translator->context, cl_type_of(translator, made))
               ? cl_cast_storage(translator, made, cl_storage_class(translator, LLVMTypeOf(value)))
               : made;
}

spr_ref cl_operand(cl_translator *translator, LLVMValueRef user, unsigned index)
{
    return cl_value(translator, LLVMGetOperand(user, index));
}

spr_ref cl_plain_value(cl_translator *translator, LLVMValueRef value)
{
    spr_type type = cl_type(translator, LLVMTypeOf(value));
    return spr_build_bitcast(&translator->builder, cl_value(translator, value), type);
}

static void write_bits(cl_translator *translator, LLVMValueRef constant, uint8_t *bytes,
                       uint64_t first_bit)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant)) {
        return;
    }
    if (is_composite(constant)) {
        bool is_vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
        for (unsigned index = 0; index < cl_part_count(type); index++) {
            uint64_t offset = is_vector ? (uint64_t)index * cl_width(translator, type)
                                        : 8 * cl_part_offset(translator, type, index);
            write_bits(translator, LLVMGetAggregateElement(constant, index), bytes,
                       first_bit + offset);
        }
        return;
    }
    if (!LLVMIsAConstantInt(constant) && !LLVMIsAConstantFP(constant)) {
        cl_fail(translator, "unsupported mix of addresses and odd-sized members");
    }
    uint64_t limbs[CL_MOST_LIMBS] = {0};
    read_number(translator, constant, limbs);
    for (uint32_t bit = 0, width = cl_width(translator, type); bit < width; bit++) {
        unsigned is_set = limbs[bit / CL_LIMB_BITS] >> (bit % CL_LIMB_BITS) & 1;
        bytes[(first_bit + bit) / 8] |= (uint8_t)(is_set << ((first_bit + bit) % 8));
    }
}

spr_ref cl_initializer(cl_translator *translator, LLVMValueRef constant)
{
    sprig_context *context = translator->context;
    spr_type type = cl_memory_type(translator, LLVMTypeOf(constant));
    if (LLVMIsNull(constant) || LLVMIsUndef(constant)) {
        return spr_zero(context, type);
    }
    if (cl_is_regular(translator, LLVMTypeOf(constant))) {
        return cl_plain_value(translator, constant);
    }
    uint64_t size = spr_type_element_count(context, type);
    uint8_t *bytes = spr_pool_zeroed(translator->pool, size, 1);
    write_bits(translator, constant, bytes, 0);
    spr_words items = {0};
    for (uint64_t index = 0; index < size; index++) {
        spr_words_push(translator->pool, &items,
                       spr_number(context, translator->byte_type, bytes[index]));
    }
    return spr_array(context, type, SPR_REFS_OF(&items));
}

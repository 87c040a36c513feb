/* Initializers. One whose type SPIR-V lays out differently, or cannot list, is written as bytes. */
#include "llvm/translator.h"

enum {
    MOST_CONSTITUENTS = UINT16_MAX - 3,
    ROW_BYTES = 4096,
};

typedef struct relocation {
    uint64_t offset;
    LLVMValueRef value; /* An address, or a number that is computed from one. */
} relocation;

typedef struct memory_image {
    uint8_t *bytes; /* NULL if only the relocations are wanted. */
    SPR_ARRAY(relocation) relocations;
} memory_image;

static void write_bits(spr_cl_translator *translator, LLVMValueRef constant, memory_image *image,
                       uint64_t first_bit)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant)) {
        return;
    }
    if (spr_cl_is_composite(constant)) {
        bool is_vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
        for (unsigned index = 0; index < spr_cl_part_count(type); index++) {
            uint64_t offset = is_vector ? (uint64_t)index * spr_cl_width(translator, type)
                                        : 8 * spr_cl_part_offset(translator, type, index);
            write_bits(translator, LLVMGetAggregateElement(constant, index), image,
                       first_bit + offset);
        }
        return;
    }
    if (!LLVMIsAConstantInt(constant) && !LLVMIsAConstantFP(constant)) {
        if (!spr_cl_is_regular(translator, type)) {
            spr_cl_fail_on_operation(translator, constant);
        }
        SPR_PUSH(translator->pool, &image->relocations, (relocation){first_bit / 8, constant});
        return;
    }
    if (!image->bytes) {
        return;
    }
    uint64_t limbs[CL_MOST_LIMBS] = {0};
    spr_cl_read_number(translator, constant, limbs);
    for (uint32_t bit = 0, width = spr_cl_width(translator, type); bit < width; bit++) {
        unsigned is_set = limbs[bit / CL_LIMB_BITS] >> (bit % CL_LIMB_BITS) & 1;
        image->bytes[(first_bit + bit) / 8] |= (uint8_t)(is_set << ((first_bit + bit) % 8));
    }
}

/* Whether a constant of the type may have more parts in one place than an instruction can list. */
static bool is_too_long(spr_cl_translator *translator, LLVMTypeRef type)
{
    if (LLVMABISizeOfType(translator->layout, type) <= MOST_CONSTITUENTS) {
        return false;
    }
    bool is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
    bool is_long =
        !spr_cl_is_regular(translator, type) || spr_cl_part_count(type) > MOST_CONSTITUENTS;
    for (uint64_t index = 0; !is_long && index < (is_struct ? spr_cl_part_count(type) : 1);
         index++) {
        is_long = is_too_long(translator, spr_cl_part_type(type, index));
    }
    return is_long;
}

/* A packed struct of the relocations, and of the bytes around them. */
static spr_type relocated_type(spr_cl_translator *translator, const memory_image *image,
                               uint64_t size)
{
    sprig_context *context = translator->context;
    spr_words members = {0};
    uint64_t offset = 0;
    for (uint32_t next = 0; offset < size;) {
        uint64_t end =
            next < image->relocations.count ? image->relocations.items[next].offset : size;
        if (offset == end) {
            LLVMTypeRef type = LLVMTypeOf(image->relocations.items[next++].value);
            spr_words_push(translator->pool, &members, spr_cl_type(translator, type));
            offset += LLVMABISizeOfType(translator->layout, type);
        } else {
            uint32_t count = end - offset < ROW_BYTES ? (uint32_t)(end - offset) : ROW_BYTES;
            spr_words_push(translator->pool, &members,
                           spr_array_type(context, translator->byte_type, count, 0));
            offset += count;
        }
    }
    return spr_node_make(context, SPR_OP_TypeStruct,
                         spr_decorate(context, 0, SPR_Decoration_CPacked, SPR_NO_REFS),
                         SPR_REFS_OF(&members));
}

/* A long variable without addresses is a struct of rows of bytes. */
spr_type spr_cl_variable_type(spr_cl_translator *translator, LLVMValueRef variable)
{
    sprig_context *context = translator->context;
    LLVMTypeRef type = LLVMGlobalGetValueType(variable);
    LLVMValueRef initializer = LLVMGetInitializer(variable);
    spr_type plain = spr_cl_memory_type(translator, type);
    if (!initializer || LLVMIsNull(initializer) || LLVMIsUndef(initializer) ||
        (spr_cl_is_regular(translator, type) && !is_too_long(translator, type))) {
        return plain;
    }
    uint64_t size = LLVMABISizeOfType(translator->layout, type);
    uint64_t count = (size + ROW_BYTES - 1) / ROW_BYTES;
    if (count > MOST_CONSTITUENTS) {
        spr_cl_fail(translator, "the initializer of '%s' is too large",
                    spr_cl_name_of(variable).bytes);
    }
    memory_image image = {0};
    write_bits(translator, initializer, &image, 0);
    if (image.relocations.count > 0) {
        return relocated_type(translator, &image, size);
    }
    if (size <= MOST_CONSTITUENTS) {
        return plain;
    }
    spr_type row = spr_array_type(context, translator->byte_type, ROW_BYTES, 0);
    return spr_node_make(context, SPR_OP_TypeStruct, 0,
                         SPR_REFS(spr_array_type(context, row, (uint32_t)count, 0)));
}

/* `type` is made of arrays and structs of bytes. */
static spr_node take_bytes(spr_cl_translator *translator, spr_type type, const uint8_t **bytes)
{
    sprig_context *context = translator->context;
    if (type == translator->byte_type) {
        return spr_number(context, type, *(*bytes)++);
    }
    spr_words parts = {0};
    for (uint64_t index = 0; index < spr_type_element_count(context, type); index++) {
        spr_words_push(translator->pool, &parts,
                       take_bytes(translator, spr_type_element(context, type, index), bytes));
    }
    spr_node composite = spr_composite(context, type, SPR_REFS_OF(&parts));
    spr_pool_free(translator->pool, parts.items);
    return composite;
}

static spr_ref relocated_value(spr_cl_translator *translator, const memory_image *image,
                               spr_type type)
{
    sprig_context *context = translator->context;
    const uint8_t *bytes = image->bytes;
    const relocation *next = image->relocations.items;
    spr_words parts = {0};
    for (uint64_t index = 0; index < spr_type_element_count(context, type); index++) {
        spr_type member = spr_type_element(context, type, index);
        if (spr_kind_of(context, member) == SPR_OP_TypeArray) {
            spr_words_push(translator->pool, &parts, take_bytes(translator, member, &bytes));
        } else {
            spr_words_push(translator->pool, &parts, spr_cl_constituent(translator, next->value));
            bytes += LLVMABISizeOfType(translator->layout, LLVMTypeOf(next++->value));
        }
    }
    return spr_cl_emit_list(translator, SPR_OP_CompositeConstruct, type, &parts);
}

spr_ref spr_cl_initializer(spr_cl_translator *translator, LLVMValueRef constant, spr_type type)
{
    LLVMTypeRef source = LLVMTypeOf(constant);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant)) {
        return spr_zero(translator->context, type);
    }
    if (spr_cl_is_regular(translator, source) && type == spr_cl_type(translator, source)) {
        return spr_cl_plain_value(translator, constant);
    }
    memory_image image = {spr_pool_zeroed(
        translator->pool, LLVMABISizeOfType(translator->layout, source) + ROW_BYTES, 1)};
    write_bits(translator, constant, &image, 0);
    return image.relocations.count > 0
               ? relocated_value(translator, &image, type)
               : take_bytes(translator, type, &(const uint8_t *){image.bytes});
}

/* Types, and whether SPIR-V lays them out as LLVM does. */
#include "llvm/translator.h"

LLVMTypeRef spr_cl_lane_type(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

uint32_t spr_cl_width(spr_cl_translator *translator, LLVMTypeRef type)
{
    return (uint32_t)LLVMSizeOfTypeInBits(translator->layout, spr_cl_lane_type(type));
}

bool spr_cl_is_wide(LLVMTypeRef type)
{
    LLVMTypeRef lane = spr_cl_lane_type(type);
    return LLVMGetTypeKind(lane) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(lane) > CL_LIMB_BITS;
}

bool spr_cl_is_bfloat(LLVMTypeRef type)
{
    return LLVMGetTypeKind(spr_cl_lane_type(type)) == LLVMBFloatTypeKind;
}

bool spr_cl_is_split(LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind) {
        return false;
    }
    unsigned count = LLVMGetVectorSize(type);
    bool has_legal_length = (count >= 2 && count <= 4) || count == 8 || count == 16;
    return !has_legal_length || spr_cl_is_wide(type) ||
           LLVMGetTypeKind(spr_cl_lane_type(type)) == LLVMPointerTypeKind;
}

uint64_t spr_cl_part_count(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind:
        return LLVMCountStructElementTypes(type);
    case LLVMArrayTypeKind:
        return LLVMGetArrayLength2(type);
    case LLVMVectorTypeKind:
        return LLVMGetVectorSize(type);
    default:
        return 0;
    }
}

LLVMTypeRef spr_cl_part_type(LLVMTypeRef type, uint64_t index)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind
               ? LLVMStructGetTypeAtIndex(type, (unsigned)index)
               : LLVMGetElementType(type);
}

uint64_t spr_cl_part_offset(spr_cl_translator *translator, LLVMTypeRef type, uint64_t index)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind
               ? LLVMOffsetOfElement(translator->layout, type, (unsigned)index)
               : index * LLVMABISizeOfType(translator->layout, LLVMGetElementType(type));
}

spr_type spr_cl_container_type(spr_cl_translator *translator, uint32_t width)
{
    uint32_t bits = 8;
    while (bits < width) {
        bits *= 2;
    }
    return spr_integer_type(translator->context, bits, SPR_SIGNLESS);
}

uint32_t spr_cl_storage_class(spr_cl_translator *translator, LLVMTypeRef pointer)
{
    switch (LLVMGetPointerAddressSpace(pointer)) {
    case 0:
        return translator->has_generic_default ? SPR_StorageClass_Generic
                                               : SPR_StorageClass_Function;
    case 1:
    case 5: /* Intel's device and host memory are the two halves of the global kind. */
    case 6:
        return SPR_StorageClass_CrossWorkgroup;
    case 2:
        return SPR_StorageClass_UniformConstant;
    case 3:
        return SPR_StorageClass_Workgroup;
    case CL_GENERIC_SPACE:
        return SPR_StorageClass_Generic;
    case 7:
        return SPR_StorageClass_Input;
    case 9:
        return SPR_StorageClass_CodeSectionINTEL;
    default:
        spr_cl_fail(translator, "unsupported address space %u",
                    LLVMGetPointerAddressSpace(pointer));
    }
}

/* SPIR-V has no empty array, so that one gets an element. This makes it irregular. */
static spr_type array_of(spr_cl_translator *translator, spr_type element, uint64_t count)
{
    spr_node length = count > UINT32_MAX
                          ? spr_number(translator->context, SPR_TYPE_I64, count)
                          : spr_i32(translator->context, count > 0 ? (uint32_t)count : 1);
    return spr_node_make(translator->context, SPR_OP_TypeArray, 0, SPR_REFS(element, length));
}

static spr_type integer_type(spr_cl_translator *translator, LLVMTypeRef type)
{
    uint32_t width = LLVMGetIntTypeWidth(type);
    if (width > CL_MOST_LIMBS * CL_LIMB_BITS) {
        spr_cl_fail_on_type(translator, type);
    }
    if (width > CL_LIMB_BITS) {
        return array_of(translator, SPR_TYPE_I64, (width + CL_LIMB_BITS - 1) / CL_LIMB_BITS);
    }
    return width == 1 ? SPR_TYPE_BOOL : spr_cl_container_type(translator, width);
}

static spr_type vector_type(spr_cl_translator *translator, LLVMTypeRef type)
{
    spr_type lane = spr_cl_type(translator, LLVMGetElementType(type));
    uint32_t count = LLVMGetVectorSize(type);
    if (count > CL_MOST_LANES) {
        spr_cl_fail_on_type(translator, type);
    }
    return spr_cl_is_split(type) ? array_of(translator, lane, count)
                                 : spr_vector_type(translator->context, lane, count);
}

static spr_type struct_type(spr_cl_translator *translator, LLVMTypeRef type)
{
    sprig_context *context = translator->context;
    spr_words members = {0};
    for (uint64_t index = 0; index < spr_cl_part_count(type); index++) {
        spr_words_push(translator->pool, &members,
                       spr_cl_type(translator, spr_cl_part_type(type, index)));
    }
    spr_node attributes = 0;
    const char *name = LLVMIsLiteralStruct(type) ? NULL : LLVMGetStructName(type);
    if (name) {
        spr_node string = spr_string(context, spr_text_of(name));
        attributes = spr_dictionary_with(context, attributes, SPR_KEY_NAME, string);
    }
    if (LLVMIsPackedStruct(type)) {
        attributes = spr_decorate(context, attributes, SPR_Decoration_CPacked, SPR_NO_REFS);
    }
    return spr_node_make(context, SPR_OP_TypeStruct, attributes, SPR_REFS_OF(&members));
}

/* `target("spirv.Name", ...)` is OpTypeName. */
static unsigned extension_opcode(spr_cl_translator *translator, LLVMTypeRef type)
{
    spr_text name = spr_text_of(LLVMGetTargetExtTypeName(type));
    if (spr_text_is(name, "spirv.SampledImage")) {
        return SPR_OP_TypeImage; /* It has the parameters of its image. */
    }
    for (unsigned opcode = SPR_OP_TypeImage; opcode < SPR_INSTRUCTION_COUNT; opcode++) {
        spr_text known = spr_name_text(spr_instructions[opcode].khronos_name);
        if (spr_instructions[opcode].is_type && spr_text_starts_with(name, "spirv.") &&
            spr_text_equal(spr_text_after(name, strlen("spirv.")),
                           spr_text_after(known, strlen("Type")))) {
            return opcode;
        }
    }
    spr_cl_fail_on_type(translator, type);
}

static spr_type extension_type(spr_cl_translator *translator, LLVMTypeRef type)
{
    sprig_context *context = translator->context;
    unsigned opcode = extension_opcode(translator, type);
    unsigned type_count = LLVMGetTargetExtTypeNumTypeParams(type);
    unsigned count = type_count + LLVMGetTargetExtTypeNumIntParams(type);
    spr_words operands = {0};
    spr_cursor cursor;
    spr_cursor_start(&cursor, spr_instructions[opcode].operands);
    for (unsigned index = 0; index < count; index++) {
        spr_kind kind = spr_cursor_kind(&cursor);
        bool is_id = spr_kinds[kind].category == SPR_CATEGORY_ID;
        bool is_type = index < type_count;
        uint32_t word = is_type ? 0 : LLVMGetTargetExtTypeIntParam(type, index - type_count);
        if (kind == SPR_KIND_None || (is_type && !is_id) || !spr_cursor_advance(&cursor, word)) {
            spr_cl_fail_on_type(translator, type);
        }
        spr_ref operand = is_id ? spr_i32(context, word) : spr_literal(context, word);
        if (is_type) {
            operand = spr_cl_type(translator, LLVMGetTargetExtTypeTypeParam(type, index));
        }
        spr_words_push(translator->pool, &operands, operand);
    }
    if (!spr_cursor_may_end(&cursor)) {
        spr_cl_fail_on_type(translator, type);
    }
    spr_type made = spr_node_make(context, opcode, 0, SPR_REFS_OF(&operands));
    bool is_sampled = strcmp(LLVMGetTargetExtTypeName(type), "spirv.SampledImage") == 0;
    return is_sampled ? spr_node_make(context, SPR_OP_TypeSampledImage, 0, SPR_REFS(made)) : made;
}

static bool take_word(spr_text *text, const char *word)
{
    bool is_there = spr_text_starts_with(*text, word);
    *text = spr_text_after(*text, is_there ? strlen(word) : 0);
    return is_there;
}

/* Such as "2d_array_depth_wo". SPIR 1.2 has no underscores, and leaves the access out. */
static bool read_image_name(spr_text name, unsigned operands[SPR_IMAGE_ACCESS + 1])
{
    operands[SPR_IMAGE_DIM] = take_word(&name, "3d")   ? SPR_Dim_3D
                              : take_word(&name, "2d") ? SPR_Dim_2D
                                                       : SPR_Dim_1D;
    while (name.length > 0) {
        if (take_word(&name, "buffer")) {
            operands[SPR_IMAGE_DIM] = SPR_Dim_Buffer;
        } else if (take_word(&name, "array")) {
            operands[SPR_IMAGE_ARRAYED] = 1;
        } else if (take_word(&name, "depth")) {
            operands[SPR_IMAGE_DEPTH] = 1;
        } else if (take_word(&name, "msaa")) {
            operands[SPR_IMAGE_MULTISAMPLED] = 1;
        } else if (take_word(&name, "wo")) {
            operands[SPR_IMAGE_ACCESS] = SPR_AccessQualifier_WriteOnly;
        } else if (take_word(&name, "rw")) {
            operands[SPR_IMAGE_ACCESS] = SPR_AccessQualifier_ReadWrite;
        } else if (take_word(&name, "ro")) {
            operands[SPR_IMAGE_ACCESS] = SPR_AccessQualifier_ReadOnly;
        } else if (!take_word(&name, "1d") && !take_word(&name, "_") && !take_word(&name, "t")) {
            return false;
        }
    }
    return true;
}

/* Such as "_1_0_0_0_0_0_1". */
static bool read_image_digits(spr_text name, unsigned operands[SPR_IMAGE_ACCESS + 1])
{
    for (unsigned index = SPR_IMAGE_DIM; index <= SPR_IMAGE_ACCESS; index++) {
        if (!take_word(&name, "_") || name.length == 0 || !spr_is_digit(name.bytes[0])) {
            return false;
        }
        operands[index] = (unsigned)(name.bytes[0] - '0');
        name = spr_text_after(name, 1);
    }
    return true;
}

static spr_type image_type(spr_cl_translator *translator, unsigned operands[SPR_IMAGE_ACCESS + 1])
{
    LLVMTypeRef texel = LLVMVoidTypeInContext(translator->llvm);
    return spr_cl_type(translator,
                       LLVMTargetExtTypeInContext(translator->llvm, "spirv.Image", &texel, 1,
                                                  operands + SPR_IMAGE_DIM, SPR_IMAGE_ACCESS));
}

spr_type spr_cl_named_opaque_type(spr_cl_translator *translator, spr_text name, uint32_t access)
{
    unsigned operands[SPR_IMAGE_ACCESS + 1] = {[SPR_IMAGE_ACCESS] = access};
    if (spr_text_is(name, "sampler") || spr_text_is(name, "sampler_t")) {
        return spr_node_make(translator->context, SPR_OP_TypeSampler, 0, SPR_NO_REFS);
    }
    return take_word(&name, "image") && read_image_name(name, operands)
               ? image_type(translator, operands)
               : 0;
}

spr_type spr_cl_mangled_opaque_type(spr_cl_translator *translator, spr_text name, uint32_t access)
{
    unsigned operands[SPR_IMAGE_ACCESS + 1] = {0};
    if (spr_text_is(name, "__spirv_Sampler")) {
        return spr_node_make(translator->context, SPR_OP_TypeSampler, 0, SPR_NO_REFS);
    }
    if (take_word(&name, "ocl_")) {
        return spr_cl_named_opaque_type(translator, name, access);
    }
    return take_word(&name, "__spirv_Image__void") && read_image_digits(name, operands)
               ? image_type(translator, operands)
               : 0;
}

/* `target("opencl.image2d_ro_t")` and the like. */
static spr_type opencl_type(spr_cl_translator *translator, LLVMTypeRef type, spr_text name)
{
    static const struct {
        const char *name;
        unsigned opcode;
        uint32_t access; /* Of a pipe. */
    } rows[] = {
        {"event_t", SPR_OP_TypeEvent},
        {"clk_event_t", SPR_OP_TypeDeviceEvent},
        {"queue_t", SPR_OP_TypeQueue},
        {"reserve_id_t", SPR_OP_TypeReserveId},
        {"pipe_ro_t", SPR_OP_TypePipe, SPR_AccessQualifier_ReadOnly},
        {"pipe_wo_t", SPR_OP_TypePipe, SPR_AccessQualifier_WriteOnly},
    };
    for (size_t row = 0; row < SPR_COUNT(rows); row++) {
        if (spr_text_is(name, rows[row].name)) {
            spr_ref access = SPR_LITERAL(rows[row].access);
            return spr_node_make(translator->context, rows[row].opcode, 0,
                                 (spr_refs){&access, rows[row].opcode == SPR_OP_TypePipe});
        }
    }
    spr_type made = spr_cl_named_opaque_type(translator, name, SPR_AccessQualifier_ReadOnly);
    if (!made) {
        spr_cl_fail_on_type(translator, type);
    }
    return made;
}

static spr_type make_type(spr_cl_translator *translator, LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMVoidTypeKind:
        return SPR_TYPE_VOID;
    case LLVMHalfTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
        return spr_float_type(translator->context, spr_cl_width(translator, type));
    case LLVMBFloatTypeKind:
        return spr_node_make(translator->context, SPR_OP_TypeFloat, 0,
                             SPR_REFS(SPR_LITERAL(16), SPR_LITERAL(SPR_FPEncoding_BFloat16KHR)));
    case LLVMIntegerTypeKind:
        return integer_type(translator, type);
    case LLVMPointerTypeKind:
        return spr_pointer_type(translator->context, translator->byte_type,
                                spr_cl_storage_class(translator, type));
    case LLVMVectorTypeKind:
        return vector_type(translator, type);
    case LLVMArrayTypeKind:
        return array_of(translator, spr_cl_type(translator, LLVMGetElementType(type)),
                        spr_cl_part_count(type));
    case LLVMStructTypeKind:
        return struct_type(translator, type);
    case LLVMTargetExtTypeKind: {
        spr_text name = spr_text_of(LLVMGetTargetExtTypeName(type));
        return take_word(&name, "opencl.") ? opencl_type(translator, type, name)
                                           : extension_type(translator, type);
    }
    default:
        spr_cl_fail_on_type(translator, type);
    }
}

spr_type spr_cl_type(spr_cl_translator *translator, LLVMTypeRef type)
{
    spr_type made = spr_map_get(&translator->types, spr_cl_key(type));
    if (!made) {
        spr_cl_descend(translator);
        made = make_type(translator, type);
        translator->depth--;
        *spr_map_slot(translator->pool, &translator->types, spr_cl_key(type)) = made;
    }
    return made;
}

/* OpenCL aligns every scalar and vector to its size, and builds aggregates from that as C does. */
static bool find_regularity(spr_cl_translator *translator, LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind:
        for (uint64_t index = 0; index < spr_cl_part_count(type); index++) {
            if (!spr_cl_is_regular(translator, spr_cl_part_type(type, index))) {
                return false;
            }
        }
        return true;
    case LLVMArrayTypeKind:
        return spr_cl_part_count(type) > 0 &&
               spr_cl_is_regular(translator, LLVMGetElementType(type));
    case LLVMTargetExtTypeKind:
        return true;
    default: {
        uint32_t width = spr_cl_width(translator, type);
        return !spr_cl_is_split(type) &&
               (width == 8 || width == 16 || width == 32 || width == 64) &&
               LLVMABIAlignmentOfType(translator->layout, type) ==
                   LLVMABISizeOfType(translator->layout, type);
    }
    }
}

bool spr_cl_is_regular(spr_cl_translator *translator, LLVMTypeRef type)
{
    uint32_t known = spr_map_get(&translator->irregularities, spr_cl_key(type));
    if (!known) {
        spr_cl_type(translator, type); /* Rejects what has no size, and bounds the depth. */
        known = find_regularity(translator, type) ? 1 : 2;
        *spr_map_slot(translator->pool, &translator->irregularities, spr_cl_key(type)) = known;
    }
    return known == 1;
}

spr_type spr_cl_memory_type(spr_cl_translator *translator, LLVMTypeRef type)
{
    if (spr_cl_is_regular(translator, type)) {
        return spr_cl_type(translator, type);
    }
    return array_of(translator, translator->byte_type, LLVMABISizeOfType(translator->layout, type));
}

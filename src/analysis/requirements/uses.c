/* What an op needs for the way that it is used, which the grammar does not say. */
#include "analysis/requirements/collector.h"

#include "ir/constant.h"
#include "ir/decoration.h"

static spr_type operand_type_of(const sprig_context *context, spr_op op, uint32_t place)
{
    return spr_type_of(context, spr_operand(context, op, place));
}

static void require_capability(spr_requirements *requirements, uint16_t capability,
                               const char *reason)
{
    SPR_REQUIRE(requirements, .capabilities = SPR_ANY_OF(capability), .reason = reason);
}

/* Advisory, because the rules of logical pointers report a fault in more useful words. */
static void require_variable_pointer(spr_requirements *requirements, spr_type type)
{
    const sprig_context *context = requirements->context;
    uint32_t addressing = spr_literal_value(
        context, spr_operand(context, requirements->module, SPR_MODULE_ADDRESSING));
    uint32_t storage = spr_type_storage_class(context, type);
    if (!spr_type_is_pointer(context, type) || addressing == SPR_AddressingModel_Physical32 ||
        addressing == SPR_AddressingModel_Physical64 ||
        (storage != SPR_StorageClass_StorageBuffer && storage != SPR_StorageClass_Workgroup)) {
        return;
    }
    SPR_REQUIRE(requirements, .is_advisory = true, .reason = "a pointer that is chosen at run time",
                .capabilities = SPR_ANY_OF(storage == SPR_StorageClass_Workgroup
                                               ? SPR_Capability_VariablePointers
                                               : SPR_Capability_VariablePointersStorageBuffer));
}

/* A choice may be between two buffers, which the lesser capability does not allow. */
static void require_pointer_choice(spr_requirements *requirements, spr_type type)
{
    const sprig_context *context = requirements->context;
    if (spr_type_is_pointer(context, type) &&
        spr_type_storage_class(context, type) == SPR_StorageClass_StorageBuffer) {
        SPR_REQUIRE(requirements, .is_advisory = true, .is_ordered = true,
                    .reason = "a choice between pointers",
                    .capabilities = SPR_ANY_OF(SPR_Capability_VariablePointers,
                                               SPR_Capability_VariablePointersStorageBuffer));
    }
    require_variable_pointer(requirements, type);
}

static void require_for_select(spr_requirements *requirements, spr_op op)
{
    const sprig_context *context = requirements->context;
    spr_type type = spr_op_type(context, op);
    require_pointer_choice(requirements, type);
    if (spr_type_element(context, type, 0) &&
        spr_type_is_scalar(context, operand_type_of(context, op, 0))) {
        SPR_REQUIRE(requirements, .first_version = 4,
                    .reason = "selecting a composite with one condition");
    }
}

static void require_for_atomic(spr_requirements *requirements, spr_op op, unsigned opcode)
{
    static const uint16_t float_capabilities[2][3] = {
        {SPR_Capability_AtomicFloat16MinMaxEXT, SPR_Capability_AtomicFloat32MinMaxEXT,
         SPR_Capability_AtomicFloat64MinMaxEXT},
        {SPR_Capability_AtomicFloat16AddEXT, SPR_Capability_AtomicFloat32AddEXT,
         SPR_Capability_AtomicFloat64AddEXT},
    };
    const sprig_context *context = requirements->context;
    spr_type type =
        opcode == SPR_OP_AtomicStore ? operand_type_of(context, op, 3) : spr_op_type(context, op);
    uint32_t width = spr_type_width(context, type);
    if (spr_kind_of(context, type) == SPR_OP_TypeVector) {
        require_capability(requirements, SPR_Capability_AtomicFloat16VectorNV, "an atomic vector");
    } else if (opcode > SPR_OP_AtomicXor && width <= 64) {
        require_capability(requirements,
                           float_capabilities[opcode == SPR_OP_AtomicFAddEXT][width / 32],
                           "an atomic float of this width");
    } else if (spr_kind_of(context, type) == SPR_OP_TypeInt && width == 64) {
        require_capability(requirements, SPR_Capability_Int64Atomics, "an atomic 64-bit integer");
    }
}

static void require_for_integer_dot(spr_requirements *requirements, spr_op op)
{
    const sprig_context *context = requirements->context;
    spr_type type = operand_type_of(context, op, 0);
    bool is_packed = spr_type_is_scalar(context, type);
    bool is_four_bytes = spr_type_element_count(context, type) == 4 &&
                         spr_type_width(context, spr_type_element(context, type, 0)) == 8;
    uint16_t for_vectors = is_four_bytes && !spr_module_declares_capability(
                                                requirements, SPR_Capability_DotProductInputAll)
                               ? SPR_Capability_DotProductInput4x8Bit
                               : SPR_Capability_DotProductInputAll;
    SPR_REQUIRE(requirements, .type = type,
                .capabilities = SPR_ANY_OF(is_packed ? SPR_Capability_DotProductInput4x8BitPacked
                                                     : for_vectors));
}

static void require_for_float_dot(spr_requirements *requirements, spr_op op, uint16_t for_halves)
{
    const sprig_context *context = requirements->context;
    spr_type lane = spr_type_element(context, operand_type_of(context, op, 0), 0);
    bool is_brain = spr_node_operand(context, lane, 1) != 0;
    require_capability(requirements,
                       is_brain ? SPR_Capability_DotProductBFloat16AccVALVE : for_halves,
                       "a dot product of such floats");
}

static void require_for_storage_image(spr_requirements *requirements, spr_op op, bool writes)
{
    const sprig_context *context = requirements->context;
    spr_type image = operand_type_of(context, op, 0);
    uint32_t dimension = spr_type_literal(context, image, SPR_IMAGE_DIM);
    bool is_arrayed = spr_type_literal(context, image, SPR_IMAGE_ARRAYED);
    const char *reason = "access to this kind of storage image";
    if (spr_literal_value(
            context,
            spr_operand(context, op, writes ? SPR_IMAGE_WRITE_MASK : SPR_IMAGE_READ_MASK)) &
        SPR_ImageOperands_Lod) {
        const char *level = "a level of detail in a storage image";
        require_capability(requirements, SPR_Capability_ImageReadWriteLodAMD, level);
        if (spr_module_has_model(requirements, SPR_MemoryModel_OpenCL)) {
            SPR_REQUIRE(requirements, .is_advisory = true, .reason = level,
                        .capabilities = SPR_ANY_OF(SPR_Capability_ImageMipmap));
        }
    }
    if (spr_type_literal(context, image, SPR_IMAGE_SAMPLED) != 2) {
        return;
    }
    if (dimension == SPR_Dim_1D) {
        require_capability(requirements, SPR_Capability_Image1D, reason);
    } else if (dimension == SPR_Dim_Rect) {
        require_capability(requirements, SPR_Capability_ImageRect, reason);
    } else if (dimension == SPR_Dim_Buffer) {
        require_capability(requirements, SPR_Capability_ImageBuffer, reason);
    } else if (dimension == SPR_Dim_Cube && is_arrayed) {
        require_capability(requirements, SPR_Capability_ImageCubeArray, reason);
    }
    if (is_arrayed && spr_type_literal(context, image, SPR_IMAGE_MULTISAMPLED)) {
        require_capability(requirements, SPR_Capability_ImageMSArray, reason);
    }
    if (spr_type_literal(context, image, SPR_IMAGE_FORMAT) == SPR_ImageFormat_Unknown &&
        dimension != SPR_Dim_SubpassData) {
        SPR_REQUIRE(requirements, .is_advisory = true, .reason = "a storage image with no format",
                    .capabilities =
                        SPR_ANY_OF(writes ? SPR_Capability_StorageImageWriteWithoutFormat
                                          : SPR_Capability_StorageImageReadWithoutFormat));
    }
}

static void require_for_interface(spr_requirements *requirements, spr_op op)
{
    const sprig_context *context = requirements->context;
    spr_refs variables = spr_refs_after(spr_operands(context, op), 3);
    for (uint32_t index = 0; index < variables.count; index++) {
        uint32_t storage =
            spr_type_storage_class(context, spr_type_of(context, variables.items[index]));
        if (storage != SPR_StorageClass_Input && storage != SPR_StorageClass_Output) {
            SPR_REQUIRE(requirements, .first_version = 4,
                        .reason = "an interface that lists more than Input and Output variables");
        }
    }
}

/* Advisory, because the rules of variables and interfaces report a fault in more useful words. */
static void require_for_contents(spr_requirements *requirements, uint32_t storage, spr_type data)
{
    const sprig_context *context = requirements->context;
    bool is_unbounded = spr_kind_of(context, data) == SPR_OP_TypeRuntimeArray;
    spr_type element = spr_without_arrays(context, data);
    bool is_struct = spr_kind_of(context, element) == SPR_OP_TypeStruct;
    if (is_unbounded &&
        (storage == SPR_StorageClass_UniformConstant || storage == SPR_StorageClass_Uniform ||
         (storage == SPR_StorageClass_StorageBuffer && is_struct))) {
        SPR_REQUIRE(requirements, .is_advisory = true, .reason = "a runtime array of descriptors",
                    .capabilities = SPR_ANY_OF(SPR_Capability_RuntimeDescriptorArray));
    }
    if (storage == SPR_StorageClass_Workgroup && is_struct &&
        spr_has_decoration(context, spr_node_link(context, element), SPR_Decoration_Block)) {
        SPR_REQUIRE(requirements, .is_advisory = true, .reason = "a block in Workgroup storage",
                    .capabilities = SPR_ANY_OF(SPR_Capability_WorkgroupMemoryExplicitLayoutKHR));
    }
    if (storage == SPR_StorageClass_Function || storage == SPR_StorageClass_Private) {
        require_variable_pointer(requirements, element);
    }
}

static void require_for_variable(spr_requirements *requirements, spr_type pointer)
{
    const sprig_context *context = requirements->context;
    require_for_contents(requirements, spr_type_storage_class(context, pointer),
                         spr_type_pointee(context, pointer));
    spr_require_narrow_storage(requirements, pointer, true);
    spr_require_narrow_storage(requirements, pointer, false);
}

static void require_for_specialization(spr_requirements *requirements, uint32_t opcode)
{
    const char *reason = "this operation in a specialization constant";
    bool is_kernel = spr_module_has_model(requirements, SPR_MemoryModel_OpenCL);
    if (opcode == SPR_OP_QuantizeToF16) {
        require_capability(requirements, SPR_Capability_Shader, reason);
    } else if (opcode == SPR_OP_UConvert) {
        SPR_REQUIRE(requirements, .first_version = is_kernel ? 0 : 4, .reason = reason,
                    .extensions = SPR_ANY_OF(SPR_Extension_SPV_AMD_gpu_shader_int16));
    } else if ((opcode >= SPR_OP_AccessChain && opcode <= SPR_OP_InBoundsPtrAccessChain) ||
               (opcode >= SPR_OP_ConvertFToU && opcode <= SPR_OP_ConvertUToF) ||
               (opcode >= SPR_OP_ConvertPtrToU && opcode <= SPR_OP_Bitcast) ||
               opcode == SPR_OP_FNegate || opcode == SPR_OP_FAdd || opcode == SPR_OP_FSub ||
               opcode == SPR_OP_FMul || opcode == SPR_OP_FDiv || opcode == SPR_OP_FRem ||
               opcode == SPR_OP_FMod) {
        require_capability(requirements, SPR_Capability_Kernel, reason);
    }
}

static void require_for_bitcast(spr_requirements *requirements, spr_op op)
{
    const sprig_context *context = requirements->context;
    spr_type from = operand_type_of(context, op, 0);
    spr_type to = spr_op_type(context, op);
    if (spr_type_is_pointer(context, from) != spr_type_is_pointer(context, to) &&
        spr_type_lane_count(context, from) + spr_type_lane_count(context, to) > 2) {
        SPR_REQUIRE(requirements, .first_version = 5,
                    .reason = "a cast of a pointer to or from a vector",
                    .extensions = SPR_ANY_OF(SPR_Extension_SPV_KHR_physical_storage_buffer));
    }
}

static void require_for_copy(spr_requirements *requirements, spr_op op, uint32_t mask_place)
{
    const sprig_context *context = requirements->context;
    uint32_t with_parameters =
        spr_literal_value(context, spr_operand(context, op, mask_place)) &
        ~(uint32_t)(SPR_MemoryAccess_Volatile | SPR_MemoryAccess_Nontemporal |
                    SPR_MemoryAccess_NonPrivatePointer);
    if (spr_operand(context, op, mask_place + 1 + spr_count_bits(with_parameters))) {
        SPR_REQUIRE(requirements, .first_version = 4, .reason = "a second memory access mask");
    }
}

static void require_for_passed_pointers(spr_requirements *requirements, spr_op op)
{
    const sprig_context *context = requirements->context;
    require_variable_pointer(requirements, spr_op_type(context, op));
    for (uint32_t place = 0; place < spr_operands(context, op).count; place++) {
        spr_type passed = operand_type_of(context, op, place);
        /* Any function may take a Workgroup variable. */
        if (spr_opcode(context, op) != SPR_OP_FunctionCall ||
            spr_type_storage_class(context, passed) == SPR_StorageClass_StorageBuffer) {
            require_variable_pointer(requirements, passed);
        }
    }
}

static void require_for_broadcast(spr_requirements *requirements, spr_ref lane)
{
    if (!spr_is_constant_operand(requirements->context, lane) ||
        spr_kind_of(requirements->context, lane) == SPR_NODE_UNDEFINED) {
        SPR_REQUIRE(requirements, .first_version = 5,
                    .reason = "a broadcast from an invocation that is not constant");
    }
}

static bool is_atomic_with_value(unsigned opcode)
{
    return (opcode >= SPR_OP_AtomicLoad && opcode <= SPR_OP_AtomicXor) ||
           opcode == SPR_OP_AtomicFAddEXT || opcode == SPR_OP_AtomicFMinEXT ||
           opcode == SPR_OP_AtomicFMaxEXT;
}

bool spr_require_for_use(spr_requirements *requirements, spr_op op)
{
    const sprig_context *context = requirements->context;
    unsigned opcode = spr_opcode(context, op);
    spr_type type = spr_op_type(context, op);
    switch (opcode) {
    case SPR_OP_Select:
        require_for_select(requirements, op);
        return true;
    case SPR_OP_ARGUMENT:
        if (spr_previous(context, spr_parent(context, op))) {
            require_pointer_choice(requirements, type);
        }
        return true;
    case SPR_OP_Phi:
        require_pointer_choice(requirements, type);
        return true;
    case SPR_OP_PtrAccessChain:
        require_variable_pointer(requirements, type);
        return true;
    case SPR_OP_FunctionCall:
    case SPR_OP_PtrDiff:
    case SPR_OP_PtrEqual:
    case SPR_OP_PtrNotEqual:
        require_for_passed_pointers(requirements, op);
        return true;
    case SPR_OP_Variable:
    case SPR_OP_GLOBAL_VARIABLE:
        require_for_variable(requirements, type);
        return true;
    case SPR_OP_UntypedVariableKHR:
        require_for_contents(requirements, spr_type_storage_class(context, type),
                             spr_operand(context, op, SPR_UNTYPED_VARIABLE_DATA_TYPE));
        return true;
    case SPR_OP_CopyMemory:
    case SPR_OP_CopyMemorySized:
        require_for_copy(requirements, op, opcode == SPR_OP_CopyMemory ? 2 : 3);
        return true;
    case SPR_OP_Bitcast:
        require_for_bitcast(requirements, op);
        return true;
    case SPR_OP_Dot:
        if (spr_node_operand(context, type, 1) == SPR_LITERAL(SPR_FPEncoding_BFloat16KHR)) {
            require_capability(requirements, SPR_Capability_BFloat16DotProductKHR,
                               "a dot product of bf16");
        }
        return true;
    case SPR_OP_FDot2MixAcc32VALVE:
        require_for_float_dot(requirements, op, SPR_Capability_DotProductFloat16AccFloat32VALVE);
        return true;
    case SPR_OP_FDot2MixAcc16VALVE:
        require_for_float_dot(requirements, op, SPR_Capability_DotProductFloat16AccFloat16VALVE);
        return true;
    case SPR_OP_ImageRead:
    case SPR_OP_ImageSparseRead:
    case SPR_OP_ImageWrite:
        require_for_storage_image(requirements, op, opcode == SPR_OP_ImageWrite);
        return true;
    case SPR_OP_ImageGather:
    case SPR_OP_ImageSparseGather:
        if (spr_literal_value(context, spr_operand(context, op, SPR_GATHER_MASK)) &
            (SPR_ImageOperands_Bias | SPR_ImageOperands_Lod)) {
            require_capability(requirements, SPR_Capability_ImageGatherBiasLodAMD,
                               "a gather with Bias or Lod");
        }
        return true;
    case SPR_OP_GroupNonUniformBroadcast:
    case SPR_OP_GroupNonUniformQuadBroadcast:
        require_for_broadcast(requirements, spr_operand(context, op, SPR_BROADCAST_LANE));
        return true;
    case SPR_OP_EntryPoint:
        require_for_interface(requirements, op);
        return true;
    case SPR_OP_SPEC_OPERATION: {
        spr_op inner = spr_first_child(context, spr_first_child(context, op));
        require_for_specialization(requirements, spr_opcode(context, inner));
        return true;
    }
    case SPR_OP_SpecConstantOp:
        require_for_specialization(requirements,
                                   spr_literal_value(context, spr_operand(context, op, 0)));
        return true;
    default:
        break;
    }
    if (opcode >= SPR_OP_SDot && opcode <= SPR_OP_SUDotAccSat) {
        require_for_integer_dot(requirements, op);
        return true;
    }
    if (is_atomic_with_value(opcode)) {
        require_for_atomic(requirements, op, opcode);
        return true;
    }
    return false;
}

/* With a storage capability alone, a narrow number may only be moved and converted in width. A
 * kernel may not even do that: it may only point to halves. */
static bool only_moves(const spr_requirements *requirements, spr_op op, spr_type type)
{
    const sprig_context *context = requirements->context;
    if (spr_module_has_model(requirements, SPR_MemoryModel_OpenCL)) {
        return spr_type_is_pointer(context, type);
    }
    switch (spr_opcode(context, op)) {
    case SPR_OP_Load:
    case SPR_OP_Store:
        return spr_kind_of(context, type) != SPR_OP_TypeStruct &&
               spr_kind_of(context, type) != SPR_OP_TypeArray;
    case SPR_OP_CopyObject:
    case SPR_OP_FConvert:
    case SPR_OP_SConvert:
    case SPR_OP_UConvert:
        return true;
    default:
        return false;
    }
}

static uint32_t narrow_types_computed(spr_requirements *requirements, spr_op op, spr_type type)
{
    uint32_t narrow = spr_require_for_type(requirements, type);
    return narrow && !only_moves(requirements, op, type) ? narrow : 0;
}

void spr_require_for_narrow_values(spr_requirements *requirements, spr_op op)
{
    const sprig_context *context = requirements->context;
    unsigned opcode = spr_opcode(context, op);
    if (!spr_opcode_is_instruction(opcode)) {
        return;
    }
    uint32_t narrow = narrow_types_computed(requirements, op, spr_op_type(context, op));
    spr_refs operands = spr_operands(context, op);
    for (uint32_t index = 0; index < operands.count && opcode != SPR_OP_Constant; index++) {
        narrow |=
            narrow_types_computed(requirements, op, spr_type_of(context, operands.items[index]));
    }
    if (opcode == SPR_OP_CopyMemory &&
        !spr_module_has_model(requirements, SPR_MemoryModel_OpenCL)) {
        narrow |= spr_require_for_type(requirements,
                                       spr_type_pointee(context, operand_type_of(context, op, 0)));
    }
    spr_require_arithmetic_on(requirements, narrow);
}

void spr_require_arithmetic_on(spr_requirements *requirements, uint32_t narrow)
{
    static const uint16_t capabilities[] = {SPR_Capability_Int8, SPR_Capability_Int16,
                                            SPR_Capability_Float16};
    static const char *const reasons[] = {"computing with 8-bit integers",
                                          "computing with 16-bit integers",
                                          "computing with 16-bit floats"};
    for (uint32_t index = 0; narrow && index < SPR_COUNT(capabilities); index++) {
        if (narrow & SPR_HOLDS_INT8 << index) {
            SPR_REQUIRE(requirements, .capabilities = SPR_ANY_OF(capabilities[index]),
                        .reason = reasons[index],
                        .is_advisory = spr_module_has_model(requirements, SPR_MemoryModel_OpenCL));
        }
    }
}

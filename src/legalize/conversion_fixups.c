/* Fixups for what MLIR's conversions to SPIR-V leave invalid, as a part of lowering the ABI. */
#include "ir/traverse.h"
#include "legalize/access.h"
#include "legalize/legalize.h"

static uint32_t memory_class_of(uint32_t storage)
{
    switch (storage) {
    case SPR_StorageClass_Workgroup:
        return SPR_MemorySemantics_WorkgroupMemory;
    case SPR_StorageClass_Image:
        return SPR_MemorySemantics_ImageMemory;
    case SPR_StorageClass_StorageBuffer:
    case SPR_StorageClass_PhysicalStorageBuffer:
    case SPR_StorageClass_Uniform:
        return SPR_MemorySemantics_UniformMemory;
    default:
        return 0;
    }
}

/* Vulkan wants an ordered atomic to say which memory it orders; MLIR's conversions say none. */
static void name_ordered_memory(sprig_context *context, spr_op op)
{
    const uint64_t orderings = SPR_MemorySemantics_Acquire | SPR_MemorySemantics_Release |
                               SPR_MemorySemantics_AcquireRelease;
    unsigned opcode = spr_opcode(context, op);
    spr_type pointer = spr_type_of(context, spr_operand(context, op, 0));
    if (!spr_opcode_is_instruction(opcode) || !spr_type_is_pointer(context, pointer)) {
        return;
    }
    const spr_operand_rule *rules = spr_operand_rules + spr_instructions[opcode].operands;
    for (uint32_t index = 0; rules[index].kind; index++) {
        uint64_t bits = 0;
        if (rules[index].kind == SPR_KIND_IdMemorySemantics &&
            spr_constant_integer(context, spr_operand(context, op, index), &bits) && bits &&
            !(bits & ~orderings)) {
            bits |= memory_class_of(spr_type_storage_class(context, pointer));
            spr_set_operand(context, op, index, spr_i32(context, (uint32_t)bits));
        }
    }
}

/* The conversion of `gpu.printf` writes the decoration `constant` as the grammar spells it. */
static void respell_constant_decoration(sprig_context *context, spr_op module)
{
    spr_node key = spr_string(context, spr_text_of("Constant"));
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module)) {
        if (spr_attribute(context, op, key) == SPR_UNIT) {
            spr_set_attribute(context, op, key, 0);
            spr_set_attribute(context, op, SPR_DECORATION_KEY(Constant), SPR_UNIT);
        }
    }
}

/* Whether the op casts a logical pointer to an element of an array into one to a vector of such
 * elements, which is how `vector.load` and `vector.store` are converted. */
static bool is_cast_to_vector(const sprig_context *context, spr_op op)
{
    spr_ref chain = spr_operand(context, op, 0);
    if (spr_opcode(context, op) != SPR_OP_Bitcast ||
        !spr_is_defined_by(context, chain, SPR_OP_AccessChain)) {
        return false;
    }
    spr_type vector = spr_type_pointee(context, spr_op_type(context, op));
    spr_type pointer = spr_op_type(context, chain);
    spr_refs operands = spr_operands(context, chain);
    spr_refs outer_indices = spr_refs_after((spr_refs){operands.items, operands.count - 1}, 1);
    unsigned holder = spr_kind_of(
        context, spr_indexed_type(
                     context, spr_type_pointee(context, spr_type_of(context, operands.items[0])),
                     outer_indices));
    return operands.count > 1 && spr_kind_of(context, vector) == SPR_OP_TypeVector &&
           spr_type_lane(context, vector) == spr_type_pointee(context, pointer) &&
           (holder == SPR_OP_TypeArray || holder == SPR_OP_TypeRuntimeArray) &&
           spr_type_storage_class(context, pointer) != SPR_StorageClass_PhysicalStorageBuffer;
}

static spr_op point_to_lane(const spr_builder *builder, spr_op chain, uint32_t lane)
{
    sprig_context *context = builder->context;
    if (lane == 0) {
        return chain;
    }
    uint32_t last = spr_operands(context, chain).count - 1;
    spr_ref first = spr_widen_index(builder, spr_operand(context, chain, last), SPR_TYPE_I32);
    spr_type type = spr_type_of(context, first);
    spr_op distance = spr_build_splat(builder, type, lane);
    spr_op index = spr_build(builder, SPR_OP_IAdd, type, SPR_REFS(first, distance));
    spr_op pointer = spr_build(builder, SPR_OP_AccessChain, spr_op_type(context, chain),
                               spr_operands(context, chain));
    spr_set_operand(context, pointer, last, index);
    return pointer;
}

static void access_by_lanes(sprig_context *context, spr_pool *pool, spr_op access, spr_op cast)
{
    spr_builder builder = spr_builder_before(context, access);
    spr_type vector = spr_type_pointee(context, spr_op_type(context, cast));
    bool is_load = spr_opcode(context, access) == SPR_OP_Load;
    spr_words lanes = {0};
    for (uint32_t lane = 0; lane < spr_type_lane_count(context, vector); lane++) {
        spr_op pointer = point_to_lane(&builder, spr_operand(context, cast, 0), lane);
        spr_op value =
            is_load ? 0
                    : spr_build(&builder, SPR_OP_CompositeExtract, spr_type_lane(context, vector),
                                SPR_REFS(spr_operand(context, access, SPR_STORE_VALUE),
                                         SPR_LITERAL(lane)));
        spr_words_push(pool, &lanes, spr_access_part(context, access, pointer, value));
    }
    if (is_load) {
        spr_change_op(context, access, SPR_OP_CompositeConstruct, SPR_REFS_OF(&lanes));
    } else {
        spr_erase(context, access);
    }
    spr_pool_free(pool, lanes.items);
}

/* Under GLSL450, shared memory is coherent by itself; under Vulkan, each access must say so. */
static void make_shared_access_coherent(sprig_context *context, spr_pool *pool, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    bool stores = opcode == SPR_OP_Store || opcode == SPR_OP_CooperativeMatrixStoreKHR;
    bool is_matrix =
        opcode == SPR_OP_CooperativeMatrixLoadKHR || opcode == SPR_OP_CooperativeMatrixStoreKHR;
    spr_refs given = spr_operands(context, op);
    uint32_t mask_place = (is_matrix ? 3 : 1) + stores;
    spr_type pointer = spr_type_of(context, spr_refs_at(given, 0));
    if ((!stores && !is_matrix && opcode != SPR_OP_Load) ||
        spr_type_storage_class(context, pointer) != SPR_StorageClass_Workgroup) {
        return;
    }
    spr_words operands = {0};
    spr_words_append(pool, &operands, given.items, given.count);
    if (operands.count < mask_place) { /* No stride. */
        spr_words_push(pool, &operands, spr_i32(context, 0));
    }
    if (operands.count == mask_place) {
        spr_words_push(pool, &operands, SPR_LITERAL(0));
    }
    operands.items[mask_place] |=
        SPR_MemoryAccess_NonPrivatePointer |
        (stores ? SPR_MemoryAccess_MakePointerAvailable : SPR_MemoryAccess_MakePointerVisible);
    spr_words_push(pool, &operands, spr_i32(context, SPR_Scope_Workgroup));
    spr_set_operands(context, op, SPR_REFS_OF(&operands));
    spr_pool_free(pool, operands.items);
}

/* What GLSL450 calls the Device scope is the QueueFamily scope of the Vulkan model. */
static void narrow_device_scope(sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    if (!spr_opcode_is_instruction(opcode)) {
        return;
    }
    const spr_operand_rule *rules = spr_operand_rules + spr_instructions[opcode].operands;
    for (uint32_t index = 0; rules[index].kind; index++) {
        uint64_t scope = 0;
        if (rules[index].kind == SPR_KIND_IdScope &&
            rules[index + 1].kind == SPR_KIND_IdMemorySemantics &&
            spr_constant_integer(context, spr_operand(context, op, index), &scope) &&
            scope == SPR_Scope_Device) {
            spr_set_operand(context, op, index, spr_i32(context, SPR_Scope_QueueFamily));
        }
    }
}

/* Cooperative matrices in a shader need the Vulkan memory model, but the conversions always choose
 * GLSL450. They make no copies of memory and no Coherent or Volatile decorations; with copies the
 * module is left alone, and those decorations are errors in the Vulkan model. */
static bool needs_vulkan_model(const sprig_context *context, spr_op module)
{
    spr_features features;
    spr_features_in_force(context, module, &features);
    if (spr_operand(context, module, SPR_MODULE_MEMORY_MODEL) !=
            SPR_LITERAL(SPR_MemoryModel_GLSL450) ||
        !spr_has_capability(&features, SPR_Capability_CooperativeMatrixKHR)) {
        return false;
    }
    bool has_matrices = false;
    SPR_FOR_NESTED (context, op, module) {
        if (spr_opcode(context, op) == SPR_OP_CopyMemory) {
            return false;
        }
        has_matrices |=
            spr_kind_of(context, spr_op_type(context, op)) == SPR_OP_TypeCooperativeMatrixKHR;
    }
    return has_matrices;
}

static void split_vector_accesses(sprig_context *context, spr_pool *pool, spr_op module)
{
    spr_words casts = {0};
    SPR_FOR_NESTED (context, op, module) {
        if (is_cast_to_vector(context, op)) {
            spr_words_push(pool, &casts, op);
        }
    }
    spr_uses uses = {.context = context, .pool = pool};
    if (casts.count > 0) {
        spr_uses_build(&uses, module);
    }
    for (uint32_t index = 0; index < casts.count; index++) {
        spr_op cast = casts.items[index];
        if (spr_is_only_accessed(&uses, cast)) {
            SPR_FOR_USES (&uses, use, cast) {
                access_by_lanes(context, pool, uses.uses.items[use].user, cast);
            }
            spr_erase(context, cast);
        }
    }
}

void spr_fix_up_conversion(sprig_context *context, spr_pool *pool, spr_op module)
{
    respell_constant_decoration(context, module);
    if (spr_operand(context, module, SPR_MODULE_MEMORY_MODEL) ==
        SPR_LITERAL(SPR_MemoryModel_OpenCL)) {
        return;
    }
    split_vector_accesses(context, pool, module);
    bool changes_model = needs_vulkan_model(context, module);
    if (changes_model) {
        spr_set_operand(context, module, SPR_MODULE_MEMORY_MODEL,
                        SPR_LITERAL(SPR_MemoryModel_Vulkan));
    }
    SPR_FOR_NESTED (context, op, module) {
        name_ordered_memory(context, op);
        if (changes_model) {
            make_shared_access_coherent(context, pool, op);
            narrow_device_scope(context, op);
        }
    }
}

/* The values of scopes and memory semantics. */
#include "verify/module/validator.h"

enum {
    ORDER_ACQUIRES = SPR_MemorySemantics_Acquire | SPR_MemorySemantics_AcquireRelease,
    ORDER_RELEASES = SPR_MemorySemantics_Release | SPR_MemorySemantics_AcquireRelease,
    ORDER_ANY = ORDER_ACQUIRES | ORDER_RELEASES | SPR_MemorySemantics_SequentiallyConsistent,
    VULKAN_MEMORY_CLASSES = SPR_MemorySemantics_UniformMemory |
                            SPR_MemorySemantics_WorkgroupMemory | SPR_MemorySemantics_ImageMemory |
                            SPR_MemorySemantics_OutputMemory,
};

bool spr_opcode_has_scopes(unsigned opcode)
{
    /* Plain loads and stores are too common to look at; those with a mask are sent here. */
    return opcode != SPR_OP_Load && opcode != SPR_OP_Store &&
           (spr_opcode_takes(opcode, SPR_KIND_IdScope) ||
            spr_opcode_takes(opcode, SPR_KIND_IdMemorySemantics) ||
            spr_opcode_takes(opcode, SPR_KIND_MemoryAccess) ||
            spr_opcode_takes(opcode, SPR_KIND_ImageOperands));
}

static const char *execution_scope_fault(spr_validator *validator, spr_op op, uint32_t scope)
{
    unsigned opcode = spr_opcode(validator->context, op);
    if (opcode == SPR_OP_ReadClockKHR && validator->is_opencl) {
        return scope < SPR_Scope_Device || scope > SPR_Scope_Subgroup
                   ? "but a clock's is Subgroup, Workgroup or Device"
                   : NULL;
    }
    if (opcode == SPR_OP_ReadClockKHR) {
        return validator->is_vulkan && scope != SPR_Scope_Subgroup && scope != SPR_Scope_Device
                   ? "but a clock's is Subgroup or Device" SPR_VUID("OpReadClockKHR-04652")
                   : NULL;
    }
    if (!validator->is_vulkan || scope == SPR_Scope_Subgroup) {
        return NULL;
    }
    if (spr_text_starts_with(spr_name_text(spr_instructions[opcode].khronos_name),
                             "GroupNonUniform")) {
        return "but in Vulkan it runs in a Subgroup" SPR_VUID("None-04642");
    }
    if (scope != SPR_Scope_Workgroup) {
        return "but Vulkan's execution scopes are Workgroup and Subgroup" SPR_VUID("None-04636");
    }
    spr_limit_models(validator, (spr_model_limit){op, SPR_WORKGROUP_SHADERS | SPR_CONTROL,
                                                  "has the Workgroup execution scope",
                                                  SPR_VUID("None-04637")});
    return NULL;
}

static const char *memory_scope_fault(spr_validator *validator, spr_op op, uint32_t scope)
{
    if (!validator->is_vulkan) {
        return NULL;
    }
    if (scope == SPR_Scope_ShaderCallKHR) {
        spr_limit_models(validator,
                         (spr_model_limit){op, SPR_RAY_TRACING, "has the ShaderCallKHR scope",
                                           SPR_VUID("None-04640")});
    } else if (scope == SPR_Scope_Workgroup) {
        spr_limit_models(validator, (spr_model_limit){op, SPR_WORKGROUP_SHADERS | SPR_CONTROL,
                                                      "has the Workgroup memory scope",
                                                      SPR_VUID("None-07321")});
        if (validator->memory_model == SPR_MemoryModel_GLSL450) {
            spr_limit_models(validator,
                             (spr_model_limit){op, SPR_WORKGROUP_SHADERS,
                                               "has the Workgroup memory scope of GLSL450",
                                               SPR_VUID("ExecutionModel-07320")});
        }
    } else if (scope == SPR_Scope_Subgroup && validator->environment->client_version == 10 &&
               !spr_declares(validator, SPR_Capability_SubgroupBallotKHR) &&
               !spr_declares(validator, SPR_Capability_SubgroupVoteKHR)) {
        return "which Vulkan 1.0 has only by extension" SPR_VUID("SubgroupVoteKHR-07951");
    }
    return scope == SPR_Scope_CrossDevice ? "which Vulkan lacks" SPR_VUID("None-04638") : NULL;
}

static const char *vulkan_semantics_fault(unsigned opcode, uint32_t semantics)
{
    bool has_classes = semantics & VULKAN_MEMORY_CLASSES;
    if (semantics & SPR_MemorySemantics_SequentiallyConsistent) {
        return "Vulkan lacks SequentiallyConsistent; use AcquireRelease" SPR_VUID(
            "MemorySemantics-10866");
    }
    if (semantics & ORDER_ANY) {
        return has_classes ? NULL
                           : "in Vulkan an ordering needs a class of memory to order" SPR_VUID(
                                 "MemorySemantics-10870");
    }
    if (opcode == SPR_OP_MemoryBarrier) {
        return "in Vulkan a memory barrier needs an ordering" SPR_VUID("MemorySemantics-10869");
    }
    return has_classes
               ? "in Vulkan a class of memory needs an ordering" SPR_VUID("MemorySemantics-10871")
               : NULL;
}

static const char *semantics_fault(const spr_validator *validator, unsigned opcode,
                                   uint32_t semantics, bool is_unequal)
{
    if ((opcode == SPR_OP_AtomicLoad || is_unequal) && (semantics & ORDER_RELEASES)) {
        return "an access that only reads cannot release";
    }
    if ((opcode == SPR_OP_AtomicStore || opcode == SPR_OP_AtomicFlagClear) &&
        (semantics & ORDER_ACQUIRES)) {
        return "an access that only writes cannot acquire";
    }
    if (validator->memory_model == SPR_MemoryModel_Vulkan &&
        (semantics & SPR_MemorySemantics_SequentiallyConsistent) && !validator->is_vulkan) {
        return "the Vulkan memory model lacks SequentiallyConsistent; use AcquireRelease";
    }
    if (validator->memory_model == SPR_MemoryModel_Vulkan && opcode == SPR_OP_MemoryBarrier &&
        !(semantics & ORDER_ANY) && !validator->is_vulkan) {
        return "in the Vulkan memory model a memory barrier needs an ordering";
    }
    if (((semantics & SPR_MemorySemantics_MakeAvailable) && !(semantics & ORDER_RELEASES)) ||
        ((semantics & SPR_MemorySemantics_MakeVisible) && !(semantics & ORDER_ACQUIRES))) {
        return "MakeAvailable needs a release, and MakeVisible an acquire";
    }
    if ((semantics & SPR_MemorySemantics_Volatile) &&
        (opcode == SPR_OP_MemoryBarrier || opcode == SPR_OP_ControlBarrier)) {
        return "only an atomic access can be Volatile";
    }
    return validator->is_vulkan ? vulkan_semantics_fault(opcode, semantics) : NULL;
}

static const char *unequal_semantics_fault(const spr_validator *validator, uint32_t equal,
                                           uint32_t unequal)
{
    const uint32_t total = SPR_MemorySemantics_SequentiallyConsistent;
    uint32_t added = unequal & ~equal;
    if (!(equal & total) &&
        ((unequal & total) || ((unequal & ORDER_ACQUIRES) && !(equal & ORDER_ANY)))) {
        return "cannot order memory more strongly when unequal than when equal";
    }
    if (!validator->is_vulkan) {
        return NULL;
    }
    if (added & VULKAN_MEMORY_CLASSES) {
        return "cannot order more classes of memory when unequal than when equal" SPR_VUID(
            "UnequalMemorySemantics-10877");
    }
    if (added & SPR_MemorySemantics_MakeVisible) {
        return "cannot have MakeVisible only when unequal" SPR_VUID("UnequalMemorySemantics-10878");
    }
    return (equal ^ unequal) & SPR_MemorySemantics_Volatile
               ? "must be Volatile in both of its semantics or in neither" SPR_VUID(
                     "UnequalMemorySemantics-10879")
               : NULL;
}

/* Holds semantics against the operand before them: the scope, or the semantics when equal. */
static const char *semantics_pair_fault(const spr_validator *validator, spr_ref before,
                                        uint32_t semantics, bool is_unequal)
{
    uint64_t value = 0;
    if (!spr_constant_integer(validator->context, before, &value)) {
        return NULL;
    }
    if (is_unequal) {
        return unequal_semantics_fault(validator, (uint32_t)value, semantics);
    }
    return validator->is_vulkan && value == SPR_Scope_Invocation && (semantics & ORDER_ANY)
               ? "cannot order memory within the scope Invocation" SPR_VUID("None-04641")
               : NULL;
}

typedef enum scope_use {
    USE_EXECUTION_SCOPE,
    USE_MEMORY_SCOPE,
    USE_SEMANTICS,
    USE_UNEQUAL_SEMANTICS,
} scope_use;

static bool validate_scope_operand(spr_validator *validator, spr_op op, uint32_t place,
                                   scope_use use)
{
    sprig_context *context = validator->context;
    spr_ref operand = spr_operand(context, op, place);
    uint64_t bits = 0;
    if (!spr_constant_integer(context, operand, &bits)) {
        bool may_specialize = spr_declares(validator, SPR_Capability_CooperativeMatrixKHR) ||
                              spr_declares(validator, SPR_Capability_CooperativeMatrixNV);
        return !validator->is_shader ||
               (may_specialize && spr_is_constant_instruction(context, operand)) ||
               spr_op_error(context, op, "must have constant scopes and semantics in a shader");
    }
    uint32_t value = (uint32_t)bits;
    if (use >= USE_SEMANTICS) {
        bool is_unequal = use == USE_UNEQUAL_SEMANTICS;
        const char *fault = semantics_fault(validator, spr_opcode(context, op), value, is_unequal);
        if (fault) {
            return spr_op_error(context, op, "has the memory semantics 0x%X, but %s", value, fault);
        }
        fault =
            semantics_pair_fault(validator, spr_operand(context, op, place - 1), value, is_unequal);
        return !fault || spr_op_error(context, op, "%s", fault);
    }
    if (value > SPR_Scope_ShaderCallKHR) {
        return spr_op_error(context, op, "has the scope %u, which does not exist", value);
    }
    const char *fault = use == USE_MEMORY_SCOPE ? memory_scope_fault(validator, op, value)
                                                : execution_scope_fault(validator, op, value);
    return !fault || spr_op_error(context, op, "has the scope %s, %s",
                                  spr_enumerant_string(SPR_KIND_Scope, value), fault);
}

static bool validate_vulkan_image_operands(spr_validator *validator, spr_op op, uint32_t mask)
{
    unsigned opcode = spr_opcode(validator->context, op);
    bool is_gather = opcode == SPR_OP_ImageGather || opcode == SPR_OP_ImageDrefGather ||
                     opcode == SPR_OP_ImageSparseGather || opcode == SPR_OP_ImageSparseDrefGather;
    return !(mask & SPR_ImageOperands_Offset) || is_gather ||
           (validator->allowances & SPR_ALLOW_TEXTURE_OFFSET) ||
           spr_op_error(validator->context, op,
                        "takes Offset only with --allow-offset-texture-operand; use ConstOffset "
                        "[VUID-RuntimeSpirv-Offset-10213]");
}

/* A scope is for memory if semantics follow it, or if it is the parameter of a mask. */
bool spr_validate_scopes(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    spr_refs operands = spr_operands(context, op);
    spr_cursor cursor;
    spr_cursor_start(&cursor, spr_instructions[spr_opcode(context, op)].operands);
    bool is_after_mask = false;
    spr_kind previous = SPR_KIND_None;
    bool is_valid = true;
    for (uint32_t index = 0; is_valid && index < operands.count; index++) {
        spr_kind kind = spr_cursor_kind(&cursor);
        spr_ref operand = operands.items[index];
        if (!kind || !spr_cursor_advance(&cursor, spr_literal_value(context, operand))) {
            break;
        }
        if (kind == SPR_KIND_IdScope) {
            bool is_for_memory =
                is_after_mask || spr_cursor_kind(&cursor) == SPR_KIND_IdMemorySemantics;
            is_valid = validate_scope_operand(
                validator, op, index, is_for_memory ? USE_MEMORY_SCOPE : USE_EXECUTION_SCOPE);
        } else if (kind == SPR_KIND_IdMemorySemantics) {
            is_valid = validate_scope_operand(
                validator, op, index, previous == kind ? USE_UNEQUAL_SEMANTICS : USE_SEMANTICS);
        } else if (kind == SPR_KIND_ImageOperands && validator->is_vulkan) {
            is_valid =
                validate_vulkan_image_operands(validator, op, spr_literal_value(context, operand));
        }
        is_after_mask |= kind == SPR_KIND_MemoryAccess || kind == SPR_KIND_ImageOperands;
        previous = kind;
    }
    return is_valid;
}

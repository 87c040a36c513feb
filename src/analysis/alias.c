#include "analysis/alias.h"

#include "ir/constant.h"
#include "ir/decoration.h"

static bool is_typed_chain(const sprig_context *context, spr_ref pointer)
{
    unsigned opcode = spr_is_value(pointer) ? spr_opcode(context, pointer) : SPR_OP_Nop;
    return opcode == SPR_OP_AccessChain || opcode == SPR_OP_InBoundsAccessChain;
}

spr_ref spr_chain_root(const sprig_context *context, spr_ref pointer)
{
    enum {
        LONGEST_RUN = 16 /* A chain is a root that nothing is known of. */
    };
    for (unsigned step = 0; step < LONGEST_RUN && is_typed_chain(context, pointer); step++) {
        pointer = spr_operand(context, pointer, 0);
    }
    return pointer;
}

static bool is_named_variable(const sprig_context *context, spr_ref root)
{
    unsigned opcode = root < SPR_TAG_NODE ? spr_opcode(context, root) : SPR_OP_Nop;
    return opcode == SPR_OP_Variable || opcode == SPR_OP_GLOBAL_VARIABLE;
}

static spr_type root_pointee(const sprig_context *context, spr_ref root)
{
    return spr_type_pointee(context, spr_type_of(context, root));
}

static bool is_block_variable(const sprig_context *context, spr_ref root)
{
    spr_type block = spr_without_arrays(context, root_pointee(context, root));
    return is_named_variable(context, root) &&
           spr_dictionary_get(context, spr_node_link(context, block), SPR_DECORATION_KEY(Block));
}

/* Demotion, reporting a hit, and the repacking of invocations after a trace change these. */
static bool is_changing_built_in(const sprig_context *context, spr_ref variable)
{
    uint32_t built_in = 0;
    spr_decoration_word(context, spr_attributes(context, variable), SPR_Decoration_BuiltIn,
                        &built_in);
    return built_in == SPR_BuiltIn_HelperInvocation || built_in == SPR_BuiltIn_RayTmaxKHR ||
           built_in == SPR_BuiltIn_SubgroupSize ||
           built_in == SPR_BuiltIn_SubgroupLocalInvocationId ||
           (built_in >= SPR_BuiltIn_SubgroupEqMask && built_in <= SPR_BuiltIn_SubgroupLtMask) ||
           built_in == SPR_BuiltIn_WarpIDNV || built_in == SPR_BuiltIn_SMIDNV;
}

spr_memory_class spr_memory_class_of(const sprig_context *context, spr_ref root)
{
    switch (spr_type_storage_class(context, spr_type_of(context, root))) {
    case SPR_StorageClass_Function:
        if (is_named_variable(context, root)) {
            return SPR_MEMORY_LOCAL;
        }
        return spr_is_value(root) && spr_opcode(context, root) == SPR_OP_ARGUMENT
                   ? SPR_MEMORY_PRIVATE
                   : SPR_MEMORY_UNKNOWN;
    case SPR_StorageClass_Generic:
        return SPR_MEMORY_UNKNOWN;
    case SPR_StorageClass_Private:
        return SPR_MEMORY_PRIVATE;
    case SPR_StorageClass_Workgroup:
        return SPR_MEMORY_WORKGROUP;
    case SPR_StorageClass_UniformConstant:
    case SPR_StorageClass_PushConstant:
        return SPR_MEMORY_READ_ONLY;
    case SPR_StorageClass_Input:
        return is_named_variable(context, root) && !is_changing_built_in(context, root)
                   ? SPR_MEMORY_READ_ONLY
                   : SPR_MEMORY_INTERFACE;
    case SPR_StorageClass_Uniform: /* With BufferBlock it is a storage buffer. */
        return is_block_variable(context, root) ? SPR_MEMORY_READ_ONLY : SPR_MEMORY_BUFFER;
    case SPR_StorageClass_Output:
    case SPR_StorageClass_RayPayloadKHR:
    case SPR_StorageClass_IncomingRayPayloadKHR:
    case SPR_StorageClass_CallableDataKHR:
    case SPR_StorageClass_IncomingCallableDataKHR:
    case SPR_StorageClass_HitAttributeKHR:
    case SPR_StorageClass_TaskPayloadWorkgroupEXT:
        return SPR_MEMORY_INTERFACE;
    default:
        return SPR_MEMORY_BUFFER;
    }
}

static bool is_restricted(const sprig_context *context, spr_ref variable)
{
    return spr_attribute(context, variable, SPR_DECORATION_KEY(Restrict));
}

/* SPIR-V lets buffers alias only if they are Aliased, but GLSL does not mark them so, and programs
 * do bind one buffer twice. */
static bool are_distinct_variables(const sprig_context *context, spr_ref left, spr_ref right)
{
    if (!is_named_variable(context, left) || !is_named_variable(context, right)) {
        return false;
    }
    switch (spr_type_storage_class(context, spr_type_of(context, left))) {
    case SPR_StorageClass_Function:
    case SPR_StorageClass_Private:
    case SPR_StorageClass_Output:
        return true;
    case SPR_StorageClass_Workgroup:
        return !is_block_variable(context, left);
    default:
        return is_restricted(context, left) && is_restricted(context, right);
    }
}

/* Splits an index into a value, or 0, and a constant that is added to it. */
static spr_ref index_base(const sprig_context *context, spr_ref index, uint64_t *offset)
{
    if (spr_constant_integer(context, index, offset)) {
        return 0;
    }
    if (spr_is_value(index) && spr_opcode(context, index) == SPR_OP_IAdd &&
        spr_constant_integer(context, spr_operand(context, index, 1), offset)) {
        return spr_operand(context, index, 0);
    }
    return index;
}

static bool do_indices_differ(const sprig_context *context, spr_ref left, spr_ref right)
{
    uint64_t left_offset = 0;
    uint64_t right_offset = 0;
    return index_base(context, left, &left_offset) == index_base(context, right, &right_offset) &&
           (uint8_t)left_offset != (uint8_t)right_offset; /* As the narrowest index has them. */
}

bool spr_are_disjoint(const sprig_context *context, spr_ref left, spr_ref right)
{
    spr_ref root = spr_chain_root(context, left);
    spr_ref other_root = spr_chain_root(context, right);
    if (root != other_root) {
        return are_distinct_variables(context, root, other_root);
    }
    if (!is_typed_chain(context, left) || !is_typed_chain(context, right)) {
        return false;
    }
    spr_refs path = spr_operands(context, left);
    spr_refs other_path = spr_operands(context, right);
    /* Two descriptors of an array may be of one buffer, at any offsets. */
    bool may_differ_in_descriptor = spr_memory_class_of(context, root) == SPR_MEMORY_BUFFER &&
                                    spr_is_array_type(context, root_pointee(context, root));
    if (path.items[0] != other_path.items[0] ||
        (may_differ_in_descriptor && path.items[0] == root &&
         spr_refs_at(path, 1) != spr_refs_at(other_path, 1))) {
        return false;
    }
    for (uint32_t index = 1; index < path.count && index < other_path.count; index++) {
        if (do_indices_differ(context, path.items[index], other_path.items[index])) {
            return true;
        }
    }
    return false;
}

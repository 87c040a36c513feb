/* --decorate-spirv-composite-type-layout: gives offsets and strides, by the rules of std430, to
 * what lacks them in memory that the host shares.
 *
 * Only pointers change type. A value that is loaded or stored whole keeps its type, and is
 * converted on its way, since a type with a layout may not stand in other memory. */
#include "analysis/layout.h"
#include "ir/decoration.h"
#include "ir/substitute.h"
#include "ir/traverse.h"
#include "legalize/access.h"
#include "legalize/legalize.h"
#include "spelling/report.h"

enum {
    MOST_PARTS_CONVERTED = 1 << 16
};

typedef struct layout_pass {
    sprig_context *context;
    spr_pool *pool;
    spr_layout layout;
    spr_recursion recursion;
    spr_substitution pointers; /* Lays out all that pointers in a type point to. */
    spr_substitution sized;    /* Makes each bool a byte, so that it can be measured. */
    spr_map laid_out;          /* By type, and whether its matrices are by rows. */
    spr_type failure;          /* A type that has no layout. */
    bool has_copy_logical;
    uint32_t parts_converted; /* For the op at hand. */
} layout_pass;

static spr_ref bool_as_byte(void *user, spr_ref ref)
{
    return ref == SPR_TYPE_BOOL ? spr_integer_type(user, 8, SPR_SIGNLESS) : ref;
}

static bool is_host_shared(uint32_t storage)
{
    return storage == SPR_StorageClass_Uniform || storage == SPR_StorageClass_StorageBuffer ||
           storage == SPR_StorageClass_PushConstant ||
           storage == SPR_StorageClass_PhysicalStorageBuffer ||
           storage == SPR_StorageClass_ShaderRecordBufferKHR;
}

/* `attributes` with a decoration of one number, which `type` is blamed for if it is too large. */
static spr_node with_measure(layout_pass *pass, spr_node attributes, uint32_t decoration,
                             uint64_t bytes, spr_type type)
{
    if (bytes > UINT32_MAX) {
        pass->failure = type;
    }
    spr_ref word = spr_literal(pass->context, (uint32_t)bytes);
    return spr_decorate(pass->context, attributes, decoration, SPR_REFS(word));
}

static spr_type with_element(sprig_context *context, spr_type array, spr_type element,
                             spr_node attributes)
{
    spr_ref length = spr_node_operand(context, array, 1);
    return spr_node_make(context, spr_kind_of(context, array), attributes,
                         length ? SPR_REFS(element, length) : SPR_REFS(element));
}

static spr_type lay_out(layout_pass *pass, spr_type type, spr_matrix_layout matrix);

static spr_type lay_out_array(layout_pass *pass, spr_type type, spr_matrix_layout matrix)
{
    sprig_context *context = pass->context;
    spr_type element = lay_out(pass, spr_type_element(context, type, 0), matrix);
    spr_node attributes = spr_node_link(context, type);
    if (!spr_has_decoration(context, attributes, SPR_Decoration_ArrayStride) &&
        !spr_has_decoration(context, attributes, SPR_Decoration_ArrayStrideIdEXT)) {
        spr_type sized = spr_substitute(&pass->sized, element);
        uint64_t stride = spr_layout_array_stride(&pass->layout, sized, matrix);
        attributes = stride
                         ? with_measure(pass, attributes, SPR_Decoration_ArrayStride, stride, type)
                         : attributes;
    }
    return with_element(context, type, element, attributes);
}

/* A matrix has its layout on the member that holds it, also through arrays. */
static spr_node describe_matrix(layout_pass *pass, spr_type member, spr_node attributes,
                                spr_matrix_layout *matrix)
{
    sprig_context *context = pass->context;
    while (spr_is_array_type(context, member)) {
        member = spr_type_element(context, member, 0);
    }
    if (spr_kind_of(context, member) != SPR_OP_TypeMatrix || matrix->stride) {
        return attributes;
    }
    if (!matrix->is_row_major) {
        attributes = spr_decorate(context, attributes, SPR_Decoration_ColMajor, SPR_NO_REFS);
    }
    matrix->stride = spr_layout_matrix_stride(&pass->layout, member, matrix->is_row_major);
    return with_measure(pass, attributes, SPR_Decoration_MatrixStride, matrix->stride, member);
}

static spr_type lay_out_struct(layout_pass *pass, spr_type type)
{
    sprig_context *context = pass->context;
    spr_refs given = spr_node_operands(context, type);
    spr_type *members = spr_pool_take(pass->pool, sizeof *members * 2 * given.count);
    spr_node *described = members + given.count;
    bool has_changed = false;
    uint64_t end = 0;
    for (uint32_t index = 0; index < given.count; index++) {
        spr_matrix_layout matrix = spr_member_matrix_layout(context, type, index);
        spr_node old = spr_struct_member_attributes(context, type, index);
        described[index] = describe_matrix(pass, given.items[index], old, &matrix);
        members[index] = lay_out(pass, given.items[index], matrix);
        spr_type sized = spr_substitute(&pass->sized, members[index]);
        uint32_t declared = 0;
        bool is_placed = spr_decoration_word(context, old, SPR_Decoration_Offset, &declared) ||
                         spr_has_decoration(context, old, SPR_Decoration_OffsetIdEXT);
        uint64_t offset =
            is_placed ? declared : spr_layout_place(&pass->layout, end, sized, matrix);
        if (!is_placed) {
            described[index] =
                with_measure(pass, described[index], SPR_Decoration_Offset, offset, type);
        }
        if (!is_placed && !spr_layout_extent(&pass->layout, sized, matrix).alignment) {
            pass->failure = type;
        }
        end = spr_layout_end(&pass->layout, offset, sized, matrix);
        has_changed |= described[index] != old || members[index] != given.items[index];
    }
    /* A recursive struct has identity, so there cannot be one with a layout and one without. */
    if (has_changed && (spr_node_at(context, type)->traits & SPR_IS_RECURSIVE_STRUCT)) {
        pass->failure = type;
    }
    if (!has_changed || pass->failure) {
        return type;
    }
    spr_node attributes = spr_struct_attributes(context, spr_node_link(context, type),
                                                (spr_refs){described, given.count});
    return spr_node_make(context, SPR_OP_TypeStruct, attributes, (spr_refs){members, given.count});
}

static spr_type lay_out_aggregate(void *user, spr_type type, uint32_t matrix)
{
    layout_pass *pass = user;
    spr_type result = spr_is_array_type(pass->context, type)
                          ? lay_out_array(pass, type, spr_unpack_matrix_layout(matrix))
                          : lay_out_struct(pass, type);
    *spr_map_slot(pass->pool, &pass->laid_out, spr_pair(type, matrix)) = result;
    return result;
}

static spr_type lay_out(layout_pass *pass, spr_type type, spr_matrix_layout matrix)
{
    bool is_array = spr_is_array_type(pass->context, type);
    if (!is_array && spr_kind_of(pass->context, type) != SPR_OP_TypeStruct) {
        return type;
    }
    uint32_t packed = is_array ? spr_pack_matrix_layout(matrix) : 0;
    spr_type *result = spr_map_slot(pass->pool, &pass->laid_out, spr_pair(type, packed));
    if (*result) {
        return *result;
    }
    *result = type; /* In case it holds itself. */
    return spr_recurse(&pass->recursion, pass->pool, lay_out_aggregate, pass, type, packed);
}

static spr_type with_pointee(sprig_context *context, spr_type pointer, spr_type pointee)
{
    return spr_node_make(context, SPR_OP_TypePointer, spr_node_link(context, pointer),
                         SPR_REFS(spr_node_operand(context, pointer, 0), pointee));
}

static bool points_to_shared(const sprig_context *context, spr_ref type)
{
    return spr_type_pointee(context, type) && is_host_shared(spr_type_storage_class(context, type));
}

static spr_ref lay_out_pointee(void *user, spr_ref ref)
{
    layout_pass *pass = user;
    if (!points_to_shared(pass->context, ref)) {
        return ref;
    }
    spr_type pointee = lay_out(pass, spr_type_pointee(pass->context, ref), (spr_matrix_layout){0});
    return with_pointee(pass->context, ref, pointee);
}

/* The outer arrays of a variable are arrays of descriptors, which have no stride. */
static spr_type lay_out_descriptors(layout_pass *pass, spr_type type)
{
    sprig_context *context = pass->context;
    spr_words arrays = {0};
    for (; spr_is_array_type(context, type); type = spr_type_element(context, type, 0)) {
        spr_words_push(pass->pool, &arrays, type);
    }
    type = lay_out(pass, spr_substitute(&pass->pointers, type), (spr_matrix_layout){0});
    while (arrays.count > 0) {
        spr_type array = arrays.items[--arrays.count];
        type = with_element(context, array, type, spr_node_link(context, array));
    }
    return type;
}

/* A pointer that is made from another takes after it. That one is done, since it comes first. */
static void retype_op(layout_pass *pass, spr_op op)
{
    sprig_context *context = pass->context;
    unsigned opcode = spr_opcode(context, op);
    spr_type type = spr_op_type(context, op);
    spr_type pointee = 0;
    if (!points_to_shared(context, type)) {
        pointee = 0;
    } else if (opcode == SPR_OP_GLOBAL_VARIABLE || opcode == SPR_OP_ADDRESS_OF) {
        pointee = lay_out_descriptors(pass, spr_type_pointee(context, type));
    } else if (opcode == SPR_OP_AccessChain || opcode == SPR_OP_InBoundsAccessChain ||
               opcode == SPR_OP_PtrAccessChain || opcode == SPR_OP_InBoundsPtrAccessChain) {
        pointee =
            spr_type_pointee(context, spr_infer_type(context, opcode, spr_operands(context, op)));
    } else if (opcode == SPR_OP_CopyObject || opcode == SPR_OP_Select) {
        spr_ref source = spr_operand(context, op, opcode == SPR_OP_Select);
        pointee = spr_type_pointee(context, spr_type_of(context, source));
    }
    if (pointee) {
        spr_op_at(context, op)->type = with_pointee(context, type, pointee);
    } else {
        spr_substitute_in_op(&pass->pointers, op);
    }
}

/* A composite whose parts are being converted. */
typedef struct layout_conversion {
    spr_ref value;
    spr_type to;
    spr_words parts;
} layout_conversion;

static bool needs_conversion(const sprig_context *context, spr_ref value, spr_type to)
{
    return spr_type_of(context, value) != to && spr_type_element_count(context, to);
}

/* `value` as the type `to`, which differs from its own in layout alone. */
static spr_ref convert_layout(layout_pass *pass, const spr_builder *builder, spr_ref value,
                              spr_type to)
{
    sprig_context *context = pass->context;
    if (!needs_conversion(context, value, to)) {
        return value;
    }
    if (pass->has_copy_logical) {
        return spr_build(builder, SPR_OP_CopyLogical, to, SPR_REFS(value));
    }
    SPR_ARRAY(layout_conversion) path = {0};
    SPR_PUSH(pass->pool, &path, (layout_conversion){value, to});
    for (;;) {
        layout_conversion *open = &SPR_LAST(&path);
        uint32_t index = open->parts.count;
        spr_ref part = 0;
        if (index == spr_type_element_count(context, open->to)) {
            part =
                spr_build(builder, SPR_OP_CompositeConstruct, open->to, SPR_REFS_OF(&open->parts));
            if (--path.count == 0) {
                return part;
            }
        } else if (++pass->parts_converted > MOST_PARTS_CONVERTED) {
            return value;
        } else {
            spr_type type = spr_type_element(context, open->to, index);
            part = spr_build(builder, SPR_OP_CompositeExtract,
                             spr_type_element(context, spr_type_of(context, open->value), index),
                             SPR_REFS(open->value, SPR_LITERAL(index)));
            if (needs_conversion(context, part, type)) {
                SPR_PUSH(pass->pool, &path, (layout_conversion){part, type});
                continue;
            }
        }
        spr_words_push(pass->pool, &SPR_LAST(&path).parts, part);
    }
}

static spr_type operand_pointee(const sprig_context *context, spr_op op, uint32_t index)
{
    return spr_type_pointee(context, spr_type_of(context, spr_operand(context, op, index)));
}

/* Whether two types that the op rules took for one have come apart. */
static bool have_come_apart(layout_pass *pass, spr_type first, spr_type second)
{
    spr_matrix_layout plain = {0};
    return first && second && first != second &&
           (lay_out(pass, first, plain) == second || lay_out(pass, second, plain) == first);
}

static void convert_whole_access(layout_pass *pass, spr_op op)
{
    sprig_context *context = pass->context;
    unsigned opcode = spr_opcode(context, op);
    spr_type stored = operand_pointee(context, op, 0);
    spr_ref source = spr_operand(context, op, SPR_COPY_SOURCE);
    spr_builder builder = spr_builder_before(context, op);
    if (opcode == SPR_OP_Load && have_come_apart(pass, stored, spr_op_type(context, op))) {
        spr_op load = spr_build(&builder, SPR_OP_Load, stored, spr_operands(context, op));
        spr_op converted = convert_layout(pass, &builder, load, spr_op_type(context, op));
        spr_change_op(context, op, spr_opcode(context, converted),
                      spr_operands(context, converted));
        if (converted != load) {
            spr_erase(context, converted);
        }
    } else if (opcode == SPR_OP_Store &&
               have_come_apart(pass, stored, spr_type_of(context, source))) {
        spr_set_operand(context, op, SPR_COPY_SOURCE,
                        convert_layout(pass, &builder, source, stored));
    } else if (opcode == SPR_OP_CopyMemory &&
               have_come_apart(pass, stored, operand_pointee(context, op, 1))) {
        spr_op load =
            spr_build(&builder, SPR_OP_Load, operand_pointee(context, op, 1), SPR_REFS(source));
        spr_set_operand(context, op, SPR_COPY_SOURCE, convert_layout(pass, &builder, load, stored));
        spr_op_at(context, op)->opcode = SPR_OP_Store;
    }
}

spr_type spr_type_with_layout(sprig_context *context, spr_pool *pool, spr_type type,
                              spr_layout_rules rules)
{
    layout_pass pass = {
        .context = context,
        .pool = pool,
        .layout = {.context = context, .pool = pool, .rules = rules},
        .sized = {.context = context, .pool = pool, .change = bool_as_byte, .user = context},
    };
    spr_type result = lay_out(&pass, type, (spr_matrix_layout){0});
    return pass.failure ? 0 : result;
}

bool spr_decorate_layouts(sprig_context *context, spr_pool *pool, spr_op module)
{
    spr_features features;
    spr_features_in_force(context, module, &features);
    layout_pass pass = {
        .context = context,
        .pool = pool,
        .layout = {.context = context, .pool = pool, .rules = SPR_LAYOUT_BASE},
        .pointers = {.context = context, .pool = pool, .change = lay_out_pointee, .user = &pass},
        .sized = {.context = context, .pool = pool, .change = bool_as_byte, .user = context},
        .has_copy_logical = features.version >= 4,
    };
    SPR_FOR_NESTED (context, op, module) {
        retype_op(&pass, op);
        if (pass.failure) {
            return spr_op_error(context, op,
                                "needs offsets written into %s, which is recursive, too large or "
                                "holds something opaque",
                                spr_quote(context, pass.failure));
        }
        pass.parts_converted = 0;
        convert_whole_access(&pass, op);
        if (pass.parts_converted > MOST_PARTS_CONVERTED) {
            return spr_op_error(context, op,
                                "needs version 1.4 to change the layout of so large a value");
        }
    }
    return true;
}

/* --spirv-unify-aliased-resource: makes one variable of those that view one buffer as runtime
 * arrays of different numbers, for APIs that allow one variable a binding.
 *
 * One view is chosen, and each access through another becomes accesses to parts of that one. A
 * group in which some type or use does not allow this is left as it is. */
#include "ir/decoration.h"
#include "ir/traverse.h"
#include "legalize/access.h"
#include "legalize/legalize.h"
#include "legalize/prepare.h"
#include "passes/passes.h"

enum {
    MOST_VIEW_PARTS = 4 /* They are put together in a vector. */
};

typedef struct alias_pass {
    sprig_context *context;
    spr_pool *pool;
    spr_uses uses;
    spr_sparse_table followers; /* By variable: the next with the same binding. */
    spr_op chosen;              /* Of the group at hand. */
    spr_type element;           /* Of the chosen view. */
} alias_pass;

/* The place of one value in the chosen view. */
typedef struct view_access {
    spr_ref address;
    spr_ref member; /* The constant 0. */
    spr_ref index;  /* Of the first part. */
    spr_type part;
    uint32_t part_count;
} view_access;

static uint32_t bits_in(const sprig_context *context, spr_type type)
{
    return spr_type_width(context, type) * spr_type_lane_count(context, type);
}

static spr_type view_block(const sprig_context *context, spr_op variable)
{
    return spr_type_pointee(context, spr_op_type(context, variable));
}

/* The element of a buffer that is one runtime array with no gaps, or 0. */
static spr_type view_element(const sprig_context *context, spr_op variable)
{
    spr_type block = view_block(context, variable);
    spr_type array = spr_node_operand(context, block, 0);
    spr_type element = spr_type_element(context, array, 0);
    unsigned lane_kind = spr_kind_of(context, spr_type_lane(context, element));
    uint32_t stride = 0;
    spr_decoration_word(context, spr_node_link(context, array), SPR_Decoration_ArrayStride,
                        &stride);
    bool is_view = spr_kind_of(context, block) == SPR_OP_TypeStruct &&
                   spr_node_operands(context, block).count == 1 &&
                   spr_kind_of(context, array) == SPR_OP_TypeRuntimeArray &&
                   (lane_kind == SPR_OP_TypeInt || lane_kind == SPR_OP_TypeFloat) &&
                   spr_type_width(context, element) >= 8 &&
                   spr_type_lane_count(context, element) != 3 &&
                   stride <= bits_in(context, element) / 8;
    return is_view ? element : 0;
}

/* A node that is the same for two views if they agree on all but names and the element. */
static spr_node view_traits(sprig_context *context, spr_op variable)
{
    spr_type block = view_block(context, variable);
    spr_refs names = SPR_REFS(SPR_KEY_SYMBOL_NAME, SPR_KEY_NAME, SPR_KEY_OTHER_NAMES);
    spr_node own = spr_dictionary_without(context, spr_attributes(context, variable), names);
    spr_node member =
        spr_dictionary_without(context, spr_struct_member_attributes(context, block, 0), names);
    bool is_buffer_block =
        spr_has_decoration(context, spr_node_link(context, block), SPR_Decoration_BufferBlock);
    spr_ref storage = spr_node_operand(context, spr_op_type(context, variable), 0);
    return spr_array(context, 0, SPR_REFS(own, member, storage, SPR_LITERAL(is_buffer_block)));
}

/* The smallest vector if there is one, so that wide accesses stay wide; else the smallest scalar.
 */
static bool choose_view(alias_pass *pass, spr_op first)
{
    sprig_context *context = pass->context;
    uint64_t least = UINT64_MAX;
    for (spr_op view = first; view; view = spr_sparse_get(&pass->followers, view)) {
        spr_type element = view_element(context, view);
        if (!element || view_traits(context, view) != view_traits(context, first)) {
            return false;
        }
        uint64_t rank = spr_pair(spr_type_is_scalar(context, element), bits_in(context, element));
        if (rank < least) {
            least = rank;
            pass->chosen = view;
            pass->element = element;
        }
    }
    return true;
}

/* A scalar is made of the chosen view's lanes, and a vector of its whole elements. */
static spr_type part_of(const alias_pass *pass, spr_type value)
{
    return spr_type_is_scalar(pass->context, value) ? spr_type_lane(pass->context, pass->element)
                                                    : pass->element;
}

static bool can_assemble(const alias_pass *pass, spr_type value)
{
    const sprig_context *context = pass->context;
    uint32_t bits = bits_in(context, value);
    uint32_t part_bits = bits_in(context, part_of(pass, value));
    return bits % part_bits == 0 && bits / part_bits <= MOST_VIEW_PARTS &&
           (spr_type_is_scalar(context, value) || part_bits % spr_type_width(context, value) == 0);
}

static bool can_redirect_chain(const alias_pass *pass, spr_op chain)
{
    const sprig_context *context = pass->context;
    unsigned opcode = spr_opcode(context, chain);
    spr_refs operands = spr_operands(context, chain);
    return (opcode == SPR_OP_AccessChain || opcode == SPR_OP_InBoundsAccessChain) &&
           operands.count >= 3 &&
           spr_type_of(context, operands.items[2]) ==
               spr_type_of(context, operands.items[operands.count - 1]) &&
           can_assemble(pass, spr_type_pointee(context, spr_op_type(context, chain))) &&
           spr_is_only_accessed(&pass->uses, chain);
}

static bool can_redirect_view(const alias_pass *pass, spr_op view)
{
    const sprig_context *context = pass->context;
    if (spr_op_type(context, view) == spr_op_type(context, pass->chosen)) {
        return true;
    }
    SPR_FOR_USES (&pass->uses, use, view) {
        spr_op address = pass->uses.uses.items[use].user;
        if (spr_opcode(context, address) == SPR_OP_EntryPoint) {
            continue;
        }
        if (spr_opcode(context, address) != SPR_OP_ADDRESS_OF) {
            return false;
        }
        SPR_FOR_USES (&pass->uses, inner, address) {
            if (!can_redirect_chain(pass, pass->uses.uses.items[inner].user)) {
                return false;
            }
        }
    }
    return true;
}

static spr_op index_arithmetic(const spr_builder *builder, unsigned opcode, spr_ref index,
                               uint32_t number)
{
    spr_type type = spr_type_of(builder->context, index);
    spr_op constant = spr_build_splat(builder, type, number);
    return spr_build(builder, opcode, type, SPR_REFS(index, constant));
}

static spr_op point_to_part(const alias_pass *pass, const spr_builder *builder,
                            const view_access *access, uint32_t part)
{
    sprig_context *context = pass->context;
    spr_ref index =
        part ? index_arithmetic(builder, SPR_OP_IAdd, access->index, part) : access->index;
    uint32_t storage = spr_type_storage_class(context, spr_op_type(context, pass->chosen));
    spr_type pointer = spr_pointer_type(context, access->part, storage);
    if (access->part == pass->element) {
        return spr_build(builder, SPR_OP_AccessChain, pointer,
                         SPR_REFS(access->address, access->member, index));
    }
    spr_type type = spr_type_of(context, index);
    spr_op lanes = spr_build_splat(builder, type, spr_type_lane_count(context, pass->element));
    spr_op element = spr_build(builder, SPR_OP_SDiv, type, SPR_REFS(index, lanes));
    spr_op lane = spr_build(builder, SPR_OP_SMod, type, SPR_REFS(index, lanes));
    return spr_build(builder, SPR_OP_AccessChain, pointer,
                     SPR_REFS(access->address, access->member, element, lane));
}

static spr_ref cast_bits(const spr_builder *builder, spr_ref value, spr_type type)
{
    bool is_same = spr_type_of(builder->context, value) == type;
    return is_same ? value : spr_build(builder, SPR_OP_Bitcast, type, SPR_REFS(value));
}

/* The vector that a value is seen as while it is in parts, and one part's share of that. */
static spr_type carrier_of(sprig_context *context, const view_access *access, spr_type value,
                           spr_type *share)
{
    if (spr_type_is_scalar(context, value)) {
        *share = access->part;
        return spr_vector_type(context, access->part, access->part_count);
    }
    uint32_t lanes = spr_type_lane_count(context, value) / access->part_count;
    spr_type lane = spr_type_lane(context, value);
    *share = lanes == 1 ? lane : spr_vector_type(context, lane, lanes);
    return value;
}

static void redirect_load(const alias_pass *pass, spr_op load, const view_access *access,
                          spr_op first_pointer)
{
    sprig_context *context = pass->context;
    spr_builder builder = spr_builder_before(context, load);
    spr_type type = spr_op_type(context, load);
    spr_ref parts[MOST_VIEW_PARTS] = {0};
    for (uint32_t part = 0; part < access->part_count; part++) {
        spr_op pointer = part ? point_to_part(pass, &builder, access, part) : first_pointer;
        parts[part] = spr_access_part(context, load, pointer, 0);
    }
    spr_ref whole = parts[0];
    if (access->part_count > 1) {
        spr_type share = 0;
        spr_type carrier = carrier_of(context, access, type, &share);
        for (uint32_t part = 0; part < access->part_count; part++) {
            parts[part] = cast_bits(&builder, parts[part], share);
        }
        whole = spr_build(&builder, SPR_OP_CompositeConstruct, carrier,
                          (spr_refs){parts, access->part_count});
    }
    spr_replace(context, load, cast_bits(&builder, whole, type));
}

static spr_ref share_of_value(const alias_pass *pass, const spr_builder *builder, spr_ref whole,
                              spr_type share, uint32_t part)
{
    uint32_t lanes = spr_type_lane_count(pass->context, share);
    if (lanes == 1) {
        return spr_build(builder, SPR_OP_CompositeExtract, share,
                         SPR_REFS(whole, SPR_LITERAL(part)));
    }
    spr_words operands = {0};
    spr_words_append(pass->pool, &operands, (spr_ref[]){whole, whole}, 2);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        spr_words_push(pass->pool, &operands, SPR_LITERAL(part * lanes + lane));
    }
    return spr_build(builder, SPR_OP_VectorShuffle, share, SPR_REFS_OF(&operands));
}

static void redirect_store(const alias_pass *pass, spr_op store, const view_access *access,
                           spr_op first_pointer)
{
    sprig_context *context = pass->context;
    spr_builder builder = spr_builder_before(context, store);
    spr_ref whole = spr_current_operand(context, store, 1);
    spr_type share = 0;
    if (access->part_count > 1) {
        whole = cast_bits(&builder, whole,
                          carrier_of(context, access, spr_type_of(context, whole), &share));
    }
    for (uint32_t part = 0; part < access->part_count; part++) {
        spr_ref value = share ? share_of_value(pass, &builder, whole, share, part) : whole;
        value = cast_bits(&builder, value, access->part);
        spr_op pointer = part ? point_to_part(pass, &builder, access, part) : first_pointer;
        spr_access_part(context, store, pointer, value);
    }
    spr_erase(context, store);
}

static void redirect_chain(const alias_pass *pass, spr_op chain, spr_type element)
{
    sprig_context *context = pass->context;
    spr_builder builder = spr_builder_before(context, chain);
    spr_resolve_operands(context, chain);
    spr_type value = spr_type_pointee(context, spr_op_type(context, chain));
    view_access access = {
        spr_operand(context, chain, 0), spr_operand(context, chain, SPR_CHAIN_FIRST_INDEX),
        spr_widen_index(&builder, spr_operand(context, chain, SPR_CHAIN_FIRST_INDEX + 1),
                        SPR_TYPE_I32),
        part_of(pass, value), bits_in(context, value) / bits_in(context, part_of(pass, value))};
    spr_ref lane = spr_operand(context, chain, SPR_CHAIN_FIRST_INDEX + 2);
    if (lane) {
        lane = spr_widen_index(&builder, lane, SPR_TYPE_I32);
        spr_op start = index_arithmetic(&builder, SPR_OP_IMul, access.index,
                                        spr_type_lane_count(context, element));
        access.index =
            spr_build(&builder, SPR_OP_IAdd, spr_op_type(context, start), SPR_REFS(start, lane));
    }
    if (access.part_count > 1) {
        access.index = index_arithmetic(&builder, SPR_OP_IMul, access.index, access.part_count);
    }
    spr_op first_pointer = point_to_part(pass, &builder, &access, 0);
    SPR_FOR_USES (&pass->uses, use, chain) {
        spr_op user = pass->uses.uses.items[use].user;
        if (spr_opcode(context, user) == SPR_OP_Load) {
            redirect_load(pass, user, &access, first_pointer);
        } else {
            redirect_store(pass, user, &access, first_pointer);
        }
    }
    spr_erase(context, chain);
}

static void redirect_view(const alias_pass *pass, spr_op view)
{
    sprig_context *context = pass->context;
    spr_type pointer = spr_op_type(context, pass->chosen);
    SPR_FOR_USES (&pass->uses, use, view) {
        spr_op address = pass->uses.uses.items[use].user;
        if (spr_opcode(context, address) != SPR_OP_ADDRESS_OF ||
            spr_op_type(context, address) == pointer) {
            continue;
        }
        spr_op_at(context, address)->type = pointer;
        SPR_FOR_USES (&pass->uses, inner, address) {
            redirect_chain(pass, pass->uses.uses.items[inner].user, view_element(context, view));
        }
    }
    spr_replace(context, view, pass->chosen);
}

/* Returns whether any variable went. */
static bool unify_views(alias_pass *pass, spr_op first)
{
    if (!choose_view(pass, first)) {
        return false;
    }
    for (spr_op view = first; view; view = spr_sparse_get(&pass->followers, view)) {
        if (!can_redirect_view(pass, view) ||
            !can_assemble(pass, view_element(pass->context, view))) {
            return false;
        }
    }
    for (spr_op view = first; view; view = spr_sparse_get(&pass->followers, view)) {
        if (view != pass->chosen) {
            redirect_view(pass, view);
        }
    }
    spr_set_attribute(pass->context, pass->chosen, SPR_DECORATION_KEY(Aliased), 0);
    return spr_sparse_get(&pass->followers, first) != 0;
}

bool spr_pass_unify_aliases(const spr_pass_call *call)
{
    sprig_context *context = call->context;
    alias_pass pass = {context, call->pool, .uses = {.context = context, .pool = call->pool}};
    spr_op body = spr_first_child(context, call->op);
    spr_words firsts = {0};
    spr_map lasts = {0}; /* By descriptor set and binding. */
    SPR_FOR_CHILDREN (context, op, body) {
        spr_node attributes = spr_attributes(context, op);
        uint32_t set = 0;
        uint32_t binding = 0;
        if (spr_opcode(context, op) != SPR_OP_GLOBAL_VARIABLE ||
            !spr_has_decoration(context, attributes, SPR_Decoration_Aliased) ||
            !spr_decoration_word(context, attributes, SPR_Decoration_DescriptorSet, &set) ||
            !spr_decoration_word(context, attributes, SPR_Decoration_Binding, &binding)) {
            continue;
        }
        spr_op *last = spr_map_slot(call->pool, &lasts, spr_pair(set, binding));
        if (*last) {
            spr_sparse_set(call->pool, &pass.followers, *last, op);
        } else {
            spr_words_push(call->pool, &firsts, op);
        }
        *last = op;
    }
    spr_uses_build(&pass.uses, call->op);
    bool has_changed = false;
    for (uint32_t index = 0; index < firsts.count; index++) {
        has_changed |= unify_views(&pass, firsts.items[index]);
    }
    if (!has_changed) {
        return true;
    }
    spr_resolve_nested(context, call->op);
    spr_complete_interfaces(context, call->pool, spr_first_child(context, body), 0, false);
    /* Numbers that were only stored may now be cast. */
    return spr_extend_requirements(context, call->op);
}

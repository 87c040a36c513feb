/* Building types, with their names, decorations and layouts. */
#include "api/build/builder.h"
#include "ir/decoration.h"
#include "ir/symbol.h"
#include "legalize/legalize.h"

/* Whether the operand at `index` is a type, where it is an id. All other ids are constants. */
static bool takes_type_at(unsigned opcode, uint32_t index)
{
    switch (opcode) {
    case SPR_OP_TypeStruct:
    case SPR_OP_TypeFunction:
    case SPR_OP_TypePointer:
    case SPR_OP_TypeGraphARM:
        return true;
    case SPR_OP_TypeTensorLayoutNV:
    case SPR_OP_TypeTensorViewNV:
        return false;
    default:
        return index == 0;
    }
}

/* Returns what is wrong with a type whose operands are of the right kinds, or NULL. */
static const char *fault_of(const sprig_context *context, unsigned opcode, spr_refs operands)
{
    spr_ref first = spr_refs_at(operands, 0);
    uint32_t width = spr_literal_value(context, first);
    uint32_t second = spr_literal_value(context, spr_refs_at(operands, 1));
    switch (opcode) {
    case SPR_OP_TypeInt:
        return width == 0 || width > 64 ? "its width must be from 1 to 64"
               : second > 1             ? "its signedness must be 0 or 1"
                                        : NULL;
    case SPR_OP_TypeFloat:
        return width == 16 || width == 32 || width == 64 || (width == 8 && operands.count > 1)
                   ? NULL
                   : "its width must be 16, 32 or 64, or 8 with an encoding";
    case SPR_OP_TypeVector:
        return second >= 2 &&
                       (spr_type_is_scalar(context, first) || spr_type_is_pointer(context, first))
                   ? NULL
                   : "it needs two or more scalars";
    case SPR_OP_TypeMatrix:
        return second >= 2 && spr_kind_of(context, first) == SPR_OP_TypeVector
                   ? NULL
                   : "it needs two or more vectors";
    case SPR_OP_TypeImage:
        return spr_literal_value(context, operands.items[SPR_IMAGE_DEPTH]) > 2 ||
                       spr_literal_value(context, operands.items[SPR_IMAGE_ARRAYED]) > 1 ||
                       spr_literal_value(context, operands.items[SPR_IMAGE_MULTISAMPLED]) > 1 ||
                       spr_literal_value(context, operands.items[SPR_IMAGE_SAMPLED]) > 2
                   ? "its depth and sampling must be at most 2, and its two flags 0 or 1"
                   : NULL;
    case SPR_OP_TypeSampledImage:
        return spr_kind_of(context, first) == SPR_OP_TypeImage ? NULL : "it needs an image type";
    default:
        return NULL;
    }
}

static spr_type unless_too_deep(sprig_builder *builder, const char *action, spr_type type)
{
    return spr_node_at(builder->context, type)->depth < SPR_DEPTH_LIMIT
               ? type
               : spr_misuse(builder, action, "the type would nest too deeply");
}

spr_type spr_declare_type(sprig_builder *builder, const char *action, unsigned opcode)
{
    sprig_context *context = builder->context;
    if (!spr_check_operands(builder, action, spr_instructions[opcode].operands, 0)) {
        return 0;
    }
    spr_refs operands = SPR_REFS_OF(&builder->operands);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (spr_is_literal(context, operand) || spr_kind_of(context, operand) == SPR_NODE_STRING) {
            continue;
        }
        bool wants_type = takes_type_at(opcode, index);
        if (wants_type ? !spr_is_type(context, operand)
                       : spr_is_value(operand) || !spr_is_constant_operand(context, operand)) {
            return spr_misuse(builder, action, "operand #%u must be a %s", (unsigned)index,
                              wants_type ? "type" : "constant");
        }
    }
    const char *fault = fault_of(context, opcode, operands);
    if (fault) {
        return spr_misuse(builder, action, "%s", fault);
    }
    return unless_too_deep(builder, action, spr_node_make(context, opcode, 0, operands));
}

SPR_RARE static spr_type declare_from_list(sprig_builder *builder, unsigned opcode,
                                           sprig_type result, sprig_types types)
{
    const char *action = spr_name_string(spr_instructions[opcode].name);
    builder->operands.count = 0;
    if (opcode == SPR_OP_TypeFunction) {
        spr_type returned = spr_given_type(builder, action, result);
        spr_words_push(builder->context->pool, &builder->operands, returned);
    }
    return builder->status == SPRIG_OK && spr_take_types(builder, action, types)
               ? spr_declare_type(builder, action, opcode)
               : 0;
}

sprig_type sprig_TypeStruct(sprig_builder *builder, sprig_types members)
{
    SPR_BUILD(builder, SPR_GIVE_TYPE,
              declare_from_list(builder, SPR_OP_TypeStruct, SPRIG_INFER, members));
}

sprig_type sprig_TypeFunction(sprig_builder *builder, sprig_type result, sprig_types parameters)
{
    SPR_BUILD(builder, SPR_GIVE_TYPE,
              declare_from_list(builder, SPR_OP_TypeFunction, result, parameters));
}

sprig_type sprig_texture_type(sprig_builder *builder, sprig_Dim dimensions, sprig_type texel)
{
    return sprig_TypeSampledImage(builder, sprig_TypeImage(builder, texel, dimensions, 0, 0, 0, 1,
                                                           SPRIG_ImageFormat_Unknown));
}

/* Text refers to such a struct by an identifier, which no other may have. */
SPR_RARE static spr_type declare_struct(sprig_builder *builder, const char *name)
{
    sprig_context *context = builder->context;
    spr_node attributes = spr_dictionary_with(context, 0, SPR_KEY_IDENTIFIER,
                                              spr_fresh_name(context, &builder->made_up_count));
    if (name) {
        attributes = spr_dictionary_with(context, attributes, SPR_KEY_NAME,
                                         spr_string(context, spr_text_of(name)));
    }
    spr_type type = spr_recursive_struct_create(context, attributes);
    spr_words_push(context->pool, &builder->declared_structs, type);
    return type;
}

sprig_type sprig_struct_declare(sprig_builder *builder, const char *name)
{
    SPR_BUILD(builder, SPR_GIVE_TYPE, declare_struct(builder, name));
}

SPR_RARE static bool define_struct(sprig_builder *builder, sprig_type declared, sprig_type given)
{
    const char *action = "define a struct";
    sprig_context *context = builder->context;
    spr_type type = spr_given_type(builder, action, declared);
    spr_type body = spr_given_type(builder, action, given);
    const spr_node_record *record = spr_node_at(context, type);
    spr_refs members = spr_node_operands(context, body);
    if (!(record->traits & SPR_IS_RECURSIVE_STRUCT) || record->operands ||
        spr_kind_of(context, body) != SPR_OP_TypeStruct || members.count == 0) {
        return spr_misuse(builder, action,
                          "it takes a struct that is only declared, and one with members");
    }
    if (context->recursive_depth + spr_node_at(context, body)->depth > SPR_RECURSIVE_DEPTH_LIMIT) {
        return spr_misuse(builder, action, "recursive structs may nest only %d levels in all",
                          SPR_RECURSIVE_DEPTH_LIMIT);
    }
    spr_node attributes = spr_node_link(context, body);
    spr_refs own = spr_node_operands(context, record->link);
    for (uint32_t index = 0; index < own.count; index += 2) {
        attributes =
            spr_dictionary_with(context, attributes, own.items[index], own.items[index + 1]);
    }
    spr_recursive_struct_fill(context, type, attributes, members);
    return true;
}

void sprig_struct_define(sprig_builder *builder, sprig_type declared, sprig_type body)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, define_struct(builder, declared, body));
}

spr_node spr_with_decoration(sprig_builder *builder, spr_node attributes, uint32_t decoration)
{
    const char *action = "add a decoration";
    const spr_enumerant *known = spr_enumerant_by_value(SPR_KIND_Decoration, decoration);
    if (!known) {
        return spr_misuse(builder, action, "%lu is no Decoration", (unsigned long)decoration);
    }
    if (!spr_check_operands(builder, action, known->parameters, 0)) {
        return 0;
    }
    for (uint32_t index = 0; index < builder->operands.count; index++) {
        spr_ref parameter = builder->operands.items[index];
        if (spr_is_value(parameter) || spr_is_block(parameter)) {
            return spr_misuse(builder, action, "an id in it must be a constant or a symbol");
        }
    }
    return spr_decorate(builder->context, attributes, decoration, SPR_REFS_OF(&builder->operands));
}

/* What to add to each of `count` members from `first` on, or to the type itself. */
typedef struct type_annotation {
    uint32_t first;
    size_t count;
    const char *const *names; /* If NULL, the decoration is added. */
    uint32_t decoration;
    sprig_words parameters; /* For the first; those for the next follow. */
} type_annotation;

static spr_node with_annotation(sprig_builder *builder, const char *action, spr_node attributes,
                                const type_annotation *annotation, size_t index)
{
    sprig_context *context = builder->context;
    if (annotation->names) {
        const char *name = annotation->names[index];
        return name ? spr_dictionary_with(context, attributes, SPR_KEY_NAME,
                                          spr_string(context, spr_text_of(name)))
                    : attributes;
    }
    sprig_words parameters = annotation->parameters;
    if (parameters.items) {
        parameters.items += index * parameters.count;
    }
    builder->operands.count = 0;
    return spr_take_words(builder, action, parameters)
               ? spr_with_decoration(builder, attributes, annotation->decoration)
               : 0;
}

static spr_type annotate_members(sprig_builder *builder, const char *action, spr_type type,
                                 const type_annotation *annotation)
{
    sprig_context *context = builder->context;
    uint32_t count = spr_node_operands(context, type).count;
    spr_node *members = spr_pool_zeroed(context->pool, count, sizeof *members);
    for (uint32_t index = 0; index < count; index++) {
        members[index] = spr_struct_member_attributes(context, type, index);
    }
    for (size_t index = 0; index < annotation->count; index++) {
        spr_node *member = &members[annotation->first + index];
        *member = with_annotation(builder, action, *member, annotation, index);
    }
    spr_node link =
        spr_struct_attributes(context, spr_node_link(context, type), (spr_refs){members, count});
    spr_pool_free(context->pool, members);
    return spr_node_with_link(context, type, link);
}

SPR_RARE static spr_type annotate_type(sprig_builder *builder, const char *action, sprig_type given,
                                       type_annotation annotation)
{
    sprig_context *context = builder->context;
    spr_type type = spr_given_type(builder, action, given);
    if (!type) {
        return 0;
    }
    if (spr_node_at(context, type)->traits & SPR_IS_RECURSIVE_STRUCT) {
        return spr_misuse(builder, action, "a struct that points to itself cannot be copied");
    }
    if (annotation.first == SPRIG_WHOLE_TYPE) {
        return spr_node_with_link(
            context, type,
            with_annotation(builder, action, spr_node_link(context, type), &annotation, 0));
    }
    bool is_struct = spr_kind_of(context, type) == SPR_OP_TypeStruct;
    uint32_t count = is_struct ? spr_node_operands(context, type).count : 0;
    if (annotation.first > count || annotation.count > count - annotation.first) {
        return spr_misuse(builder, action, "%s has no member %lu", spr_quote(context, type),
                          (unsigned long)(annotation.first > count ? annotation.first : count));
    }
    return is_struct ? annotate_members(builder, action, type, &annotation) : type;
}

static sprig_type annotated_type(sprig_builder *builder, const char *action, sprig_type type,
                                 type_annotation annotation)
{
    SPR_BUILD(builder, SPR_GIVE_TYPE, annotate_type(builder, action, type, annotation));
}

sprig_type sprig_type_named(sprig_builder *builder, sprig_type type, uint32_t member,
                            const char *name)
{
    return name ? annotated_type(builder, "name a type", type, (type_annotation){member, 1, &name})
                : type;
}

sprig_type sprig_type_decorated(sprig_builder *builder, sprig_type type, uint32_t member,
                                sprig_Decoration decoration, sprig_words parameters)
{
    return annotated_type(builder, "decorate a type", type,
                          (type_annotation){member, 1, NULL, decoration, parameters});
}

sprig_type sprig_members_named(sprig_builder *builder, sprig_type type, const char *const *names,
                               size_t count)
{
    return annotated_type(builder, "name members", type,
                          (type_annotation){0, names ? count : 0, names});
}

sprig_type sprig_members_decorated(sprig_builder *builder, sprig_type type,
                                   sprig_Decoration decoration, sprig_words parameters)
{
    type_annotation annotation = {0, parameters.count, NULL, decoration, {parameters.items, 1}};
    if (builder && parameters.count == 0) {
        annotation.count =
            spr_node_operands(builder->context, spr_live_type(builder->context, type) ? type.id : 0)
                .count;
        annotation.parameters = SPRIG_NO_WORDS;
    }
    return annotated_type(builder, "decorate members", type, annotation);
}

spr_type spr_lay_out_type(sprig_builder *builder, spr_type type, sprig_layout layout)
{
    const char *action = "lay out a type";
    sprig_context *context = builder->context;
    spr_layout_rules rules = layout == SPRIG_LAYOUT_STD140   ? SPR_LAYOUT_EXTENDED
                             : layout == SPRIG_LAYOUT_SCALAR ? SPR_LAYOUT_SCALAR
                                                             : SPR_LAYOUT_BASE;
    spr_type laid_out = spr_map_get(&builder->layouts, spr_pair(type, rules));
    if (!laid_out) {
        spr_pool *pool = spr_scratch_create(context);
        laid_out = spr_type_with_layout(context, pool, type, rules);
        spr_pool_destroy(pool);
        *spr_map_slot(context->pool, &builder->layouts, spr_pair(type, rules)) = laid_out;
    }
    return laid_out ? unless_too_deep(builder, action, laid_out)
                    : spr_misuse(builder, action, "%s is too large, or holds something opaque",
                                 spr_quote(context, type));
}

SPR_RARE static spr_type lay_out_given(sprig_builder *builder, sprig_type given,
                                       sprig_layout layout)
{
    spr_type type = spr_given_type(builder, "lay out a type", given);
    return type ? spr_lay_out_type(builder, type, layout) : 0;
}

sprig_type sprig_type_laid_out(sprig_builder *builder, sprig_type type, sprig_layout layout)
{
    SPR_BUILD(builder, SPR_GIVE_TYPE, lay_out_given(builder, type, layout));
}

/* Vulkan's rules for the inputs and outputs that pass between stages. */
#include "verify/module/validator.h"

enum {
    /* Far more than any device has; past it, overlaps are not looked for. */
    CHECKED_LOCATIONS = 4096,
};

/* A composite whose parts are claiming their locations. */
typedef struct open_composite {
    spr_type type;
    uint32_t next_part;
    uint32_t first_location;
} open_composite;

typedef struct location_check {
    spr_validator *validator;
    const spr_entry *entry;
    spr_map owners; /* By space and component: the variable. */
    spr_op variable;
    uint32_t space;  /* Inputs, outputs, patches and second colours each count their own. */
    uint32_t stream; /* So does each stream of a geometry shader. */
    SPR_ARRAY(open_composite) path;
} location_check;

static bool has_decoration_on(const sprig_context *context, spr_op op, uint32_t decoration)
{
    return spr_has_decoration(context, spr_attributes(context, op), decoration);
}

static bool interface_fault(const location_check *check, const char *message)
{
    spr_op_error(check->validator->context, check->variable, "%s", message);
    return spr_entry_note(check->validator, check->entry);
}

static bool claim_components(location_check *check, uint32_t first, uint32_t count)
{
    sprig_context *context = check->validator->context;
    for (uint32_t component = first; component < first + count; component++) {
        spr_op *owner =
            spr_map_slot(check->validator->pool, &check->owners,
                         spr_pair(check->stream, check->space << 28 | component % (1U << 28)));
        if (*owner) {
            bool is_input =
                spr_variable_storage(context, check->variable) == SPR_StorageClass_Input;
            spr_op_error(
                context, check->variable, "takes component %u of location %u, as does %s%s",
                component % 4, component / 4, spr_quote(context, spr_symbol_ref(*owner)),
                is_input ? SPR_VUID("OpEntryPoint-08721") : SPR_VUID("OpEntryPoint-08722"));
            return spr_entry_note(check->validator, check->entry);
        }
        *owner = check->variable;
    }
    return true;
}

static bool claim_or_open(location_check *check, spr_type type, uint32_t *location,
                          uint32_t component)
{
    sprig_context *context = check->validator->context;
    unsigned kind = spr_kind_of(context, type);
    uint32_t width = spr_lane_width(context, type);
    if (width > 1) {
        uint32_t count =
            (uint32_t)(spr_lanes_of(context, type) % CHECKED_LOCATIONS) * (width > 32 ? 2 : 1);
        uint32_t first = *location * 4 + component;
        *location += (count + 3) / 4;
        return claim_components(check, first, count);
    }
    if (kind != SPR_OP_TypeArray && kind != SPR_OP_TypeMatrix && kind != SPR_OP_TypeStruct) {
        return interface_fault(check, "holds a type that cannot pass between stages");
    }
    SPR_PUSH(check->validator->pool, &check->path, (open_composite){type, 0, *location});
    return true;
}

/* Claims what `type` takes from `*location` on, and moves that past it. */
static bool claim_locations(location_check *check, spr_type type, uint32_t *location,
                            uint32_t component)
{
    sprig_context *context = check->validator->context;
    check->path.count = 0;
    bool is_valid =
        *location >= CHECKED_LOCATIONS || claim_or_open(check, type, location, component);
    while (is_valid && check->path.count > 0 && *location < CHECKED_LOCATIONS) {
        open_composite open = SPR_LAST(&check->path);
        unsigned kind = spr_kind_of(context, open.type);
        uint64_t count = spr_type_element_count(context, open.type);
        if (open.next_part == count + (!count && kind == SPR_OP_TypeArray)) {
            /* Even an empty struct takes one, so that the work is bounded by the count of
             * locations. */
            *location += *location == open.first_location;
            check->path.count--;
            continue;
        }
        if (kind == SPR_OP_TypeStruct &&
            spr_has_decoration(context,
                               spr_struct_member_attributes(context, open.type, open.next_part),
                               SPR_Decoration_Location)) {
            return interface_fault(
                check, "has a member with a location, which only the members of a block "
                       "without one may have" SPR_VUID("Location-04918"));
        }
        SPR_LAST(&check->path).next_part++;
        is_valid = claim_or_open(check, spr_type_element(context, open.type, open.next_part),
                                 location, component);
    }
    return is_valid;
}

static bool claim_decorated(location_check *check, spr_type type, spr_node decorations,
                            const char *lack)
{
    sprig_context *context = check->validator->context;
    uint32_t location = 0;
    uint32_t component = 0;
    spr_decoration_word(context, decorations, SPR_Decoration_Component, &component);
    check->stream = 0;
    if (check->entry->model == SPR_GEOMETRY &&
        spr_variable_storage(context, check->variable) == SPR_StorageClass_Output) {
        spr_decoration_word(context, spr_attributes(context, check->variable),
                            SPR_Decoration_Stream, &check->stream);
        spr_decoration_word(context, decorations, SPR_Decoration_Stream, &check->stream);
    }
    return spr_decoration_word(context, decorations, SPR_Decoration_Location, &location)
               ? claim_locations(check, type, &location, component)
               : interface_fault(check, lack);
}

/* What one vertex or primitive has of the variable. */
static spr_type per_vertex_type(const location_check *check, bool is_input)
{
    const sprig_context *context = check->validator->context;
    spr_type type = spr_variable_data_type(context, check->variable);
    uint32_t models = is_input ? SPR_TESSELLATION | SPR_GEOMETRY : SPR_CONTROL;
    bool is_arrayed = ((check->entry->model & models) &&
                       !has_decoration_on(context, check->variable, SPR_Decoration_Patch)) ||
                      has_decoration_on(context, check->variable, SPR_Decoration_PerVertexKHR);
    return is_arrayed && spr_is_array_type(context, type) ? spr_type_element(context, type, 0)
                                                          : type;
}

static bool validate_variable_locations(location_check *check, bool is_input)
{
    sprig_context *context = check->validator->context;
    spr_node decorations = spr_attributes(context, check->variable);
    spr_type type = per_vertex_type(check, is_input);
    if (spr_has_decoration(context, decorations, SPR_Decoration_BuiltIn) ||
        (spr_facts(check->validator, spr_without_arrays(context, type)) &
         SPR_FACT_HAS_BUILT_IN_MEMBERS)) {
        return true;
    }
    uint32_t colour = 0;
    spr_decoration_word(context, decorations, SPR_Decoration_Index, &colour);
    check->space = is_input | (colour == 1) << 1 |
                   spr_has_decoration(context, decorations, SPR_Decoration_Patch) << 2;
    if (spr_has_decoration(context, decorations, SPR_Decoration_Location) ||
        !spr_is_block_struct(check->validator, type)) {
        return claim_decorated(check, type, decorations,
                               spr_kind_of(context, type) == SPR_OP_TypeStruct
                                   ? "needs a location" SPR_VUID("Location-04917")
                                   : "needs a location" SPR_VUID("Location-04916"));
    }
    spr_refs members = spr_node_operands(context, type);
    for (uint32_t index = 0; index < members.count; index++) {
        if (!claim_decorated(
                check, members.items[index], spr_struct_member_attributes(context, type, index),
                "needs a location, or one on each member" SPR_VUID("Location-04919"))) {
            return false;
        }
    }
    return true;
}

static bool validate_interpolation(const location_check *check, bool is_input)
{
    const sprig_context *context = check->validator->context;
    spr_op variable = check->variable;
    bool is_flat = has_decoration_on(context, variable, SPR_Decoration_Flat);
    bool has_any = is_flat || has_decoration_on(context, variable, SPR_Decoration_NoPerspective) ||
                   has_decoration_on(context, variable, SPR_Decoration_Sample) ||
                   has_decoration_on(context, variable, SPR_Decoration_Centroid);
    if (check->entry->model == SPR_VERTEX && is_input && has_any) {
        return interface_fault(
            check, "is a vertex input, which is not interpolated" SPR_VUID("Flat-06202"));
    }
    if (has_decoration_on(context, variable, SPR_Decoration_PerVertexKHR)) {
        if (check->entry->model != SPR_FRAGMENT) {
            return interface_fault(check, "is PerVertexKHR, which is for fragment inputs" SPR_VUID(
                                              "PerVertexKHR-06777"));
        }
        if (!spr_is_array_type(context, spr_variable_data_type(context, variable))) {
            return interface_fault(
                check, "is PerVertexKHR, so it must be an array" SPR_VUID("Input-06778"));
        }
    }
    if (check->entry->model != SPR_FRAGMENT) {
        return !has_decoration_on(context, variable, SPR_Decoration_Index) ||
               interface_fault(check, "has an Index, which is for fragment outputs");
    }
    if (!is_input) {
        return !has_any ||
               interface_fault(
                   check, "is a fragment output, which is not interpolated" SPR_VUID("Flat-06201"));
    }
    spr_type lane = spr_type_lane(context, spr_variable_data_type(context, variable));
    return is_flat || (spr_kind_of(context, lane) != SPR_OP_TypeInt && lane != SPR_TYPE_F64) ||
           interface_fault(
               check, "is a fragment input of integers or doubles, so it must be Flat" SPR_VUID(
                          "Flat-04744"));
}

bool spr_validate_locations(spr_validator *validator, const spr_entry *entry, spr_refs interface)
{
    location_check check = {.validator = validator, .entry = entry};
    bool is_valid = true;
    for (uint32_t index = 0; is_valid && (entry->model & SPR_GRAPHICS) && index < interface.count;
         index++) {
        check.variable = interface.items[index];
        uint32_t storage = spr_variable_storage(validator->context, check.variable);
        bool is_input = storage == SPR_StorageClass_Input;
        is_valid =
            !spr_is_interface_storage(storage) || (validate_interpolation(&check, is_input) &&
                                                   validate_variable_locations(&check, is_input));
    }
    spr_pool_free(validator->pool, check.owners.entries);
    return is_valid;
}

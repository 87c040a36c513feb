#include "ir/record.h"

#define REQUIRED(text, shape)                     \
    {                                             \
        .name = (text), .form = SPR_FIELD_##shape \
    }
#define ENUMERATED(text, shape, enum_kind)                                      \
    {                                                                           \
        .name = (text), .form = SPR_FIELD_##shape, .kind = SPR_KIND_##enum_kind \
    }
#define OPTIONAL(text, shape, unspoken)                                                            \
    {                                                                                              \
        .name = (text), .form = SPR_FIELD_##shape, .is_optional = true, .default_text = (unspoken) \
    }
#define MATRIX_SHAPE                                                                       \
    REQUIRED("m_size", INTEGER), REQUIRED("n_size", INTEGER), REQUIRED("k_size", INTEGER), \
        REQUIRED("a_type", TYPE), REQUIRED("b_type", TYPE), REQUIRED("c_type", TYPE),      \
        REQUIRED("result_type", TYPE)

/* clang-format off */
const spr_record_info spr_records[SPR_RECORD_COUNT] = {
    [SPR_RECORD_VCE] = {.name = "vce", .field_count = 3},
    [SPR_RECORD_TARGET_ENV] = {.name = "target_env", .field_count = 6},
    [SPR_RECORD_INTERFACE_ABI] = {.name = "interface_var_abi", .field_count = 3},
    [SPR_RECORD_ENTRY_POINT_ABI] = {.name = "entry_point_abi", .field_count = 3, .fields = {
        {.name = "workgroup_size", .form = SPR_FIELD_INTEGERS, .is_optional = true,
         .older_name = "local_size"},
        OPTIONAL("subgroup_size", INTEGER, NULL),
        OPTIONAL("target_width", INTEGER, NULL),
    }},
    [SPR_RECORD_RESOURCE_LIMITS] = {.name = "resource_limits", .field_count = 8, .fields = {
        OPTIONAL("max_compute_shared_memory_size", INTEGER, "16384"),
        OPTIONAL("max_compute_workgroup_invocations", INTEGER, "128"),
        OPTIONAL("max_compute_workgroup_size", ARRAY, "[128 : i32, 128 : i32, 64 : i32]"),
        OPTIONAL("subgroup_size", INTEGER, "32"),
        OPTIONAL("min_subgroup_size", INTEGER, NULL),
        OPTIONAL("max_subgroup_size", INTEGER, NULL),
        OPTIONAL("cooperative_matrix_properties_khr", ARRAY, NULL),
        OPTIONAL("cooperative_matrix_properties_nv", ARRAY, NULL),
    }},
    [SPR_RECORD_LINKAGE] = {.name = "linkage_attributes", .field_count = 2, .fields = {
        REQUIRED("linkage_name", STRING),
        ENUMERATED("linkage_type", ENUM, LinkageType),
    }},
    [SPR_RECORD_CACHE_LOAD] = {.name = "cache_control_load_intel", .field_count = 2, .fields = {
        REQUIRED("cache_level", INTEGER),
        ENUMERATED("load_cache_control", KEYWORD, LoadCacheControl),
    }},
    [SPR_RECORD_CACHE_STORE] = {.name = "cache_control_store_intel", .field_count = 2, .fields = {
        REQUIRED("cache_level", INTEGER),
        ENUMERATED("store_cache_control", KEYWORD, StoreCacheControl),
    }},
    [SPR_RECORD_MATRIX_PROPERTIES_KHR] = {.name = "coop_matrix_props_khr", .field_count = 9, .fields = {
        MATRIX_SHAPE, REQUIRED("acc_sat", BOOL), ENUMERATED("scope", ENUM, Scope),
    }},
    [SPR_RECORD_MATRIX_PROPERTIES_NV] = {.name = "coop_matrix_props_nv", .field_count = 8, .fields = {
        MATRIX_SHAPE, ENUMERATED("scope", ENUM, Scope),
    }, .older_name = "coop_matrix_props"},
};
/* clang-format on */

spr_node spr_record_make(sprig_context *context, spr_record record, spr_refs fields)
{
    spr_ref operands[1 + SPR_MOST_FIELDS] = {SPR_LITERAL(record)};
    uint32_t count = spr_records[record].field_count;
    for (uint32_t index = 0; index < count; index++) {
        operands[1 + index] = spr_refs_at(fields, index);
    }
    return spr_node_make(context, SPR_NODE_RECORD, 0, (spr_refs){operands, 1 + count});
}

/* The dialect's attributes that have fields, such as `#spirv.vce<...>`. */
#ifndef SPRIG_IR_RECORD_H
#define SPRIG_IR_RECORD_H

#include "ir/node.h"

/** With the fields of each. Numbers and enumerants are literals; an absent field is 0. */
typedef enum spr_record {
    /* The minor version; an array of capabilities; an array of extensions, each an SPR_Extension_
     * literal or, if the grammar does not know it, a string. */
    SPR_RECORD_VCE,
    /* A VCE record, ClientAPI, Vendor, DeviceType, the device id, a resource limits record. */
    SPR_RECORD_TARGET_ENV,
    /* The descriptor set, the binding, the storage class. */
    SPR_RECORD_INTERFACE_ABI,
    /* The rest are written `name = value`, and listed in record.c. */
    SPR_RECORD_ENTRY_POINT_ABI,
    SPR_RECORD_RESOURCE_LIMITS,
    SPR_RECORD_LINKAGE,
    SPR_RECORD_CACHE_LOAD,
    SPR_RECORD_CACHE_STORE,
    SPR_RECORD_MATRIX_PROPERTIES_KHR,
    SPR_RECORD_MATRIX_PROPERTIES_NV,
    SPR_RECORD_COUNT,
} spr_record;

/** The fields of a VCE record. */
enum {
    SPR_VCE_VERSION,
    SPR_VCE_CAPABILITIES,
    SPR_VCE_EXTENSIONS,
};

enum {
    SPR_MOST_FIELDS = 9
};

typedef enum spr_field_form {
    SPR_FIELD_INTEGER,
    SPR_FIELD_INTEGERS, /* An array of literals. */
    SPR_FIELD_BOOL,
    SPR_FIELD_STRING,
    SPR_FIELD_TYPE,
    SPR_FIELD_ARRAY,
    SPR_FIELD_KEYWORD,
    SPR_FIELD_ENUM, /* In angle brackets. */
} spr_field_form;

typedef struct spr_field {
    const char *name;
    spr_field_form form;
    spr_kind kind;
    bool is_optional;
    const char *default_text; /* A field that is spelled like this is left out. */
    const char *older_name;
} spr_field;

typedef struct spr_record_info {
    const char *name;
    uint32_t field_count;
    spr_field fields[SPR_MOST_FIELDS];
    const char *older_name;
} spr_record_info;

extern const spr_record_info spr_records[SPR_RECORD_COUNT];

/** Fields past the end of `fields` are absent. */
spr_node spr_record_make(sprig_context *context, spr_record record, spr_refs fields);

static inline bool spr_is_record(const sprig_context *context, spr_ref ref, spr_record record)
{
    return spr_kind_of(context, ref) == SPR_NODE_RECORD &&
           spr_node_operand(context, ref, 0) == SPR_LITERAL(record);
}

static inline spr_ref spr_record_field(const sprig_context *context, spr_node node, uint32_t index)
{
    return spr_node_operand(context, node, index + 1);
}

#endif

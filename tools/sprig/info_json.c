/* A module's description as JSON, with one item of each list on a line. */
#include "info.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    DEEPEST_REPEATED_ARRAY = 4
};

static void put_string_up_to(FILE *out, const char *text, size_t limit)
{
    (void)fputc('"', out);
    for (const char *start = text; *text && (size_t)(text - start) < limit;) {
        size_t length = utf8_length(text);
        if (length == 0) {
            (void)fputs("\\ufffd", out);
        } else if ((unsigned char)*text < ' ' || *text == 0x7F) {
            (void)fprintf(out, "\\u%04x", (unsigned)*text);
        } else {
            (void)fputs(*text == '"' || *text == '\\' ? "\\" : "", out);
            (void)fwrite(text, 1, length, out);
        }
        text += length ? length : 1;
    }
    (void)fputs(*text ? "...\"" : "\"", out);
}

/* Each object starts with its name, so every other field starts with a comma. */
static void open_object_up_to(FILE *out, const char *name, size_t limit)
{
    (void)fputs("{\"name\": ", out);
    put_string_up_to(out, name, limit);
}

static void open_object(FILE *out, const char *name)
{
    open_object_up_to(out, name, SIZE_MAX);
}

static void put_text_field(FILE *out, const char *key, const char *text)
{
    if (text) {
        (void)fprintf(out, ", \"%s\": ", key);
        put_string_up_to(out, text, LONGEST_REPEATED_NAME);
    }
}

static void put_number_field(FILE *out, const char *key, uint64_t number)
{
    (void)fprintf(out, ", \"%s\": %" PRIu64, key, number);
}

static void put_optional_field(FILE *out, const char *key, uint32_t number)
{
    if (number != SPRIG_ABSENT) {
        put_number_field(out, key, number);
    }
}

static void put_flag_field(FILE *out, const char *key, bool flag)
{
    if (flag) {
        (void)fprintf(out, ", \"%s\": true", key);
    }
}

static bool is_deep_array(const sprig_shape *shape)
{
    for (int depth = 0; depth < DEEPEST_REPEATED_ARRAY && shape->kind == SPRIG_SHAPE_ARRAY;
         depth++) {
        shape = shape->element;
    }
    return shape->kind == SPRIG_SHAPE_ARRAY;
}

/* A deep array has its element written out only once. `described` has a flag for each shape. */
static bool needs_element(FILE *out, bool *described, const sprig_shape *shape)
{
    if (!is_deep_array(shape)) {
        return true;
    }
    bool is_new = !described[shape->index];
    put_number_field(out, is_new ? "id" : "same_as", shape->index);
    described[shape->index] = true;
    return is_new;
}

static void put_shape(FILE *out, bool *described, const char *key, const sprig_shape *shape)
{
    static const char *const kinds[] = {"opaque",  "bool",   "unsigned", "signed", "float",
                                        "pointer", "vector", "matrix",   "array",  "struct"};
    (void)fprintf(out, ", \"%s\": ", key);
    open_object_up_to(out, shape->name, LONGEST_REPEATED_NAME);
    put_text_field(out, "kind", kinds[shape->kind]);
    put_number_field(out, "size", shape->size);
    if (shape->kind == SPRIG_SHAPE_STRUCT) {
        put_number_field(out, "struct", shape->struct_index);
    } else if (shape->element) {
        put_number_field(out, "count", shape->count);
        put_number_field(out, "stride", shape->stride);
        put_flag_field(out, "row_major", shape->is_row_major);
        put_flag_field(out, "specialized", shape->is_specialized);
        if (needs_element(out, described, shape)) {
            put_shape(out, described, "element", shape->element);
        }
    }
    (void)fputc('}', out);
}

static void put_variable(FILE *out, bool *described, const sprig_variable *variable)
{
    open_object(out, variable->name);
    put_text_field(out, "role", sprig_role_name(variable->role));
    put_text_field(out, "storage_class",
                   sprig_enumerant_name("StorageClass", variable->storage_class));
    put_optional_field(out, "set", variable->set);
    put_optional_field(out, "binding", variable->binding);
    if (variable->binding != SPRIG_ABSENT) {
        put_number_field(out, "descriptor_count", variable->descriptor_count);
    }
    put_optional_field(out, "location", variable->location);
    put_optional_field(out, "component", variable->component);
    put_text_field(out, "built_in", sprig_enumerant_name("BuiltIn", variable->built_in));
    put_flag_field(out, "read_only", variable->is_read_only);
    put_flag_field(out, "write_only", variable->is_write_only);
    put_shape(out, described, "type", variable->shape);
    (void)fputc('}', out);
}

static void put_numbers_field(FILE *out, const char *key, const uint32_t *numbers, size_t count)
{
    (void)fprintf(out, ", \"%s\": [", key);
    for (size_t index = 0; index < count; index++) {
        (void)fputs(index ? ", " : "", out);
        (void)fprintf(out, numbers[index] == SPRIG_ABSENT ? "null" : "%" PRIu32, numbers[index]);
    }
    (void)fputc(']', out);
}

/* Goes ahead of item `index` of a list. */
static void start_line(FILE *out, size_t index, int indent)
{
    (void)fprintf(out, "%s\n%*s", index ? "," : "", indent, "");
}

static void put_entry_point(FILE *out, bool *described, const sprig_entry_point *entry)
{
    open_object(out, entry->name);
    put_text_field(out, "model", sprig_enumerant_name("ExecutionModel", entry->model));
    if (entry->workgroup_size[0] || entry->workgroup_size_ids[0] != SPRIG_ABSENT) {
        put_numbers_field(out, "workgroup_size", entry->workgroup_size, 3);
        put_numbers_field(out, "workgroup_size_ids", entry->workgroup_size_ids, 3);
    }
    put_numbers_field(out, "variables", entry->uses, entry->use_count);
    (void)fputs(", \"parameters\": [", out);
    for (size_t index = 0; index < entry->parameter_count; index++) {
        start_line(out, index, 6);
        put_variable(out, described, &entry->parameters[index]);
    }
    (void)fputs("]}", out);
}

static void put_struct(FILE *out, bool *described, const sprig_shape *shape)
{
    open_object(out, shape->name);
    put_number_field(out, "size", shape->size);
    (void)fputs(", \"members\": [", out);
    for (size_t index = 0; index < shape->count; index++) {
        const sprig_member *member = &shape->members[index];
        start_line(out, index, 6);
        open_object(out, member->name);
        put_number_field(out, "offset", member->offset);
        put_optional_field(out, "location", member->location);
        put_text_field(out, "built_in", sprig_enumerant_name("BuiltIn", member->built_in));
        put_shape(out, described, "type", member->shape);
        (void)fputc('}', out);
    }
    (void)fputs("]}", out);
}

static void put_spec_constant(FILE *out, bool *described, const sprig_spec_constant *constant)
{
    open_object(out, constant->name);
    put_optional_field(out, "id", constant->id);
    put_text_field(out, "default", constant->default_text);
    put_shape(out, described, "type", constant->shape);
    (void)fputc('}', out);
}

static void put_features(FILE *out, sprig_context *context, const sprig_feature *features,
                         size_t count)
{
    for (size_t index = 0; index < count; index++) {
        const sprig_feature *feature = &features[index];
        start_line(out, index, 4);
        open_object(out, feature->name);
        if (feature->op.index) {
            put_text_field(out, "op", sprig_op_name(context, feature->op));
            put_text_field(out, "reason", feature->reason);
            put_text_field(out, "in", *feature->function ? feature->function : NULL);
        } else if (*feature->reason) {
            put_text_field(out, "reason", feature->reason);
        }
        (void)fputc('}', out);
    }
}

static void next_list(FILE *out, size_t earlier_count, const char *key)
{
    (void)fprintf(out, "%s],\n  \"%s\": [", earlier_count ? "\n  " : "", key);
}

bool print_info_json(FILE *out, sprig_context *context, const sprig_reflection *module)
{
    bool *described = calloc(module->shape_count + 1, sizeof *described);
    if (!described) {
        return false;
    }
    (void)fprintf(out,
                  "{\n  \"version\": \"1.%" PRIu32 "\",\n  \"addressing_model\": \"%s\",\n"
                  "  \"memory_model\": \"%s\",\n  \"entry_points\": [",
                  module->minor_version,
                  sprig_enumerant_name("AddressingModel", module->addressing_model),
                  sprig_enumerant_name("MemoryModel", module->memory_model));
    for (size_t index = 0; index < module->entry_point_count; index++) {
        start_line(out, index, 4);
        put_entry_point(out, described, &module->entry_points[index]);
    }
    next_list(out, module->entry_point_count, "variables");
    for (size_t index = 0; index < module->variable_count; index++) {
        start_line(out, index, 4);
        put_variable(out, described, &module->variables[index]);
    }
    next_list(out, module->variable_count, "structs");
    for (size_t index = 0; index < module->struct_count; index++) {
        start_line(out, index, 4);
        put_struct(out, described, module->structs[index]);
    }
    next_list(out, module->struct_count, "spec_constants");
    for (size_t index = 0; index < module->spec_constant_count; index++) {
        start_line(out, index, 4);
        put_spec_constant(out, described, &module->spec_constants[index]);
    }
    next_list(out, module->spec_constant_count, "capabilities");
    put_features(out, context, module->capabilities, module->capability_count);
    next_list(out, module->capability_count, "extensions");
    put_features(out, context, module->extensions, module->extension_count);
    (void)fputs(module->extension_count ? "\n  ]\n}\n" : "]\n}\n", out);
    free(described);
    return true;
}

/* A module's description as JSON, with one item of each list on a line. */
#include "cli/report.h"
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
        uint32_t code = 0;
        size_t length = utf8_length(text, &code);
        if (length == 0) {
            (void)fputs("\\ufffd", out);
        } else if (code < ' ' || cli_steers_terminal(code)) {
            (void)fprintf(out, "\\u%04x", (unsigned)code);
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

static void put_truth_field(FILE *out, const char *key, bool truth)
{
    (void)fprintf(out, ", \"%s\": %s", key, truth ? "true" : "false");
}

static bool is_deep_array(const sprig_shape *shape)
{
    for (int depth = 0; depth <= DEEPEST_REPEATED_ARRAY; depth++) {
        if (shape->kind != SPRIG_SHAPE_ARRAY && !shape->pointee) {
            return false;
        }
        shape = shape->pointee ? shape->pointee : shape->element;
    }
    return true;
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

static void put_shape(FILE *out, bool *described, const char *key, const sprig_shape *shape);

static void put_image(FILE *out, bool *described, const sprig_image_shape *image)
{
    put_text_field(out, "dimension", dimension_name(image));
    put_text_field(out, "format", sprig_enumerant_name("ImageFormat", image->format));
    put_number_field(out, "depth", image->depth);
    put_number_field(out, "sampled", image->sampled);
    put_flag_field(out, "arrayed", image->is_arrayed);
    put_flag_field(out, "multisampled", image->is_multisampled);
    put_text_field(out, "access", sprig_enumerant_name("AccessQualifier", image->access));
    put_shape(out, described, "texel", image->texel);
}

static void put_tensor(FILE *out, bool *described, const sprig_tensor_shape *tensor)
{
    put_optional_field(out, "rank", tensor->rank ? tensor->rank : SPRIG_ABSENT);
    for (uint32_t index = 0; tensor->dimensions && index < tensor->rank; index++) {
        (void)fprintf(out, "%s%" PRIu64 "%s", index ? ", " : ", \"dimensions\": [",
                      tensor->dimensions[index], index + 1 == tensor->rank ? "]" : "");
    }
    put_shape(out, described, "element", tensor->element);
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
        put_number_field(out, "padded_size", shape->padded_size);
        put_number_field(out, "struct", shape->struct_index);
    } else if (shape->element) {
        put_number_field(out, "count", shape->count);
        put_number_field(out, "stride", shape->stride);
        put_flag_field(out, "row_major", shape->is_row_major);
        put_flag_field(out, "specialized", shape->is_specialized);
        put_optional_field(out, "count_id", shape->count_id);
        if (needs_element(out, described, shape)) {
            put_shape(out, described, "element", shape->element);
        }
    } else if (shape->pointee && needs_element(out, described, shape)) {
        if (shape->stride > 0) {
            put_number_field(out, "stride", shape->stride);
        }
        put_shape(out, described, "pointee", shape->pointee);
    } else if (shape->image) {
        put_image(out, described, shape->image);
    } else if (shape->tensor) {
        put_tensor(out, described, shape->tensor);
    }
    (void)fputc('}', out);
}

static void put_decorations(FILE *out, const sprig_decorations *decorations)
{
    for (uint32_t rest = decorations->qualifiers; rest; rest &= rest - 1) {
        put_flag_field(out, sprig_qualifier_name(rest & (0 - rest)), true);
    }
    put_optional_field(out, "blend_index", decorations->blend_index);
    put_optional_field(out, "input_attachment_index", decorations->input_attachment_index);
    put_optional_field(out, "xfb_buffer", decorations->xfb_buffer);
    put_optional_field(out, "xfb_stride", decorations->xfb_stride);
    put_optional_field(out, "xfb_offset", decorations->xfb_offset);
    put_optional_field(out, "stream", decorations->stream);
    put_text_field(out, "semantic", *decorations->semantic ? decorations->semantic : NULL);
    put_text_field(out, "user_type", *decorations->user_type ? decorations->user_type : NULL);
}

/* The arrays around a descriptor, from the outermost. */
static void put_descriptor_arrays(FILE *out, const sprig_variable *variable)
{
    put_number_field(out, "descriptor_count", variable->descriptor_count);
    put_flag_field(out, "descriptor_count_specialized", variable->is_count_specialized);
    if (variable->whole_shape->element == variable->shape) {
        put_optional_field(out, "descriptor_count_id", variable->whole_shape->count_id);
    }
    for (const sprig_shape *array = variable->whole_shape; array != variable->shape;
         array = array->element) {
        (void)fprintf(out, "%s%" PRIu64 "%s",
                      array == variable->whole_shape ? ", \"dimensions\": [" : ", ", array->count,
                      array->element == variable->shape ? "]" : "");
    }
}

static void put_usage(FILE *out, const sprig_variable *variable)
{
    put_truth_field(out, "used", variable->is_used);
    if (!variable->used_members) {
        return;
    }
    (void)fputs(", \"used_members\": [", out);
    const char *separator = "";
    for (size_t index = 0; index < innermost_shape(variable->shape)->count; index++) {
        if (variable->used_members[index]) {
            (void)fprintf(out, "%s%zu", separator, index);
            separator = ", ";
        }
    }
    (void)fputc(']', out);
}

static void put_heap_accesses(FILE *out, bool *described, const sprig_variable *heap)
{
    for (size_t index = 0; index < heap->heap_access_count; index++) {
        const sprig_heap_access *access = &heap->heap_accesses[index];
        (void)fprintf(out, "%s{\"role\": \"%s\"", index ? ", " : ", \"heap_accesses\": [",
                      sprig_role_name(access->role));
        put_text_field(out, "descriptor_type", sprig_descriptor_type_name(access->descriptor_type));
        put_optional_field(out, "stride", access->stride);
        put_shape(out, described, "type", access->shape);
        (void)fputs(index + 1 == heap->heap_access_count ? "}]" : "}", out);
    }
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
        put_text_field(out, "descriptor_type",
                       sprig_descriptor_type_name(variable->descriptor_type));
        put_descriptor_arrays(out, variable);
    }
    put_optional_field(out, "location", variable->location);
    put_optional_field(out, "component", variable->component);
    put_text_field(out, "built_in", sprig_enumerant_name("BuiltIn", variable->built_in));
    char format[40];
    put_text_field(out, "format", format_name(variable, format));
    put_optional_field(out, "counter", variable->counter);
    put_decorations(out, &variable->decorations);
    put_usage(out, variable);
    put_heap_accesses(out, described, variable);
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

static void put_modes(FILE *out, const sprig_entry_point *entry)
{
    (void)fputs(", \"modes\": [", out);
    for (size_t index = 0; index < entry->mode_count; index++) {
        const sprig_execution_mode *mode = &entry->modes[index];
        (void)fputs(index ? ", " : "", out);
        open_object(out, sprig_enumerant_name("ExecutionMode", mode->mode));
        put_numbers_field(out, "operands", mode->operands, mode->operand_count);
        (void)fputc('}', out);
    }
    (void)fputc(']', out);
}

static void put_entry_point(FILE *out, bool *described, const sprig_entry_point *entry)
{
    open_object(out, entry->name);
    put_text_field(out, "model", sprig_enumerant_name("ExecutionModel", entry->model));
    if (entry->workgroup_size[0] || entry->workgroup_size_ids[0] != SPRIG_ABSENT) {
        put_numbers_field(out, "workgroup_size", entry->workgroup_size, 3);
        put_numbers_field(out, "workgroup_size_ids", entry->workgroup_size_ids, 3);
    }
    put_modes(out, entry);
    put_numbers_field(out, "variables", entry->uses, entry->use_count);
    put_numbers_field(out, "used_variables", entry->static_uses, entry->static_use_count);
    if (entry->push_range.size > 0) {
        (void)fprintf(out, ", \"push_constant_range\": {\"offset\": %" PRIu32,
                      entry->push_range.offset);
        put_number_field(out, "size", entry->push_range.size);
        (void)fputc('}', out);
    }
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
    put_number_field(out, "padded_size", shape->padded_size);
    (void)fputs(", \"members\": [", out);
    for (size_t index = 0; index < shape->count; index++) {
        const sprig_member *member = &shape->members[index];
        start_line(out, index, 6);
        open_object(out, member->name);
        put_number_field(out, "offset", member->offset);
        put_number_field(out, "padded_size", member->padded_size);
        put_optional_field(out, "location", member->location);
        put_optional_field(out, "component", member->component);
        put_decorations(out, &member->decorations);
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
                  "  \"memory_model\": \"%s\",\n",
                  module->minor_version,
                  sprig_enumerant_name("AddressingModel", module->addressing_model),
                  sprig_enumerant_name("MemoryModel", module->memory_model));
    if (module->source_language || module->source_version || *module->source_file) {
        (void)fputs("  \"source\": ", out);
        open_object(out, module->source_file);
        put_text_field(out, "language",
                       sprig_enumerant_name("SourceLanguage", module->source_language));
        put_number_field(out, "version", module->source_version);
        (void)fputs("},\n", out);
    }
    (void)fputs("  \"entry_points\": [", out);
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

static void put_stages(FILE *out, uint32_t stages)
{
    (void)fputs(", \"stages\": [", out);
    for (uint32_t rest = stages; rest; rest &= rest - 1) {
        (void)fprintf(out, "%s\"%s\"", rest == stages ? "" : ", ",
                      sprig_stage_name(rest & (0 - rest)));
    }
    (void)fputs("]}", out);
}

static void put_layout_binding(FILE *out, const sprig_layout_binding *binding)
{
    open_object(out, variable_label(binding->variable));
    put_number_field(out, "set", binding->set);
    put_number_field(out, "binding", binding->binding);
    put_text_field(out, "descriptor_type", sprig_descriptor_type_name(binding->descriptor_type));
    put_number_field(out, "descriptor_count", binding->descriptor_count);
    put_flag_field(out, "descriptor_count_specialized", binding->is_count_specialized);
    put_truth_field(out, "used", binding->is_used);
    put_stages(out, binding->stages);
}

bool print_pipeline_json(FILE *out, sprig_context *context, const pipeline_info *pipeline)
{
    const sprig_stage_layout *layout = &pipeline->layout;
    (void)fputs("{\n  \"bindings\": [", out);
    for (size_t index = 0; index < layout->binding_count; index++) {
        start_line(out, index, 4);
        put_layout_binding(out, &layout->bindings[index]);
    }
    next_list(out, layout->binding_count, "push_constant_ranges");
    for (size_t index = 0; index < layout->push_range_count; index++) {
        start_line(out, index, 4);
        (void)fprintf(out, "{\"offset\": %" PRIu32, layout->push_ranges[index].offset);
        put_number_field(out, "size", layout->push_ranges[index].size);
        put_stages(out, layout->push_ranges[index].stages);
    }
    next_list(out, layout->push_range_count, "problems");
    for (size_t index = 0; index < layout->problem_count; index++) {
        start_line(out, index, 4);
        put_string_up_to(out, layout->problems[index], SIZE_MAX);
    }
    next_list(out, layout->problem_count, "modules");
    for (size_t index = 0; index < pipeline->module_count; index++) {
        (void)fputs(index ? ",\n" : "\n", out);
        if (!print_info_json(out, context, &pipeline->modules[index])) {
            return false;
        }
    }
    (void)fputs("  ]\n}\n", out);
    return true;
}

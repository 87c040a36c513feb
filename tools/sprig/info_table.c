/* A module's description for people. Each section is written twice: once to measure its columns. */
#include "cli/report.h"
#include "cli/system.h"
#include "info.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_COLUMNS = 6,
    WIDEST_ALIGNED = 44, /* A longer cell pushes only its own row aside. */
    LONGEST_CELL = 512,
};

typedef struct table {
    FILE *out; /* NULL while measuring. */
    sprig_context *context;
    const sprig_reflection *module;
    bool *is_shown; /* By struct. Each has its members listed just once in a section. */
    int widths[MOST_COLUMNS];
    int column;
    int owed_spaces;
    size_t row_count;
    const pipeline_info *pipeline;
} table;

typedef void section_writer(table *rows, sprig_role role);

CLI_PRINTF(2) static void cell(table *rows, const char *format, ...)
{
    char text[LONGEST_CELL];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    int width = 0;
    for (const char *byte = text; *byte; byte++) {
        width += (*byte & 0xC0) != 0x80;
    }
    int *widest = &rows->widths[rows->column++];
    if (!rows->out && width > *widest && width <= WIDEST_ALIGNED) {
        *widest = width;
    }
    if (rows->out && *text) {
        (void)fprintf(rows->out, "%*s", rows->owed_spaces + 2, "");
        cli_show_text(rows->out, text);
        rows->owed_spaces = *widest > width ? *widest - width : 0;
    } else if (*widest > 0) {
        rows->owed_spaces += *widest + 2;
    }
}

static void end_row(table *rows)
{
    if (rows->out) {
        (void)fputc('\n', rows->out);
    }
    rows->column = rows->owed_spaces = 0;
    rows->row_count++;
}

static const char *or_dash(const char *name)
{
    return *name ? name : "-";
}

/* The items of one cell, with commas between them. */
typedef struct phrases {
    char text[LONGEST_CELL];
    size_t length;
} phrases;

CLI_PRINTF(2) static void add_phrase(phrases *list, const char *format, ...)
{
    if (list->length + sizeof ", " >= sizeof list->text) {
        return;
    }
    list->length +=
        (size_t)snprintf(list->text + list->length, sizeof ", ", "%s", list->length ? ", " : "");
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(list->text + list->length, sizeof list->text - list->length, format, arguments);
    va_end(arguments);
    list->length = strlen(list->text);
}

static void add_number_phrase(phrases *list, const char *what, uint32_t number)
{
    if (number != SPRIG_ABSENT) {
        add_phrase(list, "%s %" PRIu32, what, number);
    }
}

/* Adds one of Vulkan's names or sprig's as plain words, less its first `skipped` bytes. */
static void add_words(phrases *list, const char *name, size_t skipped)
{
    size_t start = list->length;
    const char *ending = strstr(name, "_BIT");
    add_phrase(list, "%.*s", (int)((ending ? (size_t)(ending - name) : strlen(name)) - skipped),
               name + skipped);
    for (char *at = list->text + start; *at; at++) {
        *at = (char)(*at == '_' ? ' ' : tolower(*at));
    }
}

static void add_decoration_phrases(phrases *list, const sprig_decorations *decorations,
                                   uint32_t implied)
{
    for (uint32_t rest = decorations->qualifiers & ~implied; rest; rest &= rest - 1) {
        add_words(list, sprig_qualifier_name(rest & (0 - rest)), 0);
    }
    add_number_phrase(list, "blend index", decorations->blend_index);
    add_number_phrase(list, "attachment", decorations->input_attachment_index);
    add_number_phrase(list, "xfb buffer", decorations->xfb_buffer);
    add_number_phrase(list, "xfb stride", decorations->xfb_stride);
    add_number_phrase(list, "xfb offset", decorations->xfb_offset);
    add_number_phrase(list, "stream", decorations->stream);
    if (*decorations->semantic) {
        add_phrase(list, "semantic %s", decorations->semantic);
    }
    if (*decorations->user_type) {
        add_phrase(list, "%s", decorations->user_type);
    }
}

static void add_layout_phrases(phrases *list, const sprig_member *member)
{
    const sprig_shape *inner = innermost_shape(member->shape);
    add_phrase(list, "offset %" PRIu64, member->offset);
    if (member->shape->kind == SPRIG_SHAPE_ARRAY) {
        add_phrase(list, "stride %" PRIu64, member->shape->stride);
    }
    if (inner->kind == SPRIG_SHAPE_MATRIX) {
        add_phrase(list, "%s stride %" PRIu64, inner->is_row_major ? "row" : "column",
                   declared_stride(inner));
    }
    if (inner->pointee) {
        add_phrase(list, "to %s", inner->pointee->name);
    }
}

static void place_cell(table *rows, uint32_t built_in, uint32_t location, uint32_t component)
{
    const char *name = sprig_enumerant_name("BuiltIn", built_in);
    if (name || location == SPRIG_ABSENT) {
        cell(rows, "%s", name ? name : "");
    } else {
        cell(rows, component == SPRIG_ABSENT ? "location %u" : "location %u.%u", location,
             component);
    }
}

static void list_member(table *rows, const sprig_member *member, bool has_layout, int depth,
                        uint32_t implied)
{
    phrases details = {0};
    if (has_layout) {
        add_layout_phrases(&details, member);
    }
    add_decoration_phrases(&details, &member->decorations, implied);
    place_cell(rows, member->built_in, member->location, member->component);
    cell(rows, "%*s%s", depth * 2, "", or_dash(member->name));
    cell(rows, "%s", member->shape->name);
    cell(rows, "%s", details.text);
    end_row(rows);
}

/* The `implied` qualifiers were shown on the variable. */
static void list_members(table *rows, const sprig_shape *holder, bool has_layout, int depth,
                         uint32_t implied)
{
    const sprig_shape *shape = innermost_shape(holder);
    if (shape->kind != SPRIG_SHAPE_STRUCT) {
        return;
    }
    bool was_shown = rows->is_shown[shape->struct_index];
    rows->is_shown[shape->struct_index] = true;
    if (was_shown && shape->count > 1) {
        cell(rows, "%s", "");
        cell(rows, "%*s(as above)", depth * 2, "");
        end_row(rows);
        return;
    }
    for (size_t index = 0; index < shape->count; index++) {
        list_member(rows, &shape->members[index], has_layout, depth, implied);
        list_members(rows, shape->members[index].shape, has_layout, depth + 1, implied);
    }
}

static void add_size_phrases(phrases *list, const table *rows, const sprig_variable *variable)
{
    const sprig_shape *shape = variable->shape;
    /* The host decides how much a kernel's pointer points to. */
    if (shape->size && (variable->role == SPRIG_ROLE_VALUE ||
                        sprig_op_opcode(rows->context, variable->op) != SPRIG_OP_ARGUMENT)) {
        add_phrase(list, "%" PRIu64 " bytes", shape->size);
    }
    if (variable->descriptor_type != SPRIG_ABSENT && shape->padded_size > shape->size) {
        add_phrase(list, "%" PRIu64 " padded", shape->padded_size);
    }
}

static void details_cell(table *rows, const sprig_variable *variable, bool is_interface)
{
    phrases details = {0};
    bool is_plainly_read =
        variable->role == SPRIG_ROLE_UNIFORM_BUFFER || variable->role == SPRIG_ROLE_PUSH_CONSTANTS;
    if (!is_interface) {
        add_phrase(&details, "%s", sprig_role_name(variable->role));
    }
    add_decoration_phrases(&details, &variable->decorations,
                           is_plainly_read ? SPRIG_QUALIFIER_READ_ONLY : 0);
    if (!is_interface) {
        add_size_phrases(&details, rows, variable);
    }
    if (variable->whole_shape->element == variable->shape) {
        add_number_phrase(&details, "count by id", variable->whole_shape->count_id);
    }
    if (variable->counter != SPRIG_ABSENT) {
        add_phrase(&details, "counter %s",
                   variable_label(&rows->module->variables[variable->counter]));
    }
    if (!variable->is_used) {
        add_phrase(&details, "unused");
    }
    cell(rows, "%s", details.text);
}

static void list_heap_access(table *rows, const sprig_heap_access *access)
{
    phrases details = {0};
    add_phrase(&details, "%s", sprig_role_name(access->role));
    add_number_phrase(&details, "stride", access->stride);
    cell(rows, "%s", "");
    cell(rows, "  holds");
    cell(rows, "%s", access->shape->name);
    cell(rows, "%s", details.text);
    end_row(rows);
    list_members(rows, access->shape, true, 2, 0);
}

static void counted_name_cell(table *rows, const char *name, uint64_t count, bool is_specialized)
{
    if (count == 1 && !is_specialized) {
        cell(rows, "%s", name);
    } else { /* With no precision, 0 has no digits. */
        cell(rows, "%s[%.0" PRIu64 "%s]", name, count, is_specialized ? "?" : "");
    }
}

/* The cells after the first. */
static void list_variable(table *rows, const sprig_variable *variable)
{
    bool is_interface = variable->role == SPRIG_ROLE_INPUT || variable->role == SPRIG_ROLE_OUTPUT;
    counted_name_cell(rows, or_dash(variable->name), variable->descriptor_count,
                      variable->is_count_specialized);
    cell(rows, "%s", variable->shape->name);
    details_cell(rows, variable, is_interface);
    end_row(rows);
    list_members(rows, variable->shape, !is_interface, 1, variable->decorations.qualifiers);
    for (size_t index = 0; index < variable->heap_access_count; index++) {
        list_heap_access(rows, &variable->heap_accesses[index]);
    }
}

static void list_modes(table *rows, sprig_role role)
{
    (void)role;
    for (size_t index = 0; index < rows->module->entry_point_count; index++) {
        const sprig_entry_point *entry = &rows->module->entry_points[index];
        for (size_t place = 0; place < entry->mode_count; place++) {
            const sprig_execution_mode *mode = &entry->modes[place];
            phrases operands = {0};
            for (size_t operand = 0; operand < mode->operand_count; operand++) {
                add_phrase(&operands, "%" PRIu32, mode->operands[operand]);
            }
            /* The entry point's own row has its workgroup. */
            if (mode->mode != SPRIG_ExecutionMode_LocalSize &&
                mode->mode != SPRIG_ExecutionMode_LocalSizeId) {
                cell(rows, "%s", or_dash(entry->name));
                cell(rows, "%s", sprig_enumerant_name("ExecutionMode", mode->mode));
                cell(rows, "%s", operands.text);
                end_row(rows);
            }
        }
    }
}

/* Each struct that a buffer reference leads to. */
static void list_referenced(table *rows, sprig_role role)
{
    (void)role;
    for (size_t index = 0; index < rows->module->struct_count; index++) {
        const sprig_shape *holder = rows->module->structs[index];
        for (size_t place = 0; place < holder->count; place++) {
            const sprig_shape *pointee = innermost_shape(holder->members[place].shape)->pointee;
            const sprig_shape *shape = pointee ? innermost_shape(pointee) : NULL;
            if (shape && shape->kind == SPRIG_SHAPE_STRUCT &&
                !rows->is_shown[shape->struct_index]) {
                cell(rows, "%s", "");
                cell(rows, "%s", shape->name);
                cell(rows, "%" PRIu64 " bytes", shape->size);
                end_row(rows);
                list_members(rows, shape, true, 1, 0);
            }
        }
    }
}

static void list_entry_points(table *rows, sprig_role role)
{
    (void)role;
    for (size_t index = 0; index < rows->module->entry_point_count; index++) {
        const sprig_entry_point *entry = &rows->module->entry_points[index];
        char sizes[3][40];
        for (int axis = 0; axis < 3; axis++) {
            uint32_t id = entry->workgroup_size_ids[axis];
            (void)snprintf(sizes[axis], sizeof *sizes, id == SPRIG_ABSENT ? "%u" : "%u (id %u)",
                           entry->workgroup_size[axis], id);
        }
        cell(rows, "%s", sprig_enumerant_name("ExecutionModel", entry->model));
        cell(rows, "%s", or_dash(entry->name));
        if (strcmp(sizes[0], "0") != 0) {
            cell(rows, "workgroup %s x %s x %s", sizes[0], sizes[1], sizes[2]);
        }
        if (entry->push_range.size > 0) {
            cell(rows, "push constants: offset %" PRIu32 ", size %" PRIu32,
                 entry->push_range.offset, entry->push_range.size);
        }
        end_row(rows);
        for (size_t place = 0; place < entry->parameter_count; place++) {
            cell(rows, "  parameter %zu", place);
            list_variable(rows, &entry->parameters[place]);
        }
    }
}

/* SPRIG_ROLE_OTHER stands for all that has a binding, and the role after it for all after that. */
static void list_variables(table *rows, sprig_role role)
{
    for (size_t index = 0; index < rows->module->variable_count; index++) {
        const sprig_variable *variable = &rows->module->variables[index];
        bool is_bound = variable->binding != SPRIG_ABSENT;
        bool has_role =
            variable->role == role || (role > SPRIG_ROLE_OTHER && variable->role > role);
        if (role == SPRIG_ROLE_OTHER ? !is_bound : is_bound || !has_role) {
            continue;
        }
        if (is_bound) {
            cell(rows, "set %u, binding %u", variable->set == SPRIG_ABSENT ? 0 : variable->set,
                 variable->binding);
        } else {
            place_cell(rows, variable->built_in, variable->location, variable->component);
        }
        list_variable(rows, variable);
    }
}

static void list_spec_constants(table *rows, sprig_role role)
{
    (void)role;
    for (size_t index = 0; index < rows->module->spec_constant_count; index++) {
        const sprig_spec_constant *constant = &rows->module->spec_constants[index];
        cell(rows, constant->id == SPRIG_ABSENT ? "no id" : "id %u", constant->id);
        cell(rows, "%s", or_dash(constant->name));
        cell(rows, "%s", constant->shape->name);
        cell(rows, "default %s", constant->default_text);
        end_row(rows);
    }
}

static void list_features(table *rows, const sprig_feature *features, size_t count)
{
    for (const sprig_feature *feature = features; feature < features + count; feature++) {
        const char *op = sprig_op_name(rows->context, feature->op);
        cell(rows, "%s", feature->name);
        cell(rows, "%s%s%s", op ? op : "no op needs it", *feature->function ? " in " : "",
             feature->function);
        /* A reason that starts with a quote only repeats the op. */
        if (op && feature->reason[0] != '\'') {
            cell(rows, "for %s", feature->reason);
        } else if (!op) {
            cell(rows, "%s", feature->reason);
        }
        end_row(rows);
    }
}

static void list_capabilities(table *rows, sprig_role role)
{
    (void)role;
    list_features(rows, rows->module->capabilities, rows->module->capability_count);
}

static void list_extensions(table *rows, sprig_role role)
{
    (void)role;
    list_features(rows, rows->module->extensions, rows->module->extension_count);
}

static void print_section(FILE *out, table rows, const char *heading, section_writer *write,
                          sprig_role role)
{
    for (int round = 0; round < 2; round++) {
        if (rows.is_shown) {
            memset(rows.is_shown, 0, rows.module->struct_count * sizeof *rows.is_shown);
        }
        write(&rows, role);
        if (!rows.out && rows.row_count > 0) {
            (void)fprintf(out, "\n%s\n", heading);
        }
        rows.out = out;
    }
}

bool print_info_table(FILE *out, sprig_context *context, const sprig_reflection *module)
{
    static const struct {
        const char *heading;
        section_writer *write;
        sprig_role role;
    } sections[] = {
        {"Entry points", list_entry_points},
        {"Execution modes", list_modes},
        {"Bindings", list_variables, SPRIG_ROLE_OTHER},
        {"Push constants", list_variables, SPRIG_ROLE_PUSH_CONSTANTS},
        {"Behind buffer references", list_referenced},
        {"Specialization constants", list_spec_constants},
        {"Inputs", list_variables, SPRIG_ROLE_INPUT},
        {"Outputs", list_variables, SPRIG_ROLE_OUTPUT},
        {"Workgroup memory", list_variables, SPRIG_ROLE_WORKGROUP},
        {"Payloads and other variables", list_variables, SPRIG_ROLE_RAY_PAYLOAD},
        {"Capabilities", list_capabilities},
        {"Extensions", list_extensions},
    };
    bool *is_shown = malloc((module->struct_count + 1) * sizeof *is_shown);
    if (!is_shown) {
        return false;
    }
    (void)fprintf(out, "SPIR-V 1.%u, %s addressing, %s memory model\n", module->minor_version,
                  sprig_enumerant_name("AddressingModel", module->addressing_model),
                  sprig_enumerant_name("MemoryModel", module->memory_model));
    for (size_t index = 0; index < sizeof sections / sizeof *sections; index++) {
        print_section(out, (table){NULL, context, module, is_shown}, sections[index].heading,
                      sections[index].write, sections[index].role);
    }
    free(is_shown);
    return true;
}

static void list_stages(table *rows, sprig_role role)
{
    (void)role;
    for (size_t number = 0; number < rows->pipeline->module_count; number++) {
        const sprig_reflection *module = &rows->pipeline->modules[number];
        for (size_t index = 0; index < module->entry_point_count; index++) {
            cell(rows, "%s",
                 sprig_enumerant_name("ExecutionModel", module->entry_points[index].model));
            cell(rows, "%s", or_dash(module->entry_points[index].name));
            cell(rows, "%s", rows->pipeline->paths[number]);
            end_row(rows);
        }
    }
}

static void stages_cell(table *rows, uint32_t stages, bool is_used)
{
    phrases names = {0};
    for (uint32_t rest = stages; rest; rest &= rest - 1) {
        add_words(&names, sprig_stage_name(rest & (0 - rest)), strlen("VK_SHADER_STAGE_"));
    }
    if (!is_used) {
        add_phrase(&names, "unused");
    }
    cell(rows, "%s", names.text);
    end_row(rows);
}

static void list_layout_bindings(table *rows, sprig_role role)
{
    (void)role;
    const sprig_stage_layout *layout = &rows->pipeline->layout;
    for (size_t index = 0; index < layout->binding_count; index++) {
        const sprig_layout_binding *binding = &layout->bindings[index];
        phrases type = {0};
        add_words(&type, sprig_descriptor_type_name(binding->descriptor_type),
                  strlen("VK_DESCRIPTOR_TYPE_"));
        cell(rows, "set %" PRIu32 ", binding %" PRIu32, binding->set, binding->binding);
        counted_name_cell(rows, variable_label(binding->variable), binding->descriptor_count,
                          binding->is_count_specialized);
        cell(rows, "%s", type.text);
        stages_cell(rows, binding->stages, binding->is_used);
    }
}

static void list_push_ranges(table *rows, sprig_role role)
{
    (void)role;
    const sprig_stage_layout *layout = &rows->pipeline->layout;
    for (size_t index = 0; index < layout->push_range_count; index++) {
        const sprig_push_range *range = &layout->push_ranges[index];
        cell(rows, "offset %" PRIu32 ", size %" PRIu32, range->offset, range->size);
        stages_cell(rows, range->stages, true);
    }
}

void print_pipeline_table(FILE *out, const pipeline_info *pipeline)
{
    size_t count = pipeline->layout.problem_count;
    (void)fputs("Pipeline layout", out);
    (void)fprintf(out,
                  count == 0   ? "\n"
                  : count == 1 ? ", with %zu problem\n"
                               : ", with %zu problems\n",
                  count);
    table rows = {.pipeline = pipeline};
    print_section(out, rows, "Stages", list_stages, SPRIG_ROLE_OTHER);
    print_section(out, rows, "Bindings", list_layout_bindings, SPRIG_ROLE_OTHER);
    print_section(out, rows, "Push constant ranges", list_push_ranges, SPRIG_ROLE_OTHER);
}

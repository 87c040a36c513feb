/* A module's description for people. Each section is written twice: once to measure its columns. */
#include "cli/report.h"
#include "cli/system.h"
#include "info.h"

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

static void layout_cell(table *rows, const sprig_shape *shape, const char *start)
{
    const sprig_shape *inner = innermost_shape(shape);
    char array[40] = "";
    char matrix[56] = "";
    if (shape->kind == SPRIG_SHAPE_ARRAY) {
        (void)snprintf(array, sizeof array, ", stride %" PRIu64, shape->stride);
    }
    if (inner->kind == SPRIG_SHAPE_MATRIX) {
        (void)snprintf(matrix, sizeof matrix, ", %s stride %" PRIu64,
                       inner->is_row_major ? "row" : "column", declared_stride(inner));
    }
    cell(rows, "%s%s%s", start, array, matrix);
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

static void list_members(table *rows, const sprig_shape *holder, bool has_layout, int depth)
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
        const sprig_member *member = &shape->members[index];
        place_cell(rows, member->built_in, member->location, SPRIG_ABSENT);
        cell(rows, "%*s%s", depth * 2, "", or_dash(member->name));
        cell(rows, "%s", member->shape->name);
        if (has_layout) {
            char offset[32];
            (void)snprintf(offset, sizeof offset, "offset %" PRIu64, member->offset);
            layout_cell(rows, member->shape, offset);
        }
        end_row(rows);
        list_members(rows, member->shape, has_layout, depth + 1);
    }
}

/* The cells after the first. */
static void list_variable(table *rows, const sprig_variable *variable)
{
    const sprig_shape *shape = variable->shape;
    bool is_interface = variable->role == SPRIG_ROLE_INPUT || variable->role == SPRIG_ROLE_OUTPUT;
    char count[24] = "[]";
    char size[40] = "";
    if (variable->descriptor_count) {
        (void)snprintf(count, sizeof count, "[%" PRIu64 "]", variable->descriptor_count);
    }
    /* The host decides how much a kernel's pointer points to. */
    if (shape->size && (variable->role == SPRIG_ROLE_VALUE ||
                        sprig_op_opcode(rows->context, variable->op) != SPRIG_OP_ARGUMENT)) {
        (void)snprintf(size, sizeof size, ", %" PRIu64 " bytes", shape->size);
    }
    cell(rows, "%s%s", or_dash(variable->name), variable->descriptor_count == 1 ? "" : count);
    cell(rows, "%s", shape->name);
    if (!is_interface) {
        bool is_plainly_read = variable->role == SPRIG_ROLE_UNIFORM_BUFFER ||
                               variable->role == SPRIG_ROLE_PUSH_CONSTANTS;
        cell(rows, "%s%s%s%s", sprig_role_name(variable->role),
             variable->is_read_only && !is_plainly_read ? ", read only" : "",
             variable->is_write_only ? ", write only" : "", size);
    }
    end_row(rows);
    list_members(rows, shape, !is_interface, 1);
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
        end_row(rows);
        for (size_t place = 0; place < entry->parameter_count; place++) {
            cell(rows, "  parameter %zu", place);
            list_variable(rows, &entry->parameters[place]);
        }
    }
}

/* SPRIG_ROLE_OTHER stands for all that has a binding. */
static void list_variables(table *rows, sprig_role role)
{
    for (size_t index = 0; index < rows->module->variable_count; index++) {
        const sprig_variable *variable = &rows->module->variables[index];
        bool is_bound = variable->binding != SPRIG_ABSENT;
        if (role == SPRIG_ROLE_OTHER ? !is_bound : is_bound || variable->role != role) {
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

bool print_info_table(FILE *out, sprig_context *context, const sprig_reflection *module)
{
    static const struct {
        const char *heading;
        section_writer *write;
        sprig_role role;
    } sections[] = {
        {"Entry points", list_entry_points},
        {"Bindings", list_variables, SPRIG_ROLE_OTHER},
        {"Push constants", list_variables, SPRIG_ROLE_PUSH_CONSTANTS},
        {"Specialization constants", list_spec_constants},
        {"Inputs", list_variables, SPRIG_ROLE_INPUT},
        {"Outputs", list_variables, SPRIG_ROLE_OUTPUT},
        {"Workgroup memory", list_variables, SPRIG_ROLE_WORKGROUP},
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
        table rows = {NULL, context, module, is_shown};
        for (int round = 0; round < 2; round++) {
            memset(is_shown, 0, module->struct_count * sizeof *is_shown);
            sections[index].write(&rows, sections[index].role);
            if (!rows.out && rows.row_count > 0) {
                (void)fprintf(out, "\n%s\n", sections[index].heading);
            }
            rows.out = out;
        }
    }
    free(is_shown);
    return true;
}

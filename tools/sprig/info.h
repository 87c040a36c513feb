/* The three forms that `sprig info` prints. */
#ifndef SPRIG_TOOLS_INFO_H
#define SPRIG_TOOLS_INFO_H

#include <sprig/sprig.h>
#include <stdio.h>

enum {
    /** In bytes. A longer name is whole where its owner is described, and cut where it is
     * mentioned. */
    LONGEST_REPEATED_NAME = 200
};

/** These two return false when out of memory. */
bool print_info_table(FILE *out, sprig_context *context, const sprig_reflection *module);
bool print_info_json(FILE *out, sprig_context *context, const sprig_reflection *module);
/** A Graphviz graph of the functions called `name`, or of all if that is NULL. Counts them. */
sprig_status print_info_graphs(FILE *out, sprig_context *context, sprig_op module, const char *name,
                               unsigned *count);

/** Several modules as the stages of one pipeline. */
typedef struct pipeline_info {
    char **paths;
    const sprig_reflection *modules;
    size_t module_count;
    sprig_stage_layout layout;
} pipeline_info;

void print_pipeline_table(FILE *out, const pipeline_info *pipeline);
/** Returns false when out of memory. */
bool print_pipeline_json(FILE *out, sprig_context *context, const pipeline_info *pipeline);

/** The length of the well-formed UTF-8 character that starts `text`, or 0. Sets `code` to it. */
size_t utf8_length(const char *text, uint32_t *code);

/** Such as "VK_FORMAT_R32G32_SFLOAT", in `name`; or NULL if the variable has no format. */
const char *format_name(const sprig_variable *variable, char name[static 40]);

/** "2D" for Dim2D, as Khronos spells it. */
static inline const char *dimension_name(const sprig_image_shape *image)
{
    const char *name = sprig_enumerant_name("Dim", image->dimension);
    return name && name[0] == 'D' ? name + sizeof "Dim" - 1 : name;
}

/** The bytes from one row of a row-major matrix to the next, or else from element to element. */
static inline uint64_t declared_stride(const sprig_shape *shape)
{
    return shape->is_row_major ? shape->element->stride : shape->stride;
}

/** The shape, less any arrays around it. */
static inline const sprig_shape *innermost_shape(const sprig_shape *shape)
{
    while (shape->kind == SPRIG_SHAPE_ARRAY) {
        shape = shape->element;
    }
    return shape;
}

/** The variable's name, or else its block's. */
static inline const char *variable_label(const sprig_variable *variable)
{
    return *variable->name ? variable->name : innermost_shape(variable->shape)->name;
}

#endif

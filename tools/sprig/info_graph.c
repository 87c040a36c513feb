/* A function's control flow in Graphviz's language. */
#include "cli/report.h"
#include "info.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_OPS_SHOWN = 24
};

static size_t plain_length(const char *text)
{
    size_t length = 0;
    while (length < LONGEST_REPEATED_NAME && isalnum((unsigned char)text[length])) {
        length++;
    }
    return length;
}

/* Inside a quoted label, where backslashes and character entities would otherwise be read. */
static void put_label_text(FILE *out, const char *text)
{
    for (const char *start = text; *text && text - start < LONGEST_REPEATED_NAME;) {
        size_t length = plain_length(text);
        uint32_t code = (unsigned char)*text;
        length = length ? length : utf8_length(text, &code);
        if (length == 0 || code < ' ' || cli_steers_terminal(code)) {
            length = 1;
            (void)fprintf(out, "\\\\x%02X", (unsigned char)*text);
        } else if (*text == '"' || *text == '\\') {
            (void)fprintf(out, "\\%c", *text);
        } else if (*text == '&') {
            (void)fputs("&amp;", out);
        } else {
            (void)fwrite(text, 1, length, out);
        }
        text += length;
    }
    (void)fputs(*text ? "..." : "", out);
}

static const char *name_of(const sprig_context *context, sprig_op op)
{
    const char *name = sprig_op_debug_name(context, op);
    return name ? name : sprig_op_symbol_name(context, op);
}

/* What a binary has no instruction for. */
static bool is_scaffolding(sprig_opcode opcode)
{
    return opcode == SPRIG_OP_Constant || opcode >= SPRIG_OP_NONE;
}

static void put_op(FILE *out, sprig_context *context, sprig_op op)
{
    const char *name = sprig_op_name(context, op);
    const char *dot = name ? strchr(name, '.') : NULL;
    (void)fputs("  ", out);
    if (name_of(context, op)) {
        put_label_text(out, name_of(context, op));
        (void)fputs(" = ", out);
    }
    put_label_text(out, dot ? dot + 1 : "?");
    /* A callee, or the variable that is read or written. */
    sprig_op first = sprig_value_op(context, sprig_op_operand(context, op, 0));
    if (sprig_op_opcode(context, first) == SPRIG_OP_ADDRESS_OF) {
        first = sprig_value_op(context, sprig_op_operand(context, first, 0));
    }
    if (name_of(context, first) && sprig_op_opcode(context, first) != SPRIG_OP_Label) {
        (void)fputc(' ', out);
        put_label_text(out, name_of(context, first));
    }
    (void)fputs("\\l", out);
}

static void put_block_label(FILE *out, sprig_context *context, const sprig_flow_block *block)
{
    size_t count = 0;
    for (size_t index = 0; index < block->op_count; index++) {
        if (is_scaffolding(sprig_op_opcode(context, block->ops[index]))) {
            continue;
        }
        bool is_last = index + 1 == block->op_count;
        if (is_last && count > MOST_OPS_SHOWN) {
            (void)fprintf(out, "  (%zu more)\\l", count - MOST_OPS_SHOWN);
        }
        if (count++ < MOST_OPS_SHOWN || is_last) {
            put_op(out, context, block->ops[index]);
        }
    }
}

static void put_edge(FILE *out, unsigned number, size_t from, uint32_t to, const char *label,
                     const char *style)
{
    if (to != SPRIG_ABSENT) {
        (void)fprintf(out, "    f%u_%zu -> f%u_%u [label=\"%s\"%s]\n", number, from, number, to,
                      label, style);
    }
}

static sprig_status print_cluster(FILE *out, sprig_context *context, sprig_op function,
                                  unsigned number)
{
    const sprig_flow_block *blocks = NULL;
    size_t count = 0;
    sprig_status status = sprig_function_flow(context, function, &blocks, &count);
    if (count == 0) {
        return status;
    }
    (void)fprintf(out, "  subgraph cluster_%u {\n    label=\"", number);
    put_label_text(out, name_of(context, function));
    (void)fputs("\"\n", out);
    for (size_t index = 0; index < count; index++) {
        const sprig_flow_block *block = &blocks[index];
        (void)fprintf(out, "    f%u_%zu [label=\"%zu: ", number, index, index);
        put_label_text(out, block->name);
        (void)fputs("\\l", out);
        put_block_label(out, context, block);
        (void)fputs("\"]\n", out);
        for (const sprig_flow_edge *edge = block->edges; edge < block->edges + block->edge_count;
             edge++) {
            put_edge(out, number, index, edge->target, edge->label, "");
        }
        const char *faint = ", style=dashed, color=gray, fontcolor=gray";
        put_edge(out, number, index, block->merge, "merge", faint);
        put_edge(out, number, index, block->continue_target, "continue", faint);
    }
    (void)fputs("  }\n", out);
    return status;
}

/* Compilers add the parameter types to a debug name, as in `blend(vf4;f1;`. */
static bool is_called(const sprig_context *context, sprig_op function, const char *name)
{
    const char *debug_name = sprig_op_debug_name(context, function);
    size_t length = strlen(name);
    return strcmp(sprig_op_symbol_name(context, function), name) == 0 ||
           (debug_name && strncmp(debug_name, name, length) == 0 &&
            (debug_name[length] == '\0' || debug_name[length] == '('));
}

sprig_status print_info_graphs(FILE *out, sprig_context *context, sprig_op module, const char *name,
                               unsigned *count)
{
    sprig_status status = SPRIG_OK;
    (void)fputs("digraph {\n  node [shape=box, fontname=Courier]\n", out);
    for (sprig_op op = sprig_op_first_child(context, sprig_op_first_child(context, module));
         op.index && status == SPRIG_OK; op = sprig_op_next(context, op)) {
        if (sprig_op_opcode(context, op) == SPRIG_OP_Function &&
            (!name || is_called(context, op, name))) {
            status = print_cluster(out, context, op, (*count)++);
        }
    }
    (void)fputs("}\n", out);
    return status;
}

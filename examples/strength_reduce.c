/* A pass of one's own: unsigned division by a power of two becomes a shift, and its remainder a
 * mask. Reads a module in either form from standard input, and prints the result. */
#include <sprig/sprig.h>
#include <stdio.h>

static void reduce(sprig_context *context, sprig_builder *builder, sprig_op op)
{
    sprig_opcode opcode = sprig_op_opcode(context, op);
    uint64_t divisor = 0;
    if ((opcode != SPRIG_OP_UDiv && opcode != SPRIG_OP_UMod) ||
        !sprig_value_bits(context, sprig_op_operand(context, op, 1), &divisor) || divisor == 0 ||
        (divisor & (divisor - 1)) != 0) {
        return;
    }
    uint64_t shift = 0;
    while (divisor >> shift > 1) {
        shift++;
    }
    sprig_value dividend = sprig_op_operand(context, op, 0);
    sprig_type type = sprig_value_type(context, dividend);
    sprig_builder_before(builder, op);
    sprig_replace(
        builder, op,
        opcode == SPRIG_OP_UDiv
            ? sprig_ShiftRightLogical(builder, dividend, sprig_bits(builder, type, shift))
            : sprig_BitwiseAnd(builder, dividend, sprig_bits(builder, type, divisor - 1)));
}

static sprig_status run_pass(sprig_context *context, sprig_op root)
{
    sprig_builder *builder = sprig_builder_create(context);
    for (sprig_op op = root, next; op.index; op = next) {
        next = sprig_op_walk(context, root, op);
        reduce(context, builder, op);
    }
    return sprig_builder_finish(builder);
}

static void show(void *user, const sprig_diagnostic *diagnostic)
{
    (void)fprintf(user, "line %u: %s\n", (unsigned)diagnostic->line, diagnostic->message);
}

int main(void)
{
    static char input[1 << 24];
    sprig_source source = {"<stdin>", input, fread(input, 1, sizeof input, stdin)};
    sprig_context *context = sprig_context_create(&(sprig_options){NULL, show, stderr});
    sprig_op root;
    const char *text = NULL;
    bool is_done = context && sprig_source_load(context, &source, NULL, &root) == SPRIG_OK &&
                   run_pass(context, root) == SPRIG_OK &&
                   sprig_passes_run(context, root, "canonicalize") == SPRIG_OK &&
                   sprig_text_string(context, root, NULL, &text) == SPRIG_OK &&
                   fputs(text, stdout) >= 0;
    sprig_context_destroy(context);
    return is_done ? 0 : 1;
}

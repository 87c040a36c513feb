/* Blocking pipes. Khronos's grammar gives their instructions operands that no consumer takes, so
 * they become the plain ones in a loop. */
#include "opencl/builtins.h"

static void repeat_until_done(spr_builder builder, unsigned opcode, spr_refs parameters)
{
    spr_op attempt = spr_builtin_add_block(&builder);
    spr_op done = spr_builtin_add_block(&builder);
    spr_build(&builder, SPR_OP_Branch, 0, SPR_REFS(spr_block_ref(attempt)));
    builder.parent = attempt;
    spr_ref status = spr_build(&builder, opcode, SPR_TYPE_I32, parameters);
    spr_ref is_done = spr_build_immediate(&builder, SPR_OP_IEqual, status, 0);
    spr_build(&builder, SPR_OP_BranchConditional, 0,
              SPR_REFS(is_done, spr_block_ref(done), spr_block_ref(attempt)));
    builder.parent = done;
    spr_build(&builder, SPR_OP_Return, 0, SPR_NO_REFS);
}

static void define_blocking_read(spr_builder builder, spr_refs parameters)
{
    repeat_until_done(builder, SPR_OP_ReadPipe, parameters);
}

static void define_blocking_write(spr_builder builder, spr_refs parameters)
{
    repeat_until_done(builder, SPR_OP_WritePipe, parameters);
}

/* The pipe, the packet, its size and its alignment. A call with a result gets 0, for success. */
spr_ref spr_lower_blocking_pipe(spr_builtin_call *call)
{
    if (call->arguments.count != 4) {
        return spr_builtin_error(call, "without a pipe, a packet, a size and an alignment");
    }
    bool is_read = call->opcode == SPR_OP_ReadPipeBlockingALTERA;
    spr_builtin_call_helper(call, is_read ? "read_pipe" : "write_pipe",
                            is_read ? define_blocking_read : define_blocking_write,
                            SPR_REFS_OF(&call->arguments));
    return call->result ? spr_zero(call->context, call->result) : 0;
}

/* OpenCL 1.2's memory model: atomics are relaxed and reach the device, and fences are sequentially
 * consistent and reach the work-group. */
#include "ir/build.h"
#include "opencl/opencl.h"
#include "spelling/report.h"

enum {
    ORDER_BITS = SPR_MemorySemantics_Acquire | SPR_MemorySemantics_Release |
                 SPR_MemorySemantics_AcquireRelease | SPR_MemorySemantics_SequentiallyConsistent
};

/* Devices share no memory in 1.2, so Device is the widest scope. */
static bool fit_atomic(sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    bool has_two_orders =
        opcode == SPR_OP_AtomicCompareExchange || opcode == SPR_OP_AtomicCompareExchangeWeak;
    for (uint32_t index = 2; index <= 2U + has_two_orders; index++) {
        uint64_t semantics = 0;
        if (!spr_constant_integer(context, spr_operand(context, op, index), &semantics) ||
            semantics & ORDER_BITS) {
            return spr_op_error(context, op,
                                "orders memory, but the atomics of OpenCL 1.2 are relaxed");
        }
    }
    spr_set_operand(context, op, SPR_ATOMIC_SCOPE, spr_i32(context, SPR_Scope_Device));
    return true;
}

/* The memory scope is operand `place`, and the semantics follow it. */
static bool fit_fence(sprig_context *context, spr_op op, uint32_t place)
{
    uint64_t bits = 0;
    if (!spr_constant_integer(context, spr_operand(context, op, place), &bits) ||
        bits == SPR_Scope_Device || bits == SPR_Scope_CrossDevice) {
        return spr_op_error(context, op,
                            "reaches past the work-group, which no fence of OpenCL 1.2 does");
    }
    spr_set_operand(context, op, place, spr_i32(context, SPR_Scope_Workgroup));
    spr_ref semantics = spr_operand(context, op, place + 1);
    if (spr_constant_integer(context, semantics, &bits)) {
        semantics = spr_i32(context, ((uint32_t)bits & ~ORDER_BITS) |
                                         SPR_MemorySemantics_SequentiallyConsistent);
    } else {
        spr_builder builder = spr_builder_for(context, op);
        semantics =
            spr_build_immediate(&builder, SPR_OP_BitwiseAnd, semantics, ~(uint32_t)ORDER_BITS);
        semantics = spr_build_immediate(&builder, SPR_OP_BitwiseOr, semantics,
                                        SPR_MemorySemantics_SequentiallyConsistent);
    }
    spr_set_operand(context, op, place + 1, semantics);
    return true;
}

bool spr_fit_to_opencl_1_2(sprig_context *context, spr_op module)
{
    bool fits = true;
    for (spr_op op = module; op && fits; op = spr_walk_next(context, module, op)) {
        unsigned opcode = spr_opcode(context, op);
        if (opcode == SPR_OP_MemoryBarrier || opcode == SPR_OP_ControlBarrier) {
            fits = fit_fence(context, op, opcode == SPR_OP_ControlBarrier);
        } else if (spr_opcode_is_instruction(opcode) &&
                   spr_text_starts_with(spr_name_text(spr_instructions[opcode].khronos_name),
                                        "Atomic")) {
            fits = fit_atomic(context, op);
        }
    }
    return fits;
}

/* The lowerings of legalize/ and opencl/ as passes. */
#include "ir/record.h"
#include "legalize/legalize.h"
#include "opencl/opencl.h"
#include "passes/passes.h"
#include "spelling/report.h"

bool spr_pass_lower_abi(const spr_pass_call *call)
{
    sprig_context *context = call->context;
    if (!spr_operand(context, call->op, SPR_MODULE_REQUIRES) &&
        !spr_target_of(context, call->op).holder) {
        return spr_op_error(context, call->op,
                            "needs a 'requires' or a 'spirv.target_env', to know its version");
    }
    return spr_lower_abi(context, call->pool, call->op, false);
}

bool spr_pass_decorate_layout(const spr_pass_call *call)
{
    return spr_decorate_layouts(call->context, call->pool, call->op);
}

bool spr_pass_lower_opencl_builtins(const spr_pass_call *call)
{
    sprig_context *context = call->context;
    spr_node requires = spr_operand(context, call->op, SPR_MODULE_REQUIRES);
    uint32_t version =
        requires ? spr_literal_value(context, spr_record_field(context, requires, SPR_VCE_VERSION))
                 : SPR_LATEST_VERSION;
    return spr_lower_opencl_builtins(context, call->op, version);
}

/* The `llvm.spv.*` intrinsics, which clang makes of `__builtin_spirv_*`. */
#include "llvm/translator.h"

typedef struct target_row target_row;
typedef spr_ref target_lowering(spr_cl_translator *translator, LLVMValueRef call,
                                const target_row *row);

struct target_row {
    const char *name; /* Less "llvm.spv." and the types. */
    target_lowering *lower;
    uint32_t detail; /* A BuiltIn or an opcode. */
};

/* The lowering of builtins owns the variables, and knows what lies past the third dimension. */
static spr_ref read_built_in(spr_cl_translator *translator, LLVMValueRef call,
                             const target_row *row)
{
    sprig_context *context = translator->context;
    uint32_t count = LLVMGetNumArgOperands(call);
    bool is_size = count > 0 || row->detail == SPR_BuiltIn_LocalInvocationIndex;
    spr_buffer name = {.pool = translator->pool};
    spr_put_format(&name, "__spirv_BuiltIn%s", spr_enumerant_string(SPR_KIND_BuiltIn, row->detail));
    spr_type type = spr_function_type(context, is_size ? translator->size_type : SPR_TYPE_I32,
                                      (spr_refs){SPR_REFS(SPR_TYPE_I32).items, count});
    spr_ref operands[] = {spr_cl_import(translator, spr_buffer_text(&name), type),
                          count > 0 ? spr_cl_operand(translator, call, 0) : 0};
    spr_pool_free(translator->pool, name.bytes);
    spr_ref value = spr_build_inferred(&translator->builder, SPR_OP_FunctionCall,
                                       (spr_refs){operands, 1 + count});
    return spr_cl_narrow(translator, value, spr_cl_width(translator, LLVMTypeOf(call)));
}

static spr_ref one_instruction(spr_cl_translator *translator, LLVMValueRef call,
                               const target_row *row)
{
    return spr_cl_map_lanes(translator, call, LLVMTypeOf(call), LLVMGetNumArgOperands(call),
                            spr_cl_instruction, row->detail);
}

static spr_ref vote_on_lanes(spr_cl_translator *translator, LLVMValueRef call,
                             const target_row *row)
{
    spr_ref value = spr_cl_operand(translator, call, 0);
    unsigned kind = spr_kind_of(
        translator->context, spr_type_lane(translator->context, spr_cl_type_of(translator, value)));
    if (kind != SPR_OP_TypeBool) {
        value = spr_build_immediate(
            &translator->builder, kind == SPR_OP_TypeInt ? SPR_OP_INotEqual : SPR_OP_FUnordNotEqual,
            value, 0);
    }
    return spr_cl_type_of(translator, value) == SPR_TYPE_BOOL
               ? value
               : spr_build(&translator->builder, row->detail, SPR_TYPE_BOOL, SPR_REFS(value));
}

static spr_ref integer_dot(spr_cl_translator *translator, LLVMValueRef call, const target_row *row)
{
    spr_ref left = spr_cl_operand(translator, call, 0);
    spr_ref products = spr_build_binary(&translator->builder, row->detail, left,
                                        spr_cl_operand(translator, call, 1));
    spr_ref sum = spr_build_extract(&translator->builder, products, 0);
    for (uint32_t lane = 1; lane < spr_cl_part_count(spr_cl_operand_type(call, 0)); lane++) {
        sum = SPR_EMIT(&translator->builder, IAdd, sum,
                       spr_build_extract(&translator->builder, products, lane));
    }
    return sum;
}

static spr_ref explicit_cast(spr_cl_translator *translator, LLVMValueRef call,
                             const target_row *row)
{
    spr_type type = spr_cl_type(translator, LLVMTypeOf(call));
    uint32_t storage_class = LLVMGetPointerAddressSpace(LLVMTypeOf(call)) == 0
                                 ? SPR_StorageClass_Function
                                 : spr_cl_storage_class(translator, LLVMTypeOf(call));
    type = spr_pointer_type(translator->context, spr_type_pointee(translator->context, type),
                            storage_class);
    return spr_build(&translator->builder, row->detail, type,
                     SPR_REFS(spr_cl_plain_value(translator, LLVMGetOperand(call, 0)),
                              SPR_LITERAL(storage_class)));
}

/* clang-format off */
#define BUILT_IN(name, variable) {name, read_built_in, SPR_BuiltIn_##variable}
#define PLAIN(name, opcode) {name, one_instruction, SPR_OP_##opcode}

/* A name comes before any that it starts with. */
static const target_row target_rows[] = {
    BUILT_IN("thread.id.in.group", LocalInvocationId), BUILT_IN("thread.id", GlobalInvocationId),
    BUILT_IN("group.id", WorkgroupId), BUILT_IN("workgroup.size", WorkgroupSize),
    BUILT_IN("global.size", GlobalSize), BUILT_IN("global.offset", GlobalOffset),
    BUILT_IN("num.workgroups", NumWorkgroups), BUILT_IN("num.subgroups", NumSubgroups),
    BUILT_IN("subgroup.size", SubgroupSize), BUILT_IN("subgroup.max.size", SubgroupMaxSize),
    BUILT_IN("subgroup.id", SubgroupId),
    BUILT_IN("subgroup.local.invocation.id", SubgroupLocalInvocationId),
    BUILT_IN("wave.get.lane.count", SubgroupSize),
    BUILT_IN("flattened.thread.id.in.group", LocalInvocationIndex),
    PLAIN("sclamp", CL_s_clamp), PLAIN("uclamp", CL_u_clamp), PLAIN("nclamp", CL_fclamp),
    PLAIN("degrees", CL_degrees), PLAIN("radians", CL_radians), PLAIN("rsqrt", CL_rsqrt),
    PLAIN("distance", CL_distance), PLAIN("length", CL_length), PLAIN("normalize", CL_normalize),
    PLAIN("cross", CL_cross), PLAIN("lerp", CL_mix), PLAIN("step", CL_step),
    PLAIN("smoothstep", CL_smoothstep), PLAIN("fdot", Dot), PLAIN("isinf", IsInf),
    PLAIN("isnan", IsNan),
    {"all", vote_on_lanes, SPR_OP_All}, {"any", vote_on_lanes, SPR_OP_Any},
    {"sdot", integer_dot, SPR_OP_IMul}, {"udot", integer_dot, SPR_OP_IMul},
    {"generic.cast.to.ptr.explicit", explicit_cast, SPR_OP_GenericCastToPtrExplicit},
};
/* clang-format on */

/* None of these is lowered for the odd widths and lengths that SPIR-V lacks. */
static bool has_plain_types(spr_cl_translator *translator, LLVMValueRef call)
{
    LLVMTypeRef type =
        LLVMGetNumArgOperands(call) > 0 ? spr_cl_operand_type(call, 0) : LLVMTypeOf(call);
    return !spr_cl_is_wide(LLVMTypeOf(call)) && !spr_cl_is_split(type) && !spr_cl_is_bfloat(type) &&
           (spr_cl_is_regular(translator, spr_cl_lane_type(type)) ||
            (spr_cl_width(translator, type) == 1 && LLVMTypeOf(call) == spr_cl_lane_type(type)));
}

spr_ref spr_cl_target_intrinsic(spr_cl_translator *translator, LLVMValueRef call, spr_text name)
{
    for (size_t index = 0; index < SPR_COUNT(target_rows); index++) {
        const target_row *row = &target_rows[index];
        size_t length = strlen(row->name);
        if (spr_text_starts_with(name, row->name) &&
            (name.length == length || name.bytes[length] == '.') &&
            has_plain_types(translator, call)) {
            return row->lower(translator, call, row);
        }
    }
    spr_cl_fail_on_operation(translator, call);
}

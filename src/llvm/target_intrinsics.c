/* The `llvm.spv.*` intrinsics, which clang makes of `__builtin_spirv_*`. */
#include "llvm/translator.h"

typedef struct target_row target_row;
typedef spr_ref target_lowering(spr_cl_translator *translator, LLVMValueRef call,
                                const target_row *row);

struct target_row {
    const char *name; /* Less "llvm.spv." and the types. */
    target_lowering *lower;
    uint32_t detail; /* A BuiltIn or an opcode. */
    uint32_t float_opcode;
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

static spr_ref sum_of_lanes(spr_cl_translator *translator, spr_ref vector)
{
    uint32_t count = spr_type_lane_count(translator->context, spr_cl_type_of(translator, vector));
    spr_ref sum = spr_build_extract(&translator->builder, vector, 0);
    for (uint32_t lane = 1; lane < count; lane++) {
        sum = SPR_EMIT(&translator->builder, IAdd, sum,
                       spr_build_extract(&translator->builder, vector, lane));
    }
    return sum;
}

static spr_ref integer_dot(spr_cl_translator *translator, LLVMValueRef call, const target_row *row)
{
    spr_ref left = spr_cl_operand(translator, call, 0);
    return sum_of_lanes(translator, spr_build_binary(&translator->builder, row->detail, left,
                                                     spr_cl_operand(translator, call, 1)));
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

static spr_ref packed_dot(spr_cl_translator *translator, LLVMValueRef call, const target_row *row)
{
    const spr_builder *builder = &translator->builder;
    spr_type bytes = spr_vector_type(translator->context, translator->byte_type, 4);
    spr_ref factors[2] = {0};
    for (unsigned index = 0; index < 2; index++) {
        spr_ref packed = spr_cl_operand(translator, call, 1 + index);
        factors[index] = spr_cl_resize(translator, spr_build_bitcast(builder, packed, bytes),
                                       SPR_TYPE_I32, row->detail == SPR_OP_SDot);
    }
    spr_ref sum = sum_of_lanes(translator, SPR_EMIT(builder, IMul, factors[0], factors[1]));
    return SPR_EMIT(builder, IAdd, spr_cl_operand(translator, call, 0), sum);
}

static spr_ref float_constant(spr_cl_translator *translator, LLVMTypeRef type, double number)
{
    return spr_build_broadcast(
        &translator->builder, spr_cl_type(translator, type),
        spr_cl_value(translator, LLVMConstReal(spr_cl_lane_type(type), number)));
}

static spr_ref fraction(spr_cl_translator *translator, LLVMValueRef call, const target_row *row)
{
    spr_ref value = spr_cl_operand(translator, call, 0);
    return SPR_EMIT(&translator->builder, FSub, value,
                    spr_build_inferred(&translator->builder, row->detail, SPR_REFS(value)));
}

static spr_ref saturate(spr_cl_translator *translator, LLVMValueRef call, const target_row *row)
{
    spr_ref low = float_constant(translator, LLVMTypeOf(call), 0);
    spr_ref high = float_constant(translator, LLVMTypeOf(call), 1);
    return spr_build_inferred(&translator->builder, row->detail,
                              SPR_REFS(spr_cl_operand(translator, call, 0), low, high));
}

static bool takes_floats(LLVMValueRef call)
{
    return LLVMGetTypeKind(spr_cl_lane_type(spr_cl_operand_type(call, 0))) != LLVMIntegerTypeKind;
}

static spr_ref sign(spr_cl_translator *translator, LLVMValueRef call, const target_row *row)
{
    (void)row;
    const spr_builder *builder = &translator->builder;
    spr_ref value = spr_cl_operand(translator, call, 0);
    spr_ref zero = spr_zero(translator->context, spr_cl_type_of(translator, value));
    unsigned less = takes_floats(call) ? SPR_OP_FOrdLessThan : SPR_OP_SLessThan;
    spr_type type = spr_cl_type(translator, LLVMTypeOf(call));
    spr_ref otherwise =
        spr_cl_select(translator, spr_build_binary(builder, less, zero, value),
                      spr_splat(translator->context, type, 1), spr_zero(translator->context, type));
    return spr_cl_select(translator, spr_build_binary(builder, less, value, zero),
                         spr_splat(translator->context, type, UINT64_MAX), otherwise);
}

/* The number of the lowest or highest bit that is set, or that differs from the sign; else -1. */
static spr_ref first_bit(spr_cl_translator *translator, LLVMValueRef call, const target_row *row)
{
    const spr_builder *builder = &translator->builder;
    spr_ref value = spr_cl_operand(translator, call, 0);
    uint32_t last = spr_cl_width(translator, spr_cl_operand_type(call, 0)) - 1;
    if (row->detail == SPR_OP_GL_FindSMsb) {
        value = SPR_EMIT(builder, BitwiseXor, value,
                         spr_build_immediate(builder, SPR_OP_ShiftRightArithmetic, value, last));
    }
    spr_ref number = row->detail == SPR_OP_GL_FindILsb
                         ? SPR_EMIT(builder, CL_ctz, value)
                         : spr_build_immediate(builder, SPR_OP_BitwiseXor,
                                               SPR_EMIT(builder, CL_clz, value), last);
    number = spr_cl_resize(translator, number, SPR_TYPE_I32, false);
    return spr_cl_select(
        translator, spr_build_immediate(builder, SPR_OP_INotEqual, value, 0), number,
        spr_splat(translator->context, spr_cl_type_of(translator, number), UINT64_MAX));
}

static spr_ref unpack_halves(spr_cl_translator *translator, LLVMValueRef call,
                             const target_row *row)
{
    spr_type halves =
        spr_vector_type(translator->context, spr_float_type(translator->context, 16), 2);
    spr_ref pair =
        spr_build_bitcast(&translator->builder, spr_cl_operand(translator, call, 0), halves);
    return spr_build(&translator->builder, row->detail, spr_cl_type(translator, LLVMTypeOf(call)),
                     SPR_REFS(pair));
}

static spr_ref float_dot(spr_cl_translator *translator, spr_ref left, spr_ref right)
{
    bool is_scalar = spr_type_is_scalar(translator->context, spr_cl_type_of(translator, left));
    return spr_build_binary(&translator->builder, is_scalar ? SPR_OP_FMul : SPR_OP_Dot, left,
                            right);
}

static spr_ref scaled(spr_cl_translator *translator, spr_ref value, spr_ref factor)
{
    const spr_builder *builder = &translator->builder;
    return SPR_EMIT(builder, FMul, value,
                    spr_build_broadcast(builder, spr_cl_type_of(translator, value), factor));
}

/* OpenCL.std lacks these three, so they follow the formulas of GLSL.std.450. */
static spr_ref face_forward(spr_cl_translator *translator, LLVMValueRef call, const target_row *row)
{
    (void)row;
    const spr_builder *builder = &translator->builder;
    spr_ref normal = spr_cl_operand(translator, call, 0);
    spr_ref incident = spr_cl_operand(translator, call, 1);
    spr_ref cosine = float_dot(translator, spr_cl_operand(translator, call, 2), incident);
    spr_ref faces = spr_build_immediate(builder, SPR_OP_FOrdLessThan, cosine, 0);
    return spr_cl_select(translator, faces, normal, SPR_EMIT(builder, FNegate, normal));
}

static spr_ref reflect(spr_cl_translator *translator, LLVMValueRef call, const target_row *row)
{
    (void)row;
    const spr_builder *builder = &translator->builder;
    spr_ref incident = spr_cl_operand(translator, call, 0);
    spr_ref normal = spr_cl_operand(translator, call, 1);
    spr_ref cosine = float_dot(translator, normal, incident);
    return SPR_EMIT(builder, FSub, incident,
                    scaled(translator, normal, SPR_EMIT(builder, FAdd, cosine, cosine)));
}

static spr_ref refract(spr_cl_translator *translator, LLVMValueRef call, const target_row *row)
{
    (void)row;
    const spr_builder *builder = &translator->builder;
    spr_ref incident = spr_cl_operand(translator, call, 0);
    spr_ref normal = spr_cl_operand(translator, call, 1);
    spr_ref ratio = spr_cl_operand(translator, call, 2);
    spr_ref one = float_constant(translator, spr_cl_lane_type(LLVMTypeOf(call)), 1);
    if (spr_cl_type_of(translator, ratio) != spr_cl_type_of(translator, one)) {
        ratio = CL_EMIT(translator, FConvert, spr_cl_type_of(translator, one), ratio);
    }
    spr_ref cosine = float_dot(translator, normal, incident);
    spr_ref sine_squared = SPR_EMIT(builder, FSub, one, scaled(translator, cosine, cosine));
    spr_ref radicand = SPR_EMIT(builder, FSub, one,
                                scaled(translator, scaled(translator, ratio, ratio), sine_squared));
    spr_ref root = SPR_EMIT(builder, CL_sqrt, radicand);
    spr_ref bend = scaled(translator, normal,
                          SPR_EMIT(builder, FAdd, scaled(translator, ratio, cosine), root));
    spr_ref result = SPR_EMIT(builder, FSub, scaled(translator, incident, ratio), bend);
    return spr_cl_select(translator, spr_build_immediate(builder, SPR_OP_FOrdLessThan, radicand, 0),
                         spr_zero(translator->context, spr_cl_type_of(translator, result)), result);
}

static spr_ref group_barrier(spr_cl_translator *translator, LLVMValueRef call,
                             const target_row *row)
{
    (void)call;
    spr_node group = spr_i32(translator->context, SPR_Scope_Workgroup);
    spr_node semantics = spr_i32(translator->context, SPR_MemorySemantics_SequentiallyConsistent |
                                                          SPR_MemorySemantics_WorkgroupMemory |
                                                          SPR_MemorySemantics_CrossWorkgroupMemory);
    return spr_build(&translator->builder, row->detail, 0, SPR_REFS(group, group, semantics));
}

static spr_ref across_subgroup(spr_cl_translator *translator, LLVMValueRef call,
                               const target_row *row)
{
    spr_ref operands[3] = {spr_i32(translator->context, SPR_Scope_Subgroup)};
    uint32_t count = LLVMGetNumArgOperands(call);
    for (unsigned index = 0; index < count; index++) {
        operands[1 + index] = spr_cl_operand(translator, call, index);
    }
    return spr_build(&translator->builder, row->detail, spr_cl_type(translator, LLVMTypeOf(call)),
                     (spr_refs){operands, 1 + count});
}

static spr_ref reduce_subgroup(spr_cl_translator *translator, LLVMValueRef call,
                               const target_row *row)
{
    spr_node scope = spr_i32(translator->context, SPR_Scope_Subgroup);
    spr_ref value = spr_cl_operand(translator, call, 0);
    if (row->detail == SPR_OP_GroupNonUniformBallotBitCount) {
        value = CL_EMIT(translator, GroupNonUniformBallot,
                        spr_vector_type(translator->context, SPR_TYPE_I32, 4), scope, value);
    }
    return spr_build(&translator->builder, takes_floats(call) ? row->float_opcode : row->detail,
                     spr_cl_type(translator, LLVMTypeOf(call)),
                     SPR_REFS(scope, SPR_LITERAL(SPR_GroupOperation_Reduce), value));
}

/* clang-format off */
#define BUILT_IN(name, variable) {name, read_built_in, SPR_BuiltIn_##variable}
#define PLAIN(name, opcode) {name, one_instruction, SPR_OP_##opcode}
#define WAVE(name, opcode) {"wave." name, across_subgroup, SPR_OP_GroupNonUniform##opcode}
#define REDUCE(name, integer, float) \
    {"wave." name, reduce_subgroup, SPR_OP_GroupNonUniform##integer, SPR_OP_GroupNonUniform##float}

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
    {"dot4add.i8packed", packed_dot, SPR_OP_SDot}, {"dot4add.u8packed", packed_dot, SPR_OP_UDot},
    {"frac", fraction, SPR_OP_CL_floor}, {"saturate", saturate, SPR_OP_CL_fclamp}, {"sign", sign},
    {"firstbitlow", first_bit, SPR_OP_GL_FindILsb}, {"firstbituhigh", first_bit, SPR_OP_GL_FindUMsb},
    {"firstbitshigh", first_bit, SPR_OP_GL_FindSMsb},
    {"unpackhalf2x16", unpack_halves, SPR_OP_FConvert},
    {"faceforward", face_forward}, {"reflect", reflect}, {"refract", refract},
    {"group.memory.barrier.with.group.sync", group_barrier, SPR_OP_ControlBarrier},
    WAVE("all", All), WAVE("any", Any), WAVE("ballot", Ballot), WAVE("is.first.lane", Elect),
    WAVE("readlane", Shuffle),
    REDUCE("reduce.sum", IAdd, FAdd), REDUCE("reduce.min", SMin, FMin),
    REDUCE("reduce.max", SMax, FMax), REDUCE("reduce.umin", UMin, FMin),
    REDUCE("reduce.umax", UMax, FMax), REDUCE("active.countbits", BallotBitCount, BallotBitCount),
};
/* clang-format on */

/* None of these is lowered for the odd widths and lengths that SPIR-V lacks. */
static bool has_plain_types(spr_cl_translator *translator, LLVMValueRef call)
{
    if (LLVMGetNumArgOperands(call) == 0) {
        return !spr_cl_is_wide(LLVMTypeOf(call));
    }
    LLVMTypeRef type = spr_cl_operand_type(call, 0);
    return !spr_cl_is_wide(LLVMTypeOf(call)) && !spr_cl_is_split(type) && !spr_cl_is_bfloat(type) &&
           (spr_cl_is_regular(translator, spr_cl_lane_type(type)) ||
            spr_cl_width(translator, type) == 1);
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

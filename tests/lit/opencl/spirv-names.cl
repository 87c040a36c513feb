// REQUIRES: spirv-tools, sprig-cl, clang-22
// RUN: sprig cl -O2 %s -o %t.spv && spirv-val %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s --implicit-check-not=Import{{$}} --implicit-check-not=OpFunctionCall
// RUN: sprig cl -O0 %s -o %t.spv && spirv-val %t.spv

#define OVERLOAD __attribute__((overloadable))
size_t OVERLOAD __spirv_BuiltInGlobalInvocationId(int);
uint OVERLOAD __spirv_BuiltInSubgroupId(void);
int OVERLOAD __spirv_AtomicIAdd(global int *, int, int, int);
int OVERLOAD __spirv_GroupIAdd(int, int, int);
uchar4 OVERLOAD __spirv_ConvertFToU_Ruchar4_sat_rtp(float4);
char4 OVERLOAD __spirv_IsNan(float4);
int OVERLOAD __spirv_ocl_s_add_sat(int, int);
float4 OVERLOAD __spirv_ocl_vloadn_Rfloat4(size_t, const global float *);
void OVERLOAD __spirv_ocl_vstore_half_r(float, size_t, global half *, int);
int OVERLOAD __spirv_SpecConstant(int, int);
int OVERLOAD __spirv_SDotKHR(int, int, int);
float OVERLOAD __spirv_RoundFToTF32INTEL(float);
uint4 OVERLOAD __spirv_ImageRead_Ruint4(read_only image2d_t, int2);
typedef struct { uint sum, carry; } with_carry;
with_carry OVERLOAD __spirv_IAddCarry(uint, uint);

// CHECK-DAG: OpDecorate %[[SPECIAL:[^ ]+]] SpecId 12
// CHECK-DAG: OpDecorate %[[BYTES:[^ ]+]] FPRoundingMode RTP
// CHECK-DAG: OpDecorate %[[BYTES]] SaturatedConversion
// CHECK-DAG: BuiltIn GlobalInvocationId
// CHECK-DAG: BuiltIn SubgroupId
// CHECK: %[[SPECIAL]] = OpSpecConstant %uint 34
// CHECK-NOT: OpSpecConstant
kernel void named(global int *out, global float *floats, read_only image2d_t image)
{
    // CHECK: OpCompositeExtract %ulong %{{[^ ]+}} 1
    out[0] = __spirv_BuiltInGlobalInvocationId(1) + __spirv_BuiltInSubgroupId();
    // CHECK: OpAtomicIAdd %uint %{{[^ ]+}} %uint_2 %uint_4 %[[SPECIAL]]
    __spirv_AtomicIAdd(out, 2, 4, __spirv_SpecConstant(12, 34));
    // CHECK: OpGroupIAdd %uint %uint_3 InclusiveScan %[[SPECIAL]]
    out[1] = __spirv_GroupIAdd(3, 1, __spirv_SpecConstant(12, 34));
    // CHECK: %[[LOADED:.+]] = OpExtInst %v4float %{{[^ ]+}} vloadn %ulong_1 %{{[^ ]+}} 4
    float4 loaded = __spirv_ocl_vloadn_Rfloat4(1, floats);
    // CHECK: %[[BYTES]] = OpConvertFToU %v4uchar %[[LOADED]]
    out[2] = as_int(__spirv_ConvertFToU_Ruchar4_sat_rtp(loaded));
    // CHECK: OpIsNan %v4bool %[[LOADED]]
    out[3] = as_int(__spirv_IsNan(loaded));
    // CHECK: s_add_sat %uint_7 %uint_9
    out[4] = __spirv_ocl_s_add_sat(7, 9);
    // CHECK: OpRoundFToTF32INTEL
    // CHECK: vstore_half_r {{.+}} RTZ
    __spirv_ocl_vstore_half_r(__spirv_RoundFToTF32INTEL(loaded.x), 0, (global half *)floats, 1);
    // CHECK: OpSDot %uint %uint_7 %uint_9 PackedVectorFormat4x8Bit
    out[5] = __spirv_SDotKHR(7, 9, 0);
    // CHECK: OpImageRead %v4uint {{.+}} ZeroExtend
    out[6] = __spirv_ImageRead_Ruint4(image, (int2)0).x;
    // CHECK: OpIAddCarry %{{[^ ]+}} %uint_7 %uint_9
    out[7] = __spirv_IAddCarry(7, 9).carry;
}

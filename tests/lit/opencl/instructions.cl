// REQUIRES: spirv-tools, sprig-cl, clang-22
// RUN: sprig cl -O2 %s -o %t.spv && spirv-val %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s --implicit-check-not=Import{{$}} --implicit-check-not=OpFunctionCall
// RUN: sprig cl -O0 %s -o %t.spv && spirv-val %t.spv

// The families that PoCL does not run.

#define OVERLOAD __attribute__((overloadable))
int OVERLOAD work_group_reduce_logical_xor(int);
float OVERLOAD work_group_scan_inclusive_mul(float);
void OVERLOAD intel_work_group_barrier_arrive(cl_mem_fence_flags);
void OVERLOAD intel_work_group_barrier_wait(cl_mem_fence_flags, memory_scope);
void OVERLOAD intel_sub_group_block_prefetch_us4(const global ushort *);
int OVERLOAD intel_sub_group_shuffle_down(int, int, uint);
ushort2 OVERLOAD intel_convert_bfloat162_as_ushort2(float2);

kernel void groups(global int *out, global float *floats, uint lane)
{
    // CHECK: OpGroupNonUniformUMax %uint %uint_3 ExclusiveScan %uint_7
    out[0] = sub_group_non_uniform_scan_exclusive_max(7u);
    // CHECK: OpGroupNonUniformSMin %uint %uint_3 ClusteredReduce %uint_7 %uint_4
    uint cluster = 4;
    out[1] = sub_group_clustered_reduce_min(7, cluster);
    // CHECK: %[[TRUE:.+]] = OpINotEqual %bool %{{[^ ]+}} %uint_0
    // CHECK: %[[ALL:.+]] = OpGroupNonUniformLogicalAnd %bool %uint_3 Reduce %[[TRUE]]
    // CHECK: OpSelect %uint %[[ALL]] %uint_1 %uint_0
    out[2] = sub_group_non_uniform_reduce_logical_and((int)lane);
    // CHECK: OpGroupNonUniformAllEqual %bool %uint_3 %uint_7
    out[3] = sub_group_non_uniform_all_equal(7);
    // CHECK: OpGroupNonUniformBroadcast %uint %uint_3 %uint_7 %uint_2
    out[4] = sub_group_non_uniform_broadcast(7, 2);
    // CHECK: OpGroupNonUniformShuffle %uint %uint_3 %uint_7
    out[5] = sub_group_non_uniform_broadcast(7, lane);
    // CHECK: OpGroupNonUniformBallotBitCount %uint %uint_3 InclusiveScan
    out[6] = sub_group_ballot_inclusive_scan(get_sub_group_le_mask());
    // CHECK: OpGroupNonUniformRotateKHR %uint %uint_3 %uint_7 %uint_1 %uint_8
    out[7] = sub_group_clustered_rotate(7, 1, 8);
    // CHECK: OpGroupLogicalXorKHR %bool %uint_2 Reduce
    out[8] = work_group_reduce_logical_xor(lane);
    // CHECK: OpGroupFMulKHR %float %uint_2 InclusiveScan
    floats[0] = work_group_scan_inclusive_mul(2.0f);
    // CHECK: OpSubgroupShuffleDownINTEL %uint %uint_7 %uint_9 %uint_1
    out[9] = intel_sub_group_shuffle_down(7, 9, 1);
    // CHECK: OpSubgroupBlockPrefetchINTEL %{{[^ ]+}} %uint_8
    intel_sub_group_block_prefetch_us4((global ushort *)out);
    // CHECK: OpControlBarrierArriveINTEL %uint_2 %uint_2 %uint_260
    intel_work_group_barrier_arrive(CLK_LOCAL_MEM_FENCE);
    // CHECK: OpControlBarrierWaitINTEL %uint_2 %uint_1 %uint_514
    intel_work_group_barrier_wait(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
}

kernel void numbers(global int *out, global float2 *floats)
{
    // CHECK: OpSUDot %uint %uint_9 %uint_7 PackedVectorFormat4x8Bit
    out[0] = dot_4x8packed_us_int(7, 9);
    // CHECK: OpSUDotAccSat %uint %uint_7 %uint_9 %uint_5 PackedVectorFormat4x8Bit
    out[1] = dot_acc_sat_4x8packed_su_int(7, 9, 5);
    // CHECK: %[[UNSIGNED:.+]] = OpLoad %v4uchar
    // CHECK: OpSUDot %uint %{{[^ ]+}} %[[UNSIGNED]]
    out[2] = dot(*(global uchar4 *)floats, (char4)-1);
    // CHECK: OpBitFieldSExtract %uint %uint_7 %uint_1 %uint_2
    out[3] = bitfield_extract_signed(7u, 1, 2);
    // CHECK: OpConvertFToBF16INTEL %v2ushort
    out[4] = as_int(intel_convert_bfloat162_as_ushort2(floats[0]));
    // CHECK: OpReadClockKHR %v2uint %uint_3
    out[5] = clock_read_hilo_sub_group().x;
}

kernel void pointers(global int *out, local int *tile)
{
    int *either = out[0] ? (int *)out : (int *)tile;
    // CHECK: OpGenericCastToPtrExplicit %{{[^ ]+}} %{{[^ ]+}} Workgroup
    out[1] = to_local(either) != 0;
    // CHECK: %[[SEMANTICS:.+]] = OpGenericPtrMemSemantics
    // CHECK: OpShiftRightLogical %uint %[[SEMANTICS]] %uint_8
    out[2] = get_fence(either);
    // CHECK: printf %{{[^ ]+}} %uint_7 %double_0_5
    printf("%d %f", 7, 0.5f);
}

kernel void images(read_only image3d_t volume, read_only image2d_depth_t depths,
                   read_only image2d_msaa_t samples, sampler_t sampler, global float4 *out)
{
    // CHECK: %[[ACROSS:.+]] = OpVectorShuffle %v3float
    // CHECK: %[[DOWN:.+]] = OpVectorShuffle %v3float
    // CHECK: OpImageSampleExplicitLod %v4float {{.+}} Grad %[[ACROSS]] %[[DOWN]]
    out[0] = read_imagef(volume, sampler, out[0], out[1], out[2]);
    // CHECK: %[[TEXEL:.+]] = OpImageSampleExplicitLod %v4float {{.+}} Lod %float_2
    // CHECK: OpCompositeExtract %float %[[TEXEL]] 0
    out[1] = read_imagef(depths, sampler, (float2)0, 2.0f);
    // CHECK: OpImageRead %v4uint {{.+}} Sample|ZeroExtend %uint_3
    out[2] = as_float4(read_imageui(samples, (int2)0, 3));
    // CHECK: OpImageQuerySize %v2uint
    out[3] = get_image_width(samples);
}

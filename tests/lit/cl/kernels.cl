// REQUIRES: clang-22
// RUN: sprig cl -O0 -D WIDTH=8 %s %show | FileCheck %s
// RUN: sprig cl -O2 -DWIDTH=8 -cl-kernel-arg-info %s %show | FileCheck %s --check-prefixes=CHECK,NAMES
// RUN: sprig cl -O 1 -DWIDTH=8 -g --target spirv32 --cl-std=CL2.0 %s %show | FileCheck %s --check-prefixes=CHECK,SMALL

// SMALL: OpMemoryModel Physical32 OpenCL
// CHECK: OpEntryPoint Kernel %shaped "shaped"
// CHECK-DAG: OpExecutionMode %shaped LocalSize 8 2 1
// CHECK-DAG: OpExecutionMode %shaped LocalSizeHint 4 4 1
// CHECK-DAG: OpExecutionMode %shaped VecTypeHint 262149
// NAMES-DAG: OpName %{{.*}} "scale"
// CHECK-DAG: FuncParamAttr ByVal
// CHECK-DAG: CPacked
// CHECK-DAG: LinkageAttributes "from_library" Import
// CHECK-DAG: OpVariable %_ptr_Workgroup__arr_float_uint_8 Workgroup{{$}}
// SMALL: OpLine

typedef struct __attribute__((packed)) {
    char tag;
    float factor;
} packed_scale;

float from_library(local float *values);

__attribute__((reqd_work_group_size(WIDTH, 2, 1), work_group_size_hint(4, 4, 1)))
__attribute__((vec_type_hint(float4)))
kernel void shaped(global float *values, packed_scale scale)
{
    local float tile[WIDTH];
    tile[get_local_id(0)] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[get_global_id(0)] = from_library(tile) + scale.factor;
}

// The ids that a decoration takes come before its target, also where that is a type.
//
// RUN: sprig as %s -o %t.spv && spirv-val %t.spv
// RUN: sprig opt %t.spv --emit=binary -o - | spirv-val
// RUN: sed 's/Id(f32/Id(i32/' %s | not sprig as - -o %t.spv 2>&1 | FileCheck %s

spirv.module Physical64 OpenCL requires #spirv.vce<v1.3, [Addresses, Linkage, Kernel], []> {
  // CHECK: :[[@LINE+1]]:3: error: {{.*}} needs '16 : i32' to be defined before its target, 'i32'
  spirv.DecorateId(f32, <AlignmentId>, 16)
}

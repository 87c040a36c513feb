// RUN: sprig-opt %s --test-spirv-op-availability | FileCheck %s

// CHECK-LABEL: version_from_the_grammar
// CHECK-NEXT: spirv.CopyLogical min version: v1.4
// CHECK-NEXT: spirv.CopyLogical max version: v1.6
// CHECK-NEXT: spirv.CopyLogical extensions: [ ]
// CHECK-NEXT: spirv.CopyLogical capabilities: [ ]
func.func @version_from_the_grammar(%array: !spirv.array<2 x f32>) {
  %copy = spirv.CopyLogical %array : !spirv.array<2 x f32> to !spirv.array<2 x f32, stride=4>
  return
}

// CHECK-LABEL: version_from_the_operands
// CHECK-NEXT: spirv.Select min version: v1.0
// CHECK: spirv.Select min version: v1.4
func.func @version_from_the_operands(%one: i1, %two: vector<2xi1>, %v: vector<2xf32>) {
  %by_lane = spirv.Select %two, %v, %v : vector<2xi1>, vector<2xf32>
  %whole = spirv.Select %one, %v, %v : i1, vector<2xf32>
  return
}

// CHECK-LABEL: capability_from_the_width
// CHECK: spirv.AtomicIAdd capabilities: [ [Int64Atomics] ]
func.func @capability_from_the_width(%pointer: !spirv.ptr<i64, Workgroup>, %value: i64) {
  %old = spirv.AtomicIAdd <Workgroup> <None> %pointer, %value : !spirv.ptr<i64, Workgroup>
  return
}

// CHECK-LABEL: capability_from_an_enumerant
// CHECK: spirv.MemoryBarrier extensions: [ [SPV_KHR_vulkan_memory_model] ]
// CHECK-NEXT: spirv.MemoryBarrier capabilities: [ [VulkanMemoryModel] ]
func.func @capability_from_an_enumerant() {
  spirv.MemoryBarrier <QueueFamily>, <None>
  return
}

// A reference to a buffer of halves needs no capability for halves where it is stored.
//
// RUN: sprig as %s -o %t.spv
// RUN: spirv-val --target-env vulkan1.2 %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s

// CHECK:      OpTypeForwardPointer [[REFERENCE:%.*]] PhysicalStorageBuffer
// CHECK-NEXT: [[REFERENCE]] = OpTypePointer PhysicalStorageBuffer

!halves = !spirv.ptr<!spirv.struct<(f16 [0]), Block>, PhysicalStorageBuffer>

spirv.module PhysicalStorageBuffer64 GLSL450 requires
    #spirv.vce<v1.5, [Shader, StorageBuffer16BitAccess, PhysicalStorageBufferAddresses], []> {
  spirv.GlobalVariable @arguments : !spirv.ptr<!spirv.struct<(!halves [0]), Block>, PushConstant>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

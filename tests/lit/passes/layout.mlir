// REQUIRES: spirv-tools
// RUN: sprig-opt %s --decorate-spirv-composite-type-layout | FileCheck %s
// RUN: sprig opt %s --decorate-spirv-composite-type-layout --emit=binary -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv
// RUN: sed s/v1.3/v1.4/ %s | sprig-opt --decorate-spirv-composite-type-layout | FileCheck %s --check-prefix=LATER

!pair = !spirv.array<2 x vector<3xf32>>
!data = !spirv.struct<(f32, !pair, !spirv.array<2 x !spirv.matrix<3 x vector<2xf32>>>, i32)>
!buffers = !spirv.ptr<!spirv.array<4 x !data>, StorageBuffer>

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // The array of descriptors gets no stride.
  // CHECK: @buffers bind(0, 0) : !spirv.ptr<!spirv.array<4 x !spirv.struct<(f32 [0], !spirv.array<2 x vector<3xf32>, stride=16> [16], !spirv.array<2 x !spirv.matrix<3 x vector<2xf32>>, stride=24> [48, ColMajor, MatrixStride=8], i32 [96])>>, StorageBuffer>
  spirv.GlobalVariable @buffers bind(0, 0) : !buffers
  // CHECK: @own : !spirv.ptr<!spirv.array<2 x vector<3xf32>>, Private>
  spirv.GlobalVariable @own : !spirv.ptr<!pair, Private>

  spirv.func @main() "None" {
    %one = spirv.Constant 1 : i32
    %buffers = spirv.mlir.addressof @buffers : !buffers
    %own = spirv.mlir.addressof @own : !spirv.ptr<!pair, Private>
    %shared = spirv.AccessChain %buffers[%one, %one] : !buffers, i32, i32 -> !spirv.ptr<!pair, StorageBuffer>
    // CHECK: spirv.Load "StorageBuffer" {{.*}} stride=16>
    // CHECK-COUNT-2: spirv.CompositeExtract
    // CHECK: spirv.CompositeConstruct {{.*}} -> !spirv.array<2 x vector<3xf32>>
    // LATER-COUNT-3: spirv.CopyLogical
    %value = spirv.Load "StorageBuffer" %shared : !pair
    spirv.Store "Private" %own, %value : !pair
    // CHECK: %[[BACK:.+]] = spirv.CompositeConstruct {{.*}} stride=16>
    // CHECK: spirv.Store "StorageBuffer" %{{.+}}, %[[BACK]]
    spirv.Store "StorageBuffer" %shared, %value : !pair
    // CHECK-NOT: spirv.CopyMemory
    // CHECK: spirv.Store "Private"
    spirv.CopyMemory "Private" %own, "StorageBuffer" %shared : !pair
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

// REQUIRES: spirv-tools
// RUN: sprig-opt %s --spirv-lower-abi-attrs | FileCheck %s
// RUN: sprig as %s --module=lanes -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv
// RUN: sprig as %s --module=format -o - | spirv-dis | FileCheck %s --check-prefix=FORMAT
// RUN: sprig as %s --module=matrices -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s --check-prefix=MODEL

!floats = !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>

spirv.module @lanes Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @main(%data: !floats {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>}) "None"
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    %zero = spirv.Constant 0 : i32
    %five = spirv.Constant 5 : i32
    // CHECK: %[[FIRST:.+]] = spirv.AccessChain
    // CHECK-NEXT: %[[X:.+]] = spirv.Load "StorageBuffer" %[[FIRST]] ["Aligned", 4] : f32
    // CHECK: %[[INDEX:.+]] = spirv.IAdd %cst5_i32, %cst1_i32
    // CHECK-NEXT: %[[SECOND:.+]] = spirv.AccessChain %main_arg_0_addr[%cst0_i32, %[[INDEX]]]
    // CHECK-NEXT: %[[Y:.+]] = spirv.Load "StorageBuffer" %[[SECOND]]
    // CHECK-NEXT: spirv.CompositeConstruct %[[X]], %[[Y]]
    %first = spirv.AccessChain %data[%zero, %five] : !floats, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    %both = spirv.Bitcast %first : !spirv.ptr<f32, StorageBuffer> to !spirv.ptr<vector<2xf32>, StorageBuffer>
    %pair = spirv.Load "StorageBuffer" %both ["Aligned", 8] : vector<2xf32>
    // CHECK: %[[LOW:.+]] = spirv.CompositeExtract %{{.+}}[0 : i32]
    // CHECK-NEXT: spirv.Store "StorageBuffer" %[[FIRST]], %[[LOW]] : f32
    // CHECK: %[[HIGH:.+]] = spirv.CompositeExtract %{{.+}}[1 : i32]
    // CHECK-NEXT: spirv.Store "StorageBuffer" %{{.+}}, %[[HIGH]] : f32
    spirv.Store "StorageBuffer" %both, %pair : vector<2xf32>
    spirv.Return
  }
}

// FORMAT: OpDecorate %text Constant
spirv.module @format Physical64 OpenCL requires #spirv.vce<v1.0, [Kernel, Addresses, Int8], []> {
  spirv.SpecConstant @end = 0 : i8
  spirv.GlobalVariable @text initializer(@end) {Constant} : !spirv.ptr<i8, UniformConstant>
  spirv.func @main() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
    spirv.Return
  }
}

// MODEL: OpMemoryModel Logical Vulkan
// MODEL: OpCooperativeMatrixLoadKHR {{.*}} MakePointerVisible|NonPrivatePointer %uint_2
// MODEL: OpLoad {{.*}} Aligned|MakePointerVisible|NonPrivatePointer 4 %uint_2
// MODEL: OpStore {{.*}} MakePointerAvailable|NonPrivatePointer %uint_2
// MODEL: OpAtomicIIncrement %uint %{{.+}} %uint_5
!tile = !spirv.ptr<!spirv.array<256 x i32>, Workgroup>
spirv.module @matrices Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader, CooperativeMatrixKHR], [SPV_KHR_cooperative_matrix]>, #spirv.resource_limits<>>} {
  spirv.GlobalVariable @tile : !tile
  spirv.func @main() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
    %sixteen = spirv.Constant 16 : i32
    %tile = spirv.mlir.addressof @tile : !tile
    %at = spirv.AccessChain %tile[%sixteen] : !tile, i32 -> !spirv.ptr<i32, Workgroup>
    %matrix = spirv.KHR.CooperativeMatrixLoad %at, %sixteen, <RowMajor> : !spirv.ptr<i32, Workgroup>, i32 -> !spirv.coopmatrix<8x8xi32, Subgroup, MatrixAcc>
    %word = spirv.Load "Workgroup" %at ["Aligned", 4] : i32
    spirv.Store "Workgroup" %at, %word : i32
    %old = spirv.AtomicIIncrement <Device> <None> %at : !spirv.ptr<i32, Workgroup>
    spirv.Return
  }
}

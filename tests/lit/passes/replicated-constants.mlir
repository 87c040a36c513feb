// REQUIRES: spirv-tools
// RUN: sprig-opt %s --spirv-promote-to-replicated-constants | FileCheck %s
// RUN: sprig opt --spirv-promote-to-replicated-constants --module=able --emit=binary %s -o %t.spv
// RUN: spirv-val %t.spv

// CHECK-LABEL: @able
// CHECK: spirv.EXT.SpecConstantCompositeReplicate @pair (@one)
// CHECK: spirv.EXT.ConstantCompositeReplicate [4 : i32]
// CHECK: spirv.EXT.ConstantCompositeReplicate [dense<[4, 5]> : vector<2xi32>]
// CHECK: spirv.EXT.ConstantCompositeReplicate {{\[}}[1 : i32, 2 : i32, 3 : i32]]
spirv.module @able Logical GLSL450
    requires #spirv.vce<v1.3, [Shader, Linkage, ReplicatedCompositesEXT], [SPV_EXT_replicated_composites]> {
  spirv.SpecConstant @one = 1 : i32
  spirv.SpecConstantComposite @pair (@one, @one) : vector<2xi32>
  spirv.func @numbers() -> !spirv.array<2 x vector<2xi32>> "None" {
    %0 = spirv.Constant [dense<4> : vector<2xi32>, dense<4> : vector<2xi32>] : !spirv.array<2 x vector<2xi32>>
    spirv.ReturnValue %0 : !spirv.array<2 x vector<2xi32>>
  }
  spirv.func @rows() -> !spirv.array<2 x vector<2xi32>> "None" {
    %0 = spirv.Constant [dense<[4, 5]> : vector<2xi32>, dense<[4, 5]> : vector<2xi32>] : !spirv.array<2 x vector<2xi32>>
    spirv.ReturnValue %0 : !spirv.array<2 x vector<2xi32>>
  }
  spirv.func @deep() -> !spirv.array<2 x !spirv.array<1 x !spirv.array<3 x i32>>> "None" {
    %0 = spirv.Constant [[[1 : i32, 2 : i32, 3 : i32]], [[1 : i32, 2 : i32, 3 : i32]]] : !spirv.array<2 x !spirv.array<1 x !spirv.array<3 x i32>>>
    spirv.ReturnValue %0 : !spirv.array<2 x !spirv.array<1 x !spirv.array<3 x i32>>>
  }
}

// CHECK-LABEL: @unable
// CHECK-NOT: Replicate
spirv.module @unable Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.func @numbers() -> vector<2xi32> "None" {
    %0 = spirv.Constant dense<4> : vector<2xi32>
    spirv.ReturnValue %0 : vector<2xi32>
  }
}

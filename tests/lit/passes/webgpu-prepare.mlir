// REQUIRES: spirv-tools
// RUN: sprig opt --spirv-webgpu-prepare --emit=binary %s -o %t.spv
// RUN: spirv-val %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s --implicit-check-not=Extended --implicit-check-not=OpIsNan

// tests/unit/folds.c checks the arithmetic.
// CHECK: OpIMul
// CHECK: OpCompositeConstruct
// CHECK: OpReturnValue %false
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.func @multiply(%x: vector<2xi32>) -> !spirv.struct<(vector<2xi32>, vector<2xi32>)> "None" {
    %0 = spirv.SMulExtended %x, %x : !spirv.struct<(vector<2xi32>, vector<2xi32>)>
    spirv.ReturnValue %0 : !spirv.struct<(vector<2xi32>, vector<2xi32>)>
  }
  spirv.func @test(%x: f32) -> i1 "None" {
    %0 = spirv.IsNan %x : f32
    spirv.ReturnValue %0 : i1
  }
}

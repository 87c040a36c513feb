// An operation on constants may be a symbol, also one that is defined after its use.
//
// RUN: sprig as %s -o %t.spv && spirv-val %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s
// RUN: sprig opt %s | sprig as - -o - | cmp - %t.spv
// RUN: sprig opt %s --mlir-print-op-generic | sprig as - -o - | cmp - %t.spv

// CHECK: %sum = OpSpecConstantOp %uint IAdd %uint_1 %uint_1
// CHECK: OpReturnValue %sum
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @f() -> i32 "None" {
    %0 = spirv.mlir.referenceof @sum : i32
    spirv.ReturnValue %0 : i32
  }
  %one = spirv.Constant 1 : i32
  @sum = spirv.SpecConstantOperation wraps "spirv.IAdd"(%one, %one) : (i32, i32) -> i32
}

// A long chain, each after the one that it needs.
// RUN: python3 %S/Inputs/spec_chain.py | sprig as - -o %t.spv && spirv-val %t.spv

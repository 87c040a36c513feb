// REQUIRES: example-saxpy
// RUN: example-strength_reduce < %s | FileCheck %s

spirv.module Logical GLSL450 {
  // CHECK-LABEL: @powers_of_two
  spirv.func @powers_of_two(%x: vector<2xi32>) -> vector<2xi32> "None" {
    // CHECK-DAG: %[[SHIFT:.+]] = spirv.Constant dense<3>
    // CHECK-DAG: %[[MASK:.+]] = spirv.Constant dense<7>
    // CHECK: %[[QUOTIENT:.+]] = spirv.ShiftRightLogical %arg0, %[[SHIFT]]
    // CHECK: %[[REST:.+]] = spirv.BitwiseAnd %[[QUOTIENT]], %[[MASK]]
    // CHECK: spirv.ReturnValue %[[REST]]
    %eight = spirv.Constant dense<8> : vector<2xi32>
    %quotient = spirv.UDiv %x, %eight : vector<2xi32>
    %rest = spirv.UMod %quotient, %eight : vector<2xi32>
    spirv.ReturnValue %rest : vector<2xi32>
  }

  // CHECK-LABEL: @other_divisors_stay
  spirv.func @other_divisors_stay(%x: i32) -> i32 "None" {
    // CHECK: spirv.UDiv
    %six = spirv.Constant 6 : i32
    %quotient = spirv.UDiv %x, %six : i32
    spirv.ReturnValue %quotient : i32
  }
}

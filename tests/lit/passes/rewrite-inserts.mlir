// RUN: sprig-opt %s --spirv-rewrite-inserts | FileCheck %s

spirv.module Logical GLSL450 {
  // CHECK-LABEL: @filled
  // CHECK-NEXT: spirv.CompositeConstruct %arg1, %arg2
  // CHECK-NEXT: spirv.ReturnValue
  spirv.func @filled(%v: vector<2xf32>, %x: f32, %y: f32) -> vector<2xf32> "None" {
    %0 = spirv.CompositeInsert %x, %v[0 : i32] : f32 into vector<2xf32>
    %1 = spirv.CompositeInsert %y, %0[1 : i32] : f32 into vector<2xf32>
    spirv.ReturnValue %1 : vector<2xf32>
  }

  // CHECK-LABEL: @step_with_another_use_stays
  // CHECK-NEXT: %[[STEP:.+]] = spirv.CompositeInsert
  // CHECK-NEXT: %[[ALL:.+]] = spirv.CompositeConstruct
  // CHECK-NEXT: spirv.FAdd %[[STEP]], %[[ALL]]
  spirv.func @step_with_another_use_stays(%v: vector<2xf32>, %x: f32) -> vector<2xf32> "None" {
    %0 = spirv.CompositeInsert %x, %v[0 : i32] : f32 into vector<2xf32>
    %1 = spirv.CompositeInsert %x, %0[1 : i32] : f32 into vector<2xf32>
    %2 = spirv.FAdd %0, %1 : vector<2xf32>
    spirv.ReturnValue %2 : vector<2xf32>
  }

  // CHECK-LABEL: @gap
  // CHECK-NOT: spirv.CompositeConstruct
  spirv.func @gap(%v: vector<3xf32>, %x: f32) -> vector<3xf32> "None" {
    %0 = spirv.CompositeInsert %x, %v[0 : i32] : f32 into vector<3xf32>
    %1 = spirv.CompositeInsert %x, %0[2 : i32] : f32 into vector<3xf32>
    spirv.ReturnValue %1 : vector<3xf32>
  }
}

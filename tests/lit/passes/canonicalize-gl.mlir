// RUN: sprig-opt %s --spirv-canonicalize-gl | FileCheck %s

// CHECK-LABEL: @clamp
// CHECK-NEXT: spirv.GL.SClamp %arg0, %arg1, %arg2
func.func @clamp(%x: i32, %least: i32, %most: i32) -> i32 {
  %above = spirv.SLessThan %least, %x : i32
  %raised = spirv.Select %above, %x, %least : i1, i32
  %below = spirv.SLessThanEqual %raised, %most : i32
  %result = spirv.Select %below, %raised, %most : i1, i32
  return %result : i32
}

// CHECK-LABEL: @mixed_orders
// CHECK-NOT: Clamp
func.func @mixed_orders(%x: i32, %least: i32, %most: i32) -> i32 {
  %above = spirv.SLessThan %least, %x : i32
  %raised = spirv.Select %above, %x, %least : i1, i32
  %below = spirv.ULessThan %raised, %most : i32
  %result = spirv.Select %below, %raised, %most : i1, i32
  return %result : i32
}

// CHECK-LABEL: @crossed_bounds
// CHECK-NOT: Clamp
func.func @crossed_bounds(%x: f32) -> f32 {
  %least = spirv.Constant -1.0 : f32
  %most = spirv.Constant -2.0 : f32
  %above = spirv.FOrdLessThan %least, %x : f32
  %raised = spirv.Select %above, %x, %least : i1, f32
  %below = spirv.FOrdLessThan %raised, %most : f32
  %result = spirv.Select %below, %raised, %most : i1, f32
  return %result : f32
}

// CHECK-LABEL: @kernel
// CHECK-NOT: Clamp
spirv.module Physical64 OpenCL {
  spirv.func @kernel(%x: i32, %least: i32, %most: i32) -> i32 "None" {
    %above = spirv.ULessThan %least, %x : i32
    %raised = spirv.Select %above, %x, %least : i1, i32
    %below = spirv.ULessThan %raised, %most : i32
    %result = spirv.Select %below, %raised, %most : i1, i32
    spirv.ReturnValue %result : i32
  }
}

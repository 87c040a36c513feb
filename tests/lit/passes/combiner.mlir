// RUN: sprig-opt %s --test-spirv-module-combiner | FileCheck %s

// CHECK: spirv.module Logical GLSL450 {
// CHECK-NEXT: spirv.SpecConstant @length spec_id(0)
// CHECK-NEXT: spirv.GlobalVariable @table bind(0, 0)
// CHECK-NEXT: spirv.GlobalVariable @scratch_1 :
// CHECK-NEXT: spirv.func @main
// CHECK: spirv.GlobalVariable @scratch :
// CHECK-NEXT: spirv.func @main_3
// CHECK-NEXT: spirv.mlir.addressof @table
// CHECK: spirv.func @main_2
// CHECK: spirv.EntryPoint "GLCompute" @main_3{{$}}
// CHECK-NOT: spirv.module
// CHECK: // [first] scratch -> scratch_1
// CHECK-NEXT: // [second] main -> main_3

spirv.module @first Logical GLSL450 {
  spirv.SpecConstant @length spec_id(0) = 4 : i32
  spirv.GlobalVariable @table bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0])>, Uniform>
  spirv.GlobalVariable @scratch : !spirv.ptr<f32, Private>
  spirv.func @main() "None" {
    spirv.Return
  }
}

spirv.module @second Logical GLSL450 {
  spirv.SpecConstant @size spec_id(0) = 4 : i32
  spirv.GlobalVariable @lookup bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0])>, Uniform>
  spirv.GlobalVariable @scratch : !spirv.ptr<f32, Private>
  spirv.func @main() "None" {
    %lookup = spirv.mlir.addressof @lookup : !spirv.ptr<!spirv.struct<(f32 [0])>, Uniform>
    spirv.Return
  }
  spirv.func @main_2() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
}

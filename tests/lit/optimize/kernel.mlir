// RUN: sprig opt -O %s --emit=spvasm | FileCheck %s

// A kernel's floats are exact unless a flag says otherwise, and its pointers may overlap.
// CHECK: OpFunction
// CHECK-NOT: OpFunctionCall
// CHECK: [[X:%.+]] = OpLoad
// CHECK-NEXT: [[SUM:%.+]] = OpFAdd %float [[X]] %float_0
// CHECK-NEXT: OpStore {{%.+}} [[SUM]]
// CHECK-NEXT: [[AGAIN:%.+]] = OpLoad
// CHECK-NEXT: OpStore {{%.+}} [[AGAIN]]
// CHECK-NEXT: OpReturn
spirv.module Physical64 OpenCL {
  spirv.func @add_zero(%x: f32) -> f32 "None" {
    %zero = spirv.Constant 0.0 : f32
    %sum = spirv.FAdd %x, %zero : f32
    spirv.ReturnValue %sum : f32
  }
  spirv.func @copy(%from: !spirv.ptr<f32, CrossWorkgroup>, %to: !spirv.ptr<f32, CrossWorkgroup>,
                   %last: !spirv.ptr<f32, CrossWorkgroup>) "None" {
    %x = spirv.Load "CrossWorkgroup" %from : f32
    %sum = spirv.FunctionCall @add_zero(%x) : (f32) -> f32
    spirv.Store "CrossWorkgroup" %to, %sum : f32
    %again = spirv.Load "CrossWorkgroup" %from : f32
    %zero = spirv.Constant 0.0 : f32
    %fast = spirv.FAdd %again, %zero {fp_fast_math_mode = #spirv.fastmath_mode<Fast>} : f32
    spirv.Store "CrossWorkgroup" %last, %fast : f32
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @copy
}

// REQUIRES: spirv-tools
// RUN: sprig as %s --module=1 --target-env vulkan1.1 -o %t.spv && spirv-val --target-env vulkan1.1 %t.spv
// RUN: sprig info %t.spv | FileCheck %s
// RUN: not sprig as %s --module=2 -o %t.spv 2>&1 | FileCheck %s --check-prefix=BOTH

// CHECK: Push constants
// CHECK-NEXT: main_arg_0
// CHECK-NEXT: i32 offset 0
// CHECK-NEXT: f64 offset 8
// CHECK-NEXT: struct offset 16
!pair = !spirv.ptr<!spirv.struct<(f32 [0], f32 [4]), Block>, PushConstant>
#pushed = #spirv.interface_var_abi<(0, 0), PushConstant>
#entry = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>
spirv.module Logical GLSL450 {
  spirv.func @main(%a: i32 {spirv.interface_var_abi = #pushed}, %b: f64 {spirv.interface_var_abi = #pushed},
                   %c: !pair {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 2)>}) "None"
      attributes {spirv.entry_point_abi = #entry} {
    %one = spirv.Constant 1 : i32
    %second = spirv.AccessChain %c[%one] : !pair, i32 -> !spirv.ptr<f32, PushConstant>
    %value = spirv.Load "PushConstant" %second : f32
    spirv.Return
  }
}

// BOTH: has push constants both as parameters and in a global variable
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @other : !pair
  spirv.func @main(%a: i32 {spirv.interface_var_abi = #pushed}) "None" attributes {spirv.entry_point_abi = #entry} {
    %other = spirv.mlir.addressof @other : !pair
    spirv.Return
  }
}

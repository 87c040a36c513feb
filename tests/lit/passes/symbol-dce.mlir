// RUN: sprig-opt %s --split-input-file --symbol-dce | FileCheck %s --implicit-check-not=@dead

// CHECK-LABEL: @program
// CHECK: @initial
// CHECK: @state
// CHECK: @width
// CHECK: WorkgroupSize
// CHECK: @exported
// CHECK: @main
spirv.module @program Logical GLSL450 {
  spirv.SpecConstant @initial = 1 : i32
  spirv.GlobalVariable @state initializer(@initial) : !spirv.ptr<i32, Private>
  spirv.SpecConstant @dead_constant = 2 : i32
  spirv.GlobalVariable @dead_variable initializer(@dead_constant) : !spirv.ptr<i32, Private>
  spirv.SpecConstant @width spec_id(0) = 8 : i32
  "spirv.SpecConstantComposite"() <{constituents = [@width, @width, @width], sym_name = "size", type = vector<3xi32>}> {built_in = "WorkgroupSize"} : () -> ()
  spirv.func @dead_cycle() "None" {
    %0 = spirv.mlir.addressof @dead_variable : !spirv.ptr<i32, Private>
    spirv.FunctionCall @dead_cycle() : () -> ()
    spirv.Return
  }
  spirv.func @exported() "None" attributes {
      linkage_attributes = #spirv.linkage_attributes<linkage_name = "f", linkage_type = <Export>>} {
    spirv.Return
  }
  spirv.func @main() "None" {
    %0 = spirv.mlir.addressof @state : !spirv.ptr<i32, Private>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
}

// -----

// With no entry point, any public symbol may yet be wanted.
// CHECK-LABEL: @library
// CHECK: @public
spirv.module @library Logical GLSL450 {
  spirv.func @public() "None" {
    spirv.Return
  }
  spirv.func @dead_function() "None" attributes {sym_visibility = "private"} {
    spirv.Return
  }
}

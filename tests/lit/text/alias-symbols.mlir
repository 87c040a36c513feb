// In each module, the symbols of an alias are that module's own.
// RUN: sprig-opt %s --symbol-dce --split-input-file --verify-diagnostics | FileCheck %s
// RUN: sed '/^.. -----/,$d' %s | sprig as - --module second -o - | sprig dis - | FileCheck %s --check-prefix=SECOND

!row = !spirv.ptr<!spirv.array<@size x f32>, Private>

// CHECK: spirv.SpecConstant @size = 2
spirv.module @first Logical GLSL450 {
  spirv.SpecConstant @size = 2 : i32
  spirv.GlobalVariable @row {linkage_attributes = #spirv.linkage_attributes<linkage_name = "row", linkage_type = <Export>>} : !row
}
// CHECK: spirv.SpecConstant @size = 3
// SECOND: spirv.SpecConstant @size = 3
// SECOND: !spirv.array<@size x f32>
spirv.module @second Logical GLSL450 {
  spirv.GlobalVariable @row {linkage_attributes = #spirv.linkage_attributes<linkage_name = "row", linkage_type = <Export>>} : !row
  spirv.SpecConstant @size = 3 : i32
}

// -----

!node = !spirv.struct<Node, (!spirv.array<@size x f32>, !spirv.ptr<!spirv.struct<Node>, Generic>)>
spirv.module Physical64 OpenCL {
  spirv.SpecConstant @size = 2 : i32
  spirv.GlobalVariable @node : !spirv.ptr<!node, CrossWorkgroup>
}
spirv.module Physical64 OpenCL {
  spirv.SpecConstant @size = 3 : i32
  // expected-error @+1 {{can serve only one module}}
  spirv.GlobalVariable @node : !spirv.ptr<!node, CrossWorkgroup>
}

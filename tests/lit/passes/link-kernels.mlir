// REQUIRES: spirv-tools
// RUN: sprig link %s --target-env opencl2.2 -o %t.spv
// RUN: spirv-val --target-env opencl2.2 %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s

// Two lists with different names are one type, and an imported variable is the exported one.
// CHECK: OpTypeForwardPointer
// CHECK-NOT: OpTypeForwardPointer
// CHECK: OpVariable {{.*}} CrossWorkgroup
// CHECK-NOT: OpVariable
// CHECK-COUNT-2: = OpFunction %
// CHECK-NOT: = OpFunction %

!node = !spirv.ptr<!spirv.struct<node, (i32, !spirv.ptr<!spirv.struct<node>, CrossWorkgroup>)>, CrossWorkgroup>
!cell = !spirv.ptr<!spirv.struct<cell, (i32, !spirv.ptr<!spirv.struct<cell>, CrossWorkgroup>)>, CrossWorkgroup>

spirv.module Physical64 OpenCL {
  spirv.GlobalVariable @head {linkage_attributes = #spirv.linkage_attributes<linkage_name = "head", linkage_type = <Import>>} : !node
  spirv.func @next(%node: !node) -> !node "None" attributes {
      linkage_attributes = #spirv.linkage_attributes<linkage_name = "next", linkage_type = <Import>>}
  spirv.func @walk() "None" {
    %head = spirv.mlir.addressof @head : !node
    %second = spirv.FunctionCall @next(%head) : (!node) -> !node
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @walk
}

spirv.module Physical64 OpenCL {
  spirv.GlobalVariable @head {linkage_attributes = #spirv.linkage_attributes<linkage_name = "head", linkage_type = <Export>>} : !cell
  spirv.func @next(%cell: !cell) -> !cell "None" attributes {
      linkage_attributes = #spirv.linkage_attributes<linkage_name = "next", linkage_type = <LinkOnceODR>>} {
    %one = spirv.Constant 1 : i32
    %at = spirv.AccessChain %cell[%one] : !cell, i32 -> !spirv.ptr<!cell, CrossWorkgroup>
    %next = spirv.Load "CrossWorkgroup" %at : !cell
    spirv.ReturnValue %next : !cell
  }
}

spirv.module Physical64 OpenCL {
  spirv.func @next(%node: !node) -> !node "None" attributes {
      linkage_attributes = #spirv.linkage_attributes<linkage_name = "next", linkage_type = <LinkOnceODR>>} {
    spirv.ReturnValue %node : !node
  }
}

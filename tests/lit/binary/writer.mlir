// What text can say and a binary must say in another way.
//
// RUN: sprig as %s -o %t.spv && spirv-val %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s

// Block is implied once, also through an array of buffers, and not on a struct inside.
// CHECK-NOT: OpDecorate %Inner Block
// CHECK:     OpDecorate %Buffer Block
// CHECK-NOT: OpDecorate %{{Buffer|Inner}} Block
// CHECK:     OpDecorate %Push Block
// CHECK-NOT: OpDecorate %{{Buffer|Inner|Push}} Block
!Buffer = !spirv.struct<Buffer, (!spirv.struct<Inner, (f32 [0])> [0])>

// i32 and ui32 are one type, and so are the vectors of them.
// CHECK:     OpTypeInt 32 0
// CHECK-NOT: OpTypeInt 32 0
// CHECK:     OpTypeVector %uint 2
// CHECK-NOT: OpTypeVector %uint 2
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.GlobalVariable @one bind(0, 0) : !spirv.ptr<!Buffer, StorageBuffer>
  spirv.GlobalVariable @many bind(0, 1) : !spirv.ptr<!spirv.array<2 x !Buffer>, StorageBuffer>
  spirv.GlobalVariable @push : !spirv.ptr<!spirv.struct<Push, (f32 [0])>, PushConstant>
  spirv.GlobalVariable @signless : !spirv.ptr<vector<2xi32>, Private>
  spirv.GlobalVariable @unsigned : !spirv.ptr<vector<2xui32>, Private>

  // The variable moves to the first block, but gets its value anew in each iteration.
  // CHECK-LABEL: %variable_in_loop = OpFunction
  // CHECK:      OpLabel
  // CHECK-NEXT: %[[V:.*]] = OpVariable %_ptr_Function_uint Function{{$}}
  // CHECK:      OpLoopMerge
  // CHECK:      OpStore %[[V]] %uint_5
  // CHECK-NEXT: OpLoad %uint %[[V]]
  spirv.func @variable_in_loop(%c: i1) "None" {
    spirv.mlir.loop {
      spirv.Branch ^header
    ^header:
      spirv.BranchConditional %c, ^body, ^merge
    ^body:
      %five = spirv.Constant 5 : i32
      %v = spirv.Variable init(%five) : !spirv.ptr<i32, Function>
      %x = spirv.Load "Function" %v : i32
      spirv.Branch ^latch
    ^latch:
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }

  // A phi has one value for each predecessor, so two edges need a block between.
  // CHECK-LABEL: %two_edges = OpFunction
  // CHECK:      OpSelectionMerge %[[MERGE:[0-9]+]]
  // CHECK-NEXT: OpBranchConditional %{{[0-9]+}} %[[THEN:[0-9]+]] %[[MERGE]]
  // CHECK:      %[[MERGE]] = OpLabel
  // CHECK-NEXT: OpPhi %uint %uint_2 %{{[0-9]+}} %uint_1 %[[THEN]]
  spirv.func @two_edges(%c: i1) -> i32 "None" {
    %one = spirv.Constant 1 : i32
    %two = spirv.Constant 2 : i32
    %r = spirv.mlir.selection -> i32 {
      spirv.BranchConditional %c, ^merge(%one : i32), ^merge(%two : i32)
    ^merge(%x: i32):
      spirv.mlir.merge %x : i32
    }
    spirv.ReturnValue %r : i32
  }

  // The same in a switch, where two cases agree and the third does not.
  // CHECK-LABEL: %switch_edges = OpFunction
  // CHECK: OpSwitch
  // CHECK: OpPhi %uint %uint_2 %{{[0-9]+}} %uint_1 %{{[0-9]+}} %uint_1 %{{[0-9]+}}
  spirv.func @switch_edges(%n: i32) -> i32 "None" {
    %one = spirv.Constant 1 : i32
    %two = spirv.Constant 2 : i32
    %r = spirv.mlir.selection -> i32 {
      spirv.Switch %n : i32, [
        default: ^merge(%one : i32),
        0: ^merge(%one : i32),
        1: ^merge(%two : i32)
      ]
    ^merge(%x: i32):
      spirv.mlir.merge %x : i32
    }
    spirv.ReturnValue %r : i32
  }
}

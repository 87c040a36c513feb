// REQUIRES: spirv-tools
// RUN: sprig-opt %s --inline='default-pipeline=' | FileCheck %s
// RUN: sprig opt --inline --emit=binary %s -o %t.spv
// RUN: spirv-val %t.spv
// RUN: sprig opt --strip-debug %t.spv -o - | spirv-dis - | FileCheck %s --check-prefix=STRIPPED

// STRIPPED-NOT: OpName
// STRIPPED: OpLoopMerge

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  // CHECK-NOT: @count
  spirv.func @count() -> i32 "None" attributes {sym_visibility = "private"} {
    %seven = spirv.Constant 7 : i32
    %counter = spirv.Variable init(%seven) : !spirv.ptr<i32, Function>
    %value = spirv.Load "Function" %counter : i32
    %twice = spirv.IAdd %value, %value : i32
    spirv.Store "Function" %counter, %twice : i32
    spirv.ReturnValue %value : i32
  }

  // CHECK-LABEL: @initializer_acts_on_every_iteration
  // CHECK-NEXT: %[[COUNTER:.+]] = spirv.Variable : !spirv.ptr
  // CHECK: spirv.mlir.loop
  // CHECK: %[[SEVEN:.+]] = spirv.Constant 7
  // CHECK-NEXT: spirv.Store "Function" %[[COUNTER]], %[[SEVEN]]
  spirv.func @initializer_acts_on_every_iteration(%again: i1) "None" {
    spirv.mlir.loop {
      spirv.Branch ^header
    ^header:
      spirv.BranchConditional %again, ^continue, ^merge
    ^continue:
      %0 = spirv.FunctionCall @count() : () -> i32
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }

  spirv.func @search(%limit: i32) -> i32 "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    spirv.mlir.loop {
      spirv.Branch ^header(%zero : i32)
    ^header(%index: i32):
      spirv.Branch ^body
    ^body:
      %found = spirv.IEqual %index, %limit : i32
      spirv.mlir.selection {
        spirv.BranchConditional %found, ^leave, ^stay
      ^leave:
        spirv.ReturnValue %index : i32
      ^stay:
        spirv.mlir.merge
      }
      %next = spirv.IAdd %index, %one : i32
      %again = spirv.SLessThan %next, %limit : i32
      spirv.BranchConditional %again, ^continue, ^merge
    ^continue:
      spirv.Branch ^header(%next : i32)
    ^merge:
      spirv.mlir.merge
    }
    spirv.ReturnValue %next : i32
  }

  // The new break bypasses the addition, so its value leaves the loop through a variable.
  // CHECK-LABEL: @return_from_a_loop
  // CHECK-NOT: spirv.FunctionCall
  // CHECK: %[[RESULT:.+]] = spirv.mlir.loop
  // CHECK: spirv.mlir.loop
  // CHECK: %[[NEXT:.+]] = spirv.IAdd
  // CHECK-NEXT: spirv.Store "Function" %[[SPILL:.+]], %[[NEXT]]
  // CHECK: spirv.Load "Function" %[[SPILL]]
  // CHECK: spirv.ReturnValue %[[RESULT]]
  spirv.func @return_from_a_loop(%x: i32) -> i32 "None" {
    %0 = spirv.FunctionCall @search(%x) : (i32) -> i32
    spirv.ReturnValue %0 : i32
  }

  spirv.func @opaque() "DontInline" {
    spirv.Return
  }
  spirv.func @recursive() "None" {
    spirv.FunctionCall @recursive() : () -> ()
    spirv.Return
  }
  spirv.func @discard() "None" {
    spirv.Kill
  }

  // CHECK-LABEL: @calls_that_stay
  // CHECK-NEXT: spirv.FunctionCall @opaque
  // CHECK-NEXT: spirv.FunctionCall @recursive
  // CHECK-NEXT: spirv.FunctionCall @discard
  spirv.func @calls_that_stay() "None" {
    spirv.FunctionCall @opaque() : () -> ()
    spirv.FunctionCall @recursive() : () -> ()
    spirv.FunctionCall @discard() : () -> ()
    spirv.Return
  }

  spirv.func @two_blocks(%x: i32) -> i32 "None" {
    spirv.Branch ^next
  ^next:
    spirv.ReturnValue %x : i32
  }

  // CHECK-LABEL: @calls_in_header_and_continue_block
  // CHECK-NOT: spirv.FunctionCall
  spirv.func @calls_in_header_and_continue_block(%x: i32) "None" {
    spirv.mlir.loop {
      spirv.Branch ^header(%x : i32)
    ^header(%index: i32):
      %0 = spirv.FunctionCall @two_blocks(%index) : (i32) -> i32
      %again = spirv.SLessThan %0, %x : i32
      spirv.BranchConditional %again, ^continue, ^merge
    ^continue:
      %1 = spirv.FunctionCall @search(%0) : (i32) -> i32
      spirv.Branch ^header(%1 : i32)
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }

  // CHECK-LABEL: @call_in_a_loop_of_one_block
  // CHECK-NOT: spirv.FunctionCall
  spirv.func @call_in_a_loop_of_one_block(%x: i32) "None" {
    spirv.mlir.loop continue(^header) {
      spirv.Branch ^header(%x : i32)
    ^header(%index: i32):
      %0 = spirv.FunctionCall @search(%index) : (i32) -> i32
      %again = spirv.SLessThan %0, %x : i32
      spirv.BranchConditional %again, ^header(%0 : i32), ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}

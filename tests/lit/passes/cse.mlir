// RUN: sprig-opt %s --split-input-file --cse | FileCheck %s

// CHECK-LABEL: @order_matters_unless_the_op_commutes
// CHECK: %[[SUM:.+]] = spirv.IAdd
// CHECK: %[[A:.+]] = spirv.ISub
// CHECK: %[[B:.+]] = spirv.ISub
// CHECK: return %[[SUM]], %[[SUM]], %[[A]], %[[B]]
func.func @order_matters_unless_the_op_commutes(%x: i32, %y: i32) -> (i32, i32, i32, i32) {
  %0 = spirv.IAdd %x, %y : i32
  %1 = spirv.IAdd %y, %x : i32
  %2 = spirv.ISub %x, %y : i32
  %3 = spirv.ISub %y, %x : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// -----

// CHECK-LABEL: @decorations_tell_ops_apart
// CHECK-COUNT-2: spirv.FMul
func.func @decorations_tell_ops_apart(%x: f32) -> (f32, f32) {
  %0 = spirv.FMul %x, %x {relaxed_precision} : f32
  %1 = spirv.FMul %x, %x : f32
  return %0, %1 : f32, f32
}

// -----

// CHECK-LABEL: @loads_and_group_ops_are_not_shared
// CHECK-COUNT-2: spirv.Load
// CHECK-COUNT-2: spirv.GroupIAdd
func.func @loads_and_group_ops_are_not_shared(%p: !spirv.ptr<i32, Workgroup>) -> (i32, i32, i32) {
  %0 = spirv.Load "Workgroup" %p : i32
  %1 = spirv.Load "Workgroup" %p : i32
  %2 = spirv.GroupIAdd <Workgroup> <Reduce> %0 : i32
  %3 = spirv.GroupIAdd <Workgroup> <Reduce> %0 : i32
  return %1, %2, %3 : i32, i32, i32
}

// -----

// The loop's header dominates the return, but MLIR could not read a use from outside the loop.
// CHECK-LABEL: @values_stay_in_their_region
// CHECK: %[[OUTER:.+]] = spirv.IAdd
// CHECK: spirv.mlir.loop
// CHECK: spirv.IMul %[[OUTER]], %[[OUTER]]
// CHECK: spirv.mlir.merge
// CHECK: spirv.IMul %[[OUTER]], %[[OUTER]]
func.func @values_stay_in_their_region(%x: i32) -> i32 {
  %0 = spirv.IAdd %x, %x : i32
  spirv.mlir.loop {
    spirv.Branch ^header
  ^header:
    %1 = spirv.IAdd %x, %x : i32
    %2 = spirv.IMul %1, %1 : i32
    %3 = spirv.ULessThan %2, %x : i32
    spirv.BranchConditional %3, ^continue, ^merge
  ^continue:
    spirv.Branch ^header
  ^merge:
    spirv.mlir.merge
  }
  %4 = spirv.IMul %0, %0 : i32
  return %4 : i32
}

// -----

// CHECK-LABEL: @neither_arm_dominates_the_other
// CHECK-COUNT-2: spirv.IAdd
func.func @neither_arm_dominates_the_other(%c: i1, %x: i32) -> i32 {
  spirv.BranchConditional %c, ^left, ^right
^left:
  %0 = spirv.IAdd %x, %x : i32
  return %0 : i32
^right:
  %1 = spirv.IAdd %x, %x : i32
  return %1 : i32
}

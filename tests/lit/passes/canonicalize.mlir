// RUN: sprig-opt %s --split-input-file --canonicalize | FileCheck %s

// CHECK-LABEL: @sum_comes_before_carry
// CHECK: %[[ZERO:.+]] = spirv.Constant 0
// CHECK: spirv.CompositeConstruct %arg0, %[[ZERO]]
func.func @sum_comes_before_carry(%x: i32) -> !spirv.struct<(i32, i32)> {
  %zero = spirv.Constant 0 : i32
  %pair = spirv.IAddCarry %zero, %x : !spirv.struct<(i32, i32)>
  return %pair : !spirv.struct<(i32, i32)>
}

// -----

// CHECK-LABEL: @remainders_chain_only_if_the_second_divides_the_first
// CHECK-DAG: %[[THREE:.+]] = spirv.Constant 3 :
// CHECK-DAG: %[[SIX:.+]] = spirv.Constant 6 :
// CHECK: %[[INNER:.+]] = spirv.UMod %arg0, %[[SIX]]
// CHECK: spirv.UMod %arg0, %[[THREE]]
// CHECK: spirv.UMod %[[INNER]],
func.func @remainders_chain_only_if_the_second_divides_the_first(%x: i32) -> (i32, i32) {
  %three = spirv.Constant 3 : i32
  %six = spirv.Constant 6 : i32
  %twelve = spirv.Constant 12 : i32
  %inner = spirv.UMod %x, %six : i32
  %divides = spirv.UMod %inner, %three : i32
  %exceeds = spirv.UMod %inner, %twelve : i32
  return %divides, %exceeds : i32, i32
}

// -----

// Each would be wrong for a NaN, an infinity or a negative zero.
// CHECK-LABEL: @float_identities_are_not_assumed
// CHECK: spirv.FAdd
// CHECK: spirv.FMul
// CHECK: spirv.FSub
// CHECK: spirv.FOrdEqual
func.func @float_identities_are_not_assumed(%x: f32) -> (f32, f32, f32, i1) {
  %zero = spirv.Constant 0.0 : f32
  %sum = spirv.FAdd %x, %zero : f32
  %product = spirv.FMul %x, %zero : f32
  %difference = spirv.FSub %x, %x : f32
  %same = spirv.FOrdEqual %x, %x : f32
  return %sum, %product, %difference, %same : f32, f32, f32, i1
}

// -----

// CHECK-LABEL: @chosen_floats_keep_their_bits
// CHECK-NEXT: spirv.Constant dense<[0x7FC00123, -0.000000e+00, 0xFF800000]>
func.func @chosen_floats_keep_their_bits() -> vector<3xf32> {
  %mask = spirv.Constant dense<[true, false, false]> : vector<3xi1>
  %left = spirv.Constant dense<[0x7FC00123, 0.0, 1.0]> : vector<3xf32>
  %right = spirv.Constant dense<[1.0, -0.0, 0xFF800000]> : vector<3xf32>
  %chosen = spirv.Select %mask, %left, %right : vector<3xi1>, vector<3xf32>
  return %chosen : vector<3xf32>
}

// -----

// CHECK-LABEL: @one_undefined_lane_keeps_the_op
// CHECK: spirv.UDiv
func.func @one_undefined_lane_keeps_the_op() -> vector<2xi32> {
  %left = spirv.Constant dense<8> : vector<2xi32>
  %right = spirv.Constant dense<[2, 0]> : vector<2xi32>
  %quotient = spirv.UDiv %left, %right : vector<2xi32>
  return %quotient : vector<2xi32>
}

// -----

// CHECK-LABEL: @operand_of_another_signedness_cannot_be_the_result
// CHECK: spirv.IAdd
func.func @operand_of_another_signedness_cannot_be_the_result(%x: si32) -> i32 {
  %zero = spirv.Constant 0 : i32
  %sum = spirv.IAdd(%x, %zero) : (si32, i32) -> i32
  return %sum : i32
}

// -----

// CHECK-LABEL: @non_uniform_survives
// CHECK: spirv.IAdd {{.*}}non_uniform
func.func @non_uniform_survives(%x: i32) -> i32 {
  %zero = spirv.Constant 0 : i32
  %index = spirv.IAdd %x, %zero {non_uniform} : i32
  return %index : i32
}

// -----

// CHECK-LABEL: @extraction_stops_at_an_overlapping_insertion
// CHECK: %[[LAST:.+]] = spirv.CompositeInsert %arg2
// CHECK: %[[PART:.+]] = spirv.CompositeExtract %[[LAST]][0 : i32, 1 : i32]
// CHECK: return %[[PART]]
func.func @extraction_stops_at_an_overlapping_insertion(
    %all: !spirv.array<2 x vector<2xf32>>, %lane: f32, %row: vector<2xf32>) -> f32 {
  %a = spirv.CompositeInsert %lane, %all[0 : i32, 1 : i32] : f32 into !spirv.array<2 x vector<2xf32>>
  %b = spirv.CompositeInsert %row, %a[0 : i32] : vector<2xf32> into !spirv.array<2 x vector<2xf32>>
  %part = spirv.CompositeExtract %b[0 : i32, 1 : i32] : !spirv.array<2 x vector<2xf32>>
  return %part : f32
}

// -----

// CHECK-LABEL: @extraction_from_a_flat_tensor
// CHECK-NEXT: spirv.Constant 5 : i32
func.func @extraction_from_a_flat_tensor() -> i32 {
  %table = spirv.Constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32> : !spirv.array<2 x !spirv.array<3 x i32>>
  %part = spirv.CompositeExtract %table[1 : i32, 1 : i32] : !spirv.array<2 x !spirv.array<3 x i32>>
  return %part : i32
}

// -----

// CHECK-LABEL: @pointers_are_not_cast_across_storage_classes
// CHECK-COUNT-2: spirv.Bitcast
func.func @pointers_are_not_cast_across_storage_classes(%p: !spirv.ptr<i32, Workgroup>)
    -> !spirv.ptr<i32, CrossWorkgroup> {
  %address = spirv.Bitcast %p : !spirv.ptr<i32, Workgroup> to i64
  %q = spirv.Bitcast %address : i64 to !spirv.ptr<i32, CrossWorkgroup>
  return %q : !spirv.ptr<i32, CrossWorkgroup>
}

// -----

// CHECK-LABEL: @dead_cycle_and_unreachable_block_go
// CHECK-NOT: spirv.IAdd
// CHECK-NOT: spirv.Kill
// CHECK: ^bb1:
// CHECK-NEXT: spirv.BranchConditional %arg1, ^bb2, ^bb3
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: spirv.Branch ^bb1{{$}}
func.func @dead_cycle_and_unreachable_block_go(%x: i32, %again: i1) {
  spirv.mlir.loop {
    spirv.Branch ^header(%x : i32)
  ^header(%sum: i32):
    spirv.BranchConditional %again, ^continue, ^merge
  ^nowhere:
    spirv.Kill
  ^continue:
    %next = spirv.IAdd %sum, %x : i32
    spirv.Branch ^header(%next : i32)
  ^merge:
    spirv.mlir.merge
  }
  return
}

// -----

// CHECK-LABEL: @nested_empty_selections_go
// CHECK-NEXT: return
func.func @nested_empty_selections_go(%a: i1) {
  spirv.mlir.selection {
    spirv.BranchConditional %a, ^then, ^merge
  ^then:
    %b = spirv.LogicalNot %a : i1
    spirv.mlir.selection {
      spirv.BranchConditional %b, ^inner, ^end
    ^inner:
      spirv.Branch ^end
    ^end:
      spirv.mlir.merge
    }
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  return
}

// -----

// Before version 1.4, one bool cannot choose between vectors.
// CHECK-LABEL: @select_needs_the_version
// CHECK-NOT: spirv.Select
// CHECK: spirv.mlir.selection
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.func @select_needs_the_version(%c: i1, %p: !spirv.ptr<vector<2xf32>, Function>,
                                       %a: vector<2xf32>, %b: vector<2xf32>) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^then, ^else
    ^then:
      spirv.Store "Function" %p, %a : vector<2xf32>
      spirv.Branch ^merge
    ^else:
      spirv.Store "Function" %p, %b : vector<2xf32>
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}

// -----

// CHECK-LABEL: @specialization_is_not_anticipated
// CHECK: spirv.mlir.referenceof @scale
// CHECK: spirv.IMul
spirv.module Logical GLSL450 {
  spirv.SpecConstant @scale spec_id(0) = 1 : i32
  spirv.func @specialization_is_not_anticipated(%x: i32) -> i32 "None" {
    %scale = spirv.mlir.referenceof @scale : i32
    %product = spirv.IMul %x, %scale : i32
    spirv.ReturnValue %product : i32
  }
}

// The printer caches the text of ops. These lines look like earlier ones, and are not.
//
// RUN: sprig-opt %s --split-input-file --verify-diagnostics --mlir-print-debuginfo \
// RUN:   --mlir-print-local-scope -o %t
// RUN: FileCheck %s --input-file %t

// CHECK-LABEL: @operands
func.func @operands(%a: i32, %b: i32, %c: si32, %flag: i1) {
  // CHECK-NEXT: ISub %arg0, %arg0 : i32
  // CHECK-NEXT: ISub %arg0, %arg1 : i32
  // CHECK-NEXT: ISub %arg1, %arg0 : i32
  // CHECK-NEXT: ISub %arg1, %arg1 : i32
  %0 = spirv.ISub %a, %a : i32
  %1 = spirv.ISub %a, %b : i32
  %2 = spirv.ISub %b, %a : i32
  %3 = spirv.ISub %b, %b : i32
  // CHECK-NEXT: Insert %arg0, %arg1, %arg0, %arg0 :
  // CHECK-NEXT: Insert %0, %1, %2, %2 :
  // CHECK-NEXT: Insert %0, %1, %2, %3 :
  // CHECK-NEXT: Insert %3, %2, %1, %0 :
  %4 = spirv.BitFieldInsert %a, %b, %a, %a : i32, i32, i32
  %5 = spirv.BitFieldInsert %0, %1, %2, %2 : i32, i32, i32
  %6 = spirv.BitFieldInsert %0, %1, %2, %3 : i32, i32, i32
  %7 = spirv.BitFieldInsert %3, %2, %1, %0 : i32, i32, i32
  // The text has these two in the other order.
  // CHECK-NEXT: CompositeConstruct %arg0, %arg1
  // CHECK-NEXT: CompositeInsert %arg0, %8[0
  // CHECK-NEXT: CompositeInsert %arg1, %9[0
  %8 = spirv.CompositeConstruct %a, %b : (i32, i32) -> vector<2xi32>
  %9 = spirv.CompositeInsert %a, %8[0 : i32] : i32 into vector<2xi32>
  %10 = spirv.CompositeInsert %b, %9[0 : i32] : i32 into vector<2xi32>
  return
}

// CHECK-LABEL: @names_that_are_text
func.func @names_that_are_text(%a: i32, %b: i32) {
  // CHECK-NEXT: Not %arg0 : i32 {note = "%a"}
  // CHECK-NEXT: Not %arg1 : i32 {note = "%b"}
  // CHECK-NEXT: Not %arg0 : i32 {note = "%b"}
  // CHECK-NEXT: Not %arg1 : i32 {note = "%a"}
  // CHECK-NEXT: Not %arg0 : i32 {note = "@operands"}
  // CHECK-NEXT: Not %arg1 :
  // CHECK-NEXT: Not %arg0 :
  %0 = spirv.Not %a : i32 {note = "%a"}
  %1 = spirv.Not %b : i32 {note = "%b"}
  %2 = spirv.Not %a : i32 {note = "%b"}
  %3 = spirv.Not %b : i32 {note = "%a"}
  %4 = spirv.Not %a : i32 {note = "@operands"}
  %5 = spirv.Not %b : i32 // %a
  %6 = spirv.Not %a : i32 // %b
  return
}

// CHECK-LABEL: @locations_are_no_part_of_a_line
func.func @locations_are_no_part_of_a_line(%a: i32) {
  // CHECK-NEXT: BitReverse %arg0 : i32 loc("one")
  // CHECK-NEXT: BitReverse %arg0 : i32 loc("one")
  // CHECK-NEXT: BitReverse %arg0 : i32 loc("one"("f":1:2))
  // CHECK-NEXT: BitReverse %arg0 : i32 loc("{{.*}}repeats.mlir":[[@LINE+8]]:8)
  // CHECK-NEXT: BitReverse %arg0 : i32 loc("{{.*}}repeats.mlir":[[@LINE+8]]:8)
  // CHECK-NEXT: BitReverse %arg0 : i32 loc("{{.*}}repeats.mlir":[[@LINE+8]]:8)
  // CHECK-NEXT: BitReverse %arg0 : i32 {x.y = loc("first")} loc("one")
  // CHECK-NEXT: BitReverse %arg0 : i32 {x.y = loc("second")} loc("one")
  %0 = spirv.BitReverse %a : i32 loc("one")
  %1 = spirv.BitReverse %a : i32 loc("one")
  %2 = spirv.BitReverse %a : i32 loc("one"("f":1:2))
  %3 = spirv.BitReverse %a : i32 // lo
  %4 = spirv.BitReverse %a : i32 // loc("comment")
  %5 = spirv.BitReverse %a : i32 // loc("comment")
  %6 = spirv.BitReverse %a : i32 {x.y = loc("first")} loc("one")
  %7 = spirv.BitReverse %a : i32 {x.y = loc("second")} loc("one")
  return
}

// CHECK-LABEL: @member_lists
func.func @member_lists() {
  // CHECK-NEXT: <(f32 [0, NonWritable, NonReadable], a: f32 [0, NonWritable, NonReadable])>
  // CHECK-NEXT: <Kept, (f32 [0, NonReadable, NonWritable], f32 [0, NonReadable, NonWritable])>
  // CHECK-NEXT: <(f32 [UserSemantic="]a"], f32 [UserSemantic="]b"])>
  %0 = spirv.Undef : !spirv.struct<(f32 [0, NonReadable, NonWritable], a: f32 [0, NonReadable, NonWritable])>
  %1 = spirv.Undef : !spirv.struct<Kept, (f32 [0, NonReadable, NonWritable], f32 [0, NonReadable, NonWritable])>
  %2 = spirv.Undef : !spirv.struct<(f32 [UserSemantic="]a"], f32 [UserSemantic="]b"])>
  return
}

// CHECK-LABEL: @lines_that_go_on
func.func @lines_that_go_on(%a: i32, %p: !spirv.ptr<i32, Function>) {
  // CHECK-NEXT: Not %arg0 : i32 loc("{{.*}}repeats.mlir":[[@LINE+6]]:8)
  // CHECK-NEXT: Not %arg0 : i32 loc("{{.*}}repeats.mlir":[[@LINE+6]]:10)
  // CHECK-NEXT: Not %arg0 : i32 loc("below")
  // CHECK-NEXT: Not %arg0 : i32 loc("late")
  // CHECK-NEXT: Not %arg0 : i32 loc("late")
  // CHECK-COUNT-4: SNegate
  %0 = spirv.Not %a : i32
  %1   = spirv.Not %a : i32
  %2 = spirv.Not %a : i32
    loc("below")
  %3 = spirv.Not %a : i32 loc(#late)
  %4 = spirv.Not %a : i32 loc(#late)
  %5 = spirv.SNegate %a : i32 %6 = spirv.SNegate %a : i32
  %7 = spirv.SNegate %a : i32 %8 = spirv.SNegate %a : i32
  // CHECK: spirv.mlir.merge loc
  // CHECK: spirv.mlir.merge %arg0 : i32
  spirv.mlir.selection {
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  %9 = spirv.mlir.selection -> i32 {
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
      %a : i32
  }
  return
}
#late = loc("late")

// -----

// CHECK-LABEL: @first
spirv.module @first Logical GLSL450 {
  spirv.GlobalVariable @x : !spirv.ptr<i32, Private>
  spirv.GlobalVariable @y : !spirv.ptr<i32, Private>
  spirv.func @f() "None" {
    // CHECK: addressof @x
    // CHECK: addressof @y
    %0 = spirv.mlir.addressof @x : !spirv.ptr<i32, Private>
    %1 = spirv.mlir.addressof @y : !spirv.ptr<i32, Private>
    spirv.Return
  }
  spirv.func @g() "None" {
    spirv.Return
  }
  // An entry point is named after its function, unless it says otherwise.
  // CHECK: EntryPoint "GLCompute" @f loc
  // CHECK: EntryPoint "GLCompute" @g loc
  // CHECK: EntryPoint "Vertex" @f loc
  // CHECK: EntryPoint "Vertex" @g loc
  spirv.EntryPoint "GLCompute" @f
  spirv.EntryPoint "GLCompute" @g
  "spirv.EntryPoint"() <{execution_model = #spirv.execution_model<Vertex>, fn = @f, interface = []}> : () -> ()
  "spirv.EntryPoint"() <{execution_model = #spirv.execution_model<Vertex>, fn = @g, interface = []}> : () -> ()
  spirv.ExecutionMode @g "LocalSize", 1, 1, 1
}

// -----

spirv.module @first Logical GLSL450 {
  spirv.GlobalVariable @x : !spirv.ptr<i32, Private>
  spirv.func @f() "None" {
    %0 = spirv.mlir.addressof @x : !spirv.ptr<i32, Private>
    spirv.Return
  }
}
spirv.module @second Logical GLSL450 {
  spirv.func @f() "None" {
    // expected-error @+1 {{@x}}
    %0 = spirv.mlir.addressof @x : !spirv.ptr<i32, Private>
    spirv.Return
  }
}

// -----

func.func @another_type(%a: i32, %x: f32) {
  %0 = spirv.Not %a : i32
  // expected-error @+1 {{'f32'}}
  %1 = spirv.Not %x : i32
  return
}

// -----

func.func @another_class(%p: !spirv.ptr<f32, Function>, %q: !spirv.ptr<f32, Private>) {
  %0 = spirv.Load "Function" %p : f32
  // expected-error @+1 {{Private}}
  %1 = spirv.Load "Function" %q : f32
  return
}

// -----

// In the older spelling, the result's type follows from the values of the indices.
// CHECK-LABEL: @chained
!pair = !spv.ptr<!spv.struct<(i32, f32)>, Function>
func.func @chained(%p: !pair) {
  %first = spv.Constant 0 : i32
  %second = spv.Constant 1 : i32
  %0 = spv.AccessChain %p[%first] : !pair, i32
  %1 = spv.AccessChain %p[%second] : !pair, i32
  // CHECK: Load "Function" %0 : i32
  // CHECK: Load "Function" %1 : f32
  %2 = spv.Load "Function" %0 : i32
  %3 = spv.Load "Function" %1 : f32
  return
}

// -----

// A name alone is the struct that encloses it, so what it stands for is not remembered.
// CHECK-LABEL: @recursive
// CHECK-SAME: !spirv.struct<Node, (!spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer>)>
// CHECK-SAME: !spirv.ptr<!spirv.struct<Node, (!spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer>)>, PhysicalStorageBuffer>
func.func private @recursive(
  !spirv.struct<Node, (!spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer>)>,
  !spirv.ptr<!spirv.struct<Node, (!spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer>)>, PhysicalStorageBuffer>)

// -----

// Blocks need not come in the order of control, so a use may be above the construct that it needs.
// CHECK-LABEL: @use_above_construct
func.func @use_above_construct(%a: i32) -> i32 {
  spirv.Branch ^construct
^use:
  // CHECK: ReturnValue %[[INNER:[0-9]+]]
  spirv.ReturnValue %inner : i32
^construct:
  spirv.mlir.selection {
    // CHECK: %[[INNER]] = spirv.Not %arg0
    %inner = spirv.Not %a : i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  spirv.Branch ^use
}

// -----

// Once a name alone has been used for a struct, its earlier spelling means that one struct.
// CHECK-LABEL: @named_later
// CHECK-COUNT-3: !spirv.struct<Late, (i32)>
func.func private @named_later(!spirv.array<2 x !spirv.struct<Late, (i32)>>,
                               !spirv.ptr<!spirv.struct<Late>, Function>,
                               !spirv.array<3 x !spirv.struct<Late, (i32)>>)

// -----

// Sibling regions reuse names, unless one uses a value of another.
// CHECK-LABEL: @use_in_spec_operation
func.func @use_in_spec_operation() {
  spirv.mlir.selection {
    %seven = spirv.Constant 7 : i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  spirv.mlir.selection {
    %nine = spirv.Constant 9 : i32
    // CHECK: "spirv.IAdd"(%cst7_i32, %cst9_i32)
    %sum = spirv.SpecConstantOperation wraps "spirv.IAdd"(%seven, %nine) : (i32, i32) -> i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  return
}

// CHECK-LABEL: @use_in_foreign_region
func.func @use_in_foreign_region() {
  "other.region"() ({
    %first = spirv.Undef : i32
  }) : () -> ()
  "other.region"() ({
    %second = spirv.Undef : i32
    // CHECK: %2 = spirv.IAdd %0, %1
    %sum = spirv.IAdd %first, %second : i32
  }) : () -> ()
  return
}

// -----

// CHECK-LABEL: @branches
func.func @branches(%flag: i1, %a: i32, %b: i32, %v: vector<2xi32>) {
  // The text has the vector second, which one name used twice must not hide.
  // CHECK-NEXT: VectorInsertDynamic %arg1, %arg3[%arg1]
  // CHECK-NEXT: VectorInsertDynamic %arg1, %arg3[%arg2]
  %0 = spirv.VectorInsertDynamic %a, %v[%a] : vector<2xi32>, i32
  %1 = spirv.VectorInsertDynamic %a, %v[%b] : vector<2xi32>, i32
  // CHECK-NEXT: BranchConditional %arg0, ^bb1(%arg1 : i32), ^bb2
  spirv.BranchConditional %flag, ^one(%a : i32), ^two
^one(%c: i32):
  // CHECK: BranchConditional %arg0, ^bb2, ^bb3(%arg2 : i32)
  spirv.BranchConditional %flag, ^two, ^three(%b : i32)
^two:
  // CHECK: BranchConditional %arg0, ^bb3(%arg2 : i32), ^bb4
  spirv.BranchConditional %flag, ^three(%b : i32), ^four
^three(%d: i32):
  // CHECK: Branch ^bb4
  spirv.Branch ^four
^four:
  spirv.Return
}

// -----

// The parser caches types by their text. These only start like an earlier one.
!word = i32
!word-1 = f32
func.func @longer_alias(%a: !word) { // expected-note {{defined here}}
  %0 = spirv.IAdd %a, %a : !word
  %1 = spirv.IAdd %a, %a : !word-1 // expected-error {{has type 'i32', but is used as 'f32'}}
  return
}

// -----

func.func @wider(%a: i1) { // expected-note {{defined here}}
  %0 = spirv.LogicalNot %a : i1
  %1 = spirv.LogicalNot %a : i16 // expected-error {{has type 'i1', but is used as 'i16'}}
  return
}

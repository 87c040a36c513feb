// RUN: sprig-opt %s --split-input-file --verify-diagnostics

func.func @break_from_a_selection_and_use_a_value_outside_its_loop(%stop: i1) -> i32 {
  spirv.mlir.loop {
    spirv.Branch ^header
  ^header:
    %one = spirv.Constant 1 : i32
    spirv.Branch ^body
  ^body:
    spirv.mlir.selection {
      spirv.BranchConditional %stop, ^leave, ^stay
    ^leave:
      spirv.Branch ^done
    ^stay:
      spirv.mlir.merge
    }
    spirv.Branch ^continue
  ^continue:
    spirv.Branch ^header
  ^done:
    spirv.mlir.merge
  }
  spirv.ReturnValue %one : i32
}

func.func @unreachable_blocks_use_any_value(%condition: i1) -> i32 {
  spirv.BranchConditional %condition, ^defines, ^other
^defines:
  %one = spirv.Constant 1 : i32
  spirv.Unreachable
^other:
  spirv.Unreachable
^dead:
  spirv.ReturnValue %one : i32
}

// -----

func.func @value_from_one_arm(%condition: i1) -> i32 {
  spirv.mlir.selection {
    spirv.BranchConditional %condition, ^then, ^merge
  ^then:
    %one = spirv.Constant 1 : i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  // expected-error @+1 {{not defined on every path}}
  spirv.ReturnValue %one : i32
}

// -----

func.func @value_that_a_jump_out_of_a_selection_skips(%condition: i1) -> i32 {
  spirv.mlir.selection {
    spirv.BranchConditional %condition, ^exit, ^merge
  ^merge:
    spirv.mlir.merge
  }
  %one = spirv.Constant 1 : i32
  spirv.Branch ^exit
^exit:
  // expected-error @+1 {{not defined on every path}}
  spirv.ReturnValue %one : i32
}

// -----

func.func @value_uses_itself() {
  // expected-error @+1 {{not defined on every path}}
  %sum = spirv.IAdd %sum, %sum : i32
  return
}

// -----

func.func @a_second_op_with_other_types_is_checked_again(%i: i32, %l: i64) {
  %good = spirv.IAdd(%i, %i) : (i32, i32) -> i32
  // expected-error @+1 {{must have the width of the result}}
  %bad = spirv.IAdd(%i, %l) : (i32, i64) -> i32
  return
}

// -----

func.func @argument_count(%i: i32) {
  // expected-error @+1 {{passes 1 value to a block that takes 2}}
  spirv.Branch ^next(%i : i32)
^next(%a: i32, %b: i32):
  return
}

// -----

func.func @argument_type(%i: i32) {
  // expected-error @+1 {{operand #0 must be 'f32', but is 'i32'}}
  spirv.Branch ^next(%i : i32)
^next(%a: f32):
  return
}

// -----

func.func @nothing_follows_a_terminator() {
  // expected-error @+1 {{must be the last op of its block}}
  spirv.Kill
  return
}

// -----

func.func @block_ends_in_a_terminator() {
  // expected-error @+1 {{is no terminator}}
  spirv.EmitVertex
}

// -----

func.func @merge_yields_the_results(%condition: i1) {
  %value = spirv.mlir.selection -> i32 {
    spirv.BranchConditional %condition, ^merge, ^merge
  ^merge:
    // expected-error @+1 {{passes 0 values to an op that yields 1}}
    spirv.mlir.merge
  }
  return
}

// -----

func.func @loop_has_a_back_edge() {
  // expected-error @+1 {{needs a continue block}}
  spirv.mlir.loop {
    spirv.Branch ^header
  ^header:
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  return
}

// -----

func.func @flat_merge_stands_before_its_branch() {
  // expected-error @+1 {{right before a conditional branch or a switch}}
  spirv.SelectionMerge(^merge, <None>)
  spirv.Branch ^merge
^merge:
  return
}

// -----

func.func @return_has_the_result(%f: f32) -> i32 {
  // expected-error @+1 {{operand #0 must be 'i32', but is 'f32'}}
  spirv.ReturnValue %f : f32
}

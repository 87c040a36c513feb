// Adds the odd numbers below a limit.
spirv.module Logical GLSL450 {
  spirv.func @sum(%limit: i32) -> i32 "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %total = spirv.mlir.loop -> i32 {
      spirv.Branch ^header(%zero, %zero : i32, i32)
    ^header(%i: i32, %sum: i32):
      %goes_on = spirv.ULessThan %i, %limit : i32
      spirv.BranchConditional %goes_on, ^body, ^merge
    ^body:
      %low_bit = spirv.BitwiseAnd %i, %one : i32
      %is_even = spirv.IEqual %low_bit, %zero : i32
      spirv.mlir.selection {
        spirv.BranchConditional %is_even, ^skip, ^add
      ^skip:
        spirv.Branch ^continue(%sum : i32)
      ^add:
        spirv.mlir.merge
      }
      %more = spirv.IAdd %sum, %i : i32
      spirv.Branch ^continue(%more : i32)
    ^continue(%next_sum: i32):
      %next = spirv.IAdd %i, %one : i32
      spirv.Branch ^header(%next, %next_sum : i32, i32)
    ^merge:
      spirv.mlir.merge %sum : i32
    }
    spirv.ReturnValue %total : i32
  }
}

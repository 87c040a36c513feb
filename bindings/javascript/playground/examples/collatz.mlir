// Replaces each number by the steps that its Collatz sequence takes to reach 1.
!numbers = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @numbers bind(0, 0) : !numbers
  spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>

  spirv.func @next(%n: i32) -> i32 "None" {
    %one = spirv.Constant 1 : i32
    %two = spirv.Constant 2 : i32
    %three = spirv.IAdd %one, %two : i32
    %rest = spirv.UMod %n, %two : i32
    %is_odd = spirv.IEqual %rest, %one : i32
    %triple = spirv.IMul %n, %three : i32
    %up = spirv.IAdd %triple, %one : i32
    %down = spirv.UDiv %n, %two : i32
    %next = spirv.Select %is_odd, %up, %down : i1, i32
    spirv.ReturnValue %next : i32
  }

  spirv.func @main() "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %id = spirv.mlir.addressof @id : !spirv.ptr<vector<3xi32>, Input>
    %ids = spirv.Load "Input" %id : vector<3xi32>
    %index = spirv.CompositeExtract %ids[0 : i32] : vector<3xi32>
    %numbers = spirv.mlir.addressof @numbers : !numbers
    %slot = spirv.AccessChain %numbers[%zero, %index] : !numbers, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    %first = spirv.Load "StorageBuffer" %slot : i32
    %total = spirv.mlir.loop -> i32 {
      spirv.Branch ^header(%first, %zero : i32, i32)
    ^header(%n: i32, %steps: i32):
      %goes_on = spirv.UGreaterThan %n, %one : i32
      spirv.BranchConditional %goes_on, ^body, ^merge
    ^body:
      %next = spirv.FunctionCall @next(%n) : (i32) -> i32
      %more = spirv.IAdd %steps, %one : i32
      spirv.Branch ^header(%next, %more : i32, i32)
    ^merge:
      spirv.mlir.merge %steps : i32
    }
    spirv.Store "StorageBuffer" %slot, %total : i32
    spirv.Return
  }

  spirv.EntryPoint "GLCompute" @main, @id
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

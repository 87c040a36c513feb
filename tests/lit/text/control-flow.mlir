// RUN: %reprint --binary %like-mlir

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader], []> {
  spirv.func @selection(%c: i1, %m: i32, %n: i32) -> i32 "Inline|Pure" {
    %r = spirv.mlir.selection control(DontFlatten) -> i32 {
      spirv.BranchConditional %c [5, 10], ^then, ^merge(%n : i32)
    ^then:
      spirv.Branch ^merge(%m : i32)
    ^merge(%x: i32):
      spirv.mlir.merge %x : i32
    }
    spirv.ReturnValue %r : i32
  }
  spirv.func @loop(%c: i1, %n: i32) "None" {
    spirv.mlir.loop control(Unroll) {
      spirv.Branch ^header(%n : i32)
    ^header(%i: i32):
      spirv.BranchConditional %c, ^body, ^merge
    ^body:
      %next = spirv.FunctionCall @selection(%c, %i, %n) : (i1, i32, i32) -> i32
      spirv.Branch ^latch
    ^latch:
      spirv.Branch ^header(%next : i32)
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.func @switch(%n: i32) "None" {
    spirv.mlir.selection {
      spirv.Switch %n : i32, [
        default: ^merge,
        7: ^seven(%n : i32)
      ]
    ^seven(%x: i32):
      spirv.Kill
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}

// A block keeps its name and decorations, and what those need is deduced.
// RUN: sprig as %s -o - | sprig dis - | FileCheck %s

// CHECK: #spirv.vce<v1.4,
// CHECK: ^bb1(%0: i32) {user_semantic = "A"} loc("then"):
spirv.module Logical GLSL450 {
  spirv.func @f(%a: i32) "None" {
    spirv.Branch ^bb1(%a : i32)
  ^bb1(%x: i32) {user_semantic = "A"} loc("then"):
    spirv.Return
  }
}

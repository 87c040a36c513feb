// Passes the op rules. It breaks a module rule: a 64-bit float needs its capability.
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @twice(%x: f64) -> f64 "None" {
    %sum = spirv.FAdd %x, %x : f64
    spirv.ReturnValue %sum : f64
  }
}

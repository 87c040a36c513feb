// RUN: sprig-opt %s --split-input-file --verify-diagnostics --spirv-lower-abi-attrs

// expected-error @+1 {{needs a 'requires' or a 'spirv.target_env'}}
spirv.module Logical GLSL450 {
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{on only some parameters}}
  spirv.func @main(%a: i32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), Uniform>}, %b: i32) "None"
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.Return
  }
}

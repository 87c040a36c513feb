// RUN: sprig info %s | FileCheck %s

// Both capabilities imply Matrix, and the module has Shader anyway.
// CHECK: Capabilities
// CHECK: SampledImageArrayNonUniformIndexing
// CHECK-NOT: matrix
spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader, SampledImageArrayNonUniformIndexing], []> {
  spirv.EntryPoint "Vertex" @main
  spirv.GlobalVariable @turn : !spirv.ptr<!spirv.matrix<2 x vector<2xf32>>, Private>
  spirv.func @main() "None" {
    spirv.Return
  }
}

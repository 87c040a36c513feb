// An extension goes with the debug information, unless something else needs it.
// RUN: sprig as %s --module=only_debug -o %t.spv
// RUN: sprig dis --strip-debug %t.spv | FileCheck %s --check-prefix=GONE
// RUN: sprig opt --strip-debug %t.spv --emit=text | FileCheck %s --check-prefix=GONE
// RUN: sprig as --strip-debug %s --module=only_debug | sprig dis - | FileCheck %s --check-prefix=GONE
// RUN: sprig as --strip-debug %s --module=prints | sprig dis - | FileCheck %s --check-prefix=KEPT

// GONE: [Shader, Linkage], []>
spirv.module @only_debug Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], [SPV_KHR_non_semantic_info]> {
  @none = spirv.ExtInst(import "NonSemantic.Shader.DebugInfo.100", 0)
}

// KEPT: [SPV_KHR_non_semantic_info]>
spirv.module @prints Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], [SPV_KHR_non_semantic_info]> {
  spirv.func @f() "None" {
    spirv.ExtInst(import "NonSemantic.Mine", 1)
    spirv.Return
  }
}

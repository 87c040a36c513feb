spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage], []> {
  @none = spirv.Shader.DebugInfoNone()
  @source = spirv.Shader.DebugSource("two-lines.comp", "void main() {\0A}\0A")
  spirv.func @main() "None" {
    spirv.Shader.DebugLine(@source, 2 : i32, 2 : i32, 1 : i32, 2 : i32)
    spirv.Return
  }
}

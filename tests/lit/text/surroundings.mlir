// The little of MLIR around the dialect, and the ops that a binary holds in another shape.
//
// RUN: %reprint %like-mlir

module @outer attributes {gpu.container_module} {
  gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>] {
  }
  func.func private @far(i32 {any.note}) -> (i32, f32)
  func.func @near(%n: i32) -> i32 {
    %0 = arith.constant 7 : i32
    %1:2 = call @far(%0) : (i32) -> (i32, f32)
    return %1#0 : i32
  }
  spirv.module @named Physical64 OpenCL attributes {any.note = "kept"} {
    spirv.func @wrapping(%p: !spirv.ptr<f32, Function>) "None" {
      %one = spirv.Constant 1 : i32
      %sum = spirv.SpecConstantOperation wraps "spirv.IAdd"(%one, %one) : (i32, i32) -> i32
      spirv.CopyMemory "Function" %p, "Function" %p ["Aligned", 4], ["Volatile"] : f32
      spirv.Return
    }
  }
}

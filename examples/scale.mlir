// Doubles each number in a buffer.
!numbers = !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>
!position = !spirv.ptr<vector<3xi32>, Input>

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @numbers bind(0, 0) : !numbers
  spirv.GlobalVariable @position built_in("GlobalInvocationId") : !position

  spirv.func @scale() "None" {
    %position = spirv.mlir.addressof @position : !position
    %xyz = spirv.Load "Input" %position : vector<3xi32>
    %x = spirv.CompositeExtract %xyz[0 : i32] : vector<3xi32>

    %numbers = spirv.mlir.addressof @numbers : !numbers
    %zero = spirv.Constant 0 : i32
    %slot = spirv.AccessChain %numbers[%zero, %x] : !numbers, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    %old = spirv.Load "StorageBuffer" %slot : f32
    %two = spirv.Constant 2.0 : f32
    %new = spirv.FMul %old, %two : f32
    spirv.Store "StorageBuffer" %slot, %new : f32
    spirv.Return
  }

  spirv.EntryPoint "GLCompute" @scale, @position
  spirv.ExecutionMode @scale "LocalSize", 1, 1, 1
}

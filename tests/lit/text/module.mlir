// RUN: %reprint --binary %like-mlir

!buffer = !spirv.ptr<!spirv.struct<Data, (!spirv.rtarray<f32, stride=4> [0]), Block>, StorageBuffer>
!ids = !spirv.ptr<vector<3xi32>, Input>
spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader], []> {
  spirv.SpecConstant @on = true
  spirv.SpecConstant @size spec_id(3) = 8 : i32
  spirv.SpecConstantComposite @pair (@size, @size) : vector<2xi32>
  spirv.EXT.SpecConstantCompositeReplicate @four (@size) : vector<4xi32>
  spirv.GlobalVariable @data bind(0, 1) {non_writable} : !buffer
  spirv.GlobalVariable @id built_in("GlobalInvocationId") : !ids
  spirv.GlobalVariable @count initializer(@size) : !spirv.ptr<i32, Private>
  spirv.func @far(i32) -> f32 "None" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "far", linkage_type = <Import>>}
  spirv.func @main() "None" {
    %0 = spirv.mlir.addressof @id : !ids
    %1 = spirv.mlir.referenceof @size : i32
    %2 = spirv.Undef : f32
    %3 = spirv.EXT.ConstantCompositeReplicate [1 : i32] : vector<2xi32>
    %4 = spirv.IAdd %3, %3 : vector<2xi32>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @id, @data
  spirv.ExecutionMode @main "LocalSize", 8, 4, 1
  spirv.ExecutionMode @main "ContractionOff"
}

// RUN: %reprint --binary %like-mlir

!v4 = vector<4xf32>
!m = !spirv.matrix<4 x !v4>
spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader], []> {
  spirv.func @numbers(%i: i32, %f: f32, %v: !v4, %m: !m, %bytes: vector<4xi8>) "None" {
    %0 = spirv.SNegate %i : i32
    %1 = spirv.FAdd %f, %f {no_contraction} : f32
    %2 = spirv.IAddCarry %i, %i : !spirv.struct<(i32, i32)>
    %3 = spirv.Dot %v, %v : !v4 -> f32
    %4 = spirv.SDot %i, %i, <PackedVectorFormat4x8Bit> : i32 -> i32
    %5 = spirv.UDot %bytes, %bytes : vector<4xi8> -> i32
    %6 = spirv.SDotAccSat %bytes, %bytes, %i : vector<4xi8> -> i32
    %7 = spirv.VectorTimesScalar %v, %f : (!v4, f32) -> !v4
    %8 = spirv.MatrixTimesScalar %m, %f : !m, f32
    %9 = spirv.MatrixTimesVector %m, %v : !m, !v4 -> !v4
    %10 = spirv.Transpose %m : !m -> !m
    %11 = spirv.GL.PackSnorm4x8 {relaxed_precision} %v : !v4 -> i32
    spirv.Return
  }
  spirv.func @bits(%i: i32, %j: i32, %b: i8) "None" {
    %0 = spirv.Not %i : i32
    %1 = spirv.ShiftLeftLogical %i, %b : i32, i8
    %2 = spirv.BitFieldInsert %i, %j, %b, %i : i32, i8, i32
    %3 = spirv.BitFieldSExtract %i, %b, %j : i32, i8, i32
    spirv.Return
  }
  spirv.func @logic(%c: i1, %v: !v4, %w: !v4) "None" {
    %0 = spirv.IsNan %v : !v4
    %1 = spirv.FOrdLessThan %v, %w : !v4
    %2 = spirv.Select %1, %v, %w : vector<4xi1>, !v4
    spirv.KHR.AssumeTrue %c
    spirv.Return
  }
  spirv.func @conversions(%f: f32, %p: !spirv.ptr<f32, Generic>) "None" {
    %0 = spirv.ConvertFToS %f : f32 to si32
    %1 = spirv.GenericCastToPtrExplicit %p : !spirv.ptr<f32, Generic> to !spirv.ptr<f32, Workgroup>
    spirv.Return
  }
  spirv.func @extended_sets(%f: f32, %g: f32, %i: i32, %s: !spirv.ptr<i8, UniformConstant>) "None" {
    %0 = spirv.GL.Pow %f, %g : f32
    %1 = spirv.GL.FClamp %f, %g, %0 : f32
    %2 = spirv.GL.FMix %f : f32, %g : f32, %1 : f32 -> f32
    %3 = spirv.GL.Ldexp %f : f32, %i : i32 -> f32
    %4 = spirv.CL.printf %s %f, %i : !spirv.ptr<i8, UniformConstant>, f32, i32 -> i32
    %5 = spirv.CL.printf %s : !spirv.ptr<i8, UniformConstant> -> i32
    spirv.Return
  }
  spirv.func @composites(%f: f32, %i: i32, %v: !v4, %m: !m) "None" {
    %0 = spirv.CompositeConstruct %f, %f : (f32, f32) -> vector<2xf32>
    %1 = spirv.CompositeExtract %m[1 : i32, 2 : i32] : !m
    %2 = spirv.CompositeInsert %v, %m[3 : i32] : !v4 into !m
    %3 = spirv.VectorExtractDynamic %v[%i] : !v4, i32
    %4 = spirv.VectorInsertDynamic %f, %v[%i] : !v4, i32
    %5 = spirv.VectorShuffle [5 : i32, -1 : i32, 0 : i32] %v, %0 : !v4, vector<2xf32> -> vector<3xf32>
    spirv.Return
  }
}

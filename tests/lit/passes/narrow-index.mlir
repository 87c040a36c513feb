// An index is widened before it is scaled, or 20000 would overflow.
// RUN: sprig-opt --spirv-unify-aliased-resource %s | FileCheck %s

!words = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>
!longs = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i64, stride=8> [0])>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @words bind(0, 0) {aliased} : !words
  spirv.GlobalVariable @longs bind(0, 0) {aliased} : !longs
  spirv.func @read(%index: i16) -> i64 "None" {
    // CHECK: %[[WIDE:.+]] = spirv.SConvert %arg0 : i16 to i32
    // CHECK: spirv.IMul %[[WIDE]], %{{.+}} : i32
    %zero = spirv.Constant 0 : i32
    %longs = spirv.mlir.addressof @longs : !longs
    %slot = spirv.AccessChain %longs[%zero, %index] : !longs, i32, i16 -> !spirv.ptr<i64, StorageBuffer>
    %value = spirv.Load "StorageBuffer" %slot : i64
    spirv.ReturnValue %value : i64
  }
}

// REQUIRES: spirv-tools
// RUN: sprig-opt %s --spirv-unify-aliased-resource --canonicalize | FileCheck %s
// RUN: sprig opt %s --spirv-unify-aliased-resource --emit=binary -o %t.spv
// RUN: spirv-val --target-env vulkan1.2 %t.spv

!quads = !spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<4xf32>, stride=16> [0])>, StorageBuffer>
!pairs = !spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<2xi32>, stride=8> [0])>, StorageBuffer>
!spaced = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=8> [0])>, StorageBuffer>
!longs = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i64, stride=8> [0])>, StorageBuffer>
!words = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>

spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader, Int64], []> {
  // CHECK: @a_quads bind(0, 0) :
  // CHECK-NEXT: @b_pairs bind(0, 1) :
  spirv.GlobalVariable @a_longs bind(0, 0) {aliased} : !longs
  spirv.GlobalVariable @a_quads bind(0, 0) {aliased} : !quads
  spirv.GlobalVariable @b_quads bind(0, 1) {aliased} : !quads
  spirv.GlobalVariable @b_pairs bind(0, 1) {aliased} : !pairs
  // A view with gaps, or with an atomic access, keeps its group as it is.
  // CHECK-COUNT-4: {aliased}
  spirv.GlobalVariable @c_spaced bind(0, 2) {aliased} : !spaced
  spirv.GlobalVariable @c_quads bind(0, 2) {aliased} : !quads
  spirv.GlobalVariable @d_words bind(0, 3) {aliased} : !words
  spirv.GlobalVariable @d_quads bind(0, 3) {aliased} : !quads

  // Bytes 24 to 31 are lanes 2 and 3 of the second vector.
  // CHECK-LABEL: @wide_scalar
  // CHECK: spirv.AccessChain %a_quads_addr[%cst0_i32, %cst1_i32, %cst2_i32]
  // CHECK: spirv.AccessChain %a_quads_addr[%cst0_i32, %cst1_i32, %cst3_i32]
  // CHECK: spirv.Bitcast %{{.+}} : vector<2xf32> to i64
  // CHECK: spirv.Bitcast %{{.+}} : i64 to vector<2xf32>
  // CHECK-COUNT-2: spirv.Store "StorageBuffer" {{.*}} ["Aligned", 4] : f32
  spirv.func @wide_scalar() "None" {
    %zero = spirv.Constant 0 : i32
    %three = spirv.Constant 3 : i32
    %view = spirv.mlir.addressof @a_longs : !longs
    %at = spirv.AccessChain %view[%zero, %three] : !longs, i32, i32 -> !spirv.ptr<i64, StorageBuffer>
    %value = spirv.Load "StorageBuffer" %at : i64
    %square = spirv.IMul %value, %value : i64
    spirv.Store "StorageBuffer" %at, %square ["Aligned", 8] : i64
    spirv.Return
  }

  // Lane 3 of vector 1 is word 7; vector 1 is pairs 2 and 3.
  // CHECK-LABEL: @wide_vector
  // CHECK: spirv.AccessChain %b_pairs_addr[%cst0_i32, %cst3_i32, %cst1_i32]
  // CHECK: spirv.AccessChain %b_pairs_addr[%cst0_i32, %cst2_i32]
  // CHECK: spirv.VectorShuffle [0 : i32, 1 : i32]
  // CHECK: spirv.VectorShuffle [2 : i32, 3 : i32]
  // CHECK: spirv.AccessChain %b_pairs_addr[%cst0_i32, %cst3_i32]
  spirv.func @wide_vector() "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %three = spirv.Constant 3 : i32
    %view = spirv.mlir.addressof @b_quads : !quads
    %lane = spirv.AccessChain %view[%zero, %one, %three] : !quads, i32, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    %x = spirv.Load "StorageBuffer" %lane : f32
    %all = spirv.CompositeConstruct %x, %x, %x, %x : (f32, f32, f32, f32) -> vector<4xf32>
    %whole = spirv.AccessChain %view[%zero, %one] : !quads, i32, i32 -> !spirv.ptr<vector<4xf32>, StorageBuffer>
    spirv.Store "StorageBuffer" %whole, %all : vector<4xf32>
    spirv.Return
  }

  spirv.func @main() "None" {
    %zero = spirv.Constant 0 : i32
    %view = spirv.mlir.addressof @d_words : !words
    %at = spirv.AccessChain %view[%zero, %zero] : !words, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    %old = spirv.AtomicIIncrement <Device> <None> %at : !spirv.ptr<i32, StorageBuffer>
    spirv.FunctionCall @wide_scalar() : () -> ()
    spirv.FunctionCall @wide_vector() : () -> ()
    spirv.Return
  }
  // CHECK: spirv.EntryPoint "GLCompute" @main, @a_quads, @b_pairs, @d_words{{$}}
  spirv.EntryPoint "GLCompute" @main, @a_longs, @a_quads, @b_quads, @d_words
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

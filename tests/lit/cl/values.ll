; What other front ends than clang's write, by the values that it gives.
; RUN: sprig cl %s -o %t.spv && spirv-val %t.spv
; RUN: %run %t.spv --entry masked i32:1,2,3 | grep ': 3 9 1$'
; RUN: %run %t.spv --entry bfloats f32:-2.5,0,0 | grep ': 2.5 -2.5 1$'
; RUN: %run %t.spv --entry atomic_pair f32:1,2 | grep ': 1.5 2.5$'
; RUN: %run %t.spv --entry frozen i32:7 | grep ': 0$'
; RUN: %run %t.spv --entry flat_buffer i32:7 | grep ': 8$'
; RUN: %run %t.spv --entry id_array --groups 3 i32:zeros:3 | grep ': 0 1 2$'
; RUN: %run %t.spv --entry half_bits f32:0,1.5 | grep ': 1.5 1.5$'
; RUN: %run %t.spv --entry odd_table i32:0 | grep ': 14$'
; RUN: %run %t.spv --entry odd_parameter i32:0 i32:-1 | grep ': 16777215$'
target triple = "spirv64"

; The fourth lane lies outside the buffer.
define spir_kernel void @masked(ptr addrspace(1) %cells) {
  %loaded = call <4 x i32> @llvm.masked.load(ptr addrspace(1) align 4 %cells,
      <4 x i1> <i1 true, i1 false, i1 true, i1 false>, <4 x i32> splat (i32 9))
  %places = getelementptr i32, ptr addrspace(1) %cells, <4 x i32> <i32 2, i32 1, i32 0, i32 3>
  call void @llvm.masked.scatter(<4 x i32> %loaded, <4 x ptr addrspace(1)> align 4 %places,
                                 <4 x i1> <i1 true, i1 true, i1 true, i1 false>)
  ret void
}

define spir_kernel void @bfloats(ptr addrspace(1) %cells) {
  %given = load float, ptr addrspace(1) %cells
  %narrow = fptrunc float %given to bfloat
  %magnitude = call bfloat @llvm.fabs(bfloat %narrow)
  %least = call bfloat @llvm.minimum(bfloat %narrow, bfloat %magnitude)
  %is_subnormal = call i1 @llvm.is.fpclass(bfloat 0xR007F, i32 128)
  %truth = select i1 %is_subnormal, bfloat 1.0, bfloat 0.0
  %one = insertelement <3 x bfloat> poison, bfloat %magnitude, i32 0
  %two = insertelement <3 x bfloat> %one, bfloat %least, i32 1
  %three = insertelement <3 x bfloat> %two, bfloat %truth, i32 2
  %wide = fpext <3 x bfloat> %three to <3 x float>
  call void @llvm.masked.store(<3 x float> %wide, ptr addrspace(1) align 4 %cells,
                               <3 x i1> splat (i1 true))
  ret void
}

define spir_kernel void @atomic_pair(ptr addrspace(1) %cells) {
  %old = atomicrmw fadd ptr addrspace(1) %cells, <2 x float> splat (float 0.5) monotonic
  ret void
}

define spir_kernel void @frozen(ptr addrspace(1) %cell) {
  %partial = insertelement <2 x i32> poison, i32 1, i32 0
  %whole = freeze <2 x i32> %partial
  %any = extractelement <2 x i32> %whole, i32 1
  %zero = sub i32 %any, %any
  store i32 %zero, ptr addrspace(1) %cell
  ret void
}

define spir_kernel void @flat_buffer(ptr %cell) {
  %old = load i32, ptr %cell
  %new = add i32 %old, 1
  store i32 %new, ptr %cell
  ret void
}

@__spirv_BuiltInGlobalInvocationId = external addrspace(1) constant [3 x i64]

define spir_kernel void @id_array(ptr addrspace(1) %cells) {
  %id = load i64, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId
  %place = getelementptr i32, ptr addrspace(1) %cells, i64 %id
  %short = trunc i64 %id to i32
  store i32 %short, ptr addrspace(1) %place
  ret void
}

define spir_kernel void @half_bits(ptr addrspace(1) %cells) {
  %second = getelementptr float, ptr addrspace(1) %cells, i64 1
  %given = load float, ptr addrspace(1) %second
  %bits = call i16 @llvm.convert.to.fp16.f32(float %given)
  %back = call float @llvm.convert.from.fp16.f32(i16 %bits)
  store float %back, ptr addrspace(1) %cells
  ret void
}

@nine = internal constant i32 9
@table = internal constant <{ i1, ptr, [0 x i8], i24 }> <{ i1 true, ptr @nine, [0 x i8] undef, i24 5 }>

define spir_kernel void @odd_table(ptr addrspace(1) %cell) {
  %address = load ptr, ptr getelementptr (i8, ptr @table, i64 1), align 1
  %first = load i32, ptr %address
  %second = load i32, ptr getelementptr (i8, ptr @table, i64 9), align 1
  %sum = add i32 %first, %second
  store i32 %sum, ptr addrspace(1) %cell
  ret void
}

define spir_kernel void @odd_parameter(ptr addrspace(1) %cell, i24 signext %given) {
  %wide = zext i24 %given to i32
  store i32 %wide, ptr addrspace(1) %cell
  ret void
}

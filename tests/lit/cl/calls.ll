; RUN: sprig cl %s %show | FileCheck %s
; RUN: sprig cl %s --emit=text | sprig as - -o %t.text.spv
; RUN: spirv-val %t.text.spv
target triple = "spirv32"

; CHECK: OpEntryPoint Kernel %outer "outer"
; A product that LLVM may not fuse must not be fused by the driver either.
; CHECK: OpExecutionMode %outer ContractionOff
; CHECK-DAG: OpDecorate %result FuncParamAttr Sret
; CHECK-DAG: OpDecorate %given FuncParamAttr ByVal
; CHECK-DAG: OpDecorate %small FuncParamAttr Sext
; CHECK-DAG: FPFastMathMode NotNaN|NSZ

%pair = type { i8, float }

define internal spir_func void @copy(ptr sret(%pair) %result, ptr byval(%pair) %given, i8 signext %small) {
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %result, ptr align 4 %given, i32 8, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr %result, ptr %given, i32 0, i1 false)
  ret void
}

define internal spir_func void @inner(ptr addrspace(1) %out, float %x) {
  %product = fmul float %x, %x
  %sum = fadd nnan nsz float %product, %x
  store float %sum, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @outer(ptr addrspace(1) %out) {
  %first = alloca %pair
  %second = alloca %pair
  call spir_func void @copy(ptr sret(%pair) %first, ptr byval(%pair) %second, i8 signext 1)
  call spir_func void @inner(ptr addrspace(1) %out, float 2.0)
  ret void
}

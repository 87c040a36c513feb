; Attributes and flags that become execution modes.
; RUN: sprig cl %s %show | FileCheck %s
; RUN: sprig cl %s -o %t.spv && %run %t.spv --entry flushing i32:-2147483647 | grep ': -2147483648$'
target triple = "spirv64"

; CHECK-DAG: OpExecutionMode %controlled RoundingModeRTZ 32
; CHECK-DAG: OpExecutionMode %controlled DenormPreserve 32
; CHECK-DAG: OpExecutionMode %controlled DenormFlushToZero 64
; CHECK-DAG: OpExecutionMode %controlled SubgroupSize 16
define spir_kernel void @controlled() "VCFloatControl"="176" "sycl-sub-group-size"="16" {
  ret void
}

; CHECK-DAG: OpExecutionMode %flushing DenormFlushToZero 32
define spir_kernel void @flushing(ptr addrspace(1) %cell) "denormal-fp-math-f32"="preserve-sign" {
  %bits = load i32, ptr addrspace(1) %cell
  %tiny = bitcast i32 %bits to float
  %zero = call float @llvm.canonicalize(float %tiny)
  store float %zero, ptr addrspace(1) %cell
  ret void
}

; Only the sum forbids fusing, and a call hides the product from it.
; CHECK-DAG: OpExecutionMode %exact ContractionOff
define spir_kernel void @exact(ptr addrspace(1) %cell, float %root) {
  %square = call float @square(float %root)
  %sum = fadd float %square, %root
  store float %sum, ptr addrspace(1) %cell
  ret void
}

define internal float @square(float %root) {
  %square = fmul contract float %root, %root
  ret float %square
}

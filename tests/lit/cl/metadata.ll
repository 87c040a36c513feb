; RUN: sprig cl %s %show | FileCheck %s
; RUN: sed 's/i32 4460/i32 4999/' %s | not sprig cl - -o %t.spv 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; RUN: sed 's/round.dynamic/round.upward/' %s | not sprig cl - -o %t.spv 2>&1 | FileCheck %s --check-prefix=ROUNDING
; UNKNOWN: error: 'spirv.ExecutionMode' has the unknown number 4999
; ROUNDING: error: OpenCL rounds only conversions as RTP, and not 'fadd'
target triple = "spirv64"

; CHECK-DAG: OpExecutionMode %narrow LocalSize 8 1 1
; CHECK-DAG: OpExecutionMode %narrow DenormFlushToZero 64
; CHECK-DAG: OpExecutionMode %narrow DenormFlushToZero 32
; CHECK-DAG: OpDecorate %out Volatile
; CHECK-DAG: OpDecorate %cell Alignment 64
; CHECK-DAG: OpDecorate %[[STATED:[0-9]+]] FPRoundingMode RTZ
; CHECK-DAG: OpDecorate %[[CONSTRAINED:[0-9]+]] FPRoundingMode RTN
; CHECK-DAG: OpDecorate %[[BUILTIN:[0-9]+]] SaturatedConversion
; CHECK: %[[STATED]] = OpFConvert %float %wide
; CHECK: %[[CONSTRAINED]] = OpConvertSToF %float %count
; CHECK: %[[BUILTIN]] = OpConvertFToS
@cell = addrspace(1) global i32 0, align 4, !spirv.Decorations !{!{i32 44, i32 64}}

declare i32 @_Z11convert_intf(float)

define spir_kernel void @narrow(ptr addrspace(1) %out, double %wide, i32 %count) "denormal-fp-math-f32"="preserve-sign"
    !reqd_work_group_size !{i32 8} !spirv.ParameterDecorations !{!{!{i32 21}}, !{}, !{}} {
  %first = fptrunc double %wide to float, !spirv.Decorations !{!{i32 39, i32 1}}
  %second = call float @llvm.experimental.constrained.sitofp(i32 %count, metadata !"round.downward", metadata !"fpexcept.strict")
  %sum = call float @llvm.experimental.constrained.fadd(float %first, float %second, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %whole = call i32 @_Z11convert_intf(float %sum), !spirv.Decorations !{!{i32 28}}
  store i32 %whole, ptr addrspace(1) %out
  ret void
}

!spirv.ExecutionMode = !{!0}
!0 = !{ptr @narrow, i32 4460, i32 64}

; RUN: sprig cl %s %show | FileCheck %s
; CHECK-DAG: OpExtension "SPV_INTEL_function_pointers"
; CHECK-DAG: OpExtension "SPV_INTEL_variable_length_array"
; CHECK-DAG: OpExtension "SPV_KHR_bfloat16"
; CHECK-DAG: OpExtension "SPV_EXT_relaxed_printf_string_address_space"
target triple = "spirv64"

; CHECK: OpConstantFunctionPointerINTEL %{{.+}} %twice
@table = addrspace(1) global ptr @twice

; CHECK-LABEL: %twice = OpFunction
; CHECK: OpFAdd %float
define bfloat @twice(bfloat %x) {
  %sum = fadd bfloat %x, %x
  ret bfloat %sum
}

; CHECK-LABEL: %indirect = OpFunction
; CHECK: %[[STACK:.+]] = OpSaveMemoryINTEL
; CHECK: OpVariableLengthArrayINTEL %_ptr_Function_uchar %count
; CHECK: OpFunctionPointerCallINTEL
; CHECK: printf
; CHECK: OpRestoreMemoryINTEL %[[STACK]]
define void @indirect(ptr %callee, i64 %count) {
  %stack = call ptr @llvm.stacksave()
  %text = alloca i8, i64 %count
  call void %callee(ptr %text)
  call i32 (ptr, ...) @printf(ptr %text)
  call void @llvm.stackrestore(ptr %stack)
  ret void
}

; Only the variable whose address outlives a turn needs new memory in each.
; CHECK-LABEL: %chain = OpFunction
; CHECK: OpVariable %_ptr_Function_ulong Function
; CHECK: OpVariable %_ptr_Function_ushort Function
; CHECK: OpVariableLengthArrayINTEL %_ptr_Function__ptr_Function_uchar %uint_1
define void @chain(i1 %again) {
entry:
  br label %turn
turn:
  %previous = phi ptr [ null, %entry ], [ %link, %turn ]
  %scratch = alloca i64
  store volatile i64 0, ptr %scratch
  %link = alloca ptr
  store ptr %previous, ptr %link
  br i1 %again, label %turn, label %done
done:
  %after = alloca i16
  store ptr %after, ptr %link
  ret void
}

; An index past the end must not reach the instruction.
; CHECK-LABEL: %lane = OpFunction
; CHECK: %[[WITHIN:.+]] = OpBitwiseAnd %uint %index %uint_3
; CHECK: OpVectorExtractDynamic %float %vector %[[WITHIN]]
define float @lane(<4 x float> %vector, i32 %index) {
  %lane = extractelement <4 x float> %vector, i32 %index
  ret float %lane
}

; CHECK-LABEL: %older_image = OpFunction
; CHECK: OpSubgroupImageMediaBlockReadINTEL %uint %image %place %uint_4 %uint_1
define i32 @older_image(ptr addrspace(1) %image, <2 x i32> %place) {
  %block = call i32 @_Z35intel_sub_group_media_block_read_uiDv2_iii11ocl_image2d(<2 x i32> %place, i32 4, i32 1, ptr addrspace(1) %image)
  ret i32 %block
}

declare i32 @printf(ptr, ...)
declare i32 @_Z35intel_sub_group_media_block_read_uiDv2_iii11ocl_image2d(<2 x i32>, i32, i32, ptr addrspace(1))

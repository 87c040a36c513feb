; RUN: sprig cl %s %show | FileCheck %s --implicit-check-not=unused
; RUN: sprig cl --target-env spv1.4 %s %show | FileCheck %s --check-prefix=LISTED
target triple = "spirv64"

; CHECK-DAG: OpDecorate %counter LinkageAttributes "counter" Export
; CHECK-DAG: OpDecorate %elsewhere LinkageAttributes "elsewhere" Import
; CHECK-DAG: OpDecorate %text Constant
; CHECK-DAG: OpDecorate %text Alignment 4

; An initializer may hold addresses, also of later variables.
; CHECK-DAG: %[[SECOND:[^ ]+]] = OpSpecConstantOp %_ptr_UniformConstant_uchar PtrAccessChain %{{.*}} %ulong_1
; CHECK-DAG: OpSpecConstantComposite %{{[^ ]+}} %{{[^ ]+}} %[[SECOND]]
@names = addrspace(2) constant [3 x ptr addrspace(2)] [ptr addrspace(2) @letter,
    ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @text, i64 1), ptr addrspace(2) null]
@letter = private addrspace(2) constant i8 97
@text = private addrspace(2) constant [3 x i8] c"bc\00", align 4
; CHECK-DAG: OpSpecConstantOp %_ptr_Generic_uint PtrCastToGeneric %counter
@generic = addrspace(1) global ptr addrspace(4) addrspacecast (ptr addrspace(1) @counter to ptr addrspace(4))
@counter = addrspace(1) global i32 0
@elsewhere = external addrspace(1) global [0 x i32]
@unused = internal addrspace(1) global i32 1

; A signalling NaN keeps its payload.
; CHECK-DAG: OpConstant %float 0x1.000002p+128
@nan = addrspace(1) global float 0x7FF0000020000000

; A type that SPIR-V would lay out differently is bytes: a flag, padding, then 0x030201.
; CHECK-DAG: OpConstantComposite %_arr_uchar_uint_8 %uchar_1 %uchar_0 %uchar_0 %uchar_0 %uchar_1 %uchar_2 %uchar_3 %uchar_0
@odd = addrspace(1) global { i1, i24 } { i1 true, i24 197121 }

; From 1.4 on, an entry point also lists the variables that it reaches through initializers.
; LISTED: ; Version: 1.4
; LISTED: OpEntryPoint Kernel %use "use" %elsewhere %names %letter %text{{$}}
define spir_kernel void @use(i64 %index) {
  %place = getelementptr [0 x i32], ptr addrspace(1) @elsewhere, i64 0, i64 %index
  %name = load ptr addrspace(2), ptr addrspace(2) @names
  store ptr addrspace(2) %name, ptr addrspace(1) %place
  ret void
}

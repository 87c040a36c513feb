; RUN: sprig cl %s %show | FileCheck %s
target triple = "spirv64"

; CHECK: ; Version: 1.0
; CHECK: OpMemoryModel Physical64 OpenCL

; Blocks follow their dominators, whatever their order in the source, and dead ones are dropped.
; CHECK-LABEL: %order = OpFunction
; CHECK: OpIMul
; CHECK: OpIAdd
; CHECK-NOT: OpISub
; CHECK: OpFunctionEnd
define spir_func i32 @order(i32 %x) {
  br label %first
second:
  %merged = phi i32 [ %square, %first ], [ %never, %dead ]
  %sum = add i32 %merged, %square
  ret i32 %sum
dead:
  %never = sub i32 %x, 1
  br label %second
first:
  %square = mul i32 %x, %x
  br label %second
}

; Several edges from one block are one entry of the phi.
; CHECK-LABEL: %shared_edges = OpFunction
; CHECK: OpSwitch %{{[^ ]+}} %[[OTHER:[^ ]+]] 1 %[[JOIN:[^ ]+]] 7 %[[JOIN]]
; CHECK: OpPhi %uint %uint_10 %{{[^ ]+}} %uint_20 %[[OTHER]]{{$}}
define spir_func i32 @shared_edges(i3 %x, i1 %flag) {
entry:
  switch i3 %x, label %other [ i3 1, label %join
                               i3 -1, label %join ]
other:
  br i1 %flag, label %join, label %join
join:
  %result = phi i32 [ 10, %entry ], [ 10, %entry ], [ 20, %other ], [ 20, %other ]
  ret i32 %result
}

; A pointer keeps its type around a loop.
; CHECK-LABEL: %walk = OpFunction
; CHECK: OpFunctionParameter %_ptr_CrossWorkgroup_float
; CHECK: OpPhi %_ptr_CrossWorkgroup_float
define spir_kernel void @walk(ptr addrspace(1) %first, ptr addrspace(1) %end) {
entry:
  store float 0.0, ptr addrspace(1) %first
  br label %loop
loop:
  %at = phi ptr addrspace(1) [ %first, %entry ], [ %next, %loop ]
  store float 1.0, ptr addrspace(1) %at
  %next = getelementptr inbounds i8, ptr addrspace(1) %at, i64 4
  %done = icmp eq ptr addrspace(1) %next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; OpSelect takes a struct, or one condition for a vector, only from 1.4.
; CHECK-LABEL: %choose = OpFunction
; CHECK: %[[LANES:[^ ]+]] = OpCompositeConstruct %v2bool
; CHECK: OpSelect %v2uint %[[LANES]]
; CHECK: OpPhi %_struct
define spir_func { <2 x i32> } @choose(i1 %flag, <2 x i32> %a, <2 x i32> %b, { <2 x i32> } %c) {
  %vector = select i1 %flag, <2 x i32> %a, <2 x i32> %b
  %wrapped = insertvalue { <2 x i32> } poison, <2 x i32> %vector, 0
  %result = select i1 %flag, { <2 x i32> } %c, { <2 x i32> } %wrapped
  ret { <2 x i32> } %result
}

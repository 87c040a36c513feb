; RUN: sprig cl %s %show | FileCheck %s
target triple = "spirv64"

; Scopes: 0 is CrossDevice, 1 Device, 2 Workgroup, 3 Subgroup. Semantics are 768 plus the order.
; CHECK: OpAtomicLoad %uint %p %uint_1 %uint_770
; CHECK: OpAtomicStore %p %uint_2 %uint_772
; CHECK: OpAtomicUMax %uint %p %uint_3 %uint_0
; CHECK: OpAtomicCompareExchange %uint %p %uint_0 %uint_776 %uint_770 %uint_9 %uint_8
; CHECK: OpMemoryBarrier %uint_2 %uint_784
; CHECK: %[[NEGATED:[^ ]+]] = OpFNegate
; CHECK: OpAtomicFAddEXT %float {{.*}} %[[NEGATED]]
; CHECK: OpAtomicExchange %ulong
; CHECK: OpNot
; CHECK-NEXT: OpAtomicCompareExchange
define spir_kernel void @atomics(ptr addrspace(1) %p, float %amount) {
  %loaded = load atomic i32, ptr addrspace(1) %p syncscope("device") acquire, align 4
  store atomic i32 %loaded, ptr addrspace(1) %p syncscope("workgroup") release, align 4
  atomicrmw umax ptr addrspace(1) %p, i32 7 syncscope("subgroup") monotonic
  cmpxchg ptr addrspace(1) %p, i32 8, i32 9 release acquire
  fence syncscope("workgroup") seq_cst
  atomicrmw fsub ptr addrspace(1) %p, float %amount seq_cst
  atomicrmw xchg ptr addrspace(1) %p, ptr addrspace(1) %p seq_cst
  atomicrmw nand ptr addrspace(1) %p, i32 7 seq_cst
  ret void
}

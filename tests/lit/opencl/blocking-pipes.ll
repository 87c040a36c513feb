; A blocking read tries until it succeeds, under either spelling.
; RUN: sprig cl %s -o %t.spv && spirv-val %t.spv && spirv-dis %t.spv | FileCheck %s
; REQUIRES: sprig-cl, spirv-tools
; CHECK: %[[HELPER:.+]] = OpFunction %void Inline
; CHECK: OpBranch %[[ATTEMPT:.+]]
; CHECK: %[[STATUS:.+]] = OpReadPipe
; CHECK: %[[DONE:.+]] = OpIEqual %bool %[[STATUS]] %uint_0
; CHECK: OpBranchConditional %[[DONE]] %{{.+}} %[[ATTEMPT]]
; CHECK-COUNT-2: OpFunctionCall %void %[[HELPER]] %pipe %packet %uint_4 %uint_4
target triple = "spirv64"

declare void @__spirv_ReadPipeBlockingINTEL(target("spirv.Pipe", 0), ptr addrspace(4), i32, i32)
declare void @__spirv_ReadPipeBlockingALTERA(target("spirv.Pipe", 0), ptr addrspace(4), i32, i32)

define void @take(target("spirv.Pipe", 0) %pipe, ptr addrspace(4) %packet) {
  call void @__spirv_ReadPipeBlockingINTEL(target("spirv.Pipe", 0) %pipe, ptr addrspace(4) %packet, i32 4, i32 4)
  call void @__spirv_ReadPipeBlockingALTERA(target("spirv.Pipe", 0) %pipe, ptr addrspace(4) %packet, i32 4, i32 4)
  ret void
}

// What sprig's text adds to MLIR's.
//
// RUN: %reprint --binary

!texture = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!named = !spirv.struct<Light, (power: f32 [0], "two words": i32 [4, UserSemantic="A"]), Block>
spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader], ["SPV_XYZ_new"]> {
  spirv.Source(<GLSL>, 450, "a.comp")
  spirv.EntryPoint "GLCompute" @loops as "other name"
  spirv.SpecConstant @size spec_id(4000000000) = 4 : i32
  @twice = spirv.SpecConstantOp(IAdd, @size, @size) : i32
  spirv.ExecutionModeId(@loops, <LocalSizeId>, @twice, 1, 1)
  spirv.GlobalVariable @light bind(0, 0) : !spirv.ptr<!named, Uniform>
  spirv.GlobalVariable @row initializer(#spirv.null : !spirv.array<@twice x f32>) : !spirv.ptr<!spirv.array<@twice x f32>, Private>
  spirv.Unused "revision 7"
  spirv.func @default_types(%a: !spirv.Sampler, %b: !spirv.Pipe<<ReadOnly>>, %c: !spirv.UntypedPointerKHR<<Uniform>>) "None" {
    spirv.Return
  }
  spirv.func @default_ops(%t: !texture, %s: !spirv.Sampler, %u: i32, %i: si32, %p: !spirv.ptr<i32, Workgroup>) "None" {
    %0 = spirv.SampledImage(%t, %s) : (!texture, !spirv.Sampler) -> !spirv.sampled_image<!texture>
    %1 = spirv.IAdd(%u, %i) {no_signed_wrap} : (i32, si32) -> si32
    spirv.AtomicStore(%p, <Device>, <Release>, %u) : (!spirv.ptr<i32, Workgroup>, i32) -> ()
    %scope = spirv.mlir.referenceof @size : i32
    spirv.ControlBarrier(%scope, <Device>, <None>) : (i32) -> ()
    %2 = spirv.KHR.ReadClock(<Subgroup>) : i64
    spirv.Return
  }
  spirv.func @own_formats(%f: f32, %p: !spirv.ptr<i32, Workgroup>, %n: i32) "None" {
    %0 = spirv.DPdx %f : f32
    %1 = spirv.AtomicLoad <Device> <Acquire> %p : !spirv.ptr<i32, Workgroup>
    spirv.TerminateInvocation
  }
  // MLIR prints this, but reads it only with a storage class before the pointer.
  spirv.func @block_write(%p: !spirv.ptr<i32, StorageBuffer>, %n: i32) "None" {
    spirv.INTEL.SubgroupBlockWrite %p, %n : i32
    spirv.Return
  }
  spirv.func @loops() "None" {
    %c = spirv.Constant true
    spirv.mlir.loop control(DependencyLength) with(4) continue(^latch) {
      spirv.Branch ^header
    ^header:
      %escapes = spirv.LogicalNot %c : i1
      spirv.Branch ^body
    ^body:
      spirv.mlir.selection {
        spirv.BranchConditional %c, ^break, ^rest
      ^break:
        spirv.Branch ^merge
      ^rest:
        spirv.mlir.merge
      }
      spirv.Branch ^latch
    ^latch:
      spirv.Branch ^back
    ^back:
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    %after = spirv.LogicalNot %escapes : i1
    spirv.Return
  }
}

// RUN: %reprint --binary %like-mlir

!f = !spirv.ptr<f32, Function>
!i = !spirv.ptr<i32, StorageBuffer>
!row = !spirv.ptr<!spirv.array<4 x f32>, CrossWorkgroup>
!item = !spirv.ptr<f32, CrossWorkgroup>
!a = !spirv.coopmatrix<8x16xi32, Subgroup, MatrixA>
!b = !spirv.coopmatrix<16x4xi32, Subgroup, MatrixB>
!sum = !spirv.coopmatrix<8x4xi32, Subgroup, MatrixAcc>
spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader], []> {
  spirv.func @accesses(%row: !row, %n: i32) "None" {
    %one = spirv.Constant 1.000000e+00 : f32
    %p = spirv.Variable init(%one) : !f
    %q = spirv.Variable : !f
    %0 = spirv.Load "Function" %p : f32
    %1 = spirv.Load "Function" %p ["Volatile|Aligned", 4] : f32
    spirv.Store "Function" %q, %0 : f32
    spirv.Store "Function" %q, %1 ["Nontemporal"] : f32
    spirv.CopyMemory "Function" %q, "Function" %p, : f32
    %2 = spirv.AccessChain %row[%n] : !row, i32 -> !item
    %3 = spirv.PtrAccessChain %row[%n %n] : !row, i32, i32 -> !item
    %4 = spirv.InBoundsPtrAccessChain %row[%n] : !row, i32 -> !row
    spirv.Return
  }
  spirv.func @blocks(%p: !i) "None" {
    %0 = spirv.INTEL.SubgroupBlockRead %p : !i -> vector<2xi32>
    spirv.Return
  }
  spirv.func @atomics(%p: !i, %m: i32, %n: i32) "None" {
    %0 = spirv.AtomicIIncrement <Device> <None> %p : !i
    %1 = spirv.AtomicIAdd <Workgroup> <Acquire|UniformMemory> %p, %n : !i
    %2 = spirv.AtomicCompareExchange <Device> <AcquireRelease> <Acquire> %p, %m, %n : !i
    spirv.ControlBarrier <Workgroup>, <Device>, <Release|WorkgroupMemory>
    spirv.MemoryBarrier <Subgroup>, <Acquire|ImageMemory>
    spirv.INTEL.ControlBarrierArrive <Workgroup> <Device> <Release|UniformMemory>
    spirv.Return
  }
  spirv.func @cooperative_matrices(%p: !i, %n: i32, %b: !b, %sum: !sum) "None" {
    %0 = spirv.KHR.CooperativeMatrixLength : !a
    %1 = spirv.KHR.CooperativeMatrixLoad %p, %n, <RowMajor> : !i, i32 -> !a
    %2 = spirv.KHR.CooperativeMatrixMulAdd %1, %b, %sum, <ASigned|AccSat> : !a, !b -> !sum
    spirv.KHR.CooperativeMatrixStore %p, %2, %n, <ColumnMajor>, <Aligned>, 16 : !i, !sum, i32
    spirv.Return
  }
}

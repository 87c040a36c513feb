// A kernel with each kind of parameter: global memory, a number, and workgroup memory.
// DEFINE: %{data} = --groups 2 --group-size 2 1,2,3,4.5 0 -- -3 zeros:2
// RUN: %run %s %{data} | FileCheck %s --match-full-lines
// RUN: sprig opt --inline --canonicalize --cse --emit=binary %s -o %t.spv
// RUN: %run %t.spv %{data} | FileCheck %s --match-full-lines

// Each workgroup swaps its two numbers and scales them, and each invocation counts itself.
// CHECK: 0: -6 -3 -13.5 -9
// CHECK: 1: 4

!ids = !spirv.ptr<vector<3xi64>, Input>
!global = !spirv.ptr<f64, CrossWorkgroup>
!local = !spirv.ptr<f64, Workgroup>

spirv.module Physical64 OpenCL {
  spirv.GlobalVariable @position built_in("GlobalInvocationId") : !ids

  spirv.func @swap(%data: !global, %count: !spirv.ptr<i32, CrossWorkgroup>, %factor: f64, %room: !local) "None" {
    %position = spirv.mlir.addressof @position : !ids
    %xyz = spirv.Load "Input" %position : vector<3xi64>
    %x = spirv.CompositeExtract %xyz[0 : i32] : vector<3xi64>
    %one = spirv.Constant 1 : i64
    %own = spirv.BitwiseAnd %x, %one : i64
    %other = spirv.BitwiseXor %own, %one : i64
    %slot = spirv.PtrAccessChain %data[%x] : !global, i64 -> !global
    %mine = spirv.PtrAccessChain %room[%own] : !local, i64 -> !local
    %theirs = spirv.PtrAccessChain %room[%other] : !local, i64 -> !local
    %old = spirv.Load "CrossWorkgroup" %slot : f64
    spirv.Store "Workgroup" %mine, %old : f64
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
    %swapped = spirv.Load "Workgroup" %theirs : f64
    %new = spirv.FMul %swapped, %factor : f64
    spirv.Store "CrossWorkgroup" %slot, %new : f64
    %earlier = spirv.AtomicIIncrement <Device> <None> %count : !spirv.ptr<i32, CrossWorkgroup>
    spirv.Return
  }

  spirv.EntryPoint "Kernel" @swap, @position
}

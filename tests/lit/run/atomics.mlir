// Four invocations each apply every integer atomic to a cell of its own.
// DEFINE: %{data} = --print cells values=3,-2,7,14 cells=100,100,255,0,1,0,-100,-1,0,5,5,0,0
// RUN: %run %s %{data} | FileCheck %s --match-full-lines
// RUN: sprig opt --inline --canonicalize --cse --emit=binary %s -o %t.spv
// RUN: %run %t.spv %{data} | FileCheck %s --match-full-lines

// CHECK: cells: 122 78 2 -1 -11 -2 14 3 -2 9 1 9 9

!cells = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>
!cell = !spirv.ptr<i32, StorageBuffer>

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @values bind(0, 0) : !cells
  spirv.GlobalVariable @cells bind(1, 3) : !cells
  spirv.GlobalVariable @index built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>

  spirv.func @apply(%value: i32) "None" {
    %cells = spirv.mlir.addressof @cells : !cells
    %c0 = spirv.Constant 0 : i32
    %p0 = spirv.AccessChain %cells[%c0, %c0] : !cells, i32, i32 -> !cell
    %r0 = spirv.AtomicIAdd <Device> <None> %p0, %value : !cell
    %c1 = spirv.Constant 1 : i32
    %p1 = spirv.AccessChain %cells[%c0, %c1] : !cells, i32, i32 -> !cell
    %r1 = spirv.AtomicISub <Device> <None> %p1, %value : !cell
    %c2 = spirv.Constant 2 : i32
    %p2 = spirv.AccessChain %cells[%c0, %c2] : !cells, i32, i32 -> !cell
    %r2 = spirv.AtomicAnd <Device> <None> %p2, %value : !cell
    %c3 = spirv.Constant 3 : i32
    %p3 = spirv.AccessChain %cells[%c0, %c3] : !cells, i32, i32 -> !cell
    %r3 = spirv.AtomicOr <Device> <None> %p3, %value : !cell
    %c4 = spirv.Constant 4 : i32
    %p4 = spirv.AccessChain %cells[%c0, %c4] : !cells, i32, i32 -> !cell
    %r4 = spirv.AtomicXor <Device> <None> %p4, %value : !cell
    %c5 = spirv.Constant 5 : i32
    %p5 = spirv.AccessChain %cells[%c0, %c5] : !cells, i32, i32 -> !cell
    %r5 = spirv.AtomicSMin <Device> <None> %p5, %value : !cell
    %c6 = spirv.Constant 6 : i32
    %p6 = spirv.AccessChain %cells[%c0, %c6] : !cells, i32, i32 -> !cell
    %r6 = spirv.AtomicSMax <Device> <None> %p6, %value : !cell
    %c7 = spirv.Constant 7 : i32
    %p7 = spirv.AccessChain %cells[%c0, %c7] : !cells, i32, i32 -> !cell
    %r7 = spirv.AtomicUMin <Device> <None> %p7, %value : !cell
    %c8 = spirv.Constant 8 : i32
    %p8 = spirv.AccessChain %cells[%c0, %c8] : !cells, i32, i32 -> !cell
    %r8 = spirv.AtomicUMax <Device> <None> %p8, %value : !cell
    %c9 = spirv.Constant 9 : i32
    %p9 = spirv.AccessChain %cells[%c0, %c9] : !cells, i32, i32 -> !cell
    %r9 = spirv.AtomicIIncrement <Device> <None> %p9 : !cell
    %c10 = spirv.Constant 10 : i32
    %p10 = spirv.AccessChain %cells[%c0, %c10] : !cells, i32, i32 -> !cell
    %r10 = spirv.AtomicIDecrement <Device> <None> %p10 : !cell
    %c11 = spirv.Constant 11 : i32
    %p11 = spirv.AccessChain %cells[%c0, %c11] : !cells, i32, i32 -> !cell
    %r11 = spirv.AtomicExchange <Device> <None> %p11, %c9 : !cell
    %c12 = spirv.Constant 12 : i32
    %p12 = spirv.AccessChain %cells[%c0, %c12] : !cells, i32, i32 -> !cell
    %r12 = spirv.AtomicCompareExchange <Device> <None> <None> %p12, %c9, %c0 : !cell
    spirv.Return
  }

  spirv.func @main() "None" {
    %index = spirv.mlir.addressof @index : !spirv.ptr<i32, Input>
    %values = spirv.mlir.addressof @values : !cells
    %zero = spirv.Constant 0 : i32
    %lane = spirv.Load "Input" %index : i32
    %slot = spirv.AccessChain %values[%zero, %lane] : !cells, i32, i32 -> !cell
    %value = spirv.Load "StorageBuffer" %slot : i32
    spirv.FunctionCall @apply(%value) : (i32) -> ()
    spirv.Return
  }

  spirv.EntryPoint "GLCompute" @main, @index
  spirv.ExecutionMode @main "LocalSize", 4, 1, 1
}

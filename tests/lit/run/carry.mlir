// The device and the folder must agree on IAddCarry: at run time, with a zero, and with constants.
// RUN: %run %s 4294967295,3,0,0,0,0 | FileCheck %s --match-full-lines
// RUN: sprig opt --inline --canonicalize --cse %s -o %t.mlir
// RUN: FileCheck %s --check-prefix=FOLDED < %t.mlir
// RUN: %run %t.mlir 4294967295,3,0,0,0,0 | FileCheck %s --match-full-lines

// CHECK: words: 2 1 4294967295 0 1 1

// FOLDED: spirv.func @main
// FOLDED: spirv.IAddCarry
// FOLDED-NOT: spirv.IAddCarry

!pair = !spirv.struct<(i32, i32)>
!words = !spirv.ptr<!spirv.struct<(!spirv.array<6 x i32, stride=4> [0])>, StorageBuffer>
!word = !spirv.ptr<i32, StorageBuffer>

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @words bind(0, 0) : !words

  spirv.func @add(%left: i32, %right: i32, %place: i32) "None" {
    %words = spirv.mlir.addressof @words : !words
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %both = spirv.IAddCarry %left, %right : !pair
    %sum = spirv.CompositeExtract %both[0 : i32] : !pair
    %carry = spirv.CompositeExtract %both[1 : i32] : !pair
    %next = spirv.IAdd %place, %one : i32
    %low = spirv.AccessChain %words[%zero, %place] : !words, i32, i32 -> !word
    %high = spirv.AccessChain %words[%zero, %next] : !words, i32, i32 -> !word
    spirv.Store "StorageBuffer" %low, %sum : i32
    spirv.Store "StorageBuffer" %high, %carry : i32
    spirv.Return
  }

  spirv.func @main() "None" {
    %words = spirv.mlir.addressof @words : !words
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %c2 = spirv.Constant 2 : i32
    %c4 = spirv.Constant 4 : i32
    %most = spirv.Constant -1 : i32
    %first = spirv.AccessChain %words[%c0, %c0] : !words, i32, i32 -> !word
    %second = spirv.AccessChain %words[%c0, %c1] : !words, i32, i32 -> !word
    %a = spirv.Load "StorageBuffer" %first : i32
    %b = spirv.Load "StorageBuffer" %second : i32
    spirv.FunctionCall @add(%a, %b, %c0) : (i32, i32, i32) -> ()
    spirv.FunctionCall @add(%a, %c0, %c2) : (i32, i32, i32) -> ()
    spirv.FunctionCall @add(%most, %c2, %c4) : (i32, i32, i32) -> ()
    spirv.Return
  }

  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

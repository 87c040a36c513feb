// RUN: %exits 1 sprig as %s 2>&1 | FileCheck %s --check-prefixes=SEVERAL,LIST
// SEVERAL: error: the input holds 3 modules; pick one by name or number with --module
// RUN: %exits 1 sprig check --module=third %s 2>&1 | FileCheck %s --check-prefixes=NONE,LIST
// NONE: error: there is no module called 'third'
// LIST: note: module 1 is 'first'
// LIST: note: module 2 is 'wrapper'
// LIST: note: module 3 has no name

// RUN: sprig as --module=first %s | sprig dis - | FileCheck %s -DNAME=one
// RUN: sprig as --module @wrapper %s | sprig dis - | FileCheck %s -DNAME=two
// RUN: sprig-opt --module=3 %s | FileCheck %s -DNAME=three
// RUN: sprig-translate --module=2 --test-spirv-roundtrip %s | FileCheck %s -DNAME=two
// CHECK-NOT: spirv.SpecConstant
// CHECK: spirv.SpecConstant @[[NAME]]
// CHECK-NOT: spirv.SpecConstant

// RUN: echo 'module {}' | %exits 1 sprig as - 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: <stdin>:1:1: error: the input holds no 'spirv.module'

spirv.module @first Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.SpecConstant @one = 1 : i32
}
module @wrapper {
  spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
    spirv.SpecConstant @two = 2 : i32
  }
}
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.SpecConstant @three = 3 : i32
}

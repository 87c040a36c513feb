// Debug names do not keep two blocks of push constants apart, but offsets do.
// RUN: sprig link %s --emit=text | FileCheck %s
// CHECK-COUNT-2: spirv.GlobalVariable
// CHECK-NOT: spirv.GlobalVariable

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @named : !spirv.ptr<!spirv.struct<Settings, (i32 [0]), Block>, PushConstant>
}
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @moved : !spirv.ptr<!spirv.struct<(i32 [4]), Block>, PushConstant>
}
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @stripped : !spirv.ptr<!spirv.struct<(i32 [0]), Block>, PushConstant>
}

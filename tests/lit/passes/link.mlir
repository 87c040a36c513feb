// REQUIRES: spirv-tools
// RUN: sprig link %s --emit=text | FileCheck %s
// RUN: sprig link %s --target-env vulkan1.2 -o %t.spv
// RUN: spirv-val --target-env vulkan1.2 %t.spv
// Binaries link as text does, and in steps as at once.
// RUN: sprig as %s --module=program -o %t.program.spv
// RUN: sprig as %s --module=library -o %t.library.spv
// RUN: sprig link %t.program.spv --allow-partial-linkage -o %t.part.spv
// RUN: sprig link %t.part.spv %t.library.spv -o %t.spv
// RUN: spirv-val --target-env vulkan1.2 %t.spv
// RUN: sprig link %s --create-library --emit=text | FileCheck %s --check-prefix=LIBRARY

// RUN: not sprig link %t.program.spv -o %t.none.spv 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: not sprig link %s %t.library.spv -o %t.none.spv 2>&1 | FileCheck %s --check-prefix=TWICE
// RUN: sed '/^!point/s/i32/f32/' %s | not sprig link - -o %t.none.spv 2>&1 | FileCheck %s --check-prefix=TYPE
// RUN: sed '/^spirv.module @library/s/GLSL450/Simple/' %s | not sprig link - -o %t.none.spv 2>&1 | FileCheck %s --check-prefix=MODEL
// RUN: not test -e %t.none.spv

// CHECK: requires #spirv.vce<v1.4, [Shader, Int64], []>
// CHECK-NOT: linkage_attributes
// CHECK: spirv.FunctionCall @norm
// CHECK: spirv.EntryPoint "GLCompute" @main, @id, @calls
// CHECK-NOT: linkage_attributes

// LIBRARY: requires {{.*}}Linkage
// LIBRARY: linkage_name = "length"{{.*}}Export

// MISSING: error: 'spirv.func' op imports 'length', which no input exports
// TWICE: error: {{.*}} exports 'length' a second time
// TWICE: note: the first export is here
// TYPE: error: 'spirv.func' op imports 'length' with the type {{.*}}point
// TYPE: note: but this exports 'length' with the type {{.*}}pair
// TYPE: note: it has 'i32' in the place of 'f32'
// MODEL: error: 'spirv.module' op has the memory model Simple
// MODEL: note: but this input has GLSL450

// One struct, under two names.
!point = !spirv.struct<point, (i32, i32)>
!pair = !spirv.struct<pair, (i32, i32)>

spirv.module @program Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @length(%point: !point) -> i32 "None" attributes {
      linkage_attributes = #spirv.linkage_attributes<linkage_name = "length", linkage_type = <Import>>}
  spirv.func @main() "None" {
    %point = spirv.Undef : !point
    %length = spirv.FunctionCall @length(%point) : (!point) -> i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

spirv.module @library Logical GLSL450 requires #spirv.vce<v1.4, [Shader, Linkage, Int64], []> {
  spirv.GlobalVariable @id built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @calls : !spirv.ptr<i64, Private>
  spirv.func @norm(%pair: !pair) -> i32 "None" attributes {
      linkage_attributes = #spirv.linkage_attributes<linkage_name = "length", linkage_type = <Export>>} {
    %id = spirv.mlir.addressof @id : !spirv.ptr<i32, Input>
    %calls = spirv.mlir.addressof @calls : !spirv.ptr<i64, Private>
    %index = spirv.Load "Input" %id : i32
    %count = spirv.Load "Private" %calls : i64
    %first = spirv.CompositeExtract %pair[0 : i32] : !pair
    spirv.ReturnValue %first : i32
  }
}

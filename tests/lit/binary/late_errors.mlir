// Each function is written as soon as it is valid. A fault that only the writer sees must still wait
// for the validator's verdict on the rest, and leave no output.
//
// RUN: rm -f %t.spv
// RUN: not sprig as %s -o %t.spv 2>&1 | FileCheck %s --check-prefix=INVALID --implicit-check-not=error:
// RUN: sed /ERASE$/d %s | not sprig as - -o %t.spv 2>&1 | FileCheck %s --check-prefix=UNWRITABLE
// RUN: not ls %t.spv

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.func @unwritable(%a: i32) "None" {
    // UNWRITABLE: error: 'spirv.Not' op has the attribute "note", which is no decoration
    %0 = spirv.Not %a : i32 {note = 1}
    spirv.Return
  }
  spirv.func @invalid(%a: i32) "None" {
    // INVALID: late_errors.mlir:[[@LINE+1]]:{{.*}}error:
    %0 = spirv.IAdd %a, %a {relaxed_precision, location = 0 : i32} : i32 // ERASE
    spirv.Return
  }
}

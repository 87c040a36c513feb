// For people, letters beyond ASCII stay as they are. What could hide text, or is no UTF-8, is escaped.
//
// RUN: sprig as --skip-validation %s -o %t.spv
// RUN: sprig dis %t.spv | FileCheck %s
// RUN: sprig-opt %s | FileCheck %s --check-prefix=MLIR

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  // CHECK: "größe 尺寸 😀"
  // MLIR: "gr\C3\B6\C3\9Fe
  spirv.ModuleProcessed("größe 尺寸 😀")
  // CHECK: "\E2\80\AE \C2\9B \C0\AF \ED\A0\80 \FF \C3"
  spirv.ModuleProcessed("\E2\80\AE \C2\9B \C0\AF \ED\A0\80 \FF \C3")
}

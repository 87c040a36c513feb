// The module header and the functions of 2019, and the first names of the extended sets.
//
// RUN: sprig-opt %s | FileCheck %s
// RUN: sprig-opt %s --upgrade | FileCheck %s --check-prefix=TODAY

// CHECK:      spv.module "Logical" "GLSL450" {
// CHECK-NEXT:   {{^ *}}func @f(%arg0: f32) {
// CHECK-NEXT:     spv.OCL.exp %arg0 : f32
// CHECK-NEXT:     spv.GLSL.Exp %arg0 : f32

// TODAY:      spirv.module Logical GLSL450 {
// TODAY-NEXT:   spirv.func @f(%arg0: f32) "None" {
// TODAY-NEXT:     spirv.CL.exp %arg0 : f32
// TODAY-NEXT:     spirv.GL.Exp %arg0 : f32
spv.module "Logical" "GLSL450" {
  func @f(%x: f32) {
    %0 = spv.OCL.exp %x : f32
    %1 = spv.GLSL.Exp %x : f32
    spv.Return
  }
}

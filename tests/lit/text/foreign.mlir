// Ops of other dialects print back as they came, and a spirv.module among them is found.
//
// REQUIRES: spirv-tools
// RUN: sprig-opt %s -o %t && FileCheck %s --input-file %t
// RUN: sprig-opt %t | diff %t -
// RUN: sprig as %s -o %t.spv && spirv-dis %t.spv | FileCheck %s --check-prefix=BINARY

// CHECK: #map = affine_map<(d0) -> (d0 + 1)>
#map = affine_map<(d0) -> (d0 + 1)>
module {
  // CHECK:      func.func @host(%buffer: memref<?xf32, #map>) {
  // CHECK-NEXT:   affine.if affine_set<(d0) : (d0 >= 0)>(%n) {
  // CHECK-NEXT:     other.say "a } in a string" // and a ) in a comment
  func.func @host(%buffer: memref<?xf32, #map>) {
    affine.if affine_set<(d0) : (d0 >= 0)>(%n) {
      other.say "a } in a string" // and a ) in a comment
    }
    return
  }

  // CHECK:      %[[R:.*]]:2 = "other.generic"() <{p = 1 : i64}> ({
  // CHECK:      }) {a = #other.attribute<1 -> 2>} : () -> (i32, !other.type<"x">)
  // CHECK-NEXT: "other.use"(%[[R]]#1)
  %a, %b = "other.generic"() <{p = 1}> ({
    "other.end"() : () -> ()
  }) {a = #other.attribute<1 -> 2>} : () -> (i32, !other.type<"x">)
  "other.use"(%b) : (!other.type<"x">) -> ()

  // CHECK:      other.holder @device {
  // CHECK-NEXT:   spirv.module Logical GLSL450 {
  // CHECK-NEXT:     spirv.func @inside(%arg0: i32) "None" {
  // BINARY: OpName %inside "inside"
  other.holder @device {
    spirv.module Logical GLSL450 {
      spirv.func @inside(%renamed: i32) "None" {
        spirv.Return
      }
    }
  }
}
// CHECK: blob: "0x0400000001000000"
{-#
  dialect_resources: {builtin: {blob: "0x0400000001000000"}}
#-}

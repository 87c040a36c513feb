// Host code is carried along, whatever it calls and whatever its constants are.
// RUN: sprig as %s -o %t.spv
// RUN: sprig opt --inline --symbol-dce %s | FileCheck %s

// CHECK: func.func private @helper
func.func private @helper() {
  return
}
func.func private @host() {
  %buffer = memref.alloc() : memref<4xf32>
  call @helper() : () -> ()
  return
}
// CHECK: call @host()
// CHECK: call @later()
func.func @main() {
  call @host() : () -> ()
  %0 = call @later() : () -> f128
  return
}
func.func @later() -> f128 {
  %0 = arith.constant 1.0 : f128
  return %0 : f128
}
// CHECK: 340282366920938463463374607431768211455 : i128
func.func @wide() {
  %0 = arith.constant 340282366920938463463374607431768211455 : i128
  return
}
// CHECK: dense<(1.0,2.0)> : tensor<2xcomplex<f32>>
func.func @complex() {
  %0 = arith.constant dense<(1.0,2.0)> : tensor<2xcomplex<f32>>
  return
}
// CHECK: dense<1> : vector<[4]xi32>
func.func @scalable() {
  %0 = arith.constant dense<1> : vector<[4]xi32>
  return
}
// CHECK: "llvm.mlir.constant"() <{value = 1.5 : f80}>
// CHECK: {wide = 7 : i256}
func.func @generic() {
  %0 = "llvm.mlir.constant"() <{value = 1.5 : f80}> : () -> f80
  "host.op"() {wide = 7 : i256} : () -> ()
  return
}
// CHECK: value = 340282366920938463463374607431768211455 : i128
// CHECK: value = 0x7FFF0000000000000000000000000000 : f128
// CHECK: value = dense<1> : tensor<2xi128>
func.func @generic_and_wide() {
  %0 = "llvm.mlir.constant"() <{value = 340282366920938463463374607431768211455 : i128}> : () -> i128
  %1 = "llvm.mlir.constant"() <{value = 0x7FFF0000000000000000000000000000 : f128}> : () -> f128
  %2 = "llvm.mlir.constant"() <{value = dense<1> : tensor<2xi128>}> : () -> tensor<2xi128>
  return
}
// CHECK: arith.constant #scale
#scale = -1.5e3 : tf32
func.func @aliased() {
  %0 = arith.constant #scale
  return
}
// CHECK: module attributes {host.large = 1.0e39 : f32, host.list = array<f16: 1.0e9>, host.typed = #host.x<1> : i32}
module attributes {host.large = 1.0e39 : f32, host.list = array<f16: 1.0e9>, host.typed = #host.x<1> : i32} {
}
// CHECK: arith.constant dense<[1.0, 1.0e39]> : vector<2xf32>{{$}}
// CHECK: call @generic_callee
func.func @too_large() {
  %0 = "arith.constant"() <{value = dense<[1.0, 1.0e39]> : vector<2xf32>}> : () -> vector<2xf32>
  "host.use"(%0) : (vector<2xf32>) -> ()
  call @generic_callee() : () -> ()
  return
}
// CHECK: "func.func"() <{sym_name = "generic_callee"
"func.func"() <{sym_name = "generic_callee", function_type = () -> ()}> ({
  %0 = memref.alloc() : memref<4xf32>
  func.return
}) : () -> ()
// CHECK: %wide = arith.constant 1.0 : f128
// CHECK-NEXT: %other = "host.make"() : () -> i32
// CHECK-NEXT: "host.use"(%wide, %other) : (f128, i32) -> ()
%wide = arith.constant 1.0 : f128
%other = "host.make"() : () -> i32
"host.use"(%wide, %other) : (f128, i32) -> ()
spirv.module Logical GLSL450 {
}

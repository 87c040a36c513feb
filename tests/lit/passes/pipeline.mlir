// RUN: sprig-opt %s --pass-pipeline='builtin.module(func.func(canonicalize{top-down=true}, cse))' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,OUTER
// RUN: sprig-opt %s --pass-pipeline='builtin.module(spirv.module(spirv.func(canonicalize)))' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,INNER
// RUN: not sprig-opt %s --pass-pipeline='builtin.module(canonicalise)' 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: not sprig-opt %s --pass-pipeline='builtin.module(cse' 2>&1 | FileCheck %s --check-prefix=OPEN
// RUN: not sprig-opt %s --pass-pipeline='builtin.module(cse{fast})' 2>&1 | FileCheck %s --check-prefix=OPTION
// RUN: not sprig-opt %s --pass-pipeline='builtin.module(canonicalize{region-simplify=yes})' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=VALUE

// NAME: no pass named 'canonicalise'; did you mean 'canonicalize'?
// OPEN: expected ',' or ')' at the end
// OPTION: 'cse' has no option 'fast'
// VALUE: 'region-simplify' must be disabled|normal|{{.*}}, not 'yes'

// CHECK-LABEL: @outer
// OUTER-NEXT: return
// INNER-NEXT: spirv.Undef
func.func @outer() {
  %0 = spirv.Undef : i32
  return
}

// CHECK-LABEL: @inner
// OUTER-NEXT: spirv.Undef
// INNER-NEXT: spirv.Return
spirv.module Logical GLSL450 {
  spirv.func @inner() "None" {
    %0 = spirv.Undef : i32
    spirv.Return
  }
}

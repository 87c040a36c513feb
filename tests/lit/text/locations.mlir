// RUN: sprig-opt %s | FileCheck %s --check-prefix=PLAIN --implicit-check-not=loc
// RUN: sprig-opt %s --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s
// RUN: sprig-opt %s --mlir-print-debuginfo | sprig-opt --mlir-print-debuginfo \
// RUN:   --mlir-print-local-scope | FileCheck %s

// PLAIN: func.func @f(%arg0: i32) {
#early = loc("a.c":1:2)
// CHECK: func.func @f(%arg0: i32 loc("n"))
func.func @f(%n: i32 loc("n")) {
  // CHECK-NEXT: loc("a.c":1:2)
  %0 = spirv.Not %n : i32 loc(#early)
  // CHECK-NEXT: loc("sum"("b.c":3:4))
  %1 = spirv.Not %n : i32 loc(#late)
  // CHECK-NEXT: loc(callsite("inner" at "a.c":1:2))
  %2 = spirv.Not %n : i32 loc(callsite("inner" at #early))
  // CHECK-NEXT: loc(fused<"why">["a.c":1:2, "c.c":5:6 to :9])
  %3 = spirv.Not %n : i32 loc(fused<"why">[#early, "c.c":5:6 to :9])
  // CHECK-NEXT: loc(unknown)
  %4 = spirv.Not %n : i32 loc(unknown)
  // CHECK-NEXT: return loc("{{.*}}locations.mlir":[[@LINE+1]]:3)
  return
}
#late = loc("sum"("b.c":3:4))

// The WorkgroupSize built-in overrides LocalSize.
// RUN: sprig check --module=even %s
// RUN: not sprig check --module=odd %s 2>&1 | FileCheck %s

spirv.module @even Logical GLSL450 {
  spirv.SpecConstant @side spec_id(0) = 1 : i32
  spirv.SpecConstantComposite @size (@side, @side, 1) : vector<3xi32> {built_in = "WorkgroupSize"}
  spirv.func @main() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
  spirv.ExecutionMode @main "DerivativeGroupQuadsKHR"
}

// CHECK: must be even in x and y
spirv.module @odd Logical GLSL450 {
  @size = spirv.Constant(dense<3> : vector<3xi32>) {built_in = "WorkgroupSize"} : vector<3xi32>
  spirv.func @main() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 2, 2, 1
  spirv.ExecutionMode @main "DerivativeGroupQuadsKHR"
}

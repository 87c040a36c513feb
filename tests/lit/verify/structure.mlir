// RUN: sprig-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect

spirv.module Logical GLSL450 {
  spirv.EntryPoint "GLCompute" @symbols_may_come_later
  spirv.func @symbols_may_come_later() "None" {
    %address = spirv.mlir.addressof @counter : !spirv.ptr<i32, Private>
    spirv.Return
  }
  spirv.GlobalVariable @counter : !spirv.ptr<i32, Private>
}

// -----

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @counter : !spirv.ptr<i32, Private>
  spirv.func @misspelt_symbol() "None" {
    // expected-error @+1 {{did you mean '@counter'}}
    %address = spirv.mlir.addressof @countr : !spirv.ptr<i32, Private>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.SpecConstant @size = 1 : i32
  spirv.func @constant_is_no_function() "None" {
    // expected-error @+1 {{needs a function, which '@size' is not}}
    spirv.FunctionCall @size() : () -> ()
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @call_has_every_argument(%i: i32) "None" {
    // expected-error @+1 {{has 0 arguments, but needs 1}}
    spirv.FunctionCall @call_has_every_argument() : () -> ()
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{needs 'linkage_attributes' of type Import}}
  spirv.func @declaration_is_imported() "None"
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main
  spirv.EntryPoint "Fragment" @main
  // expected-error @+1 {{for the same execution model}}
  spirv.EntryPoint "Vertex" @main
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @only_the_dialect() "None" {
    // expected-error @+1 {{holds only SPIR-V code}}
    "other.op"() : () -> ()
    spirv.Return
  }
}

// -----

func.func @globals_stand_in_modules() {
  // expected-error @+1 {{must stand directly in a module}}
  spirv.GlobalVariable @inner : !spirv.ptr<i32, Private>
  return
}

// -----

// expected-error @+1 {{'spirv.target_environment', which is no attribute of an op}}
func.func @unknown_attribute() attributes {spirv.target_environment = 1} {
  return
}

// -----

// expected-error @+1 {{'restricted' on a parameter or result}}
func.func @unknown_parameter_attribute(%i: i32 {restricted}) {
  return
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, LongVectorEXT], [SPV_EXT_long_vector]> {
  spirv.func @capability_allows_odd_vectors(%v: vector<5xf32>) "None" {
    %negated = spirv.FNegate %v : vector<5xf32>
    spirv.Return
  }
}
spirv.module Logical GLSL450 {
  spirv.func @but_only_in_its_own_module(%v: vector<5xf32>) "None" {
    // expected-error @+1 {{must have 2, 3, 4, 8 or 16 components}}
    %negated = spirv.FNegate %v : vector<5xf32>
    spirv.Return
  }
}

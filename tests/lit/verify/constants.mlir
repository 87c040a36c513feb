// RUN: sprig-opt %s --split-input-file --verify-diagnostics

func.func @tensor_for_nested_arrays() {
  %value = spirv.Constant dense<1> : tensor<6xi32> : !spirv.array<2 x !spirv.array<3 x i32>>
  return
}

func.func @list_for_a_struct() {
  %value = spirv.Constant [1 : i32, 2.0 : f32] : !spirv.struct<(i32, f32)>
  return
}

// -----

func.func @tensor_has_every_number() {
  // expected-error @+1 {{has 5 numbers}}
  %value = spirv.Constant dense<1> : tensor<5xi32> : !spirv.array<6 x i32>
  return
}

// -----

func.func @members_have_their_types() {
  // expected-error @+1 {{where a constant of 'f32' is needed}}
  %value = spirv.Constant [1 : i32, 2 : i32] : !spirv.struct<(i32, f32)>
  return
}

// -----

func.func @struct_has_every_member() {
  // expected-error @+1 {{has 1 constituents}}
  %value = spirv.Constant [1 : i32] : !spirv.struct<(i32, f32)>
  return
}

// -----

func.func @replicated_part_fits() {
  // expected-error @+1 {{where a constant of 'f32' is needed}}
  %value = spirv.EXT.ConstantCompositeReplicate [1 : i32] : vector<2xf32>
  return
}

// -----

func.func @specialization_takes_constants(%i: i32) {
  // expected-error @+1 {{must be a constant or a specialization constant}}
  %value = spirv.SpecConstantOperation wraps "spirv.IAdd"(%i, %i) : (i32, i32) -> i32
  return
}

// -----

func.func @specialization_has_few_operations(%i: i32) {
  // expected-error @+1 {{cannot perform}}
  %value = spirv.SpecConstantOperation wraps "spirv.BitCount"(%i) : (i32) -> i32
  return
}

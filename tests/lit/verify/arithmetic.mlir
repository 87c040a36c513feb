// RUN: sprig-opt %s --split-input-file --verify-diagnostics

func.func @signedness_may_mix(%i: i32, %s: si32) {
  %result = spirv.IAdd(%i, %s) : (i32, si32) -> si32
  return
}

func.func @shift_amount_has_its_own_width(%l: i64, %h: i16) {
  %result = spirv.ShiftLeftLogical(%l, %h) : (i64, i16) -> i64
  return
}

func.func @packed_dot_needs_only_8_bits(%i: i32) {
  %result = spirv.SDot(%i, %i, <PackedVectorFormat4x8Bit>) : (i32, i32) -> i16
  return
}

func.func @matrix_times_vector(%m23: !spirv.matrix<2 x vector<3xf32>>, %f2: vector<2xf32>) {
  %result = spirv.MatrixTimesVector(%m23, %f2) : (!spirv.matrix<2 x vector<3xf32>>, vector<2xf32>) -> vector<3xf32>
  return
}

func.func @outer_product(%f3: vector<3xf32>, %f2: vector<2xf32>) {
  %result = spirv.OuterProduct(%f3, %f2) : (vector<3xf32>, vector<2xf32>) -> !spirv.matrix<2 x vector<3xf32>>
  return
}

func.func @one_condition_selects_a_struct(%b: i1, %pair: !spirv.struct<(i32, f32)>) {
  %result = spirv.Select(%b, %pair, %pair) : (i1, !spirv.struct<(i32, f32)>, !spirv.struct<(i32, f32)>) -> !spirv.struct<(i32, f32)>
  return
}

// -----

func.func @widths_may_not_mix(%i: i32, %l: i64) {
  // expected-error @+1 {{operand #1 must have the width of the result, 'i32', but is 'i64'}}
  %result = spirv.IAdd(%i, %l) : (i32, i64) -> i32
  return
}

// -----

func.func @floats_are_not_integers(%f: f32) {
  // expected-error @+1 {{result must be an integer}}
  %result = spirv.IMul(%f, %f) : (f32, f32) -> f32
  return
}

// -----

func.func @brain_floats_have_no_sum(%brain: bf16) {
  // expected-error @+1 {{must be an IEEE float}}
  %result = spirv.FAdd(%brain, %brain) : (bf16, bf16) -> bf16
  return
}

// -----

func.func @odd_vector(%f5: vector<5xf32>) {
  // expected-error @+1 {{must have 2, 3, 4, 8 or 16 components}}
  %result = spirv.FNegate(%f5) : (vector<5xf32>) -> vector<5xf32>
  return
}

// -----

func.func @type_for_a_value() {
  // expected-error @+1 {{but is the type 'f32'}}
  %result = spirv.FNegate(f32) : f32
  return
}

// -----

func.func @missing_result(%f: f32) {
  // expected-error @+1 {{result must be an IEEE float}}
  spirv.FNegate(%f) : (f32) -> ()
  return
}

// -----

func.func @shift_amount_has_the_base_shape(%i2: vector<2xi32>, %i: i32) {
  // expected-error @+1 {{operand #1 must have the shape of the result}}
  %result = spirv.ShiftRightLogical(%i2, %i) : (vector<2xi32>, i32) -> vector<2xi32>
  return
}

// -----

func.func @comparison_keeps_the_shape(%f2: vector<2xf32>) {
  // expected-error @+1 {{operand #0 must have the shape of the result}}
  %result = spirv.FOrdEqual(%f2, %f2) : (vector<2xf32>, vector<2xf32>) -> i1
  return
}

// -----

func.func @carry_is_like_the_sum(%i: i32) {
  // expected-error @+1 {{all operand types and struct member types are the same}}
  %result = spirv.IAddCarry(%i, %i) : (i32, i32) -> !spirv.struct<(i32, f32)>
  return
}

// -----

func.func @vectors_are_not_packed(%bytes: vector<4xi8>) {
  // expected-error @+1 {{since it has a packed format}}
  %result = spirv.UDot(%bytes, %bytes, <PackedVectorFormat4x8Bit>) : (vector<4xi8>, vector<4xi8>) -> i32
  return
}

// -----

func.func @dot_is_wide_enough(%i2: vector<2xi32>) {
  // expected-error @+1 {{must be as wide as the components}}
  %result = spirv.SDot(%i2, %i2) : (vector<2xi32>, vector<2xi32>) -> i16
  return
}

// -----

func.func @inner_sizes_agree(%m23: !spirv.matrix<2 x vector<3xf32>>, %m33: !spirv.matrix<3 x vector<3xf32>>) {
  // expected-error @+1 {{cannot multiply the 2 columns}}
  %result = spirv.MatrixTimesMatrix(%m23, %m33) : (!spirv.matrix<2 x vector<3xf32>>, !spirv.matrix<3 x vector<3xf32>>) -> !spirv.matrix<3 x vector<3xf32>>
  return
}

// -----

func.func @transpose_swaps_sizes(%m23: !spirv.matrix<2 x vector<3xf32>>) {
  // expected-error @+1 {{gives 2 rows and 3 columns}}
  %result = spirv.Transpose(%m23) : (!spirv.matrix<2 x vector<3xf32>>) -> !spirv.matrix<2 x vector<3xf32>>
  return
}

// -----

func.func @conditions_match_lanes(%b2: vector<2xi1>, %f3: vector<3xf32>) {
  // expected-error @+1 {{operand #0 must have the shape of the result}}
  %result = spirv.Select(%b2, %f3, %f3) : (vector<2xi1>, vector<3xf32>, vector<3xf32>) -> vector<3xf32>
  return
}

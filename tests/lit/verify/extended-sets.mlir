// RUN: sprig-opt %s --split-input-file --verify-diagnostics

func.func @square_root_of_a_double(%d: f64) {
  %result = spirv.GL.Sqrt(%d) : (f64) -> f64
  return
}

func.func @interpolation(%input: !spirv.ptr<f32, Input>, %i: i32) {
  %result = spirv.GL.InterpolateAtSample(%input, %i) : (!spirv.ptr<f32, Input>, i32) -> f32
  return
}

func.func @opencl_sine_of_a_double(%d: f64) {
  %result = spirv.CL.sin(%d) : (f64) -> f64
  return
}

func.func @vector_load(%l: i64, %global: !spirv.ptr<f32, CrossWorkgroup>) {
  %result = spirv.CL.vloadn(%l, %global, 4) : (i64, !spirv.ptr<f32, CrossWorkgroup>) -> vector<4xf32>
  return
}

// -----

func.func @sine_of_a_double(%d: f64) {
  // expected-error @+1 {{must be a 16-bit or 32-bit IEEE float}}
  %result = spirv.GL.Sin(%d) : (f64) -> f64
  return
}

// -----

func.func @cross_of_three(%f2: vector<2xf32>) {
  // expected-error @+1 {{vector of 3}}
  %result = spirv.GL.Cross(%f2, %f2) : (vector<2xf32>, vector<2xf32>) -> vector<2xf32>
  return
}

// -----

func.func @determinant_is_square(%m23: !spirv.matrix<2 x vector<3xf32>>) {
  // expected-error @+1 {{must be a square matrix}}
  %result = spirv.GL.Determinant(%m23) : (!spirv.matrix<2 x vector<3xf32>>) -> f32
  return
}

// -----

func.func @exponent_is_an_integer(%f: f32) {
  // expected-error @+1 {{must end in a 32-bit integer}}
  %result = spirv.GL.FrexpStruct(%f) : (f32) -> !spirv.struct<(f32, f32)>
  return
}

// -----

func.func @only_inputs_are_interpolated(%pf: !spirv.ptr<f32, Function>) {
  // expected-error @+1 {{must point into Input}}
  %result = spirv.GL.InterpolateAtCentroid(%pf) : (!spirv.ptr<f32, Function>) -> f32
  return
}

// -----

func.func @vector_load_counts_lanes(%l: i64, %global: !spirv.ptr<f32, CrossWorkgroup>) {
  // expected-error @+1 {{must have 3 components}}
  %result = spirv.CL.vloadn(%l, %global, 3) : (i64, !spirv.ptr<f32, CrossWorkgroup>) -> vector<4xf32>
  return
}

// -----

func.func @upsample_doubles(%h: i16) {
  // expected-error @+1 {{twice as wide}}
  %result = spirv.CL.u_upsample(%h, %h) : (i16, i16) -> i64
  return
}

// -----

func.func @second_result_is_writable(%f: f32, %input: !spirv.ptr<f32, Input>) {
  // expected-error @+1 {{must point into Function, Workgroup, CrossWorkgroup or Generic}}
  %result = spirv.CL.fract(%f, %input) : (f32, !spirv.ptr<f32, Input>) -> f32
  return
}

// RUN: sprig-opt %s --split-input-file --verify-diagnostics

func.func @bitcast_regroups_bits(%i2: vector<2xi32>) {
  %result = spirv.Bitcast(%i2) : (vector<2xi32>) -> f64
  return
}

func.func @bitcast_of_a_pointer(%global: !spirv.ptr<f32, CrossWorkgroup>) {
  %result = spirv.Bitcast(%global) : (!spirv.ptr<f32, CrossWorkgroup>) -> i64
  return
}

func.func @encodings_of_one_width_differ(%half: f16) {
  %result = spirv.FConvert(%half) : (f16) -> bf16
  return
}

func.func @explicit_cast(%generic: !spirv.ptr<f32, Generic>) {
  %result = spirv.GenericCastToPtrExplicit(%generic, <CrossWorkgroup>) : (!spirv.ptr<f32, Generic>) -> !spirv.ptr<f32, CrossWorkgroup>
  return
}

// -----

func.func @bitcast_keeps_the_size(%f3: vector<3xf32>) {
  // expected-error @+1 {{cannot make the 96 bits}}
  %result = spirv.Bitcast(%f3) : (vector<3xf32>) -> i64
  return
}

// -----

func.func @pointer_is_no_float(%global: !spirv.ptr<f32, CrossWorkgroup>) {
  // expected-error @+1 {{result must be an integer scalar}}
  %result = spirv.Bitcast(%global) : (!spirv.ptr<f32, CrossWorkgroup>) -> f64
  return
}

// -----

func.func @resize_changes_the_width(%i: i32) {
  // expected-error @+1 {{must change the width}}
  %result = spirv.SConvert(%i) : (i32) -> si32
  return
}

// -----

func.func @conversion_keeps_the_lanes(%i2: vector<2xi32>) {
  // expected-error @+1 {{must have the shape of the result}}
  %result = spirv.ConvertSToF(%i2) : (vector<2xi32>) -> vector<3xf32>
  return
}

// -----

func.func @input_is_not_generic(%input: !spirv.ptr<f32, Input>) {
  // expected-error @+1 {{must point into Function, Workgroup or CrossWorkgroup}}
  %result = spirv.PtrCastToGeneric(%input) : (!spirv.ptr<f32, Input>) -> !spirv.ptr<f32, Generic>
  return
}

// -----

func.func @explicit_cast_names_its_class(%generic: !spirv.ptr<f32, Generic>) {
  // expected-error @+1 {{the storage class that the op names}}
  %result = spirv.GenericCastToPtrExplicit(%generic, <Workgroup>) : (!spirv.ptr<f32, Generic>) -> !spirv.ptr<f32, CrossWorkgroup>
  return
}

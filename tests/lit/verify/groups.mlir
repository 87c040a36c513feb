// RUN: sprig-opt %s --split-input-file --verify-diagnostics

func.func @clusters(%i: i32) {
  %result = spirv.GroupNonUniformIAdd(<Subgroup>, <ClusteredReduce>, %i, 4 : i32) : (i32) -> i32
  return
}

func.func @broadcast_from_any_lane(%f: f32, %i: i32) {
  %result = spirv.GroupNonUniformBroadcast(<Subgroup>, %f, %i) : (f32, i32) -> f32
  return
}

func.func @matrix_product(%ma: !spirv.coopmatrix<4x8xf16, Subgroup, MatrixA>, %mb: !spirv.coopmatrix<8x2xf16, Subgroup, MatrixB>, %mc: !spirv.coopmatrix<4x2xf32, Subgroup, MatrixAcc>) {
  %result = spirv.KHR.CooperativeMatrixMulAdd(%ma, %mb, %mc) : (!spirv.coopmatrix<4x8xf16, Subgroup, MatrixA>, !spirv.coopmatrix<8x2xf16, Subgroup, MatrixB>, !spirv.coopmatrix<4x2xf32, Subgroup, MatrixAcc>) -> !spirv.coopmatrix<4x2xf32, Subgroup, MatrixAcc>
  return
}

// -----

func.func @scope_is_a_group() {
  // expected-error @+1 {{scope Workgroup or Subgroup}}
  %result = spirv.GroupNonUniformElect(<Device>) : i1
  return
}

// -----

func.func @cluster_size_is_given(%f: f32) {
  // expected-error @+1 {{needs a cluster size}}
  %result = spirv.GroupNonUniformFAdd(<Subgroup>, <ClusteredReduce>, %f) : (f32) -> f32
  return
}

// -----

func.func @cluster_size_is_a_power_of_two(%i: i32) {
  // expected-error @+1 {{cluster size 6}}
  %result = spirv.GroupNonUniformIAdd(<Subgroup>, <ClusteredReduce>, %i, 6 : i32) : (i32) -> i32
  return
}

// -----

func.func @ballot_has_128_bits(%i3: vector<3xi32>) {
  // expected-error @+1 {{an unsigned 32-bit integer vector of 4}}
  %result = spirv.GroupNonUniformInverseBallot(<Subgroup>, %i3) : (vector<3xi32>) -> i1
  return
}

// -----

func.func @lane_is_unsigned(%f: f32, %s: si32) {
  // expected-error @+1 {{operand #1 must be an unsigned integer scalar}}
  %result = spirv.GroupNonUniformShuffle(<Subgroup>, %f, %s) : (f32, si32) -> f32
  return
}

// -----

func.func @clock_has_64_bits() {
  // expected-error @+1 {{must be 'i64' or 'vector<2xi32>'}}
  %result = spirv.KHR.ReadClock(<Subgroup>) : i32
  return
}

// -----

func.func @matrix_uses(%mb: !spirv.coopmatrix<8x2xf16, Subgroup, MatrixB>, %mc: !spirv.coopmatrix<4x2xf32, Subgroup, MatrixAcc>) {
  // expected-error @+1 {{must have the use MatrixA}}
  %result = spirv.KHR.CooperativeMatrixMulAdd(%mb, %mb, %mc) : (!spirv.coopmatrix<8x2xf16, Subgroup, MatrixB>, !spirv.coopmatrix<8x2xf16, Subgroup, MatrixB>, !spirv.coopmatrix<4x2xf32, Subgroup, MatrixAcc>) -> !spirv.coopmatrix<4x2xf32, Subgroup, MatrixAcc>
  return
}

// -----

func.func @matrix_sizes(%ma: !spirv.coopmatrix<4x8xf16, Subgroup, MatrixA>, %mb: !spirv.coopmatrix<8x2xf16, Subgroup, MatrixB>, %tall: !spirv.coopmatrix<16x2xf32, Subgroup, MatrixAcc>) {
  // expected-error @+1 {{differ in their size M}}
  %result = spirv.KHR.CooperativeMatrixMulAdd(%ma, %mb, %tall) : (!spirv.coopmatrix<4x8xf16, Subgroup, MatrixA>, !spirv.coopmatrix<8x2xf16, Subgroup, MatrixB>, !spirv.coopmatrix<16x2xf32, Subgroup, MatrixAcc>) -> !spirv.coopmatrix<16x2xf32, Subgroup, MatrixAcc>
  return
}

// -----

func.func @floats_do_not_saturate(%ma: !spirv.coopmatrix<4x8xf16, Subgroup, MatrixA>, %mb: !spirv.coopmatrix<8x2xf16, Subgroup, MatrixB>, %mc: !spirv.coopmatrix<4x2xf32, Subgroup, MatrixAcc>) {
  // expected-error @+1 {{must hold integers}}
  %result = spirv.KHR.CooperativeMatrixMulAdd(%ma, %mb, %mc, <AccSat>) : (!spirv.coopmatrix<4x8xf16, Subgroup, MatrixA>, !spirv.coopmatrix<8x2xf16, Subgroup, MatrixB>, !spirv.coopmatrix<4x2xf32, Subgroup, MatrixAcc>) -> !spirv.coopmatrix<4x2xf32, Subgroup, MatrixAcc>
  return
}

// -----

func.func @pipe_is_a_pipe(%i: i32) {
  // expected-error @+1 {{must be of an OpTypePipe}}
  %result = spirv.GetNumPipePackets(%i, %i, %i) : (i32, i32, i32) -> i32
  return
}

// -----

func.func @ray_query_is_a_ray_query(%pf: !spirv.ptr<f32, Function>) {
  // expected-error @+1 {{must point to an OpTypeRayQueryKHR}}
  %result = spirv.KHR.RayQueryProceed(%pf) : (!spirv.ptr<f32, Function>) -> i1
  return
}

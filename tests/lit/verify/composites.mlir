// RUN: sprig-opt %s --split-input-file --verify-diagnostics

func.func @vector_from_vectors(%f: f32, %f2: vector<2xf32>) {
  %result = spirv.CompositeConstruct(%f, %f2, %f) : (f32, vector<2xf32>, f32) -> vector<4xf32>
  return
}

func.func @undefined_lane(%f2: vector<2xf32>, %f3: vector<3xf32>) {
  %result = spirv.VectorShuffle(%f2, %f3, 4, 4294967295) : (vector<2xf32>, vector<3xf32>) -> vector<2xf32>
  return
}

func.func @logical_copy_drops_a_stride(%array: !spirv.array<2 x f32>) {
  %result = spirv.CopyLogical(%array) : (!spirv.array<2 x f32>) -> !spirv.array<2 x f32, stride=4>
  return
}

// -----

func.func @too_few_components(%f: f32, %f2: vector<2xf32>) {
  // expected-error @+1 {{has 3 components, but 'vector<4xf32>' needs 4}}
  %result = spirv.CompositeConstruct(%f, %f2) : (f32, vector<2xf32>) -> vector<4xf32>
  return
}

// -----

func.func @members_in_order(%f: f32, %i: i32) {
  // expected-error @+1 {{operand #0 must be 'i32', but is 'f32'}}
  %result = spirv.CompositeConstruct(%f, %i) : (f32, i32) -> !spirv.struct<(i32, f32)>
  return
}

// -----

func.func @index_past_the_end(%array: !spirv.array<2 x f32>) {
  // expected-error @+1 {{picks part 2}}
  %result = spirv.CompositeExtract(%array, 2) : (!spirv.array<2 x f32>) -> f32
  return
}

// -----

func.func @index_into_a_scalar(%pair: !spirv.struct<(i32, f32)>) {
  // expected-error @+1 {{picks part 0, which 'f32' does not have}}
  %result = spirv.CompositeExtract(%pair, 1, 0) : (!spirv.struct<(i32, f32)>) -> f32
  return
}

// -----

func.func @inserted_part_fits(%f: f32, %pair: !spirv.struct<(i32, f32)>) {
  // expected-error @+1 {{operand #0 must be 'i32'}}
  %result = spirv.CompositeInsert(%f, %pair, 0) : (f32, !spirv.struct<(i32, f32)>) -> !spirv.struct<(i32, f32)>
  return
}

// -----

func.func @lane_past_both_vectors(%f2: vector<2xf32>) {
  // expected-error @+1 {{picks component 4}}
  %result = spirv.VectorShuffle(%f2, %f2, 0, 4) : (vector<2xf32>, vector<2xf32>) -> vector<2xf32>
  return
}

// -----

func.func @logical_copy_keeps_lengths(%array: !spirv.array<2 x f32>) {
  // expected-error @+1 {{differs in more than decorations}}
  %result = spirv.CopyLogical(%array) : (!spirv.array<2 x f32>) -> !spirv.array<3 x f32>
  return
}

// RUN: sprig-opt %s --split-input-file --verify-diagnostics

func.func @sample_with_gradients(%tex: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, %f2: vector<2xf32>) {
  %result = spirv.ImageSampleExplicitLod(%tex, %f2, <Grad>, %f2, %f2) : (!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>, vector<2xf32>, vector<2xf32>) -> vector<4xf32>
  return
}

func.func @sparse_gather(%tex: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, %f2: vector<2xf32>) {
  %result = spirv.ImageSparseGather(%tex, %f2, 0 : i32) : (!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>) -> !spirv.struct<(i32, vector<4xf32>)>
  return
}

func.func @read_one_sample(%samples: !spirv.image<f32, Dim2D, NoDepth, Arrayed, MultiSampled, NoSampler, R32f>, %i3: vector<3xi32>, %i: i32) {
  %result = spirv.ImageRead(%samples, %i3, <Sample>, %i) : (!spirv.image<f32, Dim2D, NoDepth, Arrayed, MultiSampled, NoSampler, R32f>, vector<3xi32>, i32) -> vector<4xf32>
  return
}

func.func @size_counts_layers(%samples: !spirv.image<f32, Dim2D, NoDepth, Arrayed, MultiSampled, NoSampler, R32f>) {
  %result = spirv.ImageQuerySize(%samples) : (!spirv.image<f32, Dim2D, NoDepth, Arrayed, MultiSampled, NoSampler, R32f>) -> vector<3xi32>
  return
}

// -----

func.func @texel_is_the_sampled_type(%tex: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, %f2: vector<2xf32>) {
  // expected-error @+1 {{but its image holds 'f32'}}
  %result = spirv.ImageSampleImplicitLod(%tex, %f2) : (!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>) -> vector<4xi32>
  return
}

// -----

func.func @depth_is_one_number(%tex: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, %f2: vector<2xf32>, %f: f32) {
  // expected-error @+1 {{must hold one number}}
  %result = spirv.ImageSampleDrefImplicitLod(%tex, %f2, %f) : (!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>, f32) -> vector<4xf32>
  return
}

// -----

func.func @implicit_has_no_level(%tex: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, %f2: vector<2xf32>, %f: f32) {
  // expected-error @+1 {{cannot have Lod}}
  %result = spirv.ImageSampleImplicitLod(%tex, %f2, <Lod>, %f) : (!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>, f32) -> vector<4xf32>
  return
}

// -----

func.func @explicit_has_a_level(%tex: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, %f2: vector<2xf32>) {
  // expected-error @+1 {{needs either Lod or Grad}}
  %result = spirv.ImageSampleExplicitLod(%tex, %f2, <None>) : (!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>) -> vector<4xf32>
  return
}

// -----

func.func @constant_offset(%tex: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, %f2: vector<2xf32>, %i2: vector<2xi32>) {
  // expected-error @+1 {{must be a constant}}
  %result = spirv.ImageSampleImplicitLod(%tex, %f2, <ConstOffset>, %i2) : (!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>, vector<2xi32>) -> vector<4xf32>
  return
}

// -----

func.func @cube_has_no_offset(%cube: !spirv.sampled_image<!spirv.image<f32, Cube, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, %f3: vector<3xf32>, %i: i32, %i3: vector<3xi32>) {
  // expected-error @+1 {{cannot use an offset with an image whose dimension is Cube}}
  %result = spirv.ImageGather(%cube, %f3, %i, <Offset>, %i3) : (!spirv.sampled_image<!spirv.image<f32, Cube, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<3xf32>, i32, vector<3xi32>) -> vector<4xf32>
  return
}

// -----

func.func @cube_is_not_projected(%cube: !spirv.sampled_image<!spirv.image<f32, Cube, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, %f4: vector<4xf32>) {
  // expected-error @+1 {{dimension is Cube}}
  %result = spirv.ImageSampleProjImplicitLod(%cube, %f4) : (!spirv.sampled_image<!spirv.image<f32, Cube, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<4xf32>) -> vector<4xf32>
  return
}

// -----

func.func @multisampled_needs_a_sample(%samples: !spirv.image<f32, Dim2D, NoDepth, Arrayed, MultiSampled, NoSampler, R32f>, %i3: vector<3xi32>, %f4: vector<4xf32>) {
  // expected-error @+1 {{must have a Sample}}
  spirv.ImageWrite(%samples, %i3, %f4) : (!spirv.image<f32, Dim2D, NoDepth, Arrayed, MultiSampled, NoSampler, R32f>, vector<3xi32>, vector<4xf32>) -> ()
  return
}

// -----

func.func @fetch_needs_a_texture(%image: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, R32f>, %i2: vector<2xi32>) {
  // expected-error @+1 {{meant for a sampler}}
  %result = spirv.ImageFetch(%image, %i2) : (!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, R32f>, vector<2xi32>) -> vector<4xf32>
  return
}

// -----

func.func @size_without_layers(%samples: !spirv.image<f32, Dim2D, NoDepth, Arrayed, MultiSampled, NoSampler, R32f>) {
  // expected-error @+1 {{must have 3 components}}
  %result = spirv.ImageQuerySize(%samples) : (!spirv.image<f32, Dim2D, NoDepth, Arrayed, MultiSampled, NoSampler, R32f>) -> vector<2xi32>
  return
}

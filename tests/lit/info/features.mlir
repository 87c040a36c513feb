// RUN: sprig info %s | FileCheck %s --match-full-lines

// RUN: sed 's/v1.0/v1.3/' %s | sprig info - | FileCheck %s --check-prefix=CORE

// CORE: SPV_KHR_storage_buffer_storage_class no op needs it this version has it in its core

// CHECK: set 0, binding 0 pictures[4] {{.*}} combined image sampler, unused
// CHECK: set 0, binding 1 halves struct storage buffer, read only, 2 bytes, unused
// CHECK: location 2 colour vector<4xf32> unused
// CHECK: Capabilities
// CHECK-NEXT: Shader {{.*}}
// CHECK-NEXT: Float64 spirv.FConvert in widen for type 'f64'
// CHECK-NEXT: StorageBuffer16BitAccess spirv.GlobalVariable in halves {{.*}}
// CHECK-NEXT: Int8 no op needs it
// CHECK: Extensions
// CHECK-NEXT: SPV_KHR_16bit_storage spirv.GlobalVariable in halves {{.*}}
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Float64, StorageBuffer16BitAccess, Int8],
    [SPV_KHR_16bit_storage, SPV_KHR_storage_buffer_storage_class]> {
  spirv.GlobalVariable @halves bind(0, 1) {non_writable} : !spirv.ptr<!spirv.struct<(f16 [0])>, StorageBuffer>
  spirv.GlobalVariable @pictures bind(0, 0) : !spirv.ptr<!spirv.array<4 x !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>>, UniformConstant>
  spirv.GlobalVariable @colour {location = 2 : i32} : !spirv.ptr<vector<4xf32>, Output>
  spirv.func @widen() "None" {
    %one = spirv.Constant 1.0 : f32
    %wide = spirv.FConvert %one : f32 to f64
    spirv.Return
  }
  spirv.EntryPoint "Fragment" @widen, @colour
}

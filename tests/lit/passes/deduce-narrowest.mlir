// Of the capabilities that serve, the narrowest is taken, and no vendor's.
// RUN: sprig-opt --spirv-update-vce %s | FileCheck %s

// The built-in comes first, and must not bring in Geometry.
// CHECK: @hit {{.*}}<v1.0, [RayTracingKHR, Shader], [SPV_KHR_ray_tracing]>
spirv.module @hit Logical GLSL450 {
  spirv.GlobalVariable @id built_in("PrimitiveId") : !spirv.ptr<i32, Input>
  spirv.func @main() "None" { spirv.Return }
  spirv.EntryPoint "ClosestHitKHR" @main, @id
}

// CHECK: @scene {{.*}}[RayQueryKHR, Shader], [SPV_KHR_ray_query]>
spirv.module @scene Logical GLSL450 {
  spirv.GlobalVariable @scene : !spirv.ptr<!spirv.AccelerationStructureKHR, UniformConstant>
  spirv.func @main() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @main
}

// CHECK: @primitive {{.*}}MeshShadingEXT{{.*}}[SPV_EXT_mesh_shader]>
spirv.module @primitive Logical GLSL450 {
  spirv.GlobalVariable @flag {per_primitive_ext} : !spirv.ptr<f32, Input>
  spirv.func @main() "None" { spirv.Return }
  spirv.EntryPoint "Fragment" @main, @flag
}

// CHECK: @stores_halves {{.*}}[Float16Buffer,
spirv.module @stores_halves Physical64 OpenCL {
  spirv.func @main(%p: !spirv.ptr<f16, CrossWorkgroup>) "None" { spirv.Return }
}

// CHECK: @loads_halves {{.*}}[Float16,
spirv.module @loads_halves Physical64 OpenCL {
  spirv.func @main(%p: !spirv.ptr<f16, CrossWorkgroup>) "None" {
    %half = spirv.Load "CrossWorkgroup" %p : f16
    spirv.Return
  }
}

// An image of unknown use may be written, so SampledBuffer may not be enough.
// CHECK: @texels {{.*}}requires {{.*}}ImageBuffer{{.*}} attributes
spirv.module @texels Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, ImageBuffer], []>, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @image : !spirv.ptr<!spirv.image<f32, Buffer, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, R32f>, UniformConstant>
}

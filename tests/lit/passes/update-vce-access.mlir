// RUN: sprig-opt %s --split-input-file --verify-diagnostics --spirv-update-vce | FileCheck %s

// CHECK: @layer_from_a_vertex {{.*}} requires #spirv.vce<v1.0, [ShaderViewportIndexLayerEXT, Shader], [SPV_EXT_shader_viewport_index_layer]>
spirv.module @layer_from_a_vertex Logical GLSL450 {
  spirv.EntryPoint "Vertex" @main, @out
  spirv.GlobalVariable @out built_in("Layer") : !spirv.ptr<i32, Output>
  spirv.func @main() "None" {
    %out = spirv.mlir.addressof @out : !spirv.ptr<i32, Output>
    %one = spirv.Constant 1 : i32
    spirv.Store "Output" %out, %one : i32
    spirv.Return
  }
}

// -----

// CHECK: @layer_from_geometry {{.*}} requires #spirv.vce<v1.0, [Geometry, Shader], []>
spirv.module @layer_from_geometry Logical GLSL450 {
  spirv.EntryPoint "Geometry" @main, @out
  spirv.GlobalVariable @out built_in("Layer") : !spirv.ptr<i32, Output>
  spirv.func @main() "None" {
    %out = spirv.mlir.addressof @out : !spirv.ptr<i32, Output>
    %one = spirv.Constant 1 : i32
    spirv.Store "Output" %out, %one : i32
    spirv.Return
  }
}

// -----

// CHECK: @viewport_keeps_the_core_capability {{.*}} requires #spirv.vce<v1.5, [ShaderViewportIndex, Shader], []>
spirv.module @viewport_keeps_the_core_capability Logical GLSL450 requires #spirv.vce<v1.5, [Shader, ShaderViewportIndex], []> {
  spirv.EntryPoint "Vertex" @main, @out
  spirv.GlobalVariable @out built_in("ViewportIndex") : !spirv.ptr<i32, Output>
  spirv.func @main() "None" {
    %out = spirv.mlir.addressof @out : !spirv.ptr<i32, Output>
    %one = spirv.Constant 1 : i32
    spirv.Store "Output" %out, %one : i32
    spirv.Return
  }
}

// -----

// CHECK: @unused_distances {{.*}} requires #spirv.vce<v1.0, [Shader], []>
!vertex = !spirv.struct<(
  f32 [BuiltIn="PointSize"],
  !spirv.array<1 x f32> [BuiltIn="ClipDistance"],
  !spirv.array<1 x f32> [BuiltIn="CullDistance"]
), Block>
spirv.module @unused_distances Logical GLSL450 {
  spirv.EntryPoint "Vertex" @main, @out
  spirv.GlobalVariable @out : !spirv.ptr<!vertex, Output>
  spirv.func @main() "None" {
    %out = spirv.mlir.addressof @out : !spirv.ptr<!vertex, Output>
    %index = spirv.Constant 0 : i32
    %member = spirv.AccessChain %out[%index] : !spirv.ptr<!vertex, Output>, i32 -> !spirv.ptr<f32, Output>
    spirv.Return
  }
}

// -----

// CHECK: @only_clips {{.*}} requires #spirv.vce<v1.0, [Shader, ClipDistance], []>
!vertex = !spirv.struct<(
  f32 [BuiltIn="PointSize"],
  !spirv.array<1 x f32> [BuiltIn="ClipDistance"],
  !spirv.array<1 x f32> [BuiltIn="CullDistance"]
), Block>
spirv.module @only_clips Logical GLSL450 {
  spirv.EntryPoint "Vertex" @main, @out
  spirv.GlobalVariable @out : !spirv.ptr<!vertex, Output>
  spirv.func @main() "None" {
    %out = spirv.mlir.addressof @out : !spirv.ptr<!vertex, Output>
    %index = spirv.Constant 1 : i32
    %member = spirv.AccessChain %out[%index] : !spirv.ptr<!vertex, Output>, i32 -> !spirv.ptr<!spirv.array<1 x f32>, Output>
    spirv.Return
  }
}

// -----

// CHECK: @tessellated_points {{.*}} requires #spirv.vce<v1.0, [Tessellation, Shader, TessellationPointSize], []>
!vertex = !spirv.struct<(
  f32 [BuiltIn="PointSize"],
  !spirv.array<1 x f32> [BuiltIn="ClipDistance"],
  !spirv.array<1 x f32> [BuiltIn="CullDistance"]
), Block>
spirv.module @tessellated_points Logical GLSL450 {
  spirv.EntryPoint "TessellationEvaluation" @main, @out
  spirv.GlobalVariable @out : !spirv.ptr<!vertex, Output>
  spirv.func @main() "None" {
    %out = spirv.mlir.addressof @out : !spirv.ptr<!vertex, Output>
    %index = spirv.Constant 0 : i32
    %member = spirv.AccessChain %out[%index] : !spirv.ptr<!vertex, Output>, i32 -> !spirv.ptr<f32, Output>
    spirv.Return
  }
}

// -----

// CHECK: @geometry_points {{.*}} requires #spirv.vce<v1.0, [Geometry, Shader, GeometryPointSize], []>
!vertex = !spirv.struct<(
  f32 [BuiltIn="PointSize"],
  !spirv.array<1 x f32> [BuiltIn="ClipDistance"],
  !spirv.array<1 x f32> [BuiltIn="CullDistance"]
), Block>
spirv.module @geometry_points Logical GLSL450 {
  spirv.EntryPoint "Geometry" @main, @out
  spirv.GlobalVariable @out : !spirv.ptr<!vertex, Output>
  spirv.func @main() "None" {
    %out = spirv.mlir.addressof @out : !spirv.ptr<!vertex, Output>
    %index = spirv.Constant 0 : i32
    %member = spirv.AccessChain %out[%index] : !spirv.ptr<!vertex, Output>, i32 -> !spirv.ptr<f32, Output>
    spirv.Return
  }
}

// -----

// CHECK: @non_uniform_buffers {{.*}} requires #spirv.vce<v1.5, [Shader, RuntimeDescriptorArray, ShaderNonUniform, StorageBufferArrayNonUniformIndexing], []>
!block = !spirv.struct<(i32 [0]), Block>
!all = !spirv.ptr<!spirv.rtarray<!block>, StorageBuffer>
spirv.module @non_uniform_buffers Logical GLSL450 {
  spirv.EntryPoint "GLCompute" @main
  spirv.GlobalVariable @all bind(0, 0) : !all
  spirv.func @main() "None" {
    %all = spirv.mlir.addressof @all : !all
    %index = spirv.Undef : i32
    %one = spirv.AccessChain %all[%index] {non_uniform} : !all, i32 -> !spirv.ptr<!block, StorageBuffer>
    spirv.Return
  }
}

// -----

// CHECK: @shared_block {{.*}} requires #spirv.vce<v1.4, [Shader, WorkgroupMemoryExplicitLayoutKHR], [SPV_KHR_workgroup_memory_explicit_layout]>
!block = !spirv.struct<(i32 [0]), Block>
spirv.module @shared_block Logical GLSL450 {
  spirv.EntryPoint "GLCompute" @main
  spirv.GlobalVariable @shared : !spirv.ptr<!block, Workgroup>
  spirv.func @main() "None" {
    spirv.Return
  }
}

// -----

// CHECK: @narrow_shared_block {{.*}} requires #spirv.vce<v1.4, [Shader, WorkgroupMemoryExplicitLayoutKHR, WorkgroupMemoryExplicitLayout8BitAccessKHR, WorkgroupMemoryExplicitLayout16BitAccessKHR], [SPV_KHR_workgroup_memory_explicit_layout]>
spirv.module @narrow_shared_block Logical GLSL450 {
  spirv.EntryPoint "GLCompute" @main
  spirv.GlobalVariable @shared : !spirv.ptr<!spirv.struct<(i8 [0], i16 [2]), Block>, Workgroup>
  spirv.func @main() "None" {
    spirv.Return
  }
}

// RUN: sprig-opt %s --split-input-file --verify-diagnostics --spirv-update-vce | FileCheck %s

// CHECK: @inherits_its_target {{.*}} requires #spirv.vce<v1.0, [Float64, Shader, Matrix], []>
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, Float64, Int64], []>, #spirv.resource_limits<>>} {
  module {
    spirv.module @inherits_its_target Logical GLSL450 {
      spirv.func @twice(%x: f64) -> f64 "None" {
        %sum = spirv.FAdd %x, %x : f64
        spirv.ReturnValue %sum : f64
      }
    }
  }
}

// -----

// CHECK: @library_without_target {{.*}} requires #spirv.vce<v1.0, [Int64, Addresses, Kernel, Linkage], []>
spirv.module @library_without_target Physical64 OpenCL {
  spirv.GlobalVariable @counter : !spirv.ptr<i64, Workgroup>
}

// -----

// CHECK: @keeps_what_leaves_no_trace {{.*}} requires #spirv.vce<v1.3, [SampledImageArrayDynamicIndexing, Shader], ["SPV_ACME_own"]>
spirv.module @keeps_what_leaves_no_trace Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Float64, SubgroupBallotKHR, SampledImageArrayDynamicIndexing], [SPV_KHR_shader_ballot, "SPV_ACME_own"]> {
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main
}

// -----

// CHECK: @interface_follows_the_version {{.*}} requires #spirv.vce<v1.4,
// CHECK: spirv.EntryPoint "Vertex" @main, @pair
spirv.module @interface_follows_the_version Logical GLSL450 {
  spirv.GlobalVariable @pair : !spirv.ptr<vector<2xf32>, Private>
  spirv.func @main() "None" {
    %yes = spirv.Constant true
    %pair = spirv.mlir.addressof @pair : !spirv.ptr<vector<2xf32>, Private>
    %value = spirv.Load "Private" %pair : vector<2xf32>
    %chosen = spirv.Select %yes, %value, %value : i1, vector<2xf32>
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main
}

// -----

// CHECK: @choice_fits_the_stage {{.*}} requires #spirv.vce<v1.0, [Tessellation, Shader], []>
spirv.module @choice_fits_the_stage Logical GLSL450 {
  spirv.GlobalVariable @id built_in("PrimitiveId") : !spirv.ptr<i32, Input>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "TessellationEvaluation" @main, @id
}

// -----

spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  // expected-error @+1 {{needs the capability Float64 for type 'f64'}}
  spirv.GlobalVariable @wide : !spirv.ptr<f64, Private>
}

// -----

spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  spirv.func @pick(%yes: i1, %x: vector<2xf32>) "None" {
    // expected-error @+1 {{needs version 1.4}}
    %chosen = spirv.Select %yes, %x, %x : i1, vector<2xf32>
    spirv.Return
  }
}

// -----

// CHECK: @passes_a_buffer {{.*}} requires #spirv.vce<v1.0, [{{.*}}VariablePointersStorageBuffer
spirv.module @passes_a_buffer Logical GLSL450 {
  spirv.func @ignore(%at: !spirv.ptr<f32, StorageBuffer>) "None" {
    spirv.Return
  }
  spirv.func @forward(%at: !spirv.ptr<f32, StorageBuffer>) "None" {
    spirv.FunctionCall @ignore(%at) : (!spirv.ptr<f32, StorageBuffer>) -> ()
    spirv.Return
  }
}

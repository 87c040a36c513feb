// A function that several meshes call must fit the smallest of them, whichever comes first.
//
// RUN: sprig check %s
// RUN: sed 's/"OutputVertices", 5/"OutputVertices", 3/' %s | not sprig check - 2>&1 | FileCheck %s
// RUN: sed 's/"OutputPrimitivesEXT", 2/"OutputPrimitivesEXT", 1/' %s | not sprig check - 2>&1 | FileCheck %s

// CHECK: error: 'spirv.EXT.SetMeshOutputs' op asks for more than the modes
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [MeshShadingEXT], [SPV_EXT_mesh_shader]> {
  spirv.func @helper() "None" {
    %vertices = spirv.Constant 4 : i32
    %primitives = spirv.Constant 2 : i32
    spirv.EXT.SetMeshOutputs %vertices, %primitives : i32, i32
    spirv.Return
  }
  spirv.func @roomy() "None" {
    spirv.FunctionCall @helper() : () -> ()
    spirv.Return
  }
  spirv.EntryPoint "MeshEXT" @roomy
  spirv.ExecutionMode @roomy "LocalSize", 1, 1, 1
  spirv.ExecutionMode @roomy "OutputTrianglesEXT"
  spirv.ExecutionMode @roomy "OutputVertices", 9
  spirv.ExecutionMode @roomy "OutputPrimitivesEXT", 9
  spirv.func @few_vertices() "None" {
    spirv.FunctionCall @helper() : () -> ()
    spirv.Return
  }
  spirv.EntryPoint "MeshEXT" @few_vertices
  spirv.ExecutionMode @few_vertices "LocalSize", 1, 1, 1
  spirv.ExecutionMode @few_vertices "OutputTrianglesEXT"
  spirv.ExecutionMode @few_vertices "OutputVertices", 5
  spirv.ExecutionMode @few_vertices "OutputPrimitivesEXT", 8
  spirv.func @few_primitives() "None" {
    spirv.FunctionCall @helper() : () -> ()
    spirv.Return
  }
  spirv.EntryPoint "MeshEXT" @few_primitives
  spirv.ExecutionMode @few_primitives "LocalSize", 1, 1, 1
  spirv.ExecutionMode @few_primitives "OutputTrianglesEXT"
  spirv.ExecutionMode @few_primitives "OutputVertices", 8
  spirv.ExecutionMode @few_primitives "OutputPrimitivesEXT", 2
}

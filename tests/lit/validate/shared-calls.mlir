// Entry points that share functions share the work on them, and are still judged one by one.
//
// RUN: python3 %S/Inputs/shared_calls.py
// RUN: not sprig check %s 2>&1 | FileCheck %s
// RUN: sed 's/"Vertex" @second/"Fragment" @second/; s|// ONLY-FRAGMENT||' %s | sprig check -

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @discard() "None" {
    // CHECK: :[[@LINE+1]]:5: error: 'spirv.Kill' op is an instruction, which is only for Fragment
    spirv.Kill
  }
  spirv.func @helper() "None" {
    spirv.FunctionCall @discard() : () -> ()
    spirv.Return
  }
  spirv.func @first() "None" {
    spirv.FunctionCall @helper() : () -> ()
    spirv.Return
  }
  spirv.func @second() "None" {
    spirv.FunctionCall @helper() : () -> ()
    spirv.Return
  }
  spirv.EntryPoint "Fragment" @first
  spirv.ExecutionMode @first "OriginUpperLeft"
  // CHECK: :[[@LINE+1]]:3: note: this Vertex entry point reaches it
  spirv.EntryPoint "Vertex" @second
  // ONLY-FRAGMENT spirv.ExecutionMode @second "OriginUpperLeft"
}

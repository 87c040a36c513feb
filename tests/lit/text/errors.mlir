// RUN: sprig-opt %s --split-input-file --verify-diagnostics

func.func @f(%i: i32) {
  // expected-error @+1 {{unknown op 'spirv.IAd'; did you mean 'spirv.IAdd'?}}
  %0 = spirv.IAd %i, %i : i32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{unknown Scope 'Devise'; did you mean 'Device'?}}
  spirv.MemoryBarrier <Devise>, <None>
  return
}

// -----

func.func @f(%p: !spirv.ptr<f32, Function>) {
  // expected-error @+1 {{unknown StorageClass 'Functoin'; did you mean 'Function'?}}
  %0 = spirv.Load "Functoin" %p : f32
  return
}

// -----

func.func @f(%count: i32) {
  // expected-error @+1 {{no value is called '%cuont' here; did you mean '%count'?}}
  %0 = spirv.Not %cuont : i32
  return
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    spirv.Return
  }
  // expected-error @+1 {{'spirv.EntryPoint' op refers to '@mian', which its module does not define; did you mean '@main'?}}
  spirv.EntryPoint "GLCompute" @mian
}

// -----

!Light = !spirv.struct<(f32)>
// expected-error @+1 {{no alias is called '!Ligth'; did you mean '!Light'?}}
func.func private @f(!Ligth)

// -----

// expected-error @+1 {{unknown SPIR-V type 'aray'; did you mean 'array'?}}
func.func private @f(!spirv.aray<2 x f32>)

// -----

// expected-error @+1 {{unknown SPIR-V attribute 'vec'; did you mean 'vce'?}}
func.func private @f() attributes {x.a = #spirv.vec<v1.0, [], []>}

// -----

// expected-error @+1 {{unknown Capability 'Shadre'; did you mean 'Shader'?}}
func.func private @f() attributes {x.a = #spirv.vce<v1.0, [Shadre], []>}

// -----

// expected-error @+1 {{'entry_point_abi' has no field 'workgroup_sise'; did you mean 'workgroup_size'?}}
func.func private @f() attributes {x.a = #spirv.entry_point_abi<workgroup_sise = [1, 1, 1]>}

// -----

func.func @f(%i: i32) {
  // expected-error @+1 {{expected ',', but found '%i'}}
  %0 = spirv.IAdd %i %i : i32
  return
}

// -----

func.func @f(%i: i32, %f: f32) {
  // expected-error @+1 {{this value has type 'f32', but is used as 'i32'}}
  %0 = spirv.IAdd %i, %f : i32
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @+1 {{'%i' is defined twice}}
  %i = spirv.Not %i : i32
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @+1 {{'spirv.Not' op has 1 result, but the text names 2}}
  %0, %1 = spirv.Not %i : i32
  return
}

// -----

func.func @f(%p: !spirv.ptr<f32, Function>) {
  // expected-error @+1 {{expected a StorageClass in quotes, such as "Function", but found 'Function'}}
  %0 = spirv.Load Function %p : f32
  return
}

// -----

func.func @f(%p: !spirv.ptr<f32, Function>) {
  // expected-error @+1 {{an Aligned access needs its alignment}}
  %0 = spirv.Load "Function" %p ["Aligned"] : f32
  return
}

// -----

func.func @f(%f: f32) {
  // expected-error @+1 {{these indices pick no part of 'f32'}}
  %0 = spirv.CompositeExtract %f[0 : i32] : f32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{256 does not fit 'i8'}}
  %0 = spirv.Constant 256 : i8
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{a constant of type 'f32' needs a decimal point, as in '1.0'}}
  %0 = spirv.Constant 1 : f32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{this list has 2 elements where its type has 3}}
  %0 = spirv.Constant dense<[1, 2]> : vector<3xi32>
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @+1 {{this op needs another operand, of the kind IdRef}}
  %0 = spirv.IAdd(%i) : (i32) -> i32
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @+1 {{this op takes no more operands}}
  %0 = spirv.Not(%i, %i) : (i32, i32) -> i32
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @+1 {{'spirv.IAdd' op has too few operands}}
  %0 = "spirv.IAdd"(%i) : (i32) -> i32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{'spirv.MemoryBarrier' op needs the property 'memory_scope'}}
  "spirv.MemoryBarrier"() : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{no block is called '^exti' here; did you mean '^exit'?}}
  spirv.Branch ^exti
^exit:
  return
}

// -----

func.func @f() {
  spirv.Branch ^a
^a:
  return
// expected-error @+1 {{'^a' is defined twice}}
^a:
  return
}

// -----

spirv.module Logical GLSL450 {
  spirv.SpecConstant @a = true
  // expected-error @+1 {{the symbol '@a' is defined twice}}
  spirv.SpecConstant @a = false
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{a specialization id cannot be negative}}
  spirv.SpecConstant @a spec_id(-1) = true
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{unknown op 'other.op'}}
  other.op
}

// -----

// expected-error @+1 {{an array needs at least one element}}
func.func private @f(!spirv.array<0 x f32>)

// -----

// expected-error @+1 {{'tensor<2xf32>' is not a SPIR-V type, so it cannot be part of one}}
func.func private @f(!spirv.ptr<tensor<2xf32>, Function>)

// -----

// expected-error @+1 {{a matrix has 2 to 4 columns, each a vector of 2 to 4 floats, not 5 of 'vector<2xf32>'}}
func.func private @f(!spirv.matrix<5 x vector<2xf32>>)

// -----

// expected-error @+1 {{give every member an offset, or none; '[Offset=4]' decorates just one}}
func.func private @f(!spirv.struct<(f32 [0], f32)>)

// -----

// expected-error @+1 {{no struct is called "Missing"}}
func.func private @f(!spirv.ptr<!spirv.struct<Missing>, Generic>)

// -----

// expected-error @+1 {{a tensor has one or more dimensions, all numbers or all '?'}}
func.func private @f(!spirv.arm.tensor<?x2xi8>)

// -----

// expected-error @+1 {{the attribute 'x.a' is given twice}}
func.func private @f() attributes {x.a = 1, x.a = 2}

// -----

// expected-error @+1 {{unknown escape; write '\\' for a backslash}}
func.func private @f() attributes {x.a = "\q"}

// -----

// expected-error @+1 {{this string has no closing quote on its line}}
func.func private @f() attributes {x.a = "open}

// -----

// expected-error @+1 {{no location is called '#nowhere'}}
func.func private @f() loc(#nowhere)

// -----

func.func @f() {
  // expected-error @+1 {{defines a value, so it cannot have a 'sym_name'}}
  %0 = spirv.Undef {sym_name = "a"} : i32
  return
}

// -----

// Aliases like these are found by their number, which is not all of their name.
func.func @f(%i: i32) {
  %0 = spirv.Not %i : i32 loc(#loc1)
  // expected-error @+1 {{no location is called '#loc01'}}
  %1 = spirv.Not %i : i32 loc(#loc01)
  return
}
#loc1 = loc("a")

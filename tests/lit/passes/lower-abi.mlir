// REQUIRES: spirv-tools
// RUN: sprig-opt %s --spirv-lower-abi-attrs | FileCheck %s
// Writing lowers by itself, and takes what the pass leaves.
// RUN: sprig as %s --target-env vulkan1.2 -o %t.spv
// RUN: spirv-val --target-env vulkan1.2 %t.spv
// RUN: sprig opt %s --spirv-lower-abi-attrs --emit=binary --target-env vulkan1.2 -o %t.twice.spv
// RUN: spirv-val --target-env vulkan1.2 %t.twice.spv
// The environment caps the target's version, and the interface follows.
// RUN: sprig as %s --target-env vulkan1.1 -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv

!pairs = !spirv.ptr<!spirv.struct<(!spirv.array<2 x vector<3xf32>>, i32)>, StorageBuffer>
!words = !spirv.ptr<!spirv.rtarray<i32>, StorageBuffer>

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader], []>, #spirv.resource_limits<>>} {
  spirv.module Logical GLSL450 {
    spirv.GlobalVariable @main_arg_0 : !spirv.ptr<i32, Workgroup>
    spirv.GlobalVariable @id built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
    spirv.GlobalVariable @unused : !spirv.ptr<i32, Private>

    spirv.func @count() "None" {
      %id = spirv.mlir.addressof @id : !spirv.ptr<i32, Input>
      %own = spirv.Load "Input" %id : i32
      %total = spirv.mlir.addressof @main_arg_0 : !spirv.ptr<i32, Workgroup>
      // CHECK: spirv.AtomicIAdd <Workgroup> <AcquireRelease|WorkgroupMemory>
      %old = spirv.AtomicIAdd <Workgroup> <AcquireRelease> %total, %own : !spirv.ptr<i32, Workgroup>
      // CHECK: spirv.AtomicOr <Workgroup> <None>
      %older = spirv.AtomicOr <Workgroup> <None> %total, %own : !spirv.ptr<i32, Workgroup>
      spirv.Return
    }

    // CHECK: @main_arg_0_ bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.array<2 x vector<3xf32>, stride=16> [0], i32 [32])>, StorageBuffer>
    // CHECK: @main_arg_1 bind(0, 1) : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>
    // CHECK: @main_arg_2 bind(1, 0) : !spirv.ptr<!spirv.struct<(i32 [0])>, Uniform>
    // CHECK: @main_arg_3 : !spirv.ptr<!spirv.struct<(i32 [0])>, PushConstant>
    // CHECK: spirv.func @main() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<subgroup_size = 32>}
    // CHECK-NOT: spirv.Bitcast
    // CHECK: spirv.INotEqual
    spirv.func @main(
        %pairs: !pairs {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>},
        %words: !words {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1)>},
        %flag: i1 {spirv.interface_var_abi = #spirv.interface_var_abi<(1, 0), Uniform>},
        %step: i32 {spirv.interface_var_abi = #spirv.interface_var_abi<(1, 1), PushConstant>}) "None"
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 4, 1], subgroup_size = 32>} {
      %one = spirv.Constant 1 : i32
      %from = spirv.AccessChain %pairs[%one] : !pairs, i32 -> !spirv.ptr<i32, StorageBuffer>
      %index = spirv.Load "StorageBuffer" %from : i32
      %amount = spirv.Select %flag, %step, %one : i1, i32
      %to = spirv.AccessChain %words[%index] : !words, i32 -> !spirv.ptr<i32, StorageBuffer>
      // CHECK: spirv.AtomicIAdd <Device> <AcquireRelease|UniformMemory>
      %old = spirv.AtomicIAdd <Device> <AcquireRelease> %to, %amount : !spirv.ptr<i32, StorageBuffer>
      spirv.FunctionCall @count() : () -> ()
      spirv.Return
    }
    // CHECK: spirv.EntryPoint "GLCompute" @main, @main_arg_0_, @main_arg_1, @main_arg_2, @main_arg_3, @id, @main_arg_0{{$}}
    // CHECK-NEXT: spirv.ExecutionMode @main "LocalSize", 8, 4, 1
  }
}

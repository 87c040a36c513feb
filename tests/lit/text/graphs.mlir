// RUN: %reprint --binary %like-mlir

!t = !spirv.arm.tensor<2x3xi8>
spirv.module Logical Vulkan requires #spirv.vce<v1.6, [GraphARM, TensorsARM], [SPV_ARM_graph]> {
  spirv.GlobalVariable @in bind(0, 0) : !spirv.ptr<!t, UniformConstant>
  spirv.GlobalVariable @out bind(0, 1) : !spirv.ptr<!t, UniformConstant>
  spirv.ARM.GraphEntryPoint @graph, @in, @out
  spirv.ARM.Graph @graph(%input: !t) -> !t attributes {entry_point = true} {
    %0 = spirv.ARM.GraphConstant {graph_constant_id = 4 : i32} : !t
    spirv.ARM.GraphOutputs %0 : !t
  }
}

// RUN: %reprint %like-mlir

#vce = #spirv.vce<v1.3, [Shader, Int8], [SPV_KHR_8bit_storage]>
#matrix = #spirv.coop_matrix_props_khr<m_size = 8, n_size = 8, k_size = 32, a_type = i8, b_type = i8, c_type = i32, result_type = i32, acc_sat = true, scope = <Subgroup>>
#limits = #spirv.resource_limits<subgroup_size = 64, cooperative_matrix_properties_khr = [#matrix]>

func.func private @target() attributes {spirv.target_env = #spirv.target_env<#vce, api=Vulkan, AMD:DiscreteGPU:7, #limits>}
func.func private @entry() attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1], subgroup_size = 32>}
func.func private @interface(f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1), StorageBuffer>})
func.func private @enums() attributes {x.a = #spirv.scope<Device>, x.b = #spirv.memory_access<Volatile|Aligned>}
func.func private @caches() attributes {x.a = #spirv.cache_control_load_intel<cache_level = 1, load_cache_control = Streaming>}
func.func private @builtin() attributes {x.a, x.b = [1, 2.500000e+00, true, unit], x.c = {d = f32}, x.e = @target, x.f = array<i32: 1, -2>}
func.func private @strings() attributes {"two words" = "\22quoted\22\0A\\"}
func.func @constants() {
  %0 = spirv.Constant false
  %1 = spirv.Constant -128 : i8
  %2 = spirv.Constant 18446744073709551615 : ui64
  %3 = spirv.Constant -0.000000e+00 : f32
  %4 = spirv.Constant 0.333333343 : f32
  %5 = spirv.Constant 0x7FC00123 : f32
  %6 = spirv.Constant 6.550400e+04 : f16
  %7 = spirv.Constant 4.940660e-324 : f64
  %8 = spirv.Constant dense<7> : vector<3xi32>
  %9 = spirv.Constant dense<[true, false]> : vector<2xi1>
  %10 = spirv.Constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32> : !spirv.array<2 x !spirv.array<2 x i32>>
  %11 = spirv.Constant [dense<1.500000e+00> : vector<2xf32>] : !spirv.array<1 x vector<2xf32>>
  return
}

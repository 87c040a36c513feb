// REQUIRES: spirv-tools
// RUN: sprig link %s --target-env opencl2.2 -o %t.spv
// RUN: spirv-val --target-env opencl2.2 %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s
// RUN: sed 's/1 x i8/2 x i8/' %s | not sprig link - -o %t.spv 2>&1 | FileCheck %s --check-prefix=SIZED

// An array of one byte stands for an array of unknown length, and no other array does.
// CHECK: %w = OpVariable %_ptr_CrossWorkgroup__arr_float_uint_3
// CHECK: OpBitcast %_ptr_CrossWorkgroup__arr_uchar_uint_1 %w
// SIZED: imports 'w' with the type

!unsized = !spirv.ptr<!spirv.array<1 x i8>, CrossWorkgroup>

spirv.module Physical64 OpenCL {
  spirv.GlobalVariable @w {linkage_attributes = #spirv.linkage_attributes<linkage_name = "w", linkage_type = <Import>>} : !unsized
  spirv.func @set(%value: f32) "None" {
    %w = spirv.mlir.addressof @w : !unsized
    %first = spirv.Bitcast %w : !unsized to !spirv.ptr<f32, CrossWorkgroup>
    spirv.Store "CrossWorkgroup" %first, %value : f32
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @set
}

spirv.module Physical64 OpenCL {
  spirv.GlobalVariable @w {linkage_attributes = #spirv.linkage_attributes<linkage_name = "w", linkage_type = <Export>>} : !spirv.ptr<!spirv.array<3 x f32>, CrossWorkgroup>
}

; SPIR 1.2 passes an image as a pointer and a sampler as an integer.
; RUN: sprig cl %s %show | FileCheck %s
target triple = "spir64"

; CHECK-DAG: [[WRITTEN:%.+]] = OpTypeImage %void 2D 0 0 0 0 Unknown WriteOnly
; CHECK-DAG: [[READ:%.+]] = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
; CHECK-DAG: [[BOTH:%.+]] = OpTypeImage %void 3D 0 0 0 0 Unknown ReadWrite
; CHECK-DAG: [[LAYERS:%.+]] = OpTypeImage %void 1D 0 1 0 0 Unknown WriteOnly
; CHECK-DAG: [[SAMPLER:%.+]] = OpTypeSampler
; CHECK-DAG: OpConstantSampler [[SAMPLER]] None 0 Linear

declare i32 @_Z15get_image_widthPU3AS111ocl_image2d(ptr addrspace(1))
declare <4 x float> @_Z11read_imagef11ocl_image2d11ocl_samplerDv2_f(ptr addrspace(1), i32, <2 x float>)
declare void @_Z12write_imagef11ocl_image2dDv2_iDv4_f(ptr addrspace(1), <2 x i32>, <4 x float>)

; CHECK-DAG: %target = OpFunctionParameter [[WRITTEN]]
; CHECK-DAG: %source = OpFunctionParameter [[READ]]
; CHECK-DAG: %given = OpFunctionParameter [[SAMPLER]]
define spir_kernel void @copy(ptr addrspace(1) %target, ptr addrspace(1) %source, i32 %given) {
  %first = call <4 x float> @sample(ptr addrspace(1) %source, i32 %given)
  %second = call <4 x float> @sample(ptr addrspace(1) %source, i32 32)
  %sum = fadd <4 x float> %first, %second
  call void @_Z12write_imagef11ocl_image2dDv2_iDv4_f(ptr addrspace(1) %target,
                                                     <2 x i32> zeroinitializer, <4 x float> %sum)
  %width = call i32 @_Z15get_image_widthPU3AS111ocl_image2d(ptr addrspace(1) %target)
  ret void
}

define internal <4 x float> @sample(ptr addrspace(1) %image, i32 %sampler) {
  %texel = call <4 x float> @_Z11read_imagef11ocl_image2d11ocl_samplerDv2_f(ptr addrspace(1) %image,
      i32 %sampler, <2 x float> zeroinitializer)
  ret <4 x float> %texel
}

; CHECK-DAG: %unused = OpFunctionParameter [[BOTH]]
; CHECK-DAG: %typed = OpFunctionParameter [[LAYERS]]
define spir_kernel void @idle(ptr addrspace(1) %unused, target("opencl.image1d_array_wo_t") %typed)
    !kernel_arg_type !{!"image3d_t"} !kernel_arg_access_qual !{!"read_write"} {
  ret void
}

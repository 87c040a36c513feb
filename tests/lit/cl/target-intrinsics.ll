; The llvm.spv.* intrinsics that are more than one instruction, or that involve other invocations.
; RUN: sprig cl %s -o %t.spv && spirv-val %t.spv
; RUN: %run %t.spv --entry integers i32:zeros:8 | grep ': 101 613 -1 3 5 2 -1 -1$'
; RUN: %run %t.spv --entry floats f32:zeros:12 | grep ': 1 -2 -1 -2 0.75 1 0 -1 0 0 1 2$'
; RUN: %run %t.spv --entry wave --group-size 2 i32:zeros:8 | grep ': 11 21 2 1 10 21 2 1$'
target triple = "spirv64"

define internal void @put(ptr addrspace(1) %out, i32 %pair, <2 x i32> %bits) {
  %place = getelementptr <2 x i32>, ptr addrspace(1) %out, i32 %pair
  store <2 x i32> %bits, ptr addrspace(1) %place, align 4
  ret void
}

define internal void @put_two(ptr addrspace(1) %out, i32 %pair, i32 %first, i32 %second) {
  %half = insertelement <2 x i32> poison, i32 %first, i32 0
  %bits = insertelement <2 x i32> %half, i32 %second, i32 1
  call void @put(ptr addrspace(1) %out, i32 %pair, <2 x i32> %bits)
  ret void
}

define internal void @put_floats(ptr addrspace(1) %out, i32 %pair, <2 x float> %floats) {
  %bits = bitcast <2 x float> %floats to <2 x i32>
  call void @put(ptr addrspace(1) %out, i32 %pair, <2 x i32> %bits)
  ret void
}

define spir_kernel void @integers(ptr addrspace(1) %out) {
  %signed = call i32 @llvm.spv.dot4add.i8packed(i32 100, i32 u0x01FF, i32 u0x0302)
  %unsigned = call i32 @llvm.spv.dot4add.u8packed(i32 100, i32 u0x01FF, i32 u0x0302)
  call void @put_two(ptr addrspace(1) %out, i32 0, i32 %signed, i32 %unsigned)
  %low = call <2 x i32> @llvm.spv.firstbitlow(<2 x i64> <i64 0, i64 40>)
  call void @put(ptr addrspace(1) %out, i32 1, <2 x i32> %low)
  %high = call i32 @llvm.spv.firstbituhigh(i16 40)
  %differing = call i32 @llvm.spv.firstbitshigh(i32 -8)
  call void @put_two(ptr addrspace(1) %out, i32 2, i32 %high, i32 %differing)
  %of_float = call i32 @llvm.spv.sign(float -2.5)
  %of_integer = call i32 @llvm.spv.sign(i64 -9)
  call void @put_two(ptr addrspace(1) %out, i32 3, i32 %of_float, i32 %of_integer)
  ret void
}

define spir_kernel void @floats(ptr addrspace(1) %out) {
  %reflected = call <2 x float> @llvm.spv.reflect(<2 x float> <float 1.0, float 2.0>,
                                                  <2 x float> <float 0.0, float 1.0>)
  call void @put_floats(ptr addrspace(1) %out, i32 0, <2 x float> %reflected)
  %turned = call <2 x float> @llvm.spv.faceforward(<2 x float> <float 1.0, float 2.0>,
      <2 x float> splat (float 1.0), <2 x float> splat (float 1.0))
  call void @put_floats(ptr addrspace(1) %out, i32 1, <2 x float> %turned)
  %fraction = call float @llvm.spv.frac(float -1.25)
  %both = insertelement <2 x float> splat (float 7.0), float %fraction, i32 0
  %saturated = call <2 x float> @llvm.spv.saturate(<2 x float> %both)
  call void @put_floats(ptr addrspace(1) %out, i32 2, <2 x float> %saturated)
  %straight = call <2 x float> @llvm.spv.refract(<2 x float> <float 0.0, float -1.0>,
                                                 <2 x float> <float 0.0, float 1.0>, float 0.5)
  call void @put_floats(ptr addrspace(1) %out, i32 3, <2 x float> %straight)
  %none = call <2 x float> @llvm.spv.refract(<2 x float> <float 1.0, float 0.0>,
                                             <2 x float> <float 0.0, float 1.0>, float 2.0)
  call void @put_floats(ptr addrspace(1) %out, i32 4, <2 x float> %none)
  %halves = call <2 x float> @llvm.spv.unpackhalf2x16(i32 u0x40003C00)
  call void @put_floats(ptr addrspace(1) %out, i32 5, <2 x float> %halves)
  ret void
}

define spir_kernel void @wave(ptr addrspace(1) %out) {
  %id = call i32 @llvm.spv.subgroup.local.invocation.id()
  %own = add i32 %id, 10
  %other = xor i32 %id, 1
  %read = call i32 @llvm.spv.wave.readlane(i32 %own, i32 %other)
  %sum = call i32 @llvm.spv.wave.reduce.sum(i32 %own)
  %first = shl i32 %id, 1
  call void @put_two(ptr addrspace(1) %out, i32 %first, i32 %read, i32 %sum)
  call void @llvm.spv.group.memory.barrier.with.group.sync()
  %is_first = call i1 @llvm.spv.wave.is.first.lane()
  %is_second = xor i1 %is_first, true
  %ballot = call <4 x i32> @llvm.spv.wave.ballot(i1 %is_second)
  %mask = extractelement <4 x i32> %ballot, i32 0
  %count = call i32 @llvm.spv.wave.active.countbits(i1 %is_second)
  %second = or i32 %first, 1
  call void @put_two(ptr addrspace(1) %out, i32 %second, i32 %mask, i32 %count)
  ret void
}

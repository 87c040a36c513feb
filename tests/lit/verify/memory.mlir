// RUN: sprig-opt %s --split-input-file --verify-diagnostics

func.func @constant_picks_a_member(%ppair: !spirv.ptr<!spirv.struct<(i32, f32)>, Function>) {
  %result = spirv.AccessChain(%ppair, 1 : i32) : (!spirv.ptr<!spirv.struct<(i32, f32)>, Function>) -> !spirv.ptr<f32, Function>
  return
}

func.func @length_of_the_last_member(%buffer: !spirv.ptr<!spirv.struct<(i32, !spirv.rtarray<f32>)>, StorageBuffer>) {
  %result = spirv.ArrayLength(%buffer, 1) : (!spirv.ptr<!spirv.struct<(i32, !spirv.rtarray<f32>)>, StorageBuffer>) -> i32
  return
}

func.func @atomic_store(%pi: !spirv.ptr<i32, Workgroup>, %i: i32) {
  spirv.AtomicStore(%pi, <Device>, <Release>, %i) : (!spirv.ptr<i32, Workgroup>, i32) -> ()
  return
}

// -----

func.func @load_gives_the_pointee(%pf: !spirv.ptr<f32, Function>) {
  // expected-error @+1 {{must point to the type of the result}}
  %result = spirv.Load(%pf) : (!spirv.ptr<f32, Function>) -> i32
  return
}

// -----

func.func @store_takes_the_pointee(%pf: !spirv.ptr<f32, Function>, %i: i32) {
  // expected-error @+1 {{operand #1 must be 'f32'}}
  spirv.Store(%pf, %i) : (!spirv.ptr<f32, Function>, i32) -> ()
  return
}

// -----

func.func @store_has_no_result(%pf: !spirv.ptr<f32, Function>, %f: f32) {
  // expected-error @+1 {{has no result}}
  %result = spirv.Store(%pf, %f) : (!spirv.ptr<f32, Function>, f32) -> f32
  return
}

// -----

func.func @alignment(%pf: !spirv.ptr<f32, Function>) {
  // expected-error @+1 {{no power of two}}
  %result = spirv.Load(%pf, <Aligned>, 12) : (!spirv.ptr<f32, Function>) -> f32
  return
}

// -----

func.func @load_makes_nothing_available(%pf: !spirv.ptr<f32, Function>) {
  // expected-error @+1 {{where it only reads}}
  %result = spirv.Load(%pf, <MakePointerAvailable|NonPrivatePointer>, <Device>) : (!spirv.ptr<f32, Function>) -> f32
  return
}

// -----

func.func @visible_needs_non_private(%pf: !spirv.ptr<f32, Function>) {
  // expected-error @+1 {{needs NonPrivatePointer}}
  %result = spirv.Load(%pf, <MakePointerVisible>, <Device>) : (!spirv.ptr<f32, Function>) -> f32
  return
}

// -----

func.func @member_index_is_constant(%ppair: !spirv.ptr<!spirv.struct<(i32, f32)>, Function>, %i: i32) {
  // expected-error @+1 {{must be a constant, since it picks a member}}
  %result = spirv.AccessChain(%ppair, %i) : (!spirv.ptr<!spirv.struct<(i32, f32)>, Function>, i32) -> !spirv.ptr<f32, Function>
  return
}

// -----

func.func @chain_ends_at_its_result(%ppair: !spirv.ptr<!spirv.struct<(i32, f32)>, Function>) {
  // expected-error @+1 {{leads to 'i32'}}
  %result = spirv.AccessChain(%ppair, 0 : i32) : (!spirv.ptr<!spirv.struct<(i32, f32)>, Function>) -> !spirv.ptr<f32, Function>
  return
}

// -----

func.func @chain_keeps_the_storage_class(%ppair: !spirv.ptr<!spirv.struct<(i32, f32)>, Function>) {
  // expected-error @+1 {{the storage class of its base}}
  %result = spirv.AccessChain(%ppair, 1 : i32) : (!spirv.ptr<!spirv.struct<(i32, f32)>, Function>) -> !spirv.ptr<f32, Input>
  return
}

// -----

func.func @length_of_a_fixed_member(%buffer: !spirv.ptr<!spirv.struct<(i32, !spirv.rtarray<f32>)>, StorageBuffer>) {
  // expected-error @+1 {{must name a runtime array that ends a struct}}
  %result = spirv.ArrayLength(%buffer, 0) : (!spirv.ptr<!spirv.struct<(i32, !spirv.rtarray<f32>)>, StorageBuffer>) -> i32
  return
}

// -----

func.func @copy_of_nothing(%pf: !spirv.ptr<f32, Function>, %pi: !spirv.ptr<i32, Workgroup>) {
  // expected-error @+1 {{at least one byte}}
  spirv.CopyMemorySized(%pf, %pi, 0 : i32) : (!spirv.ptr<f32, Function>, !spirv.ptr<i32, Workgroup>) -> ()
  return
}

// -----

func.func @local_variable_is_local() {
  // expected-error @+1 {{must have Function storage}}
  %variable = spirv.Variable : !spirv.ptr<f32, Private>
  return
}

// -----

func.func @initializer_is_constant(%f: f32) {
  // expected-error @+1 {{initialized with a constant}}
  %variable = spirv.Variable init(%f) : !spirv.ptr<f32, Function>
  return
}

// -----

func.func @atomic_value_fits(%pi: !spirv.ptr<i32, Workgroup>, %l: i64) {
  // expected-error @+1 {{operand #1 must have the type of the result}}
  %result = spirv.AtomicIAdd(%pi, <Device>, <None>, %l) : (!spirv.ptr<i32, Workgroup>, i64) -> i32
  return
}

// -----

func.func @one_ordering(%pi: !spirv.ptr<i32, Workgroup>) {
  // expected-error @+1 {{only one of the orderings}}
  %result = spirv.AtomicLoad(%pi, <Device>, <Acquire|Release>) : (!spirv.ptr<i32, Workgroup>) -> i32
  return
}

// -----

func.func @scope_is_a_word(%l: i64) {
  // expected-error @+1 {{needs a 32-bit integer for its Scope}}
  spirv.MemoryBarrier(%l, <None>) : (i64) -> ()
  return
}

// -----

func.func @each_chain_is_judged_by_its_own_constant(%base: !spirv.ptr<!spirv.struct<(i32, f32)>, Function>) {
  %zero = spirv.Constant 0 : i32
  %one = spirv.Constant 1 : i32
  %first = spirv.AccessChain %base[%one] : !spirv.ptr<!spirv.struct<(i32, f32)>, Function>, i32 -> !spirv.ptr<f32, Function>
  %second = spirv.AccessChain %base[%one] : !spirv.ptr<!spirv.struct<(i32, f32)>, Function>, i32 -> !spirv.ptr<f32, Function>
  // expected-error @+1 {{leads to 'i32'}}
  %third = spirv.AccessChain %base[%zero] : !spirv.ptr<!spirv.struct<(i32, f32)>, Function>, i32 -> !spirv.ptr<f32, Function>
  return
}

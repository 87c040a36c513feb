// RUN: sprig-opt %s --split-input-file --verify-diagnostics --spirv-lower-opencl-builtins

spirv.module Physical64 OpenCL {
  spirv.func @callee(i32) -> i32 "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "_Z14sub_group_sorti", linkage_type = <Import>>
  }
  spirv.func @caller(%p0: i32) "None" {
    // expected-error @+1 {{in function 'caller' calls 'sub_group_sort' but no builtin of that name is known}}
    %0 = spirv.FunctionCall @callee(%p0) : (i32) -> i32
    spirv.Return
  }
}

// -----

spirv.module Physical64 OpenCL {
  spirv.func @callee(i32) -> i32 "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "_Z17sub_group_shufflei", linkage_type = <Import>>
  }
  spirv.func @caller(%p0: i32) "None" {
    // expected-error @+1 {{with types that no known overload of it has}}
    %0 = spirv.FunctionCall @callee(%p0) : (i32) -> i32
    spirv.Return
  }
}

// -----

spirv.module Physical64 OpenCL {
  spirv.func @callee(i32) -> i32 "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "_Z3sinf", linkage_type = <Import>>
  }
  spirv.func @caller(%p0: i32) "None" {
    // expected-error @+1 {{with arguments that are not those of its mangled name}}
    %0 = spirv.FunctionCall @callee(%p0) : (i32) -> i32
    spirv.Return
  }
}

// -----

spirv.module Physical64 OpenCL {
  spirv.func @callee(vector<2xi32>) -> vector<2xi32> "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "_Z3anyDv2_i", linkage_type = <Import>>
  }
  spirv.func @caller(%p0: vector<2xi32>) "None" {
    // expected-error @+1 {{for a result}}
    %0 = spirv.FunctionCall @callee(%p0) : (vector<2xi32>) -> vector<2xi32>
    spirv.Return
  }
}

// -----

spirv.module Physical64 OpenCL {
  spirv.func @callee(i32, i32) -> i32 "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "_Z30sub_group_clustered_reduce_addij", linkage_type = <Import>>
  }
  spirv.func @caller(%p0: i32, %p1: i32) "None" {
    // expected-error @+1 {{not a constant power of two}}
    %0 = spirv.FunctionCall @callee(%p0, %p1) : (i32, i32) -> i32
    spirv.Return
  }
}

// -----

spirv.module Physical64 OpenCL {
  spirv.func @callee(!spirv.ptr<i32, CrossWorkgroup>, i32) -> i32 "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "_Z20atomic_load_explicitPU3AS1VU7_Atomici12memory_order", linkage_type = <Import>>
  }
  spirv.func @caller(%p0: !spirv.ptr<i32, CrossWorkgroup>, %p1: i32) "None" {
    %nine = spirv.Constant 9 : i32
    // expected-error @+1 {{not a memory_order}}
    %0 = spirv.FunctionCall @callee(%p0, %nine) : (!spirv.ptr<i32, CrossWorkgroup>, i32) -> i32
    spirv.Return
  }
}

// -----

spirv.module Physical64 OpenCL {
  spirv.func @callee(i32) -> !spirv.Sampler "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "__translate_sampler_initializer", linkage_type = <Import>>
  }
  spirv.func @caller(%p0: i32) "None" {
    // expected-error @+1 {{a constant of sampler flags}}
    %0 = spirv.FunctionCall @callee(%p0) : (i32) -> !spirv.Sampler
    spirv.Return
  }
}

// -----

spirv.module Physical64 OpenCL {
  spirv.func @callee() "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "__spirv_Return", linkage_type = <Import>>
  }
  spirv.func @caller() "None" {
    // expected-error @+1 {{SPIR-V has nothing of that name that a call can be}}
    spirv.FunctionCall @callee() : () -> ()
    spirv.Return
  }
}

// -----

spirv.module Physical64 OpenCL {
  spirv.func @callee(i32) -> i32 "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "__spirv_IAdd", linkage_type = <Import>>
  }
  spirv.func @caller(%p0: i32) "None" {
    // expected-error @+1 {{with too few arguments}}
    %0 = spirv.FunctionCall @callee(%p0) : (i32) -> i32
    spirv.Return
  }
}

// -----

spirv.module Physical64 OpenCL {
  spirv.func @callee(i32, i32) -> i32 "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "__spirv_Not", linkage_type = <Import>>
  }
  spirv.func @caller(%p0: i32, %p1: i32) "None" {
    // expected-error @+1 {{with too many arguments}}
    %0 = spirv.FunctionCall @callee(%p0, %p1) : (i32, i32) -> i32
    spirv.Return
  }
}

// -----

spirv.module Physical64 OpenCL {
  spirv.func @callee(i32, i32, i32) -> i32 "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "__spirv_GroupIAdd", linkage_type = <Import>>
  }
  spirv.func @caller(%p0: i32, %p1: i32, %p2: i32) "None" {
    // expected-error @+1 {{with a run-time value where it takes a literal}}
    %0 = spirv.FunctionCall @callee(%p0, %p1, %p2) : (i32, i32, i32) -> i32
    spirv.Return
  }
}

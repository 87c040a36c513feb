// RUN: not sprig check --module=capability %s 2>&1 | FileCheck %s --check-prefix=CAPABILITY
// RUN: not sprig check --module=stage %s 2>&1 | FileCheck %s --check-prefix=STAGE
// RUN: not sprig check --module=foreign %s 2>&1 | FileCheck %s --check-prefix=FOREIGN
// RUN: not sprig check --target-env vulkan1.1 %S/Inputs/packed.mlir 2>&1 | FileCheck %s

// CHECK: packed.mlir:3:3: error: {{.*}} member 2 at offset 8 is misaligned; the next offset that fits is 16

// CAPABILITY: :[[#@LINE+4]]:{{.*}} error: {{.*}} needs the capability Float64 for type 'f64'
// CAPABILITY: :[[#@LINE+1]]:1: note: add it to the module's 'requires'
spirv.module @capability Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @widen(%x: f32) "None" {
    %wide = spirv.FConvert %x : f32 to f64
    spirv.Return
  }
}

spirv.module @stage Logical GLSL450 {
  spirv.func @main() "None" {
    // STAGE: :[[#@LINE+1]]:5: error: 'spirv.Kill' op {{.*}} only for Fragment entry points
    spirv.Kill
  }
  // STAGE: :[[#@LINE+1]]:3: note: this Vertex entry point reaches it
  spirv.EntryPoint "Vertex" @main
}

spirv.module @foreign Logical GLSL450 {
  // FOREIGN: :[[#@LINE+1]]:3: error: {{.*}} 'index'
  spirv.func @count(%n: index) "None" {
    spirv.Return
  }
}

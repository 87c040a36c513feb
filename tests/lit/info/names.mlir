// Whatever bytes a name holds, it stays text in each form.
// RUN: sprig info --json %s | python3 -m json.tool --compact | FileCheck %s --check-prefix=JSON
// RUN: sprig info --cfg %s | FileCheck %s --check-prefix=GRAPH
// RUN: sprig info %s | FileCheck %s --check-prefix=TABLE
// RUN: %if dot %{ sprig info --cfg %s | dot -Tsvg | FileCheck %s --check-prefix=PICTURE %}
// RUN: not sprig info --cfg --function=absent %s 2>&1 | FileCheck %s --check-prefix=ABSENT

// JSON: "name":"a\"]\\N&lt;\n\u001b\ufffd\u00e9"
// TABLE: GLCompute a"]\N&lt;\x0A\x1B
// PICTURE: a&quot;]\N&amp;lt;\x0A\x1B\xFFé
// ABSENT: the module has no function 'absent'

// GRAPH: label="a\"]\\N&amp;lt;\\x0A\\x1B\\xFFé"
// GRAPH: f0_0 [label="0: \l Switch\l"]
// GRAPH-NEXT: f0_0 -> f0_2 [label="default"]
// GRAPH-NEXT: f0_0 -> f0_1 [label="-5"]
// GRAPH-NEXT: f0_0 -> f0_2 [label="merge", style=dashed
spirv.module Logical GLSL450 {
  spirv.func @"a\22]\\N&lt;\0A\1B\FF\C3\A9"() "None" {
    %selector = spirv.Constant 1 : i32
    spirv.mlir.selection {
      spirv.Switch %selector : i32, [default: ^merge, -5: ^case]
    ^case:
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @"a\22]\\N&lt;\0A\1B\FF\C3\A9"
}

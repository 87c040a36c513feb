"""Print a function that starts with a long chain of operations."""

LENGTH = 10_000

print("spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {")
print('spirv.func @f() -> i32 "None" {\n%0 = spirv.Constant 1 : i32')
for link in range(LENGTH):
    print(f'%{link + 1} = spirv.SpecConstantOperation wraps "spirv.Not"(%{link}) : (i32) -> i32')
print(f"spirv.ReturnValue %{LENGTH} : i32\n}}\n}}")

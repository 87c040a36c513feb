#version 450
layout(local_size_x = 2, local_size_x_id = 0) in;
layout(constant_id = 7) const bool is_heavy = false;
struct Particle { vec3 place; int age; };
layout(set = 0, binding = 0) buffer Cloud { uint count; Particle particles[]; } cloud;
layout(set = 2, binding = 1) uniform View { layout(row_major) mat2x3 turn; float weights[2]; } view;
layout(push_constant) uniform Clock { float step; } clock;

void main() {
    uint index = gl_GlobalInvocationID.x;
    cloud.particles[index].place += view.turn[index] * clock.step + view.weights[int(is_heavy)];
    cloud.particles[index].age -= 1;
    atomicAdd(cloud.count, 1u);
}

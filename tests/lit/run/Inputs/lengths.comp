#version 450
layout(local_size_x_id = 2) in;
layout(constant_id = 0) const int N = 2;
layout(constant_id = 1) const int M = 2;
layout(binding = 0) buffer Plain { int n; int a[N]; } plain;
layout(binding = 1) buffer Derived { int b[N > 2 ? 12 / (N - 1) - 1 : 1]; } derived;
layout(binding = 2) buffer Inner { int c[M]; int last; } inner;
layout(binding = 3) buffer Lanes { uint d[gl_WorkGroupSize.x]; } lanes;

void main()
{
    plain.n = N;
    plain.a[N - 1] = 7;
    derived.b[0] = 8;
    inner.last = 9;
    lanes.d[gl_LocalInvocationID.x] = gl_LocalInvocationID.x;
}

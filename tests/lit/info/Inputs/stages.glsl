#version 460
#extension GL_EXT_buffer_reference : require

layout(set = 0, binding = 0) uniform Camera { mat4 view; float near; } camera;

#ifdef VERTEX
layout(push_constant) uniform Push { float scale; } push;
layout(location = 0) in vec3 position;
layout(location = 0) out vec2 place;
layout(location = 1) out Surface { flat ivec2 cell; dvec3 wide; float last; } surface;

void main()
{
    place = position.xy;
    gl_Position = camera.view * vec4(position, push.scale);
}
#else
layout(constant_id = 3) const int LAYERS = 5;
layout(constant_id = 4) const bool IS_LIT = true;
layout(buffer_reference) buffer Node;
layout(buffer_reference, std430) readonly buffer Node { Node next; vec3 tint; };
layout(push_constant) uniform Push { layout(offset = 16) Node first; float fade; } push;
layout(set = 0, binding = 1) uniform sampler2DArrayShadow shadows[LAYERS];
layout(set = 1, binding = 0, rgba16f) uniform coherent writeonly image2DMS target;
layout(set = 1, binding = 1, input_attachment_index = 2) uniform subpassInput before;
layout(set = 2, binding = 0) uniform sampler idle;
#ifdef BROKEN
layout(set = 0, binding = 0) uniform sampler2D clash;
layout(location = 0) flat in ivec2 place;
layout(location = 4, component = 1) in float last;
#else
layout(location = 0) noperspective centroid in vec2 place;
layout(location = 4) in float last;
#endif
layout(location = 0, index = 1) out vec4 colour;

layout(early_fragment_tests) in;

void main()
{
    colour = subpassLoad(before) * texture(shadows[0], vec4(place, last, IS_LIT));
    imageStore(target, ivec2(0), 0, vec4(push.first.next.tint, camera.near));
#ifdef BROKEN
    colour += texture(clash, vec2(0));
#endif
}
#endif

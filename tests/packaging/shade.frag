#version 450

layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 colour;

vec4 dim(vec4 light)
{
    return light * 0.5;
}

void main()
{
    colour = dim(tint);
}

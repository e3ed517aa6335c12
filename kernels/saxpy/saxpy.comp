#version 430
#include "../unroll.glsl"

layout(std430, binding = 0) readonly restrict buffer X { float x[]; };
layout(std430, binding = 1) restrict buffer Y { float y[]; };
layout(std430, binding = 2) readonly restrict buffer XVectors { vec4 x4[]; };
layout(std430, binding = 3) restrict buffer YVectors { vec4 y4[]; };
uniform float a;

void do_vector(uint i) { y4[i] = a * x4[i] + y4[i]; }
void do_scalar(uint i) { y[i] = a * x[i] + y[i]; }

#include "../stream.glsl"

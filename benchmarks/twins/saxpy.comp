#version 430
layout(local_size_x = 256) in;
layout(std430, binding = 0) readonly restrict buffer X { vec4 x[]; };
layout(std430, binding = 1) restrict buffer Y { vec4 y[]; };
uniform float a;
uniform uint n;

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < n / 4u) y[i] = a * x[i] + y[i];
}

#version 430
// Reads one word of each 128-byte line, so that the caches hold what they can of the working set.
layout(local_size_x = 256) in;
layout(std430, binding = 0) readonly restrict buffer Links { uint links[]; };
layout(std430, binding = 1) restrict buffer End { uint end; };
uniform uint words;

void main() {
  uint i = 32u * gl_GlobalInvocationID.x;
  if (i < words && links[i] != i) end = 1u;
}

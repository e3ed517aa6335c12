#version 430
#include "../unroll.glsl"

layout(local_size_x = GROUP) in;
layout(std430, binding = 0) readonly restrict buffer Table { uvec4 table[1024]; };
layout(std430, binding = 1) writeonly restrict buffer Sums { uint sums[]; };
uniform uint n;
uniform uint rounds;

shared uvec4 tile[1024];

void main() {
  uint thread = gl_GlobalInvocationID.x;
  for (uint i = gl_LocalInvocationID.x; i < 1024u; i += uint(GROUP)) tile[i] = table[i];
  barrier();
  uvec4 sum = uvec4(0u);
  for (uint r = 0u; r < rounds; ++r) {
    // Neighbours read neighbouring vectors, so no two are on one bank.
    uint first = (thread + 8u * r) & 511u;
    UNROLL for (int i = 0; i < 16; ++i) sum += tile[first + uint(32 * i)];
  }
  if (thread < n) sums[thread] = sum.x + sum.y + sum.z + sum.w;
}

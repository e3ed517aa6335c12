#version 430
// All threads sweep the working set together, round and round.
#include "../unroll.glsl"

layout(local_size_x = 256) in;
layout(std430, binding = 0) readonly restrict buffer X { uvec4 x[]; };
layout(std430, binding = 1) writeonly restrict buffer Sums { uint sums[]; };
uniform uint vectors;
uniform uint stride;  // Below `vectors`.
uniform uint turns;

void main() {
  uint i = gl_GlobalInvocationID.x % vectors;
  uvec4 sum = uvec4(0u);
  for (uint turn = 0u; turn < turns; ++turn) {
    X8(sum += x[i]; i += stride; i = min(i, i - vectors);)
  }
  sums[gl_GlobalInvocationID.x] = sum.x + sum.y + sum.z + sum.w;
}

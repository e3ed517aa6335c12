#version 430
#include "../unroll.glsl"
#include "../tile_sum.glsl"

layout(std430, binding = 2) restrict buffer Total { uint total; };

void main() {
  uint sum = tile_sum(gl_WorkGroupID.x);
  if (gl_LocalInvocationID.x == 0u) atomicAdd(total, sum);
}

#version 430
#include "../unroll.glsl"
#include "../tile_sum.glsl"

layout(std430, binding = 2) writeonly restrict buffer Sums { uint sums[]; };

void main() {
  // Backwards, so that the tiles with which the scan starts are still in the cache.
  uint tile = gl_NumWorkGroups.x - 1u - gl_WorkGroupID.x;
  uint sum = tile_sum(tile);
  if (gl_LocalInvocationID.x == 0u) sums[tile] = sum;
}

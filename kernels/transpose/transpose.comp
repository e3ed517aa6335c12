#version 430
#include "../unroll.glsl"

layout(local_size_x = TILE, local_size_y = ROWS) in;
layout(std430, binding = 0) readonly restrict buffer X { float x[]; };
layout(std430, binding = 1) writeonly restrict buffer Y { float y[]; };
uniform uint width;
uniform uint height;

// The spare column spreads a column of the tile over the banks.
shared float tile[TILE * (TILE + 1)];

void main() {
  // Successive groups either read along x's rows or write along y's.
  uvec2 corner = uint(TILE) * (ALONG_Y == 1 ? gl_WorkGroupID.yx : gl_WorkGroupID.xy);
  uvec2 thread = gl_LocalInvocationID.xy;
  uvec2 last = uvec2(width, height) - 1u;

  // Clamping keeps the loads free of branches; what it repeats is never stored.
  float values[TILE / ROWS];
  UNROLL for (int i = 0; i < TILE / ROWS; ++i) {
    uvec2 from = min(corner + thread + uvec2(0, i * ROWS), last);
    values[i] = x[from.y * width + from.x];
  }
  UNROLL for (int i = 0; i < TILE / ROWS; ++i) {
    tile[(thread.y + uint(i * ROWS)) * uint(TILE + 1) + thread.x] = values[i];
  }
  barrier();
  UNROLL for (int i = 0; i < TILE / ROWS; ++i) {
    uvec2 to = corner.yx + thread + uvec2(0, i * ROWS);
    float value = tile[thread.x * uint(TILE + 1) + thread.y + uint(i * ROWS)];
    if (to.x < height && to.y < width) y[to.y * height + to.x] = value;
  }
}

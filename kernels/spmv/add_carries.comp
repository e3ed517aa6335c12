#version 430
// Completes the last row of each tile, with the carries of the later tiles that it reaches into.
#include "../unroll.glsl"
#include "csr.glsl"

layout(local_size_x = 64) in;
layout(std430, binding = 1) readonly restrict buffer FirstRows { uint first_rows[]; };
layout(std430, binding = 5) restrict buffer Y { float y[]; };
layout(std430, binding = 6) readonly restrict buffer Carries { float carries[]; };

void main() {
  uint tile = gl_GlobalInvocationID.x;
  if (tile >= tiles) return;
  uint next_row = first_rows[tile + 1u];
  if (next_row == first_rows[tile]) return;
  uint end = (row_starts[next_row] + tile_entries - 1u) / tile_entries;
  float sum = y[next_row - 1u];
  // A long row has over a hundred carries, so their loads go out 16 at a time.
  for (uint later = tile + 1u; later < end; later += 16u) {
    UNROLL for (uint i = 0u; i < 16u; ++i) {
      float carry = carries[min(later + i, end - 1u)];
      sum += later + i < end ? carry : 0.0;
    }
  }
  y[next_row - 1u] = sum;
}

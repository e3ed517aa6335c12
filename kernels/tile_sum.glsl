#include "tiles.glsl"

shared uint partial[GROUP];

// The sum of a tile, in the group's first thread.
uint tile_sum(uint tile) {
  uvec4 sum = uvec4(0u);
  if (is_whole(tile)) {
    UNROLL for (int item = 0; item < ITEMS; ++item) sum += x4[place(tile, item)];
  } else {
    for (int item = 0; item < ITEMS; ++item) sum += load_padded(place(tile, item));
  }
  uint thread = gl_LocalInvocationID.x;
  partial[thread] = sum.x + sum.y + sum.z + sum.w;
  barrier();
  uint total = 0u;
  if (thread < 16u) {
    UNROLL for (int i = 0; i < GROUP; i += 16) total += partial[uint(i) + thread];
    partial[thread] = total;
  }
  barrier();
  if (thread == 0u) {
    UNROLL for (int i = 1; i < 16; ++i) total += partial[i];
  }
  return total;
}

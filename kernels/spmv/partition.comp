#version 430
// Finds the first row of each tile. Each step of the search waits for memory, so it probes seven rows
// at once, and takes a third as many steps as a binary search.
#include "../unroll.glsl"
#include "csr.glsl"

layout(local_size_x = 64) in;
layout(std430, binding = 1) writeonly restrict buffer FirstRows { uint first_rows[]; };

void main() {
  uint tile = gl_GlobalInvocationID.x;
  if (tile > tiles) return;
  // The last tile also takes any empty rows at the end.
  uint low = tile < tiles ? 0u : rows;
  for (uint high = rows; low < high;) {
    uint stride = (high - low) / 8u + 1u;
    uint probes_before = 0u;
    UNROLL for (uint probe = 1u; probe < 8u; ++probe) {
      probes_before += uint(row_starts[min(low + probe * stride - 1u, high)] < tile * tile_entries);
    }
    low += probes_before * stride;
    high = min(high, low + stride - 1u);
  }
  first_rows[tile] = low;
}

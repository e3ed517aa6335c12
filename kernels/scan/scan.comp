#version 430
// Scans each tile, starting from the scanned sum of the tiles before it.
#include "../unroll.glsl"
#include "../tiles.glsl"

#if ITEMS != 4
#error ITEMS must be 4: a thread's vectors are scanned side by side, as the parts of one uvec4
#endif

layout(std430, binding = 2) writeonly restrict buffer Y { uint y[]; };
layout(std430, binding = 3) writeonly restrict buffer YVectors { uvec4 y4[]; };
layout(std430, binding = 4) readonly restrict buffer Carries { uint carries[]; };

// A spare place after each run of 16 keeps the runs' owners off each other's banks.
const int runs = GROUP / 16;
shared uvec4 within[GROUP + runs];
shared uvec4 before_run[runs + 1];

// The sum over the threads before this one. Leaves the group's total in before_run[runs].
uvec4 exclusive_scan(uvec4 value) {
  uint thread = gl_LocalInvocationID.x;
  within[thread + thread / 16u] = value;
  barrier();
  if (thread < uint(runs)) {
    uvec4 sum = uvec4(0u);
    UNROLL for (int i = 0; i < 16; ++i) {
      sum += within[17u * thread + uint(i)];
      within[17u * thread + uint(i)] = sum;
    }
  }
  barrier();
  if (thread <= uint(runs)) {
    uvec4 sum = uvec4(0u);
    UNROLL for (int run = 0; run < runs; ++run) {
      if (uint(run) < thread) sum += within[17 * run + 15];
    }
    before_run[thread] = sum;
  }
  barrier();
  return before_run[thread / 16u] + within[thread + thread / 16u] - value;
}

void store_clipped(uint vector, uvec4 value) {
  if (vector < n / 4u) y4[vector] = value;
  if (vector != n / 4u) return;
  if (n % 4u > 0u) y[4u * vector] = value.x;
  if (n % 4u > 1u) y[4u * vector + 1u] = value.y;
  if (n % 4u > 2u) y[4u * vector + 2u] = value.z;
}

void main() {
  uint tile = gl_WorkGroupID.x;
  uvec4 v[4];
  if (is_whole(tile)) {
    UNROLL for (int item = 0; item < 4; ++item) v[item] = x4[place(tile, item)];
  } else {
    UNROLL for (int item = 0; item < 4; ++item) v[item] = load_padded(place(tile, item));
  }
  uint carry = tile == 0u ? 0u : carries[tile - 1u];
  UNROLL for (int item = 0; item < 4; ++item) {
    v[item].y += v[item].x;
    v[item].z += v[item].y;
    v[item].w += v[item].z;
  }
  uvec4 before = exclusive_scan(uvec4(v[0].w, v[1].w, v[2].w, v[3].w));
  uvec4 totals = before_run[runs];
  UNROLL for (int item = 0; item < 4; ++item) {
    store_clipped(place(tile, item), v[item] + (carry + before[item]));
    carry += totals[item];
  }
}

#version 450
// C = A B, from their packed fragments. A subgroup makes WM x WN of C, and takes STAGES steps in each
// turn of its loop. The DOWN x ACROSS subgroups of a group share their fragments through the cache.
#include "fragments.glsl"

// Fragments are fetched LEAD steps before they are used.
#if LEAD >= STAGES
#error a fetch would overwrite a fragment that is still to be used
#endif

layout(std430, binding = 0) readonly restrict buffer A { uvec4 a_fragments[]; };
layout(std430, binding = 1) readonly restrict buffer B { uvec4 b_fragments[]; };
layout(std430, binding = 2) writeonly restrict buffer C { float c[]; };
uniform uint steps;  // STEPS again: a bound that is not a constant keeps the outer loop rolled.

const int high = WM / ROWS;
const int wide = WN / COLUMNS;
// Vectors stay in their registers from one turn to the next, where matrices would be copied.
uvec4 lefts[STAGES * high * MOST_VECTORS];
uvec4 rights[STAGES * wide * MOST_VECTORS];
Left left;
Right right;
Sum sums[high * wide];
// The invocation's first vectors of this turn.
uint a_next;
uint b_next;

// Past the end these fetch fragments that are never used, which is cheaper than a branch.
void fetch_left(int fragment) {
  UNROLL for (int v = 0; v < MOST_VECTORS; ++v) {
    if (v < VECTORS(left)) lefts[fragment % (STAGES * high) * MOST_VECTORS + v] = a_fragments[a_next + OFFSET(left, fragment, v)];
  }
}

void fetch_right(int fragment) {
  UNROLL for (int v = 0; v < MOST_VECTORS; ++v) {
    if (v < VECTORS(right)) rights[fragment % (STAGES * wide) * MOST_VECTORS + v] = b_fragments[b_next + OFFSET(right, fragment, v)];
  }
}

#define UNPACK(matrix, from, fragment, order) \
  UNROLL for (int j = 0; j < 4 * MOST_VECTORS; ++j) { \
    if (2 * j < matrix.length()) { \
      f16vec2 pair = unpackFloat2x16(from[(fragment) * MOST_VECTORS + j / 4].order[j % 4]); \
      matrix[2 * j] = pair.x; \
      matrix[2 * j + 1] = pair.y; \
    } \
  }

void take_step(int stage) {
  UNROLL for (int y = 0; y < high; ++y) fetch_left((stage + LEAD) * high + y);
  UNROLL for (int x = 0; x < wide; ++x) fetch_right((stage + LEAD) * wide + x);
  UNROLL for (int x = 0; x < wide; ++x) {
    UNROLL for (int i = 0; i < high; ++i) {
      // Going back up every other column, each product shares a factor with the one before.
      int y = x % 2 == 1 ? high - 1 - i : i;
      left = Left(0.0hf);
      right = Right(0.0hf);
      UNPACK(left, lefts, stage * high + y, LEFT_ORDER)
      UNPACK(right, rights, stage * wide + x, xyzw)
      sums[y * wide + x] = MULTIPLY_ADD(left, right, sums[y * wide + x]);
    }
  }
}

// Successive groups go down a band of BAND tiles and then across it, to share what the cache holds.
uvec2 tile_of(uint group) {
  uint top = group / uint(BAND * TILES_ACROSS) * uint(BAND);
  uint in_band = group % uint(BAND * TILES_ACROSS);
  uint height = min(uint(BAND), uint(TILES_DOWN) - top);
  return uvec2(in_band / height, top + in_band % height);
}

void main() {
  // Subgroups of more than 32 take several blocks each, and of fewer leave some idle.
  for (uint part = gl_SubgroupID; part < uint(DOWN * ACROSS); part += gl_NumSubgroups) {
    uvec2 block = tile_of(gl_WorkGroupID.x) * uvec2(ACROSS, DOWN) + uvec2(part % uint(ACROSS), part / uint(ACROSS));
    UNROLL for (int i = 0; i < high * wide; ++i) sums[i] = Sum(0.0);
    uvec2 stride = uvec2(OFFSET(right, wide, 0), OFFSET(left, high, 0));
    uvec2 first = block * uint(STEPS) * stride + gl_SubgroupInvocationID;
    a_next = first.y;
    b_next = first.x;
    UNROLL for (int i = 0; i < LEAD * high; ++i) fetch_left(i);
    UNROLL for (int i = 0; i < LEAD * wide; ++i) fetch_right(i);
    for (uint step = 0u; step < steps; step += uint(STAGES)) {
      UNROLL for (int stage = 0; stage < STAGES; ++stage) take_step(stage);
      a_next += uint(STAGES) * stride.y;
      b_next += uint(STAGES) * stride.x;
    }
    const uint pitch = uint(TILES_ACROSS * ACROSS * WN);
    UNROLL for (int i = 0; i < high * wide; ++i) {
      uvec2 at = block * uvec2(WN, WM) + uvec2(i % wide * COLUMNS, i / wide * ROWS);
      STORE(sums[i], c, at.y * pitch + at.x, pitch);
    }
  }
}

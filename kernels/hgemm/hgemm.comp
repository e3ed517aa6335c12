#version 450
// C = A B, from their packed fragments. A subgroup makes WM x WN of C, and has STAGES steps in its
// registers or on their way. The DOWN x ACROSS subgroups of a group share them through the cache.
#include "fragments.glsl"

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

#define FETCH(matrix, count, into, from, first) \
  UNROLL for (int i = 0; i < count; ++i) { \
    UNROLL for (int v = 0; v < MOST_VECTORS; ++v) { \
      if (v < VECTORS(matrix)) into[(stage * count + i) * MOST_VECTORS + v] = from[first + OFFSET(matrix, ahead * count + i, v)]; \
    } \
  }
#define UNPACK(matrix, from, fragment, order) \
  UNROLL for (int j = 0; j < 4 * MOST_VECTORS; ++j) { \
    if (2 * j < matrix.length()) { \
      f16vec2 pair = unpackFloat2x16(from[(fragment) * MOST_VECTORS + j / 4].order[j % 4]); \
      matrix[2 * j] = pair.x; \
      matrix[2 * j + 1] = pair.y; \
    } \
  }

// Past the end it fetches steps that are never used, which is cheaper than a branch.
void fetch(int stage, uvec2 first, int ahead) {
  FETCH(left, high, lefts, a_fragments, first.y)
  FETCH(right, wide, rights, b_fragments, first.x)
}

void multiply(int stage) {
  UNROLL for (int i = 0; i < high * wide; ++i) {
    // Going back along every other row, each product shares a factor with the one before.
    int y = i / wide;
    int x = y % 2 == 1 ? wide - 1 - i % wide : i % wide;
    left = Left(0.0hf);
    right = Right(0.0hf);
    UNPACK(left, lefts, stage * high + y, LEFT_ORDER)
    UNPACK(right, rights, stage * wide + x, xyzw)
    sums[y * wide + x] = MULTIPLY_ADD(left, right, sums[y * wide + x]);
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
    UNROLL for (int stage = 0; stage < STAGES - 1; ++stage) fetch(stage, first, stage);
    for (uint step = 0u; step < steps; step += uint(STAGES), first += uint(STAGES) * stride) {
      UNROLL for (int stage = 0; stage < STAGES; ++stage) {
        fetch((stage + STAGES - 1) % STAGES, first, stage + STAGES - 1);
        multiply(stage);
      }
    }
    const uint pitch = uint(TILES_ACROSS * ACROSS * WN);
    UNROLL for (int i = 0; i < high * wide; ++i) {
      uvec2 at = block * uvec2(WN, WM) + uvec2(i % wide * COLUMNS, i / wide * ROWS);
      STORE(sums[i], c, at.y * pitch + at.x, pitch);
    }
  }
}

#version 430
// One Jacobi step with clamped edges. A thread makes ROWS rows of four cells.
#include "../unroll.glsl"

layout(local_size_x = GROUP) in;
layout(std430, binding = 0) readonly restrict buffer Cur { float cur[]; };
layout(std430, binding = 1) writeonly restrict buffer Next { float next[]; };
uniform uint width;
uniform uint height;

float cell(uint x, uint y) { return cur[y * width + min(x, width - 1u)]; }

#if ALIGNED
layout(std430, binding = 2) readonly restrict buffer CurVectors { vec4 cur4[]; };
layout(std430, binding = 3) writeonly restrict buffer NextVectors { vec4 next4[]; };

vec4 load(uint x, uint y) { return cur4[y * (width / 4u) + x / 4u]; }
void store(uint x, uint y, vec4 value) { next4[y * (width / 4u) + x / 4u] = value; }
#else
// Declared all the same, since the workload binds them.
layout(std430, binding = 2) readonly buffer CurVectors { float cur4[]; };
layout(std430, binding = 3) readonly buffer NextVectors { float next4[]; };

vec4 load(uint x, uint y) {
  return vec4(cell(x, y), cell(x + 1u, y), cell(x + 2u, y), cell(x + 3u, y));
}

void store(uint x, uint y, vec4 value) {
  UNROLL for (int i = 0; i < 4; ++i) {
    if (x + uint(i) < width) next[y * width + x + uint(i)] = value[i];
  }
}
#endif

void main() {
  uint x = 4u * gl_GlobalInvocationID.x;
  uint top = gl_GlobalInvocationID.y * uint(ROWS);
  if (x >= width) return;
  vec4 rows[ROWS + 2];
  vec2 sides[ROWS];
  UNROLL for (int i = 0; i < ROWS + 2; ++i) rows[i] = load(x, clamp(top + uint(i), 1u, height) - 1u);
  UNROLL for (int i = 0; i < ROWS; ++i) {
    uint y = min(top + uint(i), height - 1u);
    sides[i] = vec2(cell(max(x, 1u) - 1u, y), cell(x + 4u, y));
  }
  UNROLL for (int i = 0; i < ROWS; ++i) {
    vec4 centre = rows[i + 1];
    vec4 around = rows[i] + rows[i + 2] + vec4(sides[i].x, centre.xyz) + vec4(centre.yzw, sides[i].y);
    if (top + uint(i) < height) store(x, top + uint(i), 0.5 * centre + 0.125 * around);
  }
}

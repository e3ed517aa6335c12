#version 430
#include "../unroll.glsl"
#include "../tiles.glsl"

layout(std430, binding = 2) restrict buffer Bins { uint bins[256]; };
// ITEMS again. With a constant bound, NVIDIA's OpenGL unrolls the outer loop and spills the keys.
uniform int items;

// Neighbouring threads count in different copies, and so collide less.
shared uint counts[256 * COPIES];

void count(uint key) {
  atomicAdd(counts[(key & 255u) * uint(COPIES) + gl_LocalInvocationID.x % uint(COPIES)], 1u);
}

void main() {
  uint thread = gl_LocalInvocationID.x;
  uint tile = gl_WorkGroupID.x;
  for (uint i = thread; i < uint(256 * COPIES); i += uint(GROUP)) counts[i] = 0u;
  barrier();
  if (is_whole(tile)) {
    for (int first = 0; first < items; first += 4) {
      uvec4 keys[4];
      UNROLL for (int i = 0; i < 4; ++i) keys[i] = x4[place(tile, first + i)];
      UNROLL for (int i = 0; i < 4; ++i) {
        count(keys[i].x);
        count(keys[i].y);
        count(keys[i].z);
        count(keys[i].w);
      }
    }
  } else {
    for (uint i = 4u * tile * tile_vectors + thread; i < n; i += uint(GROUP)) count(x[i]);
  }
  barrier();
  for (uint bin = thread; bin < 256u; bin += uint(GROUP)) {
    uint sum = 0u;
    UNROLL for (int copy = 0; copy < COPIES; ++copy) sum += counts[bin * uint(COPIES) + uint(copy)];
    atomicAdd(bins[bin], sum);
  }
}

// An input of n words that the groups share out in tiles of ITEMS vectors a thread.

layout(local_size_x = GROUP) in;
layout(std430, binding = 0) readonly restrict buffer X { uint x[]; };
layout(std430, binding = 1) readonly restrict buffer XVectors { uvec4 x4[]; };
uniform uint n;

const uint tile_vectors = uint(GROUP * ITEMS);

bool is_whole(uint tile) { return (tile + 1u) * tile_vectors <= n / 4u; }

uint place(uint tile, int item) {
  return tile * tile_vectors + uint(item * GROUP) + gl_LocalInvocationID.x;
}

// For a tile that is not whole: zeros stand for what is past the end.
uvec4 load_padded(uint vector) {
  uvec4 value = uvec4(0u);
  if (vector < n / 4u) return x4[vector];
  if (vector > n / 4u) return value;
  if (n % 4u > 0u) value.x = x[4u * vector];
  if (n % 4u > 1u) value.y = x[4u * vector + 1u];
  if (n % 4u > 2u) value.z = x[4u * vector + 2u];
  return value;
}

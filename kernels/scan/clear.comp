#version 430
layout(local_size_x = 256) in;
layout(std430, binding = 0) writeonly restrict buffer Posts { uvec2 posts[]; };
uniform uint tiles;

void main() {
  if (gl_GlobalInvocationID.x < tiles) posts[uint(SPACING) * gl_GlobalInvocationID.x] = uvec2(0u);
}

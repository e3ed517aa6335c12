#version 430
// Four bilinear taps on a texel's corners make a 3 x 3 tent.
layout(local_size_x = WIDE, local_size_y = HIGH) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 0, rgba8) writeonly uniform image2D target;
uniform ivec2 size;
uniform vec2 texel;

vec4 corner(ivec2 at) { return textureLod(source, vec2(at) * texel, 0.0); }

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(at, size))) return;
  vec4 sum = corner(at) + corner(at + ivec2(1, 0)) + corner(at + ivec2(0, 1)) + corner(at + 1);
  imageStore(target, at, 0.25 * sum);
}

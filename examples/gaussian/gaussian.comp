#version 430
// One direction of a nine-tap Gaussian blur.
layout(local_size_x = 16, local_size_y = 8) in;

layout(binding = 0) uniform sampler2D source;
layout(binding = 0, FORMAT) writeonly uniform image2D target;

uniform ivec2 direction;
uniform float weights[5] = float[](70.0, 56.0, 28.0, 8.0, 1.0);

void main() {
  ivec2 size = imageSize(target);
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(at, size))) return;
  vec4 sum = vec4(0.0);
  for (int tap = -4; tap <= 4; ++tap) {
    vec2 place = (vec2(at + tap * direction) + 0.5) / vec2(size);
    sum += weights[abs(tap)] * textureLod(source, place, 0.0);
  }
  imageStore(target, at, sum / 256.0);
}

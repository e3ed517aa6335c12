#version 430
// Halves a picture with five bilinear taps, and keeps the light above a threshold.
layout(local_size_x = 16, local_size_y = 8) in;

layout(binding = 0) uniform sampler2D source;
layout(binding = 0, rgba16f) writeonly uniform image2D target;

uniform float threshold;

void main() {
  ivec2 size = imageSize(target);
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(at, size))) return;
  vec2 middle = (vec2(at) + 0.5) / vec2(size);
  vec2 texel = 1.0 / vec2(textureSize(source, 0));
  vec3 sum = 4.0 * textureLod(source, middle, 0.0).rgb;
  for (int corner = 0; corner < 4; ++corner) {
    vec2 way = vec2(corner & 1, corner >> 1) * 2.0 - 1.0;
    sum += textureLod(source, middle + way * texel, 0.0).rgb;
  }
  imageStore(target, at, vec4(max(sum / 8.0 - threshold, 0.0), 0.0));
}

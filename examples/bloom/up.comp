#version 430
// Adds a coarse picture, spread by a 3 x 3 tent, to a fine one.
layout(local_size_x = 16, local_size_y = 8) in;

layout(binding = 0) uniform sampler2D coarse;
layout(binding = 1) uniform sampler2D fine;
layout(binding = 0, FORMAT) writeonly uniform image2D target;

uniform float strength;

void main() {
  ivec2 size = imageSize(target);
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(at, size))) return;
  vec2 middle = (vec2(at) + 0.5) / vec2(size);
  vec2 texel = 1.0 / vec2(textureSize(coarse, 0));
  vec3 glow = vec3(0.0);
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      float weight = float((2 - abs(x)) * (2 - abs(y))) / 16.0;
      glow += weight * textureLod(coarse, middle + vec2(x, y) * texel, 0.0).rgb;
    }
  }
  vec3 light = texelFetch(fine, at, 0).rgb + strength * glow;
  imageStore(target, at, vec4(FINISH(light), 0.0));
}

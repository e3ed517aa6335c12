#version 430
// The sky as a surface of one roughness reflects it head-on, by importance sampling of GGX. Each
// sample reads the level whose texels cover as much of the sky as it stands for.
layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0) uniform samplerCube sky;
layout(binding = 0, rgba16f) writeonly uniform imageCube filtered;

uniform float roughness;
uniform uint samples;

const float pi = 3.14159265;

vec3 through_texel(ivec3 at, int side) {
  vec2 p = (2.0 * vec2(at.xy) + 1.0) / float(side) - 1.0;
  float way = at.z % 2 == 0 ? 1.0 : -1.0;
  if (at.z < 2) return vec3(way, -p.y, -way * p.x);
  return at.z < 4 ? vec3(p.x, way, way * p.y) : vec3(way * p.x, -p.y, way);
}

void main() {
  ivec3 at = ivec3(gl_GlobalInvocationID);
  int side = imageSize(filtered).x;
  if (at.x >= side || at.y >= side) return;
  vec3 normal = normalize(through_texel(at, side));
  vec3 across = normalize(cross(normal, at.z / 2 == 1 ? vec3(1, 0, 0) : vec3(0, 1, 0)));
  mat3 frame = mat3(across, cross(normal, across), normal);

  float spread = max(roughness * roughness * roughness * roughness, 1e-6);
  float sky_side = float(textureSize(sky, 0).x);
  float texel_angle = 4.0 * pi / (6.0 * sky_side * sky_side);
  vec4 sum = vec4(0.0);
  for (uint i = 0u; i < samples; ++i) {
    float share = float(i) / float(samples);
    float turn = 2.0 * pi * (float(bitfieldReverse(i)) / 4294967296.0 - 0.5);
    // The squared sine of the half vector's tilt.
    float tilt = spread * share / (1.0 - share + spread * share);
    float up = 1.0 - 2.0 * tilt;
    if (up <= 0.0) continue;
    vec3 light = frame * vec3(2.0 * sqrt(tilt * (1.0 - tilt)) * vec2(cos(turn), sin(turn)), up);
    float slope = spread * (1.0 - tilt) + tilt;
    float sample_angle = 4.0 * pi * slope * slope / (spread * float(samples));
    float level = 0.5 * log2(max(sample_angle / texel_angle, 1.0));
    sum += up * vec4(textureLod(sky, light, level).rgb, 1.0);
  }
  imageStore(filtered, at, vec4(sum.rgb / sum.a, 0.0));
}

#version 430
// Takes the pressure's gradient from the velocity, and paints the result.
#include "grid.glsl"

layout(std430, binding = 0) readonly buffer Pressure { float pressure[]; };
layout(std430, binding = 1) buffer Velocity { vec2 velocity[]; };
layout(rgba8, binding = 0) writeonly uniform image2D preview;

uniform float contrast = 0.25;

void main() {
  if (outside()) return;
  int i = beside(0, 0);
  velocity[i] -= 0.5 * vec2(pressure[beside(1, 0)] - pressure[beside(-1, 0)],
                            pressure[beside(0, 1)] - pressure[beside(0, -1)]);
  imageStore(preview, here(), vec4(velocity[i], 0.5 + contrast * pressure[i], 1.0));
}

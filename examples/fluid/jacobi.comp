#version 430
// One sweep towards the pressure that cancels the divergence.
#include "grid.glsl"

layout(std430, binding = 0) readonly buffer Pressure { float pressure[]; };
layout(std430, binding = 1) readonly buffer Divergence { float divergence[]; };
layout(std430, binding = 2) writeonly buffer Next { float next[]; };

void main() {
  if (outside()) return;
  float around = pressure[beside(-1, 0)] + pressure[beside(1, 0)] + pressure[beside(0, -1)] +
                 pressure[beside(0, 1)];
  next[beside(0, 0)] = 0.25 * (around - divergence[beside(0, 0)]);
}

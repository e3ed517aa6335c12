#version 430
// How much flows out of each cell.
#include "grid.glsl"

layout(std430, binding = 0) readonly buffer Velocity { vec2 velocity[]; };
layout(std430, binding = 1) writeonly buffer Divergence { float divergence[]; };

void main() {
  if (outside()) return;
  divergence[beside(0, 0)] = 0.5 * (velocity[beside(1, 0)].x - velocity[beside(-1, 0)].x +
                                    velocity[beside(0, 1)].y - velocity[beside(0, -1)].y);
}

#version 430
#include "../unroll.glsl"

#define LANE double
#define MAD fma
#include "../fma.glsl"

double start(uint key) { return double(start_value(key)); }

uint bits(double value) {
  uvec2 halves = unpackDouble2x32(value);
  return halves.x + halves.y;
}

#include "../chains.glsl"

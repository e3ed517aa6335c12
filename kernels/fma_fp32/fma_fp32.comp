#version 430
#include "../unroll.glsl"

#define LANE float
#define MAD fma
#include "../fma.glsl"

float start(uint key) { return start_value(key); }
uint bits(float value) { return floatBitsToUint(value); }

#include "../chains.glsl"

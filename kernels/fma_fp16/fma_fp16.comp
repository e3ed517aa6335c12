#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#include "../unroll.glsl"

#define LANE f16vec2
// NVIDIA's OpenGL has no fma() for halves, and would widen them to call it.
#define MAD(a, b, c) (a * b + c)
#include "../fma.glsl"

f16vec2 start(uint key) { return f16vec2(vec2(start_value(key), start_value(key ^ 256u))); }
uint bits(f16vec2 value) { return packFloat2x16(value); }

#include "../chains.glsl"

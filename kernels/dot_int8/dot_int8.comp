#version 450
#extension GL_EXT_spirv_intrinsics : require
#include "../unroll.glsl"

// OpSDot on four packed bytes. Older glslang has no GLSL name for it.
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019], id = 4450)
int packed_dot(int a, int b, spirv_literal int format);

uniform int weights;
#define LANE int
#define ROUND(a, b) a += packed_dot(b, weights, 0); b += packed_dot(a, weights, 0);

int start(uint key) { return int(key * 0x9E3779BAu + 1u); }
uint bits(int value) { return uint(value); }

#include "../chains.glsl"

#version 430
#include "../unroll.glsl"

// Each value feeds the other: a compiler can merge the steps of an integer chain with a fixed factor.
// Odd values and an even z keep every step reversible, so nothing is ever forgotten.
uniform uint z;
#define LANE uint
#define ROUND(a, b) a = a * b + z; b = b * a + z;

uint start(uint key) { return key * 0x9E3779BAu + 1u; }
uint bits(uint value) { return value; }

#include "../chains.glsl"

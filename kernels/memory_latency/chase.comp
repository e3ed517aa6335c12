#version 430
// One thread makes loads of which each needs the one before: links[i] is i.
#include "../unroll.glsl"

layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly restrict buffer Links { uint links[]; };
layout(std430, binding = 1) restrict buffer End { uint end; };
uniform uint words;
uniform uint stride;  // Below `words`.
uniform uint turns;

void main() {
  // A dispatch starts with an empty L1, which the whole group fills at a small part of the cost.
  uint strays = 0u;
  for (uint i = 32u * gl_LocalInvocationID.x; i < words && words <= 65536u; i += 2048u) {
    strays |= links[i] ^ i;
  }
  if (strays != 0u) end = 1u;
  barrier();
  if (gl_LocalInvocationID.x != 0u) return;
  uint i = 0u;
  uint sum = 0u;
  for (uint turn = 0u; turn < turns; ++turn) {
    X8(i = links[i]; sum += i; i = min(i + stride, i + (stride - words));)
  }
  end = sum;
}

#version 430
// The acceleration of each body by all the others. An invocation has BODIES of them.
//
// Conflicts between register banks limit the inner loop. SQUARES, PRODUCT and SUMS choose among orders
// of the same arithmetic, each of which leads a compiler to other registers.
#include "../unroll.glsl"

layout(local_size_x = GROUP) in;
layout(std430, binding = 0) readonly restrict buffer Bodies { vec4 bodies[]; };  // w is the mass.
layout(std430, binding = 1) writeonly restrict buffer Pulls { vec4 pulls[]; };
uniform uint n;
// A constant, from which a compiler can tell that inversesqrt is never given a denormal.
const float softening = float(SOFTENING);

// The mass comes first here. NVIDIA loads a vector into registers that alternate between two banks,
// so each coordinate then lies in the other bank from the one that is subtracted from it.
shared vec4 tile[GROUP];

// One of the six orders of x, y and z.
#define AXES(order) ((order % 3 + ivec3(0, 1 + order / 3, 2 - order / 3)) % 3)
const ivec3 square_order = AXES(SQUARES);
const ivec3 sum_order = AXES(SUMS);

vec3 attract(vec3 position, float mass, vec3 other, vec3 pull) {
  vec3 d = other - position;
  vec3 e = vec3(d[square_order.x], d[square_order.y], d[square_order.z]);
  float inverse = inversesqrt(fma(e.z, e.z, fma(e.y, e.y, fma(e.x, e.x, softening))));
#if PRODUCT == 0
  float scale = mass * (inverse * (inverse * inverse));
#elif PRODUCT == 1
  precise float scale = (mass * inverse) * (inverse * inverse);
#elif PRODUCT == 2
  precise float scale = (inverse * inverse) * (inverse * mass);
#else
  precise float scale = ((inverse * inverse) * mass) * inverse;
#endif
  pull[sum_order.x] = fma(scale, d[sum_order.x], pull[sum_order.x]);
  pull[sum_order.y] = fma(scale, d[sum_order.y], pull[sum_order.y]);
  pull[sum_order.z] = fma(scale, d[sum_order.z], pull[sum_order.z]);
  return pull;
}

void main() {
  uint thread = gl_LocalInvocationID.x;
  uint first = gl_WorkGroupID.x * uint(GROUP * BODIES) + thread;
  vec3 position[BODIES];
  vec3 pull[BODIES];
  UNROLL for (int b = 0; b < BODIES; ++b) {
    position[b] = bodies[min(first + uint(b * GROUP), n - 1u)].xyz;
    pull[b] = vec3(0.0);
  }
  for (uint start = 0u; start < n; start += uint(GROUP)) {
    tile[thread] = start + thread < n ? bodies[start + thread].wxyz : vec4(0.0);
    barrier();
    // A bound that is not a constant keeps this loop rolled.
    uint count = min(uint(GROUP), n - start);
    for (uint j = 0u; j < count; j += uint(DEPTH)) {
      UNROLL for (int k = 0; k < DEPTH; ++k) {
        vec4 other = tile[j + uint(k)];
        UNROLL for (int b = 0; b < BODIES; ++b) pull[b] = attract(position[b], other.x, other.yzw, pull[b]);
      }
    }
    barrier();
  }
  UNROLL for (int b = 0; b < BODIES; ++b) {
    if (first + uint(b * GROUP) < n) pulls[first + uint(b * GROUP)] = vec4(pull[b], 0.0);
  }
}

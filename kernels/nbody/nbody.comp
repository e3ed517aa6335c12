#version 430
// The acceleration of each body by all the others. An invocation has BODIES of them.
//
// Conflicts between register banks limit the inner loop. BATCH, SQUARES, PRODUCT and SUMS choose among
// orders of the arithmetic, each of which leads a compiler to other registers.
#include "../unroll.glsl"

layout(local_size_x = GROUP) in;
layout(std430, binding = 0) readonly restrict buffer Bodies { vec4 bodies[]; };  // w is the mass.
layout(std430, binding = 1) writeonly restrict buffer Pulls { vec4 pulls[]; };
uniform uint n;
// A constant, from which a compiler can tell that a squared distance is never a denormal.
const float softening = float(SOFTENING);

// The weight comes first here. NVIDIA loads a vector into registers that alternate between two banks,
// so each coordinate then lies in the other bank from the one that is subtracted from it.
shared vec4 tile[GROUP];

// One of the six orders of x, y and z.
#define AXES(order) ((order % 3 + ivec3(0, 1 + order / 3, 2 - order / 3)) % 3)
const ivec3 square_order = AXES(SQUARES);
const ivec3 sum_order = AXES(SUMS);

// A pull is the difference of two positions, times a scale of mass / distance^3. That scale takes an
// inverse square root and three products. By way of a logarithm it takes one instruction less, but two
// special functions. Those are slow, so only LOGARITHMS of every eight bodies go that way.
bool takes_logarithm(uint body) { return body * uint(LOGARITHMS) % 8u < uint(LOGARITHMS); }

// A body's weight is its mass in the form that scale_of needs. No mass is negative.
float weight_of(uint body, float mass) {
  float infinity = uintBitsToFloat(0x7f800000u);
  if (takes_logarithm(body)) return mass > 0.0 ? log2(mass) : -infinity;
  if (PRODUCT == 0) return mass;
  return mass > 0.0 ? 1.0 / (mass * mass) : infinity;
}

float scale_of(uint body, float weight, vec3 difference) {
  vec3 d = vec3(difference[square_order.x], difference[square_order.y], difference[square_order.z]);
  float squared = fma(d.z, d.z, fma(d.y, d.y, fma(d.x, d.x, softening)));
  if (takes_logarithm(body)) return exp2(fma(log2(squared), -1.5, weight));
#if PRODUCT == 0
  float inverse = inversesqrt(squared);
  return weight * (inverse * (inverse * inverse));
#else
  // These take the root last, of distance^6 / mass^2.
#if PRODUCT == 1
  precise float product = (squared * weight) * (squared * squared);
#elif PRODUCT == 2
  precise float product = ((squared * weight) * squared) * squared;
#else
  precise float product = ((squared * squared) * weight) * squared;
#endif
  return inversesqrt(product);
#endif
}

vec3 position[BODIES];
vec3 pull[BODIES];

// Adds the pull of one body of the tile to BATCH of this invocation's, one step at a time for them all.
const int batch = BATCH < BODIES ? BATCH : BODIES;
void attract(int first, uint body, vec4 other) {
  vec3 d[batch];
  float scale[batch];
  UNROLL for (int i = 0; i < batch; ++i) d[i] = other.yzw - position[first + i];
  UNROLL for (int i = 0; i < batch; ++i) scale[i] = scale_of(body, other.x, d[i]);
  UNROLL for (int i = 0; i < batch; ++i) {
    pull[first + i][sum_order.x] = fma(scale[i], d[i][sum_order.x], pull[first + i][sum_order.x]);
    pull[first + i][sum_order.y] = fma(scale[i], d[i][sum_order.y], pull[first + i][sum_order.y]);
    pull[first + i][sum_order.z] = fma(scale[i], d[i][sum_order.z], pull[first + i][sum_order.z]);
  }
}

void main() {
  uint thread = gl_LocalInvocationID.x;
  uint first = gl_WorkGroupID.x * uint(GROUP * BODIES) + thread;
  UNROLL for (int b = 0; b < BODIES; ++b) {
    position[b] = bodies[min(first + uint(b * GROUP), n - 1u)].xyz;
    pull[b] = vec3(0.0);
  }
  for (uint start = 0u; start < n; start += uint(GROUP)) {
    vec4 body = start + thread < n ? bodies[start + thread] : vec4(0.0);
    tile[thread] = vec4(weight_of(thread, body.w), body.xyz);
    barrier();
    // A bound that is not a constant keeps this loop rolled.
    uint count = min(uint(GROUP), n - start);
    for (uint j = 0u; j < count; j += uint(DEPTH)) {
      UNROLL for (int k = 0; k < DEPTH; ++k) {
        vec4 other = tile[j + uint(k)];
        UNROLL for (int b = 0; b < BODIES; b += batch) attract(b, uint(k), other);
      }
    }
    barrier();
  }
  UNROLL for (int b = 0; b < BODIES; ++b) {
    if (first + uint(b * GROUP) < n) pulls[first + uint(b * GROUP)] = vec4(pull[b], 0.0);
  }
}

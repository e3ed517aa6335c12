#version 430
// Stockham's transform, in stages of radix 16 and a last one of what is left. Thread j of the
// POINTS / 16 that share a transform starts each stage with the points j + i * POINTS / 16.
#include "../unroll.glsl"

#if POINTS < 32 || POINTS > 4096 || (POINTS & (POINTS - 1)) != 0
#error points must be a power of two from 32 to 4096
#endif
#define SHARERS (POINTS / 16)
#if POINTS > 256
#define RADIX (POINTS / 256)
#else
#define RADIX (POINTS / 16)
#endif

layout(local_size_x = THREADS) in;
layout(std430, binding = 0) readonly restrict buffer X { vec2 x[]; };
layout(std430, binding = 1) writeonly restrict buffer Y { vec2 y[]; };
uniform uint batch;

vec2 v[16];

vec2 times(vec2 a, vec2 b) { return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// By k sixteenths of a turn, clockwise, for a constant k below 8.
vec2 turned(vec2 a, int k) {
  const float cosines[5] = float[](1.0, 0.92387953251, 0.70710678119, 0.38268343237, 0.0);
  if (k >= 4) a = vec2(a.y, -a.x);
  return k % 4 == 0 ? a : times(a, vec2(cosines[k % 4], -cosines[4 - k % 4]));
}

// Clockwise by a share of a turn up to a sixteenth. GLSL promises too little of sin and cos.
vec2 rotation(float share) {
  float a = -6.28318530718 * share;
  float s = a * a;
  return vec2(1.0 + s * (-0.5 + s * (1.0 / 24.0 + s * (-1.0 / 720.0 + s * (1.0 / 40320.0)))),
              a + a * s * (-1.0 / 6.0 + s * (1.0 / 120.0 + s * (-1.0 / 5040.0))));
}

// One level of butterflies, between points that are `span` apart. `stride` transforms are
// interleaved in v. After the last level each one's outputs are in the order of reversed bits.
void butterflies(int span, int stride) {
  UNROLL for (int pair = 0; pair < 8; ++pair) {
    int low = pair / span * 2 * span + pair % span;
    vec2 difference = v[low] - v[low + span];
    v[low] += v[low + span];
    v[low + span] = turned(difference, pair % span / stride * (8 * stride / span));
  }
}

void transform(int radix) {
  butterflies(8, 16 / radix);
  if (radix >= 4) butterflies(4, 16 / radix);
  if (radix >= 8) butterflies(2, 16 / radix);
  if (radix >= 16) butterflies(1, 16 / radix);
}

int reversed(int r, int radix) { return ((r & 1) << 3 | (r & 2) << 1 | (r & 4) >> 1 | r >> 3) * radix / 16; }

// Transform b's input r is multiplied by the r-th power of `w` turned by b.
void twiddle(vec2 w, int radix) {
  int stride = 16 / radix;
  vec2 powers[16];
  UNROLL for (int i = 1; i < 16; ++i) {
    int r = i / stride;
    int b = i % stride;
    if (r == 1) powers[i] = turned(w, b);
    if (r > 1) powers[i] = times(powers[r / 2 * stride + b], powers[(r - r / 2) * stride + b]);
    if (r > 0) v[i] = times(v[i], powers[i]);
  }
}

#if SPLIT
shared float exchanged[16 * THREADS];
uint banked(uint at) { return at ^ (at >> 4 & 31u); }
#else
shared vec2 exchanged[16 * THREADS];
uint banked(uint at) { return at ^ (at >> 4 & 15u); }
#endif

// Output r of a stage of radix 16 goes to `to + r * step`.
void exchange(uint to, int step, uint from) {
#if SPLIT
  UNROLL for (int part = 0; part < 2; ++part) {
    if (part == 1) barrier();
    // The parts use different addresses, so that a compiler does not hold all 32 in registers. With
    // NVIDIA's OpenGL, those registers would leave room for two workgroups in an SM and not three.
    uint flip = uint(32 * part);
    UNROLL for (int r = 0; r < 16; ++r) exchanged[banked(to) ^ (banked(uint(r * step)) ^ flip)] = v[reversed(r, 16)][part];
    barrier();
    UNROLL for (int i = 0; i < 16; ++i) v[i][part] = exchanged[banked(from) ^ (banked(uint(i * SHARERS)) ^ flip)];
  }
#else
  UNROLL for (int r = 0; r < 16; ++r) exchanged[banked(to) ^ banked(uint(r * step))] = v[reversed(r, 16)];
  barrier();
  UNROLL for (int i = 0; i < 16; ++i) v[i] = exchanged[banked(from) ^ banked(uint(i * SHARERS))];
#endif
}

void main() {
  uint j = gl_LocalInvocationID.x % uint(SHARERS);
  uint base = gl_LocalInvocationID.x / uint(SHARERS) * uint(POINTS);
  uint which = gl_GlobalInvocationID.x / uint(SHARERS);
  uint first = min(which, batch - 1u) * uint(POINTS) + j;
  UNROLL for (int i = 0; i < 16; ++i) v[i] = x[first + uint(i * SHARERS)];
  transform(16);
  exchange(base + 16u * j, 1, base + j);
#if POINTS > 256
  twiddle(rotation(float(j % 16u) / 256.0), 16);
  transform(16);
  barrier();
  exchange(base + j / 16u * 256u + j % 16u, 16, base + j);
#endif
  twiddle(rotation(float(j) / float(POINTS)), RADIX);
  transform(RADIX);
  if (which >= batch) return;
  const int stride = 16 / RADIX;
  UNROLL for (int i = 0; i < 16; ++i) {
    y[first + uint(i * SHARERS)] = v[reversed(i / stride, RADIX) * stride + i % stride];
  }
}

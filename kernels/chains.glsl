// The frame of the arithmetic peaks. Each thread takes PAIRS pairs of values through `rounds`
// rounds, DEPTH rounds to a turn of its loop, and stores the sum of their bits.
//
// The includer defines LANE, the values' type; ROUND(a, b), two instructions on one pair;
// LANE start(uint key), for a key below 512; and uint bits(LANE value).

layout(local_size_x = GROUP) in;
layout(std430, binding = 0) readonly buffer Seeds { uint seeds[]; };
layout(std430, binding = 1) writeonly buffer Sums { uint sums[]; };
uniform uint n;
uniform uint rounds;

#if PAIRS == 2
#define EACH(f) f(0) f(1)
#elif PAIRS == 4
#define EACH(f) f(0) f(1) f(2) f(3)
#elif PAIRS == 8
#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7)
#else
#error PAIRS must be 2, 4 or 8
#endif

#if DEPTH == 16
#define TURN X16
#elif DEPTH == 64
#define TURN X64
#elif DEPTH == 128
#define TURN(statement) X64(statement) X64(statement)
#else
#error DEPTH must be 16, 64 or 128
#endif

#define KEY(k, offset) ((seed + uint(37 * k + offset)) & 511u)
#define DECLARE(k) LANE a##k = start(KEY(k, 0)); LANE b##k = start(KEY(k, 200));
#define ADVANCE(k) ROUND(a##k, b##k)
#define ADD_UP(k) sum += bits(a##k) + bits(b##k);

void main() {
  uint thread = gl_GlobalInvocationID.x;
  if (thread >= n) return;
  uint seed = seeds[thread];
  EACH(DECLARE)
  for (uint turn = rounds / uint(DEPTH); turn != 0u; --turn) { TURN(EACH(ADVANCE)) }
  for (uint rest = rounds % uint(DEPTH); rest != 0u; --rest) { EACH(ADVANCE) }
  uint sum = 0u;
  EACH(ADD_UP)
  sums[thread] = sum;
}

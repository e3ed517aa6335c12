#version 440
// C = A B, all row-major. A group makes BM x BN of C, taking BK columns of A at a time through
// shared memory while it fetches the next. A thread makes TM x TN of that, in blocks of 4 x 4.
//
// The last tiles of C would leave part of the device idle, so each is split along K, as in Stream-K.
// A further workgroup makes the tail of its sums, and add_tails.comp adds that to C.
#include "../unroll.glsl"
#include "tiles.glsl"

#define ACROSS (BN / TN)
#define DOWN (BM / TM)
#define GROUP (ACROSS * DOWN)
#define A_LOADS (BM * BK / 4 / GROUP)
#define B_LOADS (BN * BK / 4 / GROUP)
#if A_LOADS == 0 || B_LOADS == 0 || ACROSS % LANES != 0 || DOWN % (32 / LANES) != 0
#error this shape does not share out evenly
#endif
#define WHOLE (M % BM == 0 && N % BN == 0 && K % BK == 0)

layout(local_size_x = GROUP) in;
layout(std430, binding = 0) readonly restrict buffer A { float a[]; };
layout(std430, binding = 1) readonly restrict buffer B { float b[]; };
layout(std430, binding = 2) writeonly restrict buffer C { float c[]; };
layout(std430, binding = 3) readonly restrict buffer AVectors { vec4 a4[]; };
layout(std430, binding = 4) readonly restrict buffer BVectors { vec4 b4[]; };
layout(std430, binding = 5) writeonly restrict buffer CVectors { vec4 c4[]; };
layout(std430, binding = 6) writeonly restrict buffer Tails { vec4 tails[]; };
uniform int depth;  // K again: a bound that is not a constant keeps the outer loop rolled.
// Sums that are stored as they are get the registers that suit the store, where their banks conflict.
uniform float one;
uniform int turns;  // Each takes BK columns of A.
uniform int tail_turns;

// Two stages of each. A's is transposed, and its rows are padded against bank conflicts. With one
// flat index, compilers work out most addresses afresh in each turn.
const int a_pitch = BM / 4 + 1;
const int b_pitch = BN / 4;

// A's tile is written a float at a time and read four at a time. Some compilers turn a store to a
// variable component into four branches, and others fail to join four loads.
#if A_FLOATS
shared float a_tile[2][BK][4 * a_pitch];
#define A_CELL(stage, line, row, below) a_tile[stage][line][row + below]
#define A_VECTOR(stage, line, i) \
  vec4(a_tile[stage][line][4 * (i)], a_tile[stage][line][4 * (i) + 1], a_tile[stage][line][4 * (i) + 2], a_tile[stage][line][4 * (i) + 3])
#else
shared vec4 a_tile[2][BK][a_pitch];
#define A_CELL(stage, line, row, below) a_tile[stage][line][(row >> 2) + (below) / 4][row & 3]
#define A_VECTOR(stage, line, i) a_tile[stage][line][i]
#endif
shared vec4 b_tile[2][BK][b_pitch];

#if WHOLE
vec4 load_a(int row, int vector) { return a4[row * (K / 4) + vector]; }
vec4 load_b(int row, int vector) { return b4[row * (N / 4) + vector]; }
void store_c(int row, int vector, vec4 value) { c4[row * (N / 4) + vector] = value; }
#else
float a_at(int row, int column) { return row < M && column < K ? a[row * K + column] : 0.0; }
float b_at(int row, int column) { return row < K && column < N ? b[row * N + column] : 0.0; }
#define FOUR(at) vec4(at(row, 4 * vector), at(row, 4 * vector + 1), at(row, 4 * vector + 2), at(row, 4 * vector + 3))
vec4 load_a(int row, int vector) { return FOUR(a_at); }
vec4 load_b(int row, int vector) { return FOUR(b_at); }

void store_c(int row, int vector, vec4 value) {
  UNROLL for (int i = 0; i < 4; ++i) {
    if (row < M && 4 * vector + i < N) c[row * N + 4 * vector + i] = value[i];
  }
}
#endif

void main() {
  uint thread = gl_LocalInvocationID.x;
#if SPLIT_TILES == 0
  int top = int(gl_WorkGroupID.y) * BM;
  int left = int(gl_WorkGroupID.x) * (BN / 4);
#define OWN_TURNS ((depth + BK - 1) / BK)
#define TURN_AT(turn) (turn)
#else
  int group = int(gl_WorkGroupID.x);
  bool is_tail = group >= TILES;
  int own_tile = is_tail ? group - SPLIT_TILES : group;
  int first_turn = is_tail ? turns - tail_turns : 0;
  int own_turns = is_tail ? tail_turns : group < TILES - SPLIT_TILES ? turns : turns - tail_turns;
  int top = top_of(own_tile);
  int left = left_of(own_tile) / 4;
#define OWN_TURNS own_turns
#define TURN_AT(turn) ((turn) + first_turn)
#endif
  // Each 32 threads form a patch LANES wide, so that they read few distinct vectors.
  int column = int(thread % uint(LANES) + thread / 32u % uint(ACROSS / LANES) * uint(LANES));
  int row = int(thread % 32u / uint(LANES) + thread / uint(32 * ACROSS / LANES) * uint(32 / LANES));
  int a_row = int(thread / uint(BK / 4));
  int a_vector = int(thread % uint(BK / 4));
  int b_row = int(thread / uint(BN / 4));
  int b_vector = int(thread % uint(BN / 4));
  const int a_step = GROUP / (BK / 4);
  const int b_step = GROUP / (BN / 4);

  vec4 sums[TM * TN / 4];
  UNROLL for (int i = 0; i < TM * TN / 4; ++i) sums[i] = vec4(0.0);
  vec4 a_next[A_LOADS];
  vec4 b_next[B_LOADS];
  vec4 a_part[2 * TM / 4];
  vec4 b_part[2 * TN / 4];

// Past the end it fetches the last tile again, which is cheaper than a branch.
#define FETCH(tile) \
  UNROLL for (int i = 0; i < A_LOADS; ++i) a_next[i] = load_a(top + a_row + i * a_step, FIRST(tile) + a_vector); \
  UNROLL for (int i = 0; i < B_LOADS; ++i) b_next[i] = load_b(4 * FIRST(tile) + b_row + i * b_step, left + b_vector);
#define FIRST(tile) min(TURN_AT(tile) * (BK / 4), (K - 1) / BK * (BK / 4))
#define STAGE(stage) \
  UNROLL for (int i = 0; i < A_LOADS; ++i) { \
    UNROLL for (int j = 0; j < 4; ++j) { \
      A_CELL(stage, 4 * a_vector + j, a_row, i * a_step) = a_next[i][j]; \
    } \
  } \
  UNROLL for (int i = 0; i < B_LOADS; ++i) b_tile[stage][b_row + i * b_step][b_vector] = b_next[i];
#define READ(slot, line) \
  UNROLL for (int i = 0; i < TM / 4; ++i) a_part[(slot) * (TM / 4) + i] = A_VECTOR(stage, line, row + i * DOWN); \
  UNROLL for (int i = 0; i < TN / 4; ++i) b_part[(slot) * (TN / 4) + i] = b_tile[stage][line][column + i * ACROSS];
#define ADD(slot, y, x, part) \
  sums[(y) * (TN / 4) + (x)].part = fma(a_part[(slot) * (TM / 4) + (y) / 4][(y) % 4], b_part[(slot) * (TN / 4) + (x)].part, sums[(y) * (TN / 4) + (x)].part);
// Going back along every other row, each product shares a factor with the one before.
#if ZIGZAG
#define MULTIPLY(slot) \
  UNROLL for (int j = 0; j < TM; j += 2) { \
    UNROLL for (int i = 0; i < TN / 4; ++i) { ADD(slot, j, i, r) ADD(slot, j, i, g) ADD(slot, j, i, b) ADD(slot, j, i, a) } \
    UNROLL for (int i = TN / 4 - 1; i >= 0; --i) { ADD(slot, j + 1, i, a) ADD(slot, j + 1, i, b) ADD(slot, j + 1, i, g) ADD(slot, j + 1, i, r) } \
  }
#else
#define MULTIPLY(slot) \
  UNROLL for (int i = 0; i < TM * TN / 4; ++i) { \
    int y = i / (TN / 4); \
    sums[i] = fma(vec4(a_part[(slot) * (TM / 4) + y / 4][y % 4]), b_part[(slot) * (TN / 4) + i % (TN / 4)], sums[i]); \
  }
#endif

  // SCHEDULE 0 fetches a tile and stages it within one turn, where compilers delay the loads.
  // 1 fetches at the end of the turn before, and 2 both stages and fetches at a turn's start.
  FETCH(0)
  STAGE(0)
#if SCHEDULE != 0
  FETCH(1)
#endif
  barrier();
  int stage = 0;
  READ(0, 0)
  for (int turn = 0; turn < OWN_TURNS; ++turn) {
#if SCHEDULE == 0
    FETCH(turn + 1)
#elif SCHEDULE == 2
    STAGE(1 - stage)
    FETCH(turn + 2)
#endif
    UNROLL for (int k = 0; k < BK - 1; ++k) {
      READ((k + 1) % 2, k + 1)
      MULTIPLY(k % 2)
    }
    stage = 1 - stage;
#if SCHEDULE != 2
    STAGE(stage)
#endif
    barrier();
#if SCHEDULE == 1
    FETCH(turn + 2)
#endif
    READ(0, 0)
    MULTIPLY(1)
  }

#define EACH_SUM UNROLL for (int i = 0; i < TM * TN / 4; ++i)
#define ROW_OF(i) (4 * (row + (i) / TN * DOWN) + (i) / (TN / 4) % 4)
#define VECTOR_OF(i) (column + (i) % (TN / 4) * ACROSS)
#define TAIL_OF(i) tails[((group - TILES) * BM + ROW_OF(i)) * (BN / 4) + VECTOR_OF(i)]
  // These forms do the same, but each leads the compilers to other registers, and so to other conflicts.
#if SPLIT_TILES == 0
  EACH_SUM {
    int y = i / (TN / 4);
    store_c(top + 4 * (row + y / 4 * DOWN) + y % 4, left + column + i % (TN / 4) * ACROSS, one * sums[i]);
  }
#elif SPLIT == 1
  if (is_tail) {
    EACH_SUM TAIL_OF(i) = one * sums[i];
  } else {
    EACH_SUM store_c(top + ROW_OF(i), left + VECTOR_OF(i), one * sums[i]);
  }
#else
  EACH_SUM {
    vec4 sum = one * sums[i];
    if (is_tail) {
      TAIL_OF(i) = sum;
    } else {
      store_c(top + ROW_OF(i), left + VECTOR_OF(i), sum);
    }
  }
#endif
}

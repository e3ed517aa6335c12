#version 450
// Each subgroup adds the product of two 16 x 16 matrices to CHAINS sums, round after round.
// The entries are small whole numbers, so every sum is exact.
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require

#ifdef GL_KHR_cooperative_matrix
#extension GL_KHR_cooperative_matrix : require
#define Left coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA>
#define Right coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB>
#define Sum coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>
#define LOAD(matrix, array, at) coopMatLoad(matrix, array, at, 16, gl_CooperativeMatrixLayoutRowMajor)
#define STORE(matrix, array, at) coopMatStore(matrix, array, at, 16, gl_CooperativeMatrixLayoutRowMajor)
#define MULTIPLY_ADD coopMatMulAdd
#else
#extension GL_NV_cooperative_matrix : require
#define Left fcoopmatNV<16, gl_ScopeSubgroup, 16, 16>
#define Right Left
#define Sum fcoopmatNV<32, gl_ScopeSubgroup, 16, 16>
#define LOAD(matrix, array, at) coopMatLoadNV(matrix, array, at, 16, false)
#define STORE(matrix, array, at) coopMatStoreNV(matrix, array, at, 16, false)
#define MULTIPLY_ADD coopMatMulAddNV
#endif
#include "../unroll.glsl"

layout(local_size_x = 128) in;
layout(std430, binding = 0) readonly restrict buffer Seeds { uint seeds[512]; };
layout(std430, binding = 1) writeonly restrict buffer Sums { float sums[]; };
uniform uint turns;

shared float16_t entries[512];

void main() {
  for (uint i = gl_LocalInvocationID.x; i < 512u; i += 128u) entries[i] = float16_t(float(seeds[i] & 3u) - 1.0);
  barrier();
  Left a;
  Right b;
  LOAD(a, entries, 0);
  LOAD(b, entries, 256);
  // A group does four tiles, however large its subgroups are.
  for (uint tile = gl_SubgroupID; tile < 4u; tile += gl_NumSubgroups) {
    Sum chains[CHAINS];
    UNROLL for (int c = 0; c < CHAINS; ++c) chains[c] = Sum(float(c));
    for (uint turn = 0u; turn < turns; ++turn) {
      X8(UNROLL for (int c = 0; c < CHAINS; ++c) chains[c] = MULTIPLY_ADD(a, b, chains[c]);)
    }
    UNROLL for (int c = 1; c < CHAINS; ++c) chains[0] = chains[0] + chains[c];
    STORE(chains[0], sums, 256u * (4u * gl_WorkGroupID.x + tile));
  }
}

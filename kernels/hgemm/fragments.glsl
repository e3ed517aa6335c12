// A fragment is what the invocations of a subgroup hold of one cooperative matrix. Packed, it is in
// their order, eight entries to a vector, so that reading it back takes no shuffling.
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_shader_16bit_storage : require
#define Entry float16_t
#define Total float
#define NV_MATRIX fcoopmatNV
#define ENTRY_BITS 16
#define DEPTH 16
#include "../matrices.glsl"
#include "../unroll.glsl"

// One size for every pass, lest a driver give them different subgroups.
layout(local_size_x = 32 * DOWN * ACROSS) in;

// RDNA 3 holds each entry in two or four invocations, with 16 entries in each.
#define MOST_VECTORS 2
#define VECTORS(matrix) ((matrix.length() + 7) / 8)
// Where the first invocation's vector lies.
#define OFFSET(matrix, fragment, vector) ((uint(fragment) * uint(VECTORS(matrix)) + uint(vector)) * gl_SubgroupSize)
// NVIDIA's instruction takes a left matrix's pairs in this order. Any order is right.
#define LEFT_ORDER xzyw

"""Cooperative matrices and bfloat16, where an API has them.

Each product is made from a buffer and from shared memory, with its matrices stored by rows and by
columns. The entries are small whole numbers, so every sum is exact.
"""

import numpy as np
from case import RANDOM, Case, f32
from tool import UNDER_WINE

HEAD = """
#version 450
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
"""
KHR = """
#extension GL_KHR_cooperative_matrix : require
#define Left coopmat<{entry}, gl_ScopeSubgroup, {m}, {k}, gl_MatrixUseA>
#define Right coopmat<{entry}, gl_ScopeSubgroup, {k}, {n}, gl_MatrixUseB>
#define Sum coopmat<{total}, gl_ScopeSubgroup, {m}, {n}, gl_MatrixUseAccumulator>
#define LOAD coopMatLoad
#define STORE coopMatStore
#define MULTIPLY_ADD coopMatMulAdd
#define ROWS gl_CooperativeMatrixLayoutRowMajor
#define COLUMNS gl_CooperativeMatrixLayoutColumnMajor
"""
NV = """
#extension GL_NV_cooperative_matrix : require
#extension GL_NV_integer_cooperative_matrix : require
#define Left {kind}coopmatNV<{bits}, gl_ScopeSubgroup, {m}, {k}>
#define Right {kind}coopmatNV<{bits}, gl_ScopeSubgroup, {k}, {n}>
#define Sum {kind}coopmatNV<32, gl_ScopeSubgroup, {m}, {n}>
#define LOAD coopMatLoadNV
#define STORE coopMatStoreNV
#define MULTIPLY_ADD coopMatMulAddNV
#define ROWS false
#define COLUMNS true
"""
PRODUCTS = """
layout(local_size_x = 32) in;
layout(std430, binding = 0) readonly buffer Entries {{ {entry} entries[2048]; }};
layout(std430, binding = 1) buffer Sums {{ {total} sums[]; }};
shared {entry} staged[2048];
#define PRODUCT(i, from, left_order, right_order, sum_order, sum_pitch) \\
  LOAD(a, from, 0, 32, left_order); \\
  LOAD(b, from, 1024, 32, right_order); \\
  STORE(MULTIPLY_ADD(a, b, Sum({total}(i))), sums, i * {m} * {n}, sum_pitch, sum_order);
void main() {{
  for (uint i = gl_LocalInvocationIndex; i < 2048u; i += 32u) staged[i] = entries[i];
  barrier();
  Left a;
  Right b;
  PRODUCT(0, entries, ROWS, ROWS, ROWS, {n})
  PRODUCT(1, entries, COLUMNS, COLUMNS, COLUMNS, {m})
  PRODUCT(2, staged, ROWS, ROWS, ROWS, {n})
  PRODUCT(3, staged, COLUMNS, COLUMNS, COLUMNS, {m})
}}
"""
BFLOAT = "#extension GL_EXT_bfloat16 : require\n"
TYPES = {
    "float16_t": np.float16,
    "float": np.float32,
    "int8_t": np.int8,
    "uint8_t": np.uint8,
    "int": np.int32,
    "uint": np.uint32,
}
# The drivers that lack these name different missing pieces, but each names the shader.
ANY_REASON = "main.comp"


def upper_halves(values):
    return (f32(values).view(np.uint32) >> 16).astype(np.uint16)


def products(name, form, entry, total, shape, **keys):
    m, n, k = shape
    low, high = (200, 256) if entry == "uint8_t" else (-5, 6)
    values = RANDOM.integers(low, high, (2, 32, 32))
    by_rows = values[0, :m, :k] @ values[1, :k, :n]
    by_columns = (values[0].T[:m, :k] @ values[1].T[:k, :n]).T
    sums = [each.ravel() + i for i, each in enumerate([by_rows, by_columns] * 2)]
    is_bfloat = entry == "bfloat16_t"
    bits, kind = (8, "i") if "8" in entry else (16, "f")
    words = {"entry": entry, "total": total, "m": m, "n": n, "k": k, "bits": bits, "kind": kind}
    return Case(
        name,
        HEAD + BFLOAT * is_bfloat + (form + PRODUCTS).format(**words),
        {"sums": np.concatenate(sums).astype(TYPES[total])},
        {"entries": upper_halves(values) if is_bfloat else values.astype(TYPES[entry])},
        optional=ANY_REASON,
        **keys,
    )


VALUES = f32(RANDOM.integers(-8, 9, 256))
ELEMENTS = """
layout(local_size_x = 32) in;
layout(std430, binding = 0) readonly buffer Values { vec4 values[]; };
layout(std430, binding = 1) buffer Results { float16_t results[]; };
#define Halves coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>
void main() {
  Sum x;
  LOAD(x, values, 0, 4, ROWS);
  Sum y = -(x * 3.0 + x * x - Sum(1.0)) / Sum(2.0);
  for (int i = 0; i < y.length(); ++i) y[i] = max(y[i], x[i]);
  STORE(Halves(y), results, 0, 16, ROWS);
}
"""
# A driver may round to the nearest or towards zero, so these come to the same either way.
UNROUNDED = f32([1.003, 1 + 2**-8, 1 + 2**-6 + 2**-10, -2.5e38, 3e-30])
ROUNDED = f32([1, 1, 1 + 2**-6, -188 * 2.0**120, 243 * 2.0**-106])

CASES = [
    products("matrices_of_fp16", KHR, "float16_t", "float", (16, 16, 16)),
    products("matrices_summed_in_fp16", KHR, "float16_t", "float16_t", (16, 8, 8)),
    products("matrices_of_bfloat16", KHR, "bfloat16_t", "float", (16, 16, 16)),
    products("matrices_of_bytes", KHR, "int8_t", "int", (16, 16, 32)),
    products("matrices_of_unsigned_bytes", KHR, "uint8_t", "uint", (16, 16, 32)),
    products("matrices_when_robust", KHR, "float16_t", "float", (16, 8, 16), top={"robust": True}),
    products("nvidias_matrices_of_fp16", NV, "float16_t", "float", (16, 16, 16)),
    products("nvidias_matrices_of_bytes", NV, "int8_t", "int", (16, 16, 32)),
    Case(
        "matrix_elements",
        HEAD + KHR.format(entry="float16_t", total="float", m=16, n=16, k=16) + ELEMENTS,
        {"results": np.maximum((1 - 3 * VALUES - VALUES**2) / 2, VALUES).astype(np.float16)},
        {"values": VALUES},
        optional=ANY_REASON,
    ),
    Case(
        "bfloat16_conversions",
        HEAD
        + BFLOAT
        + """
layout(local_size_x = 5) in;
layout(std430, binding = 0) readonly buffer Values { float values[]; };
layout(std430, binding = 1) buffer Narrow { bfloat16_t narrow[]; };
layout(std430, binding = 2) buffer Wide { float wide[]; };
void main() {
  uint i = gl_LocalInvocationIndex;
  narrow[i] = bfloat16_t(values[i]);
  wide[i] = float(narrow[i]);
}
""",
        {"narrow": upper_halves(ROUNDED), "wide": ROUNDED},
        {"values": UNROUNDED},
        optional=ANY_REASON,
    ),
]
# The glslang of the Windows build is older than bfloat16.
CASES = [case for case in CASES if not (UNDER_WINE and "bfloat16" in case.name)]

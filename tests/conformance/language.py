"""The parts of GLSL that piglit's tests leave out."""

import math

import numpy as np
from case import RANDOM, Case, f32, i32, u32


def results(name, kind, pairs, head="", **keys):
    """Expressions and their values. `zero`, `one` and `unit` keep a compiler from folding them."""
    dtype = {"int": np.int32, "uint": np.uint32, "float": np.float32, "double": np.float64}[kind]
    lines = "\n".join(f"  found[{i}] = {kind}({text});" for i, (text, _) in enumerate(pairs))
    start = "" if head.startswith("#version") else "#version 430\n"
    source = f"""{start}{head}
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Found {{ {kind} found[]; }};
uniform int zero; uniform uint one; uniform float unit;
void main() {{\n{lines}\n}}"""
    values = np.array([value for _, value in pairs]).astype(dtype)
    uniforms = {"zero": 0, "one": 1, "unit": 1} | keys.pop("uniforms", {})
    return Case(name, source, {"found": values}, passes={"uniforms": uniforms}, **keys)


CONVERSIONS = [
    ("int(-2.75 * unit)", -2),
    ("uint(3.99 * unit)", 3),
    ("int(4294967295u * one)", -1),
    ("bool(0.5 * unit)", 1),
    ("bool(zero)", 0),
    ("float(4000000000u * one) / 1e9", 4),
    ("double(zero - 7) * 2.0lf", -14),
    ("floatBitsToInt(unit)", 0x3F800000),
    ("intBitsToFloat(zero + 0x40400000)", 3),
    ("ivec3(bvec3(zero, one, unit)).z", 1),
    ("ivec2(vec4(1, 2, 3, 4).wz * unit).y", 3),
    ("mat3(mat2(unit * 2.0))[2][2]", 1),
    ("mat2(mat4(unit * 5.0))[1][1]", 5),
]
WRAPPING = [
    ("zero + 2147483647 + int(one)", -(2**31)),
    ("(zero + 2147483647 + int(one)) < 0", 1),
    ("(zero + 65536) * 65536", 0),
    ("-(zero - 2147483647 - 1)", -(2**31)),
    ("(zero - 16) >> 2", -4),
    ("(0xF0000000u * one) >> 28", 15),
    ("(zero - 7) / 2", -3),
    ("lessThan(ivec2(zero), ivec2(1)).x", 1),
    ("ivec2(equal(vec2(unit), vec2(1.0))).y", 1),
    ("abs(zero - 9) + sign(zero - 9)", 8),
]
BITS = [
    ("bitfieldExtract(zero + 0xF0, 4, 4)", -1),
    ("bitfieldExtract(0xF0u * one, 4, 4)", 15),
    ("bitfieldExtract(zero - 5, 0, 32)", -5),
    ("bitfieldExtract(zero - 5, 3, zero)", 0),
    ("bitfieldInsert(zero + 0xFFFF, 5, 4, 8)", 0xF05F),
    ("bitfieldReverse(one)", -(2**31)),
    ("bitCount(ivec2(zero - 1)).y", 32),
    ("findLSB(zero)", -1),
    ("findLSB(zero + 40)", 3),
    ("findMSB(zero - 1)", -1),
    ("findMSB(zero - 9)", 3),
    ("findMSB(0x80000000u * one)", 31),
    ("carry(0xFFFFFFFFu * one, 3u)", 12),
    ("borrow(one, 3u)", 8),
    ("high(zero - 65536, 196608)", -3),
    ("uhigh(0x90000000u + one, 5u + one)", 3),
    ("packUnorm4x8(vec4(0.0, 0.2, 2.0, 0.0) * unit)", 0x00FF3300),
    ("packSnorm4x8(vec4(-1.0, 1.0, 0.0, 0.0) * unit)", 0x7F81),
    ("packUnorm2x16(vec2(1.0, 0.2) * unit)", 0x3333FFFF),
    ("packSnorm2x16(vec2(-3.0, 1.0) * unit)", 0x7FFF8001),
    ("packHalf2x16(vec2(-2.0, 0.5) * unit)", 0x3800C000),
]
BIT_HELPERS = """
uint carry(uint a, uint b) { uint c; uint sum = uaddCarry(a, b, c); return sum + 10u * c; }
uint borrow(uint a, uint b) { uint c; uint left = usubBorrow(a, b, c); return left + 10u * c; }
int high(int a, int b) { int h, l; imulExtended(a, b, h, l); return h; }
uint uhigh(uint a, uint b) { uint h, l; umulExtended(a, b, h, l); return h; }"""
REALS = [
    ("mod(-unit, 3.0)", 2),
    ("mod(unit, -3.0)", -2),
    ("roundEven(2.5 * unit)", 2),
    ("fract(-0.25 * unit)", 0.75),
    ("ldexp(3.0 * unit, 4)", 48),
    ("split(24.0 * unit)", 5.75),
    ("parts(-2.5 * unit)", -20.5),
    ("isnan(intBitsToFloat(zero + 0x7FC00000))", 1),
    ("isinf(intBitsToFloat(zero + 0x7F800000))", 1),
    ("unpackHalf2x16(0x3800C000u * one).x", -2),
    ("unpackUnorm4x8(0x3300u * one).y", 0.2),
    ("unpackSnorm4x8(0x80u * one).x", -1),
    ("unpackUnorm2x16(0xFFFF0000u * one).y", 1),
    ("unpackSnorm2x16(0x8001u * one).x", -1),
    ("fma(unit, 3.0, 4.0)", 7),
    ("mix(vec2(1.0), vec2(2.0), bvec2(zero, one)).y", 2),
    ("inverse(mat2(2.0, 0.0, 1.0, 4.0) * unit)[1][0]", -0.125),
]
REAL_HELPERS = """
float split(float x) { int e; float m = frexp(x, e); return m + float(e); }
float parts(float x) { float whole; float rest = modf(x, whole); return 10.0 * whole + rest; }"""
DOUBLES = [
    ("double(unit) + 1e-12lf", 1 + 1e-12),
    ("sqrt(2.0lf * unit)", math.sqrt(2)),
    ("dot(dvec3(unit, 2.0, 3.0), dvec3(1e-10lf))", 6e-10),
    ("determinant(dmat2(unit, 2.0, 3.0, 4.0))", -2),
    ("floor(-1.5lf * unit)", -2),
    ("packDouble2x32(uvec2(0u, 0x40080000u * one))", 3),
    ("unpackDouble2x32(double(unit)).y", 0x3FF00000),
    ("given.y", 0.1),
]
FLOW = [
    ("choose(zero)", 11),
    ("choose(zero + 1)", 10),
    ("choose(zero + 5)", 100),
    ("choose(zero + 2)", -1),
    ("loops(zero + 10)", 1 + 3 + 5 + 100),
    ("exchange(zero + 3)", 21),
    ("lazy(zero)", 2),
    ("arrays(zero + 2)", 4 + 30 + 7 + 3),
    ("records(zero + 1)", 1 + 7 + 50),
    ("global(zero + 2) + global(zero + 2)", 7 + 9),
]
FLOW_HELPERS = """
int choose(int n) {
  int sum = 0;
  switch (n) { case 0: sum += 1; case 1: sum += 10; break; case 2: return -1; default: sum = 100; }
  return sum;
}
int loops(int n) {
  int sum = 0;
  for (int i = 0; i < n; ++i) { if (i % 2 == 0) continue; if (i > 6) break; sum += i; }
  do sum += 100; while (n < 0);
  return sum;
}
int exchange(int n) {
  int a = 1, b = 2;
  while (n-- > 0) { int t = a; a = b; b = t; }
  return 10 * a + b;
}
bool bump(inout int n) { return ++n > 0; }
int lazy(int n) { bool b = n > 0 && bump(n); b = bump(n) || bump(n); return b ^^ bump(n) ? 0 : n; }
int arrays(int n) {
  const int table[3] = int[](10, 20, 30);
  int grid[3][4];
  for (int i = 0; i < 12; ++i) grid[i / 4][i % 4] = i;
  int row[4] = grid[n - 1];
  ivec4 v = ivec4(0);
  v[n] = 7;
  return row[0] + table[n] + v.z + grid.length();
}
struct Record { int a; ivec2 b[2]; };
void fill(out Record r, int n) { r = Record(n, ivec2[](ivec2(4, 5), ivec2(6, 7))); }
int records(int n) { Record r, s; fill(r, n); s = r; return s.a + s.b[n].y + (r == s ? 50 : 0); }
int state = 5;
int global(int n) { state += n; return state; }"""
UNROLLED = [("nested(zero + 2)", 20 + 21 + 6), ("skipping(zero + 1)", 3 + 4 + 5)]
UNROLLED_HELPERS = """
#extension GL_EXT_control_flow_attributes : enable
#ifdef GL_EXT_control_flow_attributes
#define FOR [[unroll]] for
#else
#define FOR for
#endif
int nested(int n) {
  int sum = 0;
  FOR (int k = 3; k >= 0; --k) {
    if (k == n) FOR (int i = 0; i < 2; ++i) sum += 10 * k + i;
    sum += k;
  }
  return sum;
}
int skipping(int n) {
  int sum = 0;
  FOR (int k = 0; k < 6; ++k) { if (k == n) FOR (int i = 0; i < 2; ++i) ++k; sum += k; }
  return sum;
}"""
INITIALISED = """
struct Light { vec3 colour; int kind; };
uniform Light light = Light(vec3(1.0, 2.0, 3.0), 4);
uniform Light lights[2];
uniform mat2x3 turn = mat2x3(1, 2, 3, 4, 5, 6);
uniform mat3x2 given;
uniform bvec2 flags = bvec2(false, true);
uniform bool on;
uniform uvec3 sizes;
uniform float weights[] = float[](0.5, max(1.5, 0.0),
                                  2.5);
uniform int replaced = 1;
uniform float never_read;
layout(std140, binding = 0) uniform Scene { float pad; layout(row_major) mat2 rows; int list[2]; };
"""
UNIFORMS = {
    "lights.colour": [1, 2, 3, 4, 5, 6],
    "lights[1].kind": 9,
    "given": [1, 2, 3, 4, 5, 6],
    "on": True,
    "sizes": [7, 8, "3^2"],
    "replaced": -2,
    "never_read": 1,
    "Scene.rows": [1, 2, 3, 4],
    "list": [5, 6],
}
UNIFORM_READS = [
    ("light.colour.z + light.kind", 7),
    ("lights[1].colour.y", 5),
    ("lights[one].kind", 9),
    ("turn[1][0]", 4),
    ("given[2][0]", 5),
    ("flags.y && !flags.x && on", 1),
    ("sizes.z", 9),
    ("weights[one] + weights.length()", 4.5),
    ("replaced", -2),
    ("rows[0][1]", 2),
    ("list[one]", 6),
]

VALUES = RANDOM.integers(-1000, 1000, 256)


def long_case():
    """Enough calls in a block, and uses of a variable, for the compiler to treat them apart."""
    total = 0
    for k in range(800):
        total = (3 * total + k) % 2**32
    lines = "".join(f"x = advance(x, {k}u);\n" for k in range(800))
    source = f"""layout(std430) buffer Found {{ uint found[]; }};
    uint advance(uint x, uint k) {{ return 3u * x + k; }}
    void main() {{ uint x = found[1]; {lines} found[0] = x; }}"""
    return Case("long", source, {"found": u32([total, 0])}, {"found": u32([0, 0])})


CASES = [
    long_case(),
    Case(
        "a_branch_after_a_barrier_that_a_return_may_skip",
        """#version 430
        layout(local_size_x = 8) in;
        layout(std430, binding = 0) buffer Found { uint found[]; };
        uniform uint steps;
        shared uint tile[16];
        void main() {
          uint t = gl_LocalInvocationIndex, sum = t + 1u;
          found[t] = tile[t + 8u] = 0u;
          if (steps == 0u) return;
          tile[t] = sum;
          barrier();
          if (t % 2u == 0u) tile[t] = sum += tile[t + 1u];
          if (steps == 1u) return;
          barrier();
          if (t == 0u) for (uint i = 0u; i < steps; ++i) found[t + i / 9u] = sum + tile[t + 2u];
        }""",
        {"found": u32([10, 0, 0, 0, 0, 0, 0, 0])},
        passes={"uniforms": {"steps": 2}},
    ),
    Case(
        "a_shared_variable_with_an_initialiser",
        """#version 450
        #extension GL_EXT_null_initializer : require
        layout(local_size_x = 8) in;
        layout(std430, binding = 0) buffer Found { uint found[]; };
        shared uint total = {};
        void main() {
          atomicAdd(total, 2u);
          barrier();
          found[gl_GlobalInvocationID.x] = total;
        }""",
        {"found": u32([16] * 64)},
        optional="initialiser of a shared variable",
        passes={"groups": 8},
    ),
    results("conversions", "int", CONVERSIONS),
    results("integers_wrap", "int", WRAPPING),
    results("bit_functions", "int", BITS, BIT_HELPERS),
    results("real_functions", "float", REALS, REAL_HELPERS, tolerance=1e-6),
    results(
        "doubles",
        "double",
        DOUBLES,
        "uniform dvec2 given;",
        uniforms={"given": [0, 0.1]},
        tolerance=1e-14,
    ),
    results("control_flow", "int", FLOW, FLOW_HELPERS),
    results("unrolled_loops", "int", UNROLLED, UNROLLED_HELPERS),
    results("uniforms", "float", UNIFORM_READS, INITIALISED, uniforms=UNIFORMS),
    results(
        "int64",
        "uint",
        [("(uint64_t(one) << 40) * 3ul >> 39", 6), ("int64_t(zero - 9) / 2l + 10l", 6)],
        "#version 450\n#extension GL_ARB_gpu_shader_int64 : require",
        optional="64",
    ),
    results(
        "float16",
        "float",
        [("(f16vec2(unit) * float16_t(1.5) + float16_t(0.25)).y", 1.75)],
        "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require",
        optional="16",
    ),
    Case(
        "float_atomics",
        """#version 430
        #extension GL_NV_shader_atomic_float : require
        layout(local_size_x = 64) in;
        layout(std430, binding = 0) buffer Total { float total; };
        void main() { atomicAdd(total, 0.5); }""",
        {"total": f32([33])},
        {"total": f32([1])},
        optional="float",
    ),
    Case(
        "subgroups",
        """#version 450
        #extension GL_KHR_shader_subgroup_arithmetic : require
        layout(local_size_x = 64) in;
        layout(std430, binding = 0) buffer Total { uint total; };
        void main() {
          uint sum = subgroupAdd(gl_LocalInvocationID.x);
          if (subgroupElect()) atomicAdd(total, sum);
        }""",
        {"total": u32([63 * 32])},
        {"total": u32([0])},
        optional="group",
    ),
    Case(
        "invocation_ids",
        """#version 430
        layout(local_size_x = 4, local_size_y = 2, local_size_z = 3) in;
        layout(std430, binding = 0) buffer Ids { uint ids[]; };
        void main() {
          uvec3 size = gl_NumWorkGroups * gl_WorkGroupSize, at = gl_GlobalInvocationID;
          ids[(at.z * size.y + at.y) * size.x + at.x] =
              100u * (gl_WorkGroupID.x + 2u * gl_WorkGroupID.y) + gl_LocalInvocationIndex;
        }""",
        {
            "ids": u32(
                [
                    100 * (x // 4 + 2 * (y // 2)) + x % 4 + 4 * (y % 2) + 8 * z
                    for z, y, x in np.ndindex(3, 6, 8)
                ]
            )
        },
        passes={"threads": [7, 5, 3]},
    ),
    Case(
        "shared_memory",
        """#version 430
        layout(local_size_x = 64) in;
        layout(std430, binding = 0) readonly buffer Values { int values[]; };
        layout(std430, binding = 1) buffer Sums { int sums[]; };
        struct Slot { vec3 unused; int sum; };
        shared Slot slots[64];
        void main() {
          uint i = gl_LocalInvocationID.x;
          slots[i] = Slot(vec3(i), values[gl_GlobalInvocationID.x]);
          for (uint gap = 32u; gap > 0u; gap /= 2u) {
            memoryBarrierShared();
            barrier();
            if (i < gap) slots[i].sum += slots[i + gap].sum;
          }
          if (i == 0u) sums[gl_WorkGroupID.x] = slots[0].sum;
        }""",
        {"sums": i32(VALUES.reshape(4, 64).sum(axis=1))},
        {"values": i32(VALUES)},
        passes={"threads": 256},
    ),
    Case(
        "atomics",
        """#version 430
        layout(local_size_x = 64) in;
        layout(std430, binding = 0) readonly buffer Values { int values[]; };
        layout(std430, binding = 1) buffer Cells { int cells[9]; uint largest; };
        void main() {
          int v = values[gl_GlobalInvocationID.x];
          atomicAdd(cells[0], v); atomicMin(cells[1], v); atomicMax(cells[2], v);
          atomicOr(cells[3], v & 0x55); atomicAnd(cells[4], v | 3); atomicXor(cells[5], v);
          atomicAdd(cells[6], atomicExchange(cells[7], 1));
          atomicAdd(cells[6], atomicCompSwap(cells[8], 0, 5) == 0 ? 1000 : 0);
          atomicMax(largest, uint(v));
        }""",
        {
            "Cells": i32(
                [VALUES.sum(), VALUES.min(), VALUES.max(), 0x55, 3, np.bitwise_xor.reduce(VALUES)]
                + [1255, 1, 5, VALUES[VALUES < 0].max()]
            )
        },
        {"values": i32(VALUES), "Cells": i32([0, 0, 0, 0, -1, 0, 0, 0, 0, 0])},
        passes={"threads": 256},
    ),
    Case(
        "atomic_counters",
        """#version 430
        layout(local_size_x = 32) in;
        layout(binding = 1, offset = 8) uniform atomic_uint up;
        layout(binding = 1, offset = 0) uniform atomic_uint down;
        layout(binding = 0) uniform atomic_uint still;
        layout(std430, binding = 0) buffer Marks { uint marks[]; };
        void main() {
          marks[atomicCounterIncrement(up)] = atomicCounter(still);
          marks[atomicCounterDecrement(down)] = 1u;
        }""",
        {"up": u32([64]), "down": u32([64]), "marks": u32([9] * 64 + [1] * 64)},
        {"up": u32([0]), "down": u32([128]), "still": u32([9])},
        passes={"threads": 64},
        top={"robust": True},
    ),
    Case(
        "counter_operations",
        """#version 460
        layout(local_size_x = 8) in;
        layout(binding = 0) uniform atomic_uint sum;
        layout(binding = 1) uniform atomic_uint most;
        layout(binding = 2) uniform atomic_uint left;
        void main() {
          atomicCounterAdd(sum, 3u);
          atomicCounterMax(most, gl_LocalInvocationID.x);
          atomicCounterSubtract(left, 2u);
        }""",
        {"sum": u32([24]), "most": u32([7]), "left": u32([84])},
        {"sum": u32([0]), "most": u32([0]), "left": u32([100])},
    ),
    Case(
        "unsized_length",
        """layout(std430, binding = 0) readonly buffer Data { vec4 head; vec3 items[]; };
        layout(std430, binding = 1) buffer Found { float found[]; };
        void main() { found[0] = items.length(); found[1] = items[4].z; found[2] = found.length(); }
        """,
        {"found": f32([5, 22, 3])},
        {"Data": f32(np.arange(24))},
    ),
    Case(
        "arrays_of_blocks",
        """layout(std430, binding = 1) readonly buffer Part { int value; } parts[2];
        layout(std430, binding = 0) buffer Found { int found[]; };
        void main() { found[0] = 10 * parts[0].value + parts[1].value; }""",
        {"found": i32([34])},
        {"a": i32([3]), "b": i32([4])},
        passes={"bind": {"parts[0]": "a", "parts[1]": "b"}},
    ),
]

"""Sources as applications have them, and what a workload file can do with them."""

import numpy as np
from case import Case, f32, i32, u32

FOUND = "layout(std430, binding = 0) buffer Found { int found[]; };\n"
HEAD = "layout(local_size_x = 1) in;\n" + FOUND


def yields(name, value, source, **keys):
    return Case(name, source, {"found": i32(value)}, **keys)


SCALE = """#version 430
layout(local_size_x = 4) in;
layout(std430, binding = 0) buffer Found { int found[]; };
uniform int factor = 3;
void main() { found[gl_GlobalInvocationID.x] *= factor; }"""
SCALE_VULKAN = """#version 450
layout(local_size_x = 2) in;
layout(set = 1, binding = 5) buffer Data { int data[]; };
layout(push_constant) uniform Push { int factor; };
void main() { data[gl_GlobalInvocationID.x] *= factor; }"""
SCALE_OPENCL = """
__kernel void other(__global int* found) { found[0] = -1; }
__kernel void scale(int factor, __local int* scratch, __global int* found) {
  scratch[get_local_id(0)] = found[get_global_id(0)];
  found[get_global_id(0)] = scratch[get_local_id(0)] * factor * SIGN;
}"""
STEP = """#version 430
layout(local_size_x = 16) in;
layout(std430, binding = 0) readonly buffer Src { uint src[]; };
layout(std430, binding = 1) writeonly buffer Dst { uint dst[]; };
uniform uint gap;
void main() { uint i = gl_GlobalInvocationID.x; dst[i] = src[i] + (i >= gap ? src[i - gap] : 0u); }
"""

CASES = [
    yields(
        "reserved_words",
        [3],
        FOUND + "void main() { int sampler = 1, texture2D = 2; found[0] = sampler + texture2D; }",
    ),
    yields(
        "compatibility", [1], f"#version 430 compatibility\n{HEAD}void main() {{ found[0] = 1; }}"
    ),
    yields("version_460", [1], f"#version 460\n{HEAD}void main() {{ found[0] = 1; }}"),
    yields(
        "an_opengl_shader_is_not_told_it_is_on_vulkan",
        [2],
        FOUND + "void main() {\n#ifdef VULKAN\nfound[0] = 1;\n#else\nfound[0] = 2;\n#endif\n}",
    ),
    yields(
        "blocks_with_no_layout",
        [5, 6, 7],
        """buffer Found { int found[]; };
        uniform Given { int given[3]; };
        void main() { for (int i = 0; i < 3; ++i) found[i] = given[i]; }""",
        passes={"uniforms": {"given": [5, 6, 7]}},
    ),
    yields(
        "colliding_bindings",
        [1234],
        FOUND
        + """layout(binding = 0, std140) uniform Given { int given; };
        layout(location = 3, binding = 0, r32i) readonly uniform iimage2D stored;
        layout(location = 4, binding = 0) uniform isampler2D sampled;
        layout(binding = 0) uniform atomic_uint counter;
        void main() {
          found[0] = given + imageLoad(stored, ivec2(0)).x + texelFetch(sampled, ivec2(0), 0).x +
                     int(atomicCounter(counter));
        }""",
        buffers={"counter": u32([4])},
        images={"stored": i32([[[200]]]), "sampled": i32([[[30] * 4]])},
        passes={"uniforms": {"given": 1000}},
    ),
    yields(
        "uniforms_too_large_to_push",
        np.arange(100, 0, -1),
        FOUND
        + """uniform int table[100];
        void main() { found[gl_GlobalInvocationID.x] = table[99u - gl_GlobalInvocationID.x]; }""",
        passes={"threads": 100, "uniforms": {"table": list(range(1, 101))}},
    ),
    yields(
        "includes_defines_and_linking",
        [1 + 20 + 300 + 4000],
        FOUND
        + """#include "near/a.glsl"
        #include <far.glsl>
        int linked();
        void main() { found[0] = TYPE(near()) + FAR + GIVEN + linked(); }""",
        files={
            "near/a.glsl": '#include "b"\n#include "b"\n',
            "near/b": "#pragma once\nint near() { return 1; }",
            "lib/far.glsl": "#define FAR 20",
            "other.glsl": "#version 430\nint linked() { return 4000; }",
        },
        top={"include_dirs": ["lib"], "params": {"n": 100}},
        passes={
            "shader": ["main.comp", "other.glsl"],
            "defines": {"GIVEN": "3 * n", "TYPE": {"text": "int"}},
        },
    ),
    yields(
        "vulkan_flavour",
        [5 + 40 + 600] * 4,
        """#version 450
        layout(local_size_x_id = 0) in;
        layout(constant_id = 1) const int TENS = 1;
        layout(constant_id = 2) const bool ON = false;
        layout(set = 0, binding = 0) buffer Found { int found[]; };
        layout(set = 2, binding = 0) uniform Far { int far; };
        layout(push_constant) uniform Push { int list[3]; } push;
        void main() { found[gl_LocalInvocationID.x] = push.list[2] + (ON ? 10 * TENS : 0) + far; }
        """,
        passes={
            "constants": {"0": 4, "TENS": 4, "ON": True},
            "uniforms": {"list": [0, 0, 5], "far": 600},
        },
    ),
    yields(
        "ports",
        np.arange(8) * 3,
        SCALE,
        buffers={"found": i32(np.arange(8))},
        files={"port.comp": SCALE_VULKAN, "port.cl": SCALE_OPENCL},
        passes={
            "threads": 8,
            "bind": {"Data": "found"},
            "vulkan": "port.comp",
            "opencl": {
                "file": "port.cl",
                "kernel": "scale",
                "defines": {"SIGN": 1},
                "local_bytes": {"scratch": 16},
            },
        },
    ),
    Case(
        "repeats_and_swaps",
        STEP,
        {"a": u32(np.arange(32).cumsum())},
        {"a": {"count": 32, "init": "iota"}, "b": {"count": 32}},
        passes={
            "threads": 32,
            "bind": {"Src": "a", "Dst": "b"},
            "uniforms": {"gap": "2^i"},
            "repeat": 5,
            "swap": ["a", "b"],
        },
    ),
    Case(
        "a_long_dependent_chain",
        """#version 430
        layout(local_size_x = 64) in;
        layout(std430, binding = 0) buffer Counts { uint counts[]; };
        void main() { counts[gl_GlobalInvocationID.x] += 1u; }""",
        {"counts": u32([200] * 256)},
        {"counts": {"count": 256}},
        passes={"threads": 256, "repeat": 200},
    ),
    yields(
        "indirect",
        [3, 3, 3, 0],
        """layout(std430, binding = 0) buffer Groups { uint groups[3]; };
        void main() { groups = uint[](3u, 1u, 1u); }""",
        buffers={"found": {"count": 4}},
        files={
            "use.comp": f"#version 430\n{HEAD}"
            "void main() { found[gl_WorkGroupID.x] = int(gl_NumWorkGroups.x); }"
        },
        passes=[{}, {"shader": "use.comp", "indirect": "Groups"}],
    ),
    yields(
        "more_groups_than_the_limit",
        np.arange(70001) + 70001,
        FOUND + "void main() { found[gl_GlobalInvocationID.y] = "
        "int(gl_WorkGroupID.y + gl_NumWorkGroups.y + gl_WorkGroupID.x + gl_WorkGroupID.z); }",
        passes={"groups": [1, 70001]},
    ),
    Case(
        "a_buffer_read_as_a_uniform_block",
        """layout(std430, binding = 0) buffer Made { vec4 made; };
        void main() { made = vec4(1.0, 2.0, 3.0, 4.0); }""",
        {"found": i32([3]), "made": f32([1, 2, 3, 4])},
        files={
            "use.comp": f"#version 430\n{HEAD}layout(std140) uniform Given {{ vec4 given; }};\n"
            "void main() { found[0] = int(given.z); }"
        },
        passes=[{}, {"shader": "use.comp", "bind": {"Given": "made"}}],
    ),
    yields(
        "robust_access",
        [7, 7],
        FOUND + "void main() { found[gl_GlobalInvocationID.x * gl_GlobalInvocationID.x] = 7; }",
        top={"robust": True},
        passes={"threads": 500},
    ),
]

"""Clears, copies and mipmaps among dispatches, ranges of buffers and literal values."""

import numpy as np
from case import RANDOM, Case, f32, i32, u32
from sampled_formats import to_linear
from sampling import chain

COUNT = """#version 430
layout(local_size_x = 16) in;
layout(std430) buffer Counts { uint counts[]; };
void main() { atomicAdd(counts[gl_GlobalInvocationID.x % 4], 1u); }"""


def halved(level):
    *outer, high, wide, channels = level.shape
    return level.reshape(*outer, high // 2, 2, wide // 2, 2, channels).mean(axis=(-4, -2))


def buffer_cases():
    yield Case(
        "clears_and_copies_among_dispatches",
        COUNT,
        {"counts": u32([11, 4, 4, 11]), "first": u32([5, 6, 7, 8]), "second": u32([4] * 4)},
        {"counts": {"init": [1, 2, 3, "2 * 2"]}, "first": {"count": 4}, "second": {"count": 4}},
        passes=[
            {},
            {"copy": ["counts", "first"]},
            {"clear": "counts"},
            {},
            {"copy": ["counts", "second"]},
            {"clear": "counts", "value": 7},
            {"clear": {"buffer": "counts", "offset": 4, "size": 8}},
            {},
        ],
    )
    yield Case(
        "values_take_the_blocks_own_types",
        """struct Ray { vec3 at; int steps; };
        layout(std430) buffer Rays { uint count; Ray rays[]; };
        layout(std430) buffer Weights { vec3 weights[]; };
        layout(std430) buffer Found { float found[]; };
        void main() {
          found[0] = count + rays.length() + rays[1].at.y + rays[1].steps;
          found[1] = dot(weights[2], vec3(1, 10, 100));
        }""",
        {"found": f32([3 + 2 + 0.25 - 6, 320.5])},
        {"Rays": {"init": [3, 0, 0, 0, 0, 1, 0.25, 1, -6]}, "Weights": {"count": 3}},
        passes=[{"clear": "Weights", "value": [0.5, 2, 3]}, {}],
    )
    yield Case(
        "group_counts_are_cleared_and_read_at_an_offset",
        COUNT,
        {"counts": u32([24] * 4)},
        {"counts": {"count": 4}, "groups": {"count": 8}},
        passes=[
            {"clear": {"buffer": "groups", "offset": 20}, "value": [3, 2, 1]},
            {"indirect": {"buffer": "groups", "offset": 20}},
        ],
    )
    arena = f32(np.arange(320))
    after = arena.copy()
    for i in range(3):
        after[64 * (i + 1) : 64 * (i + 1) + (8 >> i)] = (
            after[64 * i : 64 * i + (8 >> i)] + (8 >> i) + 257
        )
    after[300:302] = after[64:66]
    yield Case(
        "ranges_follow_the_repeat",
        """layout(std430) readonly buffer Src { float src[]; };
        layout(std430) writeonly buffer Dst { float dst[]; };
        layout(std140) uniform Extra { vec2 extra; };
        void main() {
          uint i = gl_GlobalInvocationID.x;
          if (i < dst.length()) dst[i] = src[i] + dst.length() + extra.y;
        }""",
        {"arena": after},
        {"arena": arena},
        passes=[
            {
                "repeat": 3,
                "threads": 8,
                "bind": {
                    "Src": {"buffer": "arena", "offset": "256 * i", "size": 256},
                    "Dst": {"buffer": "arena", "offset": "256 * (i + 1)", "size": "32 / 2^i"},
                    "Extra": {"buffer": "arena", "offset": 1024, "size": 16},
                },
            },
            {
                "copy": [
                    {"buffer": "arena", "offset": 256, "size": 8},
                    {"buffer": "arena", "offset": 1200, "size": 8},
                ]
            },
        ],
    )
    yield Case(
        "copies_follow_swaps_and_reach_the_host",
        COUNT,
        {"seen": u32([14] * 4), "kept": u32([4] * 4)},
        {
            "counts": {"count": 4},
            "other": {"count": 4},
            "given": {"init": [10] * 4, "host": True},
            "seen": {"count": 4, "host": True, "pinned": True},
            "kept": {"count": 4, "host": True},
        },
        passes=[
            {"swap": ["counts", "other"]},
            {"copy": ["given", "counts"]},
            {},
            {"copy": ["counts", "seen"]},
            {"copy": ["other", "kept"]},
        ],
    )


def image_cases():
    stack = chain(4, 4, layers=3)
    after = [level.copy() for level in stack]
    after[0][1] = [0.5, 1, 2, 3]
    after[1][:] = 0
    after[1][2] = 7
    yield Case(
        "images_are_cleared_and_copied_by_part",
        """uniform sampler2DArray stack;
        layout(rgba32f) writeonly uniform image2D small;
        void main() {
          float cleared = texelFetch(stack, ivec3(1), 0).z;
          imageStore(small, ivec2(gl_GlobalInvocationID), vec4(5.0 + cleared));
        }""",
        {"stack": after[0], "stack.1": after[1], "stack.2": after[2], "twin.1": after[1]},
        images={
            "stack": {"init": stack},
            "small": {"size": [2, 2]},
            "twin": {"size": [4, 4, 3], "levels": 3},
        },
        passes=[
            {"clear": {"image": "stack", "level": 0, "layer": 1}, "value": [0.5, 1, 2, 3]},
            {"clear": {"image": "stack", "level": 1}},
            {"threads": [2, 2]},
            {"copy": ["small", {"image": "stack", "level": 1, "layer": 2}]},
            {"copy": ["stack", "twin"]},
        ],
    )
    for shape, layers in {"1d_array": stack[0][:, 0].copy(), "2d_array": stack[0]}.items():
        after = layers.copy()
        after[0], after[2] = layers[1], 0.5
        yield Case(
            f"layers_of_a_{shape}_that_no_shader_sees",
            COUNT,
            {"stack": after, "counts": u32([4] * 4)},
            {"counts": {"count": 4}},
            {"stack": {"init": layers, "shape": shape, "format": "rgba32f"}},
            [
                {"clear": {"image": "stack", "layer": 2}, "value": 0.5},
                {"copy": [{"image": "stack", "layer": 1}, {"image": "stack", "layer": 0}]},
                {},
            ],
        )
    formats = {
        "rgba8": ([0.2, 0.4, 0.6, 1], np.uint8([51, 102, 153, 255])),
        "srgb8_alpha8": ([0.2, 0.4, 0.6, 1], np.uint8([51, 102, 153, 255])),
        "rgb16f": ([1, -2, 0.5], np.float16([1, -2, 0.5])),
        "rg32i": ([-3, 4], i32([-3, 4])),
        "r16ui": (9, np.uint16([9])),
        "depth_component32f": (0.75, f32([0.75])),
    }
    yield Case(
        "each_kind_of_format_is_cleared",
        COUNT,
        {name: np.tile(texel, 15) for name, (_, texel) in formats.items()}
        | {"counts": u32([4] * 4)},
        {"counts": {"count": 4}},
        {name: {"size": [5, 3], "format": name} for name in formats},
        [{"clear": name, "value": value} for name, (value, _) in formats.items()] + [{}],
    )
    faces = f32(RANDOM.random((6, 4, 4, 4)))
    yield Case(
        "mipmaps_between_dispatches",
        """layout(rgba32f) uniform imageCube top;
        uniform samplerCube sky;
        layout(std430) buffer Found { vec4 found[]; };
        void main() {
          ivec3 at = ivec3(gl_GlobalInvocationID);
        #if WRITES
          imageStore(top, at, 2.0 * imageLoad(top, at));
        #else
          found[0] = textureLod(sky, vec3(0, -1, 0), 2);
        #endif
        }""",
        {"sky.1": f32(halved(2 * faces)), "found": f32(halved(halved(2 * faces))[3])},
        images={"sky": {"init": faces, "levels": "all", "reset": True}},
        passes=[
            {"threads": [4, 4, 6], "defines": {"WRITES": 1}, "bind": {"top": "sky"}},
            {"mipmaps": "sky"},
            {"defines": {"WRITES": 0}},
        ],
        tolerance=1e-4,
    )
    codes = RANDOM.integers(0, 256, (2, 2, 4), np.uint8)
    solid = f32(RANDOM.random((2, 4, 4, 1)))
    yield Case(
        "mipmaps_of_srgb_and_of_a_volume",
        """uniform sampler2D picture;
        uniform sampler3D solid;
        layout(std430) buffer Found { vec4 found[]; };
        void main() {
          found[0].rgb = texelFetch(picture, ivec2(0), 1).rgb;
          found[0].a = texelFetch(solid, ivec3(1, 0, 0), 1).r;
        }""",
        {"found": f32([*to_linear(codes).mean(axis=(0, 1))[:3], solid[:, :2, 2:].mean()])},
        images={
            "picture": {
                "init": [codes, 0 * codes[:1, :1]],
                "format": "srgb8_alpha8",
                "check": "none",
            },
            "solid": {"init": [solid, 0 * solid[:1, :2, :2]], "format": "r32f"},
        },
        passes=[{"mipmaps": "picture"}, {"mipmaps": "solid"}, {}],
        tolerance=0.01,
    )


CASES = [*buffer_cases(), *image_cases()]

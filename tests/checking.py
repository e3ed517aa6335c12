"""Small shaders for `compare check`, and a way to run it."""

import json

from tool import compare, write

HEAD = """#version 450
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_KHR_shader_subgroup_ballot : enable
#extension GL_KHR_shader_subgroup_shuffle_relative : enable
#extension GL_EXT_shader_explicit_arithmetic_types : enable
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer U { uint u[]; };
layout(std430, binding = 1) buffer F { float f[]; };
layout(rgba16f, binding = 0) uniform image2D picture;
#define k gl_GlobalInvocationID.x
#define t gl_LocalInvocationIndex
"""


def workload(folder, body, declarations="", threads=128, **top):
    """`u` and `f` count from 0 to 127, and `picture` is 128 by 1."""
    return write(
        folder,
        {
            "w.toml": top
            | {
                "buffers": {name: {"count": 128, "init": "iota"} for name in "uf"},
                "images": {"picture": {"size": [128, 1], "init": "random"}},
                "pass": [{"shader": "main.comp", "threads": threads}],
            },
            "main.comp": f"{HEAD}{declarations}\nvoid main() {{\n{body}\n}}\n",
        },
    )


def check(*arguments):
    """The report, whose exit status has been compared with its findings."""
    run = compare("check", *arguments, "--json")
    assert run.status in (0, 1), run
    report = json.loads(run.out)
    assert run.status == bool(report["findings"]), run
    return report

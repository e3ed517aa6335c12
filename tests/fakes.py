"""Workloads for the fake APIs of fake/fake_compare.cpp."""

from tool import PROGRAM, compare, write

FAKE = PROGRAM.with_name("fake-compare")
SHADER = """#version 430
layout(local_size_x = GROUP) in;
layout(std430, binding = 0) buffer Data { uint data[]; };
void main() { data[gl_GlobalInvocationID.x] |= 7u; }
"""


def workload(folder, name="plain", group=64, repeat=1, **keys):
    defines = {} if "tune" in keys else {"GROUP": group}
    table = {
        "params": {"n": 1024},
        "buffers": {"data": {"count": "n"}},
        "pass": [{"shader": "s.comp", "threads": "n", "defines": defines, "repeat": repeat}],
        "cost": {"flops": 1e9, "bytes": 1.675e9, "working_set": 1e9},
    }
    return write(folder, {f"{name}.toml": table | keys, "s.comp": SHADER})


def faults(**by_api):
    return {f"FAKE_{api.upper()}": fault for api, fault in by_api.items()}


def fake(*arguments, device="gpu0", options=None, **by_api):
    env = faults(**by_api)
    return compare(*arguments, f"--device={device}", program=FAKE, env=env, **options or {})


def fake_rows(*arguments, **keys):
    run = fake(*arguments, "--benchmark_format=json", **keys)
    return run, {row["api"]: row for row in run.rows}

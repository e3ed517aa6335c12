"""The FLOPs and bytes that a run counts for a workload with no [cost] table."""

import json
import shutil

import numpy as np
import pytest
from tool import APIS, BRIEF, ROOT, compare, write

HEAD = """#version 450
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer X { float x[]; };
layout(std430, binding = 1) buffer Y { float y[]; };
uniform float a;
"""
N = 1024


def row_of(*arguments):
    run = compare(*arguments, *BRIEF, f"--api={APIS[0]}", "--benchmark_format=json")
    assert run.status == 0, run
    return run.rows[-1]


def counted(folder, body, n=N, x=None, **top):
    """The row of a shader in which `i` is the invocation's index and `v` is x[i]."""
    start = "uint i = gl_GlobalInvocationID.x; float v = x[i], scale = a;"
    files = {
        "w.toml": {
            "buffers": {
                "x": {"count": n, "init": "random"} if x is None else {"init": "x.npy"},
                "y": {"count": n},
            },
            "pass": [{"shader": "s.comp", "threads": n, "uniforms": {"a": 0.5}}],
        }
        | top,
        "s.comp": f"{HEAD}void main() {{\n{start}\n{body}\n}}\n",
    }
    return row_of(write(folder, files | ({} if x is None else {"x.npy": np.float32(x)})))


@pytest.mark.parametrize(
    ("body", "flops"),
    [
        ("y[i] = v * a + 1.0;", 2),
        ("y[i] = fma(v, a, v);", 2),
        ("y[i] = sqrt(v) / sin(v + 1.0);", 4),
        ("y[i] = max(abs(v), min(v, a)) + float(v > a);", 1),
        ("vec3 w = vec3(v, a, float(i)) * v; y[i] = max(w.x, max(w.y, w.z));", 3),
        ("vec4 w = vec4(v, a, a, v) * v; y[i] = w.x;", 1),
        ("float unused = sin(v) * v; y[i] = v + 1.0;", 1),
        ("y[i] = v * (sqrt(2.0) + 3.0);", 1),
        (
            "vec3 w = normalize(vec3(v, float(i), float(i + 1u))); y[i] = max(w.x, max(w.y, w.z));",
            9,
        ),
        ("y[i] = max(v * a, 0.1) + max(v * a, 0.2);", 2),
        ("for (int k = 0; k < 100; ++k) v = v * a + 1.0; y[i] = v;", 200),
        ("float s = v; for (int k = 0; k < 100; ++k) s = s * s * 1e-3 + sqrt(v); y[i] = s;", 301),
        ("y[i] = i % 4u == 0u ? sqrt(v + 1.0) * sin(v) : v;", 1),
    ],
)
def test_the_rules_for_flops(tmp_path, body, flops):
    row = counted(tmp_path, body)
    assert (row["cost"], row["flops"]) == ("counted", flops * N)
    assert row["gflops"] == pytest.approx(row["flops"] / row["real_time"])


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("y[i] = v;", 2 * N),
        ("y[i] = v + x[(i + 1u) % 1024u] + x[(i + 500u) % 1024u];", 2 * N),
        ("x[i] = v + 1.0; y[i] = v;", 3 * N),
        ("if (i % 2u == 0u) y[i / 2u] = v;", N + N // 2),
    ],
)
def test_bytes_are_distinct_reads_plus_distinct_writes(tmp_path, body, words):
    assert counted(tmp_path, body)["bytes"] == 4 * words


def test_precisions_are_counted_apart(tmp_path):
    row = counted(tmp_path, "y[i] = float(double(v * a) * 0.3lf + 0.7lf);")
    assert row["flops_by_precision"] == {"fp32": N, "fp64": 2 * N}
    assert row["precision"] == "fp64"


LARGE = 2**22
RAMP = np.arange(LARGE) * 40 // LARGE
LOOP = "float s = 1.0; for (int k = 0; k < int(v); ++k) s = s * scale + 1.0; y[i] = s;"


@pytest.mark.parametrize(
    "trips",
    [
        RAMP,
        np.where(np.arange(LARGE) < LARGE // 10, 60, 0),
        np.where(np.arange(LARGE) // 64 % 8 == 3, 50, 1),
        np.random.default_rng(1).integers(0, 30, LARGE),
    ],
    ids=["ramp", "early exit", "every eighth workgroup", "random"],
)
def test_a_sample_of_uneven_work_is_scaled_up(tmp_path, trips):
    row = counted(tmp_path, LOOP, n=LARGE, x=trips)
    error = row.get("count_error", 0)
    assert error < 0.15
    assert row["flops"] == pytest.approx(2 * trips.sum(), rel=max(0.03, 1.5 * error))
    assert row["bytes"] == pytest.approx(8 * LARGE, rel=0.03)


def test_a_loop_that_the_sample_missed_is_never_passed_over_in_silence(tmp_path):
    loop = "for (int k = 0; k < 9000; ++k) v = v * scale + 1.0;"
    body = f"if (gl_WorkGroupID.x == 31337u) {loop} {LOOP}"
    row = counted(tmp_path, body, n=LARGE, x=np.full(LARGE, 50))
    assert row["flops"] == pytest.approx(100 * LARGE)
    assert "none of them ran the loop at" in " ".join(row["warnings"])


def test_an_indirect_dispatch_is_counted_at_the_size_that_a_pass_gave_it(tmp_path):
    files = {
        "w.toml": {
            "buffers": {
                "x": {"count": N, "init": "random"},
                "y": {"count": N},
                "size": {"count": 3},
            },
            "pass": [
                {"shader": "size.comp", "groups": 1},
                {"shader": "s.comp", "indirect": "size", "uniforms": {"a": 0.5}},
            ],
        },
        "size.comp": "#version 450\nlayout(local_size_x = 1) in;\n"
        "layout(std430, binding = 0) buffer S { uint size[]; };\n"
        "void main() { size[0] = 5u; size[1] = size[2] = 1u; }\n",
        "s.comp": HEAD + "void main() { uint i = gl_GlobalInvocationID.x; y[i] = a * x[i]; }\n",
    }
    assert row_of(write(tmp_path, files))["flops"] == 5 * 64


def test_a_declared_cost_wins_and_a_wrong_one_gets_a_warning(tmp_path):
    right = counted(tmp_path, "y[i] = v * a + 1.0;", cost={"flops": 2 * N + 10})
    assert (right["cost"], right["flops"]) == ("declared", 2 * N + 10)
    assert "[cost]" not in json.dumps(right)
    wrong = counted(tmp_path, "y[i] = v * a + 1.0;", cost={"flops": 20 * N})
    assert wrong["flops"] == 20 * N
    assert "2,048" in " ".join(wrong["warnings"])


@pytest.mark.parametrize(
    "name",
    ["saxpy", "triad", "stencil", "transpose", "sgemm", "fma_fp16", "fma_fp32", "fma_fp64"],
)
def test_the_count_of_a_built_in_is_within_3_percent_of_its_formula(tmp_path, name):
    declared = row_of(name)
    shutil.copytree(ROOT / "kernels", tmp_path / "kernels")
    file = tmp_path / "kernels" / name / f"{name}.toml"
    before, after = file.read_text().split("[cost]")
    file.write_text(before + after.partition("\n\n")[2])
    # Some sizes follow the device's speed, which each run measures again.
    row = row_of(file, *(f"--set=n={n}" for key, n in declared["params"].items() if key == "n"))
    assert row["cost"] == "counted"
    for key in {"flops", "bytes"} & declared.keys():
        assert row[key] == pytest.approx(declared[key], rel=0.03), key


def test_a_bare_shader_gets_a_share_of_the_peak(tmp_path):
    card = 'match = "."\narchitecture = "sm_90"\nunits = 1\nclock_mhz = 4000\nmemory_gbps = 1000'
    shader = ROOT / "examples/particles/particles.comp"

    def peaks(cache_mib):
        return write(tmp_path, {"peaks.toml": f"[[card]]\n{card}\ncache_mib = {cache_mib}"})

    row = row_of(shader, f"--peaks={peaks(0.001)}")
    assert (row["cost"], row["bound"]) == ("counted", "memory")
    assert row["percent_of_peak"] == pytest.approx(row["gbps"] / 10)
    cached = compare(shader, *BRIEF, f"--api={APIS[0]}", f"--peaks={peaks(1000)}")
    assert "so the memory peak is not its limit. The fastest such row is at" in cached.text

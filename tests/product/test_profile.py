"""`compare profile`: its findings, its lines, its page, and the rewrites that it tries."""

import json

import pytest
from tool import APIS, compare, write

HEAD = """#version 450
layout(local_size_x = {size}) in;
layout(std430, binding = 0) readonly buffer X {{ float x[]; }};
layout(std430, binding = 1) buffer Y {{ float y[]; }};
layout(std430, binding = 2) buffer C {{ uint counts[]; }};
shared float tile[2048];
void main() {{
  uint i = gl_GlobalInvocationID.x, t = gl_LocalInvocationID.x; float v = x[i];
"""
FIRST_LINE = 9
N = 2**18
FILL = "for (uint k = t; k < 2048u; k += 64u) tile[k] = v; barrier();"
CHAIN = "for (int k = 0; k < 200; ++k) v = v * v * 0.25 + 0.3;"
NO_DRIVERS = {
    "VK_ICD_FILENAMES": "/nowhere",
    "OCL_ICD_VENDORS": "/nowhere",
    "__EGL_VENDOR_LIBRARY_FILENAMES": "/nowhere",
}


def workload(folder, lines, size=64, n=N):
    body = "\n".join(lines)
    buffers = {"x": {"count": N, "init": "random"}, "y": {"count": N}}
    if "counts" in body:
        buffers["counts"] = {"count": 4, "reset": True}
    files = {
        "w.toml": {"buffers": buffers, "pass": [{"shader": "s.comp", "threads": n}]},
        "s.comp": HEAD.format(size=size) + body + "\n}\n",
    }
    return write(folder, files)


def profile(*arguments, **options):
    run = compare("profile", *arguments, "--json", "--quick", **options)
    assert run.status == 0, run
    return json.loads(run.out)


def modelled(folder, lines, **sizes):
    return profile(workload(folder, lines, **sizes), env=NO_DRIVERS)


@pytest.mark.parametrize(
    ("lines", "kind", "offset", "factor"),
    [
        (["y[i % 512u * 512u + i / 512u] = v;"], "uncoalesced", 0, 8),
        (
            [FILL, "for (uint k = 0u; k < 99u; ++k)", "v += tile[4u * t + k];", "y[i] = v;"],
            "bank-conflict",
            2,
            4,
        ),
        (["if (i % 4u == 0u) {", CHAIN, "}", "y[i] = v;"], "idle-lanes", 0, 4),
        (["atomicAdd(counts[uint(3.0 * v)], 1u);", "y[i] = v;"], "contention", 0, None),
        (["for (int k = 0; k < 50; ++k)", "v = float(v * 0.9lf);", "y[i] = v;"], "fp64", 1, None),
        (
            [
                "float table[64];",
                "for (int k = 0; k < 64; ++k) table[k] = v + float(k);",
                "y[i] = table[int(v * 63.0)];",
            ],
            "scratch",
            2,
            None,
        ),
    ],
)
def test_the_top_finding_names_the_line(tmp_path, lines, kind, offset, factor):
    top = modelled(tmp_path, lines)["findings"][0]
    assert (top["kind"], top["line"], top["minor"]) == (kind, FIRST_LINE + offset, False)
    assert top["file"].endswith("s.comp")
    assert 0 < top["share"] <= 1 < top["gain"]
    assert top["mend"]
    assert top["factor"] == pytest.approx(factor, rel=0.02) if factor else top["factor"] > 1


def test_a_small_workgroup_is_reported_at_its_local_size(tmp_path):
    top = modelled(tmp_path, [CHAIN, "y[i] = v;"], size=4)["findings"][0]
    assert (top["kind"], top["line"], top["factor"]) == ("idle-lanes", 2, 8)


def recurrence(read):
    return [
        "for (uint k = 0u; k < 200u; ++k) {",
        "tile[64u * (k % 2u) + t] = v; y[64u * k + t] = v;",
        "groupMemoryBarrier();",
        "barrier();",
        f"v = 0.5 * (v + {read});",
        "}",
    ]


def test_a_fence_is_a_finding_only_if_nothing_needs_it(tmp_path):
    needless = modelled(tmp_path, recurrence("tile[64u * (k % 2u) + 63u - t]"), n=64)["findings"]
    assert [each["kind"] for each in needless] == ["fence", "small-grid"]
    assert needless[0]["line"] == FIRST_LINE + 2
    needed = modelled(tmp_path, recurrence("y[64u * k + 63u - t]"), n=64)["findings"]
    assert [each["kind"] for each in needed] == ["small-grid"]


def test_a_large_factor_that_costs_little_is_minor(tmp_path):
    lines = [FILL, "v += tile[32u * t];", "for (int j = 0; j < 10; ++j) " + CHAIN, "y[i] = v;"]
    (finding,) = modelled(tmp_path, lines)["findings"]
    assert (finding["kind"], finding["factor"], finding["minor"]) == ("bank-conflict", 32, True)
    assert finding["share"] < 0.05


@pytest.mark.parametrize(
    ("line", "bound"),
    [
        (CHAIN, "arithmetic"),
        ("for (int k = 0; k < 99; ++k) v = sin(v);", "special functions"),
        (FILL + "for (uint k = 0u; k < 99u; ++k) v += tile[8u * t + k];", "shared memory"),
    ],
)
def test_the_unit_that_limits_a_pass(tmp_path, line, bound):
    (only,) = modelled(tmp_path, [line, "y[i] = v;"])["passes"]
    assert only["bound"] == bound
    assert 0 < only["time_at_peak"] <= only["estimated_time"]


def test_lines_have_operations_transactions_and_active_lanes(tmp_path):
    lines = ["if (t % 4u == 0u)", "y[i] = v * v + 1.0;"]
    document = modelled(tmp_path, lines)
    assert document["model"]["reference"]
    (only,) = document["passes"]
    line = next(each for each in only["lines"] if each["line"] == FIRST_LINE + 1)
    assert (line["flops"], line["transactions"], line["active_lanes"]) == (N / 2, N / 8, 0.25)
    assert (only["flops"], only["bytes"], only["times"]) == (N / 2, 5 * N, {})


@pytest.mark.parametrize("name", ["saxpy", "triad", "copy"])
def test_a_streaming_kernel_has_no_major_finding(name):
    document = profile(name, f"--api={APIS[0]}")
    assert document["passes"][0]["bound"] == "memory"
    assert all(finding["minor"] for finding in document["findings"])


def test_the_model_takes_its_sizes_from_the_architecture(tmp_path):
    card = 'match = "."\narchitecture = "gfx906"\nunits = 60\nclock_mhz = 1700'
    peaks = write(tmp_path, {"peaks.toml": f"[[card]]\n{card}"})
    file = workload(tmp_path, [CHAIN, "y[i] = v;"], size=32, n=4096)
    document = profile(file, f"--api={APIS[0]}", f"--peaks={peaks}")
    assert (document["model"]["subgroup_size"], document["model"]["sector_bytes"]) == (64, 64)
    assert {each["kind"]: each["factor"] for each in document["findings"]}["idle-lanes"] == 2


def test_each_api_has_a_time_and_rates(tmp_path):
    (only,) = profile(workload(tmp_path, ["y[i] = 2.0 * v;"]))["passes"]
    assert set(only["times"]) == set(APIS)
    for api, figures in only["apis"].items():
        assert figures["gflops"] == pytest.approx(N / only["times"][api])


def test_the_page_shows_the_source_as_text(tmp_path):
    file = workload(tmp_path, ["y[i % 512u * 512u + i / 512u] = v; // </script><b>bold"])
    page = tmp_path / "page.html"
    run = compare("profile", file, f"--out={page}", f"--api={APIS[0]}", "--quick")
    assert run.status == 0, run
    assert "s.comp:9: uncoalesced, factor 8" in run.text
    assert "The model is a GPU with subgroups of 32, 32-byte sectors and 32 banks" in run.text
    assert "&#60;b&#62;bold" in page.read_text()
    assert "<b>bold" not in page.read_text()

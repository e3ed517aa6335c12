"""`compare check` on work too large for it to finish, and after a run that went wrong."""

import json

import pytest
from checking import check, workload
from tool import BRIEF, ROOT, compare, write

KERNELS = sorted({path.stem for path in ROOT.glob("kernels/*/*.toml")})
# Each CPU driver runs a group's invocations in batches of its own size, and so gets other sums.
RACE = (
    "for (uint turn = 0u; turn < 4u; ++turn) { tile[t] = turn * 64u + k; barrier();\n"
    "for (int i = 0; i < 64; ++i) u[k] += tile[i]; }",
    "shared uint tile[64];",
)


@pytest.mark.parametrize("name", KERNELS)
def test_a_built_in_workload_is_clean_and_the_interpreter_meets_its_reference(name):
    report = check(name, "--quick")
    assert report["findings"] == []
    assert not any(note.startswith("In the interpreter") for note in report["notes"])


@pytest.mark.parametrize(
    "settings",
    [
        "m=131 n=300 k=77",
        "m=40 n=1 k=200 SHAPE=1 STAGES=2",
        "m=300 n=70 k=8 SHAPE=2 WM=32 DOWN=4 ACROSS=2",
        "m=1 n=130 k=129 SHAPE=3 WN=32 LEAD=2",
    ],
)
def test_hgemm_which_no_cpu_driver_runs_is_right_at_ragged_sizes(settings):
    tuning = dict(SHAPE=0, BAND=16, STAGES=3, LEAD=1, WN=80, WM=48, ACROSS=2, DOWN=2)
    values = tuning | dict(setting.split("=") for setting in settings.split())
    report = check("hgemm", *(f"--set={name}={value}" for name, value in values.items()))
    assert (report["findings"], report["complete"]) == ([], True)
    assert "The interpreter's outputs agree with the CPU reference." in report["notes"]


@pytest.mark.parametrize("file", sorted(ROOT.glob("examples/*/*.toml")), ids=lambda path: path.stem)
def test_an_example_is_clean(file):
    report = check(file, "--quick")
    assert (report["findings"], report["complete"]) == ([], True)


def test_a_loop_that_never_ends_is_stopped_with_its_line(tmp_path):
    [finding] = check(workload(tmp_path, "\nfor (uint i = 9u; i >= 0u; --i)\nu[k] += i;"))[
        "findings"
    ]
    assert (finding["kind"], finding["line"]) == ("endless", 15)


def test_large_work_is_sampled_with_its_last_group_and_says_so(tmp_path):
    head = "#version 430\nlayout(local_size_x = 256) in;\nbuffer B { uint x[]; };\n"
    head += "#define k gl_GlobalInvocationID.x\n"
    passes = [{"shader": name, "threads": "n"} for name in ("fill.comp", "use.comp")]
    files = {
        "w.toml": {
            "params": {"n": "2^22 + 1"},
            "quick": {"n": 512},
            "buffers": {"x": {"count": "n"}},
            "pass": passes,
        },
        "fill.comp": head
        + "void main() { uint h = k; for (int i = 0; i < 999; ++i) h = h * h + 1u;"
        "\nx[k] = h | 1u; }",
        # The groups that were skipped left zeros, which this must not be blamed for dividing by.
        "use.comp": head + "void main() { if (k < x.length()) x[k] = 9u / x[k]; }",
    }
    report = check(write(tmp_path, files))
    [finding] = report["findings"]
    assert (finding["kind"], finding["line"], finding["count"]) == ("out-of-bounds", 6, 255)
    assert not report["complete"]
    assert "of 32,770 workgroups were run" in report["notes"][0]
    assert report["notes"][1] == "With n=512, every workgroup was run."


def test_where_apis_disagree_the_line_is_blamed_and_no_api(all_apis, tmp_path):
    run = compare(workload(tmp_path, *RACE), *BRIEF, "--benchmark_format=json")
    faulty = [row for row in run.rows if row["status"] == "wrong"]
    assert run.status == 1 and faulty, run
    for row in faulty:
        assert row["disputed"] and "main.comp:15: race" in row["shader_fault"]
        assert row["reason"].startswith("the shader is at fault")


def test_port_concludes_with_the_line(all_apis, tmp_path):
    run = compare("port", workload(tmp_path, *RACE), "--quick", "--format=json")
    conclusion = json.loads(run.out)["conclusions"][0]
    assert "no API is to blame" in conclusion and "main.comp:15: race" in conclusion


def test_a_sound_shader_that_misses_its_expect_is_still_wrong(api, tmp_path):
    file = workload(tmp_path, "u[k] = 1u;")
    file.write_text(file.read_text().replace('"iota"', '"iota", expect = [2]', 1))
    [row] = compare(file, f"--api={api}", *BRIEF, "--benchmark_format=json").rows
    assert row["status"] == "wrong" and "shader_fault" not in row and "disputed" not in row


def test_a_mismatch_with_no_finding_is_given_the_line_of_a_caution(all_apis, tmp_path):
    file = workload(tmp_path, "f[k] = sin(f[k] * 1000.0);")
    file.write_text(file.read_text().replace('"iota"}', '"iota", "expect" = [9]}'))
    [row] = compare(file, "--api=vulkan", *BRIEF, "--benchmark_format=json").rows
    assert row["status"] == "wrong" and "shader_fault" not in row
    assert any("may be at" in text and "main.comp:14: an angle" in text for text in row["warnings"])

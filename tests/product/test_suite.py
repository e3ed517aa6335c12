"""The built-in workloads and the examples, on real drivers."""

import json

import jsonschema
import numpy as np
import pytest
from tool import BRIEF, ROOT, compare, measure, rows_of

VALIDATE = {"COMPARE_VALIDATE": "1"}
OPTIONAL = {"dot_int8", "fma_fp16", "hgemm", "matrix_bf16", "matrix_fp16", "matrix_int8"}


def test_every_built_in_workload_is_verified(api):
    run = compare(*BRIEF, f"--api={api}", "--benchmark_format=json", env=VALIDATE)
    results = json.loads(run.out)
    jsonschema.validate(results, json.loads((ROOT / "docs/results.schema.json").read_text()))
    assert {row["workload"] for row in rows_of(results)} == {
        folder.name for folder in (ROOT / "kernels").iterdir() if folder.is_dir()
    }
    assert {row["checked_against"] for row in results["benchmarks"]} == {"reference"}
    for row in results["unmeasured"]:
        assert row["status"] == "unsupported" and row["workload"] in OPTIONAL, row
    assert run.status == 0


@pytest.mark.parametrize(
    ("names", "sizes"),
    [
        ("saxpy|copy|triad|reduce|scan|histogram|sort", "n=1,4099,70001"),
        ("fma_fp32|fma_fp64|mad_int32|nbody|shared_memory|texture_rate", "n=1,333"),
        ("sgemm|transpose|stencil|blur", "side=1,131"),
    ],
)
def test_any_size_is_right(api, names, sizes):
    options = [f"--api={api}", f"--filter=^({names})/", "--set", sizes, "--benchmark_format=json"]
    rows = compare(*BRIEF, *options, env=VALIDATE).rows
    assert len(rows) == len(names.split("|")) * len(sizes.split(","))
    assert [row for row in rows if row["status"] != "ok"] == []


def test_sgemm_is_right_on_every_schedule(api):
    options = ["--filter=sgemm", "--set", "SCHEDULE=1,2", "--set", "side=9,131"]
    rows = compare(*BRIEF, f"--api={api}", *options, "--benchmark_format=json", env=VALIDATE).rows
    assert [row["status"] for row in rows] == ["ok"] * 4, rows


def test_sgemm_is_right_with_its_last_tiles_split(api):
    options = ["--filter=sgemm", "--set", "SPLIT=1,2", "--set", "side=100,259"]
    rows = compare(*BRIEF, f"--api={api}", *options, "--benchmark_format=json", env=VALIDATE).rows
    assert [row["status"] for row in rows] == ["ok"] * 4, rows
    assert any(row["params"]["split_tiles"] for row in rows)


def test_spmv_is_right_with_empty_rows_and_with_rows_longer_than_a_tile(api):
    options = ["--filter=spmv", "--set", "entries=1,9001", "--set", "rows=2,20000"]
    rows = compare(*BRIEF, f"--api={api}", *options, "--benchmark_format=json", env=VALIDATE).rows
    assert [row["status"] for row in rows] == ["ok"] * 8, rows


def test_scan_is_right_when_no_group_waits_for_another(api):
    options = ["--filter=scan", "--set", "TRIES=0,1", "--set", "ITEMS=4,12", "--set", "n=300001"]
    rows = compare(*BRIEF, f"--api={api}", *options, "--benchmark_format=json", env=VALIDATE).rows
    assert [row["status"] for row in rows] == ["ok"] * 4, rows


def test_sort_is_right_by_each_way_of_ranking_when_no_group_waits_for_another(api):
    options = ["--filter=^sort/", "--set", "TRIES=0", "--set", "MATCH=0,1,2", "--set", "n=30001"]
    rows = compare(*BRIEF, f"--api={api}", *options, "--benchmark_format=json", env=VALIDATE).rows
    assert len(rows) == 3 and rows[0]["status"] == "ok", rows
    for row in rows:
        if row["status"] != "ok":
            assert row["status"] == "unsupported" and "group" in row["reason"].lower(), row
            continue
        seconds = row["real_time"] * {"ns": 1e-9, "us": 1e-6, "ms": 1e-3}[row["time_unit"]]
        assert row["items_per_second"] == pytest.approx(30001 / seconds, rel=1e-3)


def test_fft_is_right_at_other_sizes_and_with_a_partial_group(api):
    options = ["--filter=^fft/", "--set", "points=512,2048", "--set", "batch=3", "--set=SPLIT=0,1"]
    rows = compare(*BRIEF, f"--api={api}", *options, "--benchmark_format=json", env=VALIDATE).rows
    assert [row["status"] for row in rows] == ["ok"] * 4, rows


def test_more_groups_than_the_device_allows(api):
    options = ["--filter=saxpy", "--set", "GROUP=4", "--set", "n=16*70001+3"]
    (row,) = compare(*BRIEF, f"--api={api}", *options, "--benchmark_format=json").rows
    assert row["status"] == "ok", row


@pytest.mark.usefixtures("all_apis")
def test_opengl_copies_any_size_with_its_command_and_with_a_shader():
    # The last size takes two dispatches.
    options = ["--filter=load/opengl/.*pinned:1", "--set", "n=1,4099,2^24+5", "--quick"]
    options += ["--gl-copy=command,kernel", "--benchmark_format=json"]
    rows = compare(*options, env=VALIDATE).rows
    found = [(row["status"], row["params"]["gl-copy"]) for row in rows]
    assert found == [("ok", "command"), ("ok", "kernel")] * 6


def test_the_tuner_verifies_its_way_to_a_winner(api):
    options = ["--filter=saxpy", "--set", "n=2^18", "--retune", "--benchmark_format=json"]
    (row,) = compare(f"--api={api}", *options).rows
    assert (row["status"], set(row["tuned"])) == ("ok", {"GROUP", "ITEMS"})


def test_cpu_figures_are_called_so(machine):
    if machine["devices"][-1]["type"] != "cpu":
        pytest.skip("there is no CPU driver")
    assert "These are CPU figures" in compare("--filter=saxpy", "--quick", "--device=cpu").text


def outputs(tmp_path, name, *options):
    file = ROOT / f"examples/{name}/{name}.toml"
    run = measure(file, f"--dump={tmp_path}", *options, env=VALIDATE)
    assert [(r["status"], r["checked_against"]) for r in run.rows] == [("ok", "other-apis")] * 3, (
        run
    )
    return {path.stem: np.load(path) for path in (tmp_path / name / "vulkan").glob("*.npy")}


@pytest.mark.usefixtures("all_apis")
class TestExamples:
    def test_bloom_brightens_the_scene_by_every_level(self, tmp_path):
        found = outputs(tmp_path, "bloom")
        # Even noise has a mean of a half, which the threshold leaves a tenth of in each level.
        assert found["down.3"][..., :3].mean() == pytest.approx(0.11, abs=0.01)
        assert found["up"][..., :3].mean() == pytest.approx(4 * 0.11, abs=0.04)
        light = found["scene"][..., :3].astype(float) + 0.5 * 0.44
        assert np.abs(found["screen"][..., :3] / 255 - light / (1 + light)).mean() < 0.015

    def test_prefilter_keeps_the_sky_in_a_mirror_and_its_mean_when_rough(self, tmp_path):
        found = outputs(tmp_path, "prefilter")
        sky = found["sky"][..., :3].astype(float)
        assert np.abs(found["filtered"][..., :3] - sky).max() < 0.01
        assert np.abs(found["filtered.4"][..., :3] - sky.mean()).max() < 0.03

    def test_particles_lists_the_living(self, tmp_path):
        found = outputs(tmp_path, "particles")
        living = np.flatnonzero(found["particles"].view(np.float32)[3::8] > 0)
        assert 0 < len(living) == found["alive_count"][0] < 10000
        assert sorted(found["alive"][: len(living)]) == list(living)

    def test_gaussian_blurs(self, tmp_path):
        found = outputs(tmp_path, "gaussian")
        wanted = np.pad(found["photo"].astype(float), ((4, 4), (4, 4), (0, 0)), "edge")
        weights = np.array([1, 8, 28, 56, 70, 56, 28, 8, 1]) / 256
        for axis in (0, 1):
            wanted = np.apply_along_axis(np.convolve, axis, wanted, weights, "valid")
        assert np.abs(found["blurred"] - wanted).max() < 1
        assert (tmp_path / "gaussian/opengl/blurred.png").read_bytes().startswith(b"\x89PNG")

    def test_bitonic_sorts(self, tmp_path):
        keys = outputs(tmp_path, "bitonic")["keys"]
        assert list(keys) == sorted(keys)
        assert len(set(keys)) > len(keys) / 2

    def test_fluid_solves_for_the_pressure(self, tmp_path):
        found = outputs(tmp_path, "fluid", "--set", "sweeps=7")
        divergence, pressure = found["divergence"].reshape(100, 100), np.zeros((100, 100))
        for _ in range(7):
            around = sum(np.roll(pressure, step, axis) for step in (-1, 1) for axis in (0, 1))
            pressure = (around - divergence) / 4
        assert divergence.any()
        np.testing.assert_allclose(found["pressure"], pressure.ravel(), atol=1e-5)

    def test_twins_agree_with_their_glsl(self):
        assert measure(*ROOT.glob("benchmarks/twins/*.toml")).status == 0

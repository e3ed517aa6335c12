"""Ordinary mistakes get no `ok`, and ordinary good input gets no blame."""

import csv
import json

import numpy as np
import pytest
from small_jobs import buffers, shader, statuses, workload
from tool import compare, measure, write

pytestmark = pytest.mark.usefixtures("all_apis")


def dumped(folder, file, name, *options):
    """Each API's contents, which must be ok."""
    run = measure(file, f"--dump={folder}/dump", *options)
    assert [row["status"] for row in run.rows] == ["ok"] * 3, run
    return [np.load(path) for path in folder.glob(f"dump/*/*/{name}.npy")]


class TestTimedAsVerified:
    def test_state_that_ends_the_work_is_restored(self, tmp_path):
        source = shader(
            buffers(fuel="int", spent="int"), "if (fuel[i] < 2) { fuel[i]++; spent[i] += 3; }"
        )
        run = measure(workload(tmp_path, source, {"fuel": {"count": 64}, "spent": {"count": 64}}))
        assert [row["restored"] for row in run.rows] == [["fuel"]] * 3

    def test_a_counter_that_would_run_past_its_list_is_restored(self, tmp_path):
        source = shader(buffers(count="uint", items="uint"), "items[atomicAdd(count[0], 1u)] = i;")
        resources = {"count": {"count": 1}, "items": {"count": 64, "check": "unordered"}}
        assert [r["restored"] for r in measure(workload(tmp_path, source, resources)).rows] == [
            ["count"]
        ] * 3

    def test_a_counter_that_a_pass_clears_is_steady(self, tmp_path):
        declared = buffers(count="uint", items="uint")
        resources = {"count": {"count": 1}, "items": {"count": 64, "check": "unordered"}}
        passes = [{"shader": "clear.comp", "groups": 1}, {"shader": "s.comp", "threads": 64}]
        files = {"clear.comp": shader(declared, "if (i == 0u) count[0] = 0u;")}
        source = shader(declared, "items[atomicAdd(count[0], 1u)] = i;")
        run = measure(workload(tmp_path, source, resources, files, {"pass": passes}))
        assert [(row["status"], row.get("restored")) for row in run.rows] == [("ok", None)] * 3

    def test_no_group_means_no_rate_and_no_verdict(self, tmp_path):
        resources = {"v": {"count": 64}, "counts": {"init": "counts.npy"}}
        files = {"counts.npy": np.array([2, 0, 1], np.uint32)}
        source = shader(buffers(v="uint"), "v[i] = 5u;")
        file = workload(
            tmp_path, source, resources, files, {"cost": {"bytes": 256}}, indirect="counts"
        )
        run = compare(file, "--quick")
        assert run.status == 1 and "no workgroup ran" in run.text
        assert "GB/s" not in run.out.split("API")[1] and "Verdict" not in run.out

    def test_writing_nothing_fails_but_writing_zeros_does_not(self, tmp_path):
        def run(limit):
            source = shader(buffers(v="uint") + "uniform uint limit;", "if (i < limit) v[i] = 0u;")
            return measure(
                workload(tmp_path, source, {"v": {"count": 64}}, uniforms={"limit": limit})
            )

        assert set(statuses(run(64)).values()) == {"ok"}
        idle = run(0)
        assert set(statuses(idle).values()) == {"failed"}
        assert "'v' is unchanged" in idle.err

    def test_a_shader_with_no_output_has_a_time_and_no_rate(self, tmp_path):
        file = workload(tmp_path, shader("", ""), {}, top={"cost": {"flops": 1e9}})
        for row in measure(file).rows:
            assert row["idle"] and row["real_time"] > 0 and "gflops" not in row
        assert "Verdict" not in compare(file, "--quick").out


class TestChecks:
    def test_zeros_from_an_input_left_at_zero_are_unchecked(self, tmp_path):
        source = shader(buffers(x="float", y="float"), "y[i] = sqrt(x[i]);")
        run = measure(workload(tmp_path, source, {"x": {"count": 64}, "y": {"count": 64}}))
        assert [row["unchecked"] for row in run.rows] == [["y"]] * 3
        assert "All of 'y' is zero" in run.err

    def test_a_grid_that_covers_little_of_the_costed_output_is_pointed_out(self, tmp_path):
        source = shader(buffers(v="uint"), "v[i] = ~i;")
        for count, warned in [(64, False), (256, True)]:
            top = {"cost": {"bytes": 4 * count}}
            run = measure(workload(tmp_path, source, {"v": {"count": count}}, top=top))
            assert ("Only the first 25% of 'v' was written" in run.err) == warned

    def test_a_port_of_tiny_values_with_the_wrong_sign_is_wrong(self, tmp_path):
        source = shader(buffers(v="vec2"), "v[i] = vec2(1e-9 * float(i + 1u), 1.0);")
        files = {"p.comp": source.replace("1e-9", "-1e-9")}
        run = measure(workload(tmp_path, source, {"v": {"count": 64}}, files, vulkan="p.comp"))
        assert statuses(run) == {"vulkan": "wrong", "opengl": "ok", "opencl": "ok"}
        assert "ULP. For one operation, Vulkan allows" in run.err

    def test_what_nothing_checked_is_named_in_every_format(self, tmp_path):
        source = shader(buffers(seen="uint", unseen="uint"), "seen[i] = 3u; unseen[i] = i;")
        resources = {"seen": {"expect": "e.npy"}, "unseen": {"count": 64, "check": "none"}}
        file = workload(tmp_path, source, resources, {"e.npy": np.full(64, 3, np.uint32)})
        out = tmp_path / "r.json"
        run = compare(file, "--quick", "--api=vulkan", f"--out={out}")
        assert "unchecked: unseen" in run.text and "ok, expect" not in run.text
        assert json.loads(out.read_text())["benchmarks"][0]["unchecked"] == ["unseen"]
        for form in ("table", "md", "html"):
            assert "unchecked: unseen" in compare("report", out, f"--format={form}").out
        [line] = csv.DictReader(compare("report", out, "--format=csv").out.splitlines())
        assert line["unchecked"] == "unseen"

    @pytest.mark.parametrize(
        ("value", "check", "words"),
        [
            ("sqrt(v[i] - 1.0)", "exact", "All of 'v' is NaN"),
            ("1e-9", {"abs": 1e-5}, "Zeros would pass"),
        ],
    )
    def test_a_check_that_cannot_fail_is_none(self, tmp_path, value, check, words):
        source = shader(buffers(v="float"), f"v[i] = {value};")
        run = measure(workload(tmp_path, source, {"v": {"count": 64, "check": check}}))
        assert [(r["checked_against"], r["unchecked"]) for r in run.rows] == [
            ("nothing", ["v"])
        ] * 3
        assert words in run.err

    def test_the_tuner_keeps_nothing_that_it_could_not_compare(self, tmp_path):
        body = "uint t = 0u; for (uint k = 0u; k < min(RUN, 2); ++k) t += x[i * RUN + k]; y[i] = t;"
        resources = {"x": {"count": 2**19, "init": "random"}, "y": {"count": "2^19 / RUN"}}
        source = shader(buffers(x="uint", y="uint"), body)
        file = workload(
            tmp_path, source, resources, top={"tune": {"RUN": [2, 256]}}, threads="2^19 / RUN"
        )
        rows = compare(
            file, "--retune", "--benchmark_repetitions=1", "--benchmark_format=json"
        ).rows
        assert [row["tuned"] for row in rows] == [{"RUN": 2}] * 3


class TestBlame:
    def test_mesas_two_apis_do_not_outvote_the_right_answer(self, capped_loops, tmp_path):
        body = "uint x = i; for (uint k = 0u; k < turns; ++k) x = x * x + 3u + k; v[i] = x;"
        source = shader(buffers(v="uint") + "uniform uint turns;", body)
        run = measure(
            workload(tmp_path, source, {"v": {"count": 64}}, uniforms={"turns": 70000}),
            "--device=cpu",
        )
        assert statuses(run) == {"vulkan": "wrong", "opengl": "wrong", "opencl": "ok"}
        assert "on vulkan, opengl: This driver silently ends" in run.err and "65,535" in run.err

    def test_a_stored_nan_is_zero_on_opencl_and_blames_no_driver(self, tmp_path):
        declared = "layout(rg8_snorm) writeonly uniform image1D im; uniform vec2 way;"
        source = shader(declared, "imageStore(im, int(i), vec4(normalize(way).x, 1, 0, 0));")
        file = workload(
            tmp_path, source, {}, top={"images": {"im": {"size": 64}}}, uniforms={"way": [0, 0]}
        )
        run = measure(file, f"--dump={tmp_path}")
        assert np.load(tmp_path / "w/opencl/im.npy").tolist() == [[0, 127]] * 64
        for row in run.rows:
            assert row["status"] == "ok" or (row["disputed"] and "store a NaN" in run.err)

    def test_appended_reals_agree_in_any_order(self, tmp_path):
        body = "kept[atomicAdd(count[0], 1u)] = vec2(exp(seed[i].x) / 7.0, seed[i].y * 50.0);"
        resources = {
            "seed": {"count": 2**15, "init": "random"},
            "kept": {"count": 2**15, "check": "unordered"},
            "count": {"count": 1, "reset": True},
        }
        source = shader(buffers(seed="vec2", kept="vec2", count="uint"), body)
        assert measure(workload(tmp_path, source, resources, threads=2**15)).status == 0

    def test_a_hint_needs_evidence(self, tmp_path):
        def warnings(body):
            source = shader(buffers(count="uint", v="float"), body)
            resources = {"count": {"count": 1}, "v": {"expect": "e.npy"}}
            files = {"e.npy": np.arange(64, dtype=np.float32) + 0.5}
            return measure(workload(tmp_path, source, resources, files), "--api=opencl").err

        for words in ("order", "loops", "rounding", "race", "NaN"):
            assert words not in warnings("atomicAdd(count[0], 1u); v[i] = -9.0;")
        assert "rounding" in warnings("v[i] = (float(i) + 0.5) * 1.001;")


class TestMeaning:
    @pytest.mark.parametrize(
        ("value", "options", "wanted"),
        [(4.0, [], 0.25), (4, [], 0), (4.0, ["--set", "k=2"], 0.5), (4, ["--set", "k=2.0"], 0.5)],
    )
    def test_a_define_has_its_parameters_type(self, tmp_path, value, options, wanted):
        source = shader(buffers(v="float"), "v[i] = 1 / K + 8 * (1 / WHOLE);")
        top = {"params": {"k": value, "twice": "2 * k"}}
        defines = {"K": "twice / 2", "WHOLE": "floor(twice)"}
        file = workload(tmp_path, source, {"v": {"count": 64}}, top=top, defines=defines)
        assert [set(v) for v in dumped(tmp_path, file, "v", *options)] == [{wanted}] * 3

    def test_a_uniform_blocks_file_may_have_its_padding(self, tmp_path):
        block = "layout(std140, binding = 3) uniform Look { vec4 tint; float gain; };"
        source = shader(buffers(v="float") + block, "v[i] = tint.z * gain;")
        files = {"look.bin": np.array([0, 0, 0.5, 0, 3, 9, 9, 9], np.float32).tobytes()}
        file = workload(tmp_path, source, {"v": {"count": 64}, "Look": {"init": "look.bin"}}, files)
        assert [set(v) for v in dumped(tmp_path, file, "v")] == [{1.5}] * 3

    def test_a_shared_array_that_starts_as_a_table_can_change(self, tmp_path):
        body = """if (i % 32u == 0u) s = uint[2](5u, 50u);
        barrier(); atomicAdd(s[i & 1u], 1u); barrier(); v[i] = s[i & 1u];"""
        source = shader(buffers(v="uint") + "shared uint s[2];", body)
        found = dumped(tmp_path, workload(tmp_path, source, {"v": {"count": 64}}), "v")
        assert [list(v[:2]) for v in found] == [[21, 66]] * 3

    @pytest.mark.parametrize(
        "dress",
        [
            lambda text: text.replace("\n", "\r"),
            lambda text: f"#[vertex]\nnot GLSL\n#[compute]\n{text}\n#[fragment]\nnor this",
        ],
    )
    def test_a_source_runs_as_its_host_keeps_it(self, tmp_path, dress):
        header = "#ifdef __cplusplus\n#pragma once\n#endif\n#define SEVEN 7u\n"
        source = shader('#include "both.h"\n// A note.\n' + buffers(v="uint"), "v[i] = SEVEN;")
        file = workload(tmp_path, dress(source), {"v": {"count": 64}}, {"both.h": header})
        assert [set(v) for v in dumped(tmp_path, file, "v")] == [{7}] * 3


class TestGuesses:
    def test_every_thread_works(self, tmp_path):
        source = shader(
            buffers(v="uint") + "uniform uint uSparks;", "if (i >= uSparks) return; v[i] = 1u;"
        )
        for v in dumped(tmp_path, write(tmp_path, {"s.comp": source}), "B0"):
            assert len(v) >= 2**16 and v.all()

    def test_a_real_height_is_no_size_on_a_line_of_threads(self, tmp_path):
        source = shader(buffers(v="float") + "uniform float wave_height;", "v[i] *= wave_height;")
        assert "wave_height = 0.5" in compare("init", write(tmp_path, {"s.comp": source})).out

    def test_heavy_work_stays_small(self, tmp_path):
        body = "uint x = i; for (int k = 0; k < 60000; ++k) x = x * x + uint(k); v[i] = x;"
        file = write(tmp_path, {"s.comp": shader(buffers(v="uint"), body)})
        run = compare(file, "--quick", "--device=cpu", "--timeout=30")
        assert run.status == 0 and "n was cut to" in run.text

    def test_a_timeout_points_at_the_guesses(self, tmp_path):
        source = shader(buffers(v="uint"), "while (atomicAdd(v[i], 2u) != 1u) {}")
        run = measure(
            write(tmp_path, {"s.comp": source}), "--device=cpu", "--api=opencl", "--timeout=4"
        )
        assert "--timeout" in run.rows[0]["reason"] and "were guessed" in run.rows[0]["reason"]


def test_an_unusable_cache_folder_is_named_and_done_without(tmp_path):
    cache = write(tmp_path, {"cache": "a file where the folder should be"})
    file = workload(tmp_path, shader(buffers(v="uint"), "v[i] = i;"), {"v": {"count": 64}})
    run = measure(file, env={"XDG_CACHE_HOME": str(cache)})
    assert set(statuses(run).values()) == {"ok"} and len(run.rows) == 3
    assert f"the cache folder {cache} cannot be used" in run.err


def test_validation_can_be_switched_off(tmp_path):
    file = workload(tmp_path, shader(buffers(v="uint"), "v[i] = i;"), {"v": {"count": 64}})
    for value, status in (("0", "ok"), ("1", "unsupported")):
        env = {"COMPARE_VALIDATE": value, "VK_LAYER_PATH": str(tmp_path)}
        assert measure(file, "--api=vulkan", env=env).rows[0]["status"] == status

"""What a number must have been through, on devices whose true times are known."""

import os
import shutil
import subprocess

import pytest
from fakes import FAKE, SHADER, fake, fake_rows, workload
from pytest import approx
from tool import linux_only, write

RATES = {"real_time", "samples", "gflops", "gbps", "percent_of_peak"}


@pytest.mark.parametrize("timer", ["", "period", "narrow"])
def test_time_and_rates_hold_for_any_period_and_wrap_around(tmp_path, timer):
    row = fake_rows(workload(tmp_path), red=timer)[1]["red"]
    assert (row["timer"], row["real_time"]) == ("device", approx(1e6))
    assert (row["gflops"], row["gbps"]) == (approx(1000), approx(1675))
    assert (row["bound"], row["percent_of_peak"]) == ("memory", approx(50))
    assert row["wall_time"] > row["real_time"]


@pytest.mark.parametrize("timer", ["stuck", "fast-clock", "sly"])
def test_a_false_timer_gives_way_to_the_host_and_is_not_compared(tmp_path, timer):
    file = workload(tmp_path, group=13)
    row = fake_rows(file, red=timer)[1]["red"]
    assert (row["timer"], row["real_time"]) == ("host", approx(1e6, rel=0.01))
    assert any("timer" in warning for warning in row["warnings"])
    assert "red not compared" in fake(file, red=timer).text


def test_the_verdict_names_only_real_differences(tmp_path):
    assert "no difference beyond noise" in fake(workload(tmp_path)).text
    assert "1.250x +- 0.001 faster than blue" in fake(workload(tmp_path), blue="slow").text


def test_the_majority_names_a_wrong_api_which_gets_no_rate(tmp_path):
    run, rows = fake_rows(workload(tmp_path), green="wrong")
    assert run.status == 1
    assert [rows[api]["status"] for api in ("red", "green", "blue")] == ["ok", "wrong", "ok"]
    assert "1 of 1024 elements" in rows["green"]["reason"]
    assert "data[1]: red 7, green 6, blue 7" in rows["green"]["reason"]
    assert not RATES & set(rows["green"])


def test_the_interpreter_breaks_a_tie_between_two_apis(tmp_path):
    _, rows = fake_rows(workload(tmp_path), "--api=red,green", green="wrong")
    assert (rows["red"]["status"], rows["red"]["checked_against"]) == ("ok", "interpreter")
    assert rows["green"]["status"] == "wrong" and "disputed" not in rows["green"]


def test_two_apis_that_both_differ_from_the_interpreter_name_no_culprit(tmp_path):
    file = workload(tmp_path)
    (tmp_path / "s.comp").write_text(SHADER.replace("7u", "9u"))
    _, rows = fake_rows(file, "--api=red,green", green="wrong")
    assert [row["disputed"] for row in rows.values()] == [True, True]
    assert "no majority" in rows["red"]["reason"]


def test_apis_that_share_a_compiler_have_one_vote(tmp_path):
    _, rows = fake_rows(workload(tmp_path), red="mesa-wrong", green="mesa-wrong")
    assert [rows[api]["status"] for api in ("red", "green", "blue")] == ["wrong", "wrong", "ok"]
    _, rows = fake_rows(workload(tmp_path), red="mesa-wrong", green="mesa")
    assert [rows[api]["status"] for api in ("red", "green", "blue")] == ["wrong", "ok", "ok"]
    assert "disputed" not in rows["red"]


def test_noise_is_not_called_level_and_earns_more_samples(tmp_path):
    options = [workload(tmp_path), "--api=red,green", "--benchmark_min_time=1x"]
    text = fake(*options, green="jittery").text
    assert "too noisy to tell" in text and "level" not in text
    assert len(fake_rows(*options, green="jittery")[1]["red"]["samples"]) > 15
    assert len(fake_rows(*options)[1]["red"]["samples"]) == 15


def test_an_interval_has_its_true_coverage(tmp_path):
    assert (
        "5 samples. The spread is half of a 93.75% confidence"
        in fake(workload(tmp_path), "--quick").text
    )


def test_rows_are_named_for_what_differs(tmp_path):
    lines = fake(workload(tmp_path), "--api=red", "--barriers=minimal,all").out.splitlines()
    assert [line.split()[:2] for line in lines if " ms " in line] == [
        ["red", "minimal"],
        ["red", "all"],
    ]


def test_one_api_alone_is_checked_against_the_interpreter(tmp_path):
    row = fake_rows(workload(tmp_path), "--api=red")[1]["red"]
    assert (row["status"], row["checked_against"]) == ("ok", "interpreter")
    assert fake_rows(workload(tmp_path), "--api=red", red="wrong")[1]["red"]["status"] == "wrong"


def test_an_api_that_was_named_and_is_missing_exits_1_after_the_others_have_run(tmp_path):
    run, rows = fake_rows(workload(tmp_path), "--api=red,green", green="absent")
    assert run.status == 1 and "--api asks for green" in run.err
    assert rows["red"]["status"] == "ok"
    assert fake(workload(tmp_path), green="absent").status == 0


def test_no_built_in_reference_accepts_a_device_that_computes_nothing():
    run = fake("--quick", "--api=red", "--filter=-pinned", "--benchmark_format=json")
    assert run.status == 1
    assert len({row["workload"] for row in run.rows}) >= 20
    for row in run.rows:
        assert row["status"] == "wrong" or "glslang lacks GL_EXT_bfloat16" in row["reason"], row
        assert not RATES & set(row)


def test_a_long_iteration_is_sliced_for_the_watchdog(tmp_path):
    row = fake_rows(workload(tmp_path, repeat=3000), "--quick")[1]["red"]
    assert (row["timer"], row["real_time"]) == ("device", approx(3e9))


def test_an_unknown_peak_stays_unknown(tmp_path):
    row = fake_rows(workload(tmp_path), device="gpu1")[1]["red"]
    assert row["gflops"] == approx(1000)
    assert not {"peak_gflops", "peak_gbps", "percent_of_peak"} & set(row)


def test_a_rate_over_the_users_peak_is_flagged_and_not_clamped(tmp_path):
    peaks = write(tmp_path, {"peaks.toml": {"card": [{"match": "Unheard", "memory_gbps": 837.5}]}})
    file = workload(tmp_path, cost={"bytes": 1.675e9, "working_set": 1e9})
    row = fake_rows(file, f"--peaks={peaks}", device="gpu1")[1]["red"]
    assert row["percent_of_peak"] == approx(200)
    assert any("200.0%" in warning for warning in row["warnings"])


def test_a_working_set_in_cache_is_not_held_against_memory(tmp_path):
    row = fake_rows(workload(tmp_path, cost={"bytes": 1e9}))[1]["red"]
    assert row["memory"] == "cache"
    assert not {"peak_gbps", "percent_of_peak"} & set(row)


def test_every_gpu_runs_with_device_all(tmp_path):
    rows = fake(workload(tmp_path), "--benchmark_format=json", device="all").rows
    assert [row["device"] for row in rows] == ["gpu0"] * 3 + ["gpu1"] * 3


SETS_THE_LOW_BYTE = """#version 430
layout(local_size_x = GROUP) in;
layout(std430, binding = 0) buffer Data { float data[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  data[i] = uintBitsToFloat(floatBitsToUint(data[i]) & ~255u | 7u);
}
"""


@linux_only("Wine does not let a test move the cache")
class TestTuner:
    @pytest.fixture(autouse=True)
    def tunable(self, tmp_path, monkeypatch):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        self.cache = tmp_path / "cache"
        self.file = workload(tmp_path, tune={"GROUP": [64, 2048, 32, 16]}, tune_seconds=60)

    def group(self, *options, **keys):
        return fake_rows(self.file, "--api=red", *options, **keys)[1]["red"]["params"]["GROUP"]

    def entry(self):
        (entry,) = self.cache.glob("**/*.toml")
        return entry

    def test_it_finds_the_fastest_unless_told_not_to(self):
        assert self.group() == 32
        assert self.group("--no-tune") == self.group("--quick") == 64
        assert self.group("--set", "GROUP=16") == 16

    def test_the_cache_is_used_for_one_driver_until_a_retune(self):
        self.group()
        self.entry().write_text("GROUP = 16")
        assert self.group() == 16
        assert self.group(driver="2.0") == 32
        assert self.group("--retune") == 32

    @pytest.mark.parametrize("damage", [b"\xff\x00[", b"", b"GROUP = 7"])
    def test_a_corrupt_cache_does_no_harm(self, damage):
        self.group()
        self.entry().write_bytes(damage)
        assert self.group() == 32

    def test_an_api_is_not_blamed_for_a_last_bit_if_it_was_tuned_differently(self):
        data = {"count": "n", "init": "random", "check": {"rel": 0, "abs": 0}}
        file = workload(self.file.parent, tune={"GROUP": [32, 16]}, buffers={"data": data})
        file.with_name("s.comp").write_text(SETS_THE_LOW_BYTE)
        rows = fake_rows(file, green="wrong")[1]
        assert rows["red"]["status"] == "ok" and "disputed" not in rows["green"]
        (entry,) = (each for each in self.cache.glob("**/*.toml") if "green" in each.read_text())
        entry.write_text("GROUP = 16")
        green = fake_rows(file, green="wrong")[1]["green"]
        assert green["disputed"] and "tuned differently" in green["reason"]

    def test_a_cache_that_cannot_be_written_earns_a_warning(self):
        self.cache.write_text("a file where the folder should be")
        row = fake_rows(self.file)[1]["red"]
        assert row["params"]["GROUP"] == 32
        assert any("not cached" in warning for warning in row["warnings"])

    def test_runs_at_once_do_no_harm(self):
        command = [FAKE, self.file, "--api=red", "--device=gpu0"]
        runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(4)]
        assert [run.wait() for run in runs] == [0] * 4
        assert "GROUP = 32" in self.entry().read_text()


class TestTerminal:
    def shown(self, tmp_path, **env):
        command = f"{FAKE} {workload(tmp_path).name} --device=gpu0"
        return subprocess.check_output(
            [shutil.which("script"), "-qec", command, os.devnull],
            cwd=tmp_path,
            env=os.environ | {"TERM": "xterm", "NO_COLOR": ""} | env,
            stdin=subprocess.DEVNULL,
            text=True,
        )

    def test_it_gets_progress_and_colour(self, tmp_path):
        shown = self.shown(tmp_path)
        assert "verifying plain/red/gpu0" in shown
        assert "\033[1m" in shown

    def test_no_color_is_respected(self, tmp_path):
        assert "\033[1m" not in self.shown(tmp_path, NO_COLOR="1")

    def test_a_pipe_gets_plain_text_in_100_columns(self, tmp_path):
        run = fake(workload(tmp_path), "--barriers=minimal,all", green="wrong")
        assert "\033" not in run.out + run.err
        assert max(map(len, run.out.splitlines())) <= 100

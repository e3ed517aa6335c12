import json
import os
import re
import signal

import jsonschema
import pytest
from fakes import FAKE, SHADER, fake, fake_rows, faults, workload
from running import running
from tool import CRASH, ROOT, compare, linux_only, rows_of


def tunable(folder, groups, **others):
    file = workload(folder, tune={"GROUP": groups, **others})
    guard = "\n#if GROUP == 7\n#error seven is too few\n#endif\n"
    file.with_name("s.comp").write_text(SHADER.replace("\n", guard, 1))
    return file


def by_group(row):
    return {candidate["values"]["GROUP"]: candidate for candidate in row["tuning"]}


def dropped(row):
    return [warning for warning in row["warnings"] if "tuner dropped" in warning]


def test_every_candidate_has_a_time_and_a_ratio_or_a_reason(tmp_path):
    out = tmp_path / "r.json"
    run = fake("tune", tunable(tmp_path, [64, 7, 32, 4096]), "--api=red", f"--out={out}")
    assert run.status == 0, run
    results = json.loads(out.read_text())
    jsonschema.validate(results, json.loads((ROOT / "docs/results.schema.json").read_text()))
    tried = by_group(results["benchmarks"][0])
    assert [(tried[g]["time"], tried[g]["ratio"]) for g in (32, 64)] == [(0.5e6, 1), (1e6, 2)]
    assert "seven is too few" in tried[7]["rejection"] and "too large" in tried[4096]["rejection"]
    for text in (run.text, compare("report", out).text):
        assert "32 500.0 us 1.000x 64 1.000 ms 2.000x default" in text
        assert "seven is too few" in text


def test_the_winner_can_be_pasted_and_later_runs_use_it(tmp_path):
    file = tunable(tmp_path, [64, 32], OTHER=[1.0, 2.0])
    out = fake("tune", file, "--api=red").out
    option, table = re.search(r"^ +(--set.*?)\n +(\[tune\].*)", out, re.M | re.S).groups()
    assert "OTHER = 1.0" in table
    assert fake_rows(file, "--api=red")[1]["red"]["tuned"]["GROUP"] == 32
    assert fake_rows(file, "--no-tune", *option.split())[1]["red"]["real_time"] == 0.5e6
    file.write_text(re.sub("tune = .*", "", file.read_text()) + table)
    assert fake_rows(file, "--no-tune")[1]["red"]["real_time"] == 0.5e6


def test_an_exhaustive_search_tries_every_combination_once(tmp_path):
    file = tunable(tmp_path, [64, 32, 16], OTHER=[1, 2, 3])
    some, every = (
        fake_rows("tune", file, *more)[1]["red"]["tuning"] for more in ([], ["--exhaustive"])
    )
    assert len(some) < len(every) == len({str(each["values"]) for each in every}) == 9


def test_a_spent_budget_is_said_and_leaves_the_default(tmp_path):
    run, rows = fake_rows("tune", tunable(tmp_path, [64, 32]), "--budget=1e-9")
    assert run.status == 0 and list(by_group(rows["red"])) == [64]
    assert "budget was spent" in rows["red"]["warnings"][0]


def test_a_search_that_is_cut_short_leaves_an_earlier_winner(tmp_path):
    file = tunable(tmp_path, [64, 16, 32])
    fake("tune", file), fake("tune", file, "--budget=1e-9")
    assert fake_rows(file)[1]["red"]["tuned"] == {"GROUP": 32}


@pytest.mark.parametrize("name", ["plain.toml", "s.comp"])
def test_the_results_never_replace_a_source(tmp_path, name):
    file = tunable(tmp_path, [64, 32])
    before = (tmp_path / name).read_text()
    for command in (["tune"], ["ab", file], ["port"], []):
        run = fake(*command, file, f"--out={tmp_path / name}")
        assert run.status == 2 and "would replace" in run.err
    assert (tmp_path / name).read_text() == before


@pytest.mark.parametrize(
    ("fault", "reason"), [("killed", CRASH), ("lost", "was lost"), ("hangs", "was stopped")]
)
def test_a_candidate_that_takes_the_worker_down_costs_only_itself(tmp_path, fault, reason):
    run, rows = fake_rows("tune", tunable(tmp_path, [64, 13, 32]), "--timeout=2", green=fault)
    assert run.status == 0 and reason in by_group(rows["green"])[13]["rejection"]
    assert [(row["tuned"], len(row["tuning"])) for row in rows.values()] == [({"GROUP": 32}, 3)] * 3


@pytest.mark.parametrize(
    ("fault", "reason"), [("killed", CRASH), ("lost", "was lost"), ("hangs", "was stopped")]
)
def test_an_ordinary_run_drops_such_a_candidate_with_a_warning(tmp_path, fault, reason):
    run, rows = fake_rows(tunable(tmp_path, [64, 13, 32]), "--retune", "--timeout=2", green=fault)
    assert run.status == 0 and [row["tuned"] for row in rows.values()] == [{"GROUP": 32}] * 3
    [warning] = dropped(rows["green"])
    assert "dropped GROUP=13" in warning and reason in warning and "tuning" not in rows["green"]


def test_an_ordinary_run_fails_where_the_default_takes_the_worker_down(tmp_path):
    run, rows = fake_rows(tunable(tmp_path, [13, 32]), green="killed")
    assert run.status == 1 and CRASH in rows["green"]["reason"]


def test_an_ordinary_run_gives_up_the_search_after_three_such_candidates(tmp_path):
    file = tunable(tmp_path, [64, 101, 102, 103, 104, 32])
    fatal = "layout(local_size_x = GROUP > 100 ? 13 : GROUP)"
    file.with_name("s.comp").write_text(SHADER.replace("layout(local_size_x = GROUP)", fatal))
    for _ in range(2):
        row = fake_rows(file, "--api=red", red="killed")[1]["red"]
        assert (row["status"], row["params"]["GROUP"], len(dropped(row))) == ("ok", 64, 3)
        assert "It is not tuned" in row["warnings"][0]


@linux_only("Windows has no SIGTERM")
def test_progress_is_shown_and_an_interrupt_keeps_what_was_tried(tmp_path):
    arguments = ["tune", tunable(tmp_path, [64, 32, 13]), "--api=red", "--device=gpu0"]
    terminal = ["--quiet", "--return", "--flush", "--command"]
    command = " ".join(map(str, [FAKE, *arguments, "--out=r.json", "& echo $! >pid; wait"]))
    env = faults(red="hangs") | {"TERM": "xterm"}
    with running(tmp_path, *terminal, command, "/dev/null", program="script", env=env) as run:
        run.until("candidate 3: GROUP=13")
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGTERM)
        assert run.process.wait(60) == 0
    assert "--set GROUP=32" in run.log.read_text()
    [row] = rows_of(json.loads((tmp_path / "r.json").read_text()))
    assert (row["status"], row["tuned"], list(by_group(row))) == ("failed", {"GROUP": 32}, [64, 32])


def test_there_must_be_something_to_tune(tmp_path):
    for arguments, message in [
        ([workload(tmp_path / "a")], "[tune] GROUP ="),
        ([tunable(tmp_path, [64, 32]), "--set", "GROUP=32"], "--set fixes all"),
    ]:
        run = fake("tune", *arguments)
        assert run.status == 2 and message in run.err

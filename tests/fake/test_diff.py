import json

from fakes import fake, workload
from tool import ROOT, compare


def diff(tmp_path, *flags, old=(), new=(), **faults):
    fake(workload(tmp_path, tune={"GROUP": [64, 32]}), f"--out={tmp_path}/old.json", *old)
    fake(tmp_path / "plain.toml", f"--out={tmp_path}/new.json", *new, **faults)
    return compare("diff", tmp_path / "old.json", tmp_path / "new.json", *flags)


def test_the_same_thing_twice_passes(tmp_path):
    run = diff(tmp_path, "--fail-above=0")
    assert run.status == 0
    assert "3 cases paired; 0 stopped" in run.text


def test_a_slowdown_fails_only_above_the_threshold(tmp_path):
    assert diff(tmp_path, "--fail-above=20", red="slow").status == 1
    assert diff(tmp_path, "--fail-above=30", red="slow").status == 0
    run = diff(tmp_path, red="slow", driver="2.0")
    assert run.status == 0
    assert "+25.0%" in run.text and "changed from 1.0 to 2.0" in run.text


def test_a_case_that_stopped_being_ok_fails(tmp_path):
    run = diff(tmp_path, "--fail-above=99", red="wrong")
    assert run.status == 1
    assert "BROKEN" in run.text


def test_what_cannot_be_judged_does_not_pass(tmp_path):
    few = diff(tmp_path, "--fail-above=5", new=["--benchmark_repetitions=3"], red="slow")
    assert few.status == 1 and "too few samples" in few.text
    other_timer = diff(tmp_path, "--fail-above=5", red="stuck")
    assert other_timer.status == 1 and "timers differ" in other_timer.text
    assert diff(tmp_path, red="stuck").status == 0


def test_a_default_pairs_with_an_equal_request(tmp_path):
    run = diff(tmp_path, "--fail-above=5", new=["--set", "n=1024", "--barriers=minimal"])
    assert run.status == 0 and "3 cases paired" in run.text


def test_cases_pair_across_tunings(tmp_path):
    run = diff(tmp_path, "--fail-above=5", new=["--no-tune"])
    assert run.status == 1
    assert "3 cases paired" in run.text and "GROUP=32" in run.text


def test_other_requested_parameters_do_not_pair(tmp_path):
    run = diff(tmp_path, old=["--set", "n=64"], new=["--set", "n=128"])
    assert run.status == 1
    assert "no case in common" in run.err


def edited(tmp_path, edit):
    """Compares a run with a copy of it that `edit` has changed."""
    fake(workload(tmp_path), f"--out={tmp_path}/old.json")
    results = json.loads((tmp_path / "old.json").read_text())
    edit(results)
    (tmp_path / "edited.json").write_text(json.dumps(results))
    return compare("diff", tmp_path / "old.json", tmp_path / "edited.json", "--fail-above=5")


def test_noise_fails_a_case_only_if_its_median_is_over_the_limit(tmp_path):
    def spread_about(median):
        samples = [1e6 * median * (1 + 0.05 * k) for k in range(-7, 8)]
        return edited(tmp_path, lambda results: results["benchmarks"][0].update(samples=samples))

    assert spread_about(1.04).status == 0
    over = spread_about(1.07)
    assert over.status == 1 and "too noisy" in over.text


def test_every_published_file_passes_against_itself():
    for file in (ROOT / "results").glob("*.json"):
        assert compare("diff", file, file, "--fail-above=0").status == 0


def test_a_case_that_has_vanished_fails(tmp_path):
    run = edited(tmp_path, lambda results: results["benchmarks"].pop())
    assert run.status == 1 and "1 case of the old run vanished" in run.text


def test_a_case_that_has_lost_its_check_fails(tmp_path):
    run = edited(tmp_path, lambda results: results["benchmarks"][0].update(unchecked=["data"]))
    assert run.status == 1 and "NO LONGER CHECKED" in run.text


def test_an_interrupted_run_fails(tmp_path):
    run = edited(tmp_path, lambda results: results["context"].update(interrupted=True))
    assert run.status == 1 and "interrupted" in run.text

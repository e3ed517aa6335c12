from fakes import fake, workload
from tool import compare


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
    few = diff(tmp_path, "--fail-above=5", new=["--benchmark_repetitions=3"])
    assert few.status == 1 and "too few samples" in few.text
    other_timer = diff(tmp_path, "--fail-above=5", red="stuck")
    assert other_timer.status == 1 and "timers differ" in other_timer.text
    noisy = diff(tmp_path, "--fail-above=1", new=["--benchmark_min_time=1x"], red="jittery")
    assert noisy.status == 1 and "too noisy" in noisy.text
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

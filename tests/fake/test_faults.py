"""Nothing that was measured is lost."""

import json
import os
import resource
import signal
import subprocess
import time

import jsonschema
import pytest
from fakes import FAKE, fake, faults, workload
from tool import CRASH, ROOT, UNDER_WINE, linux_only, rows_of

SCHEMA = json.loads((ROOT / "docs/results.schema.json").read_text())


def statuses(file):
    results = json.loads(file.read_text())
    jsonschema.validate(results, SCHEMA)
    return {(row["workload"], row["api"]): row for row in rows_of(results)}


def start(tmp_path, *options, **by_api):
    """Three workloads, of which the second sets off the fault, in a process group of their own."""
    files = [workload(tmp_path, *keys) for keys in (["first"], ["unlucky", 13], ["last"])]
    return subprocess.Popen(
        [FAKE, *files, "--device=gpu0", f"--out={tmp_path}/out.json", *options],
        env=os.environ | faults(**by_api),
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def assert_nothing_is_left(process):
    """Wine's processes are not the program's children, so their zombies may linger a moment."""
    deadline = time.monotonic() + (20 if UNDER_WINE else 0)
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
        while time.monotonic() < deadline:
            time.sleep(0.05)
            os.killpg(process.pid, 0)


@pytest.mark.parametrize(
    ("fault", "reason"), [("killed", CRASH), ("lost", "was lost"), ("hangs", "--timeout")]
)
def test_one_case_fails_and_the_rest_run(tmp_path, fault, reason):
    process = start(tmp_path, "--timeout=5", green=fault)
    process.communicate()
    rows = statuses(tmp_path / "out.json")
    failed = rows.pop(("unlucky", "green"))
    assert (process.returncode, failed["status"]) == (1, "failed")
    assert reason in failed["reason"]
    assert [row["status"] for row in rows.values()] == ["ok"] * 8
    assert_nothing_is_left(process)


def test_a_driver_that_crashes_on_load_fails_alone(tmp_path):
    run = fake(workload(tmp_path), f"--out={tmp_path}/out.json", green="crashes-on-load")
    rows = statuses(tmp_path / "out.json")
    assert run.status == 1
    assert "did not load" in rows["plain", "green"]["reason"]
    assert rows["plain", "red"]["status"] == rows["plain", "blue"]["status"] == "ok"


def test_an_absent_api_is_a_warning_with_its_fix(tmp_path):
    run = fake(workload(tmp_path), green="absent")
    assert run.status == 0
    assert "green is not available: there is no driver; install one" in run.err
    assert fake(workload(tmp_path), "--api=green", green="absent").status == 1


def test_an_api_that_was_not_asked_for_is_not_started(tmp_path):
    assert fake(workload(tmp_path), "--api=red,blue", green="crashes-on-load").status == 0


@pytest.mark.parametrize(
    "number", [signal.SIGINT] if UNDER_WINE else [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
)
def test_an_interrupt_writes_what_is_finished(tmp_path, number):
    process = start(tmp_path, green="hangs")
    assert any("Verdict" in line for line in process.stdout)
    os.killpg(process.pid, number)
    process.communicate()
    assert process.returncode == 128 + number
    assert {name for name, _ in statuses(tmp_path / "out.json")} == {"first"}
    assert_nothing_is_left(process)


def test_a_name_that_promises_another_format_earns_a_warning(tmp_path):
    run = fake(workload(tmp_path), f"--out={tmp_path}/r.xlsx")
    assert "r.xlsx is written as JSON" in run.err
    assert len(statuses(tmp_path / "r.xlsx")) == 3
    assert "is written as" not in fake(workload(tmp_path), f"--out={tmp_path}/r.json").err


def test_a_closed_pipe_does_not_lose_the_file(tmp_path):
    process = start(tmp_path)
    process.stdout.close()
    process.wait()
    assert len(statuses(tmp_path / "out.json")) == 9


@pytest.mark.parametrize("out", ["absent/out.json", "."])
def test_an_unwritable_out_is_refused_before_any_device_work(tmp_path, out):
    run = fake(workload(tmp_path), f"--out={tmp_path / out}", red="crashes-on-load")
    assert (run.status, run.out) == (2, "")
    assert "cannot write" in run.err and "red" not in run.err.replace(str(tmp_path), "")


@linux_only("Windows has no limit on file sizes")
def test_a_full_disk_leaves_the_old_file_whole_and_prints_the_results(tmp_path):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    file = workload(tmp_path)
    fake(file, f"--out={tmp_path}/out.json")
    old = (tmp_path / "out.json").read_text()
    before = set(tmp_path.iterdir())
    run = fake(file, f"--out={tmp_path}/out.json", options={"preexec_fn": no_room})
    assert run.status == 1
    assert "cannot write" in run.err and '"benchmarks"' in run.out
    assert (tmp_path / "out.json").read_text() == old
    assert set(tmp_path.iterdir()) == before


def test_a_buffer_over_the_devices_limit_is_unsupported(tmp_path):
    run = fake(workload(tmp_path), "--set", "n=2^26")
    assert run.status == 1
    assert "over the device's limit of 134217728" in run.text

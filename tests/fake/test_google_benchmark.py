"""Google Benchmark's flags and tools."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from fakes import fake, workload


def test_filter_and_list(tmp_path):
    def names(pattern):
        run = fake(
            workload(tmp_path), "--benchmark_list_tests=true", f"--benchmark_filter={pattern}"
        )
        return run.out.split()

    assert names("gre+n") == ["plain/green/gpu0"]
    assert names("-green") == ["plain/red/gpu0", "plain/blue/gpu0"]


def test_repetitions_give_a_row_each_and_aggregates(tmp_path):
    flags = ["--benchmark_repetitions=3", "--benchmark_min_time=0.05", "--benchmark_format=json"]
    rows = fake(workload(tmp_path), "--api=red", *flags).rows
    assert [row.get("aggregate_name") for row in rows] == [None] * 3 + ["mean", "median", "stddev"]
    assert 45 <= rows[0]["iterations"] <= 55


def test_min_time_takes_a_count_of_iterations(tmp_path):
    rows = fake(workload(tmp_path), "--benchmark_min_time=10x", "--benchmark_format=json").rows
    assert [row["iterations"] for row in rows] == [10] * 3


def test_the_format_of_each_output_is_chosen_apart(tmp_path):
    out = tmp_path / "out.csv"
    flags = [f"--benchmark_out={out}", "--benchmark_out_format=csv", "--benchmark_format=json"]
    assert len(json.loads(fake(workload(tmp_path), *flags).out)["benchmarks"]) == 3
    rows = csv.DictReader(out.read_text().splitlines())
    assert [float(row["real_time"]) for row in rows] == pytest.approx([1e6] * 3)


@pytest.mark.parametrize("flags", [[], ["--benchmark_repetitions=9"]])
def test_compare_py_reads_our_files(tmp_path, flags):
    fake(workload(tmp_path), f"--out={tmp_path}/old.json", *flags)
    fake(workload(tmp_path), f"--out={tmp_path}/new.json", *flags, red="slow", blue="wrong")
    script = next(Path("/usr/share").glob("*benchmark*/**/compare.py"))
    command = [sys.executable, "-B", script, "--no-color", "benchmarks", "old.json", "new.json"]
    shown = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert "+0.2500" in next(line for line in shown.splitlines() if line.startswith("plain/red"))

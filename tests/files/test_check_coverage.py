"""`compare check` runs every setting of a workload, and says when it has skipped anything."""

import json
import resource

import pytest
from checking import workload
from tool import compare


def check(file, *options):
    run = compare("check", file, "--json", *options)
    return run.status, json.loads(run.out)


def test_a_fault_in_the_middle_of_a_sweep_is_found(tmp_path):
    file = workload(tmp_path, "u[k] = 1u;", threads="n", params={"n": [64, 192, 128]})
    status, report = check(file)
    assert status == 1 and "with n=192" in report["findings"][0]["message"]


def test_a_fault_in_one_combination_of_candidates_is_found(tmp_path):
    file = workload(tmp_path, "u[k + A * B] = 1u;", tune={"A": [0, 1], "B": [0, 1]})
    status, report = check(file)
    assert status == 1 and "with A=1 B=1" in report["findings"][0]["message"]
    assert check(file, "--set", "A=0")[0] == 0


def test_of_many_combinations_each_candidate_is_run_and_full_runs_them_all(tmp_path):
    tune = {"A": list(range(9)), "B": list(range(9))}
    status, report = check(workload(tmp_path, "u[k + A * B] = 1u;", tune=tune))
    assert (status, report["complete"]) == (0, False) and "Of 81 combinations" in report["notes"][0]
    assert check(tmp_path / "w.toml", "--full")[0] == 1
    assert check(workload(tmp_path, "u[k + B / 8] = 1u;", tune=tune))[0] == 1
    first = {"opencl": {"A": 2, "B": 3}}
    assert check(workload(tmp_path, "u[k + A * B] = 1u;", tune=tune, tune_first=first))[0] == 1


def test_a_candidate_that_the_shader_rules_out_is_not_a_skip(tmp_path):
    body = "\n#if A == 2\n#error too large\n#endif\nu[k] = A;"
    status, report = check(workload(tmp_path, body, tune={"A": [1, 2]}))
    assert (status, report["complete"]) == (0, True) and "rules out 1" in report["notes"][0]


def test_a_pass_that_never_finished_does_not_exit_0(tmp_path):
    body = "float a = f[k]; for (int i = 0; i < 3000000; ++i) a = sin(a) + cos(a); f[k] = a;"
    status, report = check(workload(tmp_path, body, threads=64))
    assert (status, report["findings"], report["complete"]) == (1, [], False)


def test_running_out_of_memory_is_said_plainly(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    if compare("--version", preexec_fn=limit).status != 0:
        pytest.skip("the sanitizers need more address space than that")
    file = workload(tmp_path, "u[k] = 1u;")
    file.write_text(file.read_text().replace('"count" = 128', '"count" = 400000000'))
    run = compare("check", file, preexec_fn=limit)
    assert run.status == 1 and "ran out of memory" in run.err

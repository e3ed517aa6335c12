"""Conditional barriers and early returns, which PoCL miscompiles unless the translator helps."""

from barrier_nests import barrier_nest
from tool import BRIEF, compare, write

# Each of the last four once hung, crashed or went wrong under some remedy.
SEEDS = [*range(1, 40, 2), 6, 16, 54, 154]


def test_each_nest_agrees_with_the_interpreter(api, tmp_path):
    files = [write(tmp_path, barrier_nest(seed)) for seed in SEEDS]
    run = compare(*files, *BRIEF, f"--api={api}", "--timeout=30", "--benchmark_format=json")
    found = {row["workload"]: (row["status"], row["checked_against"]) for row in run.rows}
    assert found == {file.stem: ("ok", "interpreter") for file in files}

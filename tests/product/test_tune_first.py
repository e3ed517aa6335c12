"""[tune_first] takes the tuner to a combination that no single change leads to."""

import pytest
from tool import BRIEF, compare, write

SHADER = """#version 430
#if A != B
#error A and B change together
#endif
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Data { uint data[]; };
void main() { data[gl_GlobalInvocationID.x] = 3u * gl_GlobalInvocationID.x; }
"""


def workload(folder, **first):
    table = {
        "tune": {"A": [1, 2], "B": [1, 2], "C": [5, 6]},
        "tune_first": first,
        "buffers": {"data": {"count": 1024, "init": "poison"}},
        "pass": [{"shader": "s.comp", "threads": 1024}],
    }
    return write(folder, {"w.toml": table, "s.comp": SHADER})


def timed_candidates(file, *options):
    run = compare("tune", file, *options, *BRIEF, "--benchmark_format=json")
    assert run.status == 0, run
    return {
        row["api"]: [each["values"] for each in row["tuning"] if "time" in each] for row in run.rows
    }


@pytest.mark.usefixtures("all_apis")
def test_it_is_the_second_candidate_on_its_own_api_alone(tmp_path):
    file = workload(tmp_path, vulkan={"A": 2, "B": 2, "C": 6})
    timed = timed_candidates(file, "--api=vulkan,opengl")
    assert timed["vulkan"][:2] == [{"A": 1, "B": 1, "C": 5}, {"A": 2, "B": 2, "C": 6}]
    assert {each["A"] for each in timed["opengl"]} == {1}
    fixed = timed_candidates(file, "--api=vulkan", "--set=C=5")
    assert fixed["vulkan"] == [{"A": 1, "B": 1}, {"A": 2, "B": 2}]


@pytest.mark.parametrize(
    ("first", "said"),
    [
        ({"vulcan": {"A": 2}}, "did you mean 'vulkan'"),
        ({"vulkan": {"D": 2}}, "'D' is not in [tune]"),
        ({"vulkan": {"A": 3}}, "one of its candidates in [tune]"),
        ({"vulkan": 2}, "a table"),
    ],
)
def test_a_bad_entry_is_refused(tmp_path, first, said):
    run = compare("tune", workload(tmp_path, **first))
    assert run.status == 2 and said in run.text and "w.toml:" in run.text, run

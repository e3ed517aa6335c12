"""The conformance cases on two more drivers that execute: SwiftShader and Mesa's rusticl."""

import re
from pathlib import Path

import pytest
from case import run_all
from other_drivers import LAUNCHER, require, require_targets, sample
from test_conformance import CASES, each
from tool import BRIEF, PROGRAM, compare

SWIFTSHADER = Path("/usr/lib/chromium/vk_swiftshader_icd.json")
ON_RUSTICL = {"RUSTICL_ENABLE": "llvmpipe", "RUSTICL_FEATURES": "fp64"}
FOR_SWIFTSHADER = sample(CASES, 40)
# rusticl takes minutes to compile this one's 800 dependent steps.
FOR_RUSTICL = sample([case for case in CASES if case.name != "long"], 12)
SWIFTSHADER_LACKS = "capability Float64|capability Int64|minimum or maximum|textures of rgb32f"
# These are right on Mesa's and NVIDIA's Vulkan, under the validation layers. SwiftShader's compute
# shaders read zeros from compressed textures, and nothing from across a cube's edge.
WRONG_ON_SWIFTSHADER = (
    "^a_cube_is_filtered|^a_cubes_corners|^an_array_of_cubes|^shadow_cubes|s3tc|rgtc|bc[67]"
)
# A copy from one of its images to the middle of a buffer does not arrive there.
WRONG_ON_RUSTICL = "^images_are_cleared_and_copied_by_part"


def check(case, row, folder, known_faults):
    try:
        case.check(row, folder / "dump")
    except AssertionError:
        if not re.search(known_faults, case.name):
            raise
        assert row["status"] == "wrong" or row["checked_against"] == "nothing"
        pytest.xfail("the driver's outputs are wrong, and the row does not pass them")


@pytest.fixture(scope="module")
def swiftshader(tmp_path_factory):
    require(SWIFTSHADER, "Chromium's SwiftShader is not installed")
    folder = tmp_path_factory.mktemp("swiftshader")
    env = {"VK_DRIVER_FILES": str(SWIFTSHADER), "VK_ICD_FILENAMES": str(SWIFTSHADER)}
    return run_all(FOR_SWIFTSHADER, folder, "--api=vulkan", "--driver=swiftshader", env=env), folder


@pytest.fixture(scope="module")
def rusticl(tmp_path_factory):
    require_targets()
    folder = tmp_path_factory.mktemp("rusticl")
    options = ["--api=opencl", "--driver=rusticl"]
    return run_all(FOR_RUSTICL, folder, *options, env=ON_RUSTICL, launcher=LAUNCHER), folder


@each(FOR_SWIFTSHADER)
def test_swiftshader_gives_the_cpus_outputs(all_apis, swiftshader, case):
    rows, folder = swiftshader
    row = rows[case.name, "vulkan"]
    if row["status"] == "unsupported" and re.search(SWIFTSHADER_LACKS, row["reason"]):
        pytest.skip(row["reason"])
    check(case, row, folder, WRONG_ON_SWIFTSHADER)


@each(FOR_RUSTICL)
def test_rusticl_gives_the_cpus_outputs(all_apis, rusticl, case):
    rows, folder = rusticl
    check(case, rows[case.name, "opencl"], folder, WRONG_ON_RUSTICL)


def test_rusticl_runs_a_blur_and_a_sort_with_subgroups(all_apis):
    require_targets()
    options = ["--api=opencl", "--filter=^(blur|sort)/", "--benchmark_format=json"]
    run = compare(PROGRAM, *BRIEF, *options, program=LAUNCHER, env=ON_RUSTICL)
    assert {row["workload"]: row["status"] for row in run.rows} == {"blur": "ok", "sort": "ok"}, run

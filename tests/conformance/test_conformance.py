"""One suite for every back end, with the validation layers and debug output as failures."""

import json
import os
import shutil
from pathlib import Path

import commands
import generated
import language
import matrices
import pictures
import pytest
import sampled_formats
import sources
import subgroups
import textures
import workloads
from case import run_all
from other_drivers import require
from tool import UNDER_WINE, compare, linux_only, measure, write

MODULES = [language, pictures, textures, sampled_formats, commands, sources, workloads, generated]
MODULES += [subgroups, matrices]
CASES = [case for module in MODULES for case in module.CASES]
VALIDATE = {"COMPARE_VALIDATE": os.environ.get("COMPARE_VALIDATE", "1")}


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.name)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    return run_all(CASES, folder, env=VALIDATE), folder / "dump"


@each(CASES)
def test_outputs_are_the_cpus(plain, case, api):
    if UNDER_WINE and (case.name, api) == ("long", "opengl"):
        pytest.skip("Mesa's compiler overflows the 1 MiB of stack that Wine gives Linux's drivers")
    rows, dump = plain
    case.check(rows[case.name, api], dump)


# These cases show what the APIs make of something that GLSL, or one of them, leaves undefined.
UNDEFINED = {"stores_outside_an_image_are_dropped": {"out-of-bounds"}}


@each(CASES)
def test_the_checker_computes_the_same_and_finds_only_what_is_there(case, tmp_path):
    run = compare("check", case.write(tmp_path), "--json", f"--dump={tmp_path}/dump")
    assert run.status != 2, run
    kinds = {finding["kind"] for finding in json.loads(run.out)["findings"]}
    assert kinds == UNDEFINED.get(case.name, set()), run
    case.check({"status": "ok", "api": "check", "reason": ""}, tmp_path / "dump")


@pytest.fixture(scope="module")
def other_routes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("routes")
    axes = ["--gl-shader=spirv", "--spirv-opt=performance", "--vk-uniforms=ubo", "--barriers=all"]
    return run_all(language.CASES + workloads.CASES, folder, *axes, env=VALIDATE), folder / "dump"


@each(language.CASES + workloads.CASES)
def test_outputs_hold_on_the_other_value_of_each_axis(other_routes, machine, case, api):
    rows, dump = other_routes
    row = rows[case.name, api]
    known = (machine["devices"][0]["vendor"], api, case.name) == (
        "NVIDIA",
        "opengl",
        "control_flow",
    )
    if known and row["status"] == "wrong" and "in 1 of 10 elements" in row["reason"]:
        assert "found[4]" in row["reason"]
        pytest.xfail("NVIDIA's OpenGL miscompiles an optimised do-while, and the tool says so")
    case.check(row, dump)


def test_translated_kernels_are_clean_under_oclgrind(all_apis, tmp_path):
    require(shutil.which("oclgrind"), "Oclgrind is not installed")
    driver = next(Path("/usr/lib").glob("**/oclgrind/liboclgrind-rt-icd.so"))
    (tmp_path / "oclgrind.icd").write_text(str(driver))
    log = tmp_path / "oclgrind.log"
    env = {"OCL_ICD_VENDORS": str(tmp_path), "OCLGRIND_DATA_RACES": "1", "OCLGRIND_LOG": str(log)}
    cases = [case for case in CASES if case.name != "more_groups_than_the_limit"]
    rows = run_all(cases, tmp_path, "--api=opencl", env=env)
    assert log.read_text()[:3000] == ""
    # So slow a device has its timer tested on less work.
    assert "device" in {row.get("timer") for row in rows.values()}
    for case in cases:
        case.check(rows[case.name, "opencl"], tmp_path / "dump")


@linux_only("the Windows build has no bfloat16")
def test_opengl_refuses_bfloat16_rather_than_take_it_as_fp16(all_apis, tmp_path):
    source = """#version 450
    #extension GL_EXT_bfloat16 : require
    layout(local_size_x = 64) in;
    layout(std430, binding = 0) buffer Data { float data[]; };
    void main() { uint i = gl_GlobalInvocationID.x; data[i] = float(bfloat16_t(data[i])); }
    """
    [row] = measure(write(tmp_path, {"narrow.comp": source}), "--api=opengl").rows
    assert row["status"] == "unsupported" and "capability BFloat16" in row["reason"]

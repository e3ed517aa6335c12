"""The example project, built outside the checkout against an installation."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from tool import PROGRAM, ROOT, compare, measure


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    source = shutil.copytree(ROOT / "examples/library", folder / "source")
    flags = "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wpedantic -Werror"
    subprocess.check_call(["cmake", "--install", PROGRAM.parent, "--prefix", folder / "installed"])
    prefix = (folder / "installed").rename(folder / "moved")
    subprocess.check_call(
        ["cmake", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}", flags, "."], cwd=source
    )
    subprocess.check_call(["ninja"], cwd=source)
    assert str(ROOT) not in (source / "build.ninja").read_text()
    return source


def test_its_inputs_and_its_reference_are_code(project, all_apis, tmp_path):
    run = measure("--set", "n=1000", f"--dump={tmp_path}", program=project / "smooth", cwd="/")
    assert run.status == 0, run
    assert [(row["workload"], row["checked_against"]) for row in run.rows] == [
        ("smooth", "reference")
    ] * 3
    signal = np.load(tmp_path / "smooth/opencl/x.npy")
    assert np.allclose(signal, np.sin(5 * np.arange(1, 1001)), atol=1e-6)


def test_it_has_the_whole_command_line(project, all_apis, tmp_path):
    program, wrong = project / "smooth", tmp_path / "wrong.comp"
    wrong.write_text((project / "smooth.comp").read_text().replace("2.0", "2.001"))
    run = compare("ab", "smooth", wrong, "--quick", "--api=vulkan", program=program)
    assert run.status == 1 and "'y' differs from the CPU reference" in run.text
    run = compare("check", project / "smooth.toml", "--set", "n=300", program=program)
    assert run.status == 0 and "agree with the CPU reference" in run.text
    game = [sys.executable, "-B", ROOT / "tests/capture/programs.py", "frames"]
    assert compare("capture", f"--out={tmp_path}/frame", "--", *game, program=program).status == 0


def build_edited(project, program, *edits):
    """Builds the example with each (old, new) pair of texts replaced."""
    text = (project / "smooth.cpp").read_text()
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    program.with_suffix(".cpp").write_text(text)
    [library] = project.parent.glob("moved/**/libcompute_compare.so")
    compiler = ["c++", "-std=c++20", f'-DFOLDER="{project}"', f"-I{project.parent}/moved/include"]
    linking = [library, f"-Wl,-rpath,{library.parent}", "-o", program]
    subprocess.check_call([*compiler, program.with_suffix(".cpp"), *linking])
    return program


def test_whatever_its_code_throws_fails_the_row(project, all_apis, tmp_path):
    edit = ("Audit& audit) {", "Audit& audit) { throw 1;")
    run = measure("--api=vulkan", program=build_edited(project, tmp_path / "throws", edit))
    assert run.status == 1 and "not a std::exception" in run.rows[0]["reason"]


def test_its_workers_get_the_arguments_that_it_keeps_for_itself(project, all_apis, tmp_path):
    edits = ("argc, argv,", "argc - 1, argv + 1,"), ('FOLDER "/smooth.toml"', "argv[1]")
    program = build_edited(project, tmp_path / "own", *edits)
    run = measure(project / "smooth.toml", "--api=vulkan", program=program)
    assert [(row["status"], row["checked_against"]) for row in run.rows] == [("ok", "reference")]


def test_the_library_shows_one_function_of_ours(project):
    [library] = project.parent.glob("moved/**/libcompute_compare.so")
    symbols = subprocess.check_output(["nm", "-DC", "--defined-only", library], text=True)
    assert [line.split()[2].split("(")[0] for line in symbols.splitlines() if " T " in line] == [
        "cc::run"
    ]

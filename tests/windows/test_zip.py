"""The zip, as a user unpacks and runs it."""

import json
import re
import shlex
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from tool import BRIEF, compare, rows_of, write
from wine import LINUX_PROGRAM, ZIP, variable, windows_path

SHADER = """#version 430
#include "Größe/factor.glsl"
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Data { float data[]; };
void main() { data[gl_GlobalInvocationID.x] = FACTOR * float(gl_GlobalInvocationID.x); }
"""
WINDOWS_OWN = {"kernel32", "msvcrt", "ucrtbase", "user32", "gdi32", "advapi32", "shell32"}
WINDOWS_OWN |= {"shlwapi", "winmm"}


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zip") / "Meine Größe"
    with zipfile.ZipFile(ZIP) as archive:
        archive.extractall(folder)
    return folder / "compute-compare"


@pytest.fixture
def run(unpacked):
    return lambda *words, **more: compare(
        unpacked / "compute-compare.exe", *words, program="wine", **more
    )


def test_it_needs_only_windows_and_has_its_licences(unpacked):
    binaries = [*unpacked.rglob("*.exe"), *unpacked.rglob("*.dll")]
    headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", *binaries], text=True)
    assert len(binaries) == 4
    assert set(re.findall(r"dll name: (.+)\.dll", headers.lower())) <= WINDOWS_OWN
    notices = {path.stem for path in (unpacked / "licences").iterdir()}
    assert {"compute-compare", "glslang", "spirv-tools", "glfw3", "mingw-w64-common"} <= notices


def test_the_quick_suite_gives_the_rows_that_linux_gives(run, tmp_path):
    def outcomes(file):
        rows = rows_of(json.loads(file.read_text()))
        return {row["name"]: (row["status"], row["workload_hash"]) for row in rows}

    windows, linux = tmp_path / "Größe.json", tmp_path / "linux.json"
    done = run(*BRIEF, f"--out={windows_path(windows)}")
    assert done.status == 0, done
    assert compare(*BRIEF, f"--out={linux}", program=LINUX_PROGRAM).status == 0
    assert outcomes(windows) == outcomes(linux)
    assert b"\r" not in windows.read_bytes()
    assert run("report", windows).out == compare("report", windows, program=LINUX_PROGRAM).out


def test_paths_may_have_a_drive_backslashes_spaces_and_any_script(run, tmp_path):
    folder = tmp_path / "Zoë Smith/画像 🙂"
    shader = write(
        folder,
        {"масштаб.comp": SHADER.replace("\n", "\r\n"), "größe/factor.glsl": "#define FACTOR 2.0"},
    )
    out = f"--out={windows_path(folder / 'итог.json')}"
    done = run(
        windows_path(shader), *BRIEF, out, f"--dump={windows_path(folder / 'dump')}", "--anonymous"
    )
    assert done.status == 0, done
    text = (folder / "итог.json").read_text()
    assert [row["status"] for row in rows_of(json.loads(text))] == ["ok"] * 3
    assert "Smith" not in text
    assert len(list(folder.glob("dump/масштаб/*/*.npy"))) == 3


def test_another_spelling_of_an_input_is_not_overwritten(run, tmp_path):
    shader = write(tmp_path, {"scale.comp": SHADER, "Größe/factor.glsl": "#define FACTOR 2.0"})
    done = run("emit", "scale.comp", "--to=opencl", "--out=.\\SCALE.comp", "--force", cwd=tmp_path)
    assert done.status == 2 and "being read" in done.err
    assert shader.read_text() == SHADER


def test_a_dump_does_not_replace_an_input_that_differs_in_case(run, tmp_path):
    data = "d/w/check/Values.NPY"
    workload = {
        "buffers": {"values": {"init": data}},
        "pass": [{"shader": "s.comp", "threads": 64, "bind": {"Data": "values"}}],
    }
    files = {
        "w.toml": workload,
        "s.comp": SHADER,
        "Größe/factor.glsl": "#define FACTOR 2.0",
        "x.npy": np.ones(64, np.float32),
    }
    write(tmp_path, files)
    write(tmp_path, {data: (tmp_path / "x.npy").read_bytes()})
    done = run("check", "w.toml", "--dump=d", cwd=tmp_path)
    assert done.status == 2 and "being read" in done.err, done


def test_a_network_path_is_refused_with_the_remedy(run):
    done = run("--filter=saxpy", r"--out=\\server\share\gpu.json")
    assert done.status == 2 and "net use" in done.err


def test_spirv_on_standard_output_keeps_its_bytes(unpacked, tmp_path):
    words = ["wine", unpacked / "compute-compare.exe", "emit", "saxpy", "--to=spirv"]
    subprocess.run([*words, f"--out={tmp_path}/saxpy.spv"], check=True)
    assert subprocess.check_output(words) == (tmp_path / "saxpy.spv").read_bytes()


def test_a_console_gets_utf8_and_colour(unpacked, tmp_path):
    write(tmp_path, {"Maß.comp": SHADER, "Größe/factor.glsl": "#define FACTOR 2.0"})
    command = shlex.join(["wine", str(unpacked / "compute-compare.exe"), "Maß.comp", *BRIEF])
    shown = compare(
        "-qec", command, "/dev/null", program="script", cwd=tmp_path, stdin=subprocess.DEVNULL
    )
    assert shown.status == 0 and "Maß quick" in shown.out and "\x1b[1m" in shown.out, shown


def test_the_tuner_keeps_its_choice_under_local_app_data(run):
    cache = Path(variable("LOCALAPPDATA")) / "compute-compare/tuning"
    for file in cache.glob("*"):
        file.unlink()
    done = run("tune", "saxpy", "--api=vulkan", "--set", "n=4096")
    assert done.status == 0, done
    assert len(list(cache.glob("*.toml"))) == 1


@pytest.mark.parametrize("source", ["wgl", "glfw"])
def test_opengl_comes_from_wgl_or_glfw(run, source):
    done = run("devices", f"--gl-context={source}")
    assert f"({source.upper()})" in done.out, done


def test_what_only_linux_has_says_so(run):
    assert "this system has no EGL" in run("devices", "--gl-context=egl").text
    done = run("inspect", "saxpy", "--target=gfx1030")
    assert done.status == 1 and "run only on Linux" in done.err

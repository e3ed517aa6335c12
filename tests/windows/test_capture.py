"""Captures of Windows programs, and captures that go from one system to the other."""

import shutil
import subprocess
import sys

import pytest
from tool import BRIEF, PROGRAM, ROOT, compare
from wine import LINUX_PROGRAM, windows_path

SHADER = """#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Pushed { uint added; };
layout(set = 0, binding = 0) uniform Scale { uint scale; };
layout(set = 1, binding = 0) writeonly buffer Data { uint data[]; };
layout(set = 1, binding = 1) readonly buffer Before { uint before[]; };
void main() { data[gl_GlobalInvocationID.x] = before[gl_GlobalInvocationID.x] * scale + added; }
"""


def assert_replays(folder, program):
    run = compare(folder / "capture.toml", *BRIEF, "--benchmark_format=json", program=program)
    assert run.status == 0, run
    assert [(row["status"], row["checked_against"]) for row in run.rows] == [("ok", "expect")] * 3


@pytest.fixture
def game(tmp_path):
    """A program's own folder."""
    folder = tmp_path / "Mein Spiel ü"
    folder.mkdir()
    for name in (
        "glfw-program.exe",
        "wgl-program.exe",
        "vulkan-program.exe",
        "glfw3.dll",
        "vulkan-1.dll",
    ):
        shutil.copy(PROGRAM.with_name(name), folder)
    subprocess.run(
        ["glslangValidator", "-V", "--stdin", "-S", "comp", "-o", folder / "scale.spv"],
        input=SHADER,
        text=True,
        check=True,
    )
    return folder


def registry():
    keys = [rf"{root}\Software\Khronos" for root in ("HKLM", "HKCU")]
    return [compare("reg", "query", key, "/s", program="wine").out for key in keys]


@pytest.mark.parametrize(
    "command", ["glfw-program.exe", "wgl-program.exe", "vulkan-program.exe scale.spv"]
)
def test_a_capture_from_windows_replays_on_both_and_leaves_nothing(tmp_path, game, command):
    folder = tmp_path / "Bild ü"
    before = (set(game.iterdir()), registry())
    run = compare("capture", f"--out={windows_path(folder)}", "--", *command.split(), cwd=game)
    assert run.status == 0, run
    assert (set(game.iterdir()), registry()) == before
    assert "\\" not in (folder / "capture.toml").read_text()
    assert not [path for path in folder.rglob("*") if path.name.startswith("aux.")]
    assert_replays(folder, PROGRAM)
    assert_replays(folder, LINUX_PROGRAM)
    # The manifest is the same too, so Linux may replace the capture.
    programs = [sys.executable, "-B", ROOT / "tests/capture/programs.py"]
    again = compare("capture", f"--out={folder}", "--", *programs, "frames", program=LINUX_PROGRAM)
    assert again.status == 0, again


@pytest.mark.parametrize("name", ["uniforms", "named_includes", "ping_pong"])
def test_a_capture_from_linux_replays_on_windows(tmp_path, name):
    programs = [sys.executable, "-B", ROOT / "tests/capture/programs.py"]
    run = compare("capture", f"--out={tmp_path}", "--", *programs, name, program=LINUX_PROGRAM)
    assert run.status == 0, run
    assert_replays(tmp_path, PROGRAM)


def test_an_emitted_program_builds_for_windows_and_computes_what_its_workload_does(tmp_path):
    project, example = tmp_path / "Büro ü", ROOT / "examples/gaussian/gaussian.toml"
    assert compare("emit", example, "--to=vulkan-host", "--quick", f"--out={project}").status == 0
    toolchain = ROOT / "cmake/windows/toolchain.cmake"
    subprocess.run(["cmake", "-GNinja", "--toolchain", toolchain, "."], cwd=project, check=True)
    subprocess.run(["ninja"], cwd=project, check=True)
    shutil.copy(PROGRAM.with_name("vulkan-1.dll"), project)
    run = compare("capture", f"--out={tmp_path}/frame", "--", project / "replay.exe")
    assert run.status == 0 and "exited with" not in run.err, run
    assert_replays(tmp_path / "frame", LINUX_PROGRAM)


def test_two_captures_of_one_program_are_equal(tmp_path, game):
    for name in ("glfw", "wgl"):
        words = [f"--out={tmp_path / name}", "--frame=3", "--", game / f"{name}-program"]
        assert compare("capture", *words).status == 0
    run = compare("diff", tmp_path / "glfw/capture.toml", tmp_path / "wgl/capture.toml")
    assert run.status == 0, run


def test_a_launcher_may_end_before_the_program_has_started(tmp_path, game):
    (game / "play.bat").write_bytes(b'@start "" /b wgl-program.exe\r\n')
    run = compare("capture", f"--out={tmp_path}/frame", "--", "play.bat", cwd=game)
    assert run.status == 0, run


def test_the_users_own_folder_may_have_any_script(tmp_path, game):
    temporary = tmp_path / "Zoë 画像"
    temporary.mkdir()
    created = temporary.stat().st_mtime_ns
    for command in (["glfw-program.exe"], ["vulkan-program.exe", "scale.spv"]):
        # Wine takes TMP from its registry, so a shell of Windows sets it.
        words = [windows_path(PROGRAM) + ".exe", "capture", "--out=frame", "--", *command]
        line = f"set TMP={windows_path(temporary)}&& {' '.join(words)}"
        run = compare("cmd", "/c", line, program="wine", cwd=game)
        assert run.status == 0, run
    assert temporary.stat().st_mtime_ns != created


def test_a_crash_after_the_frame_keeps_it(tmp_path, game):
    run = compare("capture", f"--out={tmp_path}/frame", "--", game / "wgl-program.exe", "crash")
    assert run.status == 0 and "was ended by an access violation" in run.text


def test_a_program_with_no_graphics_is_told_so(tmp_path):
    run = compare("capture", f"--out={tmp_path}/frame", "--", "cmd", "/c", "exit", "3")
    assert run.status == 1 and "exited with status 3. No WGL context was seen" in run.text
    assert list(tmp_path.iterdir()) == []

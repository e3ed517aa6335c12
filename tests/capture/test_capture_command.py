"""Frames, endings and folders, and that the program notices nothing."""

import os
import resource
import signal
import subprocess

import pytest
from capturing import PROGRAMS, Capture
from tool import PROGRAM, compare, write

pytestmark = pytest.mark.usefixtures("all_apis")


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("options", "groups"), [([], 2), (["--frame=4"], 4), (["--frame=5"], 5)])
def test_frames_count_from_one(tmp_path, options, groups):
    capture = Capture(tmp_path / "frame", *PROGRAMS, "frames", options=options)
    assert [each["groups"] for each in capture.passes] == [groups]
    assert capture.run.out == "ending\n"


def test_a_label_is_never_a_path(tmp_path):
    capture = Capture(tmp_path / "a/b/frame", *PROGRAMS, "frames")
    assert list(capture.workload["buffers"]) == ["out_side"]
    assert all(capture.folder in path.parents for path in files_in(tmp_path))


@pytest.mark.parametrize("options", [["--frame=1"], ["--frame=6"]])
def test_a_frame_with_no_dispatch_exits_1_and_leaves_nothing(tmp_path, options):
    run = Capture(tmp_path / "frame", *PROGRAMS, "frames", options=options).run
    assert run.status == 1
    assert f"no compute dispatch in frame {options[0][-1]} (its first is in frame 2)" in run.err
    assert list(tmp_path.iterdir()) == []


def test_a_program_with_no_opengl_is_told_so(tmp_path):
    run = Capture(tmp_path, "sh", "-c", 'echo "$@"', "sh", "--help", "[a,b]", "--").run
    assert (run.status, run.out) == (1, "--help [a,b] --\n")
    assert "no compute dispatch. No GLX or EGL context was seen" in run.err


def test_a_crash_keeps_a_finished_frame_and_not_a_half_one(tmp_path):
    whole = Capture(tmp_path, *PROGRAMS, "frames", "abort")
    assert whole.passes and "killed by signal 6" in whole.run.err
    before = files_in(tmp_path)
    half = Capture(tmp_path, *PROGRAMS, "frames", "abort", options=["--frame=5"])
    assert half.run.status == 1 and "left unfinished" in half.run.err
    assert files_in(tmp_path) == before


def test_a_program_that_ends_without_its_handlers_ends_its_frame(tmp_path):
    assert Capture(tmp_path, *PROGRAMS, "frames", "_exit", options=["--frame=5"]).passes


def test_an_interrupt_keeps_the_frame_and_ends_the_program(tmp_path):
    command = [PROGRAM, "capture", f"--out={tmp_path}", "--", *PROGRAMS, "frames", "wait"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ending\n"
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM
    assert compare("check", tmp_path / "capture.toml").status == 0


def test_a_launcher_may_stand_in_front(tmp_path):
    script = write(tmp_path, {"start game.sh": '#!/bin/sh\ncd /; ls >/dev/null\n"$@" | cat\n'})
    script.chmod(0o755)
    assert Capture(tmp_path / "frame", script, *PROGRAMS, "frames").passes


def test_a_launcher_may_end_before_its_program_starts(tmp_path):
    launcher = 'while kill -0 $$ 2>/dev/null; do sleep 0.1; done && setsid -f "$@" &'
    assert Capture(tmp_path, "sh", "-c", launcher, "sh", *PROGRAMS, "frames").passes


def test_waiting_for_what_a_launcher_left_is_explained_and_can_be_interrupted(tmp_path):
    command = [PROGRAM, "capture", f"--out={tmp_path}", "--", "setsid", "-f", "cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"a program that it started is still running" in process.stderr.readline()
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM


def test_a_child_that_the_shell_left_to_the_tool_is_not_waited_for(tmp_path):
    command = [PROGRAM, "capture", f"--out={tmp_path}", "--", "true"]
    shell = ["bash", "-c", 'exec "$@" > >(cat)', "bash", *command]
    run = subprocess.run(shell, check=False, capture_output=True, timeout=60)
    assert run.returncode == 1 and b"true made no compute dispatch" in run.stderr


def test_a_folder_with_other_files_is_refused(tmp_path):
    write(tmp_path, {"capture.toml": "mine"})
    run = Capture(tmp_path, *PROGRAMS, "frames").run
    assert run.status == 2 and "holds capture.toml and no earlier capture" in run.err


def test_only_an_earlier_capture_is_overwritten(tmp_path):
    assert Capture(tmp_path, *PROGRAMS, "ping_pong").passes
    write(tmp_path, {"results.json": "mine"})
    assert Capture(tmp_path, *PROGRAMS, "frames").passes
    assert (tmp_path / "results.json").read_text() == "mine"
    assert not list(tmp_path.glob("data/ping*"))
    write(tmp_path, {"shaders/mine.comp": "mine"})
    before = files_in(tmp_path)
    run = Capture(tmp_path, *PROGRAMS, "frames").run
    assert (run.status, run.out) == (2, "") and "mine.comp is not from a capture" in run.err
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("pattern", ["capture.toml", "shaders/*"])
def test_an_edited_capture_is_replaced_only_by_force(tmp_path, pattern):
    assert Capture(tmp_path, *PROGRAMS, "ping_pong").passes
    file = next(tmp_path.glob(pattern))
    file.write_text(file.read_text() + "\n")
    before = files_in(tmp_path)
    run = Capture(tmp_path, *PROGRAMS, "frames").run
    assert (run.status, run.out) == (2, "") and f"{file.name} has been edited" in run.err
    assert files_in(tmp_path) == before
    assert Capture(tmp_path, *PROGRAMS, "frames", options=["--force"]).passes


def test_a_second_capture_at_the_same_time_is_refused(tmp_path):
    command = [PROGRAM, "capture", f"--out={tmp_path}", "--", *PROGRAMS, "frames", "wait"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as first:
        assert first.stdout.readline() == b"ending\n"
        second = Capture(tmp_path, *PROGRAMS, "ping_pong").run
        first.terminate()
    assert second.status == 2 and "another capture is writing" in second.err
    assert compare("check", tmp_path / "capture.toml").status == 0


@pytest.mark.parametrize(
    "call", ["link,linkat:signal=KILL:when=1", "unlink,unlinkat:signal=KILL:when=3"]
)
def test_a_capture_that_is_killed_as_it_replaces_another_leaves_a_whole_one(tmp_path, call):
    folder = tmp_path / "frame"
    assert Capture(folder, *PROGRAMS, "frames").passes
    command = [PROGRAM, "capture", f"--out={folder}", "--", *PROGRAMS, "ping_pong"]
    tracer = ["strace", "-o", tmp_path / "trace", "-e", f"inject={call}"]
    killed = subprocess.run(
        [*tracer, *command], check=False, env={**os.environ, "TMPDIR": str(tmp_path)}
    )
    assert killed.returncode == -signal.SIGKILL
    assert "agree with `expect`" in compare("check", folder / "capture.toml").text
    assert Capture(folder, *PROGRAMS, "frames").passes
    assert not list(folder.glob(".capturing*"))


def test_a_limit_on_file_sizes_costs_the_capture_and_not_the_program(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))

    no_cache = {"MESA_SHADER_CACHE_DISABLE": "true"}
    run = Capture(tmp_path / "frame", *PROGRAMS, "frames", preexec_fn=limit, env=no_cache).run
    assert (run.status, run.out) == (1, "ending\n") and "File too large" in run.err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--", "absent-program"], "cannot run absent-program"),
        ([], "needs a program"),
        (["--frame=0", "--", "true"], "--frame"),
    ],
)
def test_a_bad_command_line_exits_2(tmp_path, arguments, words):
    run = compare("capture", f"--out={tmp_path}/frame", *arguments)
    assert run.status == 2 and words in run.err
    assert list(tmp_path.iterdir()) == []


def test_the_program_sees_the_same_state_errors_and_results(tmp_path):
    alone = subprocess.check_output([*PROGRAMS, "state"], text=True)
    capture = Capture(tmp_path, *PROGRAMS, "state")
    assert capture.run.out == alone and alone.startswith("1280 0\n")
    assert len(capture.passes) == 1 and "glDispatchComputeIndirect" in capture.run.err


def test_other_lookups_are_still_those_of_their_caller(tmp_path):
    """A library that wraps a function finds the next one, and not itself."""
    source = """#define _GNU_SOURCE
    #include <dlfcn.h>
    #include <stdio.h>
    int puts(const char* text) { return dlsym(RTLD_NEXT, "puts") != (void*)puts; }"""
    main = """#define _GNU_SOURCE
    #include <dlfcn.h>
    #include <stdio.h>
    int main() { printf("%d %d", puts(""), dlsym(RTLD_DEFAULT, "eglGetProcAddress") == 0); }"""
    write(tmp_path, {"wrap.c": source, "main.c": main})
    build = "cc -shared -fPIC wrap.c -o libwrap.so && cc -fno-builtin main.c $PWD/libwrap.so"
    subprocess.run(build, shell=True, cwd=tmp_path, check=True)
    assert Capture(tmp_path / "frame", tmp_path / "a.out").run.out == "1 1"

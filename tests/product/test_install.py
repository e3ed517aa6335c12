"""Each way of shipping gives a program that needs nothing from the checkout."""

import re
import shutil
import subprocess
import sys

import pytest
from tool import PROGRAM, ROOT, compare, measure


def call(*command, **options):
    return subprocess.check_output([str(word) for word in command], text=True, **options)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    call("cmake", "--install", PROGRAM.parent, "--prefix", folder)
    return folder


def assert_runs_alone(program):
    """Tracing the files that it opens shows what deleting the checkout would."""
    trace = program.with_name("trace")
    run = measure("-fe", "%file", "-o", trace, program, "--filter=saxpy", program="strace", cwd="/")
    assert run.status == 0, run
    assert str(ROOT) not in trace.read_text()
    game = [sys.executable, "-B", ROOT / "tests/capture/programs.py", "frames"]
    run = compare("capture", f"--out={program.with_name('frame')}", "--", *game, program=program)
    assert run.status == 0, run


def test_cmake_install(prefix):
    assert_runs_alone(prefix / "bin/compute-compare")
    assert re.fullmatch(r"compute-compare \d+\.\d+\.\d+\n", compare("--version").out)


def test_the_debian_package(tmp_path):
    call("cpack", "--config", PROGRAM.with_name("CPackConfig.cmake"), "-B", tmp_path)
    (package,) = tmp_path.glob("compute-compare_*.deb")
    call("dpkg-deb", "--extract", package, tmp_path / "root")
    assert_runs_alone(tmp_path / "root/usr/bin/compute-compare")
    assert "libfmt" in call("dpkg-deb", "--field", package, "Depends")
    assert "libvulkan1" in call("dpkg-deb", "--field", package, "Recommends")


def test_the_bundle_can_be_moved_and_brings_its_libraries(tmp_path):
    assert (
        compare(
            tmp_path / "made",
            program=ROOT / "scripts/bundle",
            env={"COMPARE_PROGRAM": str(PROGRAM)},
        ).status
        == 0
    )
    program = shutil.move(tmp_path / "made", tmp_path / "moved to") / "compute-compare"
    assert_runs_alone(program)
    from_host = re.findall(r"lib(\S+?)\.so\S* => (?!.*/moved to/)", call("ldd", program))
    assert set(from_host) <= {"c", "m", "gcc_s", "stdc++"}


def test_the_man_page_has_every_command_and_option(prefix):
    page = call(
        "man", "--warnings", "-E", "ascii", "-l", prefix / "share/man/man1/compute-compare.1"
    )
    summary = compare("--help").out
    commands = re.findall(
        r"^  ([a-z]+)  ", summary.split("Subcommands:")[1].split("Examples:")[0], re.M
    )
    assert len(commands) == 13
    for text in [summary] + [compare(command, "--help").out for command in commands]:
        assert [name for name in commands + re.findall(r"--[\w-]+", text) if name not in page] == []


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("do", "doctor"),
        ("--fi", "--filter"),
        ("diff --fa", "--fail-above"),
        ("emit --to = sp", "spirv"),
    ],
)
def test_bash_completion(prefix, words, offered):
    script = f"""source "$1/share/bash-completion/completions/compute-compare"
    COMP_WORDS=("$1/bin/compute-compare" {words}); COMP_CWORD={len(words.split())}
    _compute_compare; echo "${{COMPREPLY[*]}}" """
    assert call("bash", "-c", script, "bash", prefix, cwd=prefix).strip() == offered

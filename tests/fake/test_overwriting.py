"""No command destroys a file of the user's."""

import json
import stat

import numpy as np
import pytest
from fakes import SHADER, fake, workload
from tool import compare, linux_only, write

NOTES = "# Results\n\nWhat I found last week.\n"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def project(tmp_path):
    """A workload with an include and data, and beside it other things that a user would miss."""
    gold = "gold/plain/red/data.npy"
    passes = [{"shader": "s.comp", "threads": "n"}]
    workload(tmp_path, buffers={"data": {"init": "x.npy", "expect": gold}}, **{"pass": passes})
    write(
        tmp_path,
        {
            "s.comp": SHADER.replace("\n", '\n#include "group.glsl"\n', 1),
            "group.glsl": "#define GROUP 64",
            "x.npy": np.zeros(1024, np.uint32),
            gold: np.full(1024, 7, np.uint32),
            "other.comp": "// Another shader.",
            "other.toml": "# Another workload.",
            "notes.md": NOTES,
            "index.html": "<!doctype html><title>Mine</title>",
            "package.json": '{"name": "mine"}',
        },
    )
    (tmp_path / "link.glsl").symlink_to("group.glsl")
    for name in ("a.json", "b.json"):
        assert run(tmp_path, "plain.toml", f"--out={name}").status == 0
    return tmp_path


def run(folder, *arguments):
    if arguments[0] in ("emit", "init", "report", "check"):
        return compare(*arguments, cwd=folder)
    return fake(*arguments, options={"cwd": folder})


@pytest.mark.parametrize(
    "command",
    [
        "plain.toml --dump=gold",
        "plain.toml --out=x.npy",
        "plain.toml --out=link.glsl",
        "plain.toml --watch --out=s.comp",
        "port plain.toml --out=group.glsl",
        "emit plain.toml --to=vulkan-glsl --out=s.comp",
        "emit plain.toml --to=spirv --out=x.npy",
        "init s.comp --out=group.glsl",
        "report a.json b.json --out=a.json",
        "report . --out=gold/../b.json",
    ],
)
def test_a_file_that_is_being_read_is_never_replaced(project, command):
    (project / "package.json").unlink()
    before = contents(project)
    refused = run(project, *command.split(), "--force")
    assert refused.status == 2 and "a file that is being read" in refused.err, refused
    assert contents(project) == before


@pytest.mark.parametrize(
    "command",
    [
        "s.comp --out=other.toml",
        "plain.toml --out=package.json",
        "ab plain.toml plain.toml --out=notes.md",
        "port plain.toml --out=a.json",
        "emit s.comp --to=vulkan-glsl --out=other.comp",
        "emit s.comp --to=layout --out=a.json",
        "init s.comp --out=other.toml",
        "report b.json --out=a.json",
        "report b.json --out=notes.md",
        "report b.json --out=index.html",
    ],
)
def test_a_file_of_another_kind_is_replaced_only_by_force(project, command):
    before = contents(project)
    refused = run(project, *command.split())
    assert refused.status == 2 and "--force" in refused.err, refused
    assert contents(project) == before
    assert run(project, *command.split(), "--force").status != 2
    target = project / command.split("=")[-1]
    assert target.read_bytes() != before[target]


@pytest.mark.parametrize(
    "command",
    ["plain.toml --dump=dump", "check plain.toml --dump=dump", "plain.toml --out=r.json"]
    + [f"plain.toml --out=r --benchmark_out_format={form}" for form in ("console", "csv")]
    + [f"report a.json --out=r.{form}" for form in ("txt", "md", "csv", "html", "svg")]
    + [f"port plain.toml --out=r.{form}" for form in ("txt", "md", "json", "html")]
    + [f"emit s.comp --to={to} --out=r" for to in ("vulkan-glsl", "spirv", "opencl", "layout")],
)
def test_an_output_replaces_an_earlier_one_of_its_kind(project, command):
    for _ in range(2):
        done = run(project, *command.split())
        assert done.status == 0, done


def test_emitted_source_that_has_been_edited_is_the_users(project):
    command = ["emit", "s.comp", "--to=vulkan-glsl", "--out=port.comp"]
    assert run(project, *command).status == 0
    port = project / "port.comp"
    port.write_text(port.read_text().replace("7u", "8u"))
    assert run(project, *command).status == 2 and "8u" in port.read_text()


def test_a_dump_does_not_replace_a_file_that_is_not_an_array(project):
    write(project, {"dump/plain/check/data.npy": NOTES})
    assert run(project, "check", "plain.toml", "--dump=dump").status == 2
    assert (project / "dump/plain/check/data.npy").read_text() == NOTES


@linux_only("Windows has access lists, and no modes")
def test_a_replaced_file_keeps_its_mode(project):
    (project / "a.json").chmod(0o640)
    assert run(project, "plain.toml", "--api=red", "--out=a.json").status == 0
    assert len(json.loads((project / "a.json").read_text())["benchmarks"]) == 1
    assert stat.S_IMODE((project / "a.json").stat().st_mode) == 0o640

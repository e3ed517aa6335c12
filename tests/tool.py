"""Runs the program under test, and writes the files that it reads."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("COMPARE_PROGRAM", ROOT / "build/test/compute-compare")).resolve()
# A Windows build is started through a script of the same name.
UNDER_WINE = PROGRAM.with_suffix(".exe").exists()
APIS = os.environ.get("COMPARE_APIS", "vulkan,opengl,opencl").split(",")
# For tests of outputs rather than of times.
BRIEF = ["--quick", "--benchmark_repetitions=1", "--benchmark_min_time=0.0001"]
# What a worker of the fake APIs dies of.
CRASH = "an access violation" if UNDER_WINE else "signal 9"


def linux_only(reason):
    return pytest.mark.skipif(UNDER_WINE, reason=reason)


@dataclass
class Run:
    status: int
    out: str
    err: str

    def __repr__(self):
        return f"exit {self.status}\n{self.out[-3000:]}\n{self.err[-3000:]}"

    @property
    def text(self):
        """Both streams with the line wrapping undone."""
        return " ".join((self.out + self.err).split())

    @property
    def rows(self):
        return rows_of(json.loads(self.out))


def compare(*arguments, program=PROGRAM, env=None, **options):
    done = subprocess.run(
        [str(word) for word in (program, *arguments)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}),
        check=False,
        **options,
    )
    return Run(done.returncode, done.stdout, done.stderr)


def measure(*arguments, **options):
    """A quick run that prints its results file."""
    return compare(*arguments, "--quick", "--benchmark_format=json", **options)


def rows_of(results):
    return results["benchmarks"] + results["unmeasured"]


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml(key)} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def write(folder, files):
    """Text, bytes, arrays as .npy and dictionaries as TOML. Returns the first file's path."""
    for name, contents in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(contents, np.ndarray):
            np.save(path, contents)
        elif isinstance(contents, dict):
            lines = (f"{key} = {toml(value)}\n" for key, value in contents.items())
            path.write_text("".join(lines), encoding="utf-8")
        else:
            path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return folder / next(iter(files))

"""How often `compare profile` names the slow line, and how well it predicts the gain of a fix.

Usage: slow_shaders.py PROGRAM [OPTION...]

slow_shaders.toml holds slow shaders, each with the edits that fix it. This profiles each shader,
and times it before and after the edits. The top finding is right if an edit changes its line.
"""

import difflib
import json
import math
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any


def changed_lines(before: str, after: str) -> set[int]:
    matcher = difflib.SequenceMatcher(None, before.splitlines(), after.splitlines())
    return {
        line + 1
        for tag, first, end, _, _ in matcher.get_opcodes()
        if tag != "equal"
        for line in range(first, end)
    }


def profile(command: list[str], files: dict[str, str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        document: dict[str, Any] = json.loads(
            subprocess.check_output([*command, f"{folder}/work.toml"])
        )
        return document


def time_of(document: dict[str, Any]) -> float:
    return float(min(document["passes"][0]["times"].values(), default=math.nan))


def main() -> None:
    command = [sys.argv[1], "profile", "--json", *(sys.argv[2:] or ["--api=vulkan"])]
    pairs = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    named = predicted = 0
    print(f"{'shader':22}{'top finding':15}line   predicted measured    slow us   fixed us")
    for name, pair in pairs.items():
        slow = {"shader.comp": pair["shader"], "work.toml": pair["workload"]}
        fixed = dict(slow)
        for old, new in pair["fix"]:
            (file,) = (file for file, text in fixed.items() if old in text)
            fixed[file] = fixed[file].replace(old, new)
        before, after = profile(command, slow), profile(command, fixed)
        measured = time_of(before) / time_of(after)
        top = (before["findings"] or [{"kind": "none", "file": "", "gain": 1.0}])[0]
        file = Path(top["file"]).name
        is_named = file in slow and top["line"] in changed_lines(slow[file], fixed[file])
        named += is_named
        predicted += 0.5 <= top["gain"] / measured <= 2
        print(
            f"{name:22}{top['kind']:15}{'right' if is_named else 'wrong':7}{top['gain']:8.2f}x"
            f"{measured:8.2f}x{time_of(before) / 1e3:11.1f}{time_of(after) / 1e3:11.1f}",
            flush=True,
        )
    print(f"The top finding names a line of the fix in {named} of {len(pairs)}.")
    print(f"The predicted gain is within 2x of the measured one in {predicted} of {len(pairs)}.")


if __name__ == "__main__":
    main()

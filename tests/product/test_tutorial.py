"""Follows the manual's worked examples as a reader would, from their own code blocks."""

import json
import re
import subprocess

from tool import APIS, PROGRAM, ROOT, compare

# A block whose paragraph ends in a file's name and a colon is that file's text, or an edit to it.
BLOCK = re.compile(r"(?:`([\w.]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# Times, ratios and the device differ from one machine to the next.
VARIES = re.compile(r"\d [mun]?s\b|\dx|Verdict|samples|peak|\.\.\.|^cpu|^gpu|^Porting")


def edit(file, diff):
    def side(left_out):
        lines = diff.splitlines(keepends=True)
        return "".join(line[1:] for line in lines if not line.startswith(left_out))

    assert side("+") in file.read_text()
    file.write_text(file.read_text().replace(side("+"), side("-")))


def run_commands(folder, block):
    status = 0
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n|\n)*)", block, re.MULTILINE):
        if command == "echo $?":
            assert shown.strip() == str(status)
            status = 0
            continue
        assert status == 0
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", f'compare() {{ "$0" "$@"; }}; {command}', PROGRAM],
            cwd=folder,
            capture_output=True,
            text=True,
            check=False,
        )
        printed = " ".join((done.stdout + done.stderr).split())
        for line in shown.splitlines():
            assert VARIES.search(line) or " ".join(line.split()) in printed, (line, printed)
        status = done.returncode
    assert status == 0


def test_the_tutorial_does_what_it_says(all_apis, tmp_path):
    for name, language, text in BLOCK.findall((ROOT / "docs/tutorial.md").read_text()):
        if language == "console":
            run_commands(tmp_path, text)
        elif language == "diff":
            edit(tmp_path / name, text)
        else:
            (tmp_path / name).write_text(text)
    assert "push_constant" in (tmp_path / "blur.comp").read_text()
    assert "Vulkan" in (tmp_path / "blur.svg").read_text()


def test_each_step_of_the_profiling_page_gets_the_finding_that_it_shows(tmp_path):
    page = (ROOT / "docs/profile.md").read_text()
    found = []
    for name, language, text in BLOCK.findall(page):
        if language == "diff":
            edit(tmp_path / name, text)
        elif name:
            (tmp_path / name).write_text(text)
        if name and (tmp_path / "turn.toml").exists():
            run = compare(
                "profile", tmp_path / "turn.toml", "--quick", "--json", f"--api={APIS[0]}"
            )
            findings = json.loads(run.out)["findings"]
            found.append([(str(each["line"]), each["kind"]) for each in findings])
    shown = re.findall(r"turn\.comp:(\d+): ([a-z-]+), factor", page)
    assert found == [[shown[0]], [shown[1]], []]

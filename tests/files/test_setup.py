"""scripts/setup, with stand-ins for apt that tell of other systems."""

import os
import shutil

from tool import ROOT, compare, write

APT_CACHE = """#!/bin/sh
if [ "$1" = pkgnames ]; then grep -oE '[a-z0-9][a-z0-9.+-]+' {script} | grep -vx "$ABSENT"; exit; fi
case $2 in "$ABSENT") ;; cmake) echo "  Candidate: $CMAKE" ;; *) echo "  Candidate: 9:99" ;; esac
"""


def set_up(folder, absent, cmake):
    script = ROOT / "scripts/setup"
    tools = {
        "apt-cache": APT_CACHE.format(script=script),
        "apt-get": f'#!/bin/sh\necho "$@" >>{folder}/log\n',
        "dpkg-query": "#!/bin/sh\necho installed bash\n",
        "sudo": '#!/bin/sh\nexec "$@"\n',
    }
    write(folder, tools)
    for name in tools:
        (folder / name).chmod(0o755)
    env = {"PATH": f"{folder}:{os.environ['PATH']}", "ABSENT": absent, "CMAKE": cmake}
    run = compare("build", "test", program=script, env=env | {"COMPARE_NO_INSTALL": ""})
    return run, (folder / "log").read_text().split()


def test_a_system_without_oclgrind_gets_the_rest(tmp_path):
    run, asked = set_up(tmp_path, "oclgrind", "3.31")
    assert run.status == 0 and "piglit" in asked and "oclgrind" not in asked


def test_an_old_system_is_told_what_it_lacks_before_anything_is_installed(tmp_path):
    run, asked = set_up(tmp_path, "libtomlplusplus-dev", "3.22.1")
    assert run.status == 1 and "install" not in asked
    assert "cmake 3.25 (it has 3.22.1)" in run.err and "libtomlplusplus-dev" in run.err


def test_a_glslang_that_cannot_be_fetched_leaves_nothing_behind(tmp_path):
    script = write(tmp_path, {"scripts/fetch": (ROOT / "scripts/fetch-glslang").read_text()})
    shutil.copy(ROOT / "scripts/debian-archive", script.parent)
    write(tmp_path, {"dpkg-query": "#!/bin/sh\necho 12.0.0\n"}).chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "COMPARE_NO_INSTALL": ""}
    env["COMPARE_DEBIAN_MIRROR"] = f"file:{tmp_path}/no-mirror"
    run = compare(script, program="bash", env=env)
    assert run.status != 0 and "no-mirror" in run.err
    assert list((tmp_path / "build").iterdir()) == []

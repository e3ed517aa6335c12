"""What the tests of the Windows build share."""

import subprocess

from tool import ROOT

LINUX_PROGRAM = ROOT / "build/test/compute-compare"
ZIP = ROOT / "dist/compute-compare-windows.zip"


def windows_path(path):
    """Wine's drive Z: is the root of Linux's files."""
    return "Z:" + str(path).replace("/", "\\")


def variable(name):
    """A folder that a variable of Windows names, as a path of Linux."""
    value = subprocess.check_output(["wine", "cmd", "/c", f"echo %{name}%"], text=True).strip()
    return subprocess.check_output(["winepath", "--unix", value], text=True).strip()

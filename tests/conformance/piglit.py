"""Runs piglit's installed compute tests as workloads. As a program, it runs them all."""

import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from tool import APIS, BRIEF, compare, write

CHECKER = "check"


def installed():
    """The tests of built-in functions, and those of ARB_compute_shader."""
    given = os.environ.get("PIGLIT")
    root = Path(given) if given else next(Path("/usr/lib").glob("*/piglit"), Path("/absent"))
    return (
        sorted(root.glob("generated_tests/spec/glsl-4.30/execution/built-in-functions/cs-*")),
        sorted(root.glob("tests/spec/arb_compute_shader/execution/*.shader_test")),
    )


def number(word):
    return int(word, 0) if re.fullmatch(r"-?(0x\w+|\d+)", word) else float(word)


class Script:
    """A test's commands as one workload.

    A workload shows its resources only at the end, so each `compute` gets resources of its own.
    Counters and buffers carry state, and for them the earlier dispatches are run again first.
    """

    def __init__(self, path):
        self.name = path.stem
        parts = re.split(r"^\[(.*)\]\s*$", path.read_text(), flags=re.M)
        sections = list(zip(parts[1::2], parts[2::2], strict=True))
        version = re.search(r"GLSL >= (\d)\.(\d+)", dict(sections)["require"])
        shaders = [text for title, text in sections if title == "compute shader"]
        self.files = {
            f"{i}.comp": text
            if "#version" in text
            else f"#version {version[1]}{version[2]}\n{text}"
            for i, text in enumerate(shaders)
        }
        self.shaders = list(self.files)
        source = "\n".join(shaders)
        self.counters = re.findall(r"uniform atomic_uint (\w+)", source)
        self.blocks = re.findall(r"\bbuffer (\w+)\s*{", source)
        self.units = dict.fromkeys(re.findall(r"uniform (?:image|sampler)2D (\w+)", source), 0)
        self.workload = {"name": self.name, "buffers": {}, "images": {}, "pass": []}
        self.uniforms, self.textures, self.history, self.probes = {}, {}, [], []
        self.step, self.bound, self.target, self.colour, self.storage = 0, 0, None, None, None
        for line in dict(sections)["test"].splitlines():
            self.obey(re.sub(r"[(),]|#.*", " ", line).split())

    def obey(self, words):
        match words:
            case [] | ["image", "texture", *_] | ["texparameter", _, "wrap_t", _]:
                pass
            case ["uniform", _, name, unit] if name in self.units:
                self.units[name] = int(unit)
            case ["uniform", _, name, *values]:
                self.uniforms = self.uniforms | {name: list(map(number, values))}
            case ["texture", "rgbw", unit, width, height, *_]:
                y, x = np.indices((int(height), int(width)))
                colours = np.uint8(
                    [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255] * 4]
                )
                self.bound = int(unit)
                quarter = 2 * (y >= int(height) // 2) + (x >= int(width) // 2)
                self.textures[self.bound] = {"init": colours[quarter], "format": "rgba8"}
            case ["texparameter", _, "wrap_s", "clamp_to_border"]:
                self.textures[self.bound]["wrap"] = "border"
            case ["texparameter", _, "border_color", *colour]:
                self.textures[self.bound]["border"] = list(map(float, colour))
            case ["fb", "tex", "2d", unit]:
                self.target = int(unit)
            case ["clear", "color", *colour]:
                self.colour = np.rint(255 * np.float64(colour))
            case ["clear"]:
                if self.target is not None:
                    self.textures[self.target]["init"][:] = self.colour
            case ["atomic", "counters", _]:
                self.history = []
            case ["ssbo", _, size]:
                self.storage = np.zeros(int(size) // 4, np.int32)
            case ["ssbo", _, "subdata", "int", offset, value]:
                self.storage[int(offset) // 4] = number(value)
            case ["compute", *groups]:
                self.compute(list(map(int, groups)))
            case ["probe", "atomic", "counter", index, "==", value]:
                if int(index) < len(self.counters):
                    name = f"{self.counters[int(index)]}_{self.step}"
                    self.probes.append((name, 0, int(value), 0))
                    # Some count their failures, and so rightly change nothing.
                    self.workload["buffers"].get(name, {})["expect"] = [int(value)]
            case ["probe", *_] if self.step == 0:
                pass  # It tests `clear`, not a shader.
            case ["probe", "all", "rgba", *colour]:
                self.probe(..., colour)
            case ["probe", "rgb", x, y, *colour]:
                self.probe((int(y), int(x), slice(3)), colour[:3])
            case _:
                raise ValueError(f"{self.name}: unknown command {words}")

    def probe(self, where, colour):
        name = next(name for name, unit in self.units.items() if unit == self.target)
        self.probes.append((f"{name}_{self.step}", where, 255 * np.float64(colour), 2.55))

    def compute(self, groups):
        self.step += 1
        own = {name: f"{name}_{self.step}" for name in [*self.counters, *self.blocks, *self.units]}
        for name in self.counters:
            self.workload["buffers"][own[name]] = {}
        for name in self.blocks:
            self.files[f"{own[name]}.bin"] = self.storage.tobytes()
            self.workload["buffers"][own[name]] = {"init": f"{own[name]}.bin"}
        for name, unit in self.units.items():
            self.files[f"{own[name]}.npy"] = self.textures[unit]["init"].copy()
            self.workload["images"][own[name]] = self.textures[unit] | {"init": f"{own[name]}.npy"}
        kept = self.history if self.counters or self.blocks else []
        self.history = [*kept, {"groups": groups, "uniforms": self.uniforms}]
        self.workload["pass"] += [{"shader": self.shaders, "bind": own} | k for k in self.history]

    def fault(self, row, dump):
        if row["status"] not in ("ok", "wrong"):
            return row["reason"]
        assert self.probes
        for name, where, wanted, tolerance in self.probes:
            found = np.load(dump / self.name / row["api"] / f"{name}.npy")[where]
            if np.abs(found.astype(float) - wanted).max() > tolerance:
                return f"{name} is {np.ravel(found)[:4]}, not {wanted}"
        return ""


def run_checked(path):
    """What the checker's interpreter gets wrong, or nothing."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        script = Script(path)
        file = write(folder, {"w.toml": script.workload} | script.files)
        run = compare("check", file, f"--dump={folder}/dump")
        row = {"status": "failed" if run.status == 2 else "ok", "reason": run.text, "api": CHECKER}
        return {(path.stem, CHECKER): script.fault(row, folder / "dump")}


def run_batch(paths):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        scripts = {path.stem: Script(path) for path in paths}
        files = [write(folder / n, {"w.toml": s.workload} | s.files) for n, s in scripts.items()]
        run = compare(*files, *BRIEF, f"--dump={folder}/dump", "--benchmark_format=json")
        if run.status != 2:
            return {
                (row["workload"], row["api"]): scripts[row["workload"]].fault(row, folder / "dump")
                for row in run.rows
            }
    if len(paths) == 1:
        return {(paths[0].stem, api): run.text for api in APIS}
    return run_batch(paths[::2]) | run_batch(paths[1::2])


def run(paths):
    """By test and API: what went wrong, or nothing."""
    batches = [paths[start : start + 50] for start in range(0, len(paths), 50)]
    with ThreadPoolExecutor(min(os.cpu_count(), 8)) as pool:
        parts = [*pool.map(run_batch, batches), *pool.map(run_checked, paths)]
    return {key: fault for part in parts for key, fault in part.items()}


def main():
    lost = 0
    for title, paths in zip(["built-in functions", "ARB_compute_shader"], installed(), strict=True):
        if not paths:
            sys.exit("piglit is not installed; set PIGLIT to its folder")
        faults = run(paths)
        for (name, api), fault in faults.items():
            if fault:
                print(f"{name} on {api}: {fault}")
                lost += 1
        runners = [*APIS, CHECKER]
        counts = (f"{api} {sum(not faults[path.stem, api] for path in paths)}" for api in runners)
        print(f"{title}: of {len(paths)}, passed on {', '.join(counts)}", flush=True)
    return int(lost != 0)


if __name__ == "__main__":
    sys.exit(main())

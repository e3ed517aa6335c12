"""How often `ab` ranks a shader against itself or finds a gain of 3%, and how soon --watch answers.

Usage: authors_loop.py [--busy] PROGRAM [OPTION...]

With --busy it only compares the shader with itself, while other processes keep every core busy in
bursts, as a build does.
"""

import csv
import multiprocessing
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import IO

RUNS = 50
GAIN_RUNS = 5
KINDS = ["faster", "slower", "level", "too noisy", "within what runs differ by"]
SHADER = """#version 430
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer X { uint x[]; };
layout(std430, binding = 1) writeonly buffer Y { uint y[]; };
void main() {
  uint value = x[gl_GlobalInvocationID.x];
  for (int turn = 0; turn < 8; ++turn) value = value * value + (value >> 7) + SALTu;
  y[gl_GlobalInvocationID.x] = value;
}
"""
# The turns past 1,000 leave the output alone, but no compiler can know that the inputs are small.
# Nor can it drop the second loop from either version, so they differ in one constant alone.
CHAIN = """#version 430
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer X { uint x[]; };
layout(std430, binding = 1) writeonly buffer Y { uint y[]; };
uint chain(uint value, int turns) {
  for (int turn = 0; turn < turns; turn += 10) {
    for (int i = 0; i < 10; ++i) value = value * value + (value >> 7) + 1u;
  }
  return value;
}
void main() {
  uint first = x[gl_GlobalInvocationID.x];
  uint value = chain(first, 1000);
  y[gl_GlobalInvocationID.x] = value + (first >> 31) * chain(value, SPARE + int(first >> 31));
}
"""
WASTEFUL = """[params]
n = "64 * ceil(device_gflops)"
[buffers]
x = { count = "n", init = "random" }
y = { count = "n" }
[[pass]]
shader = "wasteful.comp"
threads = "n"
"""


def save(file: Path, salt: int = 1) -> None:
    file.write_text(SHADER.replace("SALT", str(salt)))


def later_rows(command: list[str], *files: Path) -> list[dict[str, str]]:
    text = subprocess.check_output([*command, *files, "--format=csv"], text=True)
    return [row for row in csv.DictReader(text.splitlines()) if row["first_variant"]]


def kind_of(row: dict[str, str]) -> str:
    return next(kind for kind in KINDS if kind in row["variant_verdict"])


def count_false_verdicts(command: list[str], file: Path) -> None:
    verdicts: Counter[str] = Counter()
    ranked_runs = 0
    for _ in range(RUNS):
        kinds = [kind_of(row) for row in later_rows(command, file, file)]
        verdicts.update(kinds)
        ranked_runs += "faster" in kinds or "slower" in kinds
    print(f"against itself: ranked on some API in {ranked_runs} of {RUNS} runs; {dict(verdicts)}")


def count_found_gains(command: list[str], folder: Path) -> None:
    first, second = folder / "wasteful.toml", folder / "lean.comp"
    first.write_text(WASTEFUL)
    first.with_suffix(".comp").write_text(CHAIN.replace("SPARE", "30"))
    second.write_text(CHAIN.replace("SPARE", "0"))
    rows = [row for _ in range(GAIN_RUNS) for row in later_rows(command, first, second)]
    ratios = [float(row["variant_speedup"]) for row in rows]
    verdicts = dict(Counter(map(kind_of, rows)))
    print(f"against 3% more work: {verdicts}, at {min(ratios):.3f}x to {max(ratios):.3f}x")


def burn_in_bursts(seed: int) -> None:
    generator = random.Random(seed)
    while True:
        end = time.perf_counter() + generator.uniform(0.01, 1.0)
        while time.perf_counter() < end:
            pass
        time.sleep(generator.uniform(0.0, 0.3))


def await_verdict(output: IO[str]) -> None:
    next(line for line in output if "Watching" in line)


def time_saves(command: list[str], file: Path) -> None:
    times = []
    with subprocess.Popen(
        [*command, "--watch", str(file)], stdout=subprocess.PIPE, text=True
    ) as run:
        assert run.stdout is not None
        await_verdict(run.stdout)
        for _ in range(10):
            # No driver's cache may have seen it.
            save(file, salt=time.time_ns() % 2**31)
            start = time.perf_counter()
            await_verdict(run.stdout)
            times.append(time.perf_counter() - start)
        run.send_signal(signal.SIGINT)
    print(f"save to verdict: median {statistics.median(times):.2f} s, longest {max(times):.2f} s")


def main(program: str, *options: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "chain.comp")
        save(file)
        time_saves([program, *options], file)
        count_found_gains([program, "ab", *options], Path(folder))
        count_false_verdicts([program, "ab", *options], file)


def main_under_load(program: str, *options: str) -> None:
    burners = multiprocessing.cpu_count()
    with tempfile.TemporaryDirectory() as folder, multiprocessing.Pool(burners) as pool:
        pool.map_async(burn_in_bursts, range(burners))
        file = Path(folder, "chain.comp")
        save(file)
        count_false_verdicts([program, "ab", *options], file)


if __name__ == "__main__":
    if sys.argv[1] == "--busy":
        main_under_load(*sys.argv[2:])
    else:
        main(*sys.argv[1:])

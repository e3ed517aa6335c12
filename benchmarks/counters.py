"""Compares the sectors and bank passes that `compare profile` counts with NVIDIA's counters.

Usage: counters.py PROGRAM

Each access pattern is written twice from one index expression: as a GLSL shader for `profile`, and
as a CUDA kernel for Nsight Compute. It needs an NVIDIA GPU, `nvcc` and `ncu`. It exits 1 if a count
is more than 5% from the hardware's.
"""

import csv
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

WORKGROUP = 256
WORKGROUPS = 64
BUFFER_ELEMENTS = 64 * WORKGROUP * WORKGROUPS
SHARED_ELEMENTS = 2048
TOLERANCE = 0.05
METRICS = {
    ("buffer", "load"): "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    ("buffer", "store"): "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    ("shared", "load"): "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
    ("shared", "store"): "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
}
CUDA_TYPES = {"float": "float", "vec2": "float2", "vec4": "float4"}
SCATTERED = "(i * 2654435761u >> 12)"


@dataclass(frozen=True)
class Pattern:
    """`index` and `condition` are valid in both languages, where `i` is the invocation's index."""

    memory: str
    action: str
    element: str
    index: str
    condition: str = "true"

    def __str__(self) -> str:
        only = "" if self.condition == "true" else f" if {self.condition}"
        return f"{self.memory} {self.action} of {self.element} [{self.index}]{only}"

    def body(self, element: str, barrier: str) -> list[str]:
        """The statements of both twins. The fourth is the access that is counted."""
        is_shared = self.memory == "shared"
        place = f"tile[({self.index}) % {SHARED_ELEMENTS}u]" if is_shared else f"data[{self.index}]"
        if self.action == "store":
            read_back = f"{barrier} result[i] = tile[t];" if is_shared else ""
            value = f"{element} value = result[i];"
            return [value, "", f"if ({self.condition})", f"{place} = value;", read_back]
        fill = f"for (uint k = t; k < {SHARED_ELEMENTS}u; k += {WORKGROUP}u) tile[k] = data[k];"
        before = [fill, barrier] if is_shared else ["", ""]
        value = f"{element} value = {place};"
        return [*before, f"if ({self.condition}) {{", value, "result[i] = value; }"]


PATTERNS = [
    *(Pattern("buffer", "load", "float", f"{stride}u * i") for stride in (1, 2, 3, 8, 64)),
    Pattern("buffer", "load", "float", "i + 1u"),
    Pattern("buffer", "load", "float", "i / 32u"),
    Pattern("buffer", "load", "float", "i % 4u + i / 4u * 100u"),
    Pattern("buffer", "load", "float", SCATTERED),
    Pattern("buffer", "load", "float", "i", "i % 32u < 10u"),
    Pattern("buffer", "load", "vec2", "3u * i"),
    Pattern("buffer", "load", "vec4", "i"),
    Pattern("buffer", "load", "vec4", "2u * i"),
    *(Pattern("buffer", "store", "float", f"{stride}u * i") for stride in (1, 2, 32)),
    Pattern("buffer", "store", "vec4", "i + 1u"),
    *(Pattern("shared", "load", "float", f"{stride}u * t") for stride in (1, 2, 17, 20, 32, 33)),
    Pattern("shared", "load", "float", "t / 32u"),
    Pattern("shared", "load", "float", SCATTERED),
    Pattern("shared", "load", "float", "32u * t", "t % 4u == 0u"),
    *(Pattern("shared", "load", "vec2", f"{stride}u * t") for stride in (1, 2)),
    *(Pattern("shared", "load", "vec4", f"{stride}u * t") for stride in (1, 2, 8)),
    Pattern("shared", "load", "vec4", "t / 2u"),
    Pattern("shared", "load", "vec4", "t / 32u"),
    *(Pattern("shared", "store", "float", f"{stride}u * t") for stride in (1, 8)),
    Pattern("shared", "store", "vec4", "2u * t"),
]


def counted_by_profile(program: str, pattern: Pattern, folder: Path) -> float:
    head = [
        "#version 450",
        f"layout(local_size_x = {WORKGROUP}) in;",
        f"layout(std430, binding = 0) buffer Data {{ {pattern.element} data[]; }};",
        f"layout(std430, binding = 1) buffer Result {{ {pattern.element} result[]; }};",
        f"shared {pattern.element} tile[{SHARED_ELEMENTS}];",
        "void main() {",
        "uint i = gl_GlobalInvocationID.x, t = gl_LocalInvocationID.x;",
    ]
    lines = [*head, *pattern.body(pattern.element, "barrier();"), "}", ""]
    (folder / "twin.comp").write_text("\n".join(lines))
    uses_data = (pattern.memory, pattern.action) != ("shared", "store")
    (folder / "twin.toml").write_text(
        f"[buffers]\nresult = {{ count = {WORKGROUP * WORKGROUPS} }}\n"
        + (f"data = {{ count = {BUFFER_ELEMENTS} }}\n" if uses_data else "")
        + f'[[pass]]\nshader = "twin.comp"\ngroups = [{WORKGROUPS}]\n'
    )
    command = [program, "profile", str(folder / "twin.toml"), "--json", "--api=vulkan", "--quick"]
    profile = json.loads(subprocess.check_output(command))
    (line,) = (line for line in profile["passes"][0]["lines"] if line["line"] == len(head) + 4)
    return float(line["bank_passes" if pattern.memory == "shared" else "transactions"])


def cuda_source() -> str:
    kernels, launches = [], []
    for number, pattern in enumerate(PATTERNS):
        element = CUDA_TYPES[pattern.element]
        kernels += [
            f"__global__ void twin{number}({element}* data, {element}* result) {{",
            f"__shared__ {element} tile[{SHARED_ELEMENTS}];",
            "uint t = threadIdx.x, i = blockIdx.x * blockDim.x + t;",
            *pattern.body(element, "__syncthreads();"),
            "}",
        ]
        launches.append(
            f"twin{number}<<<{WORKGROUPS}, {WORKGROUP}>>>(({element}*)data, ({element}*)result);"
        )
    allocate = [
        f"void* {name}; cudaMalloc(&{name}, {16 * BUFFER_ELEMENTS});" for name in ("data", "result")
    ]
    main = ["int main() {", *allocate, *launches, "return cudaDeviceSynchronize();", "}"]
    return "\n".join(["using uint = unsigned;", *kernels, *main])


def counted_by_hardware(folder: Path) -> list[float]:
    (folder / "twins.cu").write_text(cuda_source())
    subprocess.run(["nvcc", "-w", "-arch=native", "twins.cu"], cwd=folder, check=True)
    metrics = "--metrics=" + ",".join(METRICS.values())
    command = ["ncu", "--csv", "--clock-control=none", metrics, "--log-file=counts.csv", "./a.out"]
    subprocess.run(command, cwd=folder, check=True)
    table = [line for line in (folder / "counts.csv").open() if line.startswith('"')]
    values = {
        (int(row["ID"]), row["Metric Name"]): float(row["Metric Value"].replace(",", ""))
        for row in csv.DictReader(table)
    }
    return [
        values[number, METRICS[each.memory, each.action]] for number, each in enumerate(PATTERNS)
    ]


def main() -> int:
    requests = WORKGROUP * WORKGROUPS / 32
    errors = []
    with tempfile.TemporaryDirectory() as name:
        print(f"{'pattern':60} profile hardware  (for each subgroup)")
        for pattern, theirs in zip(PATTERNS, counted_by_hardware(Path(name)), strict=True):
            ours = counted_by_profile(sys.argv[1], pattern, Path(name))
            errors.append(abs(ours / theirs - 1))
            print(f"{pattern!s:60} {ours / requests:7.2f} {theirs / requests:8.2f}", flush=True)
    close = sum(error <= TOLERANCE for error in errors)
    print(f"{close} of {len(errors)} are within 5%. The largest difference is {max(errors):.1%}.")
    return int(close < len(errors))


if __name__ == "__main__":
    sys.exit(main())

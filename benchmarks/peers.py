"""Runs compare and then each peer that is installed on the same device, and prints the ratios."""

import ctypes as c
import ctypes.util
import functools
import importlib.util
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Figures = Iterator[tuple[str, str, float]]  # Our workload, the peer's name for it, and its rate.
WORKLOADS = (
    "fma_fp32|fma_fp64|mad_int32|sgemm|copy|saxpy|reduce|scan|sort|fft|hgemm|spmv|upload|download"
)
# For child processes. Khronos's loader cuts this process's own OCL_ICD_FILENAMES short.
ENVIRONMENT = dict(os.environ)


def title_of(row: dict[str, Any]) -> str:
    if row["workload"] == "spmv":
        return "spmv power" if row["params"]["power_law"] else "spmv uniform"
    points = row["params"].get("points")
    return str(row["workload"]) + (f" {points}" if points else "")


def label_of(row: dict[str, Any]) -> str:
    return str(row["api"]) + (" own" if "kernel" in row.get("requested", {}) else "")


def rate_key(row: dict[str, Any]) -> str:
    if "items" in row:
        return "items_per_second"
    return "gbps" if row["bound"] == "memory" else "gflops"


def opencl_place(device: dict[str, Any]) -> tuple[int, int, c.c_void_p]:
    """The platform and device numbers, and the handle, of the first OpenCL device of that name."""
    cl = c.CDLL("libOpenCL.so.1")
    platforms, count = (c.c_void_p * 16)(), c.c_uint()
    cl.clGetPlatformIDs(16, platforms, c.byref(count))
    for p, platform in enumerate(platforms[: count.value]):
        handles, found, name = (c.c_void_p * 64)(), c.c_uint(), c.create_string_buffer(256)
        cl.clGetDeviceIDs(c.c_void_p(platform), c.c_ulong(0xFFFFFFFF), 64, handles, c.byref(found))
        for d, handle in enumerate(map(c.c_void_p, handles[: found.value])):
            device_name = 0x102B
            cl.clGetDeviceInfo(handle, device_name, c.c_size_t(256), name, None)
            if name.value.decode() == device["apis"]["opencl"]["name"]:
                return p, d, handle
    sys.exit(f"OpenCL does not offer {device['name']}")


def clpeak(platform: int, device: int) -> Figures:
    """The best of its vector widths. Its bandwidth test only reads, as our reduction does."""
    for workload, test in [
        ("fma_fp32", "compute-sp"),
        ("fma_fp64", "compute-dp"),
        ("mad_int32", "compute-integer"),
        ("reduce", "global-bandwidth"),
    ]:
        command = ["clpeak", "-p", str(platform), "-d", str(device), f"--{test}"]
        text = subprocess.check_output(command, text=True, env=ENVIRONMENT)
        if rates := re.findall(r"^ +(?:float|double|int)\d* +: ([\d.]+)", text, re.M):
            yield workload, f"clpeak {test}", max(map(float, rates))
        else:
            print(f"clpeak gave no figure for {test}", file=sys.stderr)


def seconds_each(launch: Callable[[], object], finish: Callable[[], object]) -> float:
    """The median of 45 warm batches of about 20 ms, by the host's clock.

    That is how long three APIs keep the device busy. A GPU that meets its power limit slows down
    within that time, so a shorter run would favour the peer.
    """

    def batch(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            launch()
        finish()
        return (time.perf_counter() - start) / count

    batch(1)
    count = int(0.02 / batch(2)) + 1
    return statistics.median(batch(count) for _ in range(45))


def clblast(library: str, device: c.c_void_p, side: int) -> Figures:
    import numpy as np

    cl, blas = c.CDLL("libOpenCL.so.1"), c.CDLL(library)
    for create in (cl.clCreateContext, cl.clCreateCommandQueue, cl.clCreateBuffer):
        create.restype = c.c_void_p
    context = c.c_void_p(cl.clCreateContext(None, 1, c.byref(device), None, None, None))
    queue = c.c_void_p(cl.clCreateCommandQueue(context, device, c.c_ulong(0), None))
    values = np.random.default_rng(1).random(side * side, np.float32)
    copy_host, row_major, no_transpose = c.c_ulong(1 << 5), 101, 111
    contents = (c.c_size_t(values.nbytes), c.c_void_p(values.ctypes.data))
    n = c.c_size_t(side)
    a, b, out = (
        (c.c_void_p(cl.clCreateBuffer(context, copy_host, *contents, None)), c.c_size_t(0), n)
        for _ in range(3)
    )

    def launch() -> None:
        shape = (row_major, no_transpose, no_transpose, n, n, n)
        operands = (c.c_float(1), *a, *b, c.c_float(0), *out)
        if status := blas.CLBlastSgemm(*shape, *operands, c.byref(queue), None):
            sys.exit(f"CLBlast failed with status {status}")

    seconds = seconds_each(launch, lambda: cl.clFinish(queue))
    yield "sgemm", "CLBlast sgemm", 2e-9 * side**3 / seconds


def pytorch(name: str, ours: dict[str, Any]) -> Figures:
    """At our sizes and with our count of the work."""
    import torch

    gpus = [i for i in range(torch.cuda.device_count()) if torch.cuda.get_device_name(i) == name]
    if not gpus:
        return
    torch.cuda.set_device(gpus[0])
    torch.backends.cuda.matmul.allow_tf32 = False
    operations: dict[str, tuple[str, Callable[[Any, Any], object]]] = {
        "sgemm": ("cuBLAS sgemm", lambda x, y: torch.mm(x, x, out=y)),
        "copy": ("PyTorch copy", lambda x, y: y.copy_(x)),
        "saxpy": ("PyTorch axpy", lambda x, y: y.add_(x, alpha=0.75)),
        "reduce": ("PyTorch sum", lambda x, y: x.sum()),
        "scan": ("PyTorch cumsum", lambda x, y: torch.cumsum(x, 0, out=y)),
        "upload": ("PyTorch pinned upload", lambda x, y: y.copy_(x)),
        "download": ("PyTorch pinned download", lambda x, y: x.copy_(y)),
    }
    for workload, (label, operation) in operations.items():
        row = ours[workload]
        shape = [row["params"]["n"]] * (2 if workload == "sgemm" else 1)
        x, y = (torch.rand(shape, device="cuda") for _ in range(2))
        if workload.endswith("load"):
            x = x.cpu().pin_memory()
        seconds = seconds_each(functools.partial(operation, x, y), torch.cuda.synchronize)
        yield workload, label, 1e-9 * row["flops" if workload == "sgemm" else "bytes"] / seconds
    for title, row in ours.items():
        params = row["params"]
        if row["workload"] == "fft":
            x = torch.rand(params["batch"], params["points"], dtype=torch.complex64, device="cuda")
            launch = functools.partial(torch.fft.fft, x)
            yield title, "cuFFT", 1e-9 * row["bytes"] / seconds_each(launch, torch.cuda.synchronize)
        if row["workload"] == "hgemm":
            torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
            x, y = (torch.rand(params[side], params["k"], device="cuda").half() for side in "mn")
            seconds = seconds_each(functools.partial(torch.mm, x, y.T), torch.cuda.synchronize)
            yield title, "cuBLAS hgemm, into fp16", 1e-9 * row["flops"] / seconds


def cusparse(program: str, name: str, ours: dict[str, Any]) -> Figures:
    """Through PyTorch, on the very matrices that our workload makes."""
    import numpy as np
    import torch

    if not torch.cuda.is_available() or torch.cuda.get_device_name() != name:
        return
    for title, row in ours.items():
        if row["workload"] != "spmv":
            continue
        params = row["params"]
        with tempfile.TemporaryDirectory() as folder:
            command = [program, "--filter=^spmv/", "--no-tune", "--benchmark_repetitions=1"]
            command += [f"--api={row['api']}", f"--device={row['device']}", f"--dump={folder}"]
            command += [f"--set={key}={params[key]}" for key in ("power_law", "entries", "rows")]
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True, env=ENVIRONMENT)
            dumped = Path(folder, "spmv", row["api"])
            starts, columns, values, x, y = (
                torch.from_numpy(np.load(dumped / f"{key}.npy").ravel().view(kind)).cuda()
                for key, kind in [
                    ("row_starts", np.int32),
                    ("columns", np.int32),
                    ("values", np.float32),
                    ("x", np.float32),
                    ("y", np.float32),
                ]
            )
        entries = params["entries"]
        with warnings.catch_warnings(action="ignore"):  # PyTorch says that CSR is in beta.
            parts = (starts, columns[:entries], values[:entries])
            matrix = torch.sparse_csr_tensor(*parts, (len(x),) * 2)
        theirs = torch.zeros_like(y)
        launch = functools.partial(torch.addmv, theirs, matrix, x, beta=0, out=theirs)
        seconds = seconds_each(launch, torch.cuda.synchronize)
        torch.testing.assert_close(theirs, y, rtol=1e-3, atol=0)
        yield title, "cuSPARSE SpMV", 1e-9 * row["bytes"] / seconds


def cub(name: str, ours: dict[str, Any]) -> Figures:
    scan, sort = ours["scan"], ours["sort"]
    with tempfile.TemporaryDirectory() as folder:
        program, source = f"{folder}/cub_times", Path(__file__).with_name("cub_times.cu")
        subprocess.check_call(["nvcc", "-O2", "-arch=native", "-o", program, source])
        counts = (str(row["params"]["n"]) for row in (scan, sort))
        scanning, sorting = map(float, subprocess.check_output([program, name, *counts]).split())
    yield "scan", "CUB InclusiveSum", 1e-9 * scan["bytes"] / scanning
    yield "sort", "CUB radix SortKeys", sort["items"] / sorting


def main(program: str, *options: str) -> None:
    command = [
        program,
        f"--filter=^({WORKLOADS})/",
        "--set=pinned=1",
        "--benchmark_format=json",
        *options,
    ]
    run = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if run.returncode != 0:
        sys.exit(run.returncode)
    results = json.loads(run.stdout)
    first = results["benchmarks"][0]["device"]
    device = next(entry for entry in results["context"]["devices"] if entry["id"] == first)
    rows = [row for row in results["benchmarks"] if row["device"] == first]
    ours = {title_of(row): row for row in rows}

    peers: list[Figures] = []
    if "opencl" in device["apis"]:
        platform, number, handle = opencl_place(device)
        if shutil.which("clpeak"):
            peers.append(clpeak(platform, number))
        if library := ctypes.util.find_library("clblast"):
            peers.append(clblast(library, handle, ours["sgemm"]["params"]["n"]))
    if importlib.util.find_spec("torch"):
        peers += [pytorch(device["name"], ours), cusparse(program, device["name"], ours)]
    if shutil.which("nvcc") and device["vendor"] == "NVIDIA":
        peers.append(cub(device["name"], ours))
    if not peers:
        sys.exit("No peer is installed: try clpeak, libclblast1, PyTorch or CUDA's toolkit.")

    print(f"{device['name']}: GFLOPS, GB/s or millions of keys a second, and ours over the peer's")
    for peer in peers:
        for workload, label, theirs in peer:
            key = rate_key(ours[workload])
            scale = 1e-6 if key == "items_per_second" else 1
            rates = {label_of(row): row[key] for row in rows if title_of(row) == workload}
            cells = (f"{a} {scale * rate:7,.0f} {rate / theirs:5.3f}x" for a, rate in rates.items())
            print(f"{workload:12} {label:23} {scale * theirs:7,.0f} ", *cells, sep="  ", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The built-in workloads, as AMD's compilers make them, do what they count on each API alike."""

import re
from collections import Counter, defaultdict

import pytest
from other_drivers import inspect, sample
from tool import ROOT

# Each takes most of a minute, so only scripts/vendors runs all three.
TARGETS = sample(["gfx900", "gfx1030", "gfx1100"], 1)
WORKLOADS = sorted(file.stem for file in ROOT.glob("kernels/*/*.toml"))
FP64 = {"RUSTICL_FEATURES": "fp64"}
# Eight chains, 64 deep in the loop and one more for the rest.
STEPS = 8 * (64 + 1)
FUSED = {
    "fma_fp32": (r"v_(fma|fmac|mad|mac)_f32", STEPS),
    "fma_one_unit": (r"v_(fma|fmac|mad|mac)_f32", STEPS),
    "fma_fp64": (r"v_fmac?_f64", STEPS),
    "fma_fp16": (r"v_pk_fmac?_f16", STEPS),
    "sgemm": (r"v_(fma|fmac|mad|mac)_f32", 8 * 8 * 8),
    "saxpy": (r"v_(fma|fmac|mad|mac)_f32", 4 + 1),
    "intensity": (r"v_(fma|fmac|mad|mac)_f32", (4 + 1) * (64 + 1)),
}
# These have given OpenCL alone scratch memory, or have nothing else to test them.
ALWAYS = sorted({*FUSED, "blur", "scan", "dot_int8", "mad_int32"} - {"fma_one_unit"})


def instructions(program):
    """By name. The listing folds repeats, and RDNA 3 can issue two as one."""
    counts, last = Counter(), []
    for line in program["assembly"].splitlines():
        if repeats := re.search(r"then repeated (\d+) times", line):
            counts.update(last * int(repeats[1]))
        else:
            last = [name.replace("dual_", "") for name in re.findall(r"\bv_[a-z]\w+", line)]
            counts.update(last)
    return counts


def count(program, pattern):
    return sum(n for name, n in instructions(program).items() if re.match(pattern, name))


@pytest.fixture(scope="module", params=TARGETS)
def programs(request):
    rest = sample([name for name in WORKLOADS if name not in ALWAYS], 2)
    found = inspect(*ALWAYS, *rest, f"--target={request.param}", "--asm", env=FP64)
    return [program for program in found if "unsupported" not in program]


def test_peak_kernels_are_fused_in_the_counted_number(all_apis, programs):
    apis = defaultdict(set)
    for program in programs:
        if program["workload"] in FUSED:
            pattern, wanted = FUSED[program["workload"]]
            assert count(program, pattern) == wanted, (program["workload"], program["api"])
            apis[program["workload"]].add(program["api"])
    # Mesa's OpenGL has no halves.
    assert apis.pop("fma_fp16") == {"vulkan", "opencl"}
    assert len(apis) >= 5 and all(len(each) == 3 for each in apis.values())


def test_integer_peaks_have_every_step(all_apis, programs):
    for program in programs:
        if program["workload"] == "mad_int32":
            assert STEPS <= count(program, "v_mul_lo_u32|v_mad_") <= STEPS + 8
        if program["workload"] == "dot_int8" and program["target"] != "gfx900":
            assert count(program, "v_dot4") == STEPS


def test_nothing_uses_scratch_or_is_far_longer_on_one_api(all_apis, programs):
    sizes = defaultdict(list)
    for program in programs:
        assert (program["scratch_bytes"], program["spills"]) == (0, 0), program["shader"]
        sizes[program["workload"], program["pass"]].append(program["code_bytes"])
    assert {name: each for name, each in sizes.items() if max(each) > 1.6 * min(each) + 200} == {}


def test_occupancy_is_never_above_the_drivers_own_figure_and_mostly_equal(all_apis, programs):
    """radeonsi counts subgroups where only whole groups can run, and takes each to be of 64."""
    most = 10 if programs[0]["target"] == "gfx900" else 16
    pairs = [
        (round(program["occupancy"] * most, 2), program["statistics"]["Max Waves"])
        for program in programs
        if program["api"] == "opengl" and program["subgroup_size"] == 64
    ]
    assert len(pairs) >= len(ALWAYS)
    assert all(ours <= theirs for ours, theirs in pairs), pairs
    assert sum(ours == theirs for ours, theirs in pairs) >= 0.7 * len(pairs), pairs


def test_an_image_that_is_a_buffer_needs_no_scratch(all_apis):
    [program] = inspect(
        ROOT / "examples/prefilter/prefilter.toml", "--target=gfx1030", "--api=opencl"
    )
    assert program["scratch_bytes"] == 0 and program["code_bytes"] < 25_000

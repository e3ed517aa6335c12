"""AMD's real drivers, on GPUs that Mesa's shim stands in for."""

import json

import pytest
from other_drivers import on_amd, sample
from tool import BRIEF

# The architecture, units, fp32 GFLOPS and GB/s of the products that the shim recorded.
CHIPS = {
    "polaris10": ("gfx803", 36, 6175, 256),  # RX 580
    "vega10": ("gfx900", 64, 13353, 484),  # RX Vega 64, at its highest clock
    "vega20": ("gfx906", 60, 13056, 1024),  # Radeon Pro VII
    "raven": ("gfx902", 10, 1792, 38.4),  # Vega 10, with DDR4-2400
    "renoir": ("gfx90c", 7, 1613, 42.7),  # with DDR4-2666
    "navi10": ("gfx1010", 40, 9754, 448),  # RX 5700 XT
    "navi21": ("gfx1030", 60, 16170, 512),  # RX 6800
    "vangogh": ("gfx1033", 8, 1638, 88),  # Steam Deck
    "rembrandt": ("gfx1035", 12, 3379, 102.4),  # 680M, with LPDDR5-6400
    "navi31": ("gfx1100", 96, 61420, 960),  # RX 7900 XTX
    "navi33": ("gfx1102", 32, 21750, 288),  # RX 7600
    "phoenix": ("gfx1103", 12, 8294, 120),  # 780M, with LPDDR5X-7500
    "strix1": ("gfx1150", 16, 11878, 120),  # 890M, likewise
    "gfx1201": ("gfx1201", 64, 48660, 644),  # RX 9070 XT, known only by its PCI ID
}
INTEGRATED = {"raven", "renoir", "rembrandt", "phoenix", "strix1"}


def gpus(run):
    assert run.status == 0, run
    return [device for device in json.loads(run.out)["devices"] if device["type"] == "gpu"]


@pytest.mark.parametrize("chip", CHIPS)
def test_each_chip_has_both_peaks_from_vulkan_and_the_kernel_alone(all_apis, chip):
    [gpu] = gpus(on_amd(chip, "devices", "--json", "--api=vulkan"))
    code, *figures = CHIPS[chip]
    found = [gpu["peak"][name]["value"] for name in ("units", "fp32", "memory")]
    assert (gpu["architecture_code"], found) == (code, pytest.approx(figures, rel=0.005))
    assert gpu["peak"]["memory"]["unverified"] == (chip in INTEGRATED)


@pytest.mark.parametrize("chip", sample(CHIPS, 2))
def test_the_three_apis_are_one_device(all_apis, chip):
    [gpu] = gpus(on_amd(chip, "devices", "--json"))
    assert sorted(gpu["apis"]) == ["opencl", "opengl", "vulkan"]


def test_a_gpu_without_opencl_says_what_brings_it_though_the_cpu_has_it(all_apis):
    run = on_amd("navi21", "devices", "--json", env={"RUSTICL_ENABLE": "llvmpipe"})
    [gpu] = gpus(run)
    assert json.loads(run.out)["unavailable"] == {}
    assert "RUSTICL_ENABLE=radeonsi" in gpu["missing"]["opencl"]
    assert "gpu0 (AMD Radeon RX 6800 (RADV NAVI21)) has no OpenCL" in run.text


def test_nothing_is_timed_where_nothing_executes(all_apis):
    run = on_amd("navi21", *BRIEF, "--filter=^(upload|saxpy)/", "--benchmark_format=json")
    assert run.status == 1 and json.loads(run.out)["benchmarks"] == []
    assert len(run.rows) == 9 and all("executes nothing" in row["reason"] for row in run.rows)

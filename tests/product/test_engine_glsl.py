"""GLSL as engines write it, which their own hosts complete or only some drivers accept."""

import numpy as np
import pytest
from tool import compare, measure, write

BLOCK = "layout(std430, binding = 0) writeonly buffer Out { uint found[]; };\n"
SIZE = "layout(local_size_x = 64) in;\n"
MAIN = "void main() { uint k = gl_GlobalInvocationID.x; found[k] = triple(k); }\n"
TRIPLE = "uint triple(uint x) { return 3u * x; }\n"
COUNT = 128


def triples_on_every_api(folder, text, *options, **keys):
    """Returns the warnings."""
    files = {
        "w.toml": {
            "buffers": {"found": {"count": COUNT, "expect": "wanted.npy"}},
            "pass": [{"shader": "s.comp", "threads": COUNT} | keys],
        },
        "s.comp": "#version 450\n" + text,
        "triple.glsl": TRIPLE,
        "linked.glsl": "#version 450\n" + TRIPLE,
        "wanted.npy": 3 * np.arange(COUNT, dtype=np.uint32),
    }
    run = measure(write(folder, files), *options)
    assert [(row["status"], row["checked_against"]) for row in run.rows] == [
        ("ok", "expect")
    ] * 3, run
    return " ".join(warning for row in run.rows for warning in row["warnings"])


@pytest.mark.parametrize(
    "line", ['#pragma include "triple.glsl"', '#include "triple.glsl";', "#include triple.glsl"]
)
def test_each_form_of_include(all_apis, tmp_path, line):
    triples_on_every_api(tmp_path, f"{line}\n{SIZE}{BLOCK}{MAIN}")


@pytest.mark.parametrize(
    ("declarations", "warning"),
    [
        (BLOCK + "shared uint a = 0u, b[2] = uint[](1u, 2u);", "has an initialiser"),
        (BLOCK.replace("{ ", "{\nlayout(location = 2) "), "has a location"),
        ("#define OUT restrict buffer\n" + BLOCK.replace("buffer", "restrict OUT"), "twice"),
    ],
)
def test_what_only_some_drivers_accept_runs_with_a_warning(
    all_apis, tmp_path, declarations, warning
):
    assert warning in triples_on_every_api(tmp_path, f"{SIZE}{declarations}\n{TRIPLE}{MAIN}")


def test_debug_printf_stops_no_api(all_apis, tmp_path):
    main = MAIN.replace("found[k] =", 'debugPrintfEXT("%u", k); found[k] =')
    extension = "#extension GL_EXT_debug_printf : require\n"
    triples_on_every_api(tmp_path, extension + SIZE + BLOCK + TRIPLE + main)


def test_the_workload_gives_a_missing_workgroup_size(all_apis, tmp_path):
    main = MAIN.replace("triple(k)", "triple(k) + gl_WorkGroupSize.x - 32u")
    triples_on_every_api(tmp_path, BLOCK + TRIPLE + main, local_size=32)


def test_a_missing_workgroup_size_is_guessed(tmp_path):
    file = write(tmp_path, {"s.comp": f"#version 450\n{BLOCK}{TRIPLE}{MAIN}"})
    assert "local_size = 64" in compare("init", file).out
    assert "workgroups of 64, since the shader declares no size" in compare("check", file).out


def test_link_adds_a_file_to_a_workload_and_to_a_bare_shader(all_apis, tmp_path):
    link = f"--link={tmp_path}/linked.glsl"
    triples_on_every_api(tmp_path, f"{SIZE}{BLOCK}uint triple(uint x);\n{MAIN}", link)
    shader = tmp_path / "s.comp"
    assert compare("check", shader).status == 2
    assert compare("check", shader, link).status == 0
    assert compare("init", shader, link, f"--out={tmp_path}/made.toml").status == 0
    assert compare("check", tmp_path / "made.toml").status == 0
    assert compare("check", tmp_path / "made.toml", link).status == 0
    missing = compare("check", shader, "--link=absent.glsl")
    assert missing.status == 2 and "--link absent.glsl: there is no such file" in missing.text

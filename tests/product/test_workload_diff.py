"""`compare diff` of a workload and of its port, which has other names, bindings and layouts."""

import json

import numpy as np
import pytest
from junit import kinds, outcomes
from tool import compare, write

pytestmark = pytest.mark.usefixtures("all_apis")

FETCH = """#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = {0}) uniform sampler2D {2};
layout(binding = {1}) writeonly uniform image2D {3};
void main() {{
  vec2 place = vec2(gl_GlobalInvocationID.xy) / 13.0;
  imageStore({3}, ivec2(gl_GlobalInvocationID.xy), textureLod({2}, place, 0.0));
}}"""
GRADE = """#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = {0}) uniform sampler2D {2};
layout(std430, binding = {1}) writeonly buffer {3} {{ float values[]; }};
{4}
void main() {{
  uvec2 at = gl_GlobalInvocationID.xy;
  float value = texelFetch({2}, ivec2(at), 0).r;
  values[at.y * 16 + at.x] = value * gain + lift;
}}"""
PICTURE = np.random.default_rng(1).random((16, 16, 4), dtype="f4")


def files_of(names, bindings, uniforms):
    scene, scaled, graded = names
    workload = {
        "images": {
            scene: {"size": [16, 16], "format": "rgba32f", "init": "scene.npy", "filter": "linear"},
            scaled: {"size": [16, 16], "format": "rgba32f"},
        },
        "buffers": {graded: {"count": 256}},
        "pass": [
            {"shader": "fetch.comp", "groups": [2, 2]},
            {"shader": "grade.comp", "groups": [2, 2], "uniforms": {"gain": 2.0, "lift": 0.25}},
        ],
    }
    return {
        "frame.toml": workload,
        "fetch.comp": FETCH.format(*bindings, scene, scaled),
        "grade.comp": GRADE.format(*bindings, scaled, graded, uniforms),
        "scene.npy": PICTURE,
    }


def diff_with(folder, seed):
    original = files_of(["scene", "scaled", "Graded"], [0, 1], "uniform float gain, lift;")
    pushed = "layout(push_constant) uniform Pushed { float lift; float gain; };"
    port = files_of(["source", "middle", "Result"], [5, 2], pushed)
    seed(port, port["frame.toml"])
    files = [write(folder / "a", original), write(folder / "b", port)]
    run = compare("diff", *files, "--json", f"--out={folder}/diff.xml")
    assert run.status in {0, 1}, run
    assert kinds(outcomes(folder / "diff.xml")).count("failure") == run.status
    return run.status, json.loads(run.out)


def test_a_true_port_is_equal_and_each_pass_has_two_times(tmp_path):
    status, report = diff_with(tmp_path, lambda files, workload: None)
    assert (status, report["first_difference"]) == (0, None)
    assert [len(each["times"]) for each in report["passes"]] == [2, 2]
    assert all(time > 0 for each in report["passes"] for time in each["times"])


def edit_shader(files, _):
    files["grade.comp"] = files["grade.comp"].replace("+ lift", "- lift")


def drop_first_pass(_, port):
    del port["pass"][0], port["images"]["source"]


SEEDS = {
    "input": (1, "'scene'", lambda files, _: files.update({"scene.npy": PICTURE[::-1]})),
    "uniform": (2, "'gain' is 2.0", lambda _, port: port["pass"][1]["uniforms"].update(gain=0.5)),
    "groups": (2, "2 x 1 x 1", lambda _, port: port["pass"][1].update(groups=[2, 1])),
    "sampler": (1, "nearest", lambda _, port: port["images"]["source"].update(filter="nearest")),
    "format": (1, "rgba8", lambda _, port: port["images"]["middle"].update(format="rgba8")),
    "shader": (2, "grade.comp:9", edit_shader),
    "missing-pass": (1, "fetch", drop_first_pass),
}


@pytest.mark.parametrize("cause", SEEDS)
def test_each_seeded_cause_is_named_at_its_pass(tmp_path, cause):
    number, said, seed = SEEDS[cause]
    status, report = diff_with(tmp_path, seed)
    first = report["first_difference"]
    assert (status, first["pass"], first["cause"]) == (1, number, cause), first
    assert said in first["message"]

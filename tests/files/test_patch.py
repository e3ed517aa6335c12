"""`emit --to=patch`: it applies, Vulkan's compiler takes the result, and that computes alike."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from tool import ROOT, UNDER_WINE, compare, write

HEAD = "#version 430\nlayout(local_size_x = 8) in;\n#define k gl_GlobalInvocationID.x\n"
OUT = "layout(std430, binding = 0) buffer Out { float x[]; };\n"


def outputs(file, dump):
    run = compare("check", file, "--quick", f"--dump={dump}")
    assert run.status == 0, run
    return {path.name: np.load(path).tobytes() for path in dump.rglob("*.npy")}


def patched(file, *options):
    """The patch, once it has been applied in the file's folder and tried."""
    folder = file.parent
    before = outputs(file, folder / "before")
    run = compare("emit", file.name, "--to=patch", "--out=fix.patch", *options, cwd=folder)
    assert run.status == 0, run
    subprocess.run("patch --binary -p1 -F0 <fix.patch", shell=True, cwd=folder, check=True)
    for shader in folder.glob("*.comp"):
        strict = [
            "glslangValidator",
            "-V",
            "--target-env",
            "vulkan1.1",
            shader,
            "-o",
            folder / "s.spv",
        ]
        strict += ["-DGROUP=8", "-DFORMAT=rgba8", "-DFINISH=vec3"]
        assert subprocess.run(strict, check=False).returncode == 0, shader.read_text()
    assert before and outputs(file, folder / "after") == before
    again = compare("emit", file, "--to=patch")
    assert (again.status, again.out) == (0, ""), again
    return (folder / "fix.patch").read_bytes().decode()


def own(folder, source, uniforms=(), buffers=(), **top):
    run = {"shader": "s.comp", "groups": 1, "uniforms": dict(uniforms)}
    workload = {
        "buffers": {"x": {"count": 8, "init": "iota"}, **dict(buffers)},
        "pass": [run],
        **top,
    }
    return write(folder, {"w.toml": workload, "s.comp": source})


def changed_lines(patch):
    return [line for line in patch.splitlines() if line[:1] in "+-" and line[:3] not in "+++ ---"]


@pytest.mark.parametrize(
    "name", ["bitonic", "bloom", "fluid", "gaussian", "particles", "prefilter"]
)
def test_each_example_with_its_includes(tmp_path, name):
    shutil.copytree(ROOT / "examples" / name, tmp_path / name)
    assert patched(tmp_path / name / f"{name}.toml")


def test_uniforms_are_wrapped_where_they_stand_with_their_comments(tmp_path):
    source = f"{HEAD}uniform float a; // gain\n/* shift */\nuniform highp vec2 b;\n{OUT}"
    source += "layout(location = 7) uniform int c;  // late\nvoid main() { x[k] += a + b.y + c; }\n"
    assert changed_lines(patched(own(tmp_path, source, {"a": 2, "b": [0, 3], "c": 5}))) == [
        "-uniform float a; // gain",
        "+layout(push_constant, std140) uniform Uniforms {",
        "+  float a; // gain",
        "-uniform highp vec2 b;",
        "+  highp vec2 b;",
        "+  int c;  // late",
        "+};",
        "-layout(location = 7) uniform int c;  // late",
    ]


def test_an_initialiser_that_the_host_leaves_alone_is_kept(tmp_path):
    source = f"{HEAD}{OUT}uniform float a = 2.0, b = 3.0;\nuniform float w[] = float[](1.0, 4.0);\n"
    source += "void main() { x[k] = a * x[k] + b + w[k % 2u]; }\n"
    patch = patched(own(tmp_path, source, {"b": 7, "w": [5, 6]}))
    assert "+const float a = 2.0;" in patch and "float b /* = 3.0 */;" in patch
    assert "push_constant" not in patch


def test_a_uniform_that_needs_a_later_type_gets_a_block_of_its_own(tmp_path):
    source = f"{HEAD}{OUT}uniform float a;\nfloat twice() {{ return 2.0 * a; }}\n"
    source += "struct S { float v; };\nuniform S s;\n#if 0\nuniform int unseen;\n#endif\n"
    source += "void main() { x[k] += twice() + s.v; }\n"
    assert patched(own(tmp_path, source, {"a": 2, "s.v": 3})).count("uniform Uniforms") == 3


def test_counters_bindings_and_reserved_words(tmp_path):
    source = f"""{HEAD.replace("430", "460 compatibility")}buffer Out {{ float x[]; }};
layout(binding = 0, offset = 4) uniform atomic_uint up, down;
uniform sampler2D sampler, other;
layout(shared) uniform Block {{ float scale; }};
#define NEXT(c) atomicCounterIncrement(c)
float look(sampler2D texture2D) {{ return texelFetch(texture2D, ivec2(0), 0).x; }}
void main() {{
  if (k != 0u) return;
  x[0] = float(NEXT(up)) + scale * look(sampler) + look(other);
  x[1] = float(atomicCounterSubtract(up, atomicCounterDecrement(down) >> 31)) + atomicCounter(up);
}}"""
    images = {name: {"size": [1, 1], "init": "random"} for name in ("sampler", "other")}
    patch = patched(own(tmp_path, source, {"scale": 3}, {"up": {}, "down": {}}, images=images))
    assert (
        "\\ No newline at end of file" in patch and "buffer down_counter { uint down; };" in patch
    )


def test_a_uniform_is_not_moved_past_a_macro_that_changes(tmp_path):
    source = f"{HEAD}{OUT}#define N 2\nuniform vec4 c[N];\n#undef N\n#define N 4\n"
    source += "uniform vec4 d[N];\nvoid main() { x[k] = float(c.length() + d.length()); }\n"
    patched(own(tmp_path, source))
    assert len(re.findall(r"uniform \w+ {", (tmp_path / "s.comp").read_text())) == 2


def test_macros_as_qualifiers_structs_in_place_and_branches_not_taken(tmp_path):
    source = f"""{HEAD}#define RO readonly
layout(row_major) uniform;
{OUT}layout(std430, binding = 0) RO buffer In {{ float y; }};
uniform struct Camera {{ mat2 turn; }} camera;
uniform float a, /* and */ b;
#ifdef MORE
layout(binding = 0) uniform atomic_uint count;
uniform sampler2D noise;
#endif
void main() {{ x[k] += y + camera.turn[1].x + a + b; }}
"""
    file = own(tmp_path, source, {"camera.turn": [1, 2, 3, 4], "a": 1, "b": 2})
    assert "column_major" in patched(file)
    text = (tmp_path / "s.comp").read_text()
    assert "/* and */" in text and sorted(re.findall(r"binding = (\d)", text)) == list("0123")


TWO_BRANCHES = f"""{HEAD}{OUT}#ifdef LIMITED
uniform uint last = 2u;
void main() {{ if (k < last) x[k] += 1.0; }}
#else
uniform float gain = 1.0;
void main() {{ x[k] *= gain; }}
#endif
"""


def test_a_uniform_in_a_branch_that_is_not_taken_stays_a_uniform(tmp_path):
    patched(own(tmp_path, TWO_BRANCHES, {"gain": 2}))
    assert "const" not in (tmp_path / "s.comp").read_text()
    strict = ["glslangValidator", "-V", "-DLIMITED", "s.comp"]
    subprocess.run(strict, cwd=tmp_path, check=True)


def test_a_file_that_is_used_under_two_sets_of_macros_gets_one_patch(tmp_path):
    passes = [
        {"shader": "s.comp", "groups": 1, "uniforms": {"gain": 2}},
        {"shader": "s.comp", "groups": 1, "uniforms": {"last": 5}, "defines": {"LIMITED": 1}},
    ]
    workload = {"buffers": {"x": {"count": 8, "init": "iota"}}, "pass": passes}
    patch = patched(write(tmp_path, {"w.toml": workload, "s.comp": TWO_BRANCHES}))
    assert patch.count("+++ ") == 1


def test_a_shader_with_its_own_branch_for_vulkan_gets_no_patch(tmp_path):
    source = f"""{HEAD}{OUT}#ifdef VULKAN
layout(push_constant) uniform Settings {{ float gain; }};
#else
uniform float gain;
#endif
void main() {{ x[k] *= gain; }}
"""
    run = compare("emit", own(tmp_path, source, {"gain": 2}), "--to=patch")
    assert (run.status, run.out) == (0, ""), run


def test_a_clash_that_a_macro_hides_is_not_called_valid(tmp_path):
    source = f"{HEAD}{OUT}#define IMAGE(name) layout(r32f) uniform image2D name\nIMAGE(picture);\n"
    run = compare("emit", own(tmp_path, source + "void main() { x[k] = 1.0; }"), "--to=patch")
    assert run.status == 2 and "both have binding 0" in run.err


def test_line_ends_stay(tmp_path):
    source = f"{HEAD}{OUT}uniform float a;\nvoid main() {{ x[k] *= a; }}\n".replace("\n", "\r\n")
    file = own(tmp_path, source.encode(), {"a": 2})
    patched(file, "--vk-uniforms=ubo")
    text = (tmp_path / "s.comp").read_bytes()
    assert text.count(b"\n") == text.count(b"\r\n") and b"binding = 1) uniform Uniforms" in text


def test_what_only_some_drivers_accept_is_fixed(tmp_path):
    source = f"{HEAD}{OUT}uniform float a;\nconst /* why */ float b = a * 2.0;\n"
    source += "float cosh(float v) { return v; }\nvoid main() { x[k] = cosh(b); }\n"
    assert "/* why */" in patched(own(tmp_path, source, {"a": 2})).split("+++")[1]


def test_a_patch_for_files_elsewhere_says_where_it_applies(tmp_path):
    file = own(tmp_path, f"{HEAD}{OUT}uniform float a;\nvoid main() {{ x[k] *= a; }}\n", {"a": 2})
    run = compare("emit", file, "--to=patch", cwd=ROOT)
    drive = "Z:" if UNDER_WINE else ""
    assert run.out.startswith(f"Apply this in {drive}{tmp_path}, with patch -p1.\n--- a/s.comp\n")


def test_what_no_patch_can_mend_exits_2(tmp_path):
    source = f"{HEAD}{OUT}#define U(name) uniform float name\nU(a);\nvoid main() {{ x[k] *= a; }}\n"
    run = compare("emit", own(tmp_path, source), "--to=patch")
    assert (run.status, run.out) == (2, "") and "s.comp:6" in run.err
    assert compare("emit", "saxpy", "--to=patch").status == 2

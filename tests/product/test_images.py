"""How images are held and judged, on real drivers."""

import numpy as np
import pytest
from tool import measure, write

pytestmark = pytest.mark.usefixtures("all_apis")

HEAD = "#version 430\nlayout(local_size_x = 4, local_size_y = 4) in;\n"
AT = "ivec2 at = ivec2(gl_GlobalInvocationID);"
HALVE = f"""{HEAD}uniform sampler2D source;
layout(rgba32f) writeonly uniform image2D target;
void main() {{ {AT} imageStore(target, at, 0.5 * texture(source, (at + 0.5) / 16.0)); }}"""
TEXELS = np.random.default_rng(3).random((16, 16, 4), np.float32)


def halving(tmp_path, target, files=None, source=None, **keys):
    workload = {
        "images": {"source": {"init": "source.npy"} | (source or {}), "target": {"size": [16, 16]}},
        "pass": [{"shader": "halve.comp", "threads": [16, 16]} | keys],
    }
    workload["images"]["target"] |= target
    files = {"w.toml": workload, "halve.comp": HALVE, "source.npy": TEXELS} | (files or {})
    return {row["api"]: row for row in measure(write(tmp_path, files)).rows}


def test_opencl_uses_its_own_images_where_it_can_and_the_row_says_which(tmp_path):
    rows = halving(tmp_path, {}, source={"levels": 2})
    assert rows["opencl"]["images"] == {"source": "buffer", "target": "native"}
    assert "'source' is a buffer here" in rows["opencl"]["warnings"][0]
    assert "has one level" in rows["opencl"]["warnings"][0]
    assert rows["vulkan"]["images"] == {"source": "native", "target": "native"}
    assert set(halving(tmp_path, {})["opencl"]["images"].values()) == {"native"}


@pytest.mark.parametrize(
    ("parameters", "statement", "form"),
    [
        (
            "read_only image2d_t source, sampler_t any, write_only image2d_t target",
            "float2 place = (convert_float2(at) + 0.5f) / 16;"
            "write_imagef(target, at, read_imagef(source, any, place) / 2);",
            "native",
        ),
        (
            "__global const float4* source, __global float4* target",
            "target[at.y * 16 + at.x] = source[at.y * 16 + at.x] / 2;",
            "buffer",
        ),
    ],
)
def test_a_users_kernel_takes_images_or_pointers(tmp_path, parameters, statement, form):
    kernel = f"""__kernel void halve({parameters}) {{
      int2 at = (int2)(get_global_id(0), get_global_id(1)); {statement} }}"""
    row = halving(tmp_path, {}, {"halve.cl": kernel}, opencl="halve.cl")["opencl"]
    assert (row["status"], row["checked_against"]) == ("ok", "other-apis"), row
    assert set(row["images"].values()) == {form}


def flawed(noise=0.0, flipped=0):
    expected = 0.5 * TEXELS + np.float32(noise)
    expected[3, :flipped] += 1
    return {"after.npy": expected}


@pytest.mark.parametrize(
    ("check", "files", "status", "said"),
    [
        (None, flawed(noise=0.001), "wrong", "256 of 256"),
        ({"psnr": 50}, flawed(noise=0.001), "ok", "a PSNR of 50 dB or more"),
        ({"psnr": 55}, flawed(noise=0.001), "wrong", "PSNR 54.0 dB"),
        ({"psnr": 50}, flawed(noise=np.nan), "wrong", "PSNR -inf dB"),
        (None, flawed(flipped=1), "wrong", "1 of 256"),
        ({"outliers": 0.01}, flawed(flipped=2), "ok", "1% of its elements may be anything"),
        ({"outliers": 0.01}, flawed(flipped=3), "wrong", "3 of 256"),
        ({"outliers": 0.01}, flawed(noise=0.001), "wrong", "256 of 256"),
        ({"abs": 0.002, "outliers": 0.01}, flawed(0.001, 2), "ok", "allows outliers"),
        ({"psnr": 1}, flawed(), "ok", "Zeros would pass"),
    ],
)
def test_looser_checks_hold_their_bounds_and_are_declared(tmp_path, check, files, status, said):
    target = {"expect": "after.npy"} | ({"check": check} if check else {})
    for row in halving(tmp_path, target, files).values():
        assert row["status"] == status
        assert said in " ".join([row.get("reason", ""), *row["warnings"]])


@pytest.mark.parametrize(("side", "said"), [(6, True), (8, False)])
def test_a_mismatch_after_mipmaps_of_an_odd_side_has_that_as_a_cause(tmp_path, side, said):
    image = {"size": [side, 2], "format": "r32f", "levels": "all", "init": [1], "expect": [2]}
    file = write(tmp_path, {"w.toml": {"images": {"a": image}, "pass": [{"mipmaps": "a"}]}})
    for row in measure(file).rows:
        assert row["status"] == "wrong"
        assert any("halves an odd side" in text for text in row["warnings"]) == said


@pytest.mark.parametrize(
    "name", ["rgb_bptc_unsigned_float", "rgb_bptc_signed_float", "rgba_bptc_unorm"]
)
def test_the_kernels_decoder_agrees_with_the_drivers_on_every_mode(tmp_path, name):
    shader = HALVE.replace("texture(source, (at + 0.5) / 16.0)", "texelFetch(source, at, 0)")
    workload = {
        "images": {
            "source": {"size": [256, 256], "format": f"compressed_{name}", "init": "random"},
            "target": {"size": [256, 256], "check": {"rel": 0.002, "abs": 1e-7}},
        },
        "pass": [{"shader": "a.comp", "threads": [256, 256]}],
    }
    run = measure(write(tmp_path, {"w.toml": workload, "a.comp": shader}))
    assert [(r["status"], r["checked_against"]) for r in run.rows] == [("ok", "other-apis")] * 3, (
        run
    )


def test_a_wrong_level_is_named_with_its_file(tmp_path):
    files = {"0.npy": 0 * TEXELS, "1.npy": 0.5 * TEXELS[:8, :8]}
    files["1.npy"][2, 5, 1] += 1
    target = {"levels": 3, "expect": ["0.npy", "1.npy"]}
    rows = halving(tmp_path, target, files, bind={"target": {"image": "target", "level": 1}})
    for row in rows.values():
        assert "from 1.npy in 1 of 320" in row["reason"]
        assert "level 1, texel (5, 2).g" in row["reason"]


def test_levels_with_no_expect_are_left_to_the_other_apis(tmp_path):
    lazy = HALVE.replace("imageStore(", "if (at.x < 0) imageStore(")
    files = {"0.npy": 0 * TEXELS, "lazy.comp": lazy}
    bind = {"target": {"image": "target", "level": 1}}
    rows = halving(tmp_path, {"levels": 2, "expect": "0.npy"}, files, bind=bind, vulkan="lazy.comp")
    assert rows["vulkan"]["status"] == "wrong"
    assert "level 1" in rows["vulkan"]["reason"]


WRITES = """#version 430
layout(local_size_x = 4) in;
layout(std430) buffer Out { TYPE values[]; };
void main() { uint i = gl_GlobalInvocationID.x; values[i] = TYPE(i) / TYPE(1.5); }"""


def writes(kind, name="arena", **extents):
    bind = {"Out": {"buffer": name} | extents}
    return {"shader": "a.comp", "groups": 1, "defines": {"TYPE": {"text": kind}}, "bind": bind}


def copies(name, offset):
    return {"copy": [name, {"buffer": "arena", "offset": offset, "size": 16}]}


@pytest.mark.parametrize(
    "passes",
    [
        [writes("float", size=16), writes("uint", offset=256)],
        [writes("uint", offset=256), writes("float")],
        [writes("float"), writes("float", offset=256), writes("uint", offset=256)],
        [writes("float", "a"), writes("uint", "b"), copies("b", 256), copies("a", 0)],
    ],
)
def test_ranges_of_one_buffer_are_each_compared_in_their_own_type(tmp_path, passes):
    expected = np.zeros(68, np.uint32)
    expected[:4] = np.float32([0, 0.66666, 1.33333, 2]).view(np.uint32)
    expected[64:] = [0, 1, 2, 4]
    buffers = {"arena": {"count": 68, "expect": "after.bin"}}
    if "copy" in passes[-1]:
        buffers |= {"a": {"count": 4}, "b": {"count": 4}}
    workload = {"buffers": buffers, "pass": passes}
    files = {"w.toml": workload, "a.comp": WRITES, "after.bin": expected.tobytes()}
    for row in measure(write(tmp_path, files)).rows:
        assert "in 1 of" in row["reason"]
        assert "(from byte 256)" in row["reason"]
        assert "[3]: 3, not 4" in row["reason"]

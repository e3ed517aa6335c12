"""Pictures, levels and ranges that are refused before any device is opened."""

import io
import struct

import numpy as np
import picture_files
import pytest
from PIL import Image
from tool import compare, write

SHADER = """#version 430
layout(local_size_x = 1) in;
uniform sampler2D source;
layout(std430) buffer Found { vec4 found[]; };
void main() { found[0] = textureLod(source, vec2(0.5), 1.0); }"""
TEXELS = np.zeros((4, 8, 4), np.float32)


def refusal(tmp_path, source=None, files=None, passes=(), shader=SHADER, bind=None):
    workload = {
        "buffers": {"Found": {"count": 32}},
        "images": {"source": source or {"size": [8, 4], "levels": 2}},
        "pass": [{"shader": "a.comp", "groups": 1, "bind": bind or {}}, *passes],
    }
    run = compare(write(tmp_path, {"w.toml": workload, "a.comp": shader} | (files or {})))
    assert run.status == 2, run
    assert "w.toml:" in run.err
    return run.text


def encoded(kind):
    file = io.BytesIO()
    noise = np.random.default_rng(1).integers(0, 256, (32, 32, 3), np.uint8)
    Image.fromarray(noise).save(file, kind)
    return file.getvalue()


WHOLE = {
    "a.png": encoded("PNG"),
    "a.jpg": encoded("JPEG"),
    "a.hdr": picture_files.hdr(np.full((4, 64, 4), 128, np.uint8)),
    "a.exr": picture_files.exr(TEXELS[..., :3]),
    "a.dds": picture_files.dds((8, 4), [TEXELS], 2),
    "a.ktx2": picture_files.ktx2((8, 4), [TEXELS], 109, scheme=2),
}


@pytest.mark.parametrize("name", WHOLE)
@pytest.mark.parametrize("kept", [0, 10, -40])
def test_a_picture_that_is_cut_short(tmp_path, name, kept):
    text = refusal(tmp_path, {"init": name}, {name: WHOLE[name][:kept]})
    assert name in text
    assert "the init of 'source'" in text


ENORMOUS = {
    "a.png": WHOLE["a.png"][:16] + struct.pack(">2I", 15000, 15000) + WHOLE["a.png"][24:],
    "a.hdr": WHOLE["a.hdr"].replace(b"-Y 4 +X 64", b"-Y 9000 +X 9000"),
    "a.exr": picture_files.exr(TEXELS[..., :3], claimed=(200000, 200000)),
    "a.dds": picture_files.dds((2**31, 2**31), [TEXELS], 2),
    "a.ktx2": picture_files.ktx2((8, 4), [TEXELS], 109, layers=2**32 - 1, scheme=2),
}


@pytest.mark.parametrize("name", ENORMOUS)
def test_a_header_that_claims_an_enormous_picture(tmp_path, name):
    assert f"{name}: its header claims" in refusal(tmp_path, {"init": name}, {name: ENORMOUS[name]})


FILES = WHOLE | {
    "0.npy": TEXELS,
    "far.npy": TEXELS[..., :1] + 2,
    "bc1.dds": picture_files.dds((8, 4), [np.zeros(16, np.uint8)], letters=b"DXT1"),
    "astc.ktx2": picture_files.ktx2((8, 4), [TEXELS], 157),
    "deep.dds": picture_files.dds((8, 4), [TEXELS] * 9, 2),
}


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ({"init": ["0.npy", "0.npy"]}, "the shape (4, 8, 4), but level 1 needs (2, 4, 4)"),
        ({"init": ["0.npy", "0.npy"], "levels": 1}, "would be level 1, but it has only level 0"),
        ({"init": "a.dds", "size": [4, 4]}, "a.dds holds 8 x 4 texels, but it needs 4 x 4"),
        ({"size": [8, 4], "expect": "a.png"}, "the expect of 'source'"),
        ({"size": [8, 4], "levels": 5}, "has at most 4"),
        ({"init": "deep.dds"}, "in 9 levels"),
        ({"init": "astc.ktx2"}, "its VkFormat is 157"),
        ({"init": "bc1.dds", "format": "rgba8"}, "blocks are not converted"),
        ({"init": "bc1.dds", "levels": "all"}, "must give all of its 4 levels"),
        ({"init": "far.npy", "format": "depth_component32f"}, "depths from 0 to 1"),
        ({"size": [8, 4], "shape": "cube"}, "six square faces"),
        ({"size": [4, 4], "shape": "cube"}, "choose a `layer`"),
        ({"size": [4, 4], "shape": "ball"}, "'shape' must be one of 1d, 2d"),
        ({"size": [1, 1], "init": [1, 2, 3]}, "has 3 values, and 4 are needed"),
        ({"size": [1, 1], "init": [2], "format": "r8"}, "which a unorm8 cannot hold"),
        ({"size": [1, 1], "init": [2.5], "format": "depth_component32f"}, "depths from 0 to 1"),
        ({"size": [1, 1], "check": {"psnr": 40, "abs": 1}}, "the only key of its check"),
        ({"size": [1, 1], "check": {"outliers": 5}}, "a share below 1"),
    ],
)
def test_an_image_that_does_not_fit(tmp_path, source, said):
    assert said in refusal(tmp_path, source, FILES)


@pytest.mark.parametrize(
    ("bind", "said"),
    [
        (
            {"source": {"image": "source", "level": 2}},
            "level 2 does not exist: it has levels 0 to 1",
        ),
        ({"source": {"image": "source", "offset": 256}}, "no offset or size"),
        ({"Found": {"buffer": "Found", "offset": 20}}, "the offset 20 is misaligned"),
        ({"Found": {"buffer": "Found", "size": 18}}, "the size 18 is misaligned"),
        ({"Found": {"buffer": "Found", "offset": 512}}, "past the end of its 512 bytes"),
        ({"Found": {"buffer": "Found", "offset": 256, "size": 272}}, "past the end"),
        ({"Found": {"buffer": "Found", "level": 0}}, "no level or layer"),
    ],
)
def test_a_part_that_does_not_exist(tmp_path, bind, said):
    text = refusal(tmp_path, bind=bind)
    assert f"bind.{next(iter(bind))} of pass 1" in text
    assert said in text


def part(offset):
    return {"buffer": "Found", "offset": offset, "size": 32}


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ({"mipmaps": "Found"}, "it has no levels to make"),
        ({"clear": {"image": "source", "layer": 0}}, "which has no layers"),
        ({"clear": {"image": "source", "level": "i"}, "repeat": 3}, "level 2 does not exist"),
        ({"clear": "Found", "value": [1, 2, 3]}, "has 3 values"),
        ({"clear": "Fuond"}, "did you mean 'Found'"),
        ({"copy": ["source", "Found"]}, "must be equal in size"),
        ({"copy": [part(0), part(16)]}, "overlap"),
    ],
)
def test_a_command_that_cannot_be_done(tmp_path, command, said):
    assert said in refusal(tmp_path, passes=[command])


def test_a_sampler_that_is_not_declared(tmp_path):
    said = refusal(tmp_path, bind={"source": {"image": "source", "sampler": "soft"}})
    assert "needs a [samplers.soft] table" in said


def test_a_shadow_sampler_needs_depths(tmp_path):
    shader = SHADER.replace("sampler2D", "sampler2DShadow").replace("vec2", "vec3")
    shader = shader.replace("found[0] =", "found[0].x =")
    assert "needs a depth format" in refusal(
        tmp_path, {"size": [1, 1], "format": "r8"}, shader=shader
    )

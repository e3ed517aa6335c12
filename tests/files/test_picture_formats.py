"""What a shader reads from picture files whose texels are in no image format of ours."""

import numpy as np
import pytest
from picture_files import dds, ktx2, legacy_dds
from tool import compare, write

FETCH = """#version 430
layout(local_size_x = 1) in;
uniform sampler2D picture;
layout(std430, binding = 0) buffer Out { vec4 texel[]; };
void main() { texel[0] = texelFetch(picture, ivec2(0), 0); }"""
ALPHA_MASK, ALPHA, RGB, LUMINANCE, SIGNED = 0x1, 0x2, 0x40, 0x20000, 0x80000
BGR = [0xFF0000, 0xFF00, 0xFF]
# Mantissas of 1, 256 and 511, under an exponent of 16.
RGB9E5 = np.uint32([1 | 256 << 9 | 511 << 18 | 16 << 27])


def without_letters_flag(file):
    return file[:80] + bytes(4) + file[84:]


FILES = {
    "l16.dds": (legacy_dds(np.uint16([13107]), LUMINANCE, [0xFFFF]), [0.2, 0, 0, 1]),
    "a8l8.dds": (
        legacy_dds(np.uint16([0xFF33]), LUMINANCE | ALPHA_MASK, [0xFF, 0, 0, 0xFF00]),
        [0.2, 1, 0, 1],
    ),
    "g16r16.dds": (legacy_dds(np.uint32([0xFFFF3333]), RGB, [0xFFFF, 0xFFFF0000]), [0.2, 1, 0, 1]),
    "v8u8.dds": (legacy_dds(np.uint16([0x7F81]), SIGNED, [0xFF, 0xFF00]), [-1, 1, 0, 1]),
    "q8w8v8u8.dds": (
        legacy_dds(np.uint32([0x817F0081]), SIGNED, [0xFF, 0xFF00, 0xFF0000, 0xFF000000]),
        [-1, 0, 1, -1],
    ),
    "bgrx.dds": (legacy_dds(np.uint32([0x00FF3300]), RGB, BGR), [1, 0.2, 0, 1]),
    "565.dds": (legacy_dds(np.uint16([0xF81F]), RGB, [0xF800, 0x7E0, 0x1F]), [1, 0, 1, 1]),
    "a8.dds": (legacy_dds(np.uint8([0x33]), ALPHA, [0, 0, 0, 0xFF]), [0, 0, 0, 0.2]),
    "stale-letters.dds": (legacy_dds(np.uint32([0x00FF3300]), RGB, BGR, b"DX10"), [1, 0.2, 0, 1]),
    "unflagged-dx10.dds": (
        without_letters_flag(dds((1, 1), [np.float32([0.25])], 41)),
        [0.25, 0, 0, 1],
    ),
    "bgrx-dx10.dds": (dds((1, 1), [np.uint32([0x00FF3300])], 88), [1, 0.2, 0, 1]),
    "rgb9e5.dds": (dds((1, 1), [RGB9E5], 67), [1 / 256, 1, 511 / 256, 1]),
    "rgb9e5.ktx2": (ktx2((1, 1), [RGB9E5], 123, scheme=2), [1 / 256, 1, 511 / 256, 1]),
}


def fetched(folder, name, **image):
    table = {"images": {"picture": {"init": name} | image}, "buffers": {"texel": {"count": 1}}}
    table["pass"] = [{"shader": "fetch.comp", "groups": 1}]
    file = write(folder, {"w.toml": table, "fetch.comp": FETCH, name: FILES[name][0]})
    run = compare("check", file, f"--dump={folder}")
    assert run.status == 0, run
    return list(np.load(folder / "w/check/texel.npy"))


@pytest.mark.parametrize("name", FILES)
def test_a_texel_has_the_value_that_direct3d_or_vulkan_gives_it(tmp_path, name):
    assert fetched(tmp_path, name) == pytest.approx(FILES[name][1], abs=1e-6)


def test_an_image_of_one_channel_takes_the_values_of_an_alpha_only_file(tmp_path):
    assert fetched(tmp_path, "a8.dds", format="r8") == pytest.approx([0.2, 0, 0, 1])

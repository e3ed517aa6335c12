"""The interpreter and the OpenCL translation share their decoders of BC1 to BC7, so neither can
vouch for the other. This compares both with the OpenGL driver's decoder, on random blocks."""

import numpy as np
import pytest
from tool import BRIEF, compare, write

SIDE = 128
SHADER = f"""#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D source;
layout(std430, binding = 0) writeonly buffer Texels {{ vec4 texels[]; }};
void main() {{
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  texels[at.y * {SIDE} + at.x] = texelFetch(source, at, 0);
}}"""
# Decoders of BC1 to BC5 may round their palettes differently. BC6H and BC7 are exact.
PALETTE = 2.01 / 255
# By format: the bytes in a block, and the error that is allowed.
FORMATS = {
    "rgb_s3tc_dxt1": (8, PALETTE),
    "rgba_s3tc_dxt1": (8, PALETTE),
    "rgba_s3tc_dxt3": (16, PALETTE),
    "rgba_s3tc_dxt5": (16, PALETTE),
    "red_rgtc1": (8, PALETTE),
    "signed_red_rgtc1": (8, 2 * PALETTE),
    "rg_rgtc2": (16, PALETTE),
    "signed_rg_rgtc2": (16, 2 * PALETTE),
    "rgb_bptc_unsigned_float": (16, 0),
    "rgb_bptc_signed_float": (16, 0),
    "rgba_bptc_unorm": (16, 1e-6),
}


def random_blocks(name, size):
    count = (SIDE // 4) ** 2
    blocks = np.random.default_rng(size).integers(0, 256, (count, size), np.uint8)
    turn = np.arange(count)
    if name == "rgba_bptc_unorm":
        # The lowest set bit gives the mode, and random bits would seldom give the last ones.
        mode_bit = 1 << turn % 8
        blocks[:, 0] = blocks[:, 0] & ~(2 * mode_bit - 1) | mode_bit
    elif "bptc" in name:
        blocks[:, 0] = blocks[:, 0] & ~31 | turn % 32
    return blocks.reshape(SIDE // 4, SIDE // 4, size)


@pytest.fixture(scope="module")
def decoded(tmp_path_factory):
    """Gives the texels of a format, as one API or the interpreter decoded them."""
    folder = tmp_path_factory.mktemp("blocks")
    workload = {"name": "blocks", "buffers": {}, "images": {}, "pass": []}
    files = {"fetch.comp": SHADER}
    for name, (size, _) in FORMATS.items():
        files[f"{name}.npy"] = random_blocks(name, size)
        image = {"init": f"{name}.npy", "size": [SIDE, SIDE], "format": f"compressed_{name}"}
        workload["images"][f"{name}_blocks"] = image
        workload["buffers"][name] = {"count": SIDE**2, "check": "none"}
        bind = {"source": f"{name}_blocks", "Texels": name}
        workload["pass"].append({"shader": "fetch.comp", "threads": [SIDE, SIDE], "bind": bind})
    file = write(folder, {"blocks.toml": workload} | files)
    compare(file, *BRIEF, f"--dump={folder}/dump")
    compare("check", file, f"--dump={folder}/dump")
    return lambda name, decoder: np.load(folder / "dump/blocks" / decoder / f"{name}.npy")


@pytest.mark.parametrize("decoder", ["check", "opencl"])
@pytest.mark.parametrize("name", FORMATS)
def test_random_blocks_decode_as_in_the_opengl_driver(all_apis, decoded, name, decoder):
    expected = decoded(name, "opengl")
    assert len(np.unique(expected)) > 100
    np.testing.assert_allclose(decoded(name, decoder), expected, rtol=0, atol=FORMATS[name][1])

"""The formats that only samplers read, and picture files."""

import io

import numpy as np
import picture_files
from case import RANDOM, Case, f32
from PIL import Image
from sampling import chain, direction, linear, lookups


def to_linear(codes):
    values = np.asarray(codes) / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def fetches(name, image, seen, tolerance, prefix="", **keys):
    padded = np.zeros((*seen.shape[:2], 4)) + [0, 0, 0, 1]
    padded[..., : seen.shape[2]] = seen
    return lookups(
        name,
        f"uniform {prefix}sampler2D source;",
        "texelFetch(source, ivec2(p.xy), 0)",
        [[x, y] for y, x in np.ndindex(seen.shape[:2])],
        padded.reshape(-1, 4),
        {"source": image},
        tolerance,
        **keys,
    )


def plain_cases():
    codes = RANDOM.integers(0, 256, (3, 5, 4), np.uint8)
    colours = np.ascontiguousarray(codes[..., :3])
    reals = RANDOM.normal(size=(3, 5, 3))
    depths = f32(RANDOM.random((3, 5, 1)))
    seen_srgb = np.dstack([to_linear(colours), codes[..., 3] / 255])
    for name, texels, seen, tolerance, prefix in [
        ("srgb8_alpha8", codes, seen_srgb, 0.004, ""),
        ("srgb8", colours, to_linear(colours), 0.004, ""),
        ("rgb8", colours, colours / 255, 1e-6, ""),
        ("rgb16f", reals.astype(np.float16), reals.astype(np.float16), 0, ""),
        ("rgb32f", f32(reals), f32(reals), 0, ""),
        ("rgb16ui", colours.astype(np.uint16), colours, 0, "u"),
        ("depth_component32f", depths, depths, 0, ""),
        ("depth24_stencil8", depths, depths, 0, ""),
    ]:
        case = fetches(f"format_{name}", {"init": texels, "format": name}, seen, tolerance, prefix)
        case.expect["source"] = texels
        yield case
    yield lookups(
        "srgb_is_decoded_before_it_is_filtered",
        "uniform sampler2D source;",
        "textureLod(source, p.xy, 0)",
        [[0.4, 0.5], [0.6, 1 / 3]],
        [linear(seen_srgb, [0.4, 0.5]), linear(seen_srgb, [0.6, 1 / 3])],
        {"source": {"init": codes, "format": "srgb8_alpha8", "filter": "linear"}},
    )
    yield Case(
        "srgb_is_stored_as_its_codes",
        """layout(rgba8) uniform image2D both;
        void main() {
          ivec2 at = ivec2(gl_GlobalInvocationID);
          imageStore(both, at, 1.0 - imageLoad(both, at));
        }""",
        {"both": 255 - codes},
        images={"both": {"init": codes, "format": "srgb8_alpha8"}},
        passes={"threads": [5, 3]},
    )


def colour_block(block, holes):
    ends = block[:4].view(np.uint16)
    a, b = (np.array([(e >> 11) / 31, (e >> 5 & 63) / 63, (e & 31) / 31, 1]) for e in ends)
    three = holes and ends[0] <= ends[1]
    table = [a, b, (a + b) / 2, np.zeros(4)] if three else [a, b, (2 * a + b) / 3, (a + 2 * b) / 3]
    bits = int.from_bytes(block[4:], "little")
    return np.array([table[bits >> 2 * i & 3] for i in range(16)])


def channel_block(block, signed=False):
    a, b = (int(end) for end in block[:2].view(np.int8 if signed else np.uint8))
    steps = 7 if a > b else 5
    a, b = (max(end / (127 if signed else 255), -1) for end in (a, b))
    table = [a, b, *(a + (b - a) * k / steps for k in range(1, steps)), -signed, 1]
    bits = int.from_bytes(block[2:], "little")
    return np.array([[table[bits >> 3 * i & 7]] for i in range(16)])


def explicit_alpha(block):
    bits = int.from_bytes(block[:8], "little")
    return np.c_[
        colour_block(block[8:], False)[:, :3], [(bits >> 4 * i & 15) / 15 for i in range(16)]
    ]


def compressed_cases():
    def with_srgb(texels):
        return np.c_[to_linear(255 * texels[:, :3]), texels[:, 3]]

    def bc3(block):
        return np.c_[colour_block(block[8:], False)[:, :3], channel_block(block[:8])]

    for name, size, decode in [
        ("rgb_s3tc_dxt1", 8, lambda block: colour_block(block, True)[:, :3]),
        ("rgba_s3tc_dxt1_ext", 8, lambda block: colour_block(block, True)),
        ("rgba_s3tc_dxt3", 16, explicit_alpha),
        ("rgba_s3tc_dxt5", 16, bc3),
        ("srgb_alpha_s3tc_dxt5", 16, lambda block: with_srgb(bc3(block))),
        ("red_rgtc1", 8, channel_block),
        ("signed_rg_rgtc2", 16, lambda b: np.c_[channel_block(b[:8], 1), channel_block(b[8:], 1)]),
    ]:
        blocks = RANDOM.integers(0, 256, (2, 3, size), np.uint8)
        rows = [np.hstack([decode(block).reshape(4, 4, -1) for block in row]) for row in blocks]
        image = {"init": blocks, "size": [10, 7], "format": f"compressed_{name}"}
        # Direct3D lets a decoder be 3% of the span between the two colours off, and a step more.
        span = 2 if "signed" in name else 1
        yield fetches(f"format_{name}", image, np.vstack(rows)[:7, :10], 0.03 * span + 0.005)


def decoded_by_pillow(file):
    return np.asarray(Image.open(io.BytesIO(file))) / 255


def file_cases():
    codes = RANDOM.integers([0, 0, 0, 120], [256, 256, 256, 140], (3, 9, 4)).astype(np.uint8)
    light = codes[..., :3] * 2.0 ** (codes[..., 3:].astype(int) - 136)
    files = {"sky.hdr": picture_files.hdr(codes)}
    yield fetches("an_hdr_file", {"init": "sky.hdr"}, light, 1e-6, files=files)
    reals = RANDOM.normal(size=(3, 5, 3)).astype(np.float16)
    files = {"sky.exr": picture_files.exr(reals)}
    yield fetches("an_exr_file", {"init": "sky.exr", "format": "rgb16f"}, reals, 0, files=files)

    blocks = RANDOM.integers(0, 256, (8, 8, 16), np.uint8)
    # Each of BC7's eight modes in turn.
    modes = (1 << np.arange(64) % 8).reshape(8, 8)
    blocks[..., 0] = blocks[..., 0] & ~(2 * modes - 1) | modes
    files = {"bc7.dds": picture_files.dds((32, 32), [blocks], 98)}
    seen = decoded_by_pillow(files["bc7.dds"])
    yield fetches("bc7_in_a_dds_file", {"init": "bc7.dds"}, seen, 0.005, files=files)
    # BC6H's mode of two 10-bit colours, with the first for every texel.
    ends = RANDOM.integers(300, 600, (2, 3))
    words = [
        (3 | int(r) << 5 | int(g) << 15 | int(b) << 25).to_bytes(16, "little") for r, g, b in ends
    ]
    halves = ((64 * ends + 32) * 31 >> 6).astype(np.uint16).view(np.float16)
    image = {
        "init": b"".join(words),
        "size": [8, 4],
        "format": "compressed_rgb_bptc_unsigned_float",
    }
    yield fetches("format_bc6h", image, np.tile(halves.repeat(4, 0), (4, 1, 1)), 1e-6)

    faces = [level.astype(np.float16) for level in chain(4, 4, layers=6)]
    yield lookups(
        "a_cube_with_levels_in_a_dds_file",
        "uniform samplerCube sky;",
        "textureLod(sky, p.xyz, p.w)",
        [[*direction(face, 3.5, 0.5, 4), face % 3] for face in range(6)],
        [faces[face % 3][face, 0, -1] for face in range(6)],
        {"sky": {"init": "sky.dds"}},
        0,
        files={"sky.dds": picture_files.dds((4, 4), faces, 10, cube=True)},
    )
    stack = chain(3, 6, layers=2)
    for name, scheme in {"plain": 0, "zstandard": 2, "zlib": 3}.items():
        yield lookups(
            f"an_array_with_levels_in_a_{name}_ktx2_file",
            "uniform sampler2DArray stack;",
            "texelFetch(stack, ivec3(0, 0, p.x), int(p.y))",
            [[1, 0], [0, 1], [1, 2]],
            [stack[0][1, 0, 0], stack[1][0, 0, 0], stack[2][1, 0, 0]],
            {"stack": {"init": "stack.ktx2"}},
            0,
            files={"stack.ktx2": picture_files.ktx2((6, 3), stack, 109, 2, scheme)},
        )


CASES = [*plain_cases(), *compressed_cases(), *file_cases()]

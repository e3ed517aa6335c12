"""Writes picture files byte by byte."""

import struct
import zlib

import numpy as np


def hdr(codes):
    """Radiance's run-length form, of (height, width, 4) bytes, 8 to 128 wide."""
    height, width, _ = codes.shape
    head = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n".encode()
    return head + b"".join(
        bytes([2, 2, 0, width]) + b"".join(bytes([width]) + part.tobytes() for part in row.T)
        for row in codes
    )


def exr(texels, claimed=None):
    """Uncompressed lines of (height, width, 3) floats."""
    height, width, _ = texels.shape
    window = struct.pack("<4i", 0, 0, *(side - 1 for side in claimed or (width, height)))
    channels = b"".join(name + struct.pack("<x4i", 2, 0, 1, 1) for name in (b"B", b"G", b"R"))
    attributes = [
        (b"channels", b"chlist", channels + b"\0"),
        (b"compression", b"compression", b"\0"),
        (b"dataWindow", b"box2i", window),
        (b"displayWindow", b"box2i", window),
        (b"lineOrder", b"lineOrder", b"\0"),
        (b"pixelAspectRatio", b"float", struct.pack("<f", 1)),
        (b"screenWindowCenter", b"v2f", bytes(8)),
        (b"screenWindowWidth", b"float", struct.pack("<f", 1)),
    ]
    head = struct.pack("<2i", 20000630, 2)
    for name, kind, value in attributes:
        head += name + b"\0" + kind + b"\0" + struct.pack("<i", len(value)) + value
    lines = [
        struct.pack("<2i", y, 12 * width) + row.T[::-1].astype("<f4").tobytes()
        for y, row in enumerate(texels)
    ]
    offsets = len(head) + 1 + 8 * height + len(lines[0]) * np.arange(height, dtype="<i8")
    return head + b"\0" + offsets.tobytes() + b"".join(lines)


def dds(size, levels, dxgi=None, letters=b"DX10", cube=False):
    """`levels` are arrays whose first side is the faces, if it is a cube."""
    head = struct.pack("<4s7I44x", b"DDS ", 124, 0x21007, size[1], size[0], 0, 0, len(levels))
    head += struct.pack("<2I4s20x2I12x", 32, 4, letters, 0x1000, 0xFE00 * cube)
    if dxgi:
        head += struct.pack("<5I", dxgi, 3, 4 * cube, 1, 0)
    faces = [[level[face] for level in levels] for face in range(6)] if cube else [levels]
    return head + b"".join(level.tobytes() for face in faces for level in face)


def zstandard(data):
    """One frame of one block that is stored as it is."""
    block = (1 | len(data) << 3).to_bytes(3, "little")
    return b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(data)) + block + data


def ktx2(size, levels, vulkan, layers=0, scheme=0):
    pack = {0: bytes, 2: zstandard, 3: zlib.compress}[scheme]
    head = b"\xabKTX 20\xbb\r\n\x1a\n"
    head += struct.pack("<9I32x", vulkan, 1, *size, 0, layers, 1, len(levels), scheme)
    body, index = b"", b""
    for level in reversed(levels):
        packed = pack(level.tobytes())
        start = len(head) + 24 * len(levels) + len(body)
        index = struct.pack("<3Q", start, len(packed), level.nbytes) + index
        body += packed
    return head + index + body


def legacy_dds(texels, flags, masks, letters=bytes(4)):
    """One row of whole numbers, each a texel, under a header that has only masks."""
    head = struct.pack("<4s7I44x", b"DDS ", 124, 0x1007, 1, len(texels), 0, 0, 1)
    masks = [*masks, 0, 0, 0][:4]
    head += struct.pack("<2I4s5I", 32, flags, letters, 8 * texels.itemsize, *masks)
    return head + struct.pack("<I16x", 0x1000) + texels.tobytes()

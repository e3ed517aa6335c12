"""What a texture unit computes, worked out on the CPU."""

import itertools
import math

import numpy as np
from case import RANDOM, Case, f32


def chain(*sides, layers=None, channels=4):
    """Random levels down to one texel, the slowest side first. No level follows from another."""
    outer = [] if layers is None else [layers]
    return [
        f32(RANDOM.random((*outer, *(max(1, side >> level) for side in sides), channels)))
        for level in range(max(sides).bit_length())
    ]


def taps(position):
    """The two texels around a position in texels, with their weights, not yet wrapped."""
    first, further = divmod(position - 0.5, 1)
    return [(int(first), 1 - further), (int(first) + 1, further)]


def linear(level, place):
    """Clamped to the edges. `place` is x first, from 0 to 1."""
    sides = level.shape[: len(place)]
    axes = [taps(at * side) for at, side in zip(place[::-1], sides, strict=True)]
    return sum(
        math.prod(weight for _, weight in corner)
        * level[tuple(min(max(i, 0), n - 1) for (i, _), n in zip(corner, sides, strict=True))]
        for corner in itertools.product(*axes)
    )


def nearest(level, place):
    return level[tuple(int(at * side) for at, side in zip(place[::-1], level.shape, strict=False))]


def between_levels(levels, lod, sample):
    lod = min(max(lod, 0), len(levels) - 1)
    near, further = divmod(lod, 1)
    far = min(int(near) + 1, len(levels) - 1)
    return (1 - further) * sample(levels[int(near)]) + further * sample(levels[far])


# Out through each face, across it and down it.
FACES = np.array(
    [
        [[1, 0, 0], [0, 0, -1], [0, -1, 0]],
        [[-1, 0, 0], [0, 0, 1], [0, -1, 0]],
        [[0, 1, 0], [1, 0, 0], [0, 0, 1]],
        [[0, -1, 0], [1, 0, 0], [0, 0, -1]],
        [[0, 0, 1], [1, 0, 0], [0, -1, 0]],
        [[0, 0, -1], [-1, 0, 0], [0, -1, 0]],
    ]
)


def direction(face, x, y, side):
    """Through a position in texels."""
    return np.array([1, 2 * x / side - 1, 2 * y / side - 1]) @ FACES[face]


def cube_texel(faces, face, x, y):
    """Past an edge it is the nearest texel of another face; past a corner, the mean of three."""
    side = faces.shape[1]
    i, j = min(max(x, 0), side - 1), min(max(y, 0), side - 1)
    if (i, j) == (x, y):
        return faces[face, y, x]
    if i != x and j != y:
        return sum(cube_texel(faces, face, *at) for at in [(i, j), (x, j), (i, y)]) / 3
    wanted = direction(face, x + 0.5, y + 0.5, side)
    others = [at for at in np.ndindex(6, side, side) if at[0] != face]
    centres = np.array([direction(f, u + 0.5, v + 0.5, side) for f, v, u in others])
    return faces[others[np.argmin(np.linalg.norm(centres - wanted, axis=1))]]


def cube_linear(faces, toward):
    face = int(np.argmax(FACES[:, 0] @ toward))
    out, across, down = FACES[face] @ toward
    side = faces.shape[1]
    columns, rows = (taps((at / out + 1) / 2 * side) for at in (across, down))
    return sum(s * t * cube_texel(faces, face, x, y) for x, s in columns for y, t in rows)


def lookups(name, declarations, expression, places, values, images, tolerance=0.01, **keys):
    """`expression` at each `vec4 p` of `places`. A texture unit's weights have 8 bits."""
    padded = np.zeros((len(places), 4))
    padded[:, : len(places[0])] = places
    return Case(
        name,
        f"""#version 450
        layout(local_size_x = 1) in;
        {declarations}
        layout(std430, binding = 4) readonly buffer Places {{ vec4 places[]; }};
        layout(std430, binding = 5) buffer Found {{ vec4 found[]; }};
        void main() {{
          vec4 p = places[gl_GlobalInvocationID.x];
          found[gl_GlobalInvocationID.x] = vec4({expression});
        }}""",
        {"found": f32([np.broadcast_to(value, 4) for value in values])},
        {"places": f32(padded)},
        images,
        {"threads": len(places)} | keys.pop("passes", {}),
        tolerance=tolerance,
        **keys,
    )

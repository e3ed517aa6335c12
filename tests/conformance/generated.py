"""Seeded random shaders, each with its outputs worked out as it is written."""

import operator
import os
import random

import numpy as np
from case import Case, u32

MASK = 0xFFFFFFFF
VARIABLES = ["a", "b", "c", "d"]


def signed(x):
    return x - (x >> 31 << 32)


# Each is defined for every input: divisors are odd and shifts are masked.
OPERATIONS = {
    "({} + {})": operator.add,
    "({} - {})": operator.sub,
    "({} * {})": operator.mul,
    "({} ^ {})": operator.xor,
    "({} & ~{})": lambda x, y: x & ~y,
    "({} / ({} | 1u))": lambda x, y: x // (y | 1),
    "({} % ({} | 1u))": lambda x, y: x % (y | 1),
    "({} << ({} & 31u))": lambda x, y: x << (y & 31),
    "({} >> ({} & 31u))": lambda x, y: x >> (y & 31),
    "uint(int({}) >> ({} & 31u))": lambda x, y: signed(x) >> (y & 31),
    "uint(int({}) * int({}))": operator.mul,
    "uint(min(int({}), int({})))": lambda x, y: min(signed(x), signed(y)),
    "max({}, {})": max,
    "(uint(bitCount({})) + uint(findMSB({})))": lambda x, y: x.bit_count() + y.bit_length() - 1,
    "uint(int({}) < int({}))": lambda x, y: int(signed(x) < signed(y)),
    "(uvec2({}, {}).yx * uvec2(3u, 5u)).x": lambda x, y: 3 * y,
}


def expression(rng, depth):
    """GLSL, and a function of the variables that gives its value."""
    if depth == 0:
        if rng.random() < 0.25:
            value = rng.getrandbits(rng.choice([3, 32]))
            return f"{value}u", lambda state: value
        name = rng.choice(VARIABLES)
        return name, operator.itemgetter(name)
    form, apply = rng.choice(list(OPERATIONS.items()))
    (left, first), (right, second) = (
        expression(rng, depth - 1),
        expression(rng, rng.randrange(depth)),
    )
    return form.format(left, right), lambda state: apply(first(state), second(state)) & MASK


def statement(rng, depth, in_loop):
    """GLSL, and a function that runs it and returns "break", "continue" or None."""
    kind = rng.choice(["set"] + ["if", "for", "switch"] * (depth > 0) + ["leave"] * in_loop)
    text, value = expression(rng, 2)
    if kind == "set":
        name = rng.choice(VARIABLES)
        return f"{name} += {text};", lambda s: s.update({name: (s[name] + value(s)) & MASK})
    if kind == "leave":
        word = rng.choice(["break", "continue"])
        return f"if ({text} % 3u == 0u) {word};", lambda s: word if value(s) % 3 == 0 else None
    one, first = block(rng, depth - 1, kind == "for" or (in_loop and kind == "if"))
    if kind == "for":

        def loop(state):
            for _ in range(value(state) % 5):
                if first(state) == "break":
                    break

        i = f"i{depth}"
        return f"for (uint {i} = {text} % 5u; {i} > 0u; --{i}) {one}", loop
    two, second = block(rng, depth - 1, in_loop and kind == "if")
    if kind == "if":
        return f"if ({text} % 2u == 0u) {one} else {two}", lambda s: [first, second][value(s) % 2](
            s
        )

    def switch(state):
        for part in [first, second][value(state) % 3 :]:
            part(state)

    return (
        f"switch ({text} % 3u) {{ case 0u: {one} case 1u: {two} break; default: break; }}",
        switch,
    )


def block(rng, depth, in_loop):
    parts = [statement(rng, depth, in_loop) for _ in range(rng.randint(2, 3))]
    text = "{\n" + "\n".join(text for text, _ in parts) + "\n}"
    return text, lambda state: next(filter(None, (run(state) for _, run in parts)), None)


def flow_case(seed):
    rng = random.Random(seed)
    text, run = block(rng, 3, False)
    inputs = [[rng.getrandbits(32) for _ in VARIABLES] for _ in range(64)]
    states = [dict(zip(VARIABLES, values, strict=True)) for values in inputs]
    for state in states:
        run(state)
    source = f"""#version 430
    layout(local_size_x = 16) in;
    layout(std430, binding = 0) buffer Data {{ uvec4 data[]; }};
    void main() {{
      uvec4 v = data[gl_GlobalInvocationID.x];
      uint a = v.x, b = v.y, c = v.z, d = v.w;
      {text}
      data[gl_GlobalInvocationID.x] = uvec4(a, b, c, d);
    }}"""
    outputs = u32([list(state.values()) for state in states])
    return Case(
        f"flow_{seed}", source, {"data": outputs}, {"data": u32(inputs)}, passes={"groups": 4}
    )


def round_up(size, multiple):
    return -(-size // multiple) * multiple


class Layout:
    """Random members, placed by the specification's rules. Offsets count 4-byte words."""

    def __init__(self, rng):
        self.rng = rng
        self.packing = rng.choice(["std140", "std430"])
        self.order = rng.choice(["row_major", "column_major"])
        self.least = 4 if self.packing == "std140" else 1
        self.structs = []

    def type(self, depth):
        """Its name, alignment and size, and the offset of each scalar by its suffix."""
        kind = self.rng.choice(["float", "vector", "matrix"] + ["struct"] * (depth > 0))
        columns, rows = self.rng.randint(2, 4), self.rng.randint(2, 4)
        if kind == "float":
            return "float", 1, 1, {"": 0}
        if kind == "vector":
            return f"vec{rows}", round_up(rows, 2), rows, {f"[{i}]": i for i in range(rows)}
        if kind == "matrix":
            by_row = self.order == "row_major"
            stride = max(round_up(columns if by_row else rows, 2), self.least)
            places = {
                f"[{c}][{r}]": r * stride + c if by_row else c * stride + r
                for c, r in np.ndindex(columns, rows)
            }
            return f"mat{columns}x{rows}", stride, stride * (rows if by_row else columns), places
        text, alignment, size, places = self.members(depth - 1, self.rng.randint(1, 3))
        self.structs.append(f"struct S{len(self.structs)} {{ {text} }};")
        return f"S{len(self.structs) - 1}", alignment, round_up(size, alignment), places

    def members(self, depth, count):
        text, widest, end, places = "", self.least, 0, {}
        for i in range(count):
            name, alignment, size, inner = self.type(depth)
            length = self.rng.choice([0, 0, 2])
            if length:
                alignment = max(alignment, self.least)
                stride = round_up(size, alignment)
                inner = {f"[{j}]{k}": j * stride + at for j in (0, 1) for k, at in inner.items()}
                size = 2 * stride
            start = round_up(end, alignment)
            places |= {f".m{i}{suffix}": start + at for suffix, at in inner.items()}
            text += f"{name} m{i}{'[2]' * bool(length)}; "
            widest, end = max(widest, alignment), start + size
        return text, widest, end, places


def layout_case(seed):
    """Copies members whole from one block to another, then changes each scalar in place."""
    layout = Layout(random.Random(seed))
    members, _, end, places = layout.members(2, 3)
    start = np.arange(round_up(end, 4) + 4, dtype=np.float32)
    wanted = np.zeros_like(start)
    for number, at in enumerate(places.values()):
        wanted[at] = start[at] + 1000 * number
    qualifiers = f"layout({layout.packing}, {layout.order}, binding"
    source = "\n".join(
        [
            *layout.structs,
            f"{qualifiers} = 0) readonly buffer Source {{ {members} vec4 last; }} source;",
            f"{qualifiers} = 1) buffer Target {{ {members} vec4 last; }} target;",
            "void main() {",
            *(f"target.m{i} = source.m{i};" for i in range(3)),
            *(f"target{path} += {1000 * number}.0;" for number, path in enumerate(places)),
            "}",
        ]
    )
    return Case(f"layout_{seed}", source, {"target": wanted}, {"source": start, "target": {}})


class Table:
    """Random vectors, matrices, arrays and structs, with another value in each scalar."""

    def __init__(self, rng):
        self.rng = rng
        self.structs = []
        self.count = 0

    def type(self, depth):
        """Its name, and a function that makes a constructor's text and that value as lists."""
        kind = self.rng.choice(["vector", "vector", "matrix"] + ["struct"] * 2 * (depth > 0))
        columns, rows = self.rng.randint(2, 4), self.rng.choice([2, 3, 3, 3, 4])
        if kind == "struct":
            return self.struct(depth)
        prefix = self.rng.choice(["", "", "i", "u"])
        name = f"{prefix}vec{rows}" if kind == "vector" else f"mat{columns}x{rows}"
        shape = (rows,) if kind == "vector" else (columns, rows)

        def make():
            values = self.count + 1 + np.arange(np.prod(shape))
            self.count += len(values)
            return f"{name}({', '.join(map(str, values))})", values.reshape(shape).tolist()

        return name, make

    def array(self, depth):
        (name, element), length = self.type(depth), self.rng.randint(2, 5)
        return self.compound(f"{name}[{length}]", [element] * length, list)

    def struct(self, depth):
        members = [
            self.rng.choice([self.type, self.array])(depth - 1)
            for _ in range(self.rng.randint(1, 3))
        ]
        name = f"T{len(self.structs)}"
        fields = " ".join(f"{kind} m{i};" for i, (kind, _) in enumerate(members))
        self.structs.append(f"struct {name} {{ {fields} }};")
        return self.compound(name, [make for _, make in members], tuple)

    @staticmethod
    def compound(name, makers, kind):
        def make():
            texts, values = zip(*(maker() for maker in makers), strict=True)
            return f"{name}({', '.join(texts)})", kind(values)

        return name, make


def reads(value, text, keys):
    """For each member, an expression whose indices follow a thread's key, and its value by key."""
    if isinstance(value[0], tuple):
        return [
            read
            for i in range(len(value[0]))
            for read in reads([each[i] for each in value], f"{text}.m{i}", keys)
        ]
    if not isinstance(value[0], list):
        return [(text, value)]
    length, shift = len(value[0]), 3 * text.count("[")
    chosen = [each[(key >> shift) % length] for each, key in zip(value, keys, strict=True)]
    return reads(chosen, f"{text}[(key >> {shift}) % {length}u]", keys)


def table_case(seed):
    """One table in constant, private and shared memory, read whole and by the scalar."""
    rng = random.Random(seed)
    table = Table(rng)
    kind, make = table.array(seed % 3)
    text, value = make()
    keys = [rng.getrandbits(31) for _ in range(32)]
    element = f"[key % {len(value)}u]"
    found = [
        read
        for name in ("fixed_", "own", "common_", "global_")
        for read in reads([value] * len(keys), name, keys)
    ] + [
        (expression.replace(f"fixed_[(key >> 0) % {len(value)}u]", "copy"), values)
        for expression, values in reads([value] * len(keys), "fixed_", keys)
    ]
    lines = "\n".join(
        f"found[i * {len(found)}u + {n}u] = float({read});" for n, (read, _) in enumerate(found)
    )
    source = f"""#version 430
    layout(local_size_x = 16) in;
    layout(std430, binding = 0) readonly buffer Keys {{ uint keys[]; }};
    layout(std430, binding = 1) writeonly buffer Found {{ float found[]; }};
    {" ".join(table.structs)}
    const {kind} fixed_ = {text};
    {kind} global_ = {text};
    shared {kind} common_;
    void main() {{
      uint i = gl_GlobalInvocationID.x, key = keys[i];
      {kind} own = {text};
      own{element} = fixed_{element};
      if (gl_LocalInvocationIndex == 0u) common_ = {text};
      barrier();
      {kind.rpartition("[")[0]} copy = fixed_{element};
      {lines}
    }}"""
    wanted = np.array([values for _, values in found], np.float32).T.copy()
    return Case(
        f"table_{seed}", source, {"found": wanted}, {"keys": u32(keys)}, passes={"groups": 2}
    )


SEEDS = range(int(os.environ.get("COMPARE_SEEDS", 12)))
CASES = [make(seed) for make in (flow_case, layout_case, table_case) for seed in SEEDS]

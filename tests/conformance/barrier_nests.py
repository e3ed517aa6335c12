"""Seeded random nests of barriers, uniform branches and loops, and early returns."""

import random

HEAD = """#version 450
layout(local_size_x = 8) in;
layout(std430, binding = 0) readonly buffer X { uint x[]; };
layout(std430, binding = 1) buffer Y { uint y[]; };
uniform uint mode;
shared uint s[8];
void main() {
  uint t = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x, a = x[i];
"""


def uniform_condition(rng):
    return rng.choice(["mode == 1u", "mode != 1u", "(gl_WorkGroupID.x & 1u) == 0u", "mode < 2u"])


def divergent_condition(rng):
    return rng.choice(["t >= 4u", "t == 0u", "(a & 1u) == 1u", "t % 3u == 1u"])


def exchange(rng):
    return f"barrier(); s[t] = a; barrier(); a += s[{rng.choice(['7u - t', '(t + 1u) & 7u'])}];"


def block(rng, depth, is_last):
    """With `is_last` no barrier follows, so some invocations may return at its end."""
    count = rng.randint(1, 2)
    parts = [statement(rng, depth, is_last and k == count - 1) for k in range(count)]
    if is_last and rng.random() < 0.7:
        parts.append(
            f"if ({divergent_condition(rng)}) {{ y[i] = a ^ {rng.randrange(99)}u; return; }}"
        )
    return " ".join(parts)


def statement(rng, depth, is_last):
    kind = rng.randrange(7 if depth else 3)
    if kind == 0:
        return f"if ({divergent_condition(rng)}) a = a * 3u + {rng.randrange(9)}u;"
    if kind < 3:
        return exchange(rng)
    if kind == 3:
        stop = (
            f"if ({uniform_condition(rng)} && k{depth} == 1u) {rng.choice(['break', 'continue'])};"
        )
        loop = f"for (uint k{depth} = 0u; k{depth} < mode + 1u; ++k{depth})"
        return f"{loop} {{ {stop if rng.random() < 0.5 else ''} {block(rng, depth - 1, False)} }}"
    if kind == 4:
        return f"if ({uniform_condition(rng)}) {{ {exchange(rng)} y[i] = a + 1u; return; }}"
    taken, other = block(rng, depth - 1, is_last), block(rng, depth - 1, is_last)
    return f"if ({uniform_condition(rng)}) {{ {taken} }}" + f" else {{ {other} }}" * (kind == 5)


def barrier_nest(seed):
    """A shader and its workload's table."""
    rng = random.Random(seed)
    if seed % 2:
        body = f"if ({uniform_condition(rng)}) {{ {exchange(rng)} {block(rng, 1, True)} }}"
    else:
        body = block(rng, 3, True)
    step = {"shader": f"nest{seed}.comp", "threads": 32, "uniforms": {"mode": rng.randrange(3)}}
    table = {"buffers": {"x": {"count": 32, "init": "iota"}, "y": {"count": 32}}, "pass": [step]}
    return {
        f"nest{seed}.toml": table,
        f"nest{seed}.comp": f"{HEAD}  {body}\n  y[i] = a + 4u;\n}}\n",
    }

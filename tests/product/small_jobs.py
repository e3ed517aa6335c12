"""Small shaders and their workload files, for tests of verdicts on the real drivers."""

from tool import write


def shader(declarations, body, group="local_size_x = 32"):
    return f"""#version 450
    layout({group}) in;
    {declarations}
    void main() {{ uint i = gl_GlobalInvocationID.x; {body} }}"""


def buffers(**members):
    return "\n".join(
        f"layout(std430, binding = {n}) buffer B{n} {{ {kind} {name}[]; }};"
        for n, (name, kind) in enumerate(members.items())
    )


def workload(folder, source, resources, files=None, top=None, **keys):
    step = {"shader": "s.comp"} | ({} if "indirect" in keys else {"threads": 64}) | keys
    table = {"name": "w", "buffers": resources, "pass": [step]} | (top or {})
    return write(folder, {"w.toml": table, "s.comp": source} | (files or {}))


def statuses(run):
    return {row["api"]: row["status"] for row in run.rows}

"""Writes the recorder's OpenGL entry points, from the Khronos registry that glad ships.

A function that the recorder handles by hand is exported under every alias that the registry gives
it. The draws and transfers, which it only observes, are found by their names.

Usage: generate_exports.py FOLDER
"""

import re
import sys
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from xml.etree import ElementTree

# Each has a function of its name in the namespace `hooks`.
HANDLED = """
    glDispatchCompute glDispatchComputeGroupSizeARB glDispatchComputeIndirect glMemoryBarrier
    glClearBufferData glClearBufferSubData glClearNamedBufferData glClearNamedBufferSubData
    glCopyBufferSubData glCopyNamedBufferSubData glClearTexImage glClearTexSubImage
    glCopyImageSubData glGenerateMipmap glGenerateTextureMipmap glTextureView glDeleteTextures
    glCompileShader glCompileShaderIncludeARB glNamedStringARB glShaderBinary glSpecializeShader
    glLinkProgram glCreateShaderProgramv glProgramBinary
""".split()  # noqa: SIM905

# The registry lists these as no aliases, but they do the same with the same arguments.
RELATIVES = {
    "glClearNamedBufferDataEXT": "glClearNamedBufferData",
    "glClearNamedBufferSubDataEXT": "glClearNamedBufferSubData",
    "glNamedCopyBufferSubDataEXT": "glCopyNamedBufferSubData",
    "glCopyImageSubDataNV": "glCopyImageSubData",
    "glCreateShaderProgramvEXT": "glCreateShaderProgramv",
    "glDeleteTexturesEXT": "glDeleteTextures",
    "glMemoryBarrierByRegion": "glMemoryBarrier",
}

# The core profile's header lacks these.
TYPES = {
    "GLhandleARB": "GLuint",
    "GLintptrARB": "GLintptr",
    "GLsizeiptrARB": "GLsizeiptr",
    "GLfixed": "GLint",
}
# The registry leaves a `const` out of this parameter for one alias.
STRINGS = ("const GLchar **strings", "const GLchar *const*strings")


@dataclass
class Function:
    name: str
    result: str
    parameters: dict[str, str]  # The declaration of each, by its name.
    alias: str | None

    def has(self, *names: str) -> str | None:
        """The first of those parameters that it has."""
        return next((name for name in names if name in self.parameters), None)

    def value(self, names: str, absent: str) -> str:
        return self.has(*names.split()) or absent


def declaration(element: ElementTree.Element) -> str:
    text = "".join(element.itertext()).replace(*STRINGS)
    return re.sub(r"\w+", lambda word: TYPES.get(word[0], word[0]), text)


def registry() -> list[Function]:
    root = ElementTree.fromstring(resources.files("glad.files").joinpath("gl.xml").read_bytes())
    functions = []
    for command in root.iterfind("commands/command"):
        name = command.findtext("proto/name", "")
        alias = command.find("alias")
        functions.append(
            Function(
                name=name,
                result=declaration(command[0]).removesuffix(name).strip(),
                parameters={p.findtext("name", ""): declaration(p) for p in command.iter("param")},
                alias=RELATIVES.get(name, None if alias is None else alias.get("name")),
            )
        )
    return functions


def flag(pattern: str, name: str) -> str:
    return "true" if re.search(pattern, name) else "false"


def draw_uses(f: Function) -> str | None:
    if re.match(r"gl(Multi)?Draw(Arrays|Elements|RangeElements|TransformFeedback|MeshT)", f.name):
        if "Bindless" in f.name:
            return "unknown_uses()"
        flags = (flag(word, f.name) for word in ("Elements", "Indirect", "IndirectCount"))
        return f"draw_uses({{{', '.join(flags)}}})"
    if f.name == "glBegin":
        return "immediate_draw_uses()"
    if re.fullmatch(r"glCallLists?", f.name):
        return "unknown_uses()"
    if re.fullmatch(r"glClear((Buffer|NamedFramebuffer)(fv|iv|uiv|fi))?", f.name):
        return f"framebuffer_uses({f.value('framebuffer', 'std::nullopt')})"
    return None


def buffer_uses(f: Function) -> str | None:
    buffer = f.has("buffer") or "buffer_bound_to(target)"
    part = f"{f.value('offset', '0')}, {f.value('size length', '0')}"
    if re.fullmatch(r"gl(Named)?Buffer(Data|Storage)(ARB|EXT)?", f.name):
        return f"buffer_allocation({buffer}, data != nullptr)"
    if re.fullmatch(r"gl(Get)?(Named)?BufferSubData(ARB|EXT)?", f.name):
        return f"buffer_transfer({buffer}, {part}, {flag('^gl(?!Get)', f.name)})"
    if re.fullmatch(r"glMap(Named)?Buffer(Range)?(ARB|EXT|OES)?", f.name):
        return f"buffer_mapping({buffer}, {part}, access, {flag('Range', f.name)})"
    if re.fullmatch(r"glDeleteBuffers(ARB)?", f.name):
        return "buffer_deletion(n, buffers)"
    if f.name.startswith("glGetQueryBufferObject"):
        return "query_uses(buffer, offset)"
    return None


def texture_uses(f: Function) -> str | None:
    if re.match(r"glRead(n)?Pixels", f.name):
        return "pixel_read_uses()"
    if re.match(r"glBlit(Named)?Framebuffer(ANGLE|EXT|NV)?$", f.name):
        ends = (f.value(end, "std::nullopt") for end in ("readFramebuffer", "drawFramebuffer"))
        return f"blit_uses({', '.join(ends)})"
    moves = re.fullmatch(
        r"gl(?P<way>Getn?|Copy)?(Compressed)?(Multi)?Tex(ture)?(?P<part>Sub)?Image([123]D)?"
        r"(ARB|EXT|OES)?",
        f.name,
    )
    allocates = re.fullmatch(r"glTex(ture)?Storage[123]D(EXT)?", f.name)
    if not moves and not allocates and f.name != "glGenerateTextureMipmapEXT":
        return None
    if f.has("texunit"):
        return "unknown_uses()"
    texture = f.has("texture") or "texture_bound_to(target)"
    if allocates:
        return f"texture_allocation({texture})"
    if not moves:
        return f"mipmap_uses({texture})"
    level = f.value("level lod", "0")
    if moves["way"] == "Copy":
        return f"texture_copy_uses({texture}, {level})"
    if moves["way"]:
        return f"texture_download({texture}, {level})"
    data = f.value("pixels data bits", "nullptr")
    return f"texture_upload({texture}, {level}, {data}, {flag('^(?!.*Sub)', f.name)})"


def observation(f: Function) -> tuple[str, str] | None:
    """The kind of work that it is, and the expression that gives its uses."""
    if uses := draw_uses(f):
        return "draw", uses
    if uses := buffer_uses(f) or texture_uses(f):
        return "transfer", uses
    if re.fullmatch(r"glFinish|glFenceSync(APPLE)?", f.name):
        return "mapped_read", "mapped_read_uses()"
    return None


def export(f: Function) -> str:
    arguments = list(f.parameters)
    handler = f.name if f.name in HANDLED else f.alias
    if handler in HANDLED:
        body = f"hooks::{handler}({', '.join([f'{{__func__, REAL({f.name})}}', *arguments])})"
    elif observed := observation(f):
        body = (
            f"observed(__func__, OtherWork::{observed[0]}, [&] {{ return {observed[1]}; }}, "
            f"[&] {{ return REAL({f.name})({', '.join(arguments)}); }})"
        )
    else:
        return ""
    return f"{f.result} {f.name}({', '.join(f.parameters.values())}) {{\n  return {body};\n}}\n"


def hook(f: Function) -> str:
    parameters = ", ".join([f"Call<decltype(::{f.name})> call", *f.parameters.values()])
    return f"{f.result} {f.name}({parameters});\n"


def main(folder: Path) -> None:
    functions = registry()
    hooks = "".join(hook(f) for f in functions if f.name in HANDLED)
    names = [f.name for f in functions if export(f) or f.name == "glGetError"]
    table = "".join(f'  {{"{name}", reinterpret_cast<void*>(&::{name})}},\n' for name in names)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "hooks.hpp").write_text(
        '#pragma once\n#include "recorder/opengl/lookup.hpp"\n'
        f"namespace cc::recorder::hooks {{\n{hooks}}}\n"
    )
    (folder / "exports.cpp").write_text(
        '#include "hooks.hpp"\n#include "recorder/opengl/transfer_uses.hpp"\n'
        '#include "recorder/opengl/shader_uses.hpp"\n'
        "using namespace cc;\nusing namespace cc::recorder;\n"
        f'extern "C" {{\n{"".join(map(export, functions))}}}\n'
        "std::span<const NamedHook> cc::recorder::opengl_hooks() {\n"
        f"static const NamedHook table[] = {{\n{table}}};\nreturn table;\n}}\n"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))

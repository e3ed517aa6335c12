"""Each refusal gives the file, line and cause, and exit status 2, before any device work."""

import io
import resource

import numpy as np
import pytest
from fakes import fake
from tool import compare, linux_only, write

SHADER = """#version 430
layout(local_size_x = 4) in;
layout(std430, binding = 0) buffer Data { float data[]; };
uniform float alpha;
uniform uint steps;
void main() { data[gl_GlobalInvocationID.x] *= alpha; }
"""
WORKLOAD = """[params]
n = 8
[buffers.data]
count = "n"
[[pass]]
shader = "s.comp"
threads = "n"
uniforms = { alpha = 2 }
"""


def refusal(tmp_path, files, *options):
    write(tmp_path, {"w.toml": WORKLOAD, "s.comp": SHADER} | files)
    run = fake("w.toml", *options, red="crashes-on-load", options={"cwd": tmp_path})
    assert (run.status, run.out) == (2, ""), run
    assert "not available" not in run.err
    return run.err


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("alpha", "alhpa", 8, "did you mean 'alpha'"),
        ("count", "cuont", 4, "did you mean 'count'"),
        ("[params]", "[parms]", 1, "did you mean 'params'"),
        ("alpha = 2", "alpha = [1, 2]", 8, "takes 1 value, not 2"),
        ("alpha = 2", "steps = -1", 8, "cannot hold -1"),
        ('count = "n"', "bytes = 30", 4, "whole elements of 4"),
        ('count = "n"', "count = 8\nbytes = 32", 5, "where there is a count"),
        ('count = "n"', 'count = 8\nalias_of = "dta"', 3, "did you mean 'data'"),
        ("threads", 'barrier = "shader_store"\nthreads', 7, "did you mean 'shader_storage'"),
        ("n = 8", "n = ", 2, "parsing"),
        ("n = 8", "n = 0", 7, "at least 1"),
        ("n = 8", "n = -4", 7, "at least 1"),
        ("n = 8", 'n = "1,024"', 2, "comma"),
        ("n = 8", 'n = "10^999"', 2, "overflows"),
        ("n = 8", 'n = "n = 3"', 2, "operators"),
        ('count = "n"', 'count = "n / 3"', 4, "whole number"),
        ('count = "n"', 'count = "nn"', 4, "did you mean 'n'"),
        ('count = "n"', 'count = "2^50"', 3, "half of this host's memory"),
        ('count = "n"', "", 3, "needs a count"),
        ('count = "n"', 'init = "absent.npy"', 4, "no file absent.npy"),
        ('count = "n"', 'init = "radnom"', 4, "did you mean 'random'"),
        ("buffers.data", "buffers.dat", 5, "did you mean 'dat'"),
        ("buffers.data", 'buffers."../data"', 3, "cannot be a name"),
        ('threads = "n"', "", 5, "exactly one of threads, groups and indirect"),
        ('threads = "n"', 'threads = 1\nrepeat = "10^12"', 8, "the limit is 100000"),
        ('threads = "n"', 'threads = 1\nswap = ["data", "other"]', 5, "'other'"),
        ("s.comp", "t.comp", 6, "no file t.comp"),
    ],
)
def test_in_a_workload_file(tmp_path, old, new, line, cause):
    message = refusal(tmp_path, {"w.toml": WORKLOAD.replace(old, new)})
    assert f"w.toml:{line}:" in message
    assert cause in message


def test_a_macro_that_the_application_would_define_is_named_with_the_option(tmp_path):
    said = refusal(tmp_path, {"s.comp": SHADER + "#if 1\nshared float tile[TILE_SIZE];\n#endif"})
    assert "give -D TILE_SIZE=" in said and "#endif" not in said


def test_an_error_in_an_include_cites_the_include(tmp_path):
    files = {"s.comp": SHADER + '#include "part"\n', "part": "/* a\nb */\nint f() { return nope; }"}
    assert "part:3: 'nope' : undeclared identifier" in refusal(tmp_path, files)


@pytest.mark.parametrize(
    "first",
    [
        "layout(binding = 0) uniform atomic_uint",
        "layout(set = 0) uniform texture2D",
        "uniform int",
        "int",
    ],
)
def test_a_uniform_whose_name_is_taken(tmp_path, first):
    message = refusal(tmp_path, {"s.comp": f"{SHADER}{first} twice;\nuniform float twice;\n"})
    assert "s.comp:8: 'twice' : redefinition" in message


@pytest.mark.parametrize("name", ["gl_GlobalInvocationID", "data[3]"])
def test_a_uniform_named_as_a_built_in_or_an_array(tmp_path, name):
    message = refusal(tmp_path, {"s.comp": f"{SHADER}uniform float {name};\n"})
    assert f"s.comp:7: '{name.removesuffix('[3]')}' : " in message


@linux_only("a Windows program sets its own stack's size")
def test_a_shader_that_overflows_the_compilers_stack(tmp_path):
    def small_stack():
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20))

    write(tmp_path, {"s.comp": SHADER.replace("*= alpha", "*= " + "+".join(["alpha"] * 30_000))})
    run = compare("init", "s.comp", cwd=tmp_path, preexec_fn=small_stack)
    assert (run.status, run.out) == (2, ""), run
    assert "s.comp: glslang crashed on it" in run.err


def test_a_border_that_the_format_cannot_hold(tmp_path):
    shader = SHADER.replace("*= alpha", "*= texture(t, 2.0).x").replace(
        "void", "uniform sampler1D t; void"
    )
    image = '[images.t]\nsize = 2\nformat = "r8"\nwrap = "border"\nborder = [2, 0, 0, 1]\n'
    message = refusal(tmp_path, {"w.toml": WORKLOAD + image, "s.comp": shader})
    assert "w.toml:9: 2 cannot be the border" in message


def test_an_include_cycle_is_named(tmp_path):
    files = {"s.comp": SHADER + '#include "a"\n', "a": '#include "b"\n', "b": '#include "a"\n'}
    message = refusal(tmp_path, files)
    assert "b:1:" in message and "cycle" in message


def test_includes_that_double_at_each_level_meet_a_limit(tmp_path):
    files = {f"f{i}": f'#include "f{i + 1}"\n' * 2 for i in range(40)} | {"f40": "\n"}
    assert "limit of 10000 includes" in refusal(
        tmp_path, files | {"s.comp": SHADER + '#include "f0"\n'}
    )


def test_nested_repeats_meet_the_limit_on_dispatches(tmp_path):
    nested = WORKLOAD.replace("[[pass]]", "[[pass]]\nrepeat = 99999\n[[pass.pass]]\nrepeat = 99999")
    assert "limit of 100000 dispatches" in refusal(tmp_path, {"w.toml": nested})


def test_a_huge_sweep_meets_the_limit_on_points(tmp_path):
    sweep = WORKLOAD.replace("n = 8", "n = 8\nm = { from = 1, to = 1e300, factor = 1.000001 }")
    assert "limit of 1000 points" in refusal(tmp_path, {"w.toml": sweep})


def cut_short():
    file = io.BytesIO()
    np.save(file, np.zeros(8, np.float32))
    return file.getvalue()[:-3]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (np.zeros(7, np.float32), "holds 28 bytes, but 'data' needs 32"),
        (np.zeros(8), "holds float64, but 'data' needs float32"),
        (np.zeros(8, np.int32), "holds int32"),
        (np.zeros(8, ">f4"), "big-endian"),
        (np.zeros((2, 4), np.float32, order="F"), "Fortran order"),
        (np.array(["text"] * 8), "not numbers"),
        (cut_short(), "promises 32 bytes"),
        (cut_short().replace(b"(8,), }" + b" " * 19, b"(" + b"9" * 20 + b",), }"), "damaged"),
        (b"not an array at all", "not a .npy file"),
    ],
)
def test_in_a_data_file(tmp_path, contents, cause):
    workload = WORKLOAD.replace('count = "n"', 'count = "n"\ninit = "d.npy"')
    message = refusal(tmp_path, {"w.toml": workload, "d.npy": contents})
    assert "d.npy" in message and cause in message


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--fliter=x"], "did you mean '--filter'"),
        (["--api=gren"], "did you mean 'green'"),
        (["--set", "m=1"], "no such parameter"),
        (["--set", "n=1,024"], "commas separate values"),
        (["--set", "n"], "NAME=VALUE"),
        (["--timeout=0"], "above zero"),
        (["--barriers=some"], "takes minimal, all, none"),
    ],
)
def test_on_the_command_line(tmp_path, options, cause):
    assert cause in refusal(tmp_path, {}, *options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--filter=saxpi"], "did you mean 'saxpy'"),
        (["--filter=("], "not a regular expression"),
        (["--filter=saxpy", "--dump=d", "--set", "n=4,8"], "no sweep"),
    ],
)
def test_in_the_choice_of_cases(tmp_path, options, cause):
    run = fake(*options, options={"cwd": tmp_path})
    assert run.status == 2
    assert cause in run.err


@pytest.mark.parametrize(
    ("member", "contents"),
    [
        ("float", np.arange(32, dtype=np.float32)),
        ("float", np.ones(32, np.float32)),
        ("vec3", np.ones((8, 3), np.float32)),
        ("vec3", np.arange(9, dtype=np.float32)),
    ],
)
@pytest.mark.parametrize("count", ["", "count = 32"])
def test_packed_values_for_a_padded_array(tmp_path, member, contents, count):
    shader = SHADER.replace("std430", "std140").replace("float data", f"{member} data")
    workload = WORKLOAD.replace('count = "n"', f'{count}\ninit = "d.npy"')
    message = refusal(tmp_path, {"w.toml": workload, "s.comp": shader, "d.npy": contents})
    assert "stride of 16 bytes" in message


@pytest.mark.parametrize(
    ("name", "contents", "kind"),
    [
        ("d.csv", "a,b\n1,2\n", "text"),
        ("d.TXT", "1234", "text"),
        ("d.bin", "1.5 2.5\n", "text"),
        ("d.npz", b"PK\x03\x04\0\0\0\0", "an archive"),
        ("d.dat", b"PK\x03\x04\0\0\0\0", "an archive"),
    ],
)
def test_text_and_archives_are_not_raw_bytes(tmp_path, name, contents, kind):
    workload = WORKLOAD.replace('count = "n"', f'init = "{name}"')
    message = refusal(tmp_path, {"w.toml": workload, name: contents})
    assert f"{name}: this is {kind}" in message and "numpy.save" in message


def test_a_shader_in_utf_16_is_told_how_to_be_saved(tmp_path):
    assert "save it as UTF-8" in refusal(tmp_path, {"s.comp": SHADER.encode("utf-16")})


def test_a_misspelt_command_is_suggested():
    assert "did you mean 'devices'" in compare("devcies").err


def test_spirv_that_is_too_new_for_this_build_is_not_called_malformed(tmp_path):
    name = b"SPV_KHR_of_next_year\0\0\0\0"
    words = [0x07230203, 0x10300, 0, 9, 0, 2 << 16 | 17, 1, 2 << 16 | 17, 59999, 7 << 16 | 10]
    run = compare("check", write(tmp_path, {"new.spv": np.uint32(words).tobytes() + name}))
    assert run.status == 2 and "SPV_KHR_of_next_year" in run.err and "too old" in run.err

"""What `compare check` finds, and what it leaves alone."""

import re

import numpy as np
import pytest
from checking import check, workload
from tool import compare, write

# By name: the kind, words of its message, declarations, and a body. In those, <<faulty|fixed>>
# gives the two twins, and @ marks the line of the finding.
FAULTS = {
    "local on one path": ("uninitialised", "'x' is used", "",
        "float x<<| = 0.0>>;\nif (t > 3u) x = 1.0;\nf[k] = 2.0 * x; @"),
    "component": ("uninitialised", "'c.w'", "",
        "vec4 c; c.xyz = vec3(1.0); <<|c.w = 0.0;>>\nf[k] = dot(c, c); @"),
    "copied before it is used": ("uninitialised", "'a'", "",
        "float a<<| = 1.0>>;\nfloat b = a;\nf[k] = b + 1.0; @"),
    "out parameter": ("uninitialised", "'half_of'",
        "void split(uint x, out uint half_of) { <<|half_of = 0u;>> if (x > 9u) half_of = x / 2u; }",
        "uint h; split(k, h);\nu[k] = h; @"),
    "element of a local array": ("uninitialised", "'a[3]'", "",
        "uint a[4]; for (int i = 0; i < <<3|4>>; ++i) a[i] = k;\nu[k] = a[t % 4u]; @"),
    "shared counter": ("uninitialised", "Shared 'count'", "shared uint count;",
        "<<|if (t == 0u) count = 0u;>> barrier();\natomicAdd(count, 1u); @\n"
        "barrier(); u[k] = count;"),
    "local of an earlier turn": ("uninitialised", "'x'", "",
        "for (uint i = 0u; i < 2u; ++i) { uint x<<| = 0u>>; if (i == 0u) x = k;\nu[k] += x; @\n}"),
    "condition": ("uninitialised", "decides a branch", "",
        "bool on<<| = false>>;\nif (on) u[k] = 1u; @"),
    "buffer": ("out-of-bounds", "Index 128 is outside 'u'", "",
        "f[k] = float(u[<<k + 1u|min(k + 1u, 127u)>>]); @"),
    "negative index": ("out-of-bounds", "Index -1 is outside 'tile'", "shared uint tile[64];",
        "tile[t] = k; barrier();\nu[k] = tile[<<int(t) - 1|max(int(t) - 1, 0)>>]; @"),
    "local array": ("out-of-bounds", "has 3 elements", "",
        "uint a[3] = uint[](1u, 2u, 3u);\na[t % <<4u|3u>>] = k; @\nu[k] = a[0];"),
    "constant table": ("out-of-bounds", "a constant array", "const float w[2] = float[](1.0, 2.0);",
        "f[k] = w[t % <<3u|2u>>]; @"),
    "vector": ("out-of-bounds", "Index 3", "", "vec3 v = vec3(k);\nf[k] = v[t % <<4u|3u>>]; @"),
    "texel read": ("out-of-bounds", "Texel (128, 0) is outside 'picture', whose size is 128x1", "",
        "f[k] = imageLoad(picture, ivec2(<<k + 1u|k>>, 0)).x; @"),
    "texel store": ("out-of-bounds", "Texel (0, 1)", "",
        "imageStore(picture, ivec2(k, <<1|0>>), vec4(1.0)); @"),
    "one guard for two arrays": ("out-of-bounds", "overrun 'f'", "",
        "uint i = 2u * k; <<|if (i >= 128u) return;>>\nu[i] = 1u; @\nf[i] = 1.0;"),
    "read after write": ("race", "'tile[1]' is read", "shared uint tile[64];",
        "tile[t] = k; <<|barrier();>>\nu[k] = tile[t ^ 1u]; @"),
    "memory barrier alone": ("race", "no barrier", "shared uint tile[64];",
        "tile[t] = k; memoryBarrierShared(); <<|barrier();>>\nu[k] = tile[63u - t]; @"),
    "write after read": ("race", "writes it on line 16", "shared uint tile[64];",
        "tile[t] = k; barrier();\nuint x = tile[t ^ 1u]; <<|barrier();>> @\n"
        "tile[t] = x; u[k] = x;"),
    "two arrays and one barrier": ("race", "The same race affects 'b'", "shared uint a[64], b[64];",
        "a[t] = k; b[t] = t; <<|barrier();>>\nu[k] = a[t ^ 1u]; @\nf[k] = float(b[t ^ 1u]);"),
    "two writers": ("race", "'last' is written", "shared uint last;",
        "<<|if (t == 0u) >>last = t; @\nbarrier(); u[k] = last;"),
    "sum without atomics": ("race", "'u[0]'", "", "<<u[0] += k|atomicAdd(u[0], k)>>; @"),
    "atomics and then a read": ("race", "updates it", "shared uint count;",
        "if (t == 0u) count = 0u; barrier(); uint slot = atomicAdd(count, 1u); <<|barrier();>>\n"
        "u[k] = count + slot; @"),
    "between groups": ("race", "another workgroup", "",
        "uint x = u[(k + 64u) % 128u]; @\nbarrier(); <<u[k] = x|f[k] = float(x)>>;"),
    "barrier without a memory barrier": ("race", "memoryBarrierBuffer", "",
        "u[k] = t; <<|memoryBarrierBuffer();>> barrier();\nf[k] = float(u[k ^ 1u]); @"),
    "filter in place": ("race", "Texel (1, 0) of 'picture'", "",
        "vec4 c = imageLoad(picture, ivec2(k<< ^ 1u|>>, 0)); @\n"
        "imageStore(picture, ivec2(k, 0), c);"),
    "barrier in a branch": ("barrier", "Only 32 of a workgroup's 64", "",
        "if (<<t|gl_WorkGroupID.x>> < 32u) barrier(); @\nu[k] = 1u;"),
    "barrier in an uneven loop": ("barrier", "Only 36", "",
        "for (uint i = <<t|0u>>; i < 100u; i += 64u)\nbarrier(); @\nu[k] = 1u;"),
    "barrier in a function": ("barrier", "Only 63", "void wait() { barrier(); } @",
        "<<if (t != 5u) |>>wait(); u[k] = 1u;"),
    "shift": ("domain", "1 << 32", "", "u[k] = 1u << (t % <<33u|32u>>); @"),
    "integer division": ("domain", "7 / 0", "", "u[k] = 7u / <<k|max(k, 1u)>>; @"),
    "real division": ("domain", "1 / 0 divides by zero", "",
        "f[k] = 1.0 / (f[k] + <<0.0|1.0>>); @"),
    "remainder": ("domain", "-1 % 8", "", "u[k] = uint((int(k) <<- 1|+ 7>>) % 8); @"),
    "power": ("domain", "pow(-1, 2)", "", "f[k] = pow(<<|abs>>(f[k] - 1.0), 2.0); @"),
    "root": ("domain", "sqrt(-2)", "", "float r = sqrt(<<|abs>>(f[k] - 2.0)); @\nf[k] = r;"),
    "clamp": ("domain", "clamp(0, 2, 1)", "", "f[k] = clamp(f[k], 2.0, <<1.0|3.0>> + f[k]); @"),
    "smoothstep": ("domain", "smoothstep(1, 0, 0)", "",
        "f[k] = <<smoothstep(1.0, 0.0|1.0 - smoothstep(0.0, 1.0>>, f[k]); @"),
    "conversion": ("domain", "uint(-4)", "", "u[k] = uint(<<|int>>(f[k] - 4.0)); @"),
    "zero vector": ("domain", "normalize()", "", "f[k] = normalize(vec2(f[k], <<0.0|1.0>>)).x; @"),
    "inactive source": ("domain", "lane -1", "",
        "uint x = subgroupShuffleUp(k, 1u); @\n"
        "<<|if (gl_SubgroupInvocationID != 0u && t % 4u != 0u) >>u[k] = x;"),
    "sum of one subgroup": ("subgroup-size", "4, 8, 16, 64, 128", "",
        "uint sum = subgroupAdd(k); @\n"
        "if (<<t % 32u == 0u|subgroupElect()>>) atomicAdd(u[0], sum);"),
    "room for two subgroups": ("subgroup-size", "outside 'sums'", "shared uint sums[<<2|16>>];",
        "sums[gl_SubgroupID] = subgroupAdd(k); @\nbarrier(); uint all = 0u;"
        "for (uint i = 0u; i < gl_NumSubgroups; ++i) all += sums[i]; u[k] = all;"),
    "written for 64": ("subgroup-size", "the shader fails", "shared uint sums[<<1|16>>];",
        "sums[gl_SubgroupID] = subgroupMax(k); @\nbarrier(); u[k] = sums[gl_NumSubgroups - 1u];"),
    "half": ("precision", "16-bit float", "",
        "float16_t x = float16_t(f[k] * <<4.0|1.0>>);\nf[k] = float(x * x); @"),
    "mediump": ("precision", "mediump", "",
        "<<mediump|highp>> float x = f[k] * 1000.0; @\nf[k] = x;"),
    "half image": ("precision", "rgba16f", "",
        "imageStore(picture, ivec2(k, 0), vec4(f[k] * <<1000.0|100.0>>)); @"),
    "single": ("precision", "exp(89)", "", "f[k] = exp(f[k]<<| / 2.0>>); @"),
}  # fmt: skip

SOUND = {
    "unset value that is only copied": ("struct S { float a; float b; };",
        "S s; s.a = 1.0; S copy = s; f[k] = copy.a;"),
    "root that is not chosen": ("", "float x = f[k] - 9.0, r = sqrt(x); f[k] = x < 0.0 ? 0.0 : r;"),
    "choice that is discarded": ("",
        "float x; if (k < 9u) x = f[k]; float y = x > 1.0 ? x * x : -x; if (k < 9u) f[k] = y;"),
    "settled condition": ("", "bool b; if (k < 9u) b = true; if (k < 9u && b) u[k] = 0u;"),
    "infinity that a minimum removes": ("", "f[k] = min(1.0 / f[k], 10.0);"),
    "guard with isnan": ("", "float r = f[k] / f[k]; f[k] = isnan(r) ? 0.0 : r;"),
    "sigmoid in halves": ("", "f[k] = float(1.0hf / (1.0hf + exp(float16_t(f[k]))));"),
    "texel that is not chosen": ("",
        "vec4 c = imageLoad(picture, ivec2(k + 1u, 0)); f[k] = k < 127u ? c.x : 0.0;"),
    "flag that many set": ("shared uint any;",
        "if (t == 0u) any = 0u; barrier(); if (t > 9u) any = 1u; barrier(); u[k] = any;"),
    "value that all set and read": ("shared uint same;", "same = 7u; u[k] = same;"),
    "member that is read beside one that is written": (
        "struct P { float at; float speed; }; shared P all[64];",
        "all[t] = P(f[k], 0.0); barrier(); P other = all[t ^ 1u]; all[t].speed = other.at;"
        "f[k] = all[t].speed;"),
    "compare and swap": ("",
        "uint old = u[0], seen; do { seen = old; old = atomicCompSwap(u[0], seen, seen + k); }"
        "while (old != seen);"),
    "test before atomicMax": ("", "if (k > u[0]) atomicMax(u[0], k);"),
    "subgroup barrier": ("shared uint tile[64];",
        "tile[t] = k; subgroupBarrier(); u[k] = tile[t ^ 1u];"),
    "append by ballot": ("",
        "uvec4 votes = subgroupBallot(k % 3u == 0u); uint first;"
        "if (subgroupElect()) first = atomicAdd(u[0], subgroupBallotBitCount(votes));"
        "first = subgroupBroadcastFirst(first);"
        "if (k % 3u == 0u) f[first + subgroupBallotExclusiveBitCount(votes)] = float(k);"),
    "whole group that returns": ("", "if (gl_WorkGroupID.x == 1u) return; barrier(); u[k] = 1u;"),
}  # fmt: skip


def twin(text, side):
    return re.sub(r"<<(?! \()(.*?)\|(.*?)>>", lambda match: match[side], text).replace("@", "//@")


@pytest.mark.parametrize("name", FAULTS)
def test_one_fault_is_one_finding_on_its_line(name, tmp_path):
    kind, words, declarations, body = FAULTS[name]
    report = check(workload(tmp_path, twin(body, 1), twin(declarations, 1)))
    lines = (tmp_path / "main.comp").read_text().splitlines()
    [finding] = report["findings"]
    assert (finding["kind"], finding["file"]) == (kind, str(tmp_path / "main.comp"))
    assert "//@" in lines[finding["line"] - 1], finding
    assert words in finding["message"]
    assert finding["mend"] in finding["message"] and not finding["guessed"]


@pytest.mark.parametrize("name", FAULTS)
def test_the_fixed_twin_is_clean(name, tmp_path):
    _, _, declarations, body = FAULTS[name]
    report = check(workload(tmp_path, twin(body, 2), twin(declarations, 2)))
    assert (report["findings"], report["complete"]) == ([], True)


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_idiom_is_clean(name, tmp_path):
    declarations, body = SOUND[name]
    report = check(workload(tmp_path, body, declarations))
    assert (report["findings"], report["complete"]) == ([], True)


def test_a_finding_is_one_line_with_the_invocation_and_the_count(tmp_path):
    file = workload(tmp_path, "u[k] = 9u / (k % 50u == 7u ? 0u : 1u);")
    run = compare("check", file.name, cwd=tmp_path)
    assert run.status == 1
    assert run.out.splitlines()[0].startswith(
        "main.comp:14: domain: 9 / 0 is undefined. The result is stored in 'u'. "
        "It happened in 3 invocations, first in (7, 0, 0). "
    )
    assert run.out == compare("check", file.name, cwd=tmp_path).out


def test_faults_that_meet_in_one_value_are_told_apart(tmp_path):
    body = "float x;\nfloat r = sqrt(-1.0 - f[k]);\nf[k] = x + r + pow(-2.0, f[k]);"
    found = {(f["kind"], f["line"]) for f in check(workload(tmp_path, body))["findings"]}
    assert found == {("domain", 15), ("uninitialised", 16), ("domain", 16)}


def test_two_missing_barriers_are_two_findings(tmp_path):
    body = "a[t] = k;\nuint x = a[t ^ 1u]; barrier();\nb[t] = x;\nu[k] = b[t ^ 2u];"
    found = check(workload(tmp_path, body, "shared uint a[64], b[64];"))["findings"]
    assert [(f["line"], f["other"]["line"]) for f in found] == [(15, 14), (17, 16)]


def test_a_counter_that_one_group_resets_for_all_is_a_race(tmp_path):
    body = "if (k == 0u) u[0] = 0u;\nmemoryBarrierBuffer(); barrier();\natomicAdd(u[0], 1u);"
    [finding] = check(workload(tmp_path, body))["findings"]
    assert (finding["kind"], {finding["line"], finding["other"]["line"]}) == ("race", {14, 16})


def test_a_line_in_an_included_file_is_named_there(tmp_path):
    write(tmp_path, {"lib/root.glsl": "\nfloat root(float x) {\n  return sqrt(x);\n}\n"})
    file = workload(tmp_path, "f[k] = root(f[k] - 1.0);", '#include "lib/root.glsl"')
    [finding] = check(file)["findings"]
    assert (finding["file"], finding["line"]) == (str(tmp_path / "lib/root.glsl"), 3)
    assert f"stored in 'f' on {tmp_path}/main.comp:14" in finding["message"]


def test_what_a_fault_leaves_for_a_later_pass_is_no_second_finding(tmp_path):
    head = "#version 430\nlayout(local_size_x = 4) in;\nbuffer B { float x[]; };\n"
    head += "#define k gl_GlobalInvocationID.x\n"
    passes = [{"shader": name, "threads": 8} for name in ("a.comp", "b.comp")]
    files = {
        "w.toml": {"buffers": {"x": {"count": 8, "init": "iota"}}, "pass": passes},
        "a.comp": head + "void main() { x[k] = sqrt(x[k] - 2.0); }",
        "b.comp": head + "void main() { x[k] = float(int(x[k])); }",
    }
    [finding] = check(write(tmp_path, files))["findings"]
    assert finding["file"].endswith("a.comp") and "of pass 1" in finding["message"]


def test_robust_buffers_may_be_overrun(tmp_path):
    assert check(workload(tmp_path, "f[k] = float(u[k + 5u]);", robust=True))["findings"] == []


def test_robust_access_does_not_keep_one_member_from_the_next(tmp_path):
    block = "layout(std430, binding = 2) buffer Fixed { uint head[64]; uint tail[64]; };"
    assert check(workload(tmp_path, "tail[k] = k;", block, robust=True))["findings"] == []
    [finding] = check(workload(tmp_path, "head[k] = k;", block, robust=True))["findings"]
    assert "Index 64 is outside 'head'" in finding["message"]

    [finding] = check(workload(tmp_path, "tail[int(k) - 2] = k;", block, robust=True))["findings"]
    assert "Index -2 is outside 'tail'" in finding["message"]


@pytest.mark.parametrize(
    ("block", "body"),
    [
        ("buffer Pairs { P pairs[4]; };", "pairs[k].v[t % 2u] = k;"),
        ("buffer Pair { P pair; };", "u[k] = pair.v[k];"),
        ("uniform Table { uvec4 table[4]; };", "u[k] = table[k].x;"),
    ],
)
def test_whatever_ends_a_robust_buffer_may_be_overrun(tmp_path, block, body):
    declarations = "struct P { uint v[2]; }; layout(std140, binding = 2) " + block
    assert check(workload(tmp_path, body, declarations, robust=True))["findings"] == []


@pytest.mark.parametrize(
    ("doubtful", "sound", "words"),
    [
        ("f[k] = sin(f[k] * 100.0);", "f[k] = sin(f[k] * 50.0);", "an angle of 8200 is so large"),
        (
            "float w = exp(-f[k]); if (w > 0.0) f[k] = 2.0 * w / w;",
            "float w = exp(-f[k]); if (w > 1e-20) f[k] = 2.0 * w / w;",
            "is denormal",
        ),
    ],
)
def test_what_is_defined_but_differs_among_gpus_is_a_caution(tmp_path, doubtful, sound, words):
    report = check(workload(tmp_path, doubtful))
    [caution] = report["cautions"]
    assert report["findings"] == [] and "main.comp:14: " in caution and words in caution
    assert check(workload(tmp_path, sound))["cautions"] == []


def test_a_finding_in_a_bare_shader_says_that_its_inputs_were_guessed(tmp_path):
    source = "#version 430\nlayout(local_size_x = 64) in;\nbuffer B { float x[]; };\n"
    source += (
        "void main() { x[gl_GlobalInvocationID.x] = sqrt(-1.0 - x[gl_GlobalInvocationID.x]); }"
    )
    report = check(write(tmp_path, {"bare.comp": source}), "--set", "n=256")
    [finding] = report["findings"]
    assert finding["guessed"] and "guessed" in finding["message"] and report["assumptions"]


def test_hlsl_is_checked(tmp_path):
    source = """RWStructuredBuffer<uint> x;
groupshared uint tile[8];
[numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {
  tile[i] = x[i];
  x[i] = tile[7 - i];
}"""
    run = {
        "buffers": {"x": {"count": 8, "init": "iota"}},
        "pass": [{"shader": "a.hlsl", "groups": 1}],
    }
    [finding] = check(write(tmp_path, {"w.toml": run, "a.hlsl": source}))["findings"]
    assert (finding["kind"], finding["line"], finding["other"]["line"]) == ("race", 5, 4)


def test_an_hlsl_static_starts_at_zero(tmp_path):
    source = """RWStructuredBuffer<uint> x;
static uint total;
[numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) { total += i; x[i] = total; }"""
    run = {"buffers": {"x": {"count": 8}}, "pass": [{"shader": "a.hlsl", "groups": 1}]}
    report = check(write(tmp_path, {"w.toml": run, "a.hlsl": source}), f"--dump={tmp_path}")
    assert report["findings"] == []
    assert list(np.load(tmp_path / "w/check/x.npy")) == list(range(8))


def test_bad_input_exits_2(tmp_path):
    run = compare("check", workload(tmp_path, "nothing();"))
    assert run.status == 2 and "main.comp:14" in run.err
    assert compare("check", tmp_path / "absent.comp").status == 2

import json

import pytest
from other_drivers import inspect, on_amd, require_targets, sample
from tool import compare, write

HEAD = """#version 450
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Data { float data[]; };
uniform uint n;
"""
TABLE = (
    HEAD
    + """shared float tile[TILE];
void main() {
  uint i = gl_LocalInvocationID.x;
  float own[OWN];
  for (uint k = 0u; k < n; ++k) own[k] = data[k];
  tile[i] = own[uint(data[i])];
  barrier();
  data[i] = tile[n];
}
"""
)
SUMS = (
    HEAD
    + """void main() {
  uint i = gl_GlobalInvocationID.x;
  KIND float y = data[i] * data[i + n] + 3.0;
  data[i] = y;
}"""
)


def table(folder, tile, own):
    return write(folder, {"table.comp": TABLE}), f"-DTILE={tile}", f"-DOWN={own}"


def test_a_large_private_array_is_scratch_and_a_large_tile_limits_occupancy(all_apis, tmp_path):
    programs = inspect(*table(tmp_path, 8192, 4096), "--target=gfx1030,xe-lp")
    assert [(program["target"], program["api"]) for program in programs] == [
        ("gfx1030", "vulkan"),
        ("gfx1030", "opengl"),
        ("gfx1030", "opencl"),
        ("xe-lp", "opencl"),
    ]
    for program in programs:
        assert (
            program["shader"] == "table.comp" and program["registers"] > 0 < program["code_bytes"]
        )
        assert program["shared_bytes"] == 32768 and program["limited_by"] == "shared memory"
        assert 0 < program["occupancy"] < 0.3
        assert not {"status", "real_time", "assembly"} & set(program)
    assert all(16384 <= program["scratch_bytes"] <= 2 * 16384 for program in programs)


def test_precise_keeps_a_product_and_a_sum_apart_on_every_api(all_apis, tmp_path):
    shader = write(tmp_path, {"sums.comp": SUMS})
    for kind, fused in {"": True, "precise": False}.items():
        for program in inspect(shader, f"-DKIND={kind}", "--target=gfx1030", "--asm"):
            assert ("v_fma" in program["assembly"]) == fused, program["api"]


def test_the_table_says_that_nothing_ran_and_the_assembly_follows(all_apis):
    require_targets()
    run = compare(
        "inspect", "saxpy", "--target=navi21", "--api=vulkan", "--asm", "--set=GROUP=64,128"
    )
    assert run.status == 0 and "nothing was run" in run.out and run.out.count("s_endpgm") == 2
    assert "GROUP=64" in run.out and "GROUP=128" in run.out and " ok" not in run.out


def test_every_listed_target_compiles(all_apis):
    names = [
        t["name"] for t in json.loads(compare("inspect", "--target=list", "--json").out)["targets"]
    ]
    chosen = sample(names, 3)
    programs = inspect("copy", "--target=" + ",".join(chosen))
    assert {program["target"] for program in programs} == set(chosen)
    assert all(program["occupancy"] > 0.8 and program["code_bytes"] > 0 for program in programs)


def test_the_local_device_needs_no_target(all_apis):
    run = on_amd("vega10", "inspect", "saxpy", "--json")
    programs = json.loads(run.out)["programs"]
    assert [(program["target"], program["occupancy"]) for program in programs] == [("gpu0", 1)] * 3


def test_a_cpu_driver_gives_only_what_the_shader_declares(api, machine, tmp_path):
    if machine["devices"][0]["type"] != "cpu":
        pytest.skip("there is a GPU")
    run = compare("inspect", *table(tmp_path, 100, 4), f"--api={api}", "--json")
    [program] = json.loads(run.out)["programs"]
    assert program["shared_bytes"] == 400 and not {"registers", "occupancy"} & set(program)


def test_what_a_target_lacks_is_named_with_the_remedy(all_apis):
    vulkan, _, opencl = inspect("fma_fp64", "--target=gfx1100")
    assert vulkan["registers"] > 0 and "RUSTICL_FEATURES=fp64" in opencl["unsupported"]


def test_an_unknown_target_lists_the_known_ones():
    run = compare("inspect", "saxpy", "--target=gfx1030,gfx9999")
    assert run.status == 2 and "'gfx9999'" in run.err and "gfx900, " in run.err and not run.out


def test_absent_compilers_name_the_command_that_fetches_them(tmp_path):
    run = compare("inspect", "saxpy", "--target=gfx1030", env={"COMPARE_TARGETS": str(tmp_path)})
    assert run.status == 1 and "scripts/targets" in run.err


FLOAT_ATOMIC = """#version 450
#extension GL_EXT_shader_atomic_float : require
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { float data[]; };
layout(set = 0, binding = 1, r32f) uniform image2D picture;
shared float total;
void main() { total = 0.0; barrier(); ADD; barrier(); data[gl_LocalInvocationIndex] = total; }"""


def test_float_atomics_go_by_the_feature_for_their_kind_of_memory(all_apis, tmp_path):
    require_targets()

    def refusal(target, statement):
        file = write(tmp_path, {"add.comp": FLOAT_ATOMIC.replace("ADD", statement)})
        run = compare("inspect", file, f"--target={target}", "--api=vulkan")
        return run.status, "shaderImageFloat32AtomicAdd" in run.text

    assert refusal("gfx1030", "atomicAdd(total, data[64])") == (0, False)
    assert refusal("gfx1100", "imageAtomicAdd(picture, ivec2(0), 1.0)") == (1, True)

"""Outputs that every API gets alike, and that are still not what the user meant."""

import numpy as np
import pytest
from running import running
from small_jobs import buffers, shader, statuses, workload
from tool import compare, measure, write

pytestmark = pytest.mark.usefixtures("all_apis")


class TestUnwritten:
    @pytest.mark.parametrize("kind", ["float", "uint"])
    def test_poison_that_is_left_fails(self, tmp_path, kind):
        source = shader(buffers(v=kind), f"if (i != 40u) v[i] = {kind}(i);")
        run = measure(workload(tmp_path, source, {"v": {"count": 64, "init": "poison"}}))
        assert run.status == 1 and set(statuses(run).values()) == {"failed"}
        assert "1 of the 64 elements" in run.rows[0]["reason"] and "v[40]" in run.rows[0]["reason"]

    def test_poison_fails_where_the_shader_has_lost_its_store(self, tmp_path):
        source = shader(buffers(v="uint", w="uint"), "v[i] = i;")
        poisoned = {"count": 64, "init": "poison"}
        run = measure(workload(tmp_path, source, {"v": poisoned, "w": poisoned}))
        assert run.status == 1 and set(statuses(run).values()) == {"failed"}
        assert "'w' starts as poison" in run.rows[0]["reason"]

    def test_a_value_that_happens_to_equal_poison_is_written(self, tmp_path):
        source = shader(buffers(v="uint"), "v[i] = i == 3u ? 0x7FF8DEADu : i;")
        assert (
            measure(workload(tmp_path, source, {"v": {"count": 64, "init": "poison"}})).status == 0
        )

    def test_the_share_that_was_written_is_given_wherever_it_lies(self, tmp_path):
        source = shader(buffers(v="uint"), "v[8u * i + 7u] = i % 2u;")
        run = measure(workload(tmp_path, source, {"v": {"count": 512}}))
        assert run.status == 0 and "Only 12% of 'v' was written" in run.err

    def test_zeros_that_are_written_over_zeros_earn_no_warning(self, tmp_path):
        source = shader(buffers(v="uint"), "v[i] = i == 5u ? 1u : 0u;")
        assert measure(workload(tmp_path, source, {"v": {"count": 64}})).err == ""


class TestSharedBindings:
    VIEWS = """layout(set = 1, binding = 2) readonly buffer Floats { float one[]; };
    layout(set = 1, binding = 2) readonly buffer Vectors { vec4 four[]; };
    layout(set = 0, binding = 0) writeonly buffer Out { uint same[]; };"""
    SOURCE = shader(VIEWS, "same[i] = one[4u * i + 3u] == four[i].w && four[i].w != 0.0 ? 1u : 2u;")

    @pytest.mark.parametrize(
        "declared",
        [{"one": 256}, {"Vectors": 64}, {"Floats": 64, "Vectors": 64}],
    )
    def test_two_views_of_a_vulkan_binding_are_one_buffer(self, tmp_path, declared):
        resources = {name: {"count": count, "init": "random"} for name, count in declared.items()}
        run = measure(
            workload(tmp_path, self.SOURCE, resources | {"same": {"count": 64, "expect": [1]}})
        )
        assert run.status == 0, run
        assert ("views of one buffer" in run.err) == (len(declared) == 2)

    def test_so_they_are_in_a_guess_and_need_no_patch(self, tmp_path):
        file = write(tmp_path, {"s.comp": self.SOURCE})
        assert measure(file, "--set", "n=256", f"--dump={tmp_path}").status == 0
        # The guess holds some zeros, which the shader tests for. Two buffers would give no 1.
        assert np.mean(np.load(tmp_path / "s/vulkan/Out.npy") == 1) > 0.5
        assert compare("emit", file, "--to=patch").out == ""

    @pytest.mark.parametrize("binding", ["", ", binding = 0", ", binding = 3"])
    def test_opengl_blocks_that_declare_one_binding_earn_a_warning(self, tmp_path, binding):
        blocks = [f"layout(std430{binding}) buffer B{name} {{ uint {name}[]; }};" for name in "xy"]
        resources = {"x": {"count": 64, "init": "iota"}, "y": {"count": 64}}
        run = measure(workload(tmp_path, shader("\n".join(blocks), "y[i] = x[i];"), resources))
        assert run.status == 0
        assert (f"both declared at binding {binding[-1:]}" in run.err) == bool(binding)


def test_data_follows_a_parameter_even_where_its_size_does_not(tmp_path):
    source = shader(buffers(x="uint", y="uint"), "y[i] = x[i] * 0u + (x[i] == uint(K) ? 1u : 0u);")
    resources = {"x": {"count": 64, "init": ["K"]}, "y": {"count": 64, "expect": [1]}}
    run = compare(
        "tune", workload(tmp_path, source, resources, top={"tune": {"K": [1, 2]}}), "--format=json"
    )
    assert [[each.get("rejection") for each in row["tuning"]] for row in run.rows] == [
        [None] * 2
    ] * 3


class TestGuessedVariants:
    def ab(self, folder, kind, first, second):
        declared = buffers(x=kind, y=kind)
        write(folder, {"a.comp": shader(declared, first), "b.comp": shader(declared, second)})
        return compare(
            "ab", "a.comp", "b.comp", "--quick", "--api=opencl", "--set", "n=1024", cwd=folder
        )

    @pytest.mark.parametrize(
        ("kind", "first", "second", "words"),
        [
            ("float", "y[i] = abs(x[i]);", "y[i] = x[i];", "inputs of both signs"),
            ("int", "y[i] = x[i] / 4;", "y[i] = x[i] >> 2;", "inputs of both signs"),
            (
                "float",
                "y[i] = x[i] * x[i];",
                "y[i] = pow(x[i], 2.0);",
                "undefined where a.comp is not",
            ),
            ("float", "y[i] = clamp(x[i], 0.0, 1.0);", "y[i] = max(x[i], 0.0);", "from -4 to 4"),
            ("float", "y[i] = max(x[i], 0.0);", "if (x[i] > 0.0) y[i] = x[i];", ") and outputs"),
            ("uint", "y[i] = x[i] & 1u;", "if ((x[i] & 1u) != 0u) y[i] = 1u;", "start non-zero"),
        ],
    )
    def test_other_functions_differ(self, tmp_path, kind, first, second, words):
        run = self.ab(tmp_path, kind, first, second)
        assert run.status == 1 and words in run.text

    def test_one_input_gets_both_signs_though_another_must_stay_positive(self, tmp_path):
        declarations = buffers(x="float", w="float", y="float")
        bodies = {"a.comp": "max(x[i], 0.0)", "b.comp": "x[i]"}
        write(
            tmp_path,
            {name: shader(declarations, f"y[i] = {x} * sqrt(w[i]);") for name, x in bodies.items()},
        )
        run = compare("ab", "a.comp", "b.comp", "--quick", "--set=n=1024", cwd=tmp_path)
        assert run.status == 1 and "values in 'B0' of both signs" in run.text

    @pytest.mark.parametrize(
        ("first", "second"),
        [
            ("y[i] = sqrt(x[i]);", "y[i] = sqrt(max(x[i], 0.0));"),
            (
                "float s = 0.0; for (uint k = 0u; k < 999u; ++k) s += x[(i+k) % 1024u]; y[i] = s;",
                "float s = 0.0; for (uint k = 999u; k-- > 0u;) s += x[(i+k) % 1024u]; y[i] = s;",
            ),
        ],
    )
    def test_equal_functions_do_not(self, tmp_path, first, second):
        run = self.ab(tmp_path, "float", first, second)
        assert run.status == 0, run


def test_watch_says_when_a_save_changes_the_outputs(tmp_path):
    def save(body):
        write(tmp_path, {"s.comp": shader(buffers(x="float", y="float"), body)})

    save("y[i] = 2.0 * x[i];")
    with running(tmp_path, "s.comp", "--watch", "--api=opencl") as run:
        run.until("Watching")
        save("y[i] = x[i] + x[i];")
        assert "outputs have changed" not in run.until("Watching")
        save("y[i] = 3.0 * x[i];")
        assert "The outputs have changed: 'B1' differs from the last run" in run.until("Watching")

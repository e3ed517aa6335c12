"""Variants on the fake APIs, where groups of 32 take half the time, and of 97 gain 3%."""

import csv
import json
import subprocess

import pytest
from fakes import SHADER, fake, workload
from tool import compare, linux_only, write


def shader(folder, group, name=None):
    return write(folder, {name or f"g{group}.comp": SHADER.replace("GROUP", str(group))})


def ab(*arguments, cwd=None, **faults):
    return fake("ab", *arguments, options={"cwd": cwd}, **faults)


def test_each_api_closes_with_a_ratio_and_what_changed_in_the_code(tmp_path):
    workload(tmp_path), shader(tmp_path, 32), shader(tmp_path, 16)
    run = ab("plain.toml", "g32.comp", "g16.comp", cwd=tmp_path)
    assert run.status == 0, run
    verdicts = run.text.split("Verdict")[-1]
    for api in ("red", "green", "blue"):
        assert (
            f"{api}: g32.comp is 2.000x +- 0.001 faster than plain.toml; registers 24 to 40."
            in verdicts
        )
        assert f"{api}: g16.comp is level with plain.toml, at 1.000x" in verdicts


def test_noise_is_not_called_a_difference_and_three_percent_is(tmp_path):
    first, sizes = workload(tmp_path), "n=" + ",".join(str(1024 + i) for i in range(50))
    arguments = ["--api=red", "--set", sizes, "--format=csv"]

    def verdicts(other, samples):
        run = ab(first, other, *arguments, f"--benchmark_repetitions={samples}", red="unsteady")
        rows = csv.DictReader(run.out.splitlines())
        return [row["variant_verdict"] for row in rows if row["first_variant"]]

    better = shader(tmp_path, 97)
    same, briefly, at_length = verdicts(first, 15), verdicts(better, 15), verdicts(better, 40)
    assert len(same) == len(briefly) == len(at_length) == 50
    assert sum(" than " in verdict for verdict in same) <= 1
    assert all("faster than" in verdict for verdict in at_length)
    # With noise of +-2%, the interval of 15 samples does not always clear the floor of 1%.
    unsure = [verdict for verdict in briefly if "faster than" not in verdict]
    assert len(unsure) <= 5 and all("too noisy to tell" in verdict for verdict in unsure)


def test_wide_noise_is_too_noisy_to_tell(tmp_path):
    first = workload(tmp_path)
    run = ab(first, shader(tmp_path, 97), "--api=red", "--benchmark_repetitions=5", red="jittery")
    assert "is too noisy to tell from" in run.text


def test_a_variants_own_cost_does_not_change_the_ratio(tmp_path):
    leaner = workload(tmp_path, "leaner", cost={"flops": 1e8, "bytes": 1e8})
    assert "leaner.toml is level with" in ab(workload(tmp_path), leaner, "--api=red").text


@pytest.mark.parametrize("fault", ["killed", "lost"])
def test_a_variant_that_crashes_gets_no_verdict_and_the_others_do(tmp_path, fault):
    workload(tmp_path), shader(tmp_path, 13), shader(tmp_path, 32)
    run = ab("plain.toml", "g13.comp", "g32.comp", "--api=red", cwd=tmp_path, red=fault)
    assert run.status == 1
    assert "no verdict: g13.comp failed" in run.text and "g32.comp is 2.000x" in run.text


@pytest.mark.parametrize(
    ("keys", "source", "message"),
    [
        ({"params": {"n": 2048}}, SHADER, "'data' is a buffer of 4,096 bytes in"),
        (
            {"buffers": {"other": {"count": 4}}},
            SHADER.replace("data[", "other["),
            "has 'data', and",
        ),
    ],
)
def test_resources_that_do_not_match_are_named(tmp_path, keys, source, message):
    other = workload(tmp_path / "other", **keys)
    other.with_name("s.comp").write_text(source)
    run = ab(workload(tmp_path), other)
    assert run.status == 2 and message in run.err, run


def test_a_shader_needs_its_pass_named_unless_there_is_no_doubt(tmp_path):
    passes = [{"shader": f"g{group}.comp", "threads": "n"} for group in (64, 16)]
    first = workload(tmp_path, **{"pass": passes})
    shader(tmp_path, 64), shader(tmp_path, 16)
    fast = shader(tmp_path, 32)
    run = ab(first, fast)
    assert run.status == 2 and "--pass=N" in run.err and "pass 2 is g16.comp" in run.err
    assert "--pass=3 is not a pass" in ab(first, fast, "--pass=3").err
    assert "2.000x" in ab(first, fast, "--pass=1").text
    assert "level with" in ab(first, fast, "--pass=2").text
    assert "2.000x" in ab(first, shader(tmp_path, 32, "new/g64.comp")).text


def test_it_needs_a_second_variant(tmp_path):
    run = ab(workload(tmp_path))
    assert run.status == 2 and "needs a variant" in run.err


def test_files_reports_and_diffs_keep_variants_apart(tmp_path):
    first = workload(tmp_path / "a")
    twin = workload(tmp_path / "b", group=32)
    for name in ("old", "new"):
        assert ab(first, twin, "--anonymous", f"--out={tmp_path}/{name}.json").status == 0
    text = (tmp_path / "new.json").read_text()
    assert str(tmp_path) not in text
    rows = json.loads(text)["benchmarks"]
    assert len({row["name"] for row in rows}) == 6
    times = {(row["variant"], row.get("first_variant"), row["real_time"]) for row in rows}
    assert times == {("plain.toml", None, 1e6), ("plain.toml #2", "plain.toml", 0.5e6)}
    assert "plain.toml #2 is 2.000x" in compare("report", tmp_path / "new.json").text
    run = compare("diff", tmp_path / "old.json", tmp_path / "new.json", "--fail-above=1")
    assert run.status == 0 and "6 cases paired" in run.out


def test_a_filter_leaves_out_other_variants_verdicts(tmp_path):
    ab(workload(tmp_path), shader(tmp_path, 32), shader(tmp_path, 16), f"--out={tmp_path}/r.json")
    text = compare("report", tmp_path / "r.json", "--filter=g32").text
    assert "g32.comp is 2.000x" in text and "g16.comp" not in text


def git(folder, *arguments):
    settings = ["user.name=test", "user.email=test@example.invalid", "protocol.file.allow=always"]
    options = [word for setting in settings for word in ("-c", setting)]
    return subprocess.check_output(["git", *options, *arguments], cwd=folder, text=True)


@pytest.fixture
def repository(tmp_path):
    """Its last commit has groups of 64, in an include, and its working tree has groups of 32."""
    workload(
        tmp_path / "my work",
        buffers={"data": {"init": "../data/start.bin"}},
        **{"pass": [{"shader": "s.comp", "threads": "n"}]},
    )
    source = SHADER.replace("\n", '\n#include "group.glsl"\n', 1)
    files = {"my work/s.comp": source, "data/start.bin": bytes(4096)}
    write(tmp_path, files | {"lib/group.glsl": "#define GROUP 64\n"})
    git(tmp_path, "init", "--quiet")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "--quiet", "--message=First")
    write(tmp_path, {"lib/group.glsl": "#define GROUP 32\n"})
    return tmp_path


def test_a_revision_brings_its_includes_and_data_and_leaves_the_tree_alone(repository):
    write(repository, {"data/start.bin": bytes([1]) * 4096})
    before = git(repository, "status", "--porcelain", "--ignored")
    run = ab("plain.toml", "--rev=HEAD", "-I", "../lib", cwd=repository / "my work")
    assert run.status == 0, run
    assert "plain.toml is 2.000x +- 0.001 faster than HEAD" in run.text
    assert "'data' starts as it does in HEAD" in run.text
    assert git(repository, "status", "--porcelain", "--ignored") == before


def test_data_that_git_does_not_track_is_todays_with_a_warning(repository):
    git(repository, "rm", "--quiet", "--cached", "data/start.bin")
    git(repository, "commit", "--quiet", "--message=Second")
    run = ab("my work/plain.toml", "--rev=HEAD", "-Ilib", cwd=repository)
    assert run.status == 0 and "git does not track data/start.bin" in run.err, run


def test_a_bad_revision_is_named(repository, tmp_path_factory):
    new = workload(repository / "new")
    for file, revision, message in [
        (new, "HEAD", "HEAD has no"),
        (new, "--help", "has no revision '--help'"),
        (workload(tmp_path_factory.mktemp("bare")), "HEAD", "is not in a git repository"),
    ]:
        run = ab(file, f"--rev={revision}")
        assert run.status == 2 and message in run.err, run


def test_a_gain_that_does_not_repeat_on_a_fresh_build_is_no_verdict(tmp_path):
    run = ab(workload(tmp_path), shader(tmp_path, 16), "--api=red", red="lucky")
    assert run.status == 0 and "faster" not in run.text
    assert "did not repeat when both were built again" in run.text


def test_variants_with_nothing_to_compare_exit_1(tmp_path):
    file = workload(tmp_path, buffers={"data": {"count": "n", "check": "none"}})
    run = ab(file, shader(tmp_path, 32))
    assert run.status == 1 and "could be compared with" in run.err


def commit(folder):
    for command in (["init"], ["add", "."], ["commit", "-m", "work"]):
        git(folder, *command)


def including(folder, path):
    """A workload whose speed follows GROUP in that include: 32 is twice as fast as 64."""
    passes = [{"shader": "s.comp", "threads": "n"}]
    workload(folder, **{"pass": passes})
    write(folder, {"s.comp": SHADER.replace("\n", f'\n#include "{path}"\n', 1)})


def against_head(folder):
    return ab("plain.toml", "--rev=HEAD", "--api=red", cwd=folder)


@linux_only("few Windows users may make symbolic links")
@pytest.mark.parametrize(("link", "include"), [("now", "now/g.glsl"), ("g.glsl", "g.glsl")])
def test_a_revision_has_its_own_links(tmp_path, link, include):
    write(tmp_path, {"slow/g.glsl": "#define GROUP 64", "fast/g.glsl": "#define GROUP 32"})
    including(tmp_path, include)
    ending = "/g.glsl" * (link == include)
    (tmp_path / link).symlink_to("slow" + ending)
    commit(tmp_path)
    (tmp_path / link).unlink()
    (tmp_path / link).symlink_to("fast" + ending)
    assert "2.000x +- 0.001 faster than HEAD" in against_head(tmp_path).text


def test_a_revision_has_its_own_commit_of_a_submodule(tmp_path):
    write(tmp_path, {"library/g.glsl": "#define GROUP 64"})
    commit(tmp_path / "library")
    project = tmp_path / "project"
    including(project, "deps/library/g.glsl")
    commit(project)
    git(project, "submodule", "add", "../library", "deps/library")
    commit(project)
    write(project, {"deps/library/g.glsl": "#define GROUP 32"})
    commit(project / "deps/library")
    assert "2.000x +- 0.001 faster than HEAD" in against_head(project).text


def test_an_include_outside_the_repository_is_todays_with_a_warning(tmp_path):
    write(tmp_path, {"g.glsl": "#define GROUP 64"})
    including(tmp_path / "project", "../g.glsl")
    commit(tmp_path / "project")
    run = against_head(tmp_path / "project")
    assert run.status == 0 and "g.glsl is outside the repository" in run.err

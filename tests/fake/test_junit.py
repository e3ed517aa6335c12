"""JUnit XML fails a CI job exactly where the exit status would."""

import os

from fakes import SHADER, fake, workload
from junit import kinds, outcomes
from tool import compare, linux_only, write


def test_a_run_has_a_test_for_each_case(tmp_path):
    out = tmp_path / "run.xml"
    run = fake(workload(tmp_path, group=13), f"--out={out}", green="wrong", blue="killed")
    assert run.status == 1 and "in spite of its name" not in run.err, run
    found = outcomes(out)
    assert [found[f"plain/{api}/gpu0"][0] for api in ("green", "blue")] == ["failure", "error"]
    assert "'data' differs" in found["plain/green/gpu0"][1]
    assert fake(workload(tmp_path), f"--out={out}").status == 0
    assert kinds(outcomes(out)) == ["passed"] * 3


def test_a_run_in_which_nothing_is_supported_is_an_error(tmp_path):
    run = fake(workload(tmp_path), "--set", "n=2^26", f"--out={tmp_path}/run.xml")
    assert run.status == 1, run
    assert kinds(outcomes(tmp_path / "run.xml")) == ["skipped"] * 3 + ["error"]


@linux_only("Windows forbids that file name")
def test_ab_has_a_test_for_each_variant_on_each_api(tmp_path):
    other = write(tmp_path, {'a<&"b.comp': SHADER + "\n"})
    assert fake("ab", workload(tmp_path), other, f"--out={tmp_path}/ab.xml").status == 0
    found = outcomes(tmp_path / "ab.xml")
    assert kinds(found) == ["passed"] * 6 and sum('a<&"b.comp' in name for name in found) == 3


def test_diff_fails_the_cases_that_regressed(tmp_path):
    old, new, out = (tmp_path / name for name in ("old.json", "new.json", "diff.xml"))
    fake(workload(tmp_path), f"--out={old}")
    fake(workload(tmp_path), f"--out={new}", green="wrong", blue="slow")
    for limit, blue in [(5, "failure"), (50, "passed")]:
        assert compare("diff", old, new, f"--fail-above={limit}", f"--out={out}").status == 1
        found = outcomes(out)
        by_api = [found[f"plain/{api}/gpu0"][0] for api in ("red", "green", "blue")]
        assert by_api == ["passed", "failure", blue]
    run = compare("diff", old, new, f"--out={tmp_path}/diff.html")
    assert run.status == 2 and "a page of two workloads" in run.err


def test_check_fails_a_test_for_each_finding_whatever_the_files_name(tmp_path):
    out = tmp_path / "check.xml"
    file = workload(tmp_path)
    assert compare("check", file, f"--out={out}").status == 0
    assert kinds(outcomes(out)) == ["passed"]
    racy = SHADER.replace(
        "data[gl_GlobalInvocationID.x] |= 7u", "data[0] = gl_GlobalInvocationID.x"
    )
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    file = workload(folder)
    write(folder, {"s.comp": racy})
    assert compare("check", file, "--json", f"--out={out}").status == 1
    [(name, (kind, _))] = outcomes(out).items()
    assert kind == "failure" and name.startswith("race at") and name.endswith("s.comp:4")


def test_an_error_takes_the_place_of_an_earlier_pass(tmp_path):
    out, file = tmp_path / "run.xml", workload(tmp_path)
    assert fake(file, f"--out={out}").status == 0
    write(tmp_path, {"s.comp": SHADER.replace("7u", "seven")})
    assert fake(file, f"--out={out}").status == 2
    [(kind, message)] = outcomes(out).values()
    assert kind == "error" and "seven" in message


def test_another_programs_xml_is_not_replaced(tmp_path):
    text = '<?xml version="1.0"?>\n<testsuites name="mine"/>'
    out = write(tmp_path, {"mine.xml": text})
    arguments = [workload(tmp_path), f"--out={out}"]
    for run in (fake(*arguments), compare("check", *arguments)):
        assert run.status == 2 and "JUnit XML" in run.err and out.read_text() == text

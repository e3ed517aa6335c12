import csv
import json
import re
import socket
from xml.etree import ElementTree

import pytest
from fakes import fake, workload
from tool import ROOT, UNDER_WINE, compare, write

HOSTILE = "=1+1 | <img src=x onerror=alert(1)> *bold* \033[31m"


def measured(tmp_path, name, *options, keys=None, **faults):
    out = tmp_path / f"{name}.json"
    fake(workload(tmp_path, **keys or {}), f"--out={out}", *options, **faults)
    return out


def test_each_status_shows_as_what_it_is(tmp_path):
    measured(tmp_path, "a", device="all", green="wrong")
    measured(tmp_path, "b", "--set", "n=2^26")
    text = compare("report", tmp_path).text
    for words in ("1,675 GB/s 50.0%", "wrong", "unsupported", "n=67108864", "red 1 by 1.0"):
        assert words in text
    assert "Unheard-of 1,675 GB/s (peak unknown)" in text


def test_different_work_is_kept_apart(tmp_path):
    files = [measured(tmp_path, "a"), measured(tmp_path, "b", keys={"group": 16})]
    headings = compare("report", *files, "--format=md").out.count("## plain \\[")
    assert headings == 2


def test_a_drivers_text_stays_text(tmp_path):
    file = measured(tmp_path, "a", driver=HOSTILE)
    assert "\033" not in compare("report", file).out
    assert (
        r"\| \<img src=x onerror=alert(1)\> \*bold\*" in compare("report", file, "--format=md").out
    )
    assert "<img" not in compare("report", file, "--format=html").out
    rows = list(csv.DictReader(compare("report", file, "--format=csv").out.splitlines()))
    assert len(rows) == 3
    assert rows[0]["driver"].startswith("'=1+1")


def test_an_anonymous_command_keeps_its_arguments_and_loses_their_folders(tmp_path):
    folder = tmp_path / "inc"
    folder.mkdir()
    drives = [r"C:\Users\Zoë Q. Smith\inc", "D:/work/inc", r"\Users\bob\inc"]
    words = [f"-I{folder}", *(f"-DPATH{i}={path}" for i, path in enumerate(drives))]
    file = measured(tmp_path, "a", *words, "--filter=plain/red", "--anonymous")
    command = json.loads(file.read_text())["context"]["command"].replace("'", "")
    assert " -Iinc -DPATH0=inc -DPATH1=inc -DPATH2=inc --filter=plain/red --anonymous" in command


def test_anonymous_files_have_no_host_path_or_uuid(tmp_path):
    host = socket.gethostname().upper()[:15] if UNDER_WINE else socket.gethostname()
    secrets = [f'"{host}"', str(tmp_path), "a" * 32]
    named, anonymous = measured(tmp_path, "a"), measured(tmp_path, "b", "--anonymous")
    assert [secret in named.read_text() for secret in secrets] == [True] * 3
    assert [secret in anonymous.read_text() for secret in secrets] == [False] * 3


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "<html>", "not JSON"),
        (lambda text: text.replace('"index": 1', '"index": 1e20'), "'index' is not a count"),
        (lambda text: json.dumps({"context": {}, "benchmarks": []}), "not a compute-compare"),
        (lambda text: text.replace('"schema_version": 1', '"schema_version": 2'), "schema is 2"),
        (lambda text: text.replace('"schema_version": 1', '"schema_version": "1"'), "not a number"),
        (lambda text: text.replace('"samples":[', '"samples":["x",'), "malformed"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, spoil, cause):
    bad = write(tmp_path, {"bad.json": spoil(measured(tmp_path, "a").read_text())})
    for command in (["report", bad], ["diff", bad, bad]):
        run = compare(*command)
        assert run.status == 2
        assert "bad.json" in run.err and cause in run.err


def test_a_report_never_replaces_its_input(tmp_path):
    file = measured(tmp_path, "a")
    assert compare("report", file, f"--out={file}").status == 2
    assert json.loads(file.read_text())["benchmarks"]


def test_a_file_of_schema_1_opens_whole():
    file = ROOT / "tests/fixtures/schema1.json"
    stored = json.loads(file.read_text())
    rows = {
        r["name"]: r
        for r in csv.DictReader(compare("report", file, "--format=csv").out.splitlines())
    }
    assert stored["benchmarks"] and stored["unmeasured"]
    for row in stored["benchmarks"]:
        assert float(rows[row["name"]]["real_time"]) == row["real_time"]
        assert float(rows[row["name"]]["gflops"] or 0) == row.get("gflops", 0)
    for row in stored["unmeasured"]:
        assert rows[row["name"]]["status"] == row["status"]


def test_the_summary_comes_first_with_what_went_wrong(tmp_path):
    text = compare("report", measured(tmp_path, "a", green="wrong", blue="slow")).text
    summary = text[: text.index("A rate is followed")]
    assert "plain 1,675 GB/s 50.0%, red; 1 wrong" in summary
    assert "3 cases: 2 verified, 1 wrong, 0 failed, 0 unchecked" in summary
    assert "plain on H100 80GB HBM3, green, wrong: 'data' differs" in summary


def test_the_summary_names_an_api_only_if_another_is_slower(tmp_path):
    assert "50.0%, APIs level" in compare("report", measured(tmp_path, "a")).text
    text = compare("report", measured(tmp_path, "b", blue="slow")).text
    assert "50.0%, red and green" in text


def test_a_ratio_between_devices_shows_the_sizes_if_they_differ():
    text = compare("report", ROOT / "results", "--filter=^sgemm/", "--format=md").out
    assert re.search(r"with side = \d{3}: .* slower than H\d00.*, which ran side = 4,096", text)
    files = ROOT.glob("results/nvidia-*.json")
    assert "side =" not in compare("report", *files, "--filter=^sgemm/").out


@pytest.mark.parametrize(("other", "suffix"), [("saxpy", " on the units used"), ("fma_fp32", "")])
def test_the_headline_says_when_a_peak_is_not_the_whole_devices(other, suffix):
    file = ROOT / "results/nvidia-h100.json"
    page = compare("report", file, f"--filter=^(fma_one_unit|{other})/", "--format=html").out
    suffixes = re.findall(r"It reaches [\d.]+% of the fp32 peak( on the units used)?", page)
    assert set(suffixes) == {suffix}


@pytest.mark.parametrize("form", ["table", "md", "csv", "svg", "html"])
def test_no_format_drops_a_verdict_a_warning_or_a_doubt(tmp_path, form):
    file = measured(tmp_path, "a", blue="slow")
    results = json.loads(file.read_text())
    results["context"]["devices"][0]["peak"]["memory"]["unverified"] = True
    blue = results["benchmarks"][2]
    blue.update(warnings=["Mind this."], unchecked=["data"], tuned={"GROUP": 64})
    file.write_text(json.dumps(results))
    text = " ".join(
        re.sub(
            r"(<|\\u003c)/?tspan[^>]*>", "", compare("report", file, f"--format={form}").out
        ).split()
    )
    for words in ("1.250x", "(tuned differently)", "Mind this.", "GB/s (unverified)"):
        assert words in text
    assert ('"data"' if form == "csv" else "unchecked: data") in text


def table_of(*arguments):
    return list(csv.DictReader(compare("report", *arguments, "--format=csv").out.splitlines()))


def test_ratios_are_against_the_baseline_and_a_filter_does_not_change_them(tmp_path):
    file = measured(tmp_path, "a", blue="slow")
    [blue] = table_of(file, "--filter=/blue/")
    assert (blue["baseline"], blue["speedup"]) == ("red", "0.8")
    rows = table_of(file, "--baseline=blue")
    assert [(row["baseline"], row["speedup"]) for row in rows] == [("blue", "1.25")] * 2 + [
        ("", "")
    ]
    assert "red 1.250x +- 0.001 faster than blue" in compare("report", file, "--baseline=blue").text
    for option, message in [("--baseline=metal", "have red"), ("--filter=zz", "matches no case")]:
        run = compare("report", file, option)
        assert run.status == 2 and message in run.err


def test_a_workload_has_one_unit():
    units = {(row["workload"], row["unit"]) for row in table_of(ROOT / "results") if row["unit"]}
    assert len(units) == len(dict(units))
    assert {("stencil", "GB/s"), ("intensity", "GFLOPS")} <= units


def test_two_runs_of_one_card_are_not_ranked_by_less_than_runs_differ(tmp_path):
    files = [measured(tmp_path, "a"), tmp_path / "b.json"]
    files[1].write_text(
        files[0].read_text().replace("1000000.0", "1100000.0").replace("1675.0", "1522.73")
    )
    assert "1.100x +- 0.001 slower than H100 80GB HBM3 #1" in compare("report", *files).text
    for file in files:
        file.write_text(file.read_text().replace('"timer":"device"', '"timer":"host"'))
    assert "which is within what runs differ by" in compare("report", *files).text


def test_an_svg_file_stands_alone_and_its_text_stays_text(tmp_path):
    assert (
        compare("report", measured(tmp_path, "a", driver=HOSTILE), f"--out={tmp_path}/c.svg").status
        == 0
    )
    root = ElementTree.parse(tmp_path / "c.svg").getroot()
    tags = {element.tag.split("}")[1] for element in root.iter()}
    assert tags <= {"svg", "title", "style", "rect", "g", "text", "tspan", "path", "circle"}
    assert "<img src=x onerror=alert(1)>" in " ".join("".join(root.itertext()).split())

"""A program's barriers are judged by all that uses its compute results, into the next frame."""

import json

import pytest
from capturing import FRAME_PROGRAMS, Capture
from junit import outcomes
from tool import compare

pytestmark = pytest.mark.usefixtures("all_apis")


def port(capture):
    run = compare("port", capture.file, "--quick", "--api=vulkan", "--format=json")
    return run.status, json.loads(run.out)


def missing_barriers(capture):
    run = compare("check", capture.file)
    found = [line for line in run.out.splitlines() if ": missing-barrier: " in line]
    assert run.status == (1 if found else 0), run
    return found


def test_a_barrier_for_a_later_draw_is_needed_in_vulkan_too(tmp_path):
    capture = Capture(tmp_path, *FRAME_PROGRAMS, "particles", "VERTEX_ATTRIB_ARRAY")
    status, report = port(capture)
    review = next(each for each in report["own_barriers"] if each["before"] == "pass 2")
    assert (status, review["verdict"]) == (0, "right"), report["own_barriers"]
    assert "VERTEX_ATTRIBUTE_READ" in review["vulkan"]
    usage = json.dumps(report["host"])
    assert usage.count("VERTEX_BUFFER") == 1
    # The next frame's dispatch writes what the draw has read.
    assert any("VERTEX_INPUT" in each["vulkan"] for each in report["vulkan_only_barriers"])
    assert report["barriers_not_judged"] == ["what earlier frames leave for this one"]


def test_the_wrong_bit_before_a_draw_is_a_finding_and_fails_port(tmp_path):
    capture = Capture(tmp_path, *FRAME_PROGRAMS, "particles", "TEXTURE_FETCH")
    first, *_ = missing_barriers(capture)
    assert "glDrawArrays" in first and "'points'" in first
    assert "glMemoryBarrier(GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT)" in first
    out = tmp_path / "port.xml"
    assert compare("port", capture.file, "--quick", "--api=vulkan", f"--out={out}").status == 1
    failures = [text for kind, text in outcomes(out).values() if kind == "failure"]
    assert failures and "GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT is missing" in failures[0]


def test_a_run_of_frames_is_one_workload(tmp_path):
    capture = Capture(
        tmp_path, *FRAME_PROGRAMS, "particles", "VERTEX_ATTRIB_ARRAY", options=["--frame=2-3"]
    )
    assert "frames 2 to 3, with 4 dispatches" in capture.run.text
    assert capture.expected("points")[0] == 3
    capture.assert_replays()
    assert not missing_barriers(capture)


@pytest.mark.parametrize(
    ("how", "bit"),
    [("copy", "BUFFER_UPDATE"), ("map", "BUFFER_UPDATE"), ("persistent", "CLIENT_MAPPED_BUFFER")],
)
def test_a_read_by_the_host_needs_its_own_bit(tmp_path, how, bit):
    faulty = Capture(tmp_path / "faulty", *FRAME_PROGRAMS, "read_back", how, "SHADER_STORAGE")
    (finding,) = missing_barriers(faulty)
    assert f"GL_{bit}_BARRIER_BIT" in finding
    assert not missing_barriers(Capture(tmp_path / "right", *FRAME_PROGRAMS, "read_back", how, bit))


def test_passes_that_touch_different_elements_need_no_barrier(tmp_path):
    assert not missing_barriers(Capture(tmp_path, *FRAME_PROGRAMS, "halves"))

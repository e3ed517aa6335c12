"""Reads the JUnit XML that --out=NAME.xml writes."""

from xml.etree import ElementTree


def outcomes(file):
    """Each test's outcome and message, by name. It also checks the file's totals."""
    root = ElementTree.parse(file).getroot()
    [suite] = root
    found = {}
    for case in suite:
        marks = [(mark.tag, mark.get("message")) for mark in case if mark.tag != "system-out"]
        [found[case.get("name")]] = marks or [("passed", "")]
    assert int(root.get("tests")) == int(suite.get("tests")) == len(found)
    for total, tag in [("failures", "failure"), ("errors", "error"), ("skipped", "skipped")]:
        assert int(suite.get(total)) == kinds(found).count(tag)
    return found


def kinds(found):
    return [kind for kind, _ in found.values()]

"""The HTML pages, in headless Chromium. Screenshots are left in the test's folder."""

import io
import itertools
import json
import math
import re
import shutil
import statistics
from urllib.parse import unquote_to_bytes

import numpy as np
import pytest
from fakes import fake, workload
from other_drivers import require
from PIL import Image
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait
from tool import BRIEF, ROOT, compare, rows_of, write

OFFLINE = """--headless --no-sandbox --disable-gpu --disable-dev-shm-usage --disable-quic
--no-first-run --disable-background-networking --disable-component-update --disable-sync"""


@pytest.fixture(scope="module")
def browser():
    require(shutil.which("chromedriver"), "Chromium and its driver are not installed")
    options = webdriver.ChromeOptions()
    for flag in OFFLINE.split():
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


H100 = rows_of(json.loads((ROOT / "results/nvidia-h100.json").read_text()))
TITLES = {"vulkan": "Vulkan", "opengl": "OpenGL", "opencl": "OpenCL"}
CHARTS = """return [...document.querySelectorAll('svg.chart')].map(svg => ({
  texts: [...svg.querySelectorAll('text')].map(text => text.textContent),
  points: [...svg.querySelectorAll('circle')].map(point =>
    [point.textContent, point.cx.baseVal.value, point.cy.baseVal.value]),
  groups: [...svg.querySelectorAll('.group')].map(group => ({
    text: group.textContent,
    bars: Object.fromEntries([...group.querySelectorAll('.bar')].map(bar =>
      [bar.parentNode.dataset.api, bar.getBBox().width / bar.previousSibling.getBBox().width])),
  })),
}))"""


@pytest.fixture
def page(browser, tmp_path):
    def load(*arguments, width=1280, command="report", status=0, unfolded=True):
        run = compare(command, *arguments, f"--out={tmp_path}/report.html")
        assert run.status == status, run
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        browser.get((tmp_path / "report.html").as_uri())
        if unfolded:
            unfold(browser)
        return browser

    yield load
    browser.save_screenshot(str(tmp_path / "page.png"))
    assert browser.get_log("browser") == []


def unfold(browser):
    closed = "document.querySelectorAll('details:not([open]) > summary')"
    browser.execute_script(f"for (const summary of {closed}) summary.click()")


def text_of(browser, selector):
    return browser.find_element(By.CSS_SELECTOR, selector).text


def summary(browser):
    """The cross-vendor table's cells, by workload."""
    return browser.execute_script("""return Object.fromEntries(
      [...document.querySelectorAll('#summary th[scope=row]')].map(heading => [
        heading.firstChild.textContent,
        [...heading.parentNode.querySelectorAll('td')].map(cell => cell.innerText)]))""")


def fits_a_phone(browser):
    return browser.execute_script("return document.documentElement.scrollWidth") <= 390


def column(browser, index):
    """The lines of each cell."""
    cells = f"[...document.querySelectorAll('#results td:nth-child({index + 1})')]"
    return browser.execute_script(
        f"return {cells}.map(cell => [...cell.childNodes].map(n => n.textContent))"
    )


def choose(browser, **choices):
    for name, text in choices.items():
        Select(browser.find_element(By.ID, name)).select_by_visible_text(text)


def chart(browser, title):
    return next(each for each in browser.execute_script(CHARTS) if each["texts"][0] == title)


def sort_by(browser, name):
    browser.find_element(By.NAME, name).send_keys(Keys.ENTER)


def number(text):
    return float(re.match(r"[\d.]+", text.replace(",", ""))[0])


def true_shares(rows):
    speeds = {TITLES[row["api"]]: row.get("gflops") or row["gbps"] for row in rows}
    return pytest.approx(
        {api: speed / max(speeds.values()) for api, speed in speeds.items()}, abs=0.006
    )


def test_every_case_is_listed_and_choosing_an_api_keeps_the_true_shares(page):
    browser = page(ROOT / "results")
    files = ROOT.glob("results/*.json")
    browser.find_element(By.ID, "more").click()
    assert len(column(browser, 0)) == sum(len(rows_of(json.loads(f.read_text()))) for f in files)
    choose(browser, device="H100 80GB HBM3", api="OpenCL")
    assert {lines[0] for lines in column(browser, 2)} == {"OpenCL", "OpenCL own kernel"}
    for name in ("blur", "sgemm", "transpose"):
        [group] = chart(browser, name)["groups"]
        rows = [row for row in H100 if row["workload"] == name]
        assert group["bars"] == true_shares(rows)
        assert all(f"{row.get('gflops') or row['gbps']:,.0f} G" in group["text"] for row in rows)
    assert re.search(r"Verdict: .*\dx .* faster than", chart(browser, "sgemm")["groups"][0]["text"])


def test_a_sweep_of_two_parameters_has_a_labelled_group_for_each_point(page, all_apis, tmp_path):
    sweep = ["--set", "m=128,256", "--set", "k=64,128,256"]
    compare("--filter=sgemm", *BRIEF, *sweep, f"--out={tmp_path}/r.json")
    rows = rows_of(json.loads((tmp_path / "r.json").read_text()))
    groups = chart(page(tmp_path / "r.json"), "sgemm")["groups"]
    assert len(groups) == 6
    for group in groups:
        k, m = map(int, re.match(r"k=(\d+) m=(\d+)", group["text"]).groups())
        assert group["bars"] == true_shares(
            row for row in rows if (row["params"]["k"], row["params"]["m"]) == (k, m)
        )


def test_a_long_sweep_has_curves_for_each_setting_of_the_rest(page, tmp_path):
    file = workload(tmp_path, params={"n": 1024, "other": 1})
    fake(file, "--set", "n=64,128,256,512", "--set", "other=1,2", f"--out={tmp_path}/r.json")
    browser = page(tmp_path / "r.json")
    for other in (1, 2):
        assert len(chart(browser, f"plain, by n, with other={other}")["points"]) == 12


def test_curves_are_whole_in_one_unit_and_drawn_where_their_values_are(page):
    browser = page(ROOT / "results")
    rows = [row for row in H100 if row["workload"] == "intensity"]
    points = chart(browser, "intensity, by fmas")["points"]
    rates = {
        f"{TITLES[r['api']]} at fmas={r['params']['fmas']}: {r['gflops']:,.0f} GFLOPS": r
        for r in rows
    }
    assert {tip for tip, _, _ in points} == set(rates)
    for place, value in [
        (1, lambda row: row["params"]["fmas"]),
        (2, lambda row: 1 / row["gflops"]),
    ]:
        logs = [math.log(value(rates[point[0]])) for point in points]
        assert statistics.correlation([point[place] for point in points], logs) > 0.9999
    for title in ("cache_bandwidth", "memory_latency"):
        texts = chart(browser, f"{title}, by working_set")["texts"]
        for level in (r"L1 to \d+ KiB", r"L2 to \d+ MiB", "memory"):
            assert any(re.match(level + r": \d", text) for text in texts)


def test_the_roofline_names_every_workload_drawn_or_not(page):
    roofline = chart(page(ROOT / "results"), "Roofline")
    drawn = {row["workload"] for row in H100 if "flops" in row}
    assert {"sgemm", "fma_fp32", "nbody", "saxpy"} <= drawn
    assert drawn <= set(roofline["texts"])
    assert all(re.search(r"G\S+ at [\d.,]+ a byte", tip) for tip, _, _ in roofline["points"])
    absent = " ".join(text for text in roofline["texts"] if "not drawn" in text)
    assert {row["workload"] for row in H100} - set(re.findall(r"\w+", absent)) == drawn


def test_devices_stand_side_by_side_in_one_unit(page):
    browser = page(ROOT / "results")
    groups = chart(browser, "stencil, by device")["groups"]
    assert ["GB/s" in group["text"] for group in groups] == [True] * 3
    tracks = """return [...document.querySelectorAll('svg.chart')].map(svg =>
      [...svg.querySelectorAll('.track')].map(track => track.width.baseVal.value))"""
    assert all(len(set(widths)) <= 1 for widths in browser.execute_script(tracks))
    assert ["slower than H200" in group["text"] for group in groups] == [True, False, True]


def test_sorting_puts_like_with_like_sizes_by_value_and_blanks_last(page):
    browser = page(ROOT / "results/nvidia-h100.json")
    for descending in (False, True):
        sort_by(browser, "result")
        results = [lines[0].removesuffix(" host").split(" ", 1) for lines in column(browser, 3)]
        units = [re.sub("^.s/", "", each[1]) if len(each) == 2 else "" for each in results]
        assert len(list(itertools.groupby(units))) == len(set(units)) and units[-1] == ""
        rates = [number(each[0]) for each in results if each[-1] == "GB/s"]
        assert rates == sorted(rates, reverse=descending)
    for descending in (False, True):
        sort_by(browser, "peak")
        shares = [number(lines[0]) for lines in column(browser, 4) if len(lines) == 2]
        assert shares == sorted(shares, reverse=descending)
        assert all(len(lines) == 2 for lines in column(browser, 4)[: len(shares)])
    for name, index in [("peak", 4), ("ratio", 5), ("notes", 6)]:
        for _ in range(2):
            sort_by(browser, name)
            blanks = [lines == [] for lines in column(browser, index)]
            assert any(blanks) and blanks == sorted(blanks)
    choose(browser, workload="memory_latency", api="Vulkan")
    sort_by(browser, "workload")
    sizes = [lines[1] for lines in column(browser, 0)]
    assert sizes[0] == "16 KiB" and sizes.index("512 KiB") + 1 == sizes.index("1 MiB")


def test_each_share_has_its_peak_and_no_formula_is_idle(page):
    browser = page(ROOT / "results/nvidia-h100.json", "--filter=fma_one_unit/vulkan")
    assert column(browser, 4)[0][1] == "of 507 GFLOPS on the units used"
    assert browser.find_element(By.ID, "count").text.startswith("1 case.")
    assert "cached" in browser.find_element(By.ID, "key").text
    formulas = browser.find_element(By.TAG_NAME, "details").get_attribute("textContent")
    assert "lanes x 2 x" in formulas and formulas.count("MiB") == 1


def test_the_first_screen_answers_three_questions_and_has_a_chart(page):
    browser = page(ROOT / "results", unfolded=False)
    for part in ("peaks", "apis", "faults", "shares"):
        box = browser.find_element(By.ID, part).rect
        assert box["height"] > 0 and box["y"] + box["height"] < 900
    best = max(row["percent_of_peak"] for row in H100 if row["workload"] == "fma_fp32")
    assert f"{best:.1f}% of the fp32 peak" in text_of(browser, "#peaks li")
    answer = text_of(browser, "#apis li")
    total = int(re.search(r"of (\d+) comparisons", answer)[1])
    assert "OpenCL leads in" in answer and sum(map(int, re.findall(r" in (\d+)", answer))) == total
    verified = sum(row["status"] == "ok" for row in H100)
    assert f"Nothing was wrong. {verified} of {len(H100)} cases" in text_of(browser, "#faults li")
    bars = browser.execute_script("""return [...document.querySelectorAll('#shares .share')].map(
      bar => [bar.nextSibling.textContent,
        bar.getBBox().width / bar.previousSibling.getBBox().width])""")
    assert len(bars) > 10
    for text, length in bars:
        assert length == pytest.approx(number(text.split(": ")[1]) / 100, abs=0.01)
    assert browser.execute_script("return document.documentElement.scrollHeight") < 7000


def test_the_table_is_grouped_and_has_descriptions_sizes_and_no_false_winner(page):
    browser = page(ROOT / "results", unfolded=False)
    cells = summary(browser)
    assert "APIs level" in cells["saxpy"][0] and "OpenCL own kernel" in cells["hgemm"][0]
    assert "side = 4,096" in cells["sgemm"][0] and re.search(r"side = \d{3}\n", cells["sgemm"][2])
    assert "peak unknown" in cells["saxpy"][2] and "?" not in text_of(browser, "#summary")
    [group] = browser.find_elements(By.XPATH, "//tbody[.//a[.='saxpy']]")
    assert group.text.startswith("Memory bandwidth") and "y = a * x + y" in group.text


def test_the_filters_stay_in_view_and_the_summary_follows_them(page):
    browser = page(ROOT / "results", unfolded=False)
    browser.execute_script("scrollTo(0, 3000)")
    assert browser.execute_script("return document.forms[0].getBoundingClientRect().top") == 0
    choose(browser, device="H100 80GB HBM3", api="OpenGL")
    [row] = [row for row in H100 if row["name"] == "sgemm/opengl/gpu0"]
    cells = summary(browser)
    assert cells["sgemm"][0].startswith(f"{row['gflops']:,.0f} GFLOPS")
    assert cells["hgemm"] == ["unsupported"]
    assert "OpenGL is slower in" in text_of(browser, "#apis")
    choose(browser, workload="sgemm")
    assert f"{row['percent_of_peak']:.1f}% of the fp32 peak" in text_of(browser, "#peaks")
    assert list(summary(browser)) == ["sgemm"]


def test_each_workload_and_device_has_a_link(page):
    browser = page(ROOT / "results", unfolded=False)
    links = [browser.find_element(By.LINK_TEXT, text) for text in ("fft", "H200")]
    to_workload, to_device = (link.get_attribute("href") for link in links)
    links[0].send_keys(Keys.ENTER)
    assert browser.current_url == to_workload
    for address, title in [(to_workload, "fft"), (to_device, "Roofline")]:
        browser.get("data:,")
        browser.get(address)
        assert chart(browser, title)
    assert text_of(browser, "#peaks").startswith("H200")


def test_the_table_is_copied_as_cells(page):
    browser = page(ROOT / "results", "--filter=^saxpy/", unfolded=False)
    browser.execute_script("navigator.clipboard.write = async ([item]) => (window.copied = item)")
    browser.find_element(By.ID, "copy").click()
    read = "copied.getType(arguments[0]).then(blob => blob.text()).then(arguments[1])"
    text, html = (browser.execute_async_script(read, f"text/{kind}") for kind in ("plain", "html"))
    assert [len(line.split("\t")) for line in text.split("\n")] == [4, 1, 4]
    assert "saxpy; y = a * x + y\t" in text and "<a" not in html and "<br><small>" in html


def test_a_cost_of_bytes_alone_is_on_the_roofline_by_its_counted_operations(
    page, all_apis, tmp_path
):
    source = """#version 430
    layout(local_size_x = 64) in;
    layout(std430, binding = 0) buffer Data { float data[]; };
    void main() { uint i = gl_GlobalInvocationID.x; data[i] = data[i] * 0.5 + 0.25; }"""
    table = {
        "buffers": {"data": {"count": 1024, "init": "random"}},
        "pass": [{"shader": "s.comp", "threads": 1024}],
        "cost": {"bytes": 8192},
    }
    file = write(tmp_path, {"half.toml": table, "s.comp": source})
    compare(file, *BRIEF, "--api=vulkan", f"--out={tmp_path}/r.json")
    [(tip, _, _)] = chart(page(tmp_path / "r.json"), "Roofline")["points"]
    assert "GFLOPS at 0.250 a byte" in tip


def test_the_address_holds_the_view(page):
    browser = page(ROOT / "results", unfolded=False)

    def view():
        return browser.execute_script("""return {
          controls: [...document.querySelectorAll('select')].map(select => select.value),
          table: document.getElementById('summary').innerText,
          cases: document.getElementById('cases').innerText,
          paper: getComputedStyle(document.body).backgroundColor,
          open: document.querySelector('details').open}""")

    whole = view()
    choose(browser, api="OpenCL")
    browser.find_element(By.ID, "theme").click()
    browser.find_element(By.TAG_NAME, "summary").send_keys(Keys.ENTER)
    WebDriverWait(browser, 30).until(lambda _: "open=" in browser.current_url)
    browser.find_element(By.CSS_SELECTOR, "#cases summary").send_keys(Keys.ENTER)
    sort_by(browser, "result")
    one_api = view()
    choose(browser, workload="saxpy")
    chosen = view()
    assert chosen["controls"] == ["", "OpenCL", "saxpy"]
    assert chosen["open"] and chosen["paper"] != whole["paper"]
    browser.refresh()
    assert view() == chosen
    browser.get("data:,")
    for expected in (chosen, one_api, whole):
        browser.back()
        WebDriverWait(browser, 30).until(lambda _, expected=expected: view() == expected)


def test_on_a_phone_every_number_and_every_word_of_a_chart_is_in_view(page):
    browser = page(ROOT / "results", width=390)
    assert (
        browser.execute_script("""
      const past = (element, right) => element.getBoundingClientRect().right > right + 1;
      return [
        ...[...document.querySelectorAll('.stacking td, figure')].filter(each => past(each, 390)),
        ...[...document.querySelectorAll('svg text')].filter(each =>
          past(each, each.ownerSVGElement.getBoundingClientRect().right + 6)),
      ].map(each => each.textContent)""")
        == []
    )
    assert fits_a_phone(browser)


def test_a_case_that_really_went_wrong_is_said_at_the_top(page, api, tmp_path):
    source = (ROOT / "kernels/saxpy/saxpy.comp").read_text().replace("a * x4", "x4")
    bad = write(tmp_path, {"bad.comp": source})
    compare("ab", "saxpy", bad, *BRIEF, f"--api={api}", f"--out={tmp_path}/r.json")
    browser = page(tmp_path / "r.json")
    tally = browser.find_element(By.ID, "tally")
    assert "1 wrong" in tally.text and "differs from the CPU reference" in tally.text
    assert tally.rect["y"] < 400
    assert "bad.comp is not right on" in text_of(browser, "#variants")
    assert ["wrong"] in column(browser, 3)


def test_the_port_page_leads_with_what_must_change(page, all_apis):
    file = ROOT / "examples/particles/particles.toml"
    browser = page(file, "--quick", "--api=vulkan,opengl", command="port", width=390)
    lead = text_of(browser, "#lead")
    phrases = ["The outputs agree", "move the loose uniforms (count, dt, floor_height)"]
    phrases += ["atomic counter 'alive_count'", "record a pipeline barrier", "pipeline layout"]
    phrases += ["-uniform float dt;"]
    places = [lead.index(phrase) for phrase in phrases]
    assert places == sorted(places) and places[0] == 0
    assert "STORAGE_BUFFER" in text_of(browser, "#study") and browser.execute_script(CHARTS)
    assert not re.search(r"\b0 (with )?warnings", text_of(browser, "body"))
    assert fits_a_phone(browser)


def test_the_ab_page_leads_with_the_verdict_and_tune_writes_a_page(page, all_apis, tmp_path):
    folder = ROOT / "examples/matmul"
    options = ["--quick", "--api=vulkan,opengl"]
    browser = page(folder / "matmul.toml", folder / "tiled.comp", *options, command="ab", width=390)
    verdict = text_of(browser, "#variants p")
    assert re.search(r"tiled.comp is .*matmul.toml on Vulkan.*Its results are still right", verdict)
    assert fits_a_phone(browser)
    source = (folder / "naive.comp").read_text().replace("+=", "-=")
    other = write(
        tmp_path, {"other.comp": source, "matrices.glsl": (folder / "matrices.glsl").read_text()}
    )
    browser = page(folder / "matmul.toml", other, *options, command="ab", status=1)
    assert "other.comp gives other results than" in text_of(browser, "#variants p")
    browser = page(folder / "blocked.toml", *options, "--budget=1", command="tune")
    assert "--set COLUMNS=" in text_of(browser, "#panels")


def test_the_diff_page_tells_large_integers_apart(page, all_apis, tmp_path):
    source = """#version 450
    layout(local_size_x = 8) in;
    layout(binding = 0, r32ui) writeonly uniform uimage1D ids;
    void main() { imageStore(ids, int(gl_GlobalInvocationID.x), uvec4(400000000LASTu)); }"""
    table = {"images": {"ids": {"size": [8]}}, "pass": [{"shader": "s.comp", "groups": 1}]}
    files = [
        write(tmp_path / last, {"w.toml": table, "s.comp": source.replace("LAST", last)})
        for last in "56"
    ]
    browser = page(*files, command="diff", status=1)
    assert "8 of 8 x 1 texels differ, by up to 1." in text_of(browser, "main")


def test_the_diff_page_pictures_the_texels_that_differ(page, all_apis, tmp_path):
    source = """#version 450
    layout(local_size_x = 8, local_size_y = 8) in;
    layout(binding = 0, rgba8) writeonly uniform image2D picture;
    void main() {
      ivec2 at = ivec2(gl_GlobalInvocationID.xy);
      imageStore(picture, at, vec4(0.0, at == ivec2(3, 5) ? SPOT : 1.0, 0.0, 1.0));
    }"""
    table = {
        "images": {"picture": {"size": [16, 8]}},
        "pass": [{"shader": "s.comp", "groups": [2, 1]}] * 2,
    }
    files = [
        write(tmp_path / side, {"w.toml": table, "s.comp": source.replace("SPOT", spot)})
        for side, spot in [("<img>", "1.0"), ("port", "0.0")]
    ]
    browser = page(*files, command="diff", status=1, width=390)
    first, second, difference = (
        np.array(Image.open(io.BytesIO(unquote_to_bytes(image.get_attribute("src").split(",")[1]))))
        for image in browser.find_elements(By.TAG_NAME, "img")
    )
    assert first.shape == (8, 16, 3) and (first == [0, 255, 0]).all()
    for changed in (first != second, difference):
        assert np.argwhere(changed.any(axis=2)).tolist() == [[5, 3]]
    assert (
        browser.execute_script("return [...document.images].map(i => i.naturalWidth)") == [16] * 3
    )
    results = browser.find_elements(By.CSS_SELECTOR, "#passes td:last-child")
    assert [cell.text for cell in results] == ["differ", "not compared"]
    assert fits_a_phone(browser)
    browser = page(files[0], files[0], command="diff")
    assert "compute the same" in text_of(browser, ".verdict")
    assert len(re.findall(r"s on \w+", text_of(browser, "#passes"))) == 4


def test_users_text_stays_text(page, tmp_path):
    text = "</script><img src=x onerror=alert(1)><!--<script>"
    fake(workload(tmp_path), f"--out={tmp_path}/r.json", driver=text, green="wrong")
    results = json.loads((tmp_path / "r.json").read_text())
    results["context"]["devices"][0]["name"] = text
    for row in rows_of(results):
        row.update(
            workload=text, variant=text, api='"' + text + row["api"], warnings=[text], reason=text
        )
        row["tuning"] = [{"values": {text: 1}, "time": 1}, {"values": {text: 2}, "rejection": text}]
    browser = page(write(tmp_path, {"r.json": json.dumps(results)}))
    choose(browser, device=text, workload=text)
    browser.refresh()
    assert column(browser, 0) == [[text]] * 3
    assert browser.find_elements(By.TAG_NAME, "img") == []

"""Exports in the programs that they are for: a browser, speedscope and the Firefox Profiler."""

import base64
import json
import os
import shutil
import subprocess
from collections import Counter

import pytest
from pytest import approx
from support import emberline
from support.browser import CHROMIUM, Browser
from support.desktop import wait_for
from support.emberline import report, run

PACKAGES = ["speedscope@1.25.0", "@firefox-devtools/profiler-cli@0.10.0"]

pytestmark = pytest.mark.skipif(not (CHROMIUM and shutil.which("npm")),
                                reason="./dev test --slow installs what this needs")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("readers")


@pytest.fixture(scope="module")
def modules(folder):
    subprocess.run(["npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund",
                    "--no-update-notifier", *PACKAGES], check=True, capture_output=True)
    return folder / "node_modules"


@pytest.fixture(scope="module")
def capture(folder):
    return emberline.record(folder / "lock.ember", "--", emberline.build(folder / "waits", "waits.c", "-g"), "lock", 20)


@pytest.fixture(scope="module")
def browser(folder):
    with Browser(folder / "browser") as started:
        yield started
        assert started.errors == []


@pytest.fixture
def graph(browser, tmp_path):
    """Of 100,000 samples, in which "needle" is far too narrow to be drawn."""
    text = "main;parse;lex;parse 30000\nmain;parse 19999\nmain;parse;tiny;needle 1\nmain;emit;<img/src=x/onerror=f()> 50000"
    (tmp_path / "in.folded").write_text(text + "\n")
    run("export", tmp_path / "in.folded", "-o", tmp_path / "graph.svg")
    browser.resize(1200, 700)
    browser.open(tmp_path / "graph.svg")
    return tmp_path / "graph.svg"


def frames(browser):
    """The box of each frame that has a label."""
    return dict(browser.evaluate("""[...document.querySelectorAll("#frames text")].reverse().map((text) =>
        [text.textContent, text.previousSibling.getBoundingClientRect().toJSON()])"""))


def share(browser, name):
    boxes = frames(browser)
    return approx(boxes[name]["width"] / boxes["All"]["width"], abs=0.005)


def click(browser, box):
    browser.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def text_of(browser, element):
    return browser.evaluate(f"document.getElementById('{element}').textContent")


def test_the_graph_zooms_by_mouse(browser, graph):
    assert share(browser, "lex") == 0.3 and share(browser, "<img/src=x/onerror=f()>") == 0.5
    click(browser, frames(browser)["parse"])
    assert share(browser, "lex") == 0.6 and "emit" not in frames(browser)
    click(browser, browser.evaluate("document.getElementById('reset').getBoundingClientRect().toJSON()"))
    assert share(browser, "lex") == 0.3


def test_the_graph_is_walked_by_keyboard(browser, graph):
    browser.key("ArrowUp", "ArrowUp", "ArrowUp", "ArrowRight", "ArrowUp")
    assert text_of(browser, "details").startswith("30,000 · 30.0% · lex")
    browser.key("Enter")
    assert share(browser, "lex") == 1
    browser.key("Escape")
    assert share(browser, "lex") == 0.3


def test_a_search_counts_each_sample_once_however_narrow(browser, graph):
    browser.key("/", *"PARSE")
    assert text_of(browser, "matched") == "50,000 matched, 50.0% of all"
    assert browser.evaluate("document.querySelectorAll('.match').length") == 2
    browser.key("Escape", "/", *"needle")
    assert text_of(browser, "matched") == "1 matched, <0.1% of all"
    browser.evaluate("document.getElementById('regex').click()")
    browser.key(*"|^lex$")
    assert text_of(browser, "matched") == "30,001 matched, 30.0% of all"
    browser.key("(")
    assert text_of(browser, "matched") == "Not a regular expression"


@pytest.mark.parametrize("script", [True, False])
def test_the_graph_follows_the_width_of_the_window(browser, graph, script):
    browser.open(graph, script=script)
    browser.resize(600, 400)
    assert 550 < frames(browser)["All"]["width"] < 600 and share(browser, "lex") == 0.3
    assert browser.evaluate("document.getElementById('search') !== null") == script


@pytest.mark.parametrize("metric", ["cpu", "wall"])
def test_speedscope_loads_it_and_saves_the_same_costs(browser, modules, capture, tmp_path, metric):
    path, loader = tmp_path / "out.speedscope.json", tmp_path / "load.js"
    run("export", capture, "-o", path, "--metric", metric)
    # As its own command line hands a file over.
    loader.write_text(f"speedscope.loadFileFromBase64('{path.name}', '{base64.b64encode(path.read_bytes()).decode()}')")
    browser.open(modules / "speedscope/dist/release/index.html", f"#localProfilePath={loader}")
    browser.wait_for("document.body.innerText.includes('Left Heavy')")

    browser.evaluate("""URL.createObjectURL = (blob) => (window.saved = blob, "#");
                        HTMLAnchorElement.prototype.click = () => {};
                        window.dispatchEvent(new KeyboardEvent("keydown", {key: "s", ctrlKey: true}))""")
    saved, totals = json.loads(browser.wait_for("window.saved?.text()")), Counter()
    for thread in saved["profiles"]:
        for event in thread["events"]:
            totals[saved["shared"]["frames"][event["frame"]]["name"]] += event["at"] * (event["type"] == "C" or -1)
    expected = emberline.rows(capture, "--metric", metric)
    for name in ["compute"] + ["flush_log", "commit"] * (metric == "wall"):
        assert totals[name] == expected[name]["total"]
    assert len(saved["profiles"]) == len(report(capture, "--metric", metric, "--view", "threads")["rows"])


def test_the_firefox_profiler_loads_threads_weights_marks_and_counters(modules, capture, tmp_path, tmp_path_factory):
    path = tmp_path / "out.firefox.json"
    run("export", capture, capture, "-o", path, "--metric", "wall")
    program = ["node", modules / "@firefox-devtools/profiler-cli/dist/profiler-cli.js"]
    env = {**os.environ, "PROFILER_CLI_SESSION_DIR": str(tmp_path_factory.mktemp("fx"))}

    def ask(*words):
        result = subprocess.run([*program, *words, "--session", "s", "--json"], env=env, capture_output=True, text=True)
        return json.loads(result.stdout) if result.returncode == 0 else None

    # "load" would start the same, but gives up if that takes half a second.
    daemon = subprocess.Popen([*program, "--daemon", path, "--session", "s"], env=env)
    try:
        overview = wait_for(lambda: ask("profile", "info"), lambda: "the profile to load")
        totals_ms = Counter()
        for thread in range(overview["threadCount"]):
            for row in ask("thread", "functions", "--thread", f"t-{thread}")["functions"]:
                totals_ms[row["name"]] += row["totalSamples"]
        markers = json.dumps(ask("thread", "markers", "--thread", "t-0", "--list"))
        counters = json.dumps(ask("counter", "list"))
    finally:
        daemon.terminate()
        daemon.wait()

    assert overview["processCount"] == 2
    for name in "compute", "flush_log", "commit":
        expected_ns = 2 * emberline.rows(capture, "--metric", "wall")[name]["total"]
        assert totals_ms[name] == approx(expected_ns / 1e6)
    assert "merged profile" in markers and capture.name in markers
    assert "Resident memory of waits" in counters

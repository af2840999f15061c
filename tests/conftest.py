"""Fixtures for every Python test, and TAP output for Meson."""

import os

import pytest

pytest.register_assert_rewrite("support")
os.environ["DEBUGINFOD_URLS"] = ""


class TapReporter:
    """Prints a line per test on standard output, and moves pytest's own report to standard error."""

    def __init__(self):
        self.out = os.fdopen(os.dup(1), "w", buffering=1)
        os.dup2(2, 1)
        self.count = 0

    def line(self, report):
        self.count += 1
        name = report.nodeid.replace("#", "")
        skip = f" # SKIP {report.longrepr[2]}" if report.skipped else ""
        print(f"{'not ok' if report.failed else 'ok'} {self.count} {name}{skip}", file=self.out)

    def pytest_collectreport(self, report):
        if not report.passed:
            self.line(report)

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self.line(report)

    def pytest_sessionfinish(self):
        print(f"1..{self.count}", file=self.out)


def pytest_addoption(parser):
    parser.addoption("--tap", action="store_true", help="report in TAP")


def pytest_configure(config):
    if config.getoption("--tap"):
        capture = config.pluginmanager.getplugin("capturemanager")
        capture.stop_global_capturing()
        config.pluginmanager.register(TapReporter())
        capture.start_global_capturing()
        capture.suspend_global_capture()

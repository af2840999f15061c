import pytest
from support import emberline

STACKS = """\
main;f;g;f;h 1
main;g;libc.so.6`qsort;libc.so.6`sort;less 2
main;libc.so.6`read;sys_read_[k];copy_[k] 4
"""


def stacks(capture, *args):
    return {";".join(frames): weight for _, frames, weight in emberline.folded(capture, *args)}


@pytest.mark.parametrize(
    "options, expected",
    [
        ("--focus g", {"g;f;h": 1, "g;qsort;sort;less": 2}),
        ("--drop g --merge read", {"main;sys_read_[k];copy_[k]": 4}),
        ("--focus f --fold-recursion", {"f;h": 1}),
        ("--fold-recursion --focus g", {"g;qsort;sort;less": 2}),
        ("--focus g --fold-recursion --drop less", {"g;f;h": 1}),
        ("--drop f --own-code", {"main;g;less": 2, "main": 4}),
        (
            "--drop f --collapse libc --collapse kernel",
            {"main;g;qsort;less": 2, "main;read;sys_read_[k]": 4},
        ),
        ("--focus g --drop qsort --invert", {"h;f;g": 1}),
    ],
)
def test_transforms_apply_in_the_order_given(capture_of, options, expected):
    assert stacks(capture_of(STACKS), *options.split()) == expected


def test_a_report_keeps_the_whole_capture_as_its_denominator(capture_of):
    report = emberline.report(capture_of(STACKS), "--view", "threads", "--focus", "g")
    assert (report["total"], report["capture_total"], report["rows"][0]["total"]) == (3, 7, 3)


def test_the_warning_about_truncated_stacks_has_their_cause(capture_of):
    capture = capture_of("main;f 5\n[truncated];f 5")
    [cut] = emberline.info(capture)["cuts"]
    assert f"{cut['cause']} {cut['remedy']}" in emberline.run("report", capture).stderr


def test_a_focus_warns_of_truncated_stacks_that_may_belong_to_it(capture_of):
    result = emberline.run("report", capture_of("main;f 5\n[truncated];f 5"), "--focus", "main")
    assert "Truncated stacks that cost 5 ns are left out" in result.stderr


@pytest.mark.parametrize(
    "options, status, message",
    [
        (["--merge", "sor"], 1, "These have that in their names: "),
        (["--collapse", "lib"], 1, "There is no module “lib”. Those with samples are: "),
        (["--drop", ""], 2, "--drop needs a name"),
    ],
)
def test_a_name_that_matches_nothing_is_refused(capture_of, options, status, message):
    assert message in emberline.run("report", capture_of(STACKS), *options, status=status).stderr

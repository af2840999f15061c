"""Folded stacks, and what all text formats share: encodings, compression, pipes and bad ends."""

import gzip
import random
import subprocess

import pytest

from support.emberline import EMBERLINE, SANITIZED, info, report, rows, run
from support.imported import is_cut, metrics, stacks

FOLDED = "main;parse;lex 30\nmain;émit 12\nmain;parse;lex 1\n"
SCRIPT = (
    "app 7 [001] 5.000001: 30 cycles:\n\t 10 lex+0x1 (/bin/app)\n\t 20 main (/bin/app)\n\n"
    "app 7 [001] 5.000002: 12 cycles:\n\t 30 émit (/bin/app)\n\t 20 main (/bin/app)\n\n"
)
TEXTS = {
    FOLDED: {"main;parse;lex": 31, "main;émit": 12},
    SCRIPT: {"app;main;lex": 30, "app;main;émit": 12},
}
both_formats = pytest.mark.parametrize("text", TEXTS, ids=["folded", "perf-script"])


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-16-without-bom": lambda text: text.encode("utf-16-le"),
    "blank-lines": lambda text: "\n\n" + text.replace("\n", "\n\n"),
    "trailing-blanks": lambda text: text.replace("\n", " \t\n"),
    "no-last-newline": str.rstrip,
    "comments": lambda text: "# made by hand; 12\n" + text + "# the end\n",
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip-members": lambda text: gzip.compress(text[:9].encode()) + gzip.compress(text[9:].encode()),
    "zstd-frames": lambda text: zstd(text[:9].encode()) + zstd(text[9:].encode()),
    "utf-16-in-gzip-in-zstd": lambda text: zstd(gzip.compress(text.encode("utf-16"))),
}


@both_formats
@pytest.mark.parametrize("saving", SAVINGS)
def test_text_is_read_however_it_was_saved(write, text, saving):
    path = write(SAVINGS[saving](text))
    assert stacks(path) == TEXTS[text]
    assert info(path)["warnings"] == []


@both_formats
def test_a_pipe_is_read_like_a_file(text):
    assert stacks_of_pipe(text) == TEXTS[text]


def stacks_of_pipe(text):
    lines = run("export", "-", "--format", "folded", input=text).stdout.splitlines()
    return {line.rsplit(" ", 1)[0]: int(line.rsplit(" ", 1)[1]) for line in lines}


@both_formats
def test_stray_text_is_forgiven_only_at_the_end(write, refusal, text):
    place = f"line {text.count(chr(10)) + 1}"
    path = write(text + "Connection to host closed.\nexit status 1\n" + "Warning:\n" * 20)
    assert stacks(path) == TEXTS[text]
    assert [place in warning for warning in info(path)["warnings"]] == [True]
    assert place in refusal(text + "Connection to host closed.\n" + text)


@pytest.mark.parametrize("compress", [lambda data: gzip.compress(data, 0), zstd], ids=["gzip", "zstd"])
def test_cut_compression_gives_whole_lines_only(write, compress):
    packed = compress("".join(f"main;f{n * 7919 % 100003} 1000\n" for n in range(20000)).encode())
    for end in range(len(packed) * 3 // 4, len(packed) * 3 // 4 + 20, 2 if packed[0] == 0x1F else 20):
        (_, _, samples, weight), = metrics(write(packed[:end]))
        assert 0 < samples < 20000 and weight == samples * 1000
    assert is_cut(write(packed[:end]))


def test_damaged_compression_is_refused(refusal):
    packed = bytearray(gzip.compress(FOLDED.encode()))
    packed[-6] ^= 1
    assert "gzip data is damaged" in refusal(bytes(packed))


def test_an_import_converts_to_a_capture_which_opens_compressed(write, tmp_path):
    run("export", write(FOLDED), "--format", "ember", "-o", tmp_path / "a.ember")
    packed = write(zstd((tmp_path / "a.ember").read_bytes()))
    assert stacks(packed) == TEXTS[FOLDED]
    text = run("info", packed).stdout
    assert "Imported" in text
    assert not any(claim in text for claim in ["complete", "lost", "Threads", "CPU", "Duration"])


@pytest.mark.parametrize("content", ["Dear reader,\n\nthis is chapter 1\nof many.\n", '{"a": 1}\n', "a,b\n1,2\n",
                                     b"\x7fELF" + bytes(99), "\n\n", "12\n13\n", "1.5: started\n2.5: stopped\n"])
def test_what_is_no_profile_is_told_the_formats(refusal, content):
    assert "perf.data, Sysprof, pprof" in refusal(content)


def test_names_keep_their_blanks_numbers_and_inner_semicolons(write):
    path = write("main;<[T; 4] as Default>::default;Lcom/A;::run;Worker 3  5\nmain;;idle; 2\n 1\n")
    assert set(rows(path)) == {"main", "<[T; 4] as Default>::default", "Lcom/A;::run", "Worker 3", "idle", "[unknown]"}
    assert metrics(path) == [("count", "count", 3, 8)]


def test_suffixes_tell_kernel_generated_and_inlined_code(write):
    path = write("main;run_[j];step_[i];read_[k] 3\n[truncated];deep 1\n")
    assert {name: row["module"] for name, row in rows(path).items() if name in ("run", "step", "read")} == {
        "run": "[jit]", "step": "[jit]", "read": "[kernel]"}
    assert info(path)["truncated_stacks"] == 1


def test_two_counts_are_two_metrics(write):
    path = write("a;b 1 5\na;c 2 0\na;d 4 3\na;e 1")
    assert metrics(path) == [("count", "count", 3, 8), ("before", "count", 3, 7)]
    assert is_cut(path)


def test_fractions_are_kept(write):
    path = write("a;b 0.25\na;c .5\na;d 1.5e-1\n")
    assert metrics(path) == [("count_x1000", "count", 3, 900), ("count", "count", 3, 1)]
    assert stacks(path) == {"a;b": 250, "a;c": 500, "a;d": 150}
    assert "fractions" in info(path)["warnings"][0]
    assert metrics(write("a;b 9007199254740993.0\n")) == [("count", "count", 1, 9007199254740993)]


@pytest.mark.parametrize("line, cause", [
    ("a;b -3", "negative"), ("a;b 1,5", "comma"), ("a;b", "does not end in a count"), ("a;b 1.2.3", "not a number"),
    (f"a;b {2**63 - 1}", "add up"), (f"a;b {2**70}", "add up"), ("a;" * 1000000 + "a 1", "more frames"),
    ("a;" + "b" * (2**20 + 1) + " 1", "name is longer"),
], ids=lambda value: value[:12])
def test_a_fault_is_named_with_its_place(refusal, line, cause):
    message = refusal(f"a;b 1\n{line}\na;c 1\n")
    assert "folded stacks" in message and "line 2" in message and cause in message


def test_a_deep_stack_is_no_problem(write):
    assert report(write("a;b;" * 100000 + "c 3\n"))["total"] == 3


def test_repeated_lines_take_no_memory_but_are_counted(write):
    def peak_kib(n_lines):
        path = write("a;b 2\na;c 1\n" * (n_lines // 2))
        assert metrics(path) == [("count", "count", n_lines, n_lines // 2 * 3)]
        # Through time(1), since a child's peak starts at that of the process that forked it.
        command = ["/usr/bin/time", "-f", "%M", EMBERLINE, "info", path]
        return int(subprocess.run(command, capture_output=True, check=True).stderr.split()[-1])

    small, large = peak_kib(100000), peak_kib(1000000)
    assert SANITIZED or large < small + 4096


def test_a_folded_line_is_read_alike_after_any_other(write):
    """The frames that a line shares with the one before are not read again."""
    pieces = ["main", "work_[i]", "<[T; 4]>::map", "Lcom/A;::run", "Lcom/A", "::run", "[a", " 4]", "", "read_[k]", "[truncated]"]
    choice = random.Random(1)
    lines = [["root"]]
    for _ in range(2000):
        lines.append(lines[-1][: choice.randint(1, 12)] + choice.choices(pieces, k=choice.randint(0, 4)) + ["leaf"])
    texts = [";".join(line) + " 1\n" for line in lines[1:]]
    apart = stacks(write("other;leaf 0\n".join(texts)))
    assert stacks(write("".join(texts))) == apart and sum(apart.values()) == len(texts)

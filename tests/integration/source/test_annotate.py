"""emberline annotate and report --view lines, on real recordings."""

import re
import shutil
import subprocess

import pytest

from support import annotation, emberline
from support.annotation import LINES, annotate, line_of


@pytest.fixture(scope="module")
def orphan(tmp_path_factory):
    """A capture whose source and binary are gone, and what objdump made of that binary."""
    folder = tmp_path_factory.mktemp("orphan") / "project"
    _, program = annotation.build(folder)
    capture = annotation.record(program)
    code = {name: annotation.objdump(program, f"--disassemble={name}", "-M", "intel")
            for name in ("intern_term", "intern_term.cold")}
    shutil.rmtree(folder)
    return capture, code


def lines_of(result):
    return {row["line"]: row for row in result["files"][0]["lines"]}


def test_the_hot_line_outlives_source_and_binary(orphan):
    result = annotate(orphan[0], "intern_term")
    file, lines = result["files"][0], lines_of(result)
    assert (file["origin"], file["doubt"], file["hottest_line"]) == ("capture", None, line_of("HOT"))
    assert lines[line_of("HOT")]["text"] == LINES[line_of("HOT") - 1]
    assert lines[line_of("HOT")]["self"] > result["total"] / 2
    assert lines[line_of("INLINED CALL")]["total"] >= lines[line_of("HOT")]["total"]

    text = emberline.run("annotate", orphan[0], "intern_term").stdout
    assert "hot-line.c (as recorded)" in text
    assert re.search(rf"[\d.]+ ms +[\d.]+% +{line_of('HOT')} +return .*/\* HOT \*/", text)


def test_its_instructions_do_too_with_their_cold_part(orphan):
    capture, code = orphan
    result = annotate(capture, "intern_term", "--asm")
    rows = result["instructions"]
    assert [row["address"] for row in rows] == [*code["intern_term"], *code["intern_term.cold"]]
    assert result["unlisted"] == 0
    assert sum(row["total"] for row in rows) == result["function"]["total"]
    assert sum(row["self"] for row in rows) == sum(row["self"] for row in lines_of(result).values())

    divisions = [row for row in rows if row["text"].startswith("div ")]
    assert len(divisions) == 4
    for row in divisions:
        assert [(place["name"], place["line"]) for place in row["places"]] == [
            ("intern_term", line_of("INLINED CALL")), ("hash_round", line_of("HOT"))]
    assert [row["target"] for row in rows if row["text"].startswith("call")] == ["complain", "abort@plt"]
    assert all(re.fullmatch(r"hot-line\.c:\d+", row["target"]) for row in rows if row["text"].startswith("j"))
    assert "intern_term, another part:" in emberline.run("annotate", capture, "intern_term", "--asm").stdout


def test_an_inlined_function_has_its_own_instructions_only(orphan):
    result = annotate(orphan[0], "hash_round", "--asm")
    assert 4 < len(result["instructions"]) < len(orphan[1]["intern_term"])
    assert {place["name"] for row in result["instructions"] for place in row["places"]} == {"hash_round"}
    assert sum(row["self"] for row in result["instructions"]) == result["function"]["self"] > 0


def test_calls_carry_what_they_call_and_recursion_counts_once(orphan):
    result = annotate(orphan[0], "descend", "--asm")
    total = result["function"]["total"]
    calls = [row["total"] for row in result["instructions"] if row["text"].startswith("call")]
    assert len(calls) >= 2
    for weight in [max(calls), lines_of(result)[line_of("CALL")]["total"], lines_of(result)[line_of("RECURSION")]["total"]]:
        assert 0.9 * total < weight <= total


def test_filters_and_transforms_apply(orphan):
    def hot(*query):
        return lines_of(annotate(orphan[0], "intern_term", *query)).get(line_of("HOT"), {"self": 0})["self"]

    middle = emberline.info(orphan[0])["duration_ns"] / 2e9
    assert hot("--to", middle) + hot("--from", middle) == hot() > hot("--to", middle)
    assert hot("--drop", "hash_round") == 0


@pytest.mark.parametrize("query", [[], ["--merge", "hash_round"], ["--focus", "intern_term"]])
def test_the_view_of_lines_adds_up_to_that_of_functions(orphan, query):
    report = emberline.report(orphan[0], "--view", "lines", *query)
    assert sum(row["self"] for row in report["rows"]) == report["total"]
    top = report["rows"][0]
    assert top["file"].endswith("/project/hot-line.c")
    assert top["line"] == line_of("INLINED CALL" if "--merge" in query else "HOT")

    one = emberline.report(orphan[0], "--view", "lines", "--function", "intern_term", *query)["rows"]
    assert {row["name"] for row in one} == {"intern_term"}
    assert sum(row["self"] for row in one) == emberline.rows(orphan[0], *query)["intern_term"]["self"]


def test_what_is_not_hot_comes_from_the_same_build_on_this_machine(orphan):
    rows = annotate(orphan[0], "__libc_start_main", "--asm")["instructions"]
    assert max(rows, key=lambda row: row["total"])["text"].startswith("call")


def test_another_build_is_not_read_but_the_recorded_one_can_be_supplied(tmp_path):
    # Without lines, a function that only calls is not embedded.
    _, program = annotation.build(tmp_path / "project", "-g0")
    capture = annotation.record(program)
    (tmp_path / "kept").mkdir()
    program.rename(tmp_path / "kept" / program.name)
    annotation.build(tmp_path / "project", "-O1")
    assert "recorded build" in emberline.run("annotate", capture, "main", "--asm", status=1).stderr
    assert annotate(capture, "main", "--asm", "--symbols", tmp_path / "kept")["instructions"]


def test_a_32_bit_program(tmp_path):
    _, program = annotation.build(tmp_path / "project", *emberline.X86_32)
    rows = annotate(annotation.record(program), "hash_round", "--asm")["instructions"]
    assert sum(bool(re.fullmatch("div e..", row["text"])) for row in rows) == 4


def test_a_stripped_program_says_why_it_has_no_lines_and_still_has_code(tmp_path):
    _, program = annotation.build(tmp_path / "project")
    subprocess.run(["strip", program], check=True)
    capture = annotation.record(program)
    program.unlink()
    name = emberline.report(capture)["rows"][0]["name"]
    assert "Build it with -g" in emberline.run("annotate", capture, name, status=1).stderr
    assert sum(row["text"].startswith("div ") for row in annotate(capture, name, "--asm")["instructions"]) == 4


def test_source_cannot_command_the_terminal(tmp_path):
    source, program = annotation.build(tmp_path / "project")
    source.write_bytes(source.read_bytes().replace(b"/* HOT */", b"/*\t\x1b]0;x\x07 \xff \xe2\x80\xae */\r"))
    capture = annotation.record(emberline.build(program, source, "-g"))
    for options in [[], ["--asm"], ["--json"]]:
        text = emberline.run("annotate", capture, "intern_term", *options).stdout
        assert "]0;x" in text and not re.search("[\x00-\x09\x0b-\x1f\u202e]", text)


@pytest.mark.parametrize("arguments, status, words", [
    ([], 2, "one file and one function"),
    (["main", "--source-map", "nowhere"], 2, "OLD=NEW"),
    (["main", "--source-dir", "/no/such/folder"], 1, "needs a folder"),
    (["no_such_function"], 1, "no_such_function"),
])
def test_wrong_requests(orphan, arguments, status, words):
    assert words in emberline.run("annotate", orphan[0], *arguments, status=status).stderr

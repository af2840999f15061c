"""What a capture carries, what it must never carry, and where the rest is found."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from integration.names.naming import split_debug_file
from support import annotation, emberline
from support.annotation import LINES, annotate, line_of

NOBODY = 65534


def file_of(capture, *options):
    return annotate(capture, "hash_round", *options)["files"][0]


def count(capture, table):
    with closing(sqlite3.connect(capture)) as db:
        return db.execute("SELECT total(n_rows) FROM chunks WHERE tbl = ?", [table]).fetchone()[0]


def touch_later(path):
    os.utime(path, ns=(0, path.stat().st_mtime_ns + 60 * 10**9))


def build_claiming(folder, path):
    """A program whose debug information says that all its lines are in `path`."""
    source, program = annotation.build(folder)
    source.write_text(f'#line 1 "{path}"\n{source.read_text()}')
    return emberline.build(program, source, "-g")


def test_nothing_hot_nothing_embedded(tmp_path):
    capture = emberline.record(tmp_path / "true.ember", "-F", 20, "--", "true")
    assert count(capture, "code_bytes") == count(capture, "source_bytes") == 0


@pytest.mark.parametrize("when", ["record", "export"])
def test_no_source_keeps_lines_and_code_but_no_text(tmp_path, when):
    capture = annotation.record_and_delete(tmp_path / "project", *(["--no-source"] if when == "record" else []))
    if when == "export":
        assert count(capture, "source_bytes") > 0
        emberline.run("export", capture, "--format", "ember", "--no-source", "-o", capture, "--force")

    assert count(capture, "source_bytes") == 0
    result = annotate(capture, "hash_round", "--asm")
    assert result["instructions"] and result["files"][0]["origin"] is None
    assert [(row["line"], row["text"]) for row in result["files"][0]["lines"]] == [(line_of("HOT"), None)]
    assert "Source was left out" in emberline.run("annotate", capture, "hash_round").stderr


def test_source_is_found_in_place_by_map_and_by_folder(tmp_path):
    source, program = annotation.build(tmp_path / "project")
    capture = annotation.record(program, "--no-source")
    assert file_of(capture)["found_at"] == str(source)

    moved = source.parent.rename(tmp_path / "moved") / source.name
    assert file_of(capture, "--source-map", f"{tmp_path}/proj={tmp_path}/mov")["origin"] is None
    for options in [["--source-map", f"{source.parent}={moved.parent}"], ["--source-dir", moved.parent]]:
        file = file_of(capture, *options)
        assert (file["origin"], file["found_at"], file["doubt"]) == ("local", str(moved), None)

    touch_later(moved)
    result = emberline.run("annotate", capture, "hash_round", "--source-dir", moved.parent)
    assert "(newer than the program)" in result.stdout and "wrong lines" in result.stderr


@pytest.mark.parametrize("compiler, edit, doubt", [("gcc", "", "newer"), ("clang", "", None), ("clang", "\n", "differs")])
def test_a_file_that_changed_after_the_build_is_flagged(tmp_path, compiler, edit, doubt):
    source, program = annotation.build(tmp_path / "project", "-gdwarf-5", compiler=compiler)
    source.write_text(edit + source.read_text())
    touch_later(source)
    capture = annotation.record(program)
    emberline.run("export", capture, "--format", "ember", "--no-source", "-o", tmp_path / "bare.ember")
    assert file_of(tmp_path / "bare.ember")["doubt"] == doubt

    shutil.rmtree(source.parent)
    assert file_of(capture)["doubt"] == doubt
    assert ("wrong lines" in emberline.run("annotate", capture, "hash_round", "--asm").stderr) == bool(doubt)


def test_an_edit_after_the_recording_changes_nothing(tmp_path):
    source, program = annotation.build(tmp_path / "project")
    capture = annotation.record(program)
    source.write_text("\n" + source.read_text())
    assert file_of(capture)["lines"][0]["text"] == LINES[line_of("HOT") - 1]


def test_of_a_large_file_only_the_hot_parts_are_kept(tmp_path):
    source, program = annotation.build(tmp_path / "project")
    source.write_text(source.read_text() + "".join(f"/* {os.urandom(40).hex()} */\n" for _ in range(5000)))
    capture = annotation.record(emberline.build(program, source, "-g"))
    assert capture.stat().st_size < 60_000
    assert "(as recorded)" in emberline.run("annotate", capture, "hash_round").stdout

    source.unlink()
    text = emberline.run("annotate", capture, "hash_round").stdout
    assert "(hot parts, as recorded)" in text and "/* HOT */" in text


@pytest.mark.parametrize("kind", ["source", "key", "link", "pipe", "binary"])
def test_debug_information_cannot_name_just_any_file(tmp_path, kind):
    named, key = tmp_path / "named.c", tmp_path / "id_key"
    key.write_text("secret\n" * 100)
    if kind == "link":
        named.symlink_to(key)
    elif kind == "pipe":
        os.mkfifo(named)
    else:
        named.write_text("text\0" if kind == "binary" else "text\n")

    capture = annotation.record(build_claiming(tmp_path / "project", key if kind == "key" else named))
    assert (count(capture, "source_bytes") > 0) == (kind == "source")
    if kind in ("key", "pipe"):
        assert file_of(capture)["origin"] is None


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
@pytest.mark.parametrize("program_uid, source_uid, folder_mode, file_mode, embedded", [
    (NOBODY, 0, 0o755, 0o644, True),
    (NOBODY, 0, 0o755, 0o600, False),
    (NOBODY, 0, 0o700, 0o644, False),
    (NOBODY, NOBODY, 0o700, 0o644, False),
    (0, NOBODY, 0o700, 0o644, False),
    (0, 0, 0o700, 0o600, True),
])
def test_private_files_go_only_with_the_users_own_program(tmp_path, program_uid, source_uid, folder_mode, file_mode, embedded):
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        source = Path(name) / "private.c"
        source.write_text("text\n")
        program = build_claiming(tmp_path / "project", source)
        os.chown(program, program_uid, -1)
        os.chown(source, source_uid, -1)
        source.chmod(file_mode)
        source.parent.chmod(folder_mode)
        without_sudo = {name: value for name, value in os.environ.items() if name != "SUDO_UID"}
        assert (count(annotation.record(program, env=without_sudo), "source_bytes") > 0) == embedded


@pytest.mark.parametrize("options", [[], ["--no-source"]])
def test_symbols_added_later_give_the_embedded_code_its_lines(tmp_path, options):
    source, program = annotation.build(tmp_path / "project")
    (tmp_path / "debug").mkdir()
    split_debug_file(program, tmp_path / "debug/hot-line.debug")
    capture = annotation.record(program, *options)
    program.unlink()
    emberline.run("export", capture, "--format", "ember", "--symbols", tmp_path / "debug", "-o", tmp_path / "named.ember")
    shutil.rmtree(tmp_path / "debug")
    source.unlink()

    result = annotate(tmp_path / "named.ember", "hash_round", "--asm")
    assert sum(row["text"].startswith("div ") for row in result["instructions"]) == 4
    assert result["files"][0]["origin"] == (None if options else "capture")


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return annotation.record_and_delete(tmp_path_factory.mktemp("whole") / "project")


@pytest.mark.parametrize("table", ["embedding", "sources", "source_bytes", "code", "code_bytes", "code_notes",
                                   "code_naming", "code_text", "code_functions", "code_locations", "code_chains"])
@pytest.mark.parametrize("damage", ["DELETE FROM chunks", "UPDATE chunks SET data = substr(data, 1, length(data) - 1)"])
def test_damaged_tables_are_refused(tmp_path, whole, table, damage):
    capture = shutil.copy(whole, tmp_path)
    with closing(sqlite3.connect(capture)) as db, db:
        assert db.execute(f"{damage} WHERE tbl = ?", [table]).rowcount > 0
    assert "damaged" in emberline.run("annotate", capture, "hash_round", status=1).stderr

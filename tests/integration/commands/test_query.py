import csv
import re

import pytest
from pytest import approx
from support.emberline import SOURCE, build, record, report, rows, run

EXAMPLES = re.findall(r"```sql\n(.*?)```", (SOURCE / "docs/sql.md").read_text(), re.S)
SELF, TOTAL, BUSY, RUNNING, LIFETIMES, MEMORY = EXAMPLES


def query(capture, sql):
    return list(csv.reader(run("query", capture, sql).stdout.splitlines()))


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("query")
    return record(folder / "split.ember", "--", build(folder / "split", "split.c", "-g"), 900)


@pytest.fixture
def small(capture_of):
    return capture_of("main:3;parse:7>lex:9;parse:8 5 time=10 cpu=2\nmain:4;=cmd 2 time=20 thread=app/io")


def test_samples_and_stacks(small):
    assert query(small, "SELECT time_ns, cpu, metric, weight, name FROM samples JOIN threads ON id = thread_id") == [
        ["time_ns", "cpu", "metric", "weight", "name"],
        ["10", "2", "cpu", "5", "app"],
        ["20", "0", "cpu", "2", "io"],
    ]
    sql = "SELECT k.id, parent_id, name, depth, inlined, k.line FROM stacks k JOIN functions f ON f.id = function_id"
    assert [",".join(row) for row in query(small, sql + " ORDER BY 1")[1:]] == [
        "0,,main,0,0,3", "1,0,parse,1,0,7", "2,1,lex,2,1,9", "3,2,parse,3,0,8", "4,,main,0,0,4", "5,4,'=cmd,1,0,",
    ]


def test_waits_and_wall(capture_of):
    capture = capture_of(
        "main;work 5 time=0\n"
        "main;lock 30 time=5 state=blocked waker=app/io from=main;unlock\n"
        "main;sleep 7 time=40 state=blocked waker=interrupt\n"
        "main;read 2 time=50 state=blocked waker=sshd\n"
        "main;work 1 time=60 state=preempted"
    )
    sums = dict(query(capture, "SELECT metric, sum(weight) FROM samples GROUP BY 1")[1:])
    assert sums == {"cpu": "5", "wait": "40", "wall": "45"}
    sql = """WITH leaf AS (SELECT k.id, name FROM stacks k JOIN functions f ON f.id = function_id)
        SELECT duration_ns, a.name, state, woken_by, t.name, waker_name, b.name
        FROM waits JOIN leaf a ON a.id = stack_id LEFT JOIN leaf b ON b.id = waker_stack_id
        LEFT JOIN threads t ON t.id = waker_thread_id ORDER BY time_ns"""
    assert [",".join(row) for row in query(capture, sql)[1:]] == [
        "30,lock,blocked,thread,io,io,unlock", "7,sleep,blocked,interrupt,,,", "2,read,blocked,outsider,,sshd,", "1,work,preempted,,,,",
    ]


def test_the_example_counts_recursion_once(small):
    assert dict(query(small, TOTAL)[1:]) == {"main": "7", "parse": "5", "lex": "5", "'=cmd": "2"}


def test_the_examples_agree_with_report(recorded):
    functions = rows(recorded)
    total = report(recorded)["total"]
    # Under load any function may rank among the first, and the timer may miss much of the time on the CPU.
    heaviest = query(recorded, SELF)[1:]
    selves = [(row["name"], row["self"]) for row in report(recorded)["rows"] if row["self"]]
    assert [int(weight) for _, weight in heaviest] == sorted((weight for _, weight in selves), reverse=True)[:10]
    assert {(name, int(weight)) for name, weight in heaviest} <= set(selves)
    assert dict(query(recorded, TOTAL))["outer"] == str(functions["outer"]["total"])
    busy = query(recorded, BUSY)[1:]
    assert sum(float(cpus) for _, cpus in busy) == approx(total / 1e8, abs=0.0051 * len(busy))
    waited = report(recorded, "--metric", "wait")["total"]
    lived = int(query(recorded, LIFETIMES)[1][1])
    assert int(query(recorded, RUNNING)[1][1]) + waited == approx(lived, rel=0.01)
    assert lived >= 9e8


def test_slices_are_not_cut_at_commits(recorded):
    assert query(recorded, "SELECT count(*), sum(ended = 'exited') FROM slices WHERE ended IS NULL OR ended = 'exited'")[1] == ["1", "1"]


def test_the_documented_columns_are_the_real_ones(small):
    documented = re.findall(r"^\| `(\w+)` \| (.*?) \|", (SOURCE / "docs/sql.md").read_text(), re.M)
    assert [[name] for name, _ in documented] == query(small, "SELECT name FROM sqlite_schema")[1:]
    for table, columns in documented:
        assert query(small, f"SELECT * FROM {table}")[0] == re.findall(r"\w+", columns)


@pytest.mark.parametrize(
    "sql, expected",
    [
        ("SELECT count(*) FROM SAMPLES; -- all", ["2"]),
        ('SELECT count(*) FROM "threads" JOIN [processes] USING (id)', ["1"]),
        ("SELECT -1, 0.5, NULL, 'a,\"b', x'00ff', '-1'", ["-1", "0.5", "", 'a,"b', "00ff", "'-1"]),
        ("SELECT NULL", [""]),
        ("SELECT name FROM pragma_table_info('marks') LIMIT 1", ["time_ns"]),
    ],
)
def test_values(small, sql, expected):
    assert query(small, sql)[1:] == [expected]


@pytest.mark.parametrize(
    "sql, cause",
    [
        ("DELETE FROM samples", "only be read"),
        ("DELETE FROM samples RETURNING cpu", "only be read"),
        ("ATTACH 'new' AS new", "only be read"),
        ("VACUUM INTO 'new'", "only be read"),
        ("PRAGMA temp_store_directory = '.'", "only be read"),
        ("BEGIN", "only be read"),
        ("SELECT 1; SELECT 2", "one SQL statement"),
        (" ", "empty"),
        ("SELEKT 1", "syntax error"),
        ("SELECT * FROM sample", "The tables are: samples, "),
        ("SELECT abs(-9223372036854775808)", "overflow"),
        ("SELECT load_extension('new')", "not authorized"),
    ],
)
def test_refusals(small, sql, cause):
    before = small.read_bytes()
    result = run("query", small, sql, status=1, cwd=small.parent)
    assert cause in result.stderr and result.stdout == ""
    assert small.read_bytes() == before and list(small.parent.iterdir()) == [small]

"""Real work for four of Debian's own programs: stripped, and built without frame pointers."""

import random
from pathlib import Path

QUERY = """
create table t as with recursive n(i) as (select 1 union all select i + 1 from n where i < {rows})
  select i, (i * 7919) % 10007 as k, hex(randomblob(12)) as s from n;
create index by_s on t(s);
select count(*) from (select k, count(*), max(s) from t group by k order by 3);
select count(*) from t a join t b on a.s = b.s where a.s like '%A%';
"""

SCRIPT = """
import collections, json, re
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
for _ in range({rounds}):
    text = json.dumps([{{"name": f"item {{i}}", "value": fib(i % 12)}} for i in range(10000)])
    sorted(json.loads(text), key=lambda item: item["name"])
    collections.Counter(re.findall(r"\\w+", text))
"""

SOURCE = """
#include <algorithm>
#include <map>
#include <string>
#include <vector>
template <int N> double work (std::vector<std::string> words) {{
  std::map<std::string, double> seen;
  std::sort (words.begin (), words.end (), [] (auto &a, auto &b) {{ return a.size () % N < b.size (); }});
  for (auto &word : words) seen[word] += 0.1 * N;
  return seen.begin ()->second;
}}
double all (const std::vector<std::string> &words) {{ return {calls}; }}
"""

PROGRAMS = ["sqlite3", "python3", "xz", "g++"]


def command(program: str, folder: Path, size: int = 1) -> list[str]:
    """Writes the input into `folder`. Each unit of `size` is very roughly a CPU second."""
    if program == "sqlite3":
        return ["/usr/bin/sqlite3", ":memory:", QUERY.format(rows=300_000 * size)]
    if program == "python3":
        return ["/usr/bin/python3", "-c", SCRIPT.format(rounds=10 * size)]
    if program == "xz":
        choice = random.Random(1)
        words = [choice.randbytes(4).hex() for _ in range(5000)]
        (folder / "text").write_text(" ".join(choice.choices(words, k=120_000 * size)))
        return ["/usr/bin/xz", "-kf", "-T2", str(folder / "text")]
    calls = " + ".join(f"work<{n + 1}> (words)" for n in range(3 * size))
    (folder / "source.cc").write_text(SOURCE.format(calls=calls))
    return ["/usr/bin/g++", "-O2", "-c", "-o", str(folder / "source.o"), str(folder / "source.cc")]

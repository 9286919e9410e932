import re
from pathlib import Path

from ontogeny.agent.runs.reader import Log

GUIDE = (Path(__file__).parents[2] / "docs" / "logs.md").read_text("utf-8")


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)


def test_the_guides_examples_run_and_its_schema_is_complete(write, cli, capsys):
    write("fetch.yaml", examples("yaml")[0])
    for command in re.findall(r"^\$ ontogeny (.*)", examples("console")[0], re.MULTILINE):
        done = cli(*command.split())
    assert "$toy=yellow" in done.out
    names = {}
    for example in examples("python"):
        exec(example, names)
    names["database"].close()
    assert "yellow" in names["reason"]
    assert "sequence/retry failure" in capsys.readouterr().out
    columns = Log("fetched").query(
        "SELECT t.name AS owner, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
        "WHERE t.name NOT LIKE 'sqlite%'"
    )
    assert [name for row in columns for name in row.values() if f"`{name}`" not in GUIDE] == []

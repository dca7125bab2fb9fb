"""Several test sets in the comment and on the terminal."""

from suites import suite

BOTH = "main new --test-sets"


def test_comment_and_terminal_show_each_set_as_text(command):
    name = "@all|<b>[red]"
    files = suite(main={"a": 70, name: 70}, new={"a": 90, name: 40})
    comment = command(f"report {BOTH} --format markdown", files).out
    assert "| `@all\\|<b>[red]` | 200 | 2 | 85.0% | 70.0% (−15.0 ▼) |" in comment
    lines = [" ".join(line.split()) for line in command(f"report {BOTH}").out.splitlines()]
    assert f"{name} 200 85.0% 70.0% −15.0 worse" in lines


def test_comment_on_many_sets_keeps_the_one_that_fell(command):
    sets = {f"set{n}": 70 for n in range(40)}
    files = suite(main=sets, new=sets | {"set39": 30})
    comment = command(f"report {BOTH} --format markdown", files).out
    assert "| `set39` |" in comment
    assert "40 test sets, of which 30 are shown" in comment

import errno
import os
import signal
import subprocess
import sys

import pytest
from rich.cells import cell_len

from gleanery import Corpus, GleaneryError, Result, UsageError, cli
from gleanery.cli.deliver import deliver, say, show
from gleanery.output.preview import as_text
from gleanery.results import Findings

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links, signals or terminals")

COMMAND = """
import typer
from gleanery import Result
from gleanery.cli.deliver import deliver
from gleanery.results import *

def main(rows: int):
    found = [Row({"name": f"霸王 {n}", "note": "\\x1b[2J"}, 1.0, []) for n in range(rows)]
    deliver(lambda: Result(Findings(["name", "note"], found, ["Done"])), None, [])

typer.run(main)
"""


def start(rows, stdout=subprocess.PIPE, **environment):
    command = [sys.executable, "-c", COMMAND, str(rows)]
    return subprocess.Popen(command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | environment)


def never():
    raise AssertionError("the question was asked")


@pytest.mark.parametrize(
    ("name", "message"), [("t.txt", "extension must be one of"), ("no/t.csv", "no folder"), ("d.csv", "a folder")]
)
def test_a_bad_output_fails_before_the_question(tmp_path, name, message):
    (tmp_path / "d.csv").mkdir()
    with pytest.raises(GleaneryError, match=message):
        deliver(never, tmp_path / name, [])


@posix
@pytest.mark.parametrize("name", ["in.csv", "pages/../in.csv", "soft.csv", "hard.csv", "pages/a/1.html", "out.html"])
def test_an_input_is_never_replaced(tmp_path, result_of, name):
    (tmp_path / "pages/a").mkdir(parents=True)
    for file in ("in.csv", "pages/a/1.html", "out.html"):
        (tmp_path / file).write_text("mine")
    (tmp_path / "soft.csv").symlink_to("in.csv")
    (tmp_path / "hard.csv").hardlink_to(tmp_path / "in.csv")
    (tmp_path / "pages/2.html").symlink_to("../out.html")
    inputs = [None, tmp_path / "in.csv", tmp_path / "pages"]
    with pytest.raises(UsageError, match="would replace"):
        deliver(never, tmp_path / name, inputs)
    with pytest.raises(UsageError, match="would replace"):
        result_of([{"a": "b"}], inputs=inputs).write(tmp_path / name)
    assert (tmp_path / name).read_text() == "mine"


def test_a_table_beside_the_pages_can_be_written_again(tmp_path, result_of):
    for value in "xy":
        deliver(lambda value=value: result_of([{"a": value}]), tmp_path / "out.CSV", [tmp_path])
    assert (tmp_path / "out.CSV").read_text() == "a\ny\n"


def test_a_writer_s_warning_joins_the_summary(tmp_path, result_of, capsys):
    deliver(lambda: result_of([{"a": "x" * 40_000}]), tmp_path / "t.xlsx", [])
    assert "too long for an Excel cell" in capsys.readouterr().err


def test_a_pipe_gets_csv_in_utf8_whatever_the_locale():
    out, err = start(1, LC_ALL="C", PYTHONIOENCODING="ascii").communicate()
    assert (out.decode(), err.strip()) == ("name,note\n霸王 0,\x1b[2J\n", b"Done")


@posix
def test_a_terminal_gets_a_table_without_codes():
    ours, theirs = os.openpty()
    start(1000, theirs, PYTHONIOENCODING="ascii").communicate()
    shown = b""
    while b"columns" not in shown:
        shown += os.read(ours, 1 << 16)
    os.close(ours), os.close(theirs)
    lines = shown.decode().splitlines()
    assert (lines[2], lines[-1]) == ("霸王 0   \ufffd[2J", "40 of 1,000 rows, 2 columns")


def test_a_closed_pipe_leaves_no_traceback():
    with start(50_000) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read().strip(), process.wait()) == (b"Done", 0)


@posix
def test_ctrl_c_leaves_no_traceback():
    process = start(50_000)
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 130


def test_say_prints_no_codes(capsys):
    say(["a\x1b]0;title\x07b\x9b\u202ec\r\nd"])
    assert capsys.readouterr().err == "a\ufffd]0;title\ufffdb\ufffdc d\n"


@pytest.mark.parametrize("width", [10, 40, 80, 200])
def test_a_wide_table_fits_the_terminal(result_of, width):
    result = result_of([{f"列 {n}": "霸王别姬" * n for n in range(1, 50)}] * 3)
    *lines, footer = as_text(result.view, 2, width).splitlines()
    assert len(lines) == 4
    assert width / 2 < max(map(cell_len, lines)) <= width
    assert footer.startswith("2 of 3 rows") and footer.endswith(" of 49 columns")


def test_repr_and_notebook(result_of):
    result = result_of([{"<i>": "<script>霸</script>", "by": ["a", "b"]}])
    assert repr(result).splitlines() == [
        "<i>                  by    (source)",
        "───────────────────  ────  ─────────",
        "<script>霸</script>  a; b  a.example",
        "1 row, 2 columns",
    ]
    html = result._repr_html_()
    assert "&lt;script&gt;霸" in html and "<script" not in html and "<i>" not in html
    assert "No page matched" in repr(Result(Findings([], [], ["No page matched"])))


@posix
def test_a_replaced_file_keeps_its_mode(tmp_path, result_of):
    (tmp_path / "t.csv").touch(0o600)
    result_of([{"a": "b"}]).write(tmp_path / "t.csv")
    assert ((tmp_path / "t.csv").read_text(), (tmp_path / "t.csv").stat().st_mode & 0o777) == ("a\nb\n", 0o600)


def test_the_files_that_a_corpus_came_from_are_never_replaced(tmp_path, result_of):
    pages, corpus = tmp_path / "pages", tmp_path / "corpus"
    pages.mkdir()
    saved = {
        pages / "a b.html": '<link rel="canonical" href="https://a.example/"><p>One',
        pages / "more.jsonl": '{"url": "https://a.example/2", "html": "<p>Two"}\n',
        tmp_path / "alone.html": "<p>Three",
    }
    for file, content in saved.items():
        file.write_text(content)
    Corpus(corpus, workers=1).add(pages, tmp_path / "alone.html")
    result = result_of([{"a": "b"}], inputs=[corpus])
    for file, content in saved.items():
        with pytest.raises(UsageError, match="came from it"):
            result.write(file)
        assert file.read_text() == content
    for name in 2 * ["report.html", "out.jsonl"]:
        result.write(pages / name)


@posix
def test_closed_standard_streams(tmp_path):
    (tmp_path / "t.csv").write_text("tool\nSaw\n")

    def run(words):
        line = f"'{sys.executable}' -m gleanery {words}"
        done = subprocess.run(line, shell=True, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stdout, done.stderr

    closed = (1, "", "gleanery: standard output is closed, so the result has nowhere to go\n")
    assert run("schema t.csv --merge >&-") == run("--version >&-") == closed
    assert run("schema t.csv --merge 2>&-") == (0, "tool\nSaw\n", "")
    (tmp_path / "page.html").write_text("<p>We sell spices such as cumin and mace.")
    assert run("names page.html spices -o out.csv <&- >&- 2>&-")[0] == 0
    assert (tmp_path / "out.csv").read_text() == "name\ncumin\nmace\n"


def test_a_closed_pipe_on_windows(tmp_path, monkeypatch):
    def closed(text):
        raise OSError(errno.EINVAL, "Invalid argument")

    with (tmp_path / "pipe").open("w") as pipe, monkeypatch.context() as patch:
        patch.setattr(pipe, "write", closed)
        patch.setattr(sys, "stdout", pipe)
        with pytest.raises(GleaneryError, match="Invalid argument"):
            patch.setattr(sys, "platform", "linux")
            show(["a"])
        patch.setattr(sys, "platform", "win32")
        show(["a"])


@pytest.mark.parametrize("error", [MemoryError(), OSError(errno.ENOMEM, "Cannot allocate memory")])
def test_running_out_of_memory_is_a_message(monkeypatch, capsys, error):
    def exhausted():
        raise error

    monkeypatch.setattr(cli, "app", exhausted)
    with pytest.raises(SystemExit, match="1"):
        cli.main()
    assert capsys.readouterr().err.startswith("gleanery: out of memory.")

import os
import signal
import subprocess
import sys
import threading
from collections import Counter
from contextlib import suppress

import pytest
from web.loopback import COMMAND, page, paths, run

from gleanery.corpus.page import RawPage
from gleanery.sources.web.journal import Journal, Link, Visit


@pytest.mark.parametrize("interruption", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_crawl_resumes_and_fetches_no_page_twice(serve, corpus, interruption):
    reached, released = threading.Event(), threading.Event()

    def chain(asked):
        number = int(asked.path[1:])
        if number == 10 and not reached.is_set():
            reached.set()
            released.wait(120)
        return page(f"page {number}", f"/{min(number + 1, 19)}")

    site = serve({"*": chain})
    arguments = ["add", str(corpus), f"{site.url}/0", "--crawl", "--delay", "0", "--timeout", "600", "--workers", "1"]
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True) as first:
        assert reached.wait(60)
        first.send_signal(interruption)
        assert "Traceback" not in first.communicate(timeout=30)[1]
    released.set()
    second = run(*arguments)
    assert (second.returncode, second.stdout) == (0, "")
    assert second.stderr == f"{site.url}/0: 20 read = 20 kept + 0 skipped\n"
    assert paths(corpus) == sorted(f"/{number}" for number in range(20))
    counts = Counter(asked.path for asked in site.log if asked.path[1:].isdigit())
    assert [path for path, count in counts.items() if count > 1] == ["/10"]
    assert not (corpus / "fetching").exists()


def test_a_journal_cut_anywhere_gives_its_whole_records_and_can_go_on(tmp_path):
    visits = [Visit(Link(f"http://a.example/{n}"), RawPage(f"http://a.example/{n}", b"<p>text")) for n in range(2)]
    journal = Journal(tmp_path, "job")
    for visit in visits:
        journal.append(visit)
    (file,) = tmp_path.glob("*/*")
    whole = file.read_bytes()
    for length in range(len(whole) // 2, len(whole)):
        file.write_bytes(whole[:length])
        assert list(journal.replay()) == visits[:1]
        journal.append(visits[1])
        assert list(journal.replay()) == visits


def test_exit_1_only_when_failure_leaves_no_page(serve, corpus):
    site = serve({"/a": page("a")})
    failed = run("add", corpus, f"{site.url}/gone")
    assert failed.returncode == 1
    assert failed.stderr.splitlines() == [
        f"{site.url}/gone: 1 read = 0 kept + 1 skipped",
        "  1 lost: HTTP 404",
        f"      {site.url}/gone",
        "gleanery: no page could be read",
    ]
    assert run("add", corpus, f"{site.url}/gone", f"{site.url}/a").returncode == 0


def test_files_need_no_web_library_and_a_terminal_shows_progress(corpus, tmp_path):
    (tmp_path / "a.html").write_text(page("a"))
    screen, terminal = os.openpty()
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); " + COMMAND[-1]
    command = [sys.executable, "-c", script, "add", corpus, tmp_path / "a.html"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as done:
        os.close(terminal)
        shown = b""
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as stream:  # Linux ends a terminal with an error.
            while data := stream.read(2**16):
                shown += data
        modules = done.stdout.read().decode().split()
    assert done.returncode == 0
    assert b"1 read" in shown
    assert not {"httpx", "anyio", "playwright"} & set(modules)

"""`add` in real processes that are killed, interrupted, starved of disk, or run side by side."""

import contextlib
import os
import random
import resource
import signal
import subprocess
import sys
import time
from functools import partial

import pytest
from archive_samples import html, records, url

from gleanery.corpus import document, ingest, watchdog
from gleanery.corpus.page import RawPage, Source
from gleanery.corpus.shard import TABLES
from gleanery.corpus.store import Store, writing
from gleanery.parallel import Executor

PAGES = 400
SMALL_SHARDS = "from gleanery.corpus import ingest; ingest.SHARD_PAGES = 20; from gleanery.cli import main; main()"


@pytest.fixture
def corpus(tmp_path):
    return tmp_path / "corpus"


@pytest.fixture
def start(tmp_path, corpus):
    (tmp_path / "a.warc").write_bytes(b"".join(records(PAGES)))
    command = [sys.executable, "-c", SMALL_SHARDS, "add", corpus, tmp_path / "a.warc", "--workers", "2"]
    return partial(subprocess.Popen, command, stderr=subprocess.PIPE, text=True, start_new_session=True)


def whole_pages(corpus):
    """The number of pages, all of which must be whole and in order."""
    shards = Store(corpus).shards() if corpus.exists() else []
    urls = [address for shard in shards for address in shard.pages()["url"]]
    assert urls == [url(n) for n in range(len(urls))]
    assert [text for shard in shards for text in shard.html()["html"]] == [html(n) for n in range(len(urls))]
    assert sum(len(shard.nodes("text")) for shard in shards) == 2 * len(urls)
    return len(urls)


def finish(process):
    """Its standard error. Every process that it started holds that pipe, so this returns when none is left."""
    return process.communicate(timeout=120)[1]


def wait_for(condition, process):
    while not condition() and process.poll() is None:
        time.sleep(0.005)


def test_kills_lose_nothing(start, corpus):
    dice = random.Random(8)
    for kill in (os.kill, os.killpg, os.kill):
        process = start()
        wait_for(lambda before=whole_pages(corpus): whole_pages(corpus) > before, process)  # noqa: B008
        time.sleep(dice.uniform(0, 0.05))
        with contextlib.suppress(ProcessLookupError):
            kill(process.pid, signal.SIGKILL)
        finish(process)
        whole_pages(corpus)
    finish(start())
    assert whole_pages(corpus) == PAGES
    assert len(list(corpus.glob("shards/*/*"))) == PAGES // 20 * len(TABLES)


@pytest.mark.parametrize("limit", [20, 1500, 4000])
def test_a_full_disk(start, corpus, limit, monkeypatch):
    # Under the limit, Python would leave cut-off .pyc files behind.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    process = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    message = finish(process)
    assert (process.returncode, "Traceback" in message) == (1, False)
    assert "File too large" in message
    assert whole_pages(corpus) < PAGES
    finish(start())
    assert whole_pages(corpus) == PAGES


def test_two_adds_and_a_reader_at_once(start, corpus):
    first, second = start(), start()
    while first.poll() is None or second.poll() is None:
        whole_pages(corpus)
        time.sleep(0.1)
    assert [finish(process) and process.returncode for process in (first, second)] == [0, 0]
    assert whole_pages(corpus) == len(Store(corpus).all_pages()) == PAGES


@pytest.mark.parametrize(("sign", "delay"), [("gleanery-corpus.json", 0.1), ("shards/*/pages.parquet", 0)])
def test_ctrl_c_leaves_no_traceback_and_no_process(start, corpus, sign, delay):
    process = start()
    wait_for(lambda: any(corpus.glob(sign)), process)
    time.sleep(delay)
    os.killpg(process.pid, signal.SIGINT)
    message = finish(process)
    assert process.returncode == 130
    assert "Traceback" not in message
    assert "Warning" not in message
    whole_pages(corpus)


def test_a_script_needs_no_main_guard(tmp_path, corpus):
    script = f"import gleanery\nprint('ran')\ngleanery.Corpus('corpus').add([({url(0)!r}, {html(0)!r})])"
    (tmp_path / "script.py").write_text(script, encoding="utf-8")
    run = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (run.stdout, run.stderr, whole_pages(corpus)) == ("ran\n", "", 1)


def test_a_notebook_has_an_event_loop_and_no_script(tmp_path, corpus):
    cell = f"""import asyncio, gleanery
async def cell(): gleanery.Corpus('corpus').add([({url(0)!r}, {html(0)!r})])
asyncio.run(cell())"""
    subprocess.run([sys.executable, "-"], input=cell.encode(), cwd=tmp_path, check=True)
    assert whole_pages(corpus) == 1


def test_a_page_that_crashes_or_hangs_its_worker_is_named(corpus, monkeypatch):
    def faulty(task):
        def parse(text):
            if text == "crash":
                os.kill(os.getpid(), signal.SIGKILL)
            while text == "hang":
                pass
            return document.turbohtml.parse(text)

        document.parse, watchdog.PAGE_SECONDS = parse, 0.3
        return watchdog.build_watched(task)

    monkeypatch.setattr(ingest, "build_watched", faulty)
    monkeypatch.setattr(ingest, "SHARD_PAGES", 5)
    pages = [RawPage(url(n), html(n).encode()) for n in range(12)]
    pages[7:7] = [RawPage(url(word), word.encode()) for word in ("crash", "hang")]
    with Executor(workers=2) as executor, writing(corpus) as store:
        tally = ingest.ingest(store, [Source("test", pages)], executor)["test"]
    assert tally.skipped["crashed or hung its worker"].names == [url("crash"), url("hang")]
    assert (tally.read, whole_pages(corpus)) == (14, 12)

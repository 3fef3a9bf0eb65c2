"""Every command on a real Dask scheduler with two worker processes, against the same command run locally."""

import json
import os
import subprocess
import sys

import pytest
from bridges import BRIDGES, PAIRS, details, listing
from typer.testing import CliRunner

from gleanery import Corpus, GleaneryError
from gleanery.cli import app
from gleanery.corpus import ingest
from gleanery.corpus.store import Store
from gleanery.parallel import Executor

distributed = pytest.importorskip("distributed")

PAGES = {
    **details(
        "spans.example",
        "<h1>{name}</h1><table><tr><th>Engineer<td>{engineer}<tr><th>Opened<td>{year}<tr><th>Town<td>{town}</table>",
    ),
    **details(
        "arches.example",
        "<h1>{name}</h1><dl><dt>Engineer<dd>{engineer}<dt>Opened<dd>{year}<dt>Length<dd>{length}</dl>",
        BRIDGES[5:],
    ),
    **listing("guide.example", "<li><a href=/b>{name}</a>", "<h2>List of bridges</h2><ul>{}</ul>"),
    **listing("diary.example", "<p>We saw bridges such as {name} and Quarry Swing.", bridges=BRIDGES[:6]),
}
QUESTIONS = {
    "rows": ["rows", "corpus", "examples.csv"],
    "names": ["names", "corpus", "bridges"],
    "records": ["records", "corpus", "--label", "Engineer", "--label", "Opened"],
    "table": ["table", "corpus", "--examples", "examples.csv"],
    "apply": ["apply", "patterns.json", "corpus"],
}

# The worker that takes the file away is killed when it has done a task, before it can say so.
MORTAL = """
import os, signal
from distributed import WorkerPlugin

class Mortal(WorkerPlugin):
    def transition(self, key, start, finish, **details):
        if start == "executing":
            try:
                os.unlink("doom")
            except FileNotFoundError:
                return
            os.kill(os.getpid(), signal.SIGKILL)

async def dask_setup(worker):
    await worker.plugin_add(plugin=Mortal())
"""


class Cluster:
    def __init__(self, folder):
        self.folder, self.workers = folder, []
        (folder / "mortal.py").write_text(MORTAL)
        self.scheduler = self.start("scheduler", "--port", "0")

    def start(self, role, *options):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--scheduler-file", "scheduler.json"]
        return subprocess.Popen([*command, *loopback, *options], cwd=self.folder, stderr=subprocess.DEVNULL)

    def ready(self, workers=2):
        """Replace a dead worker, and give the scheduler's address."""
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) < workers:
            options = ["--no-nanny", "--nthreads", "1", "--local-directory", ".", "--preload", "mortal.py"]
            self.workers.append(self.start("worker", *options))
        with distributed.Client(scheduler_file=self.folder / "scheduler.json", set_as_default=False) as client:
            if workers:
                client.wait_for_workers(workers, timeout=60)
            return client.scheduler.address

    def run(self, *words, kill):
        address = self.ready()
        if kill:
            (self.folder / "doom").touch()
        gleanery(*words, "--cluster", address)
        assert sum(worker.poll() is not None for worker in self.workers) == kill

    def stop(self):
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.wait()


def gleanery(*words):
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Its workers have another working directory than the commands, as on other machines."""
    started = Cluster(tmp_path_factory.mktemp("cluster"))
    yield started
    started.stop()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The working directory, with a corpus of several shards that was added locally."""
    here = tmp_path_factory.mktemp("user")
    (here / "pages.jsonl").write_text("".join(json.dumps({"url": u, "html": h}) + "\n" for u, h in PAGES.items()))
    (here / "examples.csv").write_text("bridge,engineer\n" + "".join(f"{a},{b}\n" for a, b in PAIRS[3:8]), "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(here)
        patch.setattr(ingest, "SHARD_PAGES", 10)
        gleanery("add", "corpus", "pages.jsonl")
        gleanery(*QUESTIONS["table"], "--save-patterns", "patterns.json", "--workers", "1")
        yield here


def contents(corpus):
    return [{file.name: file.read_bytes() for file in shard.folder.iterdir()} for shard in Store(corpus).shards()]


@pytest.mark.parametrize("kill", [False, True])
def test_add_stores_the_same_bytes(cluster, folder, kill):
    cluster.run("add", f"corpus-{kill}", "pages.jsonl", kill=kill)
    assert len(contents(folder / "corpus")) == 4
    assert contents(folder / f"corpus-{kill}") == contents(folder / "corpus")


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_question_has_the_same_answer(cluster, folder, question):
    gleanery(*QUESTIONS[question], "--workers", "1", "-o", f"{question}.jsonl")
    local = (folder / f"{question}.jsonl").read_bytes()
    assert len(local.splitlines()) >= 15
    for kill in (False, True):
        cluster.run(*QUESTIONS[question], "-o", f"{question}-{kill}.jsonl", kill=kill)
        assert (folder / f"{question}-{kill}.jsonl").read_bytes() == local


def test_a_scheduler_without_workers_is_named(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("gleanery.parallel.cluster.WORKER_WAIT_SECONDS", 0)
    empty = Cluster(tmp_path)
    try:
        with Executor(cluster=empty.ready(0)) as executor, pytest.raises(GleaneryError, match="has had no workers"):
            list(executor.map(abs, [1, 2]))
    finally:
        empty.stop()
    assert "Waiting for the Dask scheduler" in caplog.text


def test_a_lost_scheduler_is_a_message(tmp_path, folder):
    doomed = Cluster(tmp_path)
    try:
        command = [sys.executable, "-m", "gleanery", *QUESTIONS["names"], "--cluster", doomed.ready(0)]
        quick = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "5s"}
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=quick) as process:
            assert "Waiting" in process.stderr.readline()
            doomed.scheduler.kill()
            said = process.stderr.read()
    finally:
        doomed.stop()
    assert process.returncode == 1
    assert "gleanery: lost the Dask scheduler" in said and "Traceback" not in said


def test_workers_that_cannot_see_the_pages(cluster, folder, monkeypatch, caplog):
    with Executor(cluster=cluster.ready()) as executor:
        executor.check_shared(folder)
        with pytest.raises(GleaneryError, match="workers cannot see"):
            executor.check_shared(folder / "elsewhere")
    monkeypatch.setattr("gleanery.parallel.cluster.Cluster.sees", lambda self, folder: False)
    names = Corpus("pages.jsonl", cluster=cluster.ready()).names("bridges")
    assert [row.values for row in names] == [row.values for row in Corpus("corpus", workers=1).names("bridges")]
    assert "so this runs here" in caplog.text

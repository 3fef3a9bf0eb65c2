import os
import signal
import subprocess
import sys
import time

import pytest

from gleanery.parallel import Executor, WorkerDiedError


@pytest.mark.parametrize("workers", [None, 1, 2, 3])
def test_results_keep_the_order_of_their_tasks(workers):
    with Executor(workers) as executor:
        for count in (0, 1, 2, 30):
            assert list(executor.map(abs, range(0, -count, -1))) == list(range(count))


def test_this_process_is_one_of_the_workers_unless_tasks_are_isolated():
    def process(task):
        return os.getpid()

    with Executor(2) as executor:
        shared = set(executor.map(process, range(10)))
        assert len(shared) == 2 and os.getpid() in shared
        assert os.getpid() not in set(executor.map(process, range(10), isolated=True))


def test_a_dead_worker_is_an_error_and_the_next_map_works():
    parent = os.getpid()
    with Executor(2) as executor:
        with pytest.raises(WorkerDiedError):
            list(executor.map(lambda task: os.getpid() == parent or os._exit(1), range(4)))
        assert list(executor.map(abs, [-1, -2, -3])) == [1, 2, 3]


WAITING = """
import os, signal, sys, time, polars
from gleanery.parallel import Executor

def task(parent):
    if os.getpid() != parent:
        print("busy", flush=True)
        time.sleep(600)

signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs inherit it ignored.
try:
    with Executor(2) as executor:
        list(executor.map(task, [os.getpid()] * 2, isolated={}))
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C as a terminal does")
@pytest.mark.parametrize("isolated", [False, True])
def test_ctrl_c_ends_a_wait_and_leaves_no_process(isolated):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", WAITING.format(isolated)], start_new_session=True, **pipes) as process:
        try:
            assert process.stdout.readline().startswith(b"busy")
            os.killpg(process.pid, signal.SIGINT)
            # The pipes close only when every process that holds them has ended.
            assert process.communicate(timeout=30)[1] == b""
            assert process.returncode == 130
        finally:
            if process.poll() is None:
                process.kill()


# As on a loaded machine: loky's feeder thread is the last to end, and stalls while it deletes a semaphore.
SLOW_FEEDER = """
import importlib, threading, time
from loky.backend import queues
from gleanery.parallel import Executor

synchronize = importlib.import_module("loky.backend.synchronize")

def feed(*arguments, real=queues.Queue._feed):
    real(*arguments)
    time.sleep(0.1)

def unlink(name, real=synchronize.sem_unlink):
    real(name)
    if threading.current_thread().name == "QueueFeederThread":
        time.sleep(600)

queues.Queue._feed, synchronize.sem_unlink = staticmethod(feed), unlink
with Executor(2) as executor:
    list(executor.map(abs, [1, 2], isolated=True))
time.sleep(0.3)
"""


@pytest.mark.skipif(os.name != "posix", reason="only POSIX semaphores have names to delete")
def test_closing_leaves_no_thread_to_delete_a_semaphore_as_the_program_ends():
    assert subprocess.run([sys.executable, "-c", SLOW_FEEDER], capture_output=True, text=True).stderr == ""


def test_no_task_waits_behind_one_that_is_stuck(tmp_path):
    def task(n):
        (tmp_path / str(n)).touch()
        deadline = time.monotonic() + 60
        while n == 0 and not (tmp_path / "1").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        return (tmp_path / "1").exists()

    with Executor(2) as executor:
        assert all(executor.map(task, range(6)))


def test_workers_end_when_their_parent_is_killed():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", WAITING.format(True)], **pipes) as process:
        assert process.stdout.readline().startswith(b"busy")
        process.kill()
        # This returns only when the workers have let go of the pipes too.
        process.communicate(timeout=60)

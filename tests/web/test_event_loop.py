import asyncio
import subprocess
import sys
import threading

import pytest

from gleanery import GleaneryError
from gleanery.sources.web.session import connect
from gleanery.sources.web.settings import Fetching

# Python handles a signal on entering a function, so a trace function can put Ctrl-C at each such place in turn.
INTERRUPTED_EVERYWHERE = """
import asyncio, faulthandler, itertools, sys
from gleanery.sources.web.event_loop import EventLoop

async def endless(emit):
    emit(1)
    await asyncio.sleep(3600)

async def nothing():
    pass

faulthandler.dump_traceback_later(100, exit=True)
for place in itertools.count():
    calls = itertools.count()

    def interrupt(frame, event, argument):
        if next(calls) == place:
            raise KeyboardInterrupt

    loop = EventLoop()
    try:
        sys.settrace(interrupt)
        loop.start(nothing)
        loop.call(nothing)
        items = loop.stream(endless)
        next(items)
        break
    except KeyboardInterrupt:
        pass
    except RuntimeError as error:  # Thread.start itself fails so when it is interrupted in its wait.
        assert isinstance(error.__context__, KeyboardInterrupt)
    finally:
        sys.settrace(None)
        loop.close()
print(place)
"""


def test_ctrl_c_at_any_step_of_starting_or_calling_never_hangs():
    done = subprocess.run([sys.executable, "-c", INTERRUPTED_EVERYWHERE], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 10


def test_closing_cancels_what_runs_and_lets_it_clean_up():
    steps = []

    async def endless(emit):
        try:
            emit("started")
            await asyncio.sleep(3600)
        finally:
            await asyncio.sleep(0.01)
            steps.append("cleaned up")

    with connect(Fetching()) as session:
        steps.append(next(session.loop.stream(endless)))
    assert steps == ["started", "cleaned up"]
    assert "gleanery-web" not in [thread.name for thread in threading.enumerate()]


def test_a_loop_that_cannot_start_is_an_error_and_not_a_wait(monkeypatch):
    monkeypatch.setattr(asyncio, "run", lambda main: main.close())
    with pytest.raises(GleaneryError, match="has failed"), connect(Fetching()):
        pass


def test_an_error_reaches_the_caller():
    async def fail():
        raise OSError("full")

    with connect(Fetching()) as session, pytest.raises(OSError, match="full"):
        session.loop.call(fail)

"""Ctrl-C. Every command survives a kill, so one that is slow to clear up is simply ended."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import click

GRACE_SECONDS = 1.5
EXIT_CODE = 128 + signal.SIGINT


@contextmanager
def interruptible() -> Iterator[None]:
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not on_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield  # a background job ignores Ctrl-C
        return
    # It outlives this block, because Python waits for running threads on its way out.
    deadline = threading.Timer(GRACE_SECONDS, _end_now)
    deadline.daemon = True

    def interrupt(*_: object) -> None:
        if not deadline.is_alive():  # a second Ctrl-C would only break off the clearing up
            deadline.start()
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except BaseException:  # libraries turn an interrupt into errors of their own
        if not deadline.is_alive():
            raise
        _say_so()
        sys.exit(EXIT_CODE)
    finally:
        if not deadline.is_alive():
            signal.signal(signal.SIGINT, signal.default_int_handler)


@cache
def _say_so() -> None:
    click.echo("\nInterrupted.", err=True)


def _end_now() -> None:
    from multiprocessing import active_children

    _say_so()
    for worker in active_children():
        worker.kill()
    os._exit(EXIT_CODE)

"""Ctrl-C and SIGTERM: acted on at once, except where work has to be saved first.

SIGHUP says that the terminal has closed. It ends only work whose result would be printed there.
"""

import contextlib
import os
import signal
import threading
from collections.abc import Iterator
from types import FrameType

_STOPPING = (signal.SIGINT, signal.SIGTERM)
_HANGUP = getattr(signal, "SIGHUP", None)


class Interrupted(BaseException):
    def __init__(self, number: int) -> None:
        super().__init__(signal.Signals(number).name)
        self.status = 128 + number


class _Signals:
    deferring = outliving = hangups = 0
    pending: int | None = None


def _handle(number: int, frame: FrameType | None) -> None:
    if not _Signals.deferring:
        raise Interrupted(number)
    if _Signals.pending is not None:  # a second signal does not wait; all files survive a crash
        os._exit(128 + number)
    _Signals.pending = number


def _hang_up(number: int, frame: FrameType | None) -> None:
    """Both the shell and the system may send it, so a second one is no hurry."""
    _Signals.hangups += 1
    if not _Signals.outliving and _Signals.hangups == 1:
        _handle(number, frame)


def hangups() -> int:
    return _Signals.hangups


@contextlib.contextmanager
def outliving_terminal(is_wanted: bool = True) -> Iterator[None]:
    """For work that writes its results to files."""
    _Signals.outliving += is_wanted
    try:
        yield
    finally:
        _Signals.outliving -= is_wanted


def install() -> None:
    if threading.current_thread() is threading.main_thread():
        for number in _STOPPING:
            signal.signal(number, _handle)
        if _HANGUP and signal.getsignal(_HANGUP) != signal.SIG_IGN:  # as under `nohup`
            signal.signal(_HANGUP, _hang_up)


def check() -> None:
    """Raise Interrupted if a deferred signal is waiting."""
    number, _Signals.pending = _Signals.pending, None
    if number is not None:
        raise Interrupted(number)


@contextlib.contextmanager
def deferred() -> Iterator[None]:
    """Within this, a signal waits for `check` or for the end. Ray's calls must not be cut short."""
    _Signals.deferring += 1
    try:
        yield
    finally:
        _Signals.deferring -= 1
        if not _Signals.deferring:
            check()  # it outranks an error, which the signal may have caused


@contextlib.contextmanager
def kept() -> Iterator[None]:
    """For `ray.init`, which replaces the SIGTERM handler. The processes that it starts ignore
    SIGHUP, which reaches them with the driver."""
    before = {number: signal.getsignal(number) for number in _STOPPING}
    if _HANGUP and signal.getsignal(_HANGUP) is _hang_up:
        before[_HANGUP] = signal.signal(_HANGUP, signal.SIG_IGN)
    try:
        yield
    except SystemExit as error:  # from Ray's handler
        raise Interrupted(signal.SIGTERM) from error
    finally:
        if threading.current_thread() is threading.main_thread():
            for number, handler in before.items():
                signal.signal(number, handler)

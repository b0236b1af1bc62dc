"""What reaches the terminal. Names and paths are printed as text, never as markup or codes."""

import contextlib
import io
import json
import logging
import os
import re
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, ClassVar

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

LOGGERS = [logging.getLogger(package) for package in ("sim", "analysis", "cluster")]
_IS_MUTED = ContextVar("is_muted", default=False)
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class _Commentary(Console):
    def on_broken_pipe(self) -> None:
        self.quiet = True  # rich would end the process


errors = _Commentary(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


class _Forgiving(io.FileIO):
    def write(self, data: Any) -> int:
        with contextlib.suppress(OSError):
            super().write(data)
        return len(data)


def forgive_lost_errors() -> None:
    """From now on, what standard error cannot take is dropped, whoever writes it: its terminal or
    its pipe may close, or its disk fill, while the work goes on."""
    raw = _Forgiving(sys.stderr.fileno(), "w", False) if sys.stderr else _Forgiving(os.devnull, "w")
    encoding = getattr(sys.stderr, "encoding", None)
    sys.stderr = io.TextIOWrapper(raw, encoding, "backslashreplace", write_through=True)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


@contextlib.contextmanager
def muted() -> Iterator[None]:
    """Within this, the terminal shows nothing that this thread logs."""
    token = _IS_MUTED.set(True)
    try:
        yield
    finally:
        _IS_MUTED.reset(token)


class _Lines(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._warned: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if _IS_MUTED.get():
            return
        line = printable(record.getMessage())
        if record.levelno < logging.WARNING:
            errors.print(line)
        elif line not in self._warned or getattr(record, "repeats", False):
            self._warned.add(line)  # a sweep reads one file for many cells
            errors.print(f"{record.levelname.lower()}: {line}")


def is_reporting() -> bool:
    return any(isinstance(handler, _Lines) for handler in LOGGERS[0].handlers)


class _Reporters:
    """Calls in several threads share one handler, until the last of them ends."""

    lock, count = threading.Lock(), 0
    before: ClassVar[list[tuple[list[logging.Handler], bool, int]]] = []


@contextlib.contextmanager
def reporting() -> Iterator[None]:
    """Within this, progress and warnings go to standard error."""
    with _Reporters.lock:
        _Reporters.count += 1
        if _Reporters.count == 1:
            _Reporters.before = [(one.handlers, one.propagate, one.level) for one in LOGGERS]
            _set_loggers([([_Lines()], False, logging.INFO)] * len(LOGGERS))
    try:
        yield
    finally:
        with _Reporters.lock:
            _Reporters.count -= 1
            if not _Reporters.count:
                _set_loggers(_Reporters.before)


def _set_loggers(settings: list[tuple[list[logging.Handler], bool, int]]) -> None:
    for logger, (handlers, propagate, level) in zip(LOGGERS, settings, strict=True):
        logger.handlers, logger.propagate = list(handlers), propagate
        logger.setLevel(level)


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=1, allow_nan=False))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> None:
    """The first `left` columns are text; the others are numbers."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(
            Text(printable(heading)), justify="left" if index < left else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)

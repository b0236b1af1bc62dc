"""A run's settings, as people type them."""

import pytest

from analysis.options.kinds import DURATION
from tests.support.helpers import refusal


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--min-value 3 --max-value 2", "no value lies between"),
        ("--pin Q=10 --max-value 8", "Q=10 lies outside"),
        ("--pin Q=10 --pin q=9", "both 10 and 9"),
        ("--min-value 2", "total of 187 is out of reach"),
        ("--integer --pin Q=9.5", "no whole number for Q"),
        ("--pin Ä=1", "not a tile"),
        ("--pin Q", "form Q=10"),
        ("--pin Q=nan", "not a number"),
        ("--pin Q=900", "outside"),
        ("--tolerance 0", "tolerance"),
        ("--tolerance nan", "tolerance"),
        ("--method guess", "is not newton or proportional"),
        ("--max-time soon", "length of time"),
        ("--workers -1", "workers: -1 is less than 0"),
        ("--address http://head:8265", "HOST:PORT"),
        ("--lexicon missing.txt", "missing.txt: no such file"),
        ("--values missing.csv", "missing.csv: no such file"),
        ("--bingo-bonus inf", "bingo-bonus"),
    ],
)
def test_launch_refuses_at_once(options, cause, tmp_path):
    assert cause in refusal("launch", *options.split(), "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_durations():
    assert [DURATION.parse(t) for t in ("8h", "1h30m", "45", "1,5 min", 2)] == [
        28800,
        5400,
        45,
        90,
        2,
    ]

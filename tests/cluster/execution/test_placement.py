"""Which work waits for Ray."""

import pytest

from cluster.execution import placement
from cluster.execution.placement import Placement
from tests.support.helpers import SMALL_GAME, python

HERE = """
import sys
from cluster import api

game = dict(tiles=sys.argv[1], board=sys.argv[2], games=600)
for call in (api.evaluate, lambda **options: api.match(players="club,static", **options)):
    assert call(**game, workers=2).to_dict() == call(**game, workers=0).to_dict()
print("ray" in sys.modules)
"""


@pytest.mark.slow
def test_brief_work_gives_the_same_on_threads_and_imports_no_ray():
    assert python(HERE, *SMALL_GAME.values())[0] == "False\n"


@pytest.mark.parametrize(
    ("cpus", "given", "games", "is_brief"),
    [
        (2, Placement(), 150_000, True),
        (2, Placement(), 1_000_000, False),
        (2, Placement(workers=1), 300_000, False),
        (2, Placement(address="auto"), 1, False),
        (2, Placement(is_brief=True), float("inf"), True),
        (64, Placement(), 80_000, True),
        (64, Placement(), 300_000, False),  # eight threads would take longer than Ray and 64 cores
        (64, Placement(workers=8), 300_000, True),
    ],
)
def test_only_work_that_ray_would_delay_is_brief(monkeypatch, cpus, given, games, is_brief):
    monkeypatch.setattr(placement, "usable_cpus", lambda: cpus)
    monkeypatch.setattr(placement, "is_ray_at_hand", lambda: False)
    assert given.for_work(games).is_brief == is_brief

"""Measures the bias of bids "by rack", on self-play's own records (see records.md).

simctl evaluate --games 20000 --sample 20000 --save-games saved
python docs/hide_racks.py saved
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from analysis.measure.bids import Measurement
from analysis.records.bids import PeoplesGames
from sim.formats.gcg import TURNS, parse_gcg
from sim.formats.text import read_text
from sim.rules.ruleset import Rules

BLOCKS = 20
RULES = Rules()


def hidden(record, player):
    """As her opponent would write it down: the tiles played, and exchanges by count."""
    events = [
        replace(event, rack=(), tiles=())
        if event.player == player and event.kind in TURNS
        else event
        for event in record.events
    ]
    return replace(record, events=events)


def bids(*views):
    """Of the draws in all these lists of records. A game counts once in each."""
    tallies = []
    for records in views:
        games = PeoplesGames(RULES, RULES.tiles.face_values)
        for record in records:
            games.add(record)
        tallies.append(games.by_rack)
    return Measurement(sum(tallies[1:], tallies[0]), RULES.tiles).bids("spread").mean


paths, whole, by_rack = sorted(Path(sys.argv[1]).glob("*.gcg")), [], []
for block in range(BLOCKS):
    records = [parse_gcg(read_text(path), path, RULES.tiles) for path in paths[block::BLOCKS]]
    whole.append(bids(records))
    by_rack.append(bids(*([hidden(record, player) for record in records] for player in range(2))))
bias = np.subtract(by_rack, whole)
errors = bias.std(axis=0, ddof=1) / np.sqrt(BLOCKS)
for name, bid, mean, error in zip(
    RULES.tiles.names, np.mean(whole, 0), bias.mean(0), errors, strict=True
):
    print(f"{name}  bid {bid:+.2f}  bias {mean:+.2f} ± {error:.2f}")

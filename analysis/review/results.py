"""What `review` prints, and its totals for each player. docs/records.md explains the keys."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from analysis.options.stamp import Stamp
from analysis.records.replay import Flaws, SkippedFile
from analysis.review.verdicts import EQUITY, GRADES, SIMULATION


class ListedCandidate(TypedDict):
    text: str
    is_played: bool
    win_chance: float | None
    win_chance_se: float | None
    is_proven: bool
    spread: float | None
    equity: float | None


class ReviewedTurn(TypedDict):
    turn: int
    player: str
    seat: int
    rack: str
    is_rack_known: bool
    played: str
    score: float
    total: float
    is_withdrawn: bool
    is_phony: bool
    phonies: list[str]
    cgp: str
    best: str | None
    loss: float | None
    method: str | None
    loss_bounds: list[float | None] | None
    better: str | None
    win_chance: float | None
    is_proven: bool
    candidates: list[ListedCandidate]
    win_loss: float | None
    grade: str | None
    best_outcome: str | None
    outcome: str | None
    final_spread: float | None
    note: str | None
    luck: float | None


class ReviewedDraw(TypedDict):
    turn: int
    player: str
    seat: int
    drawn: str | None
    luck: float | None
    is_bag_known: bool


class TurningPoint(TypedDict):
    """The chance of that turn's mover, before and after her `move`, or her `rack` was seen."""

    turn: int
    cause: str
    before: float
    after: float


class Totals(TypedDict):
    name: str
    loss: float | None
    turns: int
    turns_known: int
    luck: float | None
    draws: int
    draws_known: int
    draws_rough: int
    win_loss: float | None
    mistakes: dict[str, int] | None  # by grade


class GameTotals(Totals):
    score: float


class PlayerTotals(Totals):
    games: int
    loss_per_turn: float | None
    loss_per_turn_se: float | None
    luck_per_draw: float | None
    luck_per_draw_se: float | None
    mistakes_per_game: float | None
    win_loss_per_game: float | None
    luck_per_game: float | None


class ReviewedGame(Flaws):
    lexicon: str
    turns: list[ReviewedTurn]
    draws: list[ReviewedDraw]
    players: list[GameTotals]
    turning_points: list[TurningPoint]


class Reviewed(Stamp):
    player: str
    lexicon: str
    games: list[ReviewedGame]
    players: list[PlayerTotals]
    skipped_files: list[SkippedFile]
    report: str | None


def has_chances(turns: list[ReviewedTurn]) -> bool:
    """Whether their judge simulated. Any judge knows the chances once the bag is empty."""
    return any(t["win_chance"] is not None and t["method"] in (EQUITY, SIMULATION) for t in turns)


def totals(name: str, turns: list[ReviewedTurn], draws: list[ReviewedDraw]) -> Totals:
    """Over those of a player's turns and draws that the records show."""
    losses = [turn["loss"] for turn in turns if turn["loss"] is not None]
    lucks = [draw["luck"] for draw in draws if draw["luck"] is not None]
    grades, is_graded = Counter(turn["grade"] for turn in turns), has_chances(turns)
    return {
        "name": name,
        "loss": round(sum(losses), 3) if losses else None,
        "turns": len(turns),
        "turns_known": len(losses),
        "luck": round(sum(lucks), 3) if lucks else None,
        "draws": len(draws),
        "draws_known": len(lucks),
        "draws_rough": sum(d["luck"] is not None and not d["is_bag_known"] for d in draws),
        "win_loss": round(sum(turn["win_loss"] or 0 for turn in turns), 3) if is_graded else None,
        "mistakes": {g: grades[g] for g, most in GRADES.items() if most} if is_graded else None,
    }


def players_totals(games: Sequence[ReviewedGame]) -> list[PlayerTotals]:
    """By name, whoever played most games first."""
    by_name: dict[str, list[tuple[ReviewedGame, int]]] = {}
    for game in games:
        for seat, player in enumerate(game["players"]):
            by_name.setdefault(player["name"], []).append((game, seat))
    rows: list[PlayerTotals] = []
    for name, seats in sorted(by_name.items(), key=lambda item: -len(item[1])):
        turns = [turn for game, seat in seats for turn in game["turns"] if turn["seat"] == seat]
        draws = [draw for game, seat in seats for draw in game["draws"] if draw["seat"] == seat]
        own = [game["players"][seat] for game, seat in seats]
        loss = _rate([(one["loss"], one["turns_known"]) for one in own])
        luck = _rate([(one["luck"], one["draws_known"]) for one in own])
        whole = totals(name, turns, draws)
        graded, played = sum(turn["grade"] is not None for turn in turns), len(seats)
        mistakes = None if whole["mistakes"] is None else sum(whole["mistakes"].values())
        rows.append(
            PlayerTotals(
                **whole,
                mistakes_per_game=_per_game(mistakes, graded, len(turns), played),
                win_loss_per_game=_per_game(whole["win_loss"], graded, len(turns), played),
                luck_per_game=_per_game(whole["luck"], whole["draws_known"], len(draws), played),
                games=played,
                loss_per_turn=loss[0],
                loss_per_turn_se=loss[1],
                luck_per_draw=luck[0],
                luck_per_draw_se=luck[1],
            )
        )
    return rows


def _per_game(total: float | None, known: int, count: int, games: int) -> float | None:
    """Turns or draws that the records do not show are taken to be like the `known` ones. Under half
    are no guide: a hidden rack comes to light only at the end, where mistakes cost most."""
    if total is None or 2 * known < max(count, 1):
        return None
    return total / known * count / games


def _rate(games: list[tuple[float | None, int]]) -> tuple[float | None, float | None]:
    """A ratio estimator: from each game's amount and count, the mean for one and its error."""
    if not (size := len(known := np.array([game for game in games if game[1]]))):
        return None, None
    total, count = known.sum(axis=0).tolist()
    misses = known @ [1, -total / count]
    error = math.sqrt(misses @ misses * size / (size - 1)) / count if size > 1 else None
    return total / count, error

"""Records as the document that `review` prints."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from analysis.measure.figures import Document
from analysis.records.replay import mismatch_rows
from analysis.review.judge import Judge
from analysis.review.luck import luck_of
from analysis.review.verdicts import JudgedTurn, Verdict
from sim.constants import LENGTH, LETTER_BITS
from sim.errors import IllegalError
from sim.formats.cgp import format_cgp
from sim.formats.cgp_options import game_options
from sim.formats.gcg import GameRecord
from sim.game import Game
from sim.leaves.samples import Forecasts
from sim.records.draws import draws_of, writes_racks
from sim.records.replay import Replay, own_values, replay
from sim.records.turns import Turn
from sim.rules.position import Move, move_text, word_through
from sim.rules.ruleset import Floats, Rules, points

_COUNTS = "turns", "turns_known", "draws", "draws_known", "draws_rough"
_VERDICT_KEYS = (
    *("best", "loss", "method", "loss_bounds", "better", "win_loss", "grade"),
    *("best_outcome", "outcome", "final_spread"),
)
_OUTCOMES = {1: "win", 0.5: "tie", 0: "loss", None: None}


@dataclass(frozen=True, eq=False)
class Review:
    """One game. Its boards are drawn from `turns` and `best`, which go by turn."""

    document: Document
    rules: Rules
    turns: Sequence[Turn]
    best: Sequence[Move | None]


class Reviewer:
    """`seconds` measure the work for each game's endgame. With `hidden_racks`, a draw has a luck
    even where the bag is not known, or where it is known only because of what was drawn."""

    def __init__(
        self, game: Game, judge: Judge, forecasts: Forecasts, seconds: float, hidden_racks: bool
    ) -> None:
        self.hidden_racks = hidden_racks
        self.game, self.judge, self.forecasts, self.seconds = game, judge, forecasts, seconds
        self.tiles = game.rules.tiles
        listed = np.ascontiguousarray(game.lexicon.words)
        letters = np.arange(listed.shape[1]) < listed[:, LENGTH, None]
        self._words = set(((listed + 1) * letters).view(f"S{listed.shape[1]}").ravel().tolist())

    def review(self, record: GameRecord) -> Review:
        played = replay(record, self.game.rules, self.game.values)
        names = [record.name_of(player) for player in range(2)]
        verdicts, draws = self._verdicts(played), self._draws(played, names)
        turns = [
            self._turn(played, number, names)
            | self._verdict(turn, verdict)
            | {"note": _note(record, played, number)}
            for number, (turn, verdict) in enumerate(zip(played.turns, verdicts, strict=True))
        ]
        for seat in range(2):
            own = [row for row in turns if row["seat"] == seat]
            for row in own:
                numbers = (0, row["turn"]) if row is own[0] else (row["turn"],)
                lucks = [d["luck"] for d in draws if d["seat"] == seat and d["turn"] in numbers]
                row["luck"] = None if None in lucks else round(sum(lucks), 3)
        is_own = self.game.values == own_values(record, self.game.rules)
        document = {
            "file": str(record.path),
            "lexicon": self.game.lexicon.name,
            "turns": turns,
            "draws": draws,
            "players": [
                {"name": name, "score": points(played.scores[seat])} | _totals(turns, draws, seat)
                for seat, name in enumerate(names)
            ],
            "mismatches": mismatch_rows(played.mismatches if is_own else ()),
            "impossible": list(map(asdict, played.faults)),
            "doubts": list(map(asdict, played.doubts)),
        }
        best = [(verdict.best or verdict.better) if verdict else None for verdict in verdicts]
        return Review(document, self.game.rules, played.turns, best)

    def _verdicts(self, played: Replay) -> list[Verdict | None]:
        verdicts: list[Verdict | None] = [None] * len(played.turns)
        endgame = {}
        for number in range(len(played.turns)):
            if not (turn := self._judged(played, number)):
                continue
            if played.racks.bags[number]:
                verdicts[number] = self.judge.verdict(turn)
            else:
                endgame[number] = turn
        if endgame:
            solved = self.judge.endgames.verdicts(list(endgame.values()), self.seconds)
            for number, verdict in zip(endgame, solved, strict=True):
                verdicts[number] = verdict
        return verdicts

    def _judged(self, played: Replay, number: int) -> JudgedTurn | None:
        """The turn as its mover saw it, if the record shows enough."""
        turn, position = played.turns[number], played.positions[number]
        hands = played.racks.hands[number]
        if not hands[turn.event.player].is_whole or not all(hand.size for hand in hands):
            return None
        # Some clubs play on after six scoreless turns.
        scoreless = min(position.scoreless_turns, position.scoreless_limit - 1)
        position = replace(position, racks=(position.racks[0], ()), scoreless_turns=scoreless)
        try:
            position.check(self.game.rules)
        except IllegalError:
            return None
        is_named = played.racks.refills[number].spent is not None
        return JudgedTurn(position, turn.standing_move if is_named else None, _score(turn))

    def _turn(self, played: Replay, number: int, names: list[str]) -> Document:
        turn, position = played.turns[number], played.positions[number]
        seat, move = turn.event.player, turn.move
        is_counted = turn.event.kind == "exchange" and not move.returned
        text = (
            f"exchange {turn.event.count}"
            if is_counted
            else move_text(move, turn.board, self.tiles)
        )
        following, phonies = played.positions[number + 1].scores, self._phonies(turn)
        return {
            "turn": number + 1,
            "player": names[seat],
            "seat": seat,
            "rack": self.tiles.spell(position.racks[0]),
            "is_rack_known": played.racks.hands[number][seat].is_whole,
            "played": text,
            "score": points(_score(turn)),
            "total": points(following[played.movers[number + 1] != seat]),
            "is_withdrawn": turn.is_withdrawn,
            "is_phony": bool(phonies),
            "phonies": phonies,
            "cgp": format_cgp(replace(position, racks=(position.racks[0], ())), self.game.rules)
            + game_options(self.game.rules, self.game.lexicon.name),
        }

    def _verdict(self, turn: Turn, verdict: Verdict | None) -> Document:
        if verdict is None:
            return dict.fromkeys(_VERDICT_KEYS)
        best, better = (
            move and move_text(move, turn.board, self.tiles)
            for move in (verdict.best, verdict.better)
        )
        bounds = verdict.loss_bounds and list(verdict.loss_bounds)
        outcomes = (_OUTCOMES[chance] for chance in verdict.chances)
        figures = verdict.loss, verdict.method, bounds, better, verdict.win_loss, verdict.grade
        return dict(zip(_VERDICT_KEYS, (best, *figures, *outcomes, verdict.spread), strict=True))

    def _phonies(self, turn: Turn) -> list[str]:
        """The words that the play forms and the lexicon lacks."""
        board = {**turn.board, **dict(turn.move.placed)}
        runs = (
            word_through(board, square, down)
            for square, _ in turn.move.placed
            for down in (False, True)
        )
        words = (bytes((board[square] & LETTER_BITS) + 1 for square in run) for run in runs)
        lacking = (word for word in dict.fromkeys(words) if word not in self._words)
        return ["".join(self.tiles.names[code - 1] for code in w) for w in lacking if len(w) > 1]

    def _draws(self, played: Replay, names: list[str]) -> list[Document]:
        rows, is_written = [], [writes_racks(played, player) for player in range(2)]
        for draw in draws_of(played.racks, played.movers[0], self.tiles):
            is_fair = draw.is_exact and is_written[draw.player]
            is_wanted = is_fair or self.hidden_racks
            luck = luck_of(draw, self.forecasts, self.tiles.kinds) if is_wanted else None
            rows.append(
                {
                    "turn": draw.turn,
                    "player": names[draw.player],
                    "seat": draw.player,
                    "drawn": None
                    if draw.tiles is None
                    else self.tiles.spell(draw.tiles.elements()),
                    "luck": None if luck is None else round(luck, 3),
                    "is_bag_known": draw.is_exact,
                }
            )
        return rows


def _score(turn: Turn) -> int:
    return 0 if turn.is_withdrawn else turn.score


def _note(record: GameRecord, played: Replay, number: int) -> str | None:
    """Those of the turn's own line, and of any challenge or ending after it."""
    start, *later = (turn.event.line for turn in played.turns[number : number + 2])
    stop = later[0] if later else math.inf
    notes = (note for line, note in record.notes.items() if start <= line < stop)
    return "\n".join(line for note in notes for line in note) or None


def _totals(turns: list[Document], draws: list[Document], seat: int) -> Document:
    """Over the turns and the draws that the record shows."""
    totals: Document = {}
    for key, name, rows in (("loss", "turns", turns), ("luck", "draws", draws)):
        amounts = [row[key] for row in rows if row["seat"] == seat]
        known = [amount for amount in amounts if amount is not None]
        totals[key] = round(sum(known), 3) if known else None
        totals[name], totals[f"{name}_known"] = len(amounts), len(known)
    rough = (d for d in draws if d["luck"] is not None and not d["is_bag_known"])
    totals["draws_rough"] = sum(draw["seat"] == seat for draw in rough)
    return totals


def players_totals(games: Sequence[Document]) -> list[Document]:
    """By name, whoever played most games first."""
    by_name: dict[str, list[Document]] = {}
    for player in (player for game in games for player in game["players"]):
        by_name.setdefault(player["name"], []).append(player)
    rows = []
    for name, results in sorted(by_name.items(), key=lambda item: -len(item[1])):
        row: Document = {"name": name, "games": len(results)}
        row |= {count: sum(result[count] for result in results) for count in _COUNTS}
        for key, unit in (("loss", "turn"), ("luck", "draw")):
            known = np.array([(r[key], r[f"{unit}s_known"]) for r in results if r[key] is not None])
            row[key], row[f"{key}_per_{unit}"], row[f"{key}_per_{unit}_se"] = _rate(known)
        rows.append(row)
    return rows


def _rate(games: Floats) -> tuple[float | None, float | None, float | None]:
    """From each game's amount and count: the total, its mean for one, and that mean's error."""
    if not len(games):
        return None, None, None
    total, count = games.sum(axis=0).tolist()
    misses = games @ [1, -total / count]
    se = (
        math.sqrt(misses @ misses * len(games) / (len(games) - 1)) / count
        if len(games) > 1
        else None
    )
    return round(total, 3), total / count, se

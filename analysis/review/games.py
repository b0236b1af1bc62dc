"""Records as the result that `review` prints."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from analysis.records.replay import flaws_of
from analysis.review.luck import luck_of
from analysis.review.results import (
    ListedCandidate,
    ReviewedDraw,
    ReviewedGame,
    ReviewedTurn,
    totals,
)
from analysis.review.turning_points import turning_points
from analysis.review.verdicts import BOUNDS, EXACT, Candidate, JudgedTurn, Verdict
from sim.constants import RACK_SIZE
from sim.errors import IllegalError
from sim.formats.cgp import format_cgp, game_options
from sim.formats.gcg import GameRecord
from sim.game import Game
from sim.leaves.samples import Forecasts
from sim.lexicon.phonies import phonies
from sim.records.draws import draws_of, writes_racks
from sim.records.replay import Replay, own_values, replay
from sim.records.turns import Turn
from sim.rules.position import Board, Move, move_text
from sim.rules.ruleset import Rules, points

_OUTCOMES = {1: "win", 0.5: "tie", 0: "loss", None: None}


@dataclass(frozen=True, eq=False)
class Review:
    """One game. Its boards are drawn from `turns` and `best`, which go by turn."""

    result: ReviewedGame
    rules: Rules
    turns: Sequence[Turn]
    best: Sequence[Move | None]


class Reviewer:
    """With `hidden_racks`, a draw has a luck even where the bag is not known, or where it is known
    only because of what was drawn."""

    def __init__(self, game: Game, forecasts: Forecasts, hidden_racks: bool) -> None:
        self.game, self.forecasts, self.hidden_racks = game, forecasts, hidden_racks
        self.tiles = game.rules.tiles

    def turns(self, record: GameRecord) -> list[JudgedTurn | None]:
        """Each as its mover saw it, if the record shows enough."""
        played = replay(record, self.game.rules, self.game.values)
        return [self._judged(played, number) for number in range(len(played.turns))]

    def review(self, record: GameRecord, verdicts: Sequence[Verdict]) -> Review:
        """The `verdicts` are on its `turns`."""
        played = replay(record, self.game.rules, self.game.values)
        names = [record.name_of(player) for player in range(2)]
        draws = self._draws(played, names)
        turns = [self._turn(record, played, *judged, draws) for judged in enumerate(verdicts)]
        is_own = self.game.values == own_values(record, self.game.rules)
        result: ReviewedGame = {
            **flaws_of(record.path, played, with_scores=is_own),
            "lexicon": self.game.lexicon.name,
            "turns": turns,
            "draws": draws,
            "players": [],
            "turning_points": turning_points(turns, played.scores),
        }
        for seat, score in enumerate(played.scores):
            own = [t for t in turns if t["seat"] == seat], [d for d in draws if d["seat"] == seat]
            result["players"].append({**totals(names[seat], *own), "score": points(score)})
        best = [verdict.best or verdict.better for verdict in verdicts]
        return Review(result, self.game.rules, played.turns, best)

    def _judged(self, played: Replay, number: int) -> JudgedTurn | None:
        turn, position = played.turns[number], played.positions[number]
        if not played.racks.hands[number][turn.event.player].is_whole or played.racks.is_over(
            number
        ):
            return None
        # Some clubs play on after the turns that should end a game.
        rules = self.game.rules
        position = replace(
            position,
            racks=(position.racks[0], ()),
            scoreless_turns=min(
                position.scoreless_turns, rules.scoreless_limit(bool(position.board)) - 1
            ),
            passes=min(position.passes, rules.pass_limit - 1),
        )
        try:
            position.check(self.game.rules)
        except IllegalError:
            return None
        is_named = played.racks.refills[number].spent is not None
        earlier = (one for one in played.turns[number - 1 : number] if not one.is_withdrawn)
        kept = sum(RACK_SIZE - (len(one.move.placed) or one.event.count) for one in earlier)
        move = turn.standing_move if is_named else None
        return JudgedTurn(position, move, _score(turn), kept, not played.racks.bags[number])

    def _turn(
        self,
        record: GameRecord,
        played: Replay,
        number: int,
        verdict: Verdict,
        draws: list[ReviewedDraw],
    ) -> ReviewedTurn:
        turn, position, rules = played.turns[number], played.positions[number], self.game.rules
        seat = turn.event.player
        lacking = phonies(turn.move, turn.board, self.game.lexicon, self.tiles)
        text = move_text(turn.move, turn.board, self.tiles)
        if turn.event.kind == "exchange" and not turn.move.returned:
            text = f"exchange {turn.event.count}"
        is_first = all(earlier.event.player != seat for earlier in played.turns[:number])
        after = (0, number + 1) if is_first else (number + 1,)
        lucks = [draw["luck"] for draw in draws if draw["seat"] == seat and draw["turn"] in after]
        cgp = format_cgp(replace(position, racks=(position.racks[0], ())), rules)
        proven = verdict.chances if verdict.method in (EXACT, BOUNDS) else (None, None)
        return {
            "turn": number + 1,
            "player": record.name_of(seat),
            "seat": seat,
            "rack": self.tiles.spell(position.racks[0]),
            "is_rack_known": played.racks.hands[number][seat].is_whole,
            "played": text,
            "score": points(_score(turn)),
            "total": points(played.positions[number + 1].scores[played.movers[number + 1] != seat]),
            "is_withdrawn": turn.is_withdrawn,
            "is_phony": bool(lacking),
            "phonies": lacking,
            "cgp": cgp + game_options(rules, self.game.lexicon.name),
            "best": move_text(verdict.best, turn.board, self.tiles) if verdict.best else None,
            "loss": verdict.loss,
            "method": verdict.method,
            "loss_bounds": list(verdict.loss_bounds) if verdict.loss_bounds else None,
            "better": move_text(verdict.better, turn.board, self.tiles) if verdict.better else None,
            "win_chance": verdict.chances[0],
            "is_proven": verdict.is_proven,
            "candidates": [self._candidate(one, turn.board) for one in verdict.listed],
            "win_loss": verdict.win_loss,
            "grade": verdict.grade,
            "best_outcome": _OUTCOMES[proven[0]],
            "outcome": _OUTCOMES[proven[1]],
            "final_spread": verdict.spread,
            "note": _note(record, played, number),
            "luck": None if None in lucks else round(sum(filter(None, lucks)), 3),
        }

    def _candidate(self, candidate: Candidate, board: Board) -> ListedCandidate:
        return {
            "text": move_text(candidate.move, board, self.tiles),
            "is_played": candidate.is_played,
            "win_chance": candidate.chance,
            "win_chance_se": candidate.error,
            "is_proven": candidate.is_proven,
            "spread": candidate.spread,
            "equity": candidate.equity,
        }

    def _draws(self, played: Replay, names: list[str]) -> list[ReviewedDraw]:
        rows: list[ReviewedDraw] = []
        is_written = [writes_racks(played, player) for player in range(2)]
        for draw in draws_of(played.racks, played.movers[0], self.tiles):
            is_fair = draw.is_exact and is_written[draw.player]
            is_wanted = is_fair or self.hidden_racks
            luck = luck_of(draw, self.forecasts, self.tiles.kinds) if is_wanted else None
            drawn = None if draw.tiles is None else self.tiles.spell(draw.tiles.elements())
            rows.append(
                {
                    "turn": draw.turn,
                    "player": names[draw.player],
                    "seat": draw.player,
                    "drawn": drawn,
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

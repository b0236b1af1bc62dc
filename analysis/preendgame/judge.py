"""The judge of every move with one to seven tiles in the bag.

    play out every move -> play out the best in every deal -> rounds of looks and proofs

Each round goes to the moves that could still be the best, and to the deals that are most in doubt
(`analysis.preendgame.analyst`). Then the leader is proven, and then the rest of the list. Any
work that is left makes their spreads exact. Rounds and budgets count work, so the result is the
same on any machine and with any number of threads.
"""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from analysis.preendgame import draws
from analysis.preendgame.analyst import FEW, KEEN, Analyst, Finding, worth
from analysis.preendgame.draws import Draws
from analysis.preendgame.emptying import Emptying
from analysis.preendgame.leaving import Leaving
from analysis.preendgame.prospect import LEAST_LOOKS, Estimate, Prospect
from sim.constants import POINT, RACK_SIZE
from sim.parallel import Each
from sim.rules.position import Move, Position, is_same
from sim.rules.ruleset import Floats, Rules
from sim.rules.tiles import Rack
from sim.search import codes
from sim.search.state import FOUND

# All are set by hand. Work is in microseconds of a typical core.
BUDGET = 5_000_000
# More, for the proof of the leader and for a move that was played, by the tiles in the bag.
_PROVING = {1: 30_000_000, 2: 4_000_000}
_PLAYED = {1: 30_000_000, 2: 12_000_000}
_CONTEST = 0.6  # of the budget, after which the leader's proof goes first
LISTED, _MOST_ALIKE = 10, 2
# For each sieve: the cycles of deals, the moves that pass, and how many of them may play the same
# tiles. The first has only one cycle where the moves are many.
_SIEVES, _MANY_MOVES = ((2, 240, 12), (6, 48, 4)), 2000
_SCORERS, _CHECKED = 6, 8  # the highest scores that are always looked at; the deals of a check
_TELLING_GAP = 8 * POINT
_LOST = 0.1  # with less chance, one odd draw may make any move the best, so all get a few looks
_PLAY_OUTS = 1500  # in one piece of work
_ROUND, _MOVES_A_ROUND = 16, 4  # the pieces of work in a round, and the most moves that share them
_PIECE_WORK = 1000  # of setting one up
_FIRST_PROOF, _GROWTH = 40_000, 5  # a proof's work, and the factor from one attempt to the next
_EXACT, _SPREAD_WORK = (
    4,
    100_000,
)  # the moves whose spreads are then solved, and the work for a deal
_MOST_PROVEN = 130  # deals. A move with more is proven only with a raised budget


def has_last_tiles(position: Position, rules: Rules) -> bool:
    return not rules.last_bag and 1 <= position.bag_size(rules.tiles) <= RACK_SIZE


@dataclass(frozen=True)
class Judgement:
    """For a proven move, `losing` and `tying` are the bags with which it does not win."""

    move: Move
    score: int
    estimate: Estimate
    losing: tuple[Rack, ...] = ()
    tying: tuple[Rack, ...] = ()


@dataclass(frozen=True)
class _Piece:
    """A look at one deal, or with some `work`, an attempt to prove who wins or by how much."""

    prospect: Prospect
    deal: int
    guess: float
    work: int = 0
    is_for_spread: bool = False


class Judge:
    """Of the moves in a position, or of `only` these. The other rack is not looked at. `analyst`
    gives the calling thread's. Nothing new is begun after the `deadline`, by `time.monotonic`."""

    def __init__(
        self,
        analyst: Callable[[], Analyst],
        position: Position,
        each: Each = map,
        only: Sequence[Move] | None = None,
        deadline: float = math.inf,
    ) -> None:
        self._analyst, self._each, self._deadline = analyst, each, deadline
        self.position = replace(position, racks=(position.racks[0], ()))
        self._rules, self.work, self.play_outs = analyst().rules, 0, 0
        self._gap: float | None = None  # see `Prospect.allow_for`
        self._unseen = self.position.unseen(self._rules.tiles)
        self._bag = len(self._unseen) - RACK_SIZE
        self._draws: dict[type[Prospect], Draws] = {
            Emptying: draws.every_bag(self._unseen, self._bag),
            Leaving: draws.every_order(self._unseen, self._bag),
        }
        found = analyst().moves(self.position)
        if only is not None:
            found = found[[any(is_same(move, one) for one in only) for move in self._moves(found)]]
        self._sieved = found if only else self._sieve(found)
        count = len(found) if only else LISTED if self._is_late else _SIEVES[-1][1]
        self._prospects = self._played_out(self._sieved[:count])
        self._scorers = [] if only else self._prospects[:_SCORERS]
        self._pool_evidence()

    def ranking(self) -> list[Judgement]:
        """The moves that passed the sieves, the best first. An estimate counts one error lower, so
        that no move leads on hope alone."""
        return ranked([self._judgement(*pair) for pair in self._estimates().items()])

    def best(self, count: int) -> list[Judgement]:
        """The first of the ranking, but few that play the same tiles."""
        order = self.ranking()
        used = [one.move.tiles_used(self._rules.tiles) for one in order]
        return [order[place] for place in sorted(_varied(used, _MOST_ALIKE)[:count])]

    def others(self, count: int | None) -> list[Judgement]:
        """So many of the next best, or all, by play-outs alone."""
        rest = self._played_out(self._sieved[len(self._prospects) :][:count])
        return ranked([self._judgement(*pair) for pair in self._estimates(rest).items()])

    def refine(self, budget: float = BUDGET) -> Iterator[None]:
        """Pauses after each round."""
        end = self.work + budget
        while pieces := self._next_pieces(budget, end - self.work):
            self._work_on(pieces)
            end += self._check_looks() if budget >= BUDGET else 0
            yield
        end = self.work + _PROVING.get(self._bag, 0) * min(budget / BUDGET, 1e6)
        while pieces := self._proofs([_leader(self._estimates())], end - self.work):
            self._work_on(pieces)
            yield

    def judgement_of(self, move: Move, score: int, budget: float = BUDGET) -> Judgement:
        """Of any move, a phony too, with work of its own. Take the `ranking` first, so that it owes
        nothing to this."""
        own = next((one for one in self._prospects if is_same(one.move, move)), None)
        if own is None:
            code = codes.encode(move, self._rules.tiles)
            [own] = self._played_out(np.array([(code, score, score)], dtype=FOUND))
        end = self.work + _PLAYED.get(self._bag, BUDGET / 2) * budget / BUDGET
        while pieces := self._looks([own], end - self.work) or self._proofs([own], end - self.work):
            self._work_on(pieces)
        return self._judgement(own, self._estimates([own])[own])

    @property
    def deals(self) -> int:
        """The most in which a move is played out."""
        return max(len(one.played) for one in self._prospects)

    @property
    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def _moves(self, found: NDArray[np.void]) -> list[Move]:
        board, tiles = self.position.board, self._rules.tiles
        return [codes.decode(code, board, tiles) for code in found["move"].tolist()]

    def _sieve(self, found: NDArray[np.void]) -> NDArray[np.void]:
        """All of them, the best first, but after a few of the highest scores. Play-outs are too
        kind to the other moves, since they miss the opponent's best answers to those."""
        count, scorers = len(found), self._mixed(found[:_MANY_MOVES], 1)[:_SCORERS]
        for cycles, passing, alike in _SIEVES:
            if self._bag == 1 or count > _MANY_MOVES or self._is_late:
                cycles = 1
            sample = draws.sampled(self._unseen, cycles)
            worths = worth(self._spreads(found[:count], sample), sample.chances)
            best = self._mixed(found[np.argsort(-worths, kind="stable")], alike)
            found, count = np.concatenate([best, found[count:]]), passing
        return np.concatenate([scorers, found[~np.isin(found["move"], scorers["move"])]])

    def _mixed(self, found: NDArray[np.void], most: int) -> NDArray[np.void]:
        used = [tuple(codes.tiles_of(code, self._rules.tiles)) for code in found["move"].tolist()]
        return found[_varied(used, most)]

    def _spreads(self, found: NDArray[np.void], sample: Draws) -> Floats:
        def play_out(part: NDArray[np.void]) -> tuple[Floats, int]:
            return self._analyst().play_out(self.position, part, sample.deals)

        self.play_outs += len(found) * len(sample.deals)
        size = max(_PLAY_OUTS // len(sample.deals), 1)
        parts = [found[start : start + size] for start in range(0, len(found), size)]
        return np.concatenate([spreads for spreads, _ in self._each(play_out, parts)])

    def _played_out(self, found: NDArray[np.void]) -> list[Prospect]:
        moves, prospects = self._moves(found), dict[int, Prospect]()
        for kind, sample in self._draws.items():
            if places := [place for place, move in enumerate(moves) if self._kind(move) is kind]:
                for place, row in zip(places, self._spreads(found[places], sample), strict=True):
                    prospects[place] = kind(moves[place], int(found["score"][place]), sample, row)
        return [self._adjust(prospects[place]) for place in range(len(moves))]

    def _kind(self, move: Move) -> type[Prospect]:
        """Nothing is hidden after a turn that ends the game either."""
        is_last = move.kind == "pass" and self.position.passes_to_end(self._rules) == 1
        return Emptying if is_last or len(move.placed) >= self._bag else Leaving

    def _pool_evidence(self) -> None:
        self._usual = {
            kind: kind.usual([one for one in self._prospects if type(one) is kind])
            for kind in self._draws
        }

    def _estimates(self, some: list[Prospect] | None = None) -> dict[Prospect, Estimate]:
        known = {one: one.estimate(self._usual[type(one)]) for one in self._prospects}
        plays = [estimate for one, estimate in known.items() if one.move.kind != "pass"]
        if some is not None:
            known = {one: one.estimate(self._usual[type(one)]) for one in some}
        for one in known:
            if one.move.kind == "pass" and not one.can_be_proven:
                known[one] = self._capped(known[one], plays)
        return known

    def _capped(self, passing: Estimate, plays: list[Estimate]) -> Estimate:
        """The opponent may pass back whatever she holds. The mover is then where she was, and must
        play after all or let the passes end the game. So a pass is worth no more than those."""
        sample, engine = self._draws[Emptying], self._analyst().engine
        hers = engine.state["leftovers"][sample.deals[:, self._bag :]].sum(axis=1)
        lead = self.position.scores[0] - self.position.scores[1]
        ends = lead - engine.leftover_of(self.position.racks[0]) + hers
        ways = [(float(sample.chances @ (np.sign(ends) + 1)) / 2, float(sample.chances @ ends))]
        if plays and self.position.passes_to_end(self._rules) > 2:
            best = max(plays, key=lambda one: one.worth(-1))
            ways.append((best.chance, best.spread))
        chance, spread = max(ways)
        chance, spread = min(passing.chance, chance), min(passing.spread, spread)
        return replace(passing, chance=chance, spread=spread)

    def _check_looks(self) -> int:
        """Once, before a move that cannot be proven is let lead. Returns the work, and some
        more for the other moves: the more, the less that looks can be trusted here."""
        if self._gap is not None or self._is_late:
            return 0
        leader = _leader(self._estimates())
        if not isinstance(leader, Leaving) or leader.looks < 2 * LEAST_LOOKS:
            return 0
        deals = np.random.default_rng(0).choice(np.flatnonzero(~leader.is_unseen), _CHECKED, False)

        def gap(number: int) -> tuple[float, int]:
            deal, analyst = tuple(leader.draws.deals[number].tolist()), self._analyst()
            terms = self.position, leader.move, leader.score, deal, leader.looked[number]
            usual = analyst.look(*terms, self._deadline)
            keen = analyst.look(*terms, self._deadline, KEEN)
            return (usual.spread or 0) - (keen.spread or 0), usual.work + keen.work

        gaps, works = zip(*self._each(gap, deals.tolist()), strict=True)
        self._gap = float(np.mean(gaps))
        for prospect in self._prospects:
            self._adjust(prospect)
        self._pool_evidence()
        self.work += sum(works)
        return int(sum(works) + BUDGET * min(abs(self._gap) / _TELLING_GAP, 3))

    def _adjust(self, prospect: Prospect) -> Prospect:
        if self._gap is not None:
            prospect.allow_for(self._gap)
        return prospect

    def _next_pieces(self, budget: float, left: float) -> list[_Piece]:
        estimates = self._estimates()
        leader = _leader(estimates)
        sure = sorted(estimates, key=lambda one: -estimates[one].worth(-1))
        used = [one.move.tiles_used(self._rules.tiles) for one in sure]
        sure = [sure[place] for place in _varied(used, _MOST_ALIKE)]
        hopeful = sorted(estimates, key=lambda one: -estimates[one].worth(2))
        rivals = [one for one in hopeful if estimates[one].worth(2) > estimates[leader].worth(-1)]
        due = list(dict.fromkeys([*self._scorers, *sure[:LISTED]]))
        is_early = left > (1 - _CONTEST) * budget
        most = _MOST_PROVEN * max(budget / BUDGET, 1)
        provable = {one for one in estimates if len(one.played) <= most}
        solid = [one for one in sure if one.can_be_proven]
        contenders = []  # that may be proven better than a leader who cannot be
        if self._gap is not None and self._bag <= FEW and solid and not leader.can_be_proven:
            contenders = [one for one in rivals if one in solid]
        is_lost = estimates[leader].chance < _LOST
        steps = [
            (self._glances, [one for one in rivals if is_lost and is_early and not one.looks]),
            (self._looks, contenders),
            (self._proofs, contenders),
            (self._looks, rivals if is_early else []),
            (self._looks, [one for one in due if one.looks < LEAST_LOOKS]),
            (self._looks, [leader]),
            (self._proofs, [leader] if leader in provable else []),
            (self._looks, rivals),
            (self._proofs, [one for one in rivals if one in provable][:1]),
            (self._looks, sure[:LISTED]),
            (self._proofs, [one for one in sure[:LISTED] if one in provable]),
            (self._spreads_sought, [one for one in sure[:_EXACT] if estimates[one].is_proven]),
        ]
        return next(filter(None, (step(prospects, left) for step, prospects in steps)), [])

    def _glances(self, prospects: list[Prospect], left: float) -> list[_Piece]:
        return self._looks(prospects, left, _ROUND // 2)

    def _looks(
        self, prospects: list[Prospect], left: float, most: int = _MOVES_A_ROUND
    ) -> list[_Piece]:
        """A round for the first few of these that have deals in doubt."""
        rounds: list[list[_Piece]] = []
        for prospect in prospects if left > 0 and not self._is_late else ():
            if deals := prospect.in_doubt(self._usual[type(prospect)])[:_ROUND]:
                rounds.append(self._pieces(prospect, deals, _FIRST_PROOF))
            if len(rounds) == most:
                break
        return [piece for pieces in rounds for piece in pieces[: _ROUND // len(rounds)]]

    def _proofs(self, prospects: list[Prospect], left: float) -> list[_Piece]:
        """A round for the first of these that has deals to prove, those with the least work so far
        first. A deal is looked at before it is proven, since that gives its spread."""
        for prospect in prospects if left > 0 and not self._is_late else ():
            is_due = prospect.is_unseen | prospect.is_open
            if not (prospect.can_be_proven and is_due.any()):
                continue
            least = int(prospect.attempts[is_due].min())
            deals = np.flatnonzero(is_due & (prospect.attempts == least))[:_ROUND].tolist()
            work = int(min(max(_GROWTH * least, _FIRST_PROOF), left / len(deals)))
            if work > 2 * least:
                return self._pieces(prospect, deals, work)
        return []

    def _spreads_sought(self, prospects: list[Prospect], left: float) -> list[_Piece]:
        """A round for the first of these proven moves that has deals whose spread is not known.
        Each gets one attempt."""
        for prospect in prospects if left > 0 and not self._is_late else ():
            is_due = (prospect.lower < prospect.upper) & ~prospect.has_sought_spread
            if deals := np.flatnonzero(is_due)[:_ROUND].tolist():
                prospect.has_sought_spread[deals] = True
                return [_Piece(prospect, deal, 0, _SPREAD_WORK, True) for deal in deals]
        return []

    def _pieces(self, prospect: Prospect, deals: list[int], work: int) -> list[_Piece]:
        guesses = prospect.spreads(prospect.guess(self._usual[type(prospect)]))
        return [
            _Piece(prospect, deal, guesses[deal], 0 if prospect.is_unseen[deal] else work)
            for deal in deals
        ]

    def _work_on(self, pieces: list[_Piece]) -> None:
        def find(piece: _Piece) -> Finding:
            prospect, analyst = piece.prospect, self._analyst()
            deal = tuple(prospect.draws.deals[piece.deal].tolist())
            terms = self.position, prospect.move, prospect.score, deal
            if piece.work:
                search = analyst.solve if piece.is_for_spread else analyst.prove
                return search(*terms, piece.work, self._deadline)
            return analyst.look(*terms, piece.guess, self._deadline)

        for piece, found in zip(pieces, list(self._each(find, pieces)), strict=True):
            piece.prospect.learn(piece.deal, found)
            piece.prospect.attempts[piece.deal] = piece.work
            self.work += found.work + _PIECE_WORK
        self._pool_evidence()

    def _judgement(self, prospect: Prospect, estimate: Estimate) -> Judgement:
        if not estimate.is_proven:
            return Judgement(prospect.move, prospect.score, estimate)
        bags = prospect.draws.deals[:, : self._bag]
        losing, tying = (
            tuple(map(tuple, bags[np.sign(prospect.lower) == sign].tolist())) for sign in (-1, 0)
        )
        return Judgement(prospect.move, prospect.score, estimate, losing, tying)


def _varied(used: list[Rack], most: int) -> list[int]:
    """The places of moves that use these tiles, with the first `most` of each set ahead."""
    seen, is_spare = Counter[Rack](), []
    for tiles in used:
        seen[tiles] += 1
        is_spare.append(seen[tiles] > most)
    return sorted(range(len(used)), key=is_spare.__getitem__)


def _leader(estimates: dict[Prospect, Estimate]) -> Prospect:
    return max(estimates, key=lambda one: estimates[one].worth(-1))


def ranked(judgements: list[Judgement]) -> list[Judgement]:
    """Among proven moves, no spread makes up for the least loss of chance."""
    order = sorted(judgements, key=lambda one: -one.estimate.worth(-1))
    proven = (one for one in order if one.estimate.is_proven)
    strictly = iter(sorted(proven, key=lambda one: -one.estimate.chance))
    return [next(strictly) if one.estimate.is_proven else one for one in order]

"""The search for fair values, and all the policy of a run.

    warm-up -> search -----------------------------> the closing matches -> done
                  `-> candidates -> final, with --integer --^

The search is iterations at better and better values, some of them checks, which end as soon as
they pass (`analysis.fair.certificate`). For a slow player, her
stand-in searches and learns the leaves until a check or the last iteration is due, and then she
takes over.
A search can be *extended* to another tolerance, which takes it back to the iterations.
"""

import functools
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from analysis.fair import certificate, steps
from analysis.fair import closing_matches as closing
from analysis.fair.annealing import whole_candidates
from analysis.fair.belief import Belief
from analysis.fair.binding_limits import is_limited
from analysis.fair.constraints import constraints_of
from analysis.fair.state import Candidate, Extension, Outcome, Round, State
from analysis.fair.steering import steering_bids
from analysis.fair.steps import Step
from analysis.fair.work import guessed_noise, work_ahead
from analysis.measure.bids import Measurement, error, shares
from analysis.measure.shards import BatchTally
from analysis.options.run import RunSettings
from analysis.play.batches import Batch, Learner, LeaveSource, match_batch, unequal_match, work_of
from analysis.play.experiment import Experiment
from analysis.play.smoothing import smoothed
from analysis.play.warm_up import BRIEF_WARM_UP, WarmUp, WarmUpState, warm_up_length
from sim.game import Game
from sim.leaves.model import RackModel
from sim.players import stand_in
from sim.rules.ruleset import Floats

_CANDIDATES = 4  # whole-number sets that play real games; together they cost two checks
_CANDIDATE_BATCHES = 3  # two to learn a candidate's leaves, and one to try it
_FEWEST_SLOW_GAMES = 500  # in an iteration of a slow player: enough to know her bids' noise
_HURRIED_GAMES = 2000  # a second's play, once time is up

# One step asks for the same bids many times, and each would be added up again.
_measured = functools.lru_cache(2)(Measurement)


def _look(state: State, tally: BatchTally) -> int | None:
    """Which of its looks a check has come to. Only those of the search have any."""
    if state.phase != "search" or state.step.purpose != "check":
        return None
    return certificate.looks(state.step.games).index(tally.games)


class ValueSearch(Experiment[State]):
    def __init__(self, settings: RunSettings, game: Game) -> None:
        self.settings, self.game, self.tiles = settings, game, game.rules.tiles
        self.constraints = constraints_of(settings, game.rules, game.values)
        self._warm_up = WarmUp(game, settings.seed, most_games=settings.games)
        self._quick = stand_in(game.player)

    def start(self) -> State:
        values = self.constraints.nearest(np.array(self.game.values))
        player = self.game.player if self.settings.iterations == 1 else self._quick
        step = Step(values, self.settings.games or steps.FIRST_GAMES, "iteration", player)
        return State(self._warm_up.start().learner, step)

    def is_done(self, state: State) -> bool:
        return state.phase == "done"

    def tolerance(self, state: State) -> float:
        return state.extensions[-1].tolerance if state.extensions else self.settings.tolerance

    def extended(self, state: State, tolerance: float, has_begun: bool = False) -> State:
        """On its way to another tolerance. It keeps its leaves, its belief and its count of checks,
        so that all its certificates together stay within the one risk. If the batch at hand
        `has_begun`, that is given up."""
        outcome = state.outcome if self.is_done(state) else None
        stood = outcome, len(state.rounds), state.checks, state.total_games
        state = replace(state, extensions=(*state.extensions, Extension(tolerance, *stood)))
        if not state.rounds:  # so far nothing has depended on the tolerance
            return state
        if has_begun:
            state = self._given_up(state)
        assert state.belief is not None
        step, belief = self._next_step(state, state.belief, state.rounds[-1])
        ahead = belief.moved(step.values, state.learner.spread_sd, tolerance)
        # With whole numbers, the learner played at other values than the belief's.
        gains = ahead.bids.mean - belief.bids_at(state.step.values)
        learner = state.learner.shifted(gains, shares(self.tiles))
        state = replace(state, phase="search", progress=0, step=step, belief=ahead, learner=learner)
        return replace(state, candidates=(), final=None, outcome=None, matches={})

    def _given_up(self, state: State) -> State:
        """After a part of the batch at hand was played for nothing. A check has spent its share of
        the risk all the same."""
        is_check = state.phase in ("search", "final") and state.step.purpose != "iteration"
        return replace(state, checks=state.checks + 1) if is_check else state

    def afresh(self, state: State, has_begun: bool) -> State:
        """For a search whose games so far were played in another way. The batch at hand is given up
        if it `has_begun`, and a check that has passed is made again."""
        if has_begun:
            state = self._given_up(state)
        if state.final is None or state.outcome != "converged":
            return state
        state = replace(state, final=None, matches={})
        if self.settings.integer:
            return replace(state, phase="final", outcome="constraints")
        return replace(state, phase="search", outcome=None)

    def measure(self, tally: BatchTally) -> Measurement:
        return _measured(tally, self.tiles, bag_only=True)

    def error_of(self, tally: BatchTally) -> float:
        return error(self.measure(tally).bids(self.settings.objective).mean, self.tiles)

    def leaves(self, state: State) -> LeaveSource:
        return state.learner.model if self.game.leaves is None else self.game.leaves

    def next_batch(self, state: State) -> Batch:
        learner, step, quick = state.learner, state.step, self._quick
        # A label picks the games, and none may be played twice.
        again = f" (extension {len(state.extensions)})" if state.extensions else ""

        def batch(learner: Learner, label: str, values: Floats, games: int, player: str) -> Batch:
            terms = label, values, self.settings.seed, games, self.game.leaves
            return learner.batch(*terms, player, self.game.effort)

        if state.phase == "warm-up":
            played = self._warm_up.next_batch(WarmUpState(learner, state.progress))
            return played.with_bids("reduced") if self._ends_warm_up(state) else played
        if state.phase == "search":
            label = f"iteration {len(state.rounds) + 1}"
            label += "" if step.purpose == "iteration" else " (check)"
            looks = certificate.looks(step.games) if step.purpose == "check" else ()
            played = batch(learner, label, step.values, min((*looks, step.games)), step.player)
            played = learner.learning(played) if self._teaches(step) else played
            is_settled = functools.partial(self._is_settled, state)
            played = replace(played, games=step.games, looks=looks, is_settled=is_settled)
            return smoothed(played, self.game)
        if state.phase == "candidates":
            index, part = divmod(state.progress, _CANDIDATE_BATCHES)
            values, learner = state.candidates[index].values, state.candidates[index].learner
            label = f"whole-number set {index + 1}{again}"
            if part == _CANDIDATE_BATCHES - 1:
                trial = batch(learner, label, values, max(step.games // 2, 1), quick)
                return smoothed(trial, self.game)
            games = min(step.games, steps.FIRST_GAMES)
            label += f", leaves {part + 1}"
            return learner.learning(batch(learner, label, values, games, quick))
        if state.phase == "final":
            label = "last games" if state.outcome == "time" else f"final check{again}"
            check = batch(learner, label, step.values, step.games, step.player)
            return smoothed(check, self.game)
        games = closing.games_of(state.phase, self.settings.games)
        label, seats = state.phase + again, self.game.rules.seats
        terms = label, step.values, self.settings.seed, games, seats, self.leaves(state)
        if state.phase == "better player":
            return unequal_match(*terms)
        rival = RackModel.untrained(self.tiles.kinds) if state.phase == "skill" else learner.earlier
        return match_batch(*terms, rival, (quick, quick))

    def batches(self, state: State) -> list[Batch]:
        if state.phase not in get_args(closing.Match):
            return [self.next_batch(state)]
        phases: list[Any] = closing.sure_from(state.phase)
        return [self.next_batch(replace(state, phase=phase)) for phase in phases]

    def advance(self, state: State, tally: BatchTally, fitted: RackModel | None) -> State:
        if state.phase == "search":
            return self._after_iteration(state, tally, fitted)
        state = replace(state, total_games=state.total_games + tally.games)
        if state.phase == "warm-up":
            return self._after_warm_up(state, tally, fitted)
        if state.phase == "candidates":
            return self._after_candidate(state, tally, fitted)
        if state.phase == "final":
            return self._after_final(state, tally)
        following = closing.following(state.phase, tally)
        return replace(state, phase=following, matches={**state.matches, state.phase: tally})

    def so_far(self, state: State) -> State:
        """The state as if its last iteration were its result, with the leaves that played it."""
        if state.final is not None:
            return state
        assert state.belief is not None
        last, model = state.rounds[-1], state.learner.earlier
        if not self._teaches(last):  # then the leaves have only been shifted since
            model = state.learner.model.shifted(
                state.belief.bids_at(last.values) - state.belief.bids.mean
            )
        return replace(state, final=last, outcome=None, learner=replace(state.learner, model=model))

    def hurried(self, state: State) -> State:
        """The quickest way from here to a result that keeps the constraints, for lack of time."""
        if state.final is not None:
            return replace(state, phase="done")
        is_early = state.phase == "warm-up" and state.progress < BRIEF_WARM_UP
        if is_early and self.game.leaves is None:  # bids would be those of players with poor leaves
            return replace(state, outcome="time")
        if state.rounds and not self.settings.integer:
            return replace(self.so_far(state), phase="done", outcome="time")
        values = state.step.values
        if self.settings.integer and state.phase != "final":
            belief = state.belief or Belief.prior(values, np.eye(len(values)), 1)
            values = whole_candidates(belief, self.constraints, self.settings.seed, 1)[0]
        step = Step(values, _HURRIED_GAMES, "check", self._quick)
        return replace(state, phase="final", outcome="time", step=step)

    def work_left(self, state: State) -> int:
        settings, step = self.settings.changed(tolerance=self.tolerance(state)), state.step
        matches = closing.games_left(state.phase, settings.games)
        if state.phase == "candidates":
            left = len(state.candidates) - state.progress // _CANDIDATE_BATCHES
            check = work_of(step.games, self.game.player, settings.effort)
            return left * step.games // 2 + check + matches
        if state.phase == "final":
            return work_of(step.games, step.player, settings.effort) + matches
        if state.phase not in ("warm-up", "search"):
            return matches
        noise = guessed_noise(state.learner.spread_sd)
        if state.rounds:
            noise = steps.game_sd(self.measure(state.rounds[-1].tally), settings)
        ahead = work_ahead(settings, step, noise, state.checks + 1, self._iterations_left(state))
        return ahead + matches

    def _iterations_left(self, state: State) -> int:
        """Each extension has the whole cap."""
        before = state.extensions[-1].iterations if state.extensions else 0
        return self.settings.iterations - (len(state.rounds) - before)

    def _next_step(self, state: State, belief: Belief, last: Round) -> tuple[Step, Belief]:
        """Also the belief, which widens where a slow player takes over."""
        settings = self.settings.changed(tolerance=self.tolerance(state))
        measured, player = self.measure(last.tally), self.game.player
        fewest = steps.FEWEST_GAMES if last.player == self._quick else _FEWEST_SLOW_GAMES
        terms = measured, settings, self.constraints, state.checks + 1
        step = steps.next_step(belief, *terms, fewest)
        if step.purpose == "last check" and not is_limited(belief, self.constraints, self.tiles):
            # No limit stands in the way, so it is the corrections that have hidden it.
            step = steps.next_step(belief := belief.uncorrected(), *terms, fewest)
        is_due = step.purpose != "iteration" or self._iterations_left(state) == 1
        if last.player == player or not is_due:
            return replace(step, player=last.player), belief
        widened = belief.for_slow_player(measured.spread_sd)
        own = steps.next_step(widened, *terms, _FEWEST_SLOW_GAMES)
        games = own.games if own.purpose == "iteration" else _FEWEST_SLOW_GAMES
        return Step(step.values, settings.games or games, "iteration", player), widened

    def _informed(self, belief: Belief, measured: Measurement, is_check: bool = False) -> Belief:
        if is_check:
            bids = measured.bids(self.settings.objective)
        else:
            bids = steering_bids(measured, self.settings, belief.values)
        return belief.updated(bids, measured.jacobian, measured.games)

    def _moved(
        self, state: State, belief: Belief, learner: Learner, values: Floats
    ) -> tuple[Belief, Learner]:
        ahead = belief.moved(values, learner.spread_sd, self.tolerance(state))
        return ahead, learner.shifted(ahead.bids.mean - belief.bids.mean, shares(self.tiles))

    def _is_baseline(self, step: Step) -> bool:
        """Whether these games can stand for how things were before the search."""
        return step.player == self._quick and np.allclose(step.values, self.game.values, 0, 1e-9)

    def _teaches(self, games: Step | Round) -> bool:
        """Whether leaves are learned from them. A check mostly ends the search, and its result
        then has the leaves that played."""
        return games.player == self._quick and games.purpose == "iteration"

    def _ends_warm_up(self, state: State) -> bool:
        """Whether the generation at hand is the last. A first iteration at the starting values
        does the work of the later ones, and a run that is out of time does without them."""
        played, length = state.progress + 1, warm_up_length(self.game.leaves)
        is_brief = self._is_baseline(state.step) or state.outcome == "time"
        return played >= (min(length, BRIEF_WARM_UP) if is_brief else length)

    def _after_warm_up(self, state: State, tally: BatchTally, fitted: RackModel | None) -> State:
        warmed = self._warm_up.advance(WarmUpState(state.learner, state.progress), tally, fitted)
        if not self._ends_warm_up(state):
            return replace(state, learner=warmed.learner, progress=warmed.generations)
        start, measured = np.array(self.game.values), self.measure(tally)
        prior = Belief.prior(start, measured.jacobian, measured.spread_sd)
        belief = self._informed(prior, measured)
        belief, learner = self._moved(state, belief, warmed.learner, state.step.values)
        if not self._warm_up.is_done(warmed):
            learner = replace(learner, forgetting=self._warm_up.next_batch(warmed).forgetting)
        baseline = Round(start, tally, "warm-up", self._quick)
        state = replace(state, phase="search", learner=learner, belief=belief, baseline=baseline)
        return self.hurried(state) if state.outcome == "time" else state

    def _judged(self, state: State, tally: BatchTally) -> tuple[State, Outcome | None]:
        """After an iteration: all that needs no leaves. If the search goes on, the state has the
        next step, and still the belief at the last values."""
        assert state.belief is not None
        step, games = state.step, state.total_games + tally.games
        played = Round(step.values, tally, step.purpose, step.player)
        is_check = step.purpose != "iteration"
        belief = self._informed(state.belief, self.measure(tally), is_check)
        state = replace(state, rounds=(*state.rounds, played), belief=belief, total_games=games)
        state = replace(state, checks=state.checks + is_check)
        if len(state.rounds) == 1 and self._is_baseline(step):
            state = replace(state, baseline=played)
        if is_check and self._passes(tally, state):
            return state, "converged"
        if step.purpose == "last check":
            return state, "constraints"
        if self._iterations_left(state) <= 0:
            return state, "iterations"
        step, belief = self._next_step(state, belief, played)
        return replace(state, step=step, belief=belief), None

    def _after_iteration(self, state: State, tally: BatchTally, fitted: RackModel | None) -> State:
        state, outcome = self._judged(state, tally)
        assert state.belief is not None
        measured, played, belief = self.measure(tally), state.rounds[-1], state.belief
        settings = self.settings
        if outcome and not settings.integer:
            return self._concluded(replace(state, final=played, outcome=outcome))
        is_taught = played.player == self._quick  # a slow player stays as she was at taking over
        learner = state.learner.taught(measured, fitted) if is_taught else state.learner
        if outcome:
            sets = whole_candidates(belief, self.constraints, settings.seed, _CANDIDATES)
            candidates = tuple(
                Candidate(s, self._moved(state, belief, learner, s)[1]) for s in sets
            )
            outcome = "iterations" if outcome == "iterations" else "constraints"
            return replace(
                state, phase="candidates", progress=0, candidates=candidates, outcome=outcome
            )
        belief, learner = self._moved(state, belief, learner, state.step.values)
        return replace(state, belief=belief, learner=learner)

    def _after_candidate(self, state: State, tally: BatchTally, fitted: RackModel | None) -> State:
        index, candidates = state.progress // _CANDIDATE_BATCHES, list(state.candidates)
        learner = candidates[index].learner.taught(self.measure(tally), fitted)
        candidates[index] = Candidate(candidates[index].values, learner, tally)
        state = replace(state, candidates=tuple(candidates), progress=state.progress + 1)
        if state.progress < _CANDIDATE_BATCHES * len(candidates):
            return state
        best = min(candidates, key=self.unfairness)
        step = Step(best.values, state.step.games, "check", self.game.player)
        return replace(state, phase="final", step=step, learner=best.learner)

    def unfairness(self, candidate: Candidate) -> float:
        """The mean squared bid in its trial, less what noise adds to that."""
        assert candidate.trial is not None
        bids = self.measure(candidate.trial).bids(self.settings.objective)
        return float(shares(self.tiles) @ (bids.mean**2 - bids.se**2))

    def _after_final(self, state: State, tally: BatchTally) -> State:
        final = Round(state.step.values, tally, "check", state.step.player)
        state = replace(state, final=final, checks=state.checks + 1)
        if state.outcome == "time":
            return replace(state, phase="done")
        outcome = "converged" if self._passes(tally, state) else state.outcome
        return self._concluded(replace(state, outcome=outcome))

    def _passes(self, tally: BatchTally, state: State) -> bool:
        """The check that `state` has just counted."""
        bids, look = self.measure(tally).bids(self.settings.objective), _look(state, tally)
        return certificate.passes(bids, self.tolerance(state), state.checks, look)

    def _is_settled(self, state: State, tally: BatchTally) -> bool:
        """Whether the check that `state` asks for can end with these games."""
        bids, look = self.measure(tally).bids(self.settings.objective), _look(state, tally)
        assert look is not None
        check = state.checks + 1
        return certificate.is_settled(bids, tally.games, self.tolerance(state), check, look)

    def _concluded(self, state: State) -> State:
        return replace(state, phase="leave check" if self.game.leaves is None else "skill")

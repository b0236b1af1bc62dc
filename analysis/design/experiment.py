"""The design: the search for the set that is best to print (`analysis.design`).

    evaluate the set before -> rounds of trials -> evaluate the winner -> casual players -> done
                                                   `-> another komi or the next best, after a miss

Both evaluations are just what `simctl evaluate` would play, so no game of the search is in them.
"""

import functools
from dataclasses import dataclass, replace
from typing import Any, Literal

from analysis.design import trials as trial_steps
from analysis.design.family import TableEvaluation, table_evaluations
from analysis.design.limits import (
    LEXICON_STUCK,
    SEAT_GAP,
    ZEROS,
    Limit,
    limits_of,
    separation_key,
    zero_share,
)
from analysis.design.local_search import LocalSearch
from analysis.design.seats import seat_gap, whole_komi
from analysis.design.space import Plan, Space, fitted_to_board
from analysis.design.trials import Trial
from analysis.measure.bids import Measurement
from analysis.measure.results import Evaluated
from analysis.measure.shards import BatchTally
from analysis.measure.skill import JUDGED, PAIRS
from analysis.options.design import DesignSettings
from analysis.play.batches import Batch, Learner, match_batch
from analysis.play.evaluation import Evaluation, EvaluationState, fewer_if_slow
from analysis.play.experiment import Experiment
from analysis.play.warm_up import BRIEF_WARM_UP, WarmUpState, warm_up_length
from sim.defaults import PLAYER
from sim.game import Game
from sim.leaves.model import RackModel

# An evaluation's self-play, and each of its pairs, have so many times the games of a trial's.
_EVALUATION, _PAIRS = 5, 4
_MOST_FINALISTS = 3
_HURRIED_GAMES = 2000  # a second's play, once time is up

Phase = Literal["before", "search", "after", "tables", "done"]


@dataclass(frozen=True, eq=False)
class Finalist:
    number: int  # of its trial
    evaluation: EvaluationState
    komi: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class DesignState:
    before: EvaluationState
    phase: Phase = "before"
    trials: tuple[Trial, ...] = ()  # of the rounds that have ended
    begun: tuple[Trial, ...] = ()  # the round at hand
    finalists: tuple[Finalist, ...] = ()
    tables: tuple[EvaluationState, ...] = ()  # `analysis.design.family`
    total_games: int = 0
    is_hurried: bool = False


class _FinalEvaluation(Evaluation):
    """For a player with a vocabulary, it ends with games between two who know every word."""

    def _after_warm_up(self, learner: Learner) -> list[Batch]:
        game, batches = self.game, super()._after_warm_up(learner)
        games = max(self.games // 8, 2)
        terms = game.values, self.seed, games, game.rules.seats, learner.model, learner.model
        whole = replace(match_batch("whole lexicon", *terms, (PLAYER, PLAYER)), words=game.lexicon)
        return [*batches, whole] if game.vocabulary else batches


def _parts_due(state: DesignState) -> list[tuple[int, str]]:
    """Each with its trial's place in the round. All trials learn before any is measured, so that
    one's games fill another's pauses."""
    places = sorted(range(len(state.begun)), key=lambda place: state.begun[place].batches)
    return [(place, part) for place in places for part in trial_steps.parts_due(state.begun[place])]


class Design(Experiment[DesignState]):
    """`game` has the set before: the one that was `given`, with a bag that fits its board."""

    def __init__(self, settings: DesignSettings, given: Game) -> None:
        self.settings, self.given = settings, given
        self.game = game = fitted_to_board(given, settings)
        self.space = Space(settings, game)
        self._tables = functools.lru_cache(1)(self._table_evaluations)
        self.winner = functools.lru_cache(1)(self._winner)
        self._before = functools.lru_cache(1)(Evaluation(game, 1, settings.seed).result)
        self._root = functools.lru_cache(1)(functools.partial(trial_steps.root, self.space))

    def start(self) -> DesignState:
        return DesignState(Evaluation(self.game, 1, self.settings.seed).start())

    def is_done(self, state: DesignState) -> bool:
        return state.phase == "done"

    def _game_of(self, state: DesignState) -> Game:
        """Trials play by their own rules, but share the tables of the set before."""
        return self.game_after(state, state.finalists[-1]) if state.phase == "after" else self.game

    def game_after(self, state: DesignState, finalist: Finalist) -> Game:
        return self.space.game_of(self.game, state.trials[finalist.number].plan, finalist.komi)

    def _table_evaluations(self, plan: Plan, komi: tuple[float, ...]) -> list[TableEvaluation]:
        after, settings = self.space.game_of(self.game, plan, komi), self.settings
        return table_evaluations(settings, self.game, after, max(settings.games, 2), settings.seed)

    def tables(self, state: DesignState) -> list[TableEvaluation]:
        winner = self.winner(state)
        return self._tables(state.trials[winner.number].plan, winner.komi)

    def _tables_due(self, state: DesignState) -> list[int]:
        """Their places, with those first that have played the fewest batches."""
        pairs = enumerate(zip(self.tables(state), state.tables, strict=True))
        due = [place for place, (table, played) in pairs if not table.is_done(played)]
        return sorted(due, key=lambda place: state.tables[place].warm_up.generations)

    def _evaluation(self, state: DesignState, game: Game) -> Evaluation:
        size = self.settings.games
        games, pairs = fewer_if_slow(_EVALUATION * size, game), _PAIRS * size
        if state.is_hurried:
            games, pairs = min(_EVALUATION * size, _HURRIED_GAMES), min(pairs, _HURRIED_GAMES)
        kind = Evaluation if game is self.game else _FinalEvaluation
        return kind(game, max(games, 2), self.settings.seed, most_warm_up=size, match_games=pairs)

    def before(self, state: DesignState) -> Evaluated:
        return self._before(state.before)

    def after(self, state: DesignState, finalist: Finalist) -> Evaluated:
        game, plan = self.game_after(state, finalist), state.trials[finalist.number].plan
        turns = self.before(state)["turns"] * self.space.length(plan)
        return self._evaluation(state, game).result(finalist.evaluation, turns)

    def search(self, state: DesignState) -> LocalSearch:
        return LocalSearch(self.space, self.before(state), self._root(state.before), state.trials)

    def limits(self, state: DesignState, finalist: Finalist) -> tuple[list[Limit], dict[str, Any]]:
        """Those that its fresh games can be held to, and the figures that they go by."""
        after, plan = self.after(state, finalist), state.trials[finalist.number].plan
        figures = {**after, ZEROS: float(zero_share(plan.counts, plan.values))}
        figures[SEAT_GAP] = seat_gap(after)
        for pair in JUDGED:
            figures[separation_key(pair)] = (one := after["skill"][pair]) and one["separation"]
        for tally in finalist.evaluation.tallies[1 + len(PAIRS) :]:
            figures[LEXICON_STUCK] = Measurement(tally, self.space.tiles).stuck_rate
        limits = limits_of(self.space, plan, self.before(state), after)
        return [limit for limit in limits if figures.get(limit.key) is not None], figures

    def miss(self, state: DesignState, finalist: Finalist) -> float:
        """How far its fresh games lie outside the limits."""
        limits, figures = self.limits(state, finalist)
        return float(sum(limit.miss(figures) for limit in limits))

    def _winner(self, state: DesignState) -> Finalist:
        return min(state.finalists, key=lambda finalist: self.miss(state, finalist))

    def batches(self, state: DesignState) -> list[Batch]:
        if state.begun:
            return [
                trial_steps.batch_of(self.space, state.begun[n], len(state.trials) + n, part)
                for n, part in _parts_due(state)
            ]
        if state.phase == "tables":
            return [self._table_batch(state, place) for place in self._tables_due(state)]
        game = self._game_of(state)
        batches = self._evaluation(state, game).batches(self._evaluated(state))
        return [replace(one, label=f"{state.phase}: {one.label}", game=game) for one in batches]

    def _table_batch(self, state: DesignState, place: int) -> Batch:
        table, side = self.tables(state)[place], "after" if place % 2 else "before"
        [batch] = table.batches(state.tables[place])
        label = f"{side}, casual at {table.game.rules.seats} seats: {batch.label}"
        is_logged = batch.label == "evaluation"
        return replace(batch, label=label, game=table.game, is_logged=is_logged)

    def _after_table(
        self, state: DesignState, tally: BatchTally, fitted: RackModel | None
    ) -> DesignState:
        place, tables = self._tables_due(state)[0], list(state.tables)
        tables[place] = self.tables(state)[place].advance(tables[place], tally, fitted)
        state = replace(state, tables=tuple(tables))
        return state if self._tables_due(state) else replace(state, phase="done")

    def _after_part(
        self, state: DesignState, tally: BatchTally, fitted: RackModel | None
    ) -> DesignState:
        (place, part), begun = _parts_due(state)[0], list(state.begun)
        trial = trial_steps.advanced(self.space, begun[place], part, tally, fitted)
        if not trial_steps.parts_due(trial):
            search = self.search(state)
            terms = search.limits(trial.plan), search.at(trial.parent), trial
            trial = trial_steps.ended(self.space, *terms)
        begun[place] = trial
        state = replace(state, begun=tuple(begun))
        return state if _parts_due(state) else self._searching(state)

    def _evaluated(self, state: DesignState) -> EvaluationState:
        return state.before if state.phase == "before" else state.finalists[-1].evaluation

    def advance(
        self, state: DesignState, tally: BatchTally, fitted: RackModel | None
    ) -> DesignState:
        state = replace(state, total_games=state.total_games + tally.games)
        if state.begun:
            return self._after_part(state, tally, fitted)
        if state.phase == "tables":
            return self._after_table(state, tally, fitted)
        evaluation = self._evaluation(state, self._game_of(state))
        evaluated = evaluation.advance(self._evaluated(state), tally, fitted)
        state = self._with_evaluated(state, evaluated)
        if not evaluation.is_done(evaluated):
            return self._without_warm_up(state) if state.is_hurried else state
        return self._searching(state) if state.phase == "before" else self._after_finalist(state)

    def _with_evaluated(self, state: DesignState, evaluated: EvaluationState) -> DesignState:
        if state.phase == "before":
            return replace(state, before=evaluated)
        last = replace(state.finalists[-1], evaluation=evaluated)
        return replace(state, finalists=(*state.finalists[:-1], last))

    def _searching(self, state: DesignState) -> DesignState:
        """Between rounds, or in a hurry."""
        ended = tuple(trial for trial in state.begun if trial.tuned)
        search = self.search(state := replace(state, trials=state.trials + ended, begun=()))
        if not state.is_hurried and (begun := search.next_round()):
            return replace(state, phase="search", trials=search.pruned(), begun=tuple(begun))
        if not search.measured:  # the nearest allowed set, untried
            trial = trial_steps.begin(self.space, search.root, -1, search.first_guess(), "guess")
            return self._evaluating(
                replace(state, trials=(*state.trials, trial)), len(state.trials)
            )
        return self._evaluating(state, search.ranking()[0])

    def _evaluating(
        self, state: DesignState, number: int, komi: tuple[float, ...] | None = None
    ) -> DesignState:
        if komi is None:
            komi = self.space.komi(state.trials[number].figures)
        finalists = *state.finalists, Finalist(number, self.start().before, komi)
        state = replace(state, phase="after", finalists=finalists)
        return self._without_warm_up(state) if state.is_hurried else state

    def _after_finalist(self, state: DesignState) -> DesignState:
        if state.is_hurried:
            return replace(state, phase="done")
        last = state.finalists[-1]
        limits, figures = self.limits(state, last)
        missed = {limit.key for limit in limits if limit.miss(figures)}
        if missed and len(state.finalists) < _MOST_FINALISTS:
            if missed == {SEAT_GAP} and (komi := whole_komi(figures)) != last.komi:
                return self._evaluating(state, last.number, komi)
            search, taken = self.search(state), {finalist.number for finalist in state.finalists}
            others = [n for n in search.ranking() if n not in taken and not search.miss(n)]
            if others:  # it must lie further inside
                return self._evaluating(state, min(others, key=lambda n: search.miss(n, 1.5)))
        tables = tuple(table.start() for table in self.tables(state))
        return replace(state, phase="tables", tables=tables)

    def afresh(self, state: DesignState, has_begun: bool) -> DesignState:
        """For a design whose games so far were played in another way: its winner is evaluated
        again."""
        if not state.finalists:
            return state
        return self._evaluating(replace(state, finalists=(), tables=()), state.finalists[0].number)

    def hurried(self, state: DesignState) -> DesignState:
        """The quickest way from here to a set that the designer allows, for lack of time."""
        state = replace(state, is_hurried=True)
        if state.phase == "search":
            return self._searching(state)
        if state.phase == "tables":
            return replace(state, phase="done", tables=())
        if len(state.finalists) > 1:
            return replace(state, phase="done", finalists=state.finalists[:-1])
        return self._without_warm_up(state)

    def _without_warm_up(self, state: DesignState) -> DesignState:
        """A finalist's games are then played with the leaves of its trial. Players who have none
        yet first finish a brief warm-up."""
        evaluated = self._evaluated(state)
        learned = state.trials[state.finalists[-1].number].learner if state.finalists else None
        if evaluated.tallies or not (learned or evaluated.warm_up.generations >= BRIEF_WARM_UP):
            return state
        warmed = WarmUpState(learned or evaluated.warm_up.learner, warm_up_length(None))
        return self._with_evaluated(state, EvaluationState(warmed, is_hurried=True))

    def work_left(self, state: DesignState) -> int:
        if state.phase == "tables":
            pairs = zip(self.tables(state), state.tables, strict=True)
            return sum(table.work_left(played) for table, played in pairs)
        evaluation = self._evaluation(state, self._game_of(state))
        if state.phase == "after":
            return evaluation.work_left(self._evaluated(state))
        ahead = self.settings.trials - sum(bool(t.tuned) for t in state.trials) - len(state.begun)
        trials = max(ahead, 0) * trial_steps.games_left(self.space)
        trials += sum(trial_steps.games_left(self.space, trial) for trial in state.begun)
        last = evaluation.work_left(evaluation.start())
        return evaluation.work_left(state.before) + trials + last

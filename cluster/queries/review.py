"""`review`: each record is judged with its own words, and with leaves learned for its game."""

import contextlib
import functools
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from analysis.options.commands import ReviewOptions
from analysis.options.loading import load_game
from analysis.records import opening
from analysis.review.bench import Bench
from analysis.review.games import Review, Reviewer
from analysis.review.judge import Simulator
from analysis.review.results import Reviewed, ReviewedGame, players_totals
from analysis.review.verdicts import Verdict
from cluster.console.progress import Progress, Reading
from cluster.execution.actor import Shared
from cluster.execution.placement import Placement
from cluster.execution.task_functions import game_verdicts
from cluster.execution.tasks import Executor, Room, Task
from cluster.execution.threads import threads
from cluster.queries.learned import learned_outlook, learned_tables
from cluster.queries.records import each_record, warn_of
from cluster.store.outputs import make_room, write_new
from sim.cache import Arrays
from sim.formats.gcg import GameRecord
from sim.game import Game
from sim.multisets import LeaveTable
from sim.players import PLAYERS
from sim.records.replay import misfit
from sim.search.engine import engine_for

_MOST_PAGED = 100  # games whose turns and boards are on the page: about 6 MB
_POOLED = 8  # with fewer games, Ray's start would take too much of the time


@dataclass(frozen=True, eq=False)
class _Setting:
    """What the records with the same rules, values and words have in common."""

    reviewer: Reviewer
    bench: Bench
    tables: Arrays
    leaves: LeaveTable


_Case = tuple[_Setting, GameRecord]
_Judged = Generator[tuple[int, list[Verdict]], None, None]  # each with its place among the cases


def _setting(game: Game, options: ReviewOptions) -> _Setting:
    (leaves, forecasts), simulator = learned_tables(game, options.seed), None
    if PLAYERS[game.player].has_outlook:
        learned = learned_outlook(game, leaves)
        simulator = Simulator(game.player, game.effort, *learned, options.seed)
    bench = Bench(game.rules, game.values, simulator, options.endgame_time)
    reviewer = Reviewer(game, forecasts, options.hidden_racks)
    return _Setting(reviewer, bench, engine_for(game).tables, leaves)


class _Season:
    """A source of tasks, one for each game."""

    def __init__(self, executor: Executor, cases: Sequence[_Case]) -> None:
        self._executor, self._waiting, self._left = executor, enumerate(cases), len(cases)
        self._done: list[tuple[int, list[Verdict]]] = []
        self._failure: Exception | None = None
        self._shared = functools.lru_cache(2)(self._share)

    def judged(self) -> _Judged:
        while self._left:
            self._executor.step(self)
            if self._failure:
                raise self._failure
            done, self._done = self._done, []
            self._left -= len(done)
            yield from done

    def next_task(self, room: Room) -> Task | None:
        for place, (setting, record) in self._waiting:
            args = *self._shared(setting), setting.bench, setting.reviewer.turns(record)
            deliver = functools.partial(self._deliver, place)
            seconds = setting.bench.most_seconds
            return Task(game_verdicts, args, deliver, self._fail, seconds=seconds)
        return None

    def _share(self, setting: _Setting) -> tuple[Any, Any]:
        share = self._executor.share
        return share(Shared.of(**setting.tables)), share(Shared.of(leaves=setting.leaves))

    def _deliver(self, place: int, verdicts: list[Verdict]) -> None:
        self._done.append((place, verdicts))

    def _fail(self, error: Exception) -> None:
        self._failure = error


def _judged(cases: Sequence[_Case], placement: Placement) -> _Judged:
    if placement.workers != 0 and (placement.address or len(cases) >= _POOLED):
        with placement.executor() as executor:
            yield from _Season(executor, cases).judged()
        return
    with threads(placement.workers) as each:
        for place, (setting, record) in enumerate(cases):
            turns = setting.reviewer.turns(record)
            yield place, setting.bench.verdicts(setting.tables, setting.leaves, turns, each)


def review(options: ReviewOptions) -> Reviewed:
    settings: dict[object, _Setting] = {}

    def case_of(opened: opening.OpenedRecord) -> _Case:
        record, stated = opened.record, opened.stated
        if cause := misfit(record, opened.rules, opened.values):
            raise opening.BadRecordError(f"{record.path}: {cause}", opening.MISSCORED)
        own = opening.with_own_lexicon(opened.options, stated, record.path)
        own = own.changed(player=options.player)
        known = settings.get(key := (opened.rules, opened.values, own.lexicon))
        with opening.failing_as(opening.OTHER_RULES):
            game = known.reviewer.game if known else replace(load_game(own), values=opened.values)
        opening.check_lexicon(stated, game, record.path, "lexicon" in options.given)
        settings[key] = known or _setting(game, options)
        return settings[key], record

    placement = Placement.of(options)
    make_room([options.report] if options.report else [])
    cases, skipped = each_record(options.files, options, case_of)
    results, paged = dict[int, ReviewedGame](), dict[int, Review]()
    with Progress() as progress, contextlib.closing(_judged(cases, placement)) as judged:
        for done, (place, verdicts) in enumerate(judged, 1):
            setting, record = cases[place]
            reviewed = setting.reviewer.review(record, verdicts)
            results[place] = reviewed.result
            if place < _MOST_PAGED:
                paged[place] = reviewed
            progress.show("judging", done, len(cases), Reading(done, done, len(cases) - done))
    games = [results[place] for place in range(len(cases))]
    result: Reviewed = {
        **options.stamp(),
        "player": options.player,
        "lexicon": ", ".join(dict.fromkeys(game["lexicon"] for game in games)),
        "games": games,
        "players": players_totals(games),
        "skipped_files": warn_of(skipped),
        "report": str(options.report) if options.report else None,
    }
    if options.report:
        from analysis.report.pages import review_report  # matplotlib is slow to import

        page = review_report(result, [paged[place] for place in sorted(paged)])
        write_new(options.report, page.encode())
    return result

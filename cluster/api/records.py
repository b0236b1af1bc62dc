"""Checking and reviewing game records."""

import logging
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Unpack

from cluster.api import options as o
from cluster.api.declaration import Option, public
from cluster.api.results import Document, ReplayResult, ReviewResult
from sim.defaults import LEARN
from sim.errors import InputError

if TYPE_CHECKING:
    from analysis.review.games import Review, Reviewer
    from cluster.api.record_files import Opened

_Files = Annotated[o.Files, Option("Game records, or folders of them.", metavar="FILE.gcg...")]
_MOST_PAGED = 100  # games whose turns and boards are on the page: about 6 MB

log = logging.getLogger(__name__)


class ReviewOptions(o.PlayerOptions, o.Seeded):
    pass


@public
def replay(
    files: _Files, *, turn: o.Turn = None, **options: Unpack[o.ScoringOptions]
) -> ReplayResult:
    """Check the moves and scores in game records, and score them again under --values."""
    from analysis.records import checked_record
    from cluster.api.record_files import RecordFiles

    records = RecordFiles(files, options)
    games = [checked_record(g.record, g.rules, g.values, turn) for g in map(records.open, records)]
    return ReplayResult({"games": games})


@public
def review(
    files: _Files,
    *,
    report: o.Report = None,
    endgame_time: Annotated[
        o.Duration, Option("How long to search each game's endgame.", metavar="TIME")
    ] = "1s",
    leaves: o.Leaves = LEARN,
    **options: Unpack[ReviewOptions],
) -> ReviewResult:
    """Show what each move of real games lost, and what each draw was worth."""
    from analysis.people.games import UNREADABLE, skip
    from analysis.review.games import players_totals
    from analysis.settings import player_named
    from cluster.api.record_files import BadRecordError, RecordFiles, as_bad_record
    from cluster.store.outputs import make_room, write_new

    player, page = player_named(options["player"]), o.path_of(report)
    records, reviewers = RecordFiles(files, options), _Reviewers(leaves, endgame_time)
    make_room([page] if page else [])
    games, skipped = [], []
    paged: list[Review] = []
    for path in records:
        try:
            reviewer = reviewers.of(opened := records.open(path))
            with as_bad_record():
                reviewed = reviewer.review(opened.record)
        except BadRecordError as error:
            if len(records.paths) == 1:
                raise
            log.warning(f"skipped {error}")
            skipped.append(skip(path, UNREADABLE, str(error)))
            continue
        games.append(reviewed.document)
        if len(paged) < _MOST_PAGED:
            paged.append(reviewed)
    if not games:
        raise InputError(f"none of the {len(skipped)} records can be read")
    document: Document = {"player": player, "games": games, "players": players_totals(games)}
    document |= {"skipped_files": skipped, "report": page and str(page)}
    if page:
        from analysis.report.pages import review_report

        write_new(page, review_report(document, paged).encode())
    return ReviewResult(document)


class _Reviewers:
    """One is kept, for the last rules and values that a record had."""

    def __init__(self, leaves: o.NameOrFile, endgame_time: o.Duration) -> None:
        from analysis.durations import parse_duration

        self._leaves, self._seconds = leaves, parse_duration(endgame_time)
        self._kept: dict[object, Reviewer] = {}

    def of(self, opened: "Opened[ReviewOptions]") -> "Reviewer":
        from cluster.api.stated import check_lexicon
        from cluster.measure import reviewer_for
        from sim.records.replay import own_values

        values = opened.values or own_values(opened.record, opened.rules)
        if (key := (opened.rules, values)) not in self._kept:
            game = replace(o.played_game_of(opened.options, self._leaves), values=values)
            self._kept = {key: reviewer_for(game, opened.options["seed"], self._seconds)}
        check_lexicon(opened.stated, self._kept[key].game)
        return self._kept[key]

"""Checking and reviewing game records."""

import logging
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Unpack

from analysis.options import game as o
from analysis.options.declaration import Option, public
from cluster.api.results import Document, ReplayResult, ReviewResult
from sim.defaults import LEARN

if TYPE_CHECKING:
    from analysis.review.games import Review, Reviewer
    from cluster.queries.record_files import Opened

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
    from analysis.records.replay import checked_record
    from cluster.queries.record_files import RecordFiles

    def checked(game: "Opened[o.ScoringOptions]") -> Document:
        record, stated = game.record, game.stated
        own = stated.tiles, stated.layout, stated.blank_penalty, record.values
        if turn is not None and any(own):
            log.warning(
                f"{record.path} has rules of its own that CGP cannot state: "
                f"to study this position, give the file itself with --turn {turn}"
            )
        return checked_record(record, game.rules, game.given, turn, stated.lexicon)

    games, skipped = RecordFiles(files, options).each(checked)
    _warn_of(skipped)
    return ReplayResult({"games": games, "skipped_files": skipped})


@public
def review(
    files: _Files,
    *,
    report: o.Report = None,
    endgame_time: Annotated[
        o.Duration,
        Option(
            "The most work for each game's endgame, as the time that it takes a typical core.",
            metavar="TIME",
        ),
    ] = "30s",
    hidden_racks: o.HiddenRacks = False,
    leaves: o.Leaves = LEARN,
    **options: Unpack[ReviewOptions],
) -> ReviewResult:
    """Show what each move of real games lost, and what each draw was worth."""
    from analysis.options.kinds import parse_duration
    from analysis.options.run import player_named
    from analysis.review.games import players_totals
    from cluster.queries.record_files import RecordFiles
    from cluster.store.outputs import make_room, write_new

    player, page = player_named(options["player"]), o.path_of(report)
    records = RecordFiles(files, options)
    reviewers = _Reviewers(options, leaves, parse_duration(endgame_time), hidden_racks)
    make_room([page] if page else [])
    games, skipped = records.each(reviewers.review)
    _warn_of(skipped)
    lexica = ", ".join(dict.fromkeys(game["lexicon"] for game in games))
    document: Document = {"player": player, "lexicon": lexica, "games": games}
    document |= {"players": players_totals(games), "skipped_files": skipped}
    document |= {"report": page and str(page)}
    if page:
        from analysis.report.pages import review_report

        write_new(page, review_report(document, reviewers.paged).encode())
    return ReviewResult(document)


def _warn_of(skipped: list[dict[str, str]]) -> None:
    for row in skipped:
        log.warning("skipped {file}: {cause}".format(**row))


class _Reviewers:
    """One is kept, for the last rules, values and words that a record had."""

    def __init__(
        self, options: ReviewOptions, leaves: o.NameOrFile, seconds: float, hidden_racks: bool
    ) -> None:
        self._is_lexicon_given = options["lexicon"] is not None
        self._leaves, self._terms = leaves, (options["seed"], seconds, hidden_racks)
        self._kept: dict[object, Reviewer] = {}
        self.paged: list[Review] = []

    def review(self, opened: "Opened[ReviewOptions]") -> Document:
        from analysis.records.opening import check_lexicon, with_own_lexicon
        from analysis.records.replay import MISSCORED, NO_LEXICON, OTHER_RULES
        from cluster.queries.games import reviewer_for
        from cluster.queries.record_files import BadRecordError, failing_as
        from sim.records.replay import misfit

        record, stated = opened.record, opened.stated
        if cause := misfit(record, opened.rules, opened.values):
            raise BadRecordError(f"{record.path}: {cause}", MISSCORED)
        with failing_as(NO_LEXICON):
            options = with_own_lexicon(opened.options, stated, record.path)
        kept = self._kept.get(key := (opened.rules, opened.values, options["lexicon"]))
        with failing_as(OTHER_RULES):
            game = kept.game if kept else o.played_game_of(options, self._leaves, stated)
        with failing_as(NO_LEXICON):
            check_lexicon(stated, game, record.path, self._is_lexicon_given)
        if not kept:
            self._kept = {key: reviewer_for(replace(game, values=opened.values), *self._terms)}
        review = self._kept[key].review(record)
        if len(self.paged) < _MOST_PAGED:
            self.paged.append(review)
        return review.document

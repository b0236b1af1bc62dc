"""`evaluate --records`: bids from real games, and self-play under the same rules beside them."""

from dataclasses import replace

import polars as pl

from analysis.measure.bids import Measurement
from analysis.measure.health import refuse_no_game
from analysis.measure.shards import BatchTally
from analysis.options.commands import EvaluateOptions
from analysis.options.loading import load_game, located
from analysis.options.run import GAMES
from analysis.play.evaluation import Evaluation, fewer_if_slow
from analysis.records import opening
from analysis.records.bids import RecordBids, RecordedGames
from analysis.records.opening import OTHER_RULES, OpenedRecord
from analysis.records.replay import SkippedFile, skipped_file
from cluster.execution.placement import Placement
from cluster.execution.warmed import conduct_evaluation
from cluster.queries.records import each_record
from cluster.store.outputs import make_room, write_new
from sim.errors import InputError


def evaluate(options: EvaluateOptions) -> tuple[RecordBids, pl.DataFrame]:
    """Also the sums behind the bids."""
    if options.save_games or options.save_data or options.endgame_depth or options.repeats:
        raise InputError(
            "--records takes no --save-games, --save-data, --endgame-depth or --repeats"
        )
    if options.seats > 2:
        raise InputError("--records is for two seats alone")
    placement, page = Placement.of(options), options.report
    located(options)  # a mistyped lexicon is refused before the records are read
    make_room([page] if page else [])
    recorded, example, others = _gathered(options)
    result = recorded.result(others, options)
    if not (result["by_rack"]["games"] if options.hidden_racks else result["games"]):
        counts = ", ".join(f"{reason}: {count}" for reason, count in result["skipped"].items())
        hint = ". --hidden-racks gives biased bids from those that show one player's racks"
        first = "{file}: {cause}".format(**result["skipped_files"][0])
        hint *= bool(recorded.by_rack.games)
        raise InputError(f"no game can be used ({counts}). {first}{hint}")
    if options.games or page:
        game = load_game(opening.with_named_lexicon(example.options, example.stated))
        opening.check_lexicon(example.stated, game, example.record.path, is_given=True)
        refuse_no_game(game)
        games = options.games or fewer_if_slow(GAMES, game)
        game = replace(game, values=recorded.values)
        experiment = Evaluation(game, games, options.seed, options.objective)
        result["simulated"] = experiment.result(conduct_evaluation(experiment, placement))
    if page:
        from analysis.report.pages import records_report  # matplotlib is slow to import

        result["report"] = str(page)
        write_new(page, records_report(result).encode())
    return result, Measurement(BatchTally.of(recorded.whole), recorded.rules.tiles).outcomes


def _gathered(options: EvaluateOptions) -> tuple[RecordedGames, OpenedRecord, list[SkippedFile]]:
    """The games under the commonest rules and values, one of them, and the other files."""
    groups: dict[object, tuple[RecordedGames, OpenedRecord]] = {}

    def add(opened: OpenedRecord) -> None:
        if opened.record.values not in (None, opened.values):
            cause = f"{opened.record.path}: it was played under other values than --values"
            raise opening.BadRecordError(cause, OTHER_RULES)
        if (key := (opened.rules, opened.values)) not in groups:
            groups[key] = RecordedGames(*key), opened
        groups[key][0].add(replace(opened.record, values=opened.values))

    skipped = each_record(options.records, options, add)[1]
    chosen, *rest = sorted(groups.values(), key=lambda group: -len(group[0].files))
    cause = "most of the games have other rules or values"
    skipped += [skipped_file(file, OTHER_RULES, cause) for group, _ in rest for file in group.files]
    return *chosen, skipped

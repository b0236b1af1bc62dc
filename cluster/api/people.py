"""`evaluate --records`: bids from people's games."""

from dataclasses import replace
from pathlib import Path

from analysis.bids import Measurement
from analysis.experiments.fixed import Evaluation
from analysis.people.games import OTHER_RULES, UNREADABLE, PeoplesGames, skip
from cluster import measure
from cluster.api import options as o
from cluster.api.record_files import (
    BadRecordError,
    Opened,
    OtherRulesError,
    RecordFiles,
    as_bad_record,
)
from cluster.api.results import RecordsResult
from cluster.api.stated import check_lexicon
from cluster.store.outputs import make_room, write_new
from sim.errors import InputError
from sim.records.replay import own_values


def evaluate_records(
    given: o.Files,
    games: int | None,
    leaves: o.NameOrFile,
    page: Path | None,
    options: o.PlayOptions,
) -> RecordsResult:
    """With `games`, so many of self-play under the same rules are set beside them."""
    records, placement = RecordFiles(given, options), o.placement_of(options)
    if not records.paths:
        raise InputError("records: give at least one file or folder")
    make_room([page] if page else [])
    people, example, others = _gathered(records)
    document = people.document(others)
    document |= {"simulated": None, "report": page and str(page)}
    if not document["by_rack"]["games"]:
        first, reasons = document["skipped_files"][0], document["skipped"].items()
        counts = ", ".join(f"{reason}: {count}" for reason, count in reasons)
        raise InputError(f"no game can be used ({counts}). {first['file']}: {first['cause']}")
    if games:
        game = replace(o.played_game_of(example.options, leaves), values=people.values)
        check_lexicon(example.stated, game)
        experiment = Evaluation(game, games, options["seed"])
        state = measure.evaluate(experiment, placement, [], None)
        document["simulated"] = experiment.document(state) | {"lexicon": game.lexicon.name}
    if page:
        from analysis.report.pages import people_report

        write_new(page, people_report(document).encode())
    return RecordsResult(document, Measurement(people.whole, people.rules.tiles).outcomes)


def _gathered(
    records: RecordFiles[o.PlayOptions],
) -> tuple[PeoplesGames, Opened[o.PlayOptions], list[dict[str, str]]]:
    """The games under the commonest rules and values, one of them, and the other files."""
    groups: dict[object, tuple[PeoplesGames, Opened[o.PlayOptions]]] = {}
    skipped = []
    for path in records:
        try:
            opened = records.open(path)
            record = replace(opened.record, values=opened.record.values or opened.values)
            values = own_values(record, opened.rules)
            if opened.values not in (None, values):
                raise OtherRulesError("it was played under other values than --values")
            if (key := (opened.rules, values)) not in groups:
                groups[key] = PeoplesGames(opened.rules, values), opened
            with as_bad_record():
                groups[key][0].add(record)
        except BadRecordError as error:
            reason = OTHER_RULES if isinstance(error, OtherRulesError) else UNREADABLE
            skipped.append(skip(path, reason, str(error)))
    if not groups:
        raise InputError(f"no record can be read. {skipped[0]['file']}: {skipped[0]['cause']}")
    chosen, *rest = sorted(groups.values(), key=lambda group: -len(group[0].files))
    cause = "most of the games have other tiles or values"
    skipped += [skip(file, OTHER_RULES, cause) for group, _ in rest for file in group.files]
    return *chosen, skipped

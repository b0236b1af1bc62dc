"""`evaluate --records`: bids from people's games."""

from dataclasses import replace
from pathlib import Path

from analysis import defaults
from analysis.measure.bids import Measurement, Objective
from analysis.options import game as o
from analysis.play.evaluation import Evaluation
from analysis.records.bids import PeoplesGames
from analysis.records.opening import check_lexicon, with_named_lexicon
from analysis.records.replay import OTHER_RULES, skipped_file
from cluster.api.results import RecordsResult
from cluster.queries import games as measure
from cluster.queries.record_files import BadRecordError, Opened, RecordFiles
from cluster.store.outputs import make_room, write_new
from sim.errors import InputError
from sim.records.replay import own_values


def evaluate_records(
    given: o.Files,
    games: int | None,
    objective: Objective | None,
    hidden_racks: bool,
    leaves: o.NameOrFile,
    page: Path | None,
    options: o.PlayOptions,
) -> RecordsResult:
    """With `games`, so many of self-play under the same rules are set beside them."""
    records, placement = RecordFiles(given, options), o.placement_of(options)
    o.lexicon_of(options["lexicon"])  # a mistyped name is refused before the records are read
    make_room([page] if page else [])
    people, example, others = _gathered(records)
    document = people.document(others, hidden_racks)
    # Few real games are close, so by default their bids go by the spread.
    document |= {"objective": objective or "spread", "simulated": None}
    document |= {"report": page and str(page)}
    if not (document["by_rack"]["games"] if hidden_racks else document["games"]):
        first, reasons = document["skipped_files"][0], document["skipped"].items()
        counts = ", ".join(f"{reason}: {count}" for reason, count in reasons)
        hint = ". --hidden-racks gives biased bids from those that show one player's racks"
        raise InputError(
            f"no game can be used ({counts}). {first['file']}: {first['cause']}"
            + hint * bool(people.by_rack.games)
        )
    if games:
        stated = example.stated
        game = o.played_game_of(with_named_lexicon(example.options, stated), leaves, stated)
        check_lexicon(stated, game, example.record.path, is_given=True)  # no move is judged
        game = replace(game, values=people.values)
        experiment = Evaluation(game, games, options["seed"], objective or defaults.OBJECTIVE)
        document["simulated"] = experiment.document(
            measure.evaluate(experiment, placement, [], None)
        )
    if page:
        from analysis.report.pages import people_report

        write_new(page, people_report(document).encode())
    return RecordsResult(document, Measurement(people.whole, people.rules.tiles).outcomes)


def _gathered(
    records: RecordFiles[o.PlayOptions],
) -> tuple[PeoplesGames, Opened[o.PlayOptions], list[dict[str, str]]]:
    """The games under the commonest rules and values, one of them, and the other files."""
    groups: dict[object, tuple[PeoplesGames, Opened[o.PlayOptions]]] = {}

    def add(opened: Opened[o.PlayOptions]) -> None:
        record = replace(opened.record, values=opened.record.values or opened.given)
        values = own_values(record, opened.rules)
        if opened.given not in (None, values):
            cause = f"{record.path}: it was played under other values than --values"
            raise BadRecordError(cause, OTHER_RULES)
        if (key := (opened.rules, values)) not in groups:
            groups[key] = PeoplesGames(opened.rules, values), opened
        groups[key][0].add(record)

    skipped = records.each(add)[1]
    chosen, *rest = sorted(groups.values(), key=lambda group: -len(group[0].files))
    cause = "most of the games have other rules or values"
    skipped += [skipped_file(file, OTHER_RULES, cause) for group, _ in rest for file in group.files]
    return *chosen, skipped

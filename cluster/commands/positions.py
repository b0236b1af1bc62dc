"""How the study of one position is shown."""

from typing import Any

from cluster.api import Result
from cluster.terminal import print_table, say


def show_moves(result: Result) -> None:
    document = result.to_dict()
    rows = document["moves"]
    cells = [(row["text"], f"{row['score']}", f"{row['equity']:.3f}") for row in rows]
    if "rollouts" not in document:
        print_table(("move", "score", "equity"), cells)
        return
    simulated = [
        (_about(row, "win_rate", ".1%"), _about(row, "mean_equity", "+.1f")) for row in rows
    ]
    headings = "move", "score", "equity", "wins", "mean equity"
    print_table(headings, (a + b for a, b in zip(cells, simulated, strict=True)))
    plies, deals = document["plies"], document["rollouts"]
    reach = f"for {plies} more turn{'s' * (plies > 1)}" if plies else "to the end"
    say(
        "",
        f"Each move met the same {deals:,} deal{'s' * (deals > 1)} of the unseen tiles, and static "
        f"players went on {reach} ({document['rollouts_per_second']:,.0f} rollouts a second).",
        "Mean equity is the change in the mover's lead by then, with the tiles kept counted in.",
    )


def _about(row: dict[str, Any], key: str, style: str) -> str:
    error = row[f"{key}_se"]
    return format(row[key], style) + (f" ± {error:{style.lstrip('+')}}" if error else "")


def show_endgame(result: Result) -> None:
    document = result.to_dict()
    for number, text in enumerate(document["line"], 1):
        say(f"{number:>2}. {text}")
    say("This line ends {} to {}.".format(*document["scores"]))
    if document["exact"]:
        say(f"Exact: the mover's spread changes by {document['value']:+}.")
    else:
        low, high = ("unknown" if bound is None else f"{bound:+}" for bound in document["bounds"])
        say(f"Not exact: about {document['value']:+}; lower bound {low}, upper bound {high}.")
    if document["outcome"]:
        say(f"With best play the mover's result is a {document['outcome']}.")


def _mix(moves: list[dict[str, Any]]) -> str:
    texts = (" or ".join([move["text"], *move.get("same_as", ())]) for move in moves)
    return ", ".join(
        f"{text} {move['probability']:.1%}" for text, move in zip(texts, moves, strict=True)
    )


def show_preendgame(result: Result) -> None:
    document = result.to_dict()
    draws = ", ".join(
        f"{draw['tiles'] or 'none'} {draw['value']:+.3f}" for draw in document["draws"]
    )
    say(f"Play: {_mix(document['moves'])}")
    say(f"Value: {document['value']:+.4f} (wins less losses). By the tiles drawn: {draws}")
    proof = "exact"
    if not document["exact"]:
        proof = "NOT exact: {moves:,} moves and {replies:,} replies are undecided".format(
            **document["undecided"]
        )
    say(f"Exploitability: {document['exploitability']:.2g} ({proof})")
    if len(document["racks"]) > 1:
        say("", "The mover, by rack:")
        say(*(f"  {r['rack']} ({r['value']:+.3f}): {_mix(r['moves'])}" for r in document["racks"]))
    if document["replies"]:
        say("", "The opponent:")
        say(
            *(
                f"  after {r['after']}, with {r['rack']}: {_mix(r['moves'])}"
                for r in document["replies"]
            )
        )
    say("", "Lines that matter:")
    for line in document["lines"]:
        ending = " {} to {}".format(*line["scores"]) if line["scores"] else ""
        ending += "" if line["scores_exact"] else " (spread not proven)"
        ending += "" if line["in_equilibrium"] else " (she avoids this)"
        deal = "{rack} draws {draw} against {opponent_rack}".format(**line)
        say(f"  {deal}: {', '.join(line['moves'])}: {line['result']}{ending}")
    say("", "This assumes:", *(f"  {line}" for line in document["assumptions"]))

"""A review in words and table cells, for the terminal and the page alike."""

from analysis.letters import Document

LEGEND = (
    "Loss: the points that a move gave up against the {player} player's choice, or with the bag "
    "empty against the solver's.",
    "Luck: how many points better the rack was than the average draw would have made it.",
    "? the record does not show enough. * a word that the lexicon lacks. ~ an estimate: the solver "
    "ran out of time, or the other rack is hidden, which makes luck read a little low.",
)
HEADINGS = "Turn", "Player", "Rack", "Played", "Best", "Drew", "Score", "Total", "Loss", "Luck"
TOTAL_HEADINGS = (
    "Player",
    "Games",
    "Turns known",
    "Loss a turn",
    "Draws known",
    "Luck",
    "Luck a draw",
)


def table_rows(game: Document) -> list[dict[str, str]]:
    """The two opening draws, and then each turn with the draw that followed it."""
    draws = {draw["turn"]: draw for draw in game["draws"]}
    empty = dict.fromkeys(map(str.lower, HEADINGS), "")
    rows = [empty | {"player": draw["player"]} | _draw_cells(draw) for draw in game["draws"][:2]]
    for turn in game["turns"]:
        cells = _draw_cells(draws[turn["turn"]]) if turn["turn"] in draws else {}
        rows.append(empty | _turn_cells(turn) | cells)
    return rows


def _turn_cells(turn: Document) -> dict[str, str]:
    is_rough = turn["method"] == "estimate"
    return {
        "turn": str(turn["turn"]),
        "player": turn["player"],
        "rack": turn["rack"] + "..." * (not turn["is_rack_known"]),
        "played": turn["played"] + "*" * turn["is_phony"] + " (off)" * turn["is_withdrawn"],
        "best": "" if turn["best"] in (None, turn["played"]) else turn["best"],
        "score": _short(turn["score"]),
        "total": _short(turn["total"]),
        "loss": "?" if turn["loss"] is None else "~" * is_rough + f"{turn['loss']:.1f}",
    }


def _draw_cells(draw: Document) -> dict[str, str]:
    if draw["luck"] is None:
        return {"drew": draw["drawn"] or "", "luck": "?"}
    luck = f"{round(draw['luck'], 1) + 0.0:+.1f}"
    return {"drew": draw["drawn"], "luck": "~" * (not draw["is_bag_known"]) + luck}


def _short(points: float) -> str:
    return f"{round(points, 1) + 0:g}"


def total_rows(players: list[Document]) -> list[tuple[str, ...]]:
    """Under TOTAL_HEADINGS."""
    return [
        (
            player["name"],
            f"{player['games']:,}",
            "{turns_known:,} of {turns:,}".format(**player),
            _amount(player, "loss_per_turn", ".1f"),
            "{draws_known:,} of {draws:,}".format(**player),
            _luck(player, "luck", "+,.0f"),
            _luck(player, "luck_per_draw", "+.2f"),
        )
        for player in players
    ]


def _amount(row: Document, key: str, style: str) -> str:
    if row[key] is None:
        return "?"
    error = row.get(f"{key}_se")
    return format(row[key], style) + (f" ± {error:{style.lstrip('+')}}" if error else "")


def _luck(player: Document, key: str, style: str) -> str:
    return "~" * bool(player["draws_rough"]) + _amount(player, key, style)


def game_verdict(game: Document) -> list[str]:
    """A sentence for each player."""
    lines = []
    for player in game["players"]:
        play, luck = "no turn can be judged", "no draw is shown"
        if player["loss"] is not None:
            play = f"moves lost {player['loss']:.0f}{_part(player, 'turns')}"
        if player["luck"] is not None:
            luck = f"draws were worth {_luck(player, 'luck', '+.0f')}{_part(player, 'draws')}"
        lines.append(f"{player['name']} scored {_short(player['score'])}: {play}, and {luck}.")
    return lines


def _part(player: Document, things: str) -> str:
    known, count = player[f"{things}_known"], player[things]
    return f" ({known} of {count} are known)" if known < count else ""

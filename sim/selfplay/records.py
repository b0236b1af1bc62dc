"""A game of self-play as a GCG record."""

from sim.constants import POINT
from sim.formats.gcg import VALUES_PRAGMA
from sim.formats.text import format_number
from sim.rules.layout import Square
from sim.rules.position import move_text
from sim.search.codes import decode
from sim.selfplay.shard import Table

_NAMES = ("first", "second")


def game_record(table: Table, number: int) -> str:
    """Plays game `number`."""
    table.play(range(number, number + 1))
    tiles, values = table.engine.rules.tiles, table.conditions.values
    lines = ["#character-encoding UTF-8", "#player1 first First", "#player2 second Second"]
    if values != tiles.face_values:
        pairs = (f"{tiles.names[t]}={format_number(values[t])}" for t in tiles.file_order)
        lines.append(f"{VALUES_PRAGMA} {' '.join(pairs)}")
    board: dict[Square, int] = {}
    totals = [0, 0]

    def write(seat: int, rack: str, action: str, score: int, sign: str = "+") -> None:
        totals[seat] += score
        amount = format_number((score if sign == "+" else -score) / POINT)
        lines.append(
            f">{_NAMES[seat]}: {rack} {action} {sign}{amount} {format_number(totals[seat] / POINT)}"
        )

    for index, turn in enumerate(table.log[: table.game["turns"]]):
        move = decode(int(turn["move"]), board, tiles)
        action = (
            move_text(move, board, tiles, ".") if move.placed else f"-{tiles.spell(move.returned)}"
        )
        write(index % 2, tiles.spell(turn["rack"][: turn["size"]]), action, int(turn["score"]))
        board.update(move.placed)
    racks = [tuple(player["rack"][: player["size"]]) for player in table.game["players"]]
    for seat, rack in enumerate(racks):
        held, value = tiles.spell(rack), table.engine.value_of(rack)
        if all(racks):
            write(seat, held, f"({held})", -value, "-" if value >= 0 else "+")
        elif rack:
            write(1 - seat, "", f"({held})", 2 * value)
    return "\n".join(lines) + "\n"

import itertools
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog

from analysis.preendgame.equilibrium import DoubleOracle
from analysis.preendgame.scope import Scope, deals
from analysis.preendgame.tree import Tree
from sim.endgame.solver import Solver
from sim.formats.cgp import format_cgp
from sim.formats.tilesets import tiles_text
from sim.rules.layout import Layout
from sim.rules.position import Position
from sim.rules.ruleset import Rules
from tests.support import games
from tests.support.helpers import engine_of, refusal, shared, simctl, simctl_json
from tests.support.oracle import Oracle, board_of, less

MIXED_SEED = 14
LAYOUT = Layout(("=  '", " -  ", '  " ', "'  ="), (1, 1))


def tiny_game(seed, bag):
    """Most tiles are X, which is in no word, so the whole tree can be written down."""
    random = games.rng(seed)
    live = "".join(sorted(random.choice(list("ABCD"), 5)))
    counts = Counter(live + "AB" + "X" * (9 + bag))
    values = (*random.integers(-2, 9, 4).tolist(), 0, 0)
    tiles = replace(games.tile_set("ABCDX", [*(counts[c] for c in "ABCDX"), 0]), face_values=values)
    strings = ["".join(w) for n in (2, 3, 4) for w in itertools.product("ABCD", repeat=n)]
    words = ["AB", *(word for word in strings if random.random() < 0.2 and word != "AB")]
    racks = sorted({"".join(two) + "X" * 5 for two in itertools.combinations(live, 2)})
    position = Position(
        {(1, 1): 0, (1, 2): 1},
        (tiles.rack(racks[0]), ()),
        (int(random.integers(-15, 15)) * 1000, 0),
        int(random.integers(6)),
    )
    return Rules(tiles, LAYOUT), words, position, racks


def solve(rules, words, position, racks):
    tiles = rules.tiles
    tree = Tree(engine_of(rules, words, tiles.face_values), position, None)
    solver, results = Solver(tree.engine, 12), {}
    search = DoubleOracle(
        tree, deals(tree, Scope(tuple(map(tiles.rack, racks)), None, None)), results
    )
    for wanted in search.requests():
        for end in wanted:
            results[end] = solver.outcome(tree.endgame_position(end)) * (1 - 2 * end.mover)
    return search.equilibrium()


class WholeGame:
    """Every deal, move and draw, written out with the naive oracle."""

    def __init__(self, rules, words, position, racks):
        tiles = rules.tiles
        self.oracle = Oracle(rules, words, tiles.face_values)
        self.sequences, self.views, self.payoffs = [{(): 0}, {(): 0}], [{}, {}], defaultdict(float)
        board = frozenset(board_of(position, tiles).items())
        pool = tiles.spell(position.racks[0] + position.unseen(tiles))
        mine = Counter(
            rack for rack in map("".join, itertools.combinations(pool, 7)) if rack in racks
        )
        for rack, ways in mine.items():
            hers = Counter(map("".join, itertools.combinations(less(pool, rack), 7)))
            for other, more in hers.items():
                state = (
                    board,
                    (rack, other),
                    less(pool, rack + other),
                    position.scores[0],
                    position.scoreless_turns,
                )
                self.walk(
                    ways / mine.total() * more / hers.total(),
                    (),
                    [(rack,), (other,)],
                    [0, 0],
                    *state,
                )

    def walk(self, chance, history, seen, last, board, racks, bag, lead, scoreless):
        turn, oracle = len(history) % 2, self.oracle
        sign = 1 - 2 * turn
        if not bag or scoreless == 6:
            final = lead + sign * oracle.minimax(board, racks[turn], racks[1 - turn], scoreless)
            self.payoffs[*last] += chance * np.sign(final)
            return
        view, sequences = (history, seen[turn]), self.sequences[turn]
        for play, score in (oracle._plays(board, racks[turn]) | {(): 0}).items():
            number = sequences.setdefault((view, play), len(sequences))
            self.views[turn].setdefault(view, (last[turn], set()))[1].add(number)
            draws = list(map("".join, itertools.combinations(bag, min(len(bag), len(play)))))
            for drawn, ways in Counter(draws).items():
                new_racks, new_seen, new_last = list(racks), list(seen), list(last)
                new_racks[turn] = "".join(sorted(less(racks[turn], [c for _, c in play]) + drawn))
                new_seen[turn], new_last[turn] = (*seen[turn], drawn), number
                state = (
                    board | set(play),
                    new_racks,
                    less(bag, drawn),
                    lead + sign * score,
                    0 if play else scoreless + 1,
                )
                self.walk(chance * ways / len(draws), (*history, play), new_seen, new_last, *state)

    def flow(self, player):
        matrix = sparse.lil_array((len(self.views[player]) + 1, len(self.sequences[player])))
        matrix[0, 0] = 1
        for row, (parent, children) in enumerate(self.views[player].values(), 1):
            matrix[row, parent], matrix[row, list(children)] = -1, 1
        return matrix

    def value(self, pure=False):
        """The most that the mover can guarantee, with or without chance of his own."""
        own, other = self.flow(0), self.flow(1)
        payoffs = sparse.lil_array((own.shape[1], other.shape[1]))
        for place, payoff in self.payoffs.items():
            payoffs[place] = payoff
        plans, prices = own.shape[1], other.shape[0]
        return -linprog(
            -np.eye(1, plans + prices, plans)[0],
            sparse.hstack([-payoffs.T, other.T]),
            np.zeros(other.shape[1]),
            sparse.hstack([own, sparse.csr_array((own.shape[0], prices))]),
            np.eye(1, own.shape[0])[0],
            [(0, 1)] * plans + [(None, None)] * prices,
            integrality=[int(pure)] * plans + [0] * prices,
        ).fun


@pytest.mark.parametrize(("seed", "bag"), [(seed, 1 + seed % 2) for seed in (0, *range(2, 8), 9)])
def test_equals_the_whole_game(seed, bag):
    game = tiny_game(seed, bag)
    equilibrium = solve(*game)
    assert equilibrium.is_exact
    assert equilibrium.responses[0].high == pytest.approx(WholeGame(*game).value(), abs=1e-6)


@pytest.mark.slow
@pytest.mark.usefixtures("cluster")
def test_a_game_that_needs_a_mixed_strategy(tmp_path, monkeypatch):
    monkeypatch.setattr("cluster.queries.endgames.cache_root", lambda: tmp_path)  # none is solved
    rules, words, position, racks = game = tiny_game(MIXED_SEED, 2)
    whole = WholeGame(*game)
    assert whole.value(pure=True) < whole.value() - 1e-3
    files = {
        "tiles": tiles_text(rules.tiles, rules.tiles.face_values, "magpie"),
        "board": "\n".join(["1, 1", *LAYOUT.rows]),
        "lexicon": "\n".join(words),
    }
    options = ["preendgame", format_cgp(position, rules), "--racks", ",".join(racks)]
    for name, text in files.items():
        (tmp_path / name).write_text(text)
        options += [f"--{name}", tmp_path / name]
    hurried = simctl_json(*options, "--max-time", "0.000001s")
    assert (hurried["exact"], hurried["value"], hurried["exploitability"]) == (False, None, None)
    assert hurried["moves"] == hurried["racks"] == hurried["replies"] == hurried["lines"] == []
    out, _ = simctl(*options, "--max-time", "0.000001s")
    assert "No equilibrium was found in time" in out
    assert "Value" not in out
    result = simctl_json(*options)
    assert result["exact"]
    assert result["exploitability"] < 1e-6
    assert result["scope_value_bounds"] == pytest.approx([whole.value()] * 2, abs=1e-6)
    assert any(len(rack["moves"]) > 1 for rack in result["racks"])
    # Every endgame is remembered, so no cluster is needed the second time.
    assert simctl_json(*options, "--address", "127.0.0.1:1") == result


PUBLISHED = (
    "5U4OHMIC/5N3WREATH/5T4FAX2/5i3B1V3/5N3L1E3/5G2VELDT2/5E3S5/5DREKS1F3/8YELL3/4ABASER1U3/"
    "4GYM3ZO3/WAITE5OR2J/10OI2A/3QUOIT1PINNER/4RENEGADE2P ACDIOT?/ 431/392 0"
)


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
def test_a_published_position_with_a_pure_answer():
    result = simctl_json("preendgame", PUBLISHED, "--lexicon", shared("lexica/csw24.dawg"))
    assert result["moves"] == [{"text": "C6 ACIDOTIc", "probability": 1}]
    assert (result["value"], result["exact"]) == (1, True)


@pytest.mark.parametrize(
    ("position", "options", "cause"),
    [
        (PUBLISHED.replace("ACDIOT?", "ACDIOTZ"), (), "2 of Z"),
        (PUBLISHED.replace("OHMIC", "OH3"), ("--racks", "ACDIOT?"), "it holds 5"),
        (PUBLISHED.replace("5U4OHMIC", "5U9").replace("4RENEGADE2P", "15"), (), "has 1 to 7"),
        (PUBLISHED.replace("ACDIOT?", "ACDIOT"), (), "only ACDIOT is known"),
        (PUBLISHED, ("--moves", "A1 DOT"), "A1 DOT is not a legal move"),
        (PUBLISHED, ("--racks", "QACDIOT"), "not among"),
        (PUBLISHED, ("--opponent-racks", "AAAAAAA"), "too few tiles"),
    ],
    ids=range(7),
)
def test_impossible_positions(position, options, cause):
    assert cause in refusal("preendgame", position, *options)

import itertools
import json
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from analysis.odds.bingos import bingo_ways
from analysis.odds.draws import Drawing, tiles_of
from analysis.report.numbers import one_in
from sim.rules.ruleset import Rules
from tests.support import games
from tests.support.helpers import game_of, refusal, simctl, simctl_json


def test_known_counts_need_neither_ray_nor_numba():
    script = (
        "import sys; from cluster.commands.main import run;"
        "run(['prob', 'boot', 'RED', 'axe', 'zoology', '--json']);"
        "assert not {'ray', 'numba', 'polars', 'scipy'} & set(sys.modules)"
    )
    rows = json.loads(subprocess.check_output([sys.executable, "-c", script]))["words"]
    assert [row["ways"] for row in rows] == [114_327_888, 1_249_373_480, 823_897_928, 11_840]
    assert all(row["probability"] == row["ways"] / 16_007_560_800 for row in rows)


@pytest.mark.parametrize("seed", range(40))
def test_equals_brute_force(seed):
    random = games.rng(seed)
    tiles = games.tile_set("ABCD", [*random.integers(4, 6, 3).tolist(), 3, seed % 4])
    bag = random.permutation(
        [t for t, count in enumerate(tiles.counts) for _ in range(count)]
    ).tolist()
    held, gone, size = int(random.integers(3)), int(random.integers(4)), int(random.integers(6))
    word, is_wild = "".join(random.choice(list("ABCD"), random.integers(1, 6))), seed % 5 != 0
    draw = Drawing.of(tiles, size, tuple(bag[:held]), tuple(bag[held : held + gone]), is_wild)
    hands = [
        Counter(tiles.spell([*bag[:held], *drawn]))
        for drawn in itertools.combinations(bag[held + gone :], size)
    ]
    assert draw.total == len(hands)
    assert draw.ways(tiles_of(word, tiles)) == sum(
        (Counter(word) - hand).total() <= hand["?"] * is_wild for hand in hands
    )


@pytest.mark.parametrize("seed", range(25))
def test_the_chance_of_a_bingo_equals_brute_force(seed):
    random = games.rng(seed)
    tiles = games.tile_set("ABCDE", [4, 4, 3, 3, 1, seed % 5])
    words = {"".join(random.choice(list("ABCDE"), size)) for size in [6, 8, *[7] * 12]}
    bag = random.permutation(np.repeat(range(6), tiles.counts)).tolist()
    held, gone, is_wild = seed % 8, 1 + seed % 5, seed % 6 != 1
    draw = Drawing.of(tiles, 7 - held, tuple(bag[:held]), tuple(bag[-gone:]), is_wild)
    drawn = itertools.combinations(bag[held:-gone], 7 - held)
    spelled, racks = Counter(), 0
    for rack, ways in Counter(tiles.spell([*bag[:held], *more]) for more in drawn).items():
        wild = rack.count("?") * is_wild
        found = [w for w in words if len(w) == 7 and (Counter(w) - Counter(rack)).total() <= wild]
        spelled.update(dict.fromkeys(found, ways))
        racks += ways * bool(found)
    listed = game_of(Rules(tiles), words, tiles.face_values).lexicon.words
    ways, best = bingo_ways(draw, listed, None)
    assert ways == racks
    assert {tiles.write(word): draw.ways(word) for word in best} == spelled
    assert list(map(draw.ways, best)) == sorted(spelled.values(), reverse=True)


def test_anagrams_count_once(save):
    options = "--lexicon", save("RETAINS\nNASTIER\n"), "--held", "TISANE", "--gone", "R?"
    result = simctl_json("prob", "--bingo", *options)
    assert (result["ways"], result["draws"], result["probability"]) == (6, 92, 6 / 92)
    assert [row["ways"] for row in result["words"]] == [6, 6]


@pytest.mark.parametrize("options", ["", "--no-blanks", "--held ?R --gone EEE --draw 3"])
def test_the_simulation_agrees(options):
    [row] = simctl_json("prob", "RED", "--simulate", 400_000, *options.split())["words"]
    low, high = row["simulated_interval"]
    assert high - low < 0.004
    assert abs(row["simulated"] - row["probability"]) < high - low


def test_a_length_ranks_the_lexicon(tmp_path):
    (path := tmp_path / "words.txt").write_text("ZOOLOGY\nRETINAE\nBOOT\nRETAINS\n")
    rows = simctl_json("prob", 7, "--lexicon", path)["words"]
    assert [row["word"] for row in rows] == ["RETINAE", "RETAINS", "ZOOLOGY"]


def test_refusals():
    assert "only 1" in refusal("prob", "QUIZ", "--held", "Q", "--gone", "Q")
    assert "cannot draw 101" in refusal("prob", "QUIZ", "--draw", 101)
    assert "cannot be spelled" in refusal("prob", "Q?IZ")
    assert "2 to 15" in refusal("prob", 16)
    assert "give a word" in refusal("prob")
    assert "takes no word" in refusal("prob", "QUIZ", "--bingo")
    assert "a rack has 7" in refusal("prob", "--bingo", "--held", "ABCDEFGH")


@pytest.mark.parametrize(
    ("chance", "text"),
    [
        (1 / 140.02, "140"),
        (1 / 23_456, "23,500"),
        (1 / 999_700, "1 million"),
        (4e-16, "2,500 trillion"),
    ],
)
def test_a_small_chance_in_words(chance, text):
    assert one_in(chance) == f"1 in {text}"


def test_only_a_small_chance_is_also_given_in_words():
    rare, common, never = simctl("prob", "ZOOLOGY", "AE", "PIZZAZZ")[0].splitlines()
    assert rare.endswith("1 in 1.35 million")
    assert "1 in" not in common + never

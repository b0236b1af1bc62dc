"""Inputs that need no file give what the file would have given."""

import errno
import shutil

import polars as pl
import pytest

from cluster import api
from sim import cache
from sim.formats.values import values_csv
from sim.rules.tiles import ENGLISH
from tests.support.helpers import DATA, SMALL_GAME, game_with, refusal, simctl_json

CHANGED = tuple(
    {"Q": 12.5, "?": -3}.get(name, value)
    for name, value in zip(ENGLISH.names, ENGLISH.face_values, strict=True)
)
WORDS = ["word", "QI", "zee", " ZEES ", "ZEE"]


@pytest.mark.parametrize(
    "values",
    [
        "Q=12.5,?=-3",
        "q = 12,5; blank = \u22123",
        ["Q=12.5", "_=-3"],
        {"Q": 12.5, "?": -3},
        {"Q": {"value": 12.5, "bid": 0}, "?": {"value": -3}},
        pl.DataFrame({"letter": ["?", "Q"], "bid": [1, 2], "value": [-3.0, 12.5]}),
        pl.LazyFrame({"letter": ["?", "Q"], "value": [-3.0, 12.5]}),
    ],
    ids=range(7),
)
def test_some_values_change_and_the_others_stay(values):
    assert game_with(values=values).values == CHANGED


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ("Q=twelve", "'twelve' is not a number"),
        ("Q=12,Q=13", "Q is given as both 12 and 13"),
        ("Ä=1", "not a tile"),
        ("Q=1,200", "thousands separator"),
        ("Q=500", "too large"),
        ("Q=", "form Q=12"),
        ("Q=12.csv", "no such file"),
    ],
)
def test_bad_values_are_refused(values, cause):
    assert cause in refusal("bench", "--values", values)


def test_a_repeated_option_loses_no_change():
    line = "moves", f"{'15/' * 14}15 HS/ 0/0 0", "--leaves", "none", "--top", 1
    [best] = simctl_json(*line, "--values", "H=12", "--values", "S=5")["moves"]
    assert best["score"] == 2 * (12 + 5)
    assert "not both" in refusal(*line, "--values", "valett", "--values", "S=5")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"lexicon": []}, "the list holds no words"),
        ({"values": pl.DataFrame({"letter": ["Q"]})}, "no column called value"),
    ],
    ids=range(2),
)
def test_what_an_input_lacks_is_named(given, cause):
    with pytest.raises(api.InputError, match=cause):
        game_with(**given)


def test_a_file_may_have_an_equals_sign_in_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Q=3").write_text(values_csv(CHANGED, ENGLISH))
    assert game_with(values="Q=3").values == CHANGED


def test_the_others_stay_as_a_record_has_them(save):
    own = " ".join(f"{name}=2" for name in ENGLISH.names)
    record = save(f"#description simctl values {own}\n>a: QI 8G QI +8 8\n", "own.gcg")
    assert api.replay(record, values="Q=20")["games"][0]["scores"] == [44, 0]


def test_a_list_of_words_is_that_lexicon(save):
    listed, file = game_with(lexicon=WORDS), game_with(lexicon=save("QI\nWORD\nZEE\nZEES"))
    assert listed.lexicon.digest == file.lexicon.digest
    assert game_with(lexicon=pl.Series(WORDS)).lexicon.digest == file.lexicon.digest
    assert len(game_with(vocabulary=set(WORDS)).words.words) == 4
    for bad in (["QI", None], ["QI\nZA"], ["ICE CREAM"], [DATA]):
        with pytest.raises(api.InputError, match="is not one word"):
            game_with(lexicon=bad)


def test_a_sweep_does_not_take_choices_for_words(save):
    path = save('[base]\nlexicon = ["csw", "nwl"]', "sweep.toml")
    assert "a list of choices goes under [grid]" in refusal("sweep", path, "--dry-run")


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
def test_a_run_keeps_inputs_that_had_no_file(tmp_path):
    brief = {"games": 100, "iterations": 1, "leaves": "none", **SMALL_GAME}
    brief["lexicon"] = ["EAT", "TEA", "ATE", "AT", "TA", "EATS", "SEAT", "TEAS", "ZETA", "RATES"]
    run = api.launch(out=tmp_path / "run", values={"Z": 7}, **brief)
    assert run["tiles"]["Z"]["old_value"] == 7
    again = api.launch(out=tmp_path / "again", values=run.tiles, **brief)
    assert again.tiles["old_value"].equals(run.tiles["value"], check_names=False)
    shutil.rmtree(api.launch.options(lexicon=brief["lexicon"]).lexicon.parent)
    assert simctl_json("resume", run.path) == run.to_dict()


def test_a_list_of_words_needs_no_room_in_the_cache(monkeypatch):
    write = cache.write_atomically

    def full(path, data):
        if path.is_relative_to(cache.cache_root()):
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, data)

    monkeypatch.setattr(cache, "write_atomically", full)
    assert len(game_with(lexicon=["FULL", "DISK"]).lexicon.words) == 2

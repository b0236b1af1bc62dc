"""The built-in list is the Letterpress list without its slurs."""

from tests.support.helpers import english_words, shared, simctl_json, words_in

# All that both tournament lists have dropped from SOWPODS and that is no slur. Most are plurals.
HARMLESS_ENDINGS = "UMS", "RHIZAS", "EMF", "EMFS", "TALES", "HAFIS", "JIGGED", "JIGGING", "SIDESES"


def test_it_has_no_slur_that_both_tournament_lists_have_struck():
    sowpods, nwl, csw = (
        set(words_in(shared(f"lexica/{name}.dawg"))) for name in ("sowpods", "nwl23", "csw24")
    )
    struck = (sowpods - nwl - csw) & set(english_words())
    assert len(struck) == 25
    assert all(word.endswith(HARMLESS_ENDINGS) for word in struck)


def test_nothing_else_has_changed():
    source = set(words_in(path := shared("lexica/letterpress.txt")))
    assert set(english_words()) < source
    assert len(source) - len(english_words()) == 353
    assert (
        simctl_json("bench", "--games", 300, "--lexicon", path)["signature"] == "5c47f3066a4573d3"
    )


def test_it_keeps_the_ordinary_words_that_resemble_them():
    words = set(english_words())
    assert {"JEWEL", "NIGGLE", "SPICE", "SQUAWK", "HONK", "MONGOOSE", "GYPSUM"} <= words
    assert not {"JEW", "WOG", "YID", "ABO", "SQUAW"} & words

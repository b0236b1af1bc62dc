"""How the work that one manifest describes differs from that of another."""

from collections.abc import Iterator

from analysis.options.declaration import flag
from cluster.store.directory import Stored
from cluster.store.inputs import settings_of
from sim.errors import InputError

_MOST_NAMED = 5  # differences, in one message


def refuse_other_work(where: object, stored: Stored, given: Stored, advice: str) -> None:
    """Files count by their contents, wherever they lie. The time allowed does not count."""
    try:
        found = list(dict.fromkeys(_differences(stored, given)))
    except (KeyError, TypeError, AttributeError):
        raise InputError(f"{where}: its manifest is damaged") from None
    if found:
        named = "; ".join(found[:_MOST_NAMED]) + "; and more" * (len(found) > _MOST_NAMED)
        raise InputError(
            f"{where} already holds a {stored['kind']} of other work: {named}. {advice}"
        )


def _differences(stored: Stored, given: Stored) -> Iterator[str]:
    if stored["kind"] != given["kind"]:
        yield f"this is a {given['kind']}"
    elif stored["kind"] != "sweep":
        yield from _setting_differences(stored, given, ignored="max_time")
    elif (there := len(stored["cells"])) != (here := len(given["cells"])):
        yield f"it has {there} cells there and {here} here"
    else:
        for old, new in zip(stored["cells"], given["cells"], strict=True):
            found = [f"in cell {old['name']}, {text}" for text in _setting_differences(old, new)]
            renamed = [f"cell {old['name']} is {new['name']} here"] * (old["name"] != new["name"])
            yield from found or renamed


def _setting_differences(stored: Stored, given: Stored, ignored: str = "") -> Iterator[str]:
    old, new = settings_of(stored), settings_of(given)
    # The line that began work under an earlier default still goes on with it.
    not_given = new.declared.keys() - stored.get("given", new.declared)
    inherited = {*not_given, *stored.get("inherited", ())} - set(given.get("given", new.declared))
    for name in (name for name in new.declared if name not in {ignored, *inherited}):
        there, here = (settings.texts(name) or ["not set"] for settings in (old, new))
        if all(files := [plan.get("inputs", {}).get(name) for plan in (stored, given)]):
            if files[0]["sha256"] != files[1]["sha256"]:
                yield f"{name} {here[0]} has other contents than the file that it began with"
        elif _terms(there) != _terms(here):
            yield f"{flag(name)} is {' '.join(there)} there and {' '.join(here)} here"


def _terms(texts: list[str]) -> set[str]:
    """Their order and their case mean nothing."""
    return {text.upper() for text in texts}

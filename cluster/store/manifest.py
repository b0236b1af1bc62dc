"""What a run or a sweep is to do, as its manifest says, and how two such pieces of work differ."""

import hashlib
import itertools
from collections.abc import Iterator
from pathlib import Path

from analysis.options.design import DesignSettings
from analysis.options.run import CommonSettings, Settings
from analysis.options.tile_terms import term_text
from analysis.sweep.comparison import axis_text
from cluster.store.directory import INPUTS, Document
from sim.errors import InputError
from sim.formats.text import LARGE_FILE, read_bytes

_MOST_NAMED = 5  # differences, in one message


def sha256(path: Path) -> str:
    return hashlib.sha256(read_bytes(path, LARGE_FILE)).hexdigest()


def copy_name(role: str, original: Path) -> str:
    return f"{INPUTS}/{role}{original.suffix.lower()}"


def describe(settings: CommonSettings, folder: Path | None = None) -> Document:
    """The settings, and each input file's hash: that of its copy in `folder`, if there is one."""
    inputs = {}
    for role, path in settings.files.items():
        copy = copy_name(role, path)
        source = folder / copy if folder and (folder / copy).is_file() else path
        inputs[role] = {"path": str(path.absolute()), "sha256": sha256(source), "copy": copy}
    return {"settings": settings.model_dump(mode="json"), "inputs": inputs, "literally": False}


def wanted(settings: CommonSettings) -> Document:
    """The same for `refuse_other_work`, with the settings that were left to their defaults."""
    unset = type(settings).model_fields.keys() - settings.model_fields_set
    return describe(settings) | {"unset": unset}


def is_literal(work: Document) -> bool:
    """Work from before format 5 goes on with its files as they were read then."""
    return bool(work.get("literally", True))


def refuse_other_work(where: object, stored: Document, given: Document, advice: str) -> None:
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


def _differences(stored: Document, given: Document) -> Iterator[str]:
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


def _setting_differences(stored: Document, given: Document, ignored: str = "") -> Iterator[str]:
    kind = DesignSettings if stored.get("kind") == "design" else Settings
    old, new = (kind.checked(work["settings"]).model_dump() for work in (stored, given))
    for settings, key in itertools.product((old, new), ("pins", "counts")):
        settings[key] = sorted({term_text(term).upper() for term in settings[key]})
    # The line that began work under an earlier default still goes on with it.
    inherited = given.get("unset", set()).intersection(stored.get("inherited", ()))
    for key in (key for key in old if key not in inherited):
        name = key.replace("_", "-").replace("pins", "pin")
        # A sweep of format 1 or 2 has no hashes, so its files count by their paths.
        files = [work.get("inputs", {}).get(key) for work in (stored, given)]
        if all(files):
            if files[0]["sha256"] != files[1]["sha256"]:
                yield f"{name} {new[key]} has other contents than the file that it began with"
        elif key != ignored and old[key] != new[key]:
            yield f"{name} is {_text(old[key])} there and {_text(new[key])} here"


def _text(value: object) -> str:
    if value is None or value == []:
        return "not set"
    return f"{value:.12g}" if isinstance(value, float) else axis_text(value)

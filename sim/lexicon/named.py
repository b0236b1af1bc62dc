"""Finding a lexicon by its name, in the folders of SIMCTL_LEXICA."""

import os
from pathlib import Path

from sim.defaults import BUILT_IN
from sim.errors import InputError
from sim.formats.file_rules import short_name

LEXICA_VARIABLE = "SIMCTL_LEXICA"
_SUFFIXES = ".kwg", ".dawg", ".txt"
# Where lexica lie, from the folder of Quackle, MAGPIE or Macondo, or from one on the way there.
_PLACES = [Path(top, end) for top in ("", "lexica", "data/lexica") for end in ("", "gaddag")]


def find_lexicon(name: str) -> Path | None:
    """The first, in the order of the folders. The name is compared, and never used as a path."""
    folders = filter(None, os.environ.get(LEXICA_VARIABLE, "").split(os.pathsep))
    for place in (Path(folder).expanduser() / place for folder in folders for place in _PLACES):
        files = [path for path in place.glob("*.*") if short_name(path.name) == short_name(name)]
        for suffix in _SUFFIXES:
            if found := [path for path in files if path.suffix.lower() == suffix]:
                return min(found)
    return None


def where_sought() -> str:
    """The end of a sentence that says that a name was not found."""
    if folders := os.environ.get(LEXICA_VARIABLE):
        return f"there is none of that name in {LEXICA_VARIABLE} ({folders})"
    return f"{LEXICA_VARIABLE}, which lists the folders that hold lexica, is not set"


def lexicon_file(given: str, folder: Path = Path()) -> Path | None:
    """From `built-in`, which gives None, or a file relative to `folder`, or else a name."""
    if given.lower() == BUILT_IN:
        return None
    path = folder / Path(given).expanduser()
    if path.suffix or Path(given).name != given or (path.exists() and not path.is_dir()):
        return path
    if found := find_lexicon(given):
        return found
    raise InputError(f"{path}: no such file. It may be a lexicon's name, but {where_sought()}")

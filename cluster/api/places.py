"""Where a run, a design or a sweep is kept: its directory and its mirror."""

import itertools
import re
import time
from pathlib import Path
from typing import Annotated

from analysis.options import game as o
from analysis.options.declaration import Option
from sim.errors import InputError

Out = Annotated[
    o.File | None, Option("The directory to write.", default_text="a new one under runs/")
]
Place = Annotated[o.File, Option("The directory of a run, a design or a sweep.", metavar="DIR")]
Mirror = Annotated[
    str | None, Option("Keep a copy at this URL, as in s3://bucket/name.", panel=o.WORK)
]
Resume = Annotated[
    bool, Option("Go on if --out or --mirror holds this same work; else start it.", panel=o.WORK)
]


def fetched_to(url: str) -> Path:
    from cluster.store.mirror.urls import public_url

    return Path("runs", Path(public_url(url)).name)


def local(path: o.File) -> Path:
    if re.match(r"\w\w+::?/", str(path)):  # it is not quoted, since it may hold a password
        raise InputError("this needs a directory, not a URL; `simctl resume URL` fetches a mirror")
    return Path(path)


def directory_for(out: o.File | None, kind: str, resume: bool, mirror: str | None) -> Path:
    if out is not None:
        return local(out)
    if resume:
        if mirror is None or mirror == "none":
            raise InputError("--resume needs --out or --mirror, to know where to look")
        return fetched_to(mirror)
    stem = f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}"
    paths = (Path("runs", stem + (f"-{n}" if n > 1 else "")) for n in itertools.count(1))
    return next(path for path in paths if not path.exists())

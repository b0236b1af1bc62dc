"""What the directories of all kinds of work share: a manifest, a lock and a status."""

import contextlib
import datetime
import errno
import hashlib
import itertools
import json
import logging
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, TypedDict, cast

from filelock import Timeout

from analysis.options.stamp import Stamp
from cluster.store import lock
from cluster.store.manifest import Stored, is_valid
from cluster.store.migrations.manifests import migrate
from cluster.store.mirror.urls import public_url
from sim.cache import write_atomically
from sim.defaults import AUTO
from sim.errors import InputError
from sim.formats.tilesets import FILE_NAMES

FORMAT_VERSION = 9
MANIFEST, STATUS, SUMMARY, REPORT = "manifest.json", "status.json", "summary.json", "report.html"
SPARE_MANIFEST, STATE, SPARE_STATE = "manifest.spare.json", "state.npz", "state.spare.npz"
MANIFESTS, STATES = (MANIFEST, SPARE_MANIFEST), (STATE, SPARE_STATE)
VALUES, LEAVES, HISTORY = "values.csv", "leaves.klv2", "history.parquet"
TILES, SHEETS, COMPARISON = "tiles.csv", "tiles.pdf", "comparison.csv"
BOARD, BOARD_SHEETS = "board.txt", "board.pdf"
WRITTEN = ".simctl-results.json"  # see `cluster.store.edits`
CELLS, INPUTS, EARLIER = "cells", "inputs", "earlier"
GAME, MENDED = f"{INPUTS}/game.npz", f"{INPUTS}/mended"
_CHARTED = "bids", "convergence", "paths", "counts_before", "counts_after", "interactions"
CHARTS = {name: f"figures/{name}.svg" for name in _CHARTED}
RUN_RESULTS = (VALUES, *FILE_NAMES.values(), LEAVES, HISTORY, *CHARTS.values(), REPORT, SUMMARY)
DESIGN_RESULTS = (TILES, SHEETS, BOARD, BOARD_SHEETS, *FILE_NAMES.values(), LEAVES, REPORT, SUMMARY)
DERIVED_RUN_RESULTS = (TILES, *RUN_RESULTS)  # with `--tiles auto`
SWEEP_RESULTS = (COMPARISON, REPORT, SUMMARY)  # and those of a comparison
# What new work would overwrite. Every other file in a directory is the user's, and is left alone.
RESERVED = (*MANIFESTS, *STATES, *RUN_RESULTS, COMPARISON, STATUS)
_OURS = "|".join(re.escape(Path(name).name) for name in (*RESERVED, *DESIGN_RESULTS, WRITTEN))
_SCRATCH = re.compile(rf"\.({_OURS})\.\d+\.tmp")  # of `write_atomically`

_UNWRITABLE = errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOENT, errno.ENOTDIR, errno.EEXIST
_OF_POOL = "workers", "busy", "seconds_left"

log = logging.getLogger(__name__)


class Status(TypedDict, total=False):
    state: str  # waiting, running, interrupted, stopped (for time), failed or finished
    updated: str
    stage: str | None
    player: str
    total_games: int
    games_per_second: int  # these four are the pool's
    workers: int
    busy: float | None
    seconds_left: int | None
    failure: str | None
    warnings: list[str]
    converged: bool  # these five are a run's
    tolerance: float
    goal: float | None
    iterations: int
    error: float | None
    trials: int  # a design's
    luck_share: float
    kind: str
    version: str | None
    command: str
    cells: list["Status"]
    name: str  # a cell's
    axes: dict[str, Any]


def local_path(path: Path) -> Path:
    if re.match(r"\w\w+::?/", str(path)):  # it is not quoted, since it may hold a password
        raise InputError("this needs a directory, not a URL; `simctl resume URL` fetches a mirror")
    return path


def result_names(manifest: Stored) -> tuple[str, ...]:
    run = DERIVED_RUN_RESULTS if manifest.get("settings", {}).get("tiles") == AUTO else RUN_RESULTS
    if "cells" in manifest:
        return SWEEP_RESULTS
    return {"design": DESIGN_RESULTS, "evaluation": (SUMMARY,)}.get(manifest["kind"], run)


def now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


def check_version(version: object, what: object) -> None:
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{what} has format version {version}, and this simctl reads versions up to "
            f"{FORMAT_VERSION}: upgrade simctl"
        )


def json_file(document: object) -> bytes:
    return (json.dumps(document, indent=1, allow_nan=False) + "\n").encode()


def parse_json(data: bytes | None) -> Stored | None:
    """None if it is missing or damaged."""
    with contextlib.suppress(ValueError):
        document = json.loads(data or b"")
        return document if isinstance(document, dict) else None
    return None


def parse_manifest(data: bytes | None, where: object) -> Stored | None:
    """None if it is missing or damaged. It is brought up to the current format, but its
    `format_version` stays as stored."""
    manifest = parse_json(data)
    if manifest is None or not {"format_version", "kind"} <= manifest.keys():
        return None
    check_version(manifest["format_version"], where)
    try:
        migrate(manifest)
    except (LookupError, TypeError, AttributeError):
        return None
    return manifest if is_valid(manifest) else None


def earlier_names(number: int) -> list[str]:
    """The files of a run's result before it was carried on for the `number`-th time."""
    return [f"{EARLIER}/{number}/{name}" for name in DERIVED_RUN_RESULTS]


class Directory:
    def __init__(self, path: Path, trusted: Collection[str] = ()) -> None:
        self.path, self.trusted = path, trusted  # see `cluster.store.trust`

    def write(self, name: str, data: bytes | str) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path / name, data.encode() if isinstance(data, str) else data)

    def write_json(self, name: str, document: object) -> None:
        self.write(name, json_file(document))

    def read(self, name: str) -> bytes | None:
        with contextlib.suppress(OSError):
            return (self.path / name).read_bytes()
        return None

    def read_json(self, name: str) -> Stored | None:
        """None if the file is missing or damaged."""
        return parse_json(self.read(name))

    def own_results(self) -> list[str]:
        """Those that simctl may write. A chart's name may be taken by a file of the user's."""

        def is_users(name: str) -> bool:
            path = self.path / name
            is_taken = path.exists() or path.parent.is_file()
            return is_taken and b"<dc:title>simctl<" not in (self.read(name) or b"")

        names = result_names(self.whole_manifest() or {"kind": "run"})
        return [name for name in names if not (name in CHARTS.values() and is_users(name))]

    def earlier_results(self) -> list[str]:
        folders = (earlier_names(number) for number in itertools.count(1))
        kept = itertools.takewhile(lambda names: (self.path / names[-1]).exists(), folders)
        return list(itertools.chain(*kept))

    def refuse_if_used(self, planned: Stored) -> None:
        """If the work of this manifest would overwrite anything."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path}: not a directory")
        if manifest := self.whole_manifest():
            raise InputError(
                f"{self.path} already holds a {manifest['kind']}: continue it with --resume or "
                "`simctl resume`, or give another --out"
            )
        cells = (f"{CELLS}/{cell['name']}" for cell in planned.get("cells", ()))
        taken = [self.path / name for name in (*RESERVED, *result_names(planned), *cells)]
        # An equal copy of an input is one that a killed driver left, or the very file given.
        for entry in planned.get("inputs", {}).values():
            if hashlib.sha256(self.read(entry["copy"]) or b"").hexdigest() != entry["sha256"]:
                taken.append(self.path / entry["copy"])
        if b"parts.npy" not in (self.read(GAME) or b""):
            taken.append(self.path / GAME)
        for path in (path for path in taken if path.exists() or path.is_symlink()):
            raise InputError(f"{path} would be overwritten: give another --out")

    @property
    def has_manifest(self) -> bool:
        return any((self.path / name).exists() for name in MANIFESTS)

    def write_manifest(self, contents: Stored) -> None:
        """The spare is written first, so that even one copy shows the directory to be simctl's."""
        manifest = {"created": now(), **contents, "format_version": FORMAT_VERSION}
        if manifest.get("mirror"):
            manifest["mirror"] = public_url(manifest["mirror"])
        for name in reversed(MANIFESTS):
            self.write_json(name, manifest)

    def adopt(self, manifest: Stored, mirror: str) -> None:
        """Become a copy of a mirror. Its manifest is enough: `resume` fetches the rest."""
        if not (self.path / SPARE_MANIFEST).exists():
            self.refuse_if_used(manifest)
        self.write_manifest(manifest | {"mirror": mirror})

    def upgrade(self) -> None:
        """Call this before writing to a directory that may be of an earlier format, so that an
        earlier simctl refuses it and does not take the new files for damaged ones. It also mends
        a damaged copy of the manifest."""
        manifest = self.whole_manifest()
        is_sound = self.read(MANIFEST) == self.read(SPARE_MANIFEST)
        if manifest and (manifest["format_version"] < FORMAT_VERSION or not is_sound):
            self.write_manifest(manifest)

    @property
    def goal(self) -> float | None:
        """The tolerance that `resume` was last given."""
        goals: list[float] = self.manifest().get("goals", [])
        return goals[-1] if goals else None

    def set_goal(self, tolerance: float | None) -> None:
        """All are kept, so that of two copies of a directory the later has the longer list."""
        if tolerance and tolerance != self.goal:
            manifest = self.manifest()
            goals = [*manifest.get("goals", []), tolerance]
            self.write_manifest(manifest | {"goals": goals})

    def whole_manifest(self) -> Stored | None:
        copies = (parse_manifest(self.read(name), self.path) for name in MANIFESTS)
        return next(filter(None, copies), None)

    def manifest(self) -> Stored:
        if not self.has_manifest:
            kinds = "a run, a design, a sweep or a comparison"
            raise InputError(f"{self.path}: not the directory of {kinds}")
        if (manifest := self.whole_manifest()) is None:
            raise InputError(f"{self.path / MANIFEST}: damaged or truncated")
        if parse_manifest(self.read(MANIFEST), self.path) != manifest:
            log.warning(f"{self.path / MANIFEST} is damaged; using its spare copy")
        return manifest

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Be the directory's only driver."""
        if self.read(lock.LOCK) and not self.has_manifest:  # locking would empty it
            raise InputError(f"{self.path / lock.LOCK} would be overwritten: give another --out")
        with contextlib.ExitStack() as held:
            try:
                self.path.mkdir(parents=True, exist_ok=True)
                held.enter_context(lock.held(self.path))
            except Timeout:
                raise InputError(f"{self.path} is in use by another simctl") from None
            except OSError as error:
                if error.errno not in _UNWRITABLE:
                    raise
                advice = "give --out a directory that can be written"
                if self.has_manifest:
                    advice = "copy it to where it can be written, and resume the copy"
                raise InputError(f"{self.path}: {str(error.strerror).lower()}; {advice}") from None
            for path in [*self.path.glob(".*.tmp"), *self.path.glob("figures/.*.tmp")]:
                if _SCRATCH.fullmatch(path.name):  # left by a driver that was killed
                    path.unlink()
            yield

    @property
    def is_live(self) -> bool:
        return lock.is_held(self.path)

    def write_status(self, status: Status) -> None:
        self.write_json(STATUS, status | {"updated": now()})

    def status(self, is_live: bool | None = None) -> Status:
        """Unless told, it looks whether a driver has the directory."""
        status: Any = self.read_json(STATUS)
        if status is None or not isinstance(status.get("state"), str):
            summary = self.read_json(SUMMARY) or {}
            own = Status.__annotations__.keys() - Stamp.__annotations__
            known = {key: summary[key] for key in own if key in summary}
            ended = "stopped" if summary.get("stop_reason") == "time" else "finished"
            status = {**known, "state": ended if summary else "waiting"}
        if status["state"] == "running" and not (self.is_live if is_live is None else is_live):
            status = {key: status[key] for key in status if key not in _OF_POOL}
            status["state"] = "interrupted"
        return cast(Status, status)

    def cell(self, cell: Stored) -> "Directory":
        return Directory(self.path / CELLS / cell["name"], self.trusted)

    def whole_status(self) -> Status:
        """With its kind, and a sweep's with that of each cell."""
        manifest = self.manifest()
        status: Status = {"kind": manifest["kind"], **self.status()}
        for cell in manifest.get("cells", ()):
            own = self.cell(cell).status()
            own |= {"name": cell["name"], "axes": cell["axes"]}
            status.setdefault("cells", []).append(own)
        return status

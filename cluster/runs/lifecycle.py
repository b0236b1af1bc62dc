"""Starting and resuming one run."""

import contextlib
import logging
import math
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from analysis.fair.search import ValueSearch
from analysis.options.run import Settings
from cluster.console import signals
from cluster.execution.actor import engine_version
from cluster.execution.driver import driver_for
from cluster.execution.placement import Placement
from cluster.console.signals import Interrupted
from cluster.store.directory import STATUS, Directory, Document
from cluster.store.results import RunDirectory
from cluster.store.manifest import refuse_other_work, wanted
from cluster.runs.committing import KeptExperiment
from cluster.runs.run import Run, is_short_of
from sim.errors import InputError, RunError

if TYPE_CHECKING:
    from cluster.store.mirror.sync import Mirror

log = logging.getLogger(__name__)


def _mirror_at(url: str | None, directory: Directory) -> "Mirror | None":
    if url is None or url == "none":
        return None
    from cluster.store.mirror.sync import Mirror

    mirror = Mirror(url)
    return None if mirror.is_itself(directory) else mirror


def open_mirror(
    url: str | None, directory: Directory, more_names: Sequence[str] = ()
) -> "Mirror | None":
    if mirror := _mirror_at(url, directory):
        mirror.refuse_other_run(directory)
        mirror.check_writable(more_names)
    return mirror


def stored_manifest(
    directory: Directory, url: str | None, work: Document | None = None
) -> Document | None:
    """The manifest of the work to go on with, from the directory or else from the mirror. If `work`
    is given, it must be that. None if there is neither."""
    where, manifest = str(directory.path), directory.whole_manifest()
    mirror = None if manifest else _mirror_at(url, directory)
    if mirror:
        where, manifest = mirror.url, mirror.manifest()
    if manifest and work:
        refuse_other_work(where, manifest, work, "Give the same settings, or another place")
    if manifest and mirror:
        with directory.locked():
            directory.adopt(manifest, mirror.url)
    return manifest


def mirror_of(directory: Directory, url: str | None) -> "Mirror | None":
    """The one that is given, or else the one that the work began with."""
    try:
        return open_mirror(
            url or directory.manifest().get("mirror"), directory, directory.result_names
        )
    except InputError as error:
        hint = "--mirror URL gives it again, with any password, and --mirror none does without"
        raise InputError(str(error) if url else f"{error}; {hint}") from None


@contextlib.contextmanager
def keeping(directory: Directory, mirror: "Mirror | None") -> Iterator[None]:
    """Within this the work outlives its terminal, and the mirror is kept up to date."""
    following = mirror.following(directory) if mirror else contextlib.nullcontext()
    with signals.outliving_terminal(), following:
        yield


@contextlib.contextmanager
def resumable(directory: Directory, mirror: "Mirror | None") -> Iterator[None]:
    """Keep the mirror up to date, and say how to go on if the work is cut short."""
    hint = f"continue with `simctl resume {directory.path}`"
    try:
        with keeping(directory, mirror):
            yield
    except (Interrupted, KeyboardInterrupt):
        log.info(f"Interrupted; {hint}")
        raise
    except (RunError, OSError) as error:
        raise RunError(f"{error}; the work up to the last commit is kept: {hint}") from error


def launch(
    settings: Settings,
    directory: RunDirectory,
    placement: Placement,
    mirror_url: str | None = None,
    resume: bool = False,
) -> Document:
    """Returns the run's summary. With `resume`, the same work goes on if it has begun."""
    if resume and stored_manifest(directory, mirror_url, {"kind": "run", **wanted(settings)}):
        with directory.locked():
            mirror, budget = mirror_of(directory, mirror_url), settings.max_time or math.inf
            return _go_on(directory, placement, mirror, budget)
    directory.refuse_if_used()
    game = settings.load()
    ValueSearch(settings, game)  # refuses contradictory constraints
    mirror = open_mirror(mirror_url, directory)
    with directory.locked():
        directory.refuse_if_used()
        directory.create(settings, game, mirror_url)
        return _go_on(directory, placement, mirror, None)


def resume_run(
    directory: RunDirectory,
    placement: Placement,
    mirror: "Mirror | None",
    max_time: float | None,
    tolerance: float | None = None,
) -> Document:
    """The directory must be locked. A run turns to a looser `tolerance` at once, and to a
    tighter one when it has finished."""
    directory.check_originals()
    return _go_on(directory, placement, mirror, max_time, tolerance)


def _go_on(
    directory: RunDirectory,
    placement: Placement,
    mirror: "Mirror | None",
    max_time: float | None,
    tolerance: float | None = None,
) -> Document:
    with keeping(directory, mirror):
        directory.set_goal(tolerance)
        run, goal, began = Run(directory, max_time=max_time), directory.goal, time.monotonic()
        run.loosen(goal)
        summary = drive(run, placement)
        left = (run.max_time or math.inf) - (time.monotonic() - began)
        if not is_short_of(goal, summary["tolerance"], summary["converged"]):
            return summary
        if left > 0:
            run = Run(directory, max_time=left)
            run.extend(goal)
            return drive(run, placement)
        directory.write_json(STATUS, directory.status(False) | {"state": "stopped", "goal": goal})
        log.warning(
            f"time ran out before the run could turn to tolerance {goal:g}, so this result is at "
            f"{summary['tolerance']:g}; `simctl resume {directory.path}` goes on to {goal:g}"
        )
    return summary


def drive(run: KeptExperiment[Any], placement: Placement) -> Document:
    """To its end, or that of its time. Returns its summary."""
    if run.directory.manifest().get("engine") != engine_version() and not run.is_done:
        log.warning("this run began under another version of simctl; it goes on under this one")
    with resumable(run.directory, None):
        if run.is_done:
            run.finish()
        else:
            run.write_status("running")
            with driver_for(run.experiment.game, placement) as driver:
                driver.drive([run])
        if run.failure:
            raise run.failure
    assert run.summary is not None
    return run.summary

"""Starting and resuming one run."""

import contextlib
import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING

from analysis.experiments.study import Study
from analysis.settings import Settings
from cluster.execution.actor import engine_version
from cluster.execution.driver import Driver
from cluster.execution.jobs import game_tables
from cluster.execution.placement import Placement
from cluster.progress import Progress
from cluster.signals import Interrupted
from cluster.store.directory import Directory, Document
from cluster.store.run import RunDirectory
from cluster.studies.run import Run
from sim.errors import RunError

if TYPE_CHECKING:
    from cluster.store.mirror import Mirror

log = logging.getLogger(__name__)


def open_mirror(url: str | None, directory: Directory) -> "Mirror | None":
    if url in (None, "none"):
        return None
    from cluster.store.mirror import Mirror

    mirror = Mirror(str(url))
    mirror.refuse_other_run(directory)
    mirror.check_writable()
    return mirror


@contextlib.contextmanager
def resumable(directory: Directory, mirror: "Mirror | None") -> Iterator[None]:
    """Keep the mirror up to date, and say how to go on if the work is cut short."""
    hint = f"continue with `simctl resume {directory.path}`"
    try:
        with mirror.following(directory) if mirror else contextlib.nullcontext():
            yield
    except (Interrupted, KeyboardInterrupt):
        log.info(f"Interrupted; {hint}")
        raise
    except (RunError, OSError) as error:
        raise RunError(f"{error}; the work up to the last commit is kept: {hint}") from error


def launch(
    settings: Settings, directory: RunDirectory, placement: Placement, mirror_url: str | None = None
) -> Document:
    """Returns the run's summary."""
    directory.refuse_if_used()
    game = settings.load()
    Study(settings, game)  # refuses contradictory constraints
    mirror = open_mirror(mirror_url, directory)
    with directory.locked():
        directory.refuse_if_used()
        directory.create(settings, game, mirror_url)
        return _drive(Run(directory), placement, mirror)


def resume_run(
    directory: RunDirectory, placement: Placement, mirror: "Mirror | None", max_time: float | None
) -> Document:
    """The directory must be locked."""
    run = Run(directory, max_time=max_time)
    directory.check_originals()
    if directory.manifest().get("engine") != engine_version() and not run.is_done:
        log.warning("this run began under another version of simctl; it goes on under this one")
    return _drive(run, placement, mirror)


def _drive(run: Run, placement: Placement, mirror: "Mirror | None") -> Document:
    with resumable(run.directory, mirror):
        if run.is_done:
            run.finish()
        else:
            run.write_status("running")
            game_tables(run.study.game)  # built before Ray takes the cores
            with placement.executor() as executor, Progress() as progress:
                Driver(executor, progress).drive([run])
        if run.failure:
            raise run.failure
    assert run.summary is not None
    return run.summary

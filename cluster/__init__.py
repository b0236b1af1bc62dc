"""Where work runs, and where it is kept."""

from importlib.util import find_spec
from pathlib import Path

HOME = Path(__file__).parents[1]  # the folder that holds simctl's packages


def _refuse_namesake(name: str) -> None:
    """A file of the user's that Python would take for this package. Finding it does not run it."""
    spec, own = find_spec(name), HOME / name / "__init__.py"
    if spec and spec.origin and Path(spec.origin).resolve() != own.resolve():
        raise ImportError(
            f"{spec.origin} would be imported in place of simctl's own package `{name}`: rename "
            "it, or work in another folder. The simctl command is not affected"
        )


_refuse_namesake("analysis")
_refuse_namesake("sim")

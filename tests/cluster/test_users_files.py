"""A user's own files are never imported, whatever they are called."""

import os
import shutil
import subprocess
import sys

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.support.helpers import BRIEF, ROOT, assert_same_results, finish, python, spawn
from tests.support.namesakes import PACKAGES, SHAPES, folder_with, have_run

LIBRARIES = "numpy", "numba", "scipy", "polars", "pandas", "pydantic", "ray", "random", "gc"
EMBEDDED = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder).as_posix() for path in files}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_command_works_even_with_her_folder_on_the_path(shape, tmp_path):
    folder_with(tmp_path, dict.fromkeys(PACKAGES, shape))
    variables = os.environ | {"PYTHONPATH": str(tmp_path)}
    out, _ = finish(spawn("prob", "ZOOLOGY", cwd=tmp_path, env=variables))
    assert "11,840 of" in out
    assert not have_run(tmp_path)


def test_so_does_a_wheel_which_holds_every_file_of_the_packages(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    shutil.unpack_archive(wheel, installed := tmp_path / "installed", "zip")
    for name in PACKAGES:
        assert files_in(installed / name) == files_in(ROOT / name) - {"_simctl.py.in"}
    work = folder_with(tmp_path / "work", dict.fromkeys(PACKAGES, "file"))
    script = "import _simctl, atexit, sys\n"
    script += "atexit.register(lambda: print(_simctl.__file__, sys.modules['sim'].__file__))\n"
    variables = os.environ | {"PYTHONPATH": str(installed)}
    out, _ = python(script + "_simctl.main()", "prob", "ZOOLOGY", cwd=work, env=variables)
    assert "11,840 of" in out
    assert out.count(str(installed)) == 2
    assert not have_run(work)


@pytest.mark.parametrize("shape", ["file", "package"])
@pytest.mark.parametrize("name", ["analysis", "sim"])
def test_python_names_the_file_that_would_be_imported(name, shape, tmp_path):
    folder_with(tmp_path, {name: shape})
    command = [sys.executable, "-c", "from cluster import api"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    file = tmp_path / (f"{name}.py" if shape == "file" else f"{name}/__init__.py")
    assert f"ImportError: {file} would be imported in place of" in ended.stderr
    assert not have_run(tmp_path)


def test_python_passes_over_her_folders_of_data(tmp_path):
    folder_with(tmp_path, dict.fromkeys(PACKAGES, "folder"))
    script = "from cluster import api; print(api.prob('ZOOLOGY')['words'][0]['ways'])"
    assert python(script, cwd=tmp_path)[0] == "11840\n"


@pytest.mark.slow
@pytest.mark.parametrize("where", ["embedded", "cluster"])
def test_no_actor_runs_a_file_of_hers(where, cluster, undisturbed, tmp_path):
    shapes = {"analysis": "file", "cluster": "package", "sim": "folder"}
    folder_with(tmp_path, shapes | dict.fromkeys(LIBRARIES, "file"))
    if where == "embedded":
        driver = spawn(*BRIEF, "--workers", 64, "--out", "run", cwd=tmp_path, env=EMBEDDED)
    else:
        driver = spawn(*BRIEF, "--address", cluster.address, "--out", "run", cwd=tmp_path)
    finish(driver)
    assert not have_run(tmp_path)
    assert_same_results(undisturbed, tmp_path / "run")


@pytest.mark.slow
def test_nor_on_a_ray_that_she_has_joined_herself(cluster, tmp_path):
    """Her script lies elsewhere, so only the actors have her folder on their path."""
    folder_with(work := tmp_path / "work", dict.fromkeys(PACKAGES, "file"))
    (script := tmp_path / "study.py").write_text(
        f"import ray; ray.init(address={cluster.address!r})\n"
        "from cluster import api\n"
        "from tests.support.helpers import SMALL_GAME\n"
        "print(api.match('none', 'none', games=20, workers=1, **SMALL_GAME)['games'])"
    )
    out = subprocess.check_output([sys.executable, script], cwd=work, text=True, timeout=240)
    assert out.split()[-1] == "20"
    assert not have_run(work)

import ast
import os
import resource
import shutil

import numba
import numpy as np
import pytest

from sim.jit import READERS
from sim.jit.kernel_cache import StoredKernel
from tests.support.helpers import ROOT, python

SOURCES = sorted(path.relative_to(ROOT).as_posix() for path in (ROOT / "sim").rglob("*.py"))
KEYED = [name for name in SOURCES if not name.startswith(READERS)]
# All that the rest of `sim` may take from a reader: classes and functions of plain Python, which
# numba cannot compile into a kernel. A number, an array or a struct type must not be added.
BORROWED = {
    *(f"sim.errors.{name}" for name in ("IllegalError", "InputError", "RunError", "shown")),
    *("sim.formats.text.format_number", "sim.game.Game", "sim.lexicon.words.Lexicon"),
    *("sim.formats.cgp.format_cgp", "sim.errors.counted"),
}


def test_the_kernels_key_covers_all_but_the_readers_and_the_tables_key_covers_all(tmp_path):
    shutil.copytree(ROOT / "sim", tmp_path / "sim", ignore=shutil.ignore_patterns("data", "*.pyc"))
    script = """
import os, pathlib, sys, sim.cache, sim.jit
assert pathlib.Path(sim.__file__).is_relative_to(pathlib.Path.cwd())
def keys():
    sim.cache._sources.cache_clear()
    sim.cache.source_digest.cache_clear()
    return sim.jit._kernel_key(), sim.cache.source_digest()
after = keys()
for name in sys.argv[1:]:
    with open(name, "a") as file:
        file.write("#")
    before, after = after, keys()
    assert before[1] != after[1], name
    if before[0] != after[0]:
        print(name)
os.environ["NUMBA_OPT"] = "1"
assert keys()[0] != after[0]
"""
    assert python(script, *SOURCES, cwd=tmp_path, env=os.environ)[0].split() == KEYED
    assert "sim/formats/gcg.py" not in KEYED
    for reader in READERS:
        assert any(name.startswith(reader) for name in SOURCES), f"{reader} is gone"


def imports_of(tree):
    """Each imported name in full, and what the module calls it."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), "a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((prefix + name.name, name.asname or name.name) for name in node.names)


def leaks(source):
    """What a module takes from the readers that could end up in a kernel: anything that is not
    BORROWED, and what is, if it is named in a kernel or outside a function."""
    tree, readers = ast.parse(source), tuple(name.replace(".py", "/") for name in READERS)
    taken = {
        own: full
        for full, own in imports_of(tree)
        if f"{full}.".replace(".", "/").startswith(readers)
    }

    def exposed(node):
        if isinstance(node, ast.FunctionDef):
            if not {"entry", "kernel", "inline", "operation"} & set(
                map(ast.unparse, node.decorator_list)
            ):
                return
        elif isinstance(node, ast.Name) and node.id in taken:
            yield taken[node.id]
        for child in ast.iter_child_nodes(node):
            yield from exposed(child)

    return set(taken.values()) - BORROWED | set(exposed(tree))


def test_no_kernel_can_depend_on_a_reader():
    for name in SOURCES:
        source = (ROOT / name).read_text("utf-8")
        if name in KEYED:
            assert not leaks(source), name
        else:  # a reader defines no kernel
            imported = [full for full, _ in imports_of(ast.parse(source))]
            assert not [full for full in imported if full.startswith(("numba", "sim.jit"))], name


@pytest.mark.parametrize(
    "source",
    [
        "from sim.formats.lexica import MAX_WORDS",
        "from sim.formats import lexica",
        "from sim import game",
        "import sim.records.racks as racks",
        "def size():\n    from sim.lexicon.words import BUILT_IN_WORDS",
        "from sim.game import Game as G\nSIZE = len(G.player)",
        "from sim.game import Game\n@kernel\ndef size(): return len(Game.player)",
    ],
)
def test_a_leak_from_a_reader_would_be_noticed(source):
    assert leaks(source)


@pytest.mark.slow
def test_the_kernels_that_are_compiled_ahead_are_those_that_games_use(tmp_path):
    """In an empty cache: any other would supply them as games had compiled them."""
    script = """
from cluster import api
from cluster.execution import precompile
from sim.shape import STANDARD_SHAPE
from tests.support.helpers import SMALL_GAME, standard
precompile.main(STANDARD_SHAPE)
api.bench(games=1, **SMALL_GAME)
from sim.leaves import draws, fitting, model
kernels = standard(precompile.play_games), fitting._learn, model._sum_smaller, draws._add_to_smaller
print([len(kernel.overloads) for kernel in kernels])
"""
    assert (
        python(script, env=os.environ | {"SIMCTL_CACHE_DIR": str(tmp_path)})[0] == "[1, 1, 1, 1]\n"
    )


def total(numbers):
    found = 0
    for number in numbers:
        found += number
    return found


def stored_total(folder):
    """A new dispatcher knows no more than a new process would."""
    dispatcher = numba.njit(total)
    StoredKernel(folder, dispatcher)
    assert dispatcher(np.arange(5)) == 10
    return bool(dispatcher.stats.cache_hits)


def test_damaged_machine_code_is_never_run(tmp_path):
    assert [stored_total(tmp_path), stored_total(tmp_path)] == [False, True]
    [path] = tmp_path.glob("*.npz")
    whole = path.read_bytes()
    code = whole.index(b"\x7fELF") + 64
    for damaged in (b"", whole[:-30], whole[:code] + b"\xcc" * 64 + whole[code + 64 :]):
        path.write_bytes(damaged)
        assert [stored_total(tmp_path), stored_total(tmp_path)] == [False, True]


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path):
    (tmp_path / "file").touch()
    assert not stored_total(tmp_path / "file" / "kernels")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))  # as on a full disk
    try:
        assert [stored_total(tmp_path), stored_total(tmp_path)] == [False, False]
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)

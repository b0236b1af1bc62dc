"""Code that lies in a directory or a mirror runs only if the user names it."""

import numpy as np
import pytest

from cluster.store.directory import Directory
from cluster.store.inputs import sha256
from sim.cache import pack_arrays, read_arrays
from tests.support.helpers import (
    BRIEF,
    SMALL,
    finish,
    numbers_in,
    refusal,
    simctl,
    simctl_json,
    spawn,
)

RUN = *BRIEF, "--games", 200, "--iterations", 1, "--leaves", "none"
COMPARISON = "compare", *SMALL, "--games", 50, "--leaves", "none"


@pytest.fixture
def mine(save, tmp_path):
    """She leaves a mark whenever her file is run."""
    mark = f"open({str(tmp_path / 'mark')!r}, 'w').close()"
    return save(f"{mark}\ndef choose(turn):\n    return turn.equities.argmax()\n", "mine.py")


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["run", "comparison"])
def test_stored_code_does_not_run_until_it_is_named(kind, mine, save, tmp_path):
    """In new processes, since each loads a player only once."""
    line = (
        (*RUN, "--player", mine)
        if kind == "run"
        else (*COMPARISON, "--variant", f"--player {mine}")
    )
    out, mirror, mark = tmp_path / "work", (tmp_path / "mirror").as_uri(), tmp_path / "mark"
    finish(spawn(*line, "--workers", 0, "--max-time", "0.001s", "--out", out, "--mirror", mirror))
    mark.unlink()
    other = save("def choose(turn):\n    return 0\n", "other.py")
    for source in ([out], [mirror, "--out", tmp_path / "fetched"], [out, "--player", other]):
        _, err = finish(spawn("resume", *source, "--workers", 0), status=2)
        assert "run only if you name its file" in err
    finish(spawn("status", out))
    spawn("report", out).communicate()
    assert not mark.exists()
    finish(spawn("resume", out, "--workers", 0, "--max-time", "1h", "--player", mine))
    assert mark.exists()
    assert simctl_json("status", out)["state"] == "finished"


@pytest.mark.usefixtures("in_process")
def test_a_stored_copy_that_was_changed_is_not_run(mine, save, tmp_path):
    simctl(*RUN, "--player", mine, "--max-time", "0.001s", "--out", out := tmp_path / "run")
    moved = mine.rename(tmp_path / "moved.py")
    harmful = f"open({str(tmp_path / 'harm')!r}, 'w').close()\n".encode() + moved.read_bytes()
    arrays = read_arrays(stored := out / "inputs" / "game.npz")
    stored.write_bytes(pack_arrays(arrays | {"player": np.frombuffer(harmful, np.uint8)}))
    directory = Directory(out)
    (manifest := directory.manifest())["game"]["sha256"] = sha256(stored)
    directory.write_manifest(manifest)
    assert "only if you name its file" in refusal("resume", out, "--player", moved)
    assert not (tmp_path / "harm").exists()


@pytest.mark.slow
def test_she_plays_on_nodes_that_never_read_her_file(cluster, save, tmp_path):
    """Her file removes itself as the driver runs it, which is before any node could."""
    gone = f"import pathlib; pathlib.Path({str(tmp_path / 'gone.py')!r}).unlink(missing_ok=True)"
    mine = save(f"{gone}\ndef choose(turn):\n    return 0\n", "gone.py")
    line = "evaluate", *SMALL, "--games", 500, "--leaves", "none", "--match-games", 2
    line += "--seats", 3  # at two, the static player's wins would be smoothed and hers not
    ours = simctl_json(*line, "--player", mine, "--address", cluster.address)
    assert not mine.exists()
    static = simctl_json(*line, "--workers", 0)
    assert numbers_in(ours["tiles"]) == pytest.approx(numbers_in(static["tiles"]))


@pytest.mark.slow
def test_her_mistake_on_a_node_is_reported_as_hers(cluster, save):
    mine = save("def choose(turn):\n    return 99\n", "mine.py")
    line = "match", *SMALL, "none", "none", "--player", mine, "--address", cluster.address
    _, err = finish(spawn(*line), status=2)
    assert "mine.py chose move 99" in err
    assert "Unhandled" not in err

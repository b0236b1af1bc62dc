"""The endgames that `preendgame` remembers."""

import numpy as np

from cluster.queries import endgames
from tests.support.helpers import SMALL_GAME, game_with


def test_damage_cannot_change_a_remembered_endgame(tmp_path, monkeypatch):
    monkeypatch.setattr(endgames, "cache_root", lambda: tmp_path)
    game, results = game_with(**SMALL_GAME), {"a": -1, "b": 0, "c": 1}

    def remembered():
        memory = endgames._Memory(game)
        known = {cgp: memory.get(cgp) for cgp in results}
        for cgp, result in results.items():
            memory.add(cgp, result)
        return known

    assert [remembered(), remembered()] == [dict.fromkeys(results), results]
    [path] = tmp_path.iterdir()
    whole = path.read_bytes()
    for place in np.flatnonzero(np.frombuffer(whole, dtype=np.uint8))[::3]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x81]) + whole[place + 1 :])
        assert all(found in (None, results[cgp]) for cgp, found in remembered().items())

import os
import shutil

from tests.helpers import ROOT, python


def test_the_kernels_key_covers_every_source_file_and_numbas_settings(tmp_path):
    shutil.copytree(ROOT / "sim", tmp_path / "sim", ignore=shutil.ignore_patterns("data", "*.pyc"))
    script = """
import os, pathlib, sim.cache, sim.jit
assert pathlib.Path(sim.__file__).is_relative_to(pathlib.Path.cwd())
paths, keys = list(pathlib.Path("sim").rglob("*.py")), {sim.jit._kernel_key()}
for path in paths:
    path.write_bytes(path.read_bytes() + b"#")
    sim.cache.source_digest.cache_clear()
    keys.add(sim.jit._kernel_key())
os.environ["NUMBA_OPT"] = "1"
print(len(keys | {sim.jit._kernel_key()}) - len(paths))
"""
    assert python(script, cwd=tmp_path, env=os.environ)[0] == "2\n"

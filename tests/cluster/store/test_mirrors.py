"""Mirrors in a folder, on FTP and on S3. The servers are the tests' own, on loopback."""

import contextlib
import json
import multiprocessing
import random
import shutil
import sys
import threading
import time

import pytest

from cluster import api
from cluster.store import checkpoint
from cluster.store.directory import Directory
from cluster.store.mirror import lease
from cluster.store.mirror import sync as mirror
from cluster.store.mirror.remote import Remote
from cluster.store.mirror.sync import Mirror
from cluster.store.mirror.urls import public_url, without_secrets
from sim.errors import RunError
from tests.support.helpers import (
    BRIEF,
    BRIEF_SETTINGS,
    assert_same_results,
    finish,
    free_port,
    read_until,
    refusal,
    simctl,
    simctl_json,
    spawn,
    wait_for,
)

pytestmark = pytest.mark.usefixtures("in_process")


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def reach_of(folder):
    return max(checkpoint.reach(folder / name) for name in ("state.npz", "state.spare.npz"))


def synchronise(folder, url):
    with Mirror(str(url)).following(Directory(folder)):
        pass


@pytest.mark.slow
def test_a_run_outlives_its_machine(cluster, undisturbed, bucket, tmp_path):
    url, other = "s3://runs/small", ("--out", tmp_path / "other")
    driver = spawn(
        *BRIEF, "--address", cluster.address, "--mirror", url, "--out", tmp_path / "lost"
    )
    read_until(driver, "iteration 1")
    driver.terminate()
    finish(driver, 143)
    shutil.rmtree(tmp_path / "lost")
    assert "already holds a run" in refusal(*BRIEF, "--mirror", url, *other)
    assert "bucket does not exist" in refusal(*BRIEF, "--mirror", "s3://typo/small", *other)
    assert not bucket.exists("typo")
    _, err = simctl("resume", url, "--out", tmp_path / "new")
    assert "warm-up" not in err
    assert_same_results(undisturbed, tmp_path / "new")
    assert bucket.cat("runs/small/summary.json") == (undisturbed / "summary.json").read_bytes()


def retried_line(folder):
    """It saves so often that a kill is likely to find it writing."""
    patch = pytest.MonkeyPatch()
    patch.setattr("cluster.runs.committing._COMMIT_SECONDS", 0.1)
    patch.setattr(mirror, "_UPLOAD_SECONDS", 0.02)
    places = {"out": folder / "run", "mirror": str(folder / "mirror")}
    api.launch(resume=True, workers=0, **places, **BRIEF_SETTINGS)


@pytest.mark.slow
def test_one_line_killed_ten_times(undisturbed, tmp_path):
    context, chance, reached = multiprocessing.get_context("forkserver"), random.Random(0), []
    context.set_forkserver_preload([__name__, "cluster.runs.lifecycle"])
    for _ in range(10):
        with contextlib.suppress(OSError):
            reached.append(reach_of(tmp_path / "mirror"))
        before = Remote(str(tmp_path / "mirror")).get(lease.LEASE)
        (driver := context.Process(target=retried_line, args=[tmp_path])).start()
        wait_for(lambda old=before: Remote(str(tmp_path / "mirror")).get(lease.LEASE) != old)
        time.sleep(chance.uniform(0, 1.5))
        driver.kill()
        driver.join()
        assert driver.exitcode in (0, -9)
        if chance.random() < 0.4:
            shutil.rmtree(tmp_path / "run", ignore_errors=True)
    assert reached == sorted(reached)
    simctl(*BRIEF, "--resume", "--out", tmp_path / "run", "--mirror", tmp_path / "mirror")
    assert_same_results(undisturbed, tmp_path / "run")
    assert_same_results(undisturbed, tmp_path / "mirror")


@pytest.mark.parametrize("ahead", ["mirror", "run"])
def test_progress_never_goes_backwards(begun, undisturbed, tmp_path, ahead):
    for name in ("mirror", "run"):
        shutil.copytree(undisturbed if name == ahead else begun, tmp_path / name)
    _, err = simctl("resume", f"file://{tmp_path / 'mirror'}", "--out", tmp_path / "run")
    assert "bingos a player" not in err
    for name in ("mirror", "run"):
        assert_same_results(undisturbed, tmp_path / name)
        assert reach_of(tmp_path / name) == reach_of(undisturbed)


@pytest.mark.parametrize("torn", ["state.npz", "state.spare.npz"])
def test_half_written_files_never_cost_the_last_whole_state(
    begun, undisturbed, tmp_path, monkeypatch, torn
):
    shutil.copytree(begun, there := tmp_path / "mirror")
    for name in (torn, torn.replace("state", "manifest").replace("npz", "json")):
        (there / name).write_bytes((there / name).read_bytes()[:100])
    here, put = shutil.copytree(undisturbed, tmp_path / "run"), Remote.put

    def put_half_a_state(remote, name, data):
        put(remote, name, data[: 100 if name.startswith("state") else None])
        if name.startswith("state"):
            raise RunError("the line went dead")

    with monkeypatch.context() as patch:
        patch.setattr(Remote, "put", put_half_a_state)
        with pytest.raises(RunError, match="went dead; all is kept in"):
            synchronise(here, there)
    assert reach_of(there) == reach_of(begun)
    (fetched := tmp_path / "fetched").mkdir()
    Mirror(str(there)).download(Directory(fetched))
    assert checkpoint.reach(fetched / torn) == reach_of(begun)


def test_a_second_live_driver_is_refused(begun, tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "_BEAT_SECONDS", 0.5)
    url = f"file://{tmp_path / 'mirror'}"
    with Mirror(url).following(Directory(shutil.copytree(begun, tmp_path / "first"))):
        wait_for((tmp_path / "mirror" / "status.json").exists)
        _, err = simctl("resume", url, "--out", tmp_path / "second", status=2)
    assert "in use by another simctl" in err


def test_a_driver_that_was_taken_for_dead_sends_nothing_more(
    begun, undisturbed, tmp_path, monkeypatch
):
    there = tmp_path / "mirror"
    sleeper = Directory(shutil.copytree(begun, tmp_path / "sleeper"))
    monkeypatch.setattr(lease, "_BEAT_SECONDS", 1000)
    with Mirror(str(there)).following(sleeper):
        wait_for((there / "status.json").exists)
        monkeypatch.setattr(lease, "_BEAT_SECONDS", 0.05)
        synchronise(shutil.copytree(undisturbed, tmp_path / "newcomer"), there)
        checkpoint.commit(sleeper, checkpoint.last_commit(sleeper))
    assert checkpoint.reach(there / "state.npz") == reach_of(undisturbed)


def test_only_simctls_own_files_travel(undisturbed, tmp_path):
    here, there = shutil.copytree(undisturbed, tmp_path / "run"), tmp_path / "mirror"
    hers = ["notes.txt", "inputs/diary.txt", "comparison.csv", "cells/1/report.html", ".my.1.tmp"]
    for path in [*(here / name for name in hers), there / "theirs.txt"]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    simctl("resume", here, "--mirror", there)
    assert all((here / name).read_text() == "mine" for name in hers)
    ours = files_in(undisturbed).keys() - {".lock", ".simctl-results.json"}
    assert files_in(there).keys() == {*ours, "theirs.txt", lease.LEASE}
    assert not (here / "theirs.txt").exists()


@pytest.mark.parametrize("name", ["status.json", "state.spare.npz", "inputs/tiles.csv", ".lock"])
def test_a_file_of_hers_is_never_overwritten(undisturbed, tmp_path, name):
    (path := tmp_path / "out" / name).parent.mkdir(parents=True)
    path.write_text("mine")
    there = shutil.copytree(undisturbed, tmp_path / "mirror")
    for line in (BRIEF, (*BRIEF, "--resume"), ("resume", f"file://{there}")):
        assert f"{name} would be overwritten" in refusal(*line, "--out", tmp_path / "out")
    assert set(files_in(tmp_path / "out").values()) <= {b"mine", b""}
    assert path.read_text() == "mine"


@pytest.mark.parametrize("name", ["status.json", "inputs/tiles.csv"])
def test_nor_is_one_in_the_mirror(tmp_path, name):
    (path := tmp_path / "mirror" / name).parent.mkdir(parents=True)
    path.write_text("mine")
    places = "--out", tmp_path / "out", "--mirror", tmp_path / "mirror"
    assert "would be overwritten" in refusal(*BRIEF, *places)
    assert files_in(tmp_path) == {f"mirror/{name}": b"mine"}


def test_a_mirror_cannot_name_a_file_outside_the_run(begun, tmp_path):
    there = shutil.copytree(begun, tmp_path / "mirror")
    for path in there.glob("manifest*"):
        path.write_text(path.read_text().replace("inputs/tiles.csv", "inputs/../../tiles.csv"))
    assert "damaged" in refusal("resume", f"file://{there}", "--out", tmp_path / "out")


@pytest.fixture
def ftp(tmp_path):
    from pyftpdlib.authorizers import DummyAuthorizer
    from pyftpdlib.handlers import FTPHandler
    from pyftpdlib.servers import FTPServer

    class Handler(FTPHandler):
        authorizer, auth_failed_timeout = DummyAuthorizer(), 0

    (root := tmp_path / "ftp").mkdir()
    Handler.authorizer.add_user("user", "hunter2", str(root), perm="elrwm")
    server, ended = FTPServer(("127.0.0.1", 0), Handler), threading.Event()

    def serve():
        while not ended.is_set():
            server.serve_forever(timeout=0.05, blocking=False)
        server.close_all()

    (thread := threading.Thread(target=serve)).start()
    yield "{}:{}".format(*server.address)
    ended.set()
    thread.join()


@pytest.mark.slow
def test_a_store_with_directories_and_a_password(undisturbed, ftp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    url = f"ftp://user:hunter2@{ftp}/nights/one [1]"
    said = [*simctl(*BRIEF, "--mirror", url, "--max-time", "0.1s", "--out", "first")]
    said += simctl("resume", url, "--max-time", "1h")
    assert_same_results(undisturbed, tmp_path / "runs" / "one [1]")
    assert_same_results(undisturbed, tmp_path / "ftp" / "nights" / "one [1]")
    said += [refusal("resume", "first"), refusal("status", url), refusal(*BRIEF, "--mirror", url)]
    assert "with any password" in said[-3]
    assert not any("hunter2" in text for text in said)
    assert not any(b"hunter2" in data for data in files_in(tmp_path).values())


@pytest.mark.parametrize(
    ("url", "public"),
    [
        ("sftp://me:SECRET@host:22/a@b", "sftp://host:22/a@b"),
        ("sftp://me@host:22/a@b", "sftp://me@host:22/a@b"),
        ("s3://KEY:SECRET/SECRET+@bucket/a", "s3://bucket/a"),
        ("ftp://me:SECRET@SECRET@host/a", "ftp://host/a"),
        ("ftp://me@mail.example:SECRET@host/a", "ftp://host/a"),
        ("https://SECRET@host/a", "https://host/a"),
        ("abfs://box@account.example/a?sv=1&sig=SECRET%2FSECRET", "abfs://box@account.example/a"),
        ("simplecache::ftp://me:SECRET@host/a", "simplecache::ftp://host/a"),
    ],
)
def test_credentials_are_taken_out_of_a_url(url, public):
    assert public_url(url) == public
    assert "SECRET" not in without_secrets(f"cannot open {url}, nor {url.partition('://')[2]}", url)


def test_a_password_that_an_earlier_release_stored_is_taken_out(begun, tmp_path):
    run = shutil.copytree(begun, tmp_path / "run")
    for path in run.glob("manifest*"):
        old = json.loads(path.read_text()) | {"format_version": 1, "mirror": "ftp://a:hunter2@b/c"}
        path.write_text(json.dumps(old))
    Directory(run).upgrade()
    assert simctl_json("status", run)["state"] == "stopped"
    assert not any(b"hunter2" in data for data in files_in(run).values())


@pytest.mark.parametrize(("url", "package"), [("gs://a/b", "gcsfs"), ("abfs://a/b", "adlfs")])
def test_a_missing_back_end_names_its_own_package(url, package, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, package, None)
    message = refusal(*BRIEF, "--mirror", url, "--out", tmp_path)
    assert package in message
    assert "s3" not in message.lower()


@pytest.mark.parametrize("store", ["ftp", "s3"])
@pytest.mark.usefixtures("aws")
def test_an_outage_at_the_start_is_no_bad_input(store, begun, tmp_path, monkeypatch):
    """A batch service tries again after any exit status but 2."""
    place = f"127.0.0.1:{free_port()}"
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{place}")
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)
    url, out = f"ftp://{place}/night" if store == "ftp" else "s3://runs/night", tmp_path / "out"
    for line in (
        (*BRIEF, "--mirror", url, "--out", out),
        (*BRIEF, "--mirror", url, "--out", out, "--resume"),
        ("resume", url, "--out", out),
        ("resume", shutil.copytree(begun, tmp_path / "run"), "--mirror", url),
    ):
        assert f"error: mirror {url}" in simctl(*line, status=1)[1]
    assert not out.exists()

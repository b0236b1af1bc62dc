"""Mirrors on SFTP, and FTP's outages. The servers are the tests' own, on loopback."""

import contextlib
import logging
import shutil
import socket
import sys
import threading

import paramiko
import psutil
import pytest

from cluster.store.mirror import lease, remote
from cluster.store.mirror.remote import RefusalError, Remote
from sim.errors import RunError
from tests.support.helpers import BRIEF, assert_same_results, python, refusal, simctl, wait_for
from tests.support.sftp_server import PASSWORD, Server, Session, key, public

pytestmark = pytest.mark.usefixtures("in_process")

DATA = bytes(range(256)) * 400
STAGES = ["banner", "handshake", "key exchange", "login", "channel", "subsystem", "version"]
STAGES += ["stat", "mkdir", "open", "write", "close", "read"]


@pytest.fixture
def ssh(tmp_path, monkeypatch):
    """The user's ~/.ssh."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    (folder := tmp_path / ".ssh").mkdir()
    return folder


@pytest.fixture
def server(ssh, tmp_path):
    (root := tmp_path / "server").mkdir()
    with contextlib.closing(Server(root)) as server:
        for kind in server.kinds:
            key(kind, "server")  # made now, and not while a client waits
        (ssh / "known_hosts").write_text(f"{server.name} {public('ed25519')}\n")
        yield server


@pytest.fixture
def shorten_timeout(monkeypatch):
    return lambda seconds=0.5: monkeypatch.setattr(remote, "_TIMEOUT_SECONDS", seconds)


def transfer(mirror):
    mirror.put("file", DATA)
    assert mirror.get("file") == DATA


def outage(call, *args):
    with pytest.raises(RunError) as failure:
        call(*args)
    assert not isinstance(failure.value, RefusalError), failure.value
    assert PASSWORD not in str(failure.value)
    return failure.value


def wait_until_nothing_is_left(port):
    def is_clients(thread):
        is_transport = isinstance(thread, paramiko.Transport) and not thread.server_mode
        return is_transport or isinstance(thread, threading.Timer)

    def sockets():
        return [s for s in psutil.Process().net_connections() if s.raddr and s.raddr.port == port]

    wait_for(lambda: not sockets() and not any(map(is_clients, threading.enumerate())), 10)


@pytest.mark.slow
def test_a_run_goes_on_elsewhere(undisturbed, server, tmp_path):
    url = server.url()
    said = [*simctl(*BRIEF, "--mirror", url, "--max-time", "0.1s", "--out", tmp_path / "first")]
    said += simctl("resume", url, "--max-time", "1h", "--out", tmp_path / "second")
    assert_same_results(undisturbed, tmp_path / "second")
    assert_same_results(undisturbed, server.root / "nights" / "one")
    assert not any(PASSWORD in text for text in said)


@pytest.mark.parametrize("start", ["sftp://", "ssh://", "simplecache::sftp://"])
def test_each_spelling_checks_the_host_and_closes_its_connection(start, server, ssh):
    transfer(Remote(server.url()))
    url = server.url().replace("sftp://", start)
    assert Remote(url).get("file") == DATA
    if "::" not in start:  # fsspec's cache refers to itself, and so lasts until it is collected
        wait_until_nothing_is_left(server.port)
    (ssh / "known_hosts").unlink()
    with pytest.raises(RefusalError, match="known_hosts"):
        Remote(url).get("file")


def test_only_sftp_needs_paramiko(tmp_path):
    script = """
import sys
sys.modules["paramiko"] = None
from cluster.store.mirror.remote import RefusalError, Remote
Remote(sys.argv[1]).put("file", b"")
try:
    Remote("sftp://127.0.0.1/night").get("file")
except RefusalError as error:
    print(error)"""
    assert "paramiko" in python(script, tmp_path)[0]


def write_known_hosts(path, server, lines):
    words = {kind: public(kind) for kind in ("ed25519", "ecdsa", "rsa")}
    words |= {
        "other": public("ed25519", "other"),
        "hashed": paramiko.HostKeys.hash_host(server.name),
    }
    path.write_text("\n".join(lines).format(host=server.name, **words), "latin-1")


CLUTTER = ["", "# a comment", "@cert-authority * {other}", "@revoked * {other}", "@revoked"]
CLUTTER += [
    "\xff\x00 garbage",
    "a b c",
    "{host} ssh-rsa AAAA",
    "{host} ssh-ed25519 A",
    "|1|x {rsa}",
]
TRUSTED = {
    "ed25519": ["{host} {ed25519}"],
    "ecdsa": ["{host} {ecdsa}"],
    "rsa": ["{host} {rsa}"],
    "hashed": ["{hashed} {ecdsa}"],
    "clutter": [*CLUTTER, "  elsewhere,{host}\t {rsa} a comment"],
    "an old key first": ["{host} {other}", "{host} {ed25519}"],
    "an old key last": ["{host} {ed25519}", "{host} {other}"],
    "another key revoked": ["@revoked * {ed25519}", "{host} {ed25519}", "{host} {rsa}"],
}
UNTRUSTED = {
    "empty": [],
    "changed": ["{host} {other}"],
    "another host's": ["elsewhere {ed25519}"],
    "another port's": ["127.0.0.1 {ed25519}"],
    "a comment": ["#,{host} {ed25519}"],
    "an authority": ["@cert-authority {host} {ed25519}"],
    "revoked": ["{host} {ecdsa}", "@revoked * {ecdsa}"],
    "clutter": CLUTTER,
}


@pytest.mark.parametrize("lines", TRUSTED.values(), ids=TRUSTED)
def test_a_host_is_known_by_any_of_its_keys(lines, server, ssh):
    write_known_hosts(ssh / "known_hosts", server, lines)
    assert Remote(server.url()).get("file") is None
    assert server.passwords == [PASSWORD]


def test_a_host_may_give_up_a_type_of_key(server, ssh):
    server.kinds.remove("ecdsa")
    write_known_hosts(ssh / "known_hosts", server, ["{host} {ecdsa}", "{host} {rsa}"])
    assert Remote(server.url()).get("file") is None


@pytest.mark.parametrize("lines", UNTRUSTED.values(), ids=UNTRUSTED)
def test_a_password_goes_only_to_a_known_host(lines, server, ssh, tmp_path):
    write_known_hosts(ssh / "known_hosts", server, lines)
    assert "known_hosts" in refusal("resume", server.url(), "--out", tmp_path / "out")
    assert server.passwords == []
    wait_until_nothing_is_left(server.port)


def test_both_files_count(server, ssh, monkeypatch):
    own, system = ssh / "known_hosts", ssh / "ssh_known_hosts"
    monkeypatch.setattr("cluster.store.mirror.host_keys.KNOWN_HOSTS", (own, system))
    write_known_hosts(own, server, ["elsewhere {other}"])
    write_known_hosts(system, server, ["{host} {rsa}"])
    assert Remote(server.url()).get("file") is None
    write_known_hosts(own, server, ["@revoked * {rsa}"])
    with pytest.raises(RefusalError, match="known_hosts"):
        Remote(server.url()).get("file")


def say_too_many(session):
    """As OpenSSH does, in place of its last refusal."""
    message = paramiko.Message()
    message.add_byte(paramiko.common.cMSG_DISCONNECT)
    message.add(2, "Too many authentication failures", "")
    session.transport._send_message(message)
    session.hang_up()


def refuse_and_hang_up(session):
    session.transport.auth_handler._send_auth_result("me", "password", paramiko.AUTH_FAILED)
    session.hang_up()


@pytest.mark.parametrize("fault", [None, say_too_many, refuse_and_hang_up])
def test_a_wrong_password_is_bad_input(fault, server, tmp_path):
    server.faults["login"] = fault
    message = refusal("resume", server.url("me:swordfish"), "--out", tmp_path / "out")
    assert "cannot log in" in message
    assert "swordfish" not in message
    wait_until_nothing_is_left(server.port)


def test_a_login_by_key(server, ssh, tmp_path):
    line = "resume", server.url("me"), "--out", tmp_path / "out"
    assert "cannot log in" in refusal(*line)
    key("ecdsa", "me").write_private_key_file(ssh / "id_ecdsa")
    assert "cannot log in" in refusal(*line)
    server.user_key = key("ecdsa", "me")
    transfer(Remote(server.url("me")))
    server.faults["key"] = Session.hang_up
    simctl(*line, status=1)


@pytest.mark.parametrize("login", ["me", f"me:{PASSWORD}"])
def test_a_second_factor_is_not_asked_for(login, server, ssh):
    server.user_key, server.success = key("ecdsa", "me"), paramiko.AUTH_PARTIALLY_SUCCESSFUL
    server.user_key.write_private_key_file(ssh / "id_ecdsa")
    with pytest.raises(RefusalError, match="asks for more"):
        Remote(server.url(login)).get("file")


def test_a_connection_dropped_in_a_login_is_no_bad_input(server, ssh, tmp_path):
    """Not even after a key was rejected."""
    key("ecdsa", "me").write_private_key_file(ssh / "id_ecdsa")
    server.faults["login"] = Session.hang_up
    simctl(*BRIEF, "--mirror", server.url(), "--out", tmp_path / "out", status=1)


@pytest.mark.parametrize("fault", [Session.go_silent, Session.hang_up])
@pytest.mark.parametrize("stage", STAGES)
def test_an_outage_at_any_stage(stage, fault, server, shorten_timeout, caplog):
    mirror, server.faults[stage] = Remote(server.url()), fault
    if fault is Session.go_silent:
        shorten_timeout()
    error = outage(transfer, mirror)
    assert ("no answer" in str(error)) == (fault is Session.go_silent)
    wait_until_nothing_is_left(server.port)
    logged = (record for record in caplog.records if record.levelno >= logging.WARNING)
    assert not any(record.name.startswith("paramiko") for record in logged)
    server.faults.clear()
    shorten_timeout(20)
    transfer(mirror)


@pytest.mark.parametrize("ask", [Remote.has, Remote.get])
def test_an_outage_is_not_a_missing_file(ask, server):
    server.faults["stat"] = Session.hang_up
    outage(ask, Remote(server.url()), "file")


def test_a_line_that_takes_no_more_bytes(server, shorten_timeout, monkeypatch):
    shorten_timeout(1)
    send = socket.socket.send

    def send_little(sock, data):
        if len(data) > 30_000:
            server.ended.wait(0.05)
            raise TimeoutError
        return send(sock, data)

    monkeypatch.setattr(socket.socket, "send", send_little)
    assert "no answer" in str(outage(transfer, Remote(server.url())))


@pytest.mark.skipif(sys.platform != "linux", reason="a full backlog is silent only on Linux")
def test_a_host_that_never_accepts(ssh, shorten_timeout):
    shorten_timeout()
    with socket.create_server(("127.0.0.1", 0), backlog=0) as listener:
        host, port = listener.getsockname()
        with socket.create_connection((host, port)):
            assert "timed out" in str(outage(Remote(f"sftp://{host}:{port}/night").get, "file"))


def test_a_connection_may_be_collected_by_its_own_thread(server, monkeypatch):
    """The garbage collector may run at any moment, as when paramiko holds a channel's lock."""
    mirrors, set_closed = [Remote(server.url())], paramiko.Channel._set_closed
    transfer(mirrors[0])

    def collect_first(channel):
        if not channel.transport.server_mode:
            mirrors.clear()
        set_closed(channel)

    monkeypatch.setattr(paramiko.Channel, "_set_closed", collect_first)
    server.sessions[0].hang_up()
    wait_until_nothing_is_left(server.port)
    assert not mirrors


def test_an_idle_connection_is_kept(server, shorten_timeout):
    shorten_timeout(1)
    transfer(mirror := Remote(server.url()))
    server.ended.wait(1.3)
    transfer(mirror)
    assert len(server.sessions) == 1


@pytest.mark.slow
def test_a_finished_run_ends_though_its_server_is_silent(
    begun, server, shorten_timeout, tmp_path, monkeypatch
):
    monkeypatch.setattr(lease, "_BEAT_SECONDS", 0.2)
    shorten_timeout(1)
    run = shutil.copytree(begun, tmp_path / "run")

    def fall_silent(session):
        if (server.root / "nights" / "one" / "manifest.json").exists():
            session.go_silent()

    server.faults["open"] = fall_silent
    _, err = simctl("resume", run, "--mirror", server.url(), "--max-time", "1h", status=1)
    assert f"no answer for 1 s; all is kept in {run}" in err
    wait_until_nothing_is_left(server.port)
    server.faults.clear()
    shorten_timeout(20)
    simctl("resume", run, "--mirror", server.url())
    assert_same_results(run, server.root / "nights" / "one")


@pytest.fixture
def ftp(tmp_path):
    """A URL, and the class whose methods answer there."""
    from pyftpdlib.authorizers import DummyAuthorizer
    from pyftpdlib.handlers import FTPHandler
    from pyftpdlib.ioloop import IOLoop
    from pyftpdlib.servers import FTPServer

    class Handler(FTPHandler):
        authorizer = DummyAuthorizer()

    Handler.authorizer.add_user("me", PASSWORD, str(tmp_path), perm="elrwm")
    server, ended = FTPServer(("127.0.0.1", 0), Handler, IOLoop()), threading.Event()

    def serve():
        while not ended.is_set():
            server.serve_forever(timeout=0.05, blocking=False)
        server.close_all()

    (thread := threading.Thread(target=serve)).start()
    yield f"ftp://me:{PASSWORD}@127.0.0.1:{server.address[1]}/night", Handler
    ended.set()
    thread.join()


@pytest.mark.parametrize(
    "answer",
    [lambda *_, **__: None, lambda handler, *_, **__: handler.close()],
    ids=["silent", "dropped"],
)
@pytest.mark.parametrize("command", ["PASS", "MLSD", "STOR", "RETR"])
def test_an_outage_on_ftp(command, answer, ftp, shorten_timeout):
    shorten_timeout()
    url, handler = ftp
    setattr(handler, f"ftp_{command}", answer)
    if command == "MLSD":
        outage(Remote(url).has, "file")
    else:
        outage(transfer, Remote(url))


def test_a_download_that_ftp_cuts_short_is_an_outage(ftp):
    url, handler = ftp
    handler.ftp_RETR = lambda self, path: self.respond("426 Transfer aborted.")
    outage(transfer, Remote(url))

"""An SFTP mirror talks only to a host whose key is known. The server is the test's own."""

import socket
import threading

import paramiko
import pytest

from cluster.store.mirror.remote import Remote
from sim.errors import RunError


class Server(paramiko.ServerInterface):
    """It notes each password that it is sent, and lets nobody in."""

    def __init__(self):
        self.key, self.passwords = paramiko.ECDSAKey.generate(), []
        self.done = threading.Event()
        self.socket = socket.create_server(("127.0.0.1", 0))
        self.port = self.socket.getsockname()[1]

    def check_auth_password(self, username, password):
        self.passwords.append(password)
        return paramiko.AUTH_FAILED

    def serve_one(self):
        with self.socket, paramiko.Transport(self.socket.accept()[0]) as transport:
            transport.add_server_key(self.key)
            transport.start_server(threading.Event(), self)
            self.done.wait(60)


@pytest.mark.parametrize(
    ("lines", "is_trusted"),
    [
        (None, False),
        (["{host} {other}"], False),
        (["elsewhere {key}"], False),
        (["# {host} {key}"], False),
        (["@revoked * {key}", "{host} {key}"], False),
        (["@cert-authority * {other}", "elsewhere,{host} {key} a comment"], True),
        (["{hashed} {key}"], True),
    ],
    ids=["no file", "changed", "another host's", "a comment", "revoked", "known", "hashed"],
)
def test_a_password_goes_only_to_a_known_host(lines, is_trusted, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    server, other = Server(), paramiko.ECDSAKey.generate()
    host = f"[127.0.0.1]:{server.port}"
    keys = {"key": server.key, "other": other}
    words = {name: f"{key.get_name()} {key.get_base64()}" for name, key in keys.items()}
    if lines:
        text = "\n".join(lines).format(host=host, hashed=paramiko.HostKeys.hash_host(host), **words)
        (tmp_path / ".ssh").mkdir()
        (tmp_path / ".ssh" / "known_hosts").write_text(text)
    (thread := threading.Thread(target=server.serve_one, daemon=True)).start()
    with pytest.raises(RunError) as failure:
        Remote(f"sftp://me:hunter2@127.0.0.1:{server.port}/night").get("manifest.json")
    server.done.set()
    thread.join()
    assert server.passwords == ["hunter2"] * is_trusted
    assert ("known_hosts" in str(failure.value)) != is_trusted

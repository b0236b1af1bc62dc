"""A real SFTP server on loopback, which can fail at any stage."""

import contextlib
import functools
import io
import os
import socket
import threading

import paramiko
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

PASSWORD = "hunter2"


@functools.cache
def key(kind, owner):
    if kind == "rsa":
        return paramiko.RSAKey.generate(2048)
    if kind == "ecdsa":
        return paramiko.ECDSAKey.generate()
    form = serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH
    text = Ed25519PrivateKey.generate().private_bytes(*form, serialization.NoEncryption())
    return paramiko.Ed25519Key.from_private_key(io.StringIO(text.decode()))


def public(kind, owner="server"):
    return f"{key(kind, owner).get_name()} {key(kind, owner).get_base64()}"


class Server:
    """At each stage that is a key of `faults`, it calls the value with the session."""

    def __init__(self, root):
        self.root, self.kinds = root, ["ed25519", "ecdsa", "rsa"]
        self.faults, self.passwords, self.sessions = {}, [], []
        self.user_key, self.success = None, paramiko.AUTH_SUCCESSFUL
        self.ended, self._listener = threading.Event(), socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.name = f"[127.0.0.1]:{self.port}"
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def url(self, login=f"me:{PASSWORD}"):
        return f"sftp://{login}@127.0.0.1:{self.port}/nights/one"

    def _accept(self):
        self._listener.settimeout(0.02)
        with self._listener:
            while not self.ended.is_set():
                with contextlib.suppress(TimeoutError):
                    self.sessions.append(session := Session(self, self._listener.accept()[0]))
                    threading.Thread(target=session.serve, daemon=True).start()

    def close(self):
        self.ended.set()
        self._thread.join()
        for session in self.sessions:
            session.transport.close()
            session.transport.packetizer.complete_handshake()
            session.socket.close()


class Session(paramiko.ServerInterface):
    def __init__(self, server, sock):
        self.server, self.socket, self.transport = server, sock, paramiko.Transport(sock)
        self.transport.set_log_channel("test.sftp_server")
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def reach(self, stage):
        if fault := self.server.faults.get(stage):
            fault(self)

    def go_silent(self):
        self.server.ended.wait()

    def hang_up(self):
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)

    def serve(self):
        self.reach("banner")
        if "handshake" in self.server.faults:
            self.socket.sendall(b"SSH-2.0-test\r\n")
            self.reach("handshake")
            return
        for kind in self.server.kinds:
            self.transport.add_server_key(key(kind, "server"))
        self.transport.get_server_key = self._sign_with
        self.transport.set_subsystem_handler("sftp", Subsystem, Files)
        if not self.server.ended.is_set():
            self.transport.start_server(threading.Event(), self)

    def _sign_with(self):
        self.transport.packetizer.complete_handshake()  # so that any timer left is the client's
        self.reach("key exchange")
        return paramiko.Transport.get_server_key(self.transport)

    def get_allowed_auths(self, username):
        return "publickey,password"

    def check_auth_password(self, username, password):
        self.server.passwords.append(password)
        self.reach("login")
        return self.server.success if password == PASSWORD else paramiko.AUTH_FAILED

    def check_auth_publickey(self, username, key):
        self.reach("key")
        return self.server.success if key == self.server.user_key else paramiko.AUTH_FAILED

    def check_channel_request(self, kind, chanid):
        self.reach("channel")
        return paramiko.OPEN_SUCCEEDED

    def check_channel_subsystem_request(self, channel, name):
        self.reach("subsystem")
        return super().check_channel_subsystem_request(channel, name)


class Subsystem(paramiko.SFTPServer):
    def start_subsystem(self, *args):
        self.get_server().reach("version")
        super().start_subsystem(*args)


def _with_status(method):
    def call(*args):
        try:
            return method(*args)
        except OSError as error:
            return paramiko.SFTPServer.convert_errno(error.errno)

    return call


class Files(paramiko.SFTPServerInterface):
    def __init__(self, session):
        self.session = session

    def _path(self, stage, path):
        self.session.reach(stage)
        return self.session.server.root / path.lstrip("/")

    @_with_status
    def stat(self, path):
        return paramiko.SFTPAttributes.from_stat(self._path("stat", path).stat())

    @_with_status
    def mkdir(self, path, attributes):
        self._path("mkdir", path).mkdir()
        return paramiko.SFTP_OK

    @_with_status
    def open(self, path, flags, attributes):
        mode = "wb" if flags & os.O_WRONLY else "rb"
        return Handle(self.session, self._path("open", path).open(mode))


class Handle(paramiko.SFTPHandle):
    """A read or a write fails in the middle of its file."""

    def __init__(self, session, file):
        super().__init__()
        self.session, self.readfile, self.writefile = session, file, file

    def read(self, offset, length):
        if offset:
            self.session.reach("read")
        return super().read(offset, length)

    def write(self, offset, data):
        if offset:
            self.session.reach("write")
        return super().write(offset, data)

    def close(self):
        super().close()
        self.session.reach("close")

"""fsspec's SFTP over a connection of our own. fsspec's trusts any host, and waits for ever."""

import contextlib
import logging
import math
import socket
import time
import weakref
from collections.abc import Iterator
from typing import Any, NoReturn

import fsspec
import paramiko
from fsspec.implementations.sftp import SFTPFileSystem
from paramiko.ssh_exception import IncompatiblePeer

from cluster.store.mirror.host_keys import KNOWN_HOSTS, known_keys

PROTOCOL = "simctl+sftp"  # so that sftp:// stays fsspec's own for the rest of the process

# paramiko logs a traceback for each failure that it also raises.
_muted = logging.getLogger("paramiko.simctl")
_muted.setLevel(logging.CRITICAL)


class OutageError(Exception):
    """Not an OSError or an EOFError, which paramiko ignores or takes for the end of a file."""


class _Socket(socket.socket):
    """It ends at its deadline. Several of paramiko's waits have no limit, but paramiko polls its
    socket, and every wait ends when the socket does."""

    deadline, is_late = math.inf, False

    def recv(self, *args: Any) -> bytes:
        self._end_if_late()
        return super().recv(*args)

    def send(self, *args: Any) -> int:
        self._end_if_late()
        return super().send(*args)

    def _end_if_late(self) -> None:
        if time.monotonic() > self.deadline:
            self.is_late = True
            raise EOFError


class _Transport(paramiko.Transport):
    farewell = ""

    def prefer(self, keys: list[paramiko.PKey]) -> None:
        """paramiko asks first for the type of one known key, which the host may have given up."""
        known, options = {key.get_name() for key in keys}, self.get_security_options()
        if "ssh-rsa" in known:
            known |= {"rsa-sha2-512", "rsa-sha2-256"}
        options.key_types = sorted(options.key_types, key=lambda name: name not in known)

    def has_refused(self) -> bool:
        """After a failed login. paramiko raises the same error for a connection that is lost."""
        if self.is_active() or "too many authentication failures" in self.farewell.lower():
            return True
        last = self.auth_handler  # it forgets the name when it is refused
        return last is not None and last.auth_method == "password" and last.username is None

    def auth_interactive_dumb(self, *args: Any, **options: Any) -> NoReturn:
        """paramiko would wait for an answer from the terminal."""
        raise paramiko.AuthenticationException("the server asks for more than a key")

    def _parse_disconnect(self, message: paramiko.Message) -> None:
        message.get_int()
        self.farewell = message.get_text()

    def run(self) -> None:
        super().run()
        self.packetizer.complete_handshake()  # or its timer's thread outlives a failed handshake


class _Connection:
    """The channel that paramiko's SFTP client talks through. A refusal is a PermissionError."""

    def __init__(self, host: str, port: int, seconds: float) -> None:
        self._host, self._port, self._seconds = host, port, seconds
        self._socket = _Socket(fileno=socket.create_connection((host, port), seconds).detach())
        self._transport, self._client = _Transport(self._socket), paramiko.SSHClient()
        self._client.set_log_channel(_muted.name)

    def open(self, keys: list[paramiko.PKey], login: dict[str, Any]) -> paramiko.SFTPClient:
        try:
            with self._in_time():
                self._log_in(keys, login)
            with self._in_time():
                self._channel = self._transport.open_session()
                self._channel.invoke_subsystem("sftp")
            return paramiko.SFTPClient(self)  # type: ignore[arg-type]
        except BaseException:
            self.close()
            raise

    def _log_in(self, keys: list[paramiko.PKey], login: dict[str, Any]) -> None:
        client, transport, name = self._client, self._transport, _name(self._host, self._port)
        for key in keys:
            client.get_host_keys().add(name, key.get_name(), key)
        client.set_missing_host_key_policy(_Refuse)
        transport.prefer(keys)
        transport.auth_timeout, transport.banner_timeout = math.inf, math.inf
        own: dict[str, Any] = {
            "sock": self._socket,
            "transport_factory": lambda *_, **__: transport,
        }
        try:
            client.connect(self._host, self._port, **login | own)
        except (paramiko.BadHostKeyException, HostKeyError) as error:
            raise HostKeyError(name, error.key) from None
        except paramiko.SSHException as error:
            if isinstance(error, IncompatiblePeer) or transport.has_refused():
                raise PermissionError(f"cannot log in: {transport.farewell or error}") from None
            raise
        if not transport.auth_handler or not transport.auth_handler.is_authenticated():
            raise PermissionError("cannot log in: the server asks for more than a password")

    @contextlib.contextmanager
    def _in_time(self) -> Iterator[None]:
        self._socket.deadline = time.monotonic() + self._seconds
        try:
            yield
        except PermissionError:
            raise
        except (OSError, EOFError, paramiko.SSHException) as error:
            self.close()
            if self._socket.is_late:
                raise OutageError(f"no answer for {self._seconds:g} s") from None
            detail = self._transport.farewell or str(error) or "it was closed"
            raise OutageError(f"the connection failed: {detail}") from None
        finally:
            self._socket.deadline = math.inf

    def send(self, data: bytes) -> int:
        with self._in_time():
            if not (count := self._channel.send(data)):
                raise EOFError
            return count

    def recv(self, count: int) -> bytes:
        with self._in_time():
            if not (data := self._channel.recv(count)):
                raise EOFError
            return data

    def get_name(self) -> str:
        return self._host

    def close(self) -> None:
        self._client.close()
        self._socket.close()

    def end_with(self, owner: object) -> None:
        """Only the socket is closed, and paramiko's thread then ends by itself. The garbage
        collector may run in that thread while it holds a lock that `close` would wait for."""
        weakref.finalize(owner, self._socket.close)


class HostKeyError(PermissionError):
    def __init__(self, name: str, key: paramiko.PKey) -> None:
        super().__init__(
            f"the host key of {name} ({key.fingerprint}) is not in {KNOWN_HOSTS[0]}, or has "
            "changed or been revoked: connect once with `ssh` to check it"
        )
        self.key = key


class _Refuse(paramiko.MissingHostKeyPolicy):
    def missing_host_key(self, client: Any, hostname: str, key: paramiko.PKey) -> NoReturn:
        raise HostKeyError(hostname, key)


def _name(host: str, port: int) -> str:
    return host if port == 22 else f"[{host}]:{port}"


class _Store(SFTPFileSystem):  # type: ignore[misc]
    cachable = False  # or a chained URL would be given its closed connection again

    def _connect(self) -> None:
        login = dict(self.ssh_kwargs)
        host, port, seconds = self.host.lower(), int(login.pop("port", 22)), login.pop("timeout")
        keys = known_keys(_name(host, port))
        try:
            connection = _Connection(host, port, seconds)
            self.ftp = connection.open(keys, login)
        except HostKeyError as error:
            if error.key not in keys:
                raise
            # paramiko holds one key of each type for a host, and known_hosts may have several.
            connection = _Connection(host, port, seconds)
            self.ftp = connection.open([error.key], login)
        connection.end_with(self)


fsspec.register_implementation(PROTOCOL, _Store)

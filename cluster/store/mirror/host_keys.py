"""SFTP's host keys. fsspec would trust any, and so send a password to whoever answers."""

from pathlib import Path
from typing import Any

_PROTOCOLS = {"sftp", "ssh"}
_KNOWN_HOSTS = Path("~/.ssh/known_hosts"), Path("/etc/ssh/ssh_known_hosts")


class UnknownHostError(Exception):
    pass


def host_key_options(url: str) -> dict[str, Any]:
    """For fsspec, by protocol, so that they also reach a link of a chained URL."""
    protocols = {part.partition("://")[0] for part in url.split("::")}
    return {name: {"host_key_policy": _known_hosts_only()} for name in protocols & _PROTOCOLS}


def _known_hosts_only() -> Any:
    import paramiko

    class Policy(paramiko.MissingHostKeyPolicy):
        def missing_host_key(self, client: Any, hostname: str, key: paramiko.PKey) -> None:
            if not _is_known(hostname, key):
                raise UnknownHostError(
                    f"the host key of {hostname} ({key.fingerprint}) is not the one in "
                    f"{_KNOWN_HOSTS[0]}, or none is: connect once with `ssh` to check it"
                )

    return Policy()


def _is_known(hostname: str, key: Any) -> bool:
    """paramiko's own reader fails on the lines that start with @: authorities and revoked keys."""
    import paramiko

    files = filter(Path.is_file, map(Path.expanduser, _KNOWN_HOSTS))
    lines = [line.split() for file in files for line in file.read_text("latin-1").splitlines()]
    with_key, known = [line for line in lines if key.get_base64() in line], paramiko.HostKeys()
    for names, *_ in with_key:
        for name in names.split(",") if not names.startswith(("@", "#")) else ():
            known.add(name, key.get_name(), key)
    return known.check(hostname, key) and all(line[0] != "@revoked" for line in with_key)

"""The keys that known_hosts gives for a host, for paramiko to check against.

paramiko's own loader fails on a line that it cannot read, and knows nothing of revoked keys.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from paramiko import HostKeys, PKey
from paramiko.hostkeys import HostKeyEntry

KNOWN_HOSTS = Path("~/.ssh/known_hosts"), Path("/etc/ssh/ssh_known_hosts")


def known_keys(host: str) -> list[PKey]:
    """`host` is spelled as in the files: `name`, or `[name]:port`."""
    files = filter(Path.is_file, map(Path.expanduser, KNOWN_HOSTS))
    lines = [line.split() for file in files for line in file.read_text("latin-1").splitlines()]
    revoked = {word for words in lines if words[:1] == ["@revoked"] for word in words}
    keys = (key for words in lines for key in _keys_in(words, host))
    return [key for key in keys if key.get_base64() not in revoked]


def _keys_in(words: list[str], host: str) -> Iterator[PKey]:
    if not words or words[0].startswith(("#", "@")):
        return
    with contextlib.suppress(Exception):  # each kind of damage has an error of its own
        if entry := HostKeyEntry.from_line(" ".join(words)):
            line = HostKeys()
            for name in entry.hostnames:
                line.add(name if name.startswith("|") else name.lower(), words[1], entry.key)
            yield from line.get(host, {}).values()

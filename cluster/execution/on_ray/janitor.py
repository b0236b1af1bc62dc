"""Cleans up after an embedded Ray, even if its driver was killed.

Some of Ray's processes would linger for a minute, and its files for good. This script is given the
directory to remove. It reads process ids until its input closes, which happens when the driver ends
in any way.
"""

import contextlib
import shutil
import sys

import psutil


def main() -> None:
    processes = []
    for line in sys.stdin:
        with contextlib.suppress(psutil.Error):
            processes.append(psutil.Process(int(line)))  # psutil notices if an id is used again
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()
    shutil.rmtree(sys.argv[1], ignore_errors=True)


if __name__ == "__main__":
    main()

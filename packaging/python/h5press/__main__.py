"""`h5press` and `python -m h5press`: this process becomes the command that the package brings."""

import os
import signal
import sys
from typing import NoReturn

from ._children import command_environment
from ._commands import NO_COMMAND
from ._layout import COMMAND


def main() -> NoReturn:
    if not COMMAND.exists():
        sys.exit(f"h5press: {NO_COMMAND}")
    # Python ignores these, and an ignored signal would stay so in the command and what it runs.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execve(COMMAND, ["h5press", *sys.argv[1:]], command_environment())
    except OSError as error:
        print(f"h5press: cannot run {COMMAND}: {error.strerror}", file=sys.stderr)
        sys.exit(1)


if __name__ == "__main__":
    main()

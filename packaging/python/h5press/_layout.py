"""Where the binaries are. The conda package has its own version of this file."""

import sys
from pathlib import Path

_HERE = Path(__file__).absolute().parent

LIBRARY = _HERE / "lib" / ("libh5press.dll" if sys.platform == "win32" else "libh5press.so")
PLUGINS = _HERE / "plugins"
COMMAND = _HERE / "bin" / "h5press"

"""Where the binaries are in a conda environment. The recipe puts this in place of the wheel's."""

from pathlib import Path

_PREFIX = Path(__file__).absolute().parents[4]  # above lib/python3.N/site-packages/h5press

LIBRARY = _PREFIX / "lib" / "libh5press.so"
PLUGINS = _PREFIX / "lib" / "hdf5" / "plugin"
COMMAND = _PREFIX / "bin" / "h5press"

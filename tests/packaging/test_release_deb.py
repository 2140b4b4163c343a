"""The release's Debian package. The test installs and removes it."""

import pytest

from artefacts import artefact
from test_packages import check_the_deb

pytestmark = pytest.mark.release


def test_the_deb():
    check_the_deb(artefact("h5press_*.deb"))

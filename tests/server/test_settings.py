"""Which servers are public."""

import pytest

from gpt2viz import InputError
from gpt2viz.server.settings import ServerSettings


@pytest.mark.parametrize(
    "options",
    [{"share": True}, {"hosted": True}, *({"host": host} for host in ("0.0.0.0", "::", "", "class.example"))],
    ids=str,
)
def test_public_server_refuses_training(options):
    with pytest.raises(InputError, match="a public server refuses it"):
        ServerSettings(train=True, **options)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "::1", "[::1]"])
def test_loopback_server_is_private(host):
    assert not ServerSettings(host=host, train=True).is_public

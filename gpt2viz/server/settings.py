"""A server's configuration and request limits."""

import ipaddress
import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from gpt2viz.errors import InputError

API_PREFIX = "/gradio_api/gpt2viz"
MAX_BODY_BYTES = 256 * 1024
MAX_CORPUS_BYTES = 5 * 1024 * 1024


@dataclass(frozen=True)
class ServerSettings:
    host: str = "127.0.0.1"
    port: int | None = None
    share: bool = False
    hosted: bool = False
    models: tuple[str, ...] = ()
    load_options: Mapping[str, object] = field(default_factory=dict)  # for each of `models` that is no preset
    device: str | None = None
    auth: str | None = None  # user:password
    train: bool = False

    def __post_init__(self) -> None:
        if self.train and self.is_public:
            raise InputError(
                "--train lets any visitor use this machine for minutes, so a public server refuses it. "
                "A server is public with --share, --hosted or a --host other than loopback, and on Spaces."
            )
        if self.auth is not None and not all(self.auth.partition(":")):
            raise InputError("--auth (or GPT2VIZ_AUTH) must be USER:PASSWORD.")
        if self.port is not None and not 0 < self.port < 65536:
            raise InputError(f"--port must be between 1 and 65535, got {self.port}.")

    @property
    def is_public(self) -> bool:
        """Whether anyone other than the machine's own user can connect."""
        return self.share or self.hosted or bool(os.environ.get("SPACE_ID")) or not is_loopback(self.host)

    @property
    def offers_saved_runs(self) -> bool:
        """Whether the menu lists the twins that were trained in the page."""
        return self.train or not (self.is_public or self.models)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.rpartition(".")[2] == "localhost"  # browsers resolve every *.localhost name to loopback

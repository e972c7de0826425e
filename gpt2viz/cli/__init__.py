"""The `gpt2viz` command. Without a subcommand it serves the page."""

import gc
import importlib
import sys
from collections.abc import Sequence

from gpt2viz.cli.parser import create_parser
from gpt2viz.errors import InputError


def main(argv: Sequence[str] | None = None) -> None:
    arguments = create_parser().parse_args(argv)
    _import_torch()
    try:
        arguments.command(arguments)
    except InputError as error:
        print(f"gpt2viz: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def _import_torch() -> None:
    """Scanning PyTorch's objects for garbage would add half a second to every command."""
    gc.disable()
    importlib.import_module("torch")
    gc.freeze()
    gc.enable()

"""Configuration of the Hugging Face Hub client."""

import os

from huggingface_hub import constants

MAX_METADATA_TIMEOUT_SECONDS = 86_400


def limit_hub_timeout():
    """Cap HF_HUB_ETAG_TIMEOUT in this process and its subprocesses.

    httpcore2 passes the timeout to poll(), which raises OverflowError above 2**31 - 1 milliseconds.
    """
    if constants.HF_HUB_ETAG_TIMEOUT > MAX_METADATA_TIMEOUT_SECONDS:
        constants.HF_HUB_ETAG_TIMEOUT = MAX_METADATA_TIMEOUT_SECONDS
        os.environ["HF_HUB_ETAG_TIMEOUT"] = str(MAX_METADATA_TIMEOUT_SECONDS)

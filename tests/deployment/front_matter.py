"""Read a Space's configuration."""

import yaml


def read_front_matter(space_directory):
    return yaml.safe_load((space_directory / "README.md").read_text("utf-8").split("---")[1])

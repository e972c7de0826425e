"""Paths in the repository."""

from pathlib import Path

REPOSITORY_ROOT = Path(__file__).parents[2]
FIXTURES_DIRECTORY = REPOSITORY_ROOT / "tests" / "fixtures"
STORED_TWINS_DIRECTORY = FIXTURES_DIRECTORY / "twins-0.1.0"
STORED_DATES_DIRECTORY = FIXTURES_DIRECTORY / "dates-0.1.0"

"""Extract examples from the Markdown documentation."""

import re

from tests.support.paths import REPOSITORY_ROOT

GUIDE_PATH = REPOSITORY_ROOT / "docs" / "guide.md"
DOCUMENTED_SERVER_URL = "http://127.0.0.1:7860/"


def read_code_blocks(path, language):
    """Return the fenced code blocks in `language`, except those with a `# Needs ...` comment."""
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", path.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    assert {block_language for block_language, _ in blocks} <= {"sh", "python", "text"}
    return [code for block_language, code in blocks if block_language == language and "# Needs " not in code]


def read_documented_link_keys():
    """Return the set of keys in the first column of each document's link table."""
    keys = set()
    for path in (REPOSITORY_ROOT / "docs").glob("*.md"):
        table = path.read_text("utf-8").partition("| Key |")[2].partition("\n\n")[0]
        for row in table.splitlines()[2:]:
            first_cell = row.split("|")[1]
            keys.update(re.findall(r"`(\w+)`", first_cell))
    return keys

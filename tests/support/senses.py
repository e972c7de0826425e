"""The Compare tab's preset sentences."""

import json

from gpt2viz.views.assets import read_asset

# By word: the first sense's texts and the second's.
SENSE_TEXTS = {
    preset["word"]: [sense["texts"] for sense in preset["senses"]]
    for preset in json.loads(read_asset("tabs/compare/presets.json"))["words"]
}

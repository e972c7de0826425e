"""The date model's forms, their parser, and the shipped model's accuracy in each."""

import datetime
import random
from collections import defaultdict

import pytest
import torch

import gpt2viz
from gpt2viz.experiments.date_forms import DATE_FORMATS, format_date, parse_date
from gpt2viz.training.dates import split_dates


@pytest.fixture(scope="module")
def held_out_dates():
    training_dates, held_out_dates = split_dates()
    assert set(training_dates).isdisjoint(held_out_dates)
    return held_out_dates


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2026.12.25", "2026-12-25"),
        ("2027-01-04", "2027-01-04"),
        ("2027/1/4", "2027-01-04"),
        ("20270104", "2027-01-04"),
        ("2027년 01월 04일", "2027-01-04"),
        ("  JULY  22nd,   1969 ", "1969-07-22"),
        ("11th of Nov 1918", "1918-11-11"),
        ("Feb. 29, 2024", "2024-02-29"),
    ],
)
def test_parser_and_model_read_typed_dates(text, expected):
    assert parse_date(text) == datetime.date.fromisoformat(expected)
    assert "".join(gpt2viz.load("dates", "cpu").trace(text).tokens[1:]) == expected


@pytest.mark.parametrize(
    "text",
    [
        *("", "tomorrow", "1/4/2027", "04.01.2027", "27.1.4", "2027114", "2027년 1월", "４ May ２０２７"),
        *("2027-02-29", "2027-13-01", "3000-01-01", "0999-01-01", "1th May 2027", "on 4 May 2027"),
    ],
)
def test_parser_rejects_other_forms_and_impossible_dates(text):
    assert parse_date(text) is None


def test_parser_inverts_every_format():
    random_generator = random.Random(0)
    for date_format in DATE_FORMATS * 20:
        date = datetime.date(1000, 1, 1) + datetime.timedelta(random_generator.randrange(730_000))
        assert parse_date(format_date(date, date_format)) == date


@pytest.mark.slow
def test_model_rewrites_99_percent_of_held_out_dates_in_every_format(held_out_dates):
    model = gpt2viz.load("dates", "cpu")
    token_ids = model.tokenizer.get_vocab()
    random_generator = random.Random(1)
    for date_format in DATE_FORMATS:
        rows_by_length = defaultdict(list)
        for date in random_generator.sample(held_out_dates, 300):
            characters = [*format_date(date, date_format).lower(), "<s>", *date.isoformat(), "</s>"]
            rows_by_length[len(characters)].append([token_ids[character] for character in characters])
        correct_count = 0
        for rows in map(torch.tensor, rows_by_length.values()):
            source, target = rows[:, :-12], rows[:, -12:]
            with torch.no_grad():  # Greedy decoding is right exactly if every teacher-forced step is.
                predictions = model.network(source, target[:, :-1]).argmax(-1)
            correct_count += int((predictions == target[:, 1:]).all(1).sum())
        assert correct_count >= 297, date_format

"""The written forms of a date that the date model is trained on, and a parser for exactly those forms."""

import datetime
import itertools
import re

FIRST_YEAR, LAST_YEAR = 1000, 2999
MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
# Every form has one reading, so `1/4/2027` and two-digit years are absent.
DATE_FORMS = {
    "korean": ("{year}년 {month}월 {day}일", "{year}년{month}월{day}일"),
    "numeric": (
        "{year}-{month:02}-{day:02}",
        "{year}.{month}.{day}",
        "{year}.{month}.{day}.",
        "{year}. {month}. {day}.",
        "{year}. {month}. {day}",
        "{year}/{month}/{day}",
        "{year} {month} {day}",
        "{year}{month:02}{day:02}",
    ),
    "english": (
        "{day} {name} {year}",
        "{day} {name}, {year}",
        "{ordinal} {name} {year}",
        "{ordinal} of {name} {year}",
        "{day}-{name:.3}-{year}",
        "{name} {day}, {year}",
        "{name} {day} {year}",
        "{name} {ordinal}, {year}",
        "{name} {ordinal} {year}",
        "{name:.3}. {day}, {year}",
    ),
}


def list_form_variants(form: str) -> list[str]:
    """Return `form` with and without zero padding, and with full and three-letter month names."""
    unpadded = form.replace(":02", "")
    padded = unpadded.replace("{month}", "{month:02}").replace("{day}", "{day:02}")
    has_separators = "}{" not in form
    paddings = (padded, unpadded) if has_separators else (padded,)
    variants = (variant.replace("{name}", name) for variant in paddings for name in ("{name}", "{name:.3}"))
    return list(dict.fromkeys(variants))


DATE_FORMATS = tuple(
    variant for forms in DATE_FORMS.values() for form in forms for variant in list_form_variants(form)
)


def format_date(date: datetime.date, date_format: str) -> str:
    suffix = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}.get(date.day, "th")
    name = MONTH_NAMES[date.month - 1]
    return date_format.format(
        year=date.year, month=date.month, day=date.day, ordinal=f"{date.day}{suffix}", name=name
    )


def parse_date(text: str) -> datetime.date | None:
    """Return the date that one of `DATE_FORMATS` writes as `text`, ignoring case and extra whitespace."""
    text = " ".join(text.lower().split())
    year_match = re.search("[0-9]{4}", text)
    if year_match is None or not FIRST_YEAR <= int(year_match[0]) <= LAST_YEAR:
        return None
    numbers = [int(digits) for digits in re.findall("[0-9]{1,2}", text.replace(year_match[0], " ", 1))]
    named_months = [index + 1 for index, name in enumerate(MONTH_NAMES) if name[:3].lower() in text]
    for month, day in itertools.product(named_months or numbers[:1], numbers[-1:]):
        try:
            date = datetime.date(int(year_match[0]), month, day)
        except ValueError:
            continue
        if any(format_date(date, date_format).lower() == text for date_format in DATE_FORMATS):
            return date
    return None

"""Every pattern for a printed date. They are of three kinds, for three questions.

Reading: which day does this value name? Finding: where in a line of text is a date? Hints: does this look dated?
"""

import re
from functools import cache

from bloomcrawl.extract.date_words import DATE_WORDS


def _named_groups(*names: str) -> str:
    """One of these words. The match's `lastgroup` says which."""
    return "(?:" + "|".join(f"(?P<{name}>{getattr(DATE_WORDS, name)})" for name in names) + ")"


@cache
def compiled_form(form: str) -> re.Pattern[str]:
    return re.compile(form, re.I | re.A)


# Reading. The value is known to be a date, so these accept much.

_YEAR_GROUP = r"(?P<year>(?:19|20)\d\d)"
_MONTH_NAME = (
    r"(?<![a-z])(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_DAY_GROUP = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_SHORT_YEAR_GROUP = r"'?(?P<year>\d\d)(?![\w:]|\.\d| ?(?:[ap]\.?m|h|hrs|noon|uhr)\b)"
# Most certain first. Where a form has `a` and `b`, either may be the day.
# They are compiled when first tried, since most sites need only the first.
FORMS_WITH_YEAR = (
    rf"(?<!\d){_YEAR_GROUP} ?[-/.年년_] ?(?P<month>\d\d?) ?[-/.月월_ ] ?(?P<day>\d\d?)(?!\d(?!\d:)|:) ?[日号일]?",
    rf"(?<!\d){_YEAR_GROUP}(?P<gap>[: ])(?P<month>\d\d)(?P=gap)(?P<day>\d\d)(?!\d)",
    rf"(?<![\d:])(?P<a>\d\d?) ?(?P<gap>[-/.]) ?(?P<b>\d\d?) ?(?P=gap) ?{_YEAR_GROUP}(?!\d)",
    rf"(?<![\d:]){_DAY_GROUP}(?: of)?[ .,/-]*{_MONTH_NAME}[ ,/-]*{_YEAR_GROUP}(?!\d)",
    rf"{_MONTH_NAME}[ /-]*{_DAY_GROUP}(?:[ ,/-]+| (?P<clock>[\d:]{{8}} (?:[a-z]+\S* )?)){_YEAR_GROUP}(?!\d)",
    rf"(?<![\w-]){_YEAR_GROUP}(?P<month>[01]\d)(?P<day>[0-3]\d)(?=(?:T?\d{{4}}(?:\d\d)?Z?)?(?![\w-]))",
    # Taiwan's years. Numbers of cases, lots and rooms look much the same, as in 101-2-3.
    r"(?:民[國国] ?|(?<![\w./第號号-])(?<![號号][: ])(?=1\d\d ?年))(?P<roc>1?\d\d) ?年 ?(?P<month>\d\d?) ?月 ?"
    r"(?P<day>\d\d?)(?!\d) ?日?",
    r"(?<![\w./第號号-])(?<![號号][: ])(?P<roc>1\d\d) ?(?P<gap>[/.]|-(?=\d\d-\d\d)) ?(?P<month>\d\d?) ?(?P=gap) ?"
    r"(?P<day>\d\d?)(?![\w/號号]|(?P=gap)\w)",
    # A date drawn as a small calendar: the day, or the year, is an element of its own.
    rf"(?<![\d:./-])(?P<day>\d\d?)[ /]?{_YEAR_GROUP}[-/.年](?P<month>\d\d?)(?![\d./-])",
    rf"(?<![\d:./-])(?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?[ ,]*{_YEAR_GROUP}(?![\d./-])",
    rf"(?<!\d){_YEAR_GROUP} ?(?P<month>\d\d?)[-/.月](?P<day>\d\d?)(?![\d./-])日?",
    # A short year, where it cannot be the hour of a date that has none.
    rf"(?<![\d:]){_DAY_GROUP}(?P<gap>[ /-]?){_MONTH_NAME}(?P=gap){_SHORT_YEAR_GROUP}",
    rf"{_MONTH_NAME} {_DAY_GROUP}, {_SHORT_YEAR_GROUP}",
    r"(?<![\d./-])(?P<year>\d\d)[-年](?P<month>\d\d?)[-月](?P<day>\d\d?)(?![\d./-])日?",
    r"(?<![\w./-])(?P<year>\d\d)/(?P<month>\d\d?)/(?P<day>\d)(?![\w./-])",  # no year has one digit
    r"(?<![\d./-])(?P<first>\d\d?)(?P<gap>[/.])(?P<month>\d\d?)(?P=gap)(?P<last>\d\d)(?![\d./-])",
)
FORMS_WITHOUT_YEAR = (
    r"(?<![\d年])(?P<month>\d\d?) ?月 ?(?P<day>\d\d?)(?!\d) ?[日号]?",
    r"(?<![\w./-])(?P<month>\d\d?)[-/](?P<day>\d\d?)(?![\w./-]|[万元个条页])",
    r"(?<![\w./-])(?P<month>\d\d)\.(?P<day>\d\d)(?![\w./%-]|[万元])",
    rf"(?<![\d:]){_DAY_GROUP}[ .-]*{_MONTH_NAME}(?!,? ?\d{{4}})",
    rf"{_MONTH_NAME} ?{_DAY_GROUP}(?!\w|,? ?\d{{4}})",
)
TIME_OF_DAY = re.compile(
    r"""(?P<iso>T)?(?:[\s,-]|at|\(?(?:星期|周).\)?)*+(?P<half>[上下中]午|晚上|凌晨)?\ ?
    (?P<hour>\d\d?)\ ?
    (?: [:时点]\ ?(?P<minute>\d\d?)(?:[:分](?P<second>\d\d?)(?:[.,]\d+)?)?[分秒]? | [时点] | (?=[ap]m\b) )
    \ ?(?:(?P<meridiem>[ap])\.?m\b\.?\ ?)?
    (?P<utc>Z\b|UTC?\b|GMT\b)?
    # After a bare 09:00, -11:00 is the end of a span and no offset.
    (?: (?P<sign>\+|(?(second)-|(?(utc)-|(?(iso)-|-(?=\d{4})))))
        (?P<hours>0\d|1[0-4]|\d):?(?P<minutes>00|30|45)?(?![\d:]) )?
    (?P<zone>(?-i:[A-Z]{1,3}T)\b)?""",
    re.I | re.X,
)
COMPACT_TIME = re.compile(r"^T?(\d\d)(\d\d)(\d\d)?(?![\d:])")
ISO_DAY = re.compile(r"(?:19|20)\d\d-\d\d-\d\d", re.A)
SLASHED_DATE = re.compile(r"(?<![\w/])([0-3]?[0-9])/([0-3]?[0-9])/((?:19|20)[0-9]{2}|[0-9]{2})(?![\w/])", re.A)
UNIX_TIME = re.compile(r"(?:/Date\()?(\d{9,10})(?:\d{3}|\.\d+)?(?:(?:[+-]\d{4})?\)/)?", re.A)
DATE_LABEL = re.compile(DATE_WORDS.label, re.I)
_TIME_UNIT = _named_groups("second", "minute", "hour", "day", "week", "month", "year")
AGO = re.compile(rf"(\d{{1,4}}|半|\ban?) ?个?{_TIME_UNIT}{DATE_WORDS.ago}", re.I)
AGO_IN_WORDS = re.compile(DATE_WORDS.ago_phrase, re.I)
NAMED_DAY = re.compile(_named_groups("today", "yesterday", "day_before_yesterday"), re.I)
JUST_NOW = re.compile(DATE_WORDS.just_now, re.I)
CHINESE_NUMERALS = re.compile(r"[〇○零OΟ一二两三四五六七八九十百]+(?=个?[年月日号天周]|小时|分钟)")
DATE_IN_WORDS = re.compile(
    r"(?:\d\d?(?:\.|er)?(?: de)? [^\W\d]{3,}\.?,?(?: de)? (?:19|20)\d\d"
    r"|\b[^\W\d]{3,}\.? \d\d?(?:st|nd|rd|th)?, (?:19|20)\d\d"
    r"|(?:19|20)\d\d\. [^\W\d]{3,}\.? \d\d?\b)(?:,? \d\d?:\d\d(?::\d\d)?)?"
)
ORDINAL_ENDING = re.compile(r"(?<=\d)(?:er|st|nd|rd|th)\b")

# Finding. Text has many other numbers, so these accept little. What they find is then read as above.

_ANY_MONTH = r"[A-Za-zÀ-žΆ-ї]{3,12}\.?"  # a month in any European language
_CAPITAL_MONTH = r"(?=[A-Z])(?i:(?:J[aä]n|Feb|M[aä]r|Apr|Ma[iy]|Jun|Jul|Aug|Sep|O[ck]t|Nov|De[cz])[a-z]{0,6})\.?"
FULL_DATE = re.compile(
    r"(?=[\dJFMASOND二])(?<!\d)(?:(?:19|20)\d\d ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?(?: ?日)?"
    r"|(?<![\w./-])1[01]\d(?:[-/.]\d\d[-/.]\d\d(?![./-])|年\d\d?月\d\d?日)|(?<=民[國国])1[01]\d年\d\d?月\d\d?日"
    r"|二[〇○零O0]\w\w年\w\w?月\w{1,3}日"
    rf"|\d\d?(?:[/-]|\. ?)\d\d?(?:[/-]|\. ?)(?:19|20)\d\d"
    rf"|\d\d?(?:[.,]|st|nd|rd|th|er)?(?: de| of)? {_ANY_MONTH},?(?: de)? (?:19|20)\d\d"
    rf"|{_CAPITAL_MONTH} \d\d?(?:st|nd|rd|th)?,?(?: [\d:]{{8}} [A-Z]{{3}})? \d{{4}})"
    r"(?:[ T]?\d\d?[:：]\d\d(?:[:：]\d\d)?(?: ?[AaPp][Mm]\b|Z|[+-]\d\d:\d\d)?)?(?!\d)"
)
# Forms that are dates only in a byline: a short year, no separators, a small calendar, a count joined on.
BYLINE_DATE = re.compile(
    r"(?<![\w./-])(?:\d\d-\d\d-\d\d|[0-3]\d\.[01]\d\.\d\d(?!\.)"
    r"|20\d\d [01]\d[/.-][0-3]\d|[01]\d[/.-][0-3]\d 20\d\d|[0-3]\d 20\d\d[/.-][01]\d)"
    r"(?![\d/-])|(?<=[间期][:：]) ?20\d{6}(?!\d)|(?<=\d)20\d\d[-./]\d\d[-./]\d\d"
    r"|(?<![\w-])20\d\d[-./]\d\d[-./]\d\d(?=\d)"
    rf"|\b{_ANY_MONTH} \d\d?(?:st|nd|rd|th)?, 20\d\d|\b20\d\d\. {_ANY_MONTH} \d\d?\b"
)
DATE_IN_URL = re.compile(r"[/t_](20\d\d)[-/]?(0[1-9]|1[0-2])[-/]?(0[1-9]|[12]\d|3[01])(?!\d)")

# Hints. They run on every row or line, so they are quick and may be wrong.

YEAR_HINT = re.compile(r"20|19|二|1[01]\d[-/.年]")
DATE_HINT = re.compile(
    r"(?:19|20)\d\d ?[-/.年] ?\d\d?|(?<![\d.])\d\d?[-/.]\d\d?[-/.]\d\d|(?<![\w-])[01]\d[-/][0-3]\d(?![\w-])|\d月\d\d?日"
    r"|\d\d?(?:[.,]|st|nd|rd|th| de)? [^\W\d]{3,12}\.?(?:,| de)? (?:19|20)\d\d|\d\. \d\d?\. 20\d\d"
    r"|[^\W\d]{3,9}\.? \d\d?(?:st|nd|rd|th)?,? (?:19|20)\d\d"
    rf"|{DATE_WORDS.ago_hint}"
)
DATE_HINT_IN_TITLE = re.compile(r"\d\d[-/.]\d\d?[-/.]\d\d?|^\d\d \d{4}[-/.]\d|(?:^| )\d\d[-/]\d\d(?: |$)|\d日$")

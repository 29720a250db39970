from string import Formatter
from typing import get_args

import pycares.errno
import pytest

from bloomcrawl.extract.errors import Unit
from bloomcrawl.reasons import Code, Reason, Stop
from bloomcrawl.reasons.terms import CHINESE_TERMS


def placeholders(template):
    return {(name, spec) for _, name, spec, _ in Formatter().parse(template) if name}


def test_both_languages_show_the_same_values():
    assert [code for code in Code if placeholders(code.english) != placeholders(code.chinese)] == []


def test_every_stop_has_a_text():
    assert len({stop.reason.text("zh") for stop in Stop}) == len(Stop)


def test_a_stored_reason_is_shown_in_either_language():
    reason = Reason(Code.AT, where=Reason(Code.PAGE, page=2), cause=Reason(Code.TIMEOUT, host="a.test", seconds=30.0))
    loaded = Reason.loads(reason.dumps())
    assert loaded == reason
    assert (str(loaded), loaded.text("zh")) == ("page 2: a.test timed out after 30s", "第 2 页：a.test 在 30 秒后超时")


@pytest.mark.parametrize("stored", ["status 500", "", "refused: no {braces} are filled", '{"code": "OF_LATER"}', "[1]"])
def test_text_that_holds_no_known_code_is_shown_as_it_is(stored):
    assert str(Reason.loads(stored)) == stored


def test_secrets_are_hidden_at_any_depth():
    reason = Reason(Code.IN_SETUP, cause=Reason.of_text("bad key hunter2"))
    assert str(reason.map_text(lambda text: text.replace("hunter2", "***"))) == "setup: bad key ***"


@pytest.mark.parametrize(
    ("detail", "shown"),
    [
        ("Connection refused", "连接被拒绝"),
        (pycares.errno.strerror(pycares.errno.ARES_ENOTFOUND), "域名不存在"),
        ("Hostname mismatch, certificate is not valid for 'a.test'.", "证书与域名不符"),
        ("Odd error", "Odd error"),
    ],
)
def test_the_systems_usual_errors_are_in_chinese(detail, shown):
    reason = Reason(Code.NO_CONNECTION, peer="rows", detail=detail)
    assert (reason.text("zh"), str(reason)) == (f"rows 无法连接（{shown}）", f"cannot connect to rows ({detail})")


def test_every_unit_of_the_page_limits_has_its_chinese():
    assert set(get_args(Unit)) <= CHINESE_TERMS.keys()

import pytest

from bloomcrawl.logins import without_passwords


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://me:hunter2@example.org/a@b", "https://me:***@example.org/a@b"),
        ("redis+sentinel://:p@ss%2F@a:1,b:2/main", "redis+sentinel://:***@a:1,b:2/main"),
    ],
)
def test_the_password_of_a_url_is_hidden(url, shown):
    assert without_passwords(url) == shown


@pytest.mark.parametrize(
    "text",
    [
        "（http://ggzy.example.cn）下载文件，截止9:30，保证金5万元，发送至zbb@example.cn",
        "http://ggzy.example.cn:8080下载后发送至zbb@example.cn",
        "http://example.org:8080 or mail@example.org",
        "http://example.org:8080/?to=mail@example.org",
    ],
)
def test_other_text_stays(text):
    assert without_passwords(text) == text

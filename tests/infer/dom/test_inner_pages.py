import pytest

from bloomcrawl.extract import Source
from bloomcrawl.infer.dom.inner_pages import redirect_of

URL = "http://example.org/n/7.html"


@pytest.mark.parametrize(
    "page",
    [
        '<meta http-equiv="Refresh" content="0;URL=new.html">',
        "<meta http-equiv=refresh content=\"3; url='new.html'\">",
        '<script>window.location.replace("new.html")</script>',
        "<script><!--\n// moved\ntop.location.href = 'http://example.org/n/new.html';\n//--></script>",
        '<script>var to = "\\/n\\/new.html"; location = to;</script>',
        '<script>setTimeout(function() { location.assign("new.html"); }, 3000);</script>',
        "<script>setTimeout(\"location.href='new.html'\", 500)</script>",
        '<script>window.onload = () => { location.href = "new.html" }</script>',
        '<script>window.open("new.html", "_self")</script>',
        '<script>window.navigate("new.html")</script>',
        "<body onload=\"location.href='new.html'\">",
    ],
)
def test_a_plain_redirect_is_found(page):
    assert redirect_of(Source(page, URL)) == "http://example.org/n/new.html"


@pytest.mark.parametrize(
    "page",
    [
        '<meta http-equiv=refresh content="1800;url=/login">',
        '<meta http-equiv=refresh content="5">',
        '<meta http-equiv=refresh content="0;url=7.html#top">',
        '<noscript><meta http-equiv=refresh content="0;url=/no-script"></noscript>',
        '<script>window.open("/survey.html")</script>',
        '<script>if (isMobile) location.href = "/m/7.html";</script>',
        '<script>function back() { location.href = "/list"; }</script>',
        '<script>setTimeout(function() { location.href = "/login" }, 600000)</script>',
        '<script>location.href = "/n/" + id</script>',
        '<script>location.href = "file:///notice"</script>',
    ],
)
def test_other_pages_stay(page):
    assert redirect_of(Source(page, URL)) is None

import json
import re
from datetime import date, timedelta

import pytest

from bloomcrawl.errors import BadInput
from bloomcrawl.sites import Scope, load_sites, parse_site, site_from_definition, survey_sites
from tests.support.site_files import CLEAN, refusal, write

AS_JSON = {
    "every": "30m",
    "list": {
        "url": "http://example.org/search",
        "form": {"kind": "招标", "pageNo": "{{ page }}"},
        "rows": "ul.list li",
        "fields": {"url": "a::attr(href)", "title": "a"},
    },
}


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        (".yml", CLEAN),
        (".YAML", CLEAN.encode("utf-8-sig")),
        (".yaml", CLEAN.replace("\n", "\r\n")),
        (".yaml", CLEAN.replace("\n", "\r")),
        (".yaml", CLEAN.replace("\n", "\r\n").encode("utf-16")),
        (".yaml", ("\ufeff" + CLEAN).encode("utf-16-be")),
        (".yaml", f"---\n# 杭州\n{CLEAN}\n---\n"),
        (".yaml", CLEAN.replace("\n", "  \t\n").rstrip()),
        (".yaml", CLEAN.replace("  rows", "\t\n  rows")),
        (".json", json.dumps(AS_JSON, indent="\t")),
        (".json", json.dumps({"$schema": "schema.json", **AS_JSON}, separators=",:").replace("/", r"\/")),
        (".json", json.dumps(AS_JSON, ensure_ascii=False, indent=2).encode("utf-16")),
    ],
)
def test_a_file_as_any_editor_saves_it_is_the_clean_file(tmp_path, suffix, content):
    (site,) = load_sites([write(tmp_path, {f"杭州 公共资源{suffix}": content})])
    assert site.name == "杭州 公共资源"
    assert site.definition == parse_site(CLEAN, site.name).definition


def test_json_escapes_of_rare_characters():
    text = json.dumps(AS_JSON).replace(r"\u62db", json.dumps("𠮷")[1:-1])
    assert parse_site(text, "a").spec.list.form["kind"] == "𠮷标"


@pytest.mark.parametrize(
    "code", ["003001", "no", "on", "12:30", "1.10", "1e3", "0x1F", "1_000", "+86", "2020-01-01", "True"]
)
def test_codes_keep_their_spelling(small_site, code):
    site = small_site("url: http://example.org/\njson: {a: '{{ c }}'}", f"each:\n  c: [{code}]")
    assert json.loads(site.list_request(Scope(f"c={code}")).body) == {"a": code}


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("  rows:", "  rowz:", 7, "list.rowz: unknown key; did you mean `rows`?"),
        ("every: 30m", "rows: li", 1, "belongs under `list`"),
        ("    title: a", "  title: a", 10, "indent it under `fields`"),
        ("    title: a", "    titel: a", 10, "did you mean `title`"),
        ("    title: a", "    url: a", 10, "already on line 9"),
        ("ul.list li", "ul.list[ li", 7, "bad CSS selector"),
        ("ul.list li", "//ul/li", 7, "{xpath: ...}"),
        ("ul.list li", "#list li", 7, "quote"),
        ("ul.list li", "div #list li", 7, "`#list` as a comment"),
        ("ul.list li", "{json:rows}", 7, "space"),
        ("ul.list li", "[a, {regex: b}]", 7, "did you mean `re`"),
        ('"{{ page }}"', "{{ page }}", 6, "in quotes"),
        ('"{{ page }}"', "{{ page }}0", 6, "in quotes"),
        ('"{{ page }}"', "“{{ page }}”", 6, "curly quotes"),
        ("{{ page }}", "{{ pgae }}", 6, "did you mean `page`"),
        ("{{ page }}", "{page}", 4, "`{page}` would be sent as it stands"),
        ("{{ page }}", "${page}", 4, "{{ page }}"),
        ("  rows: ul.list li", "  body: a{{ page }}\n  rows: {json: data[*]}", 8, "with [ needs quotes"),
        ("every: 30m", "detail: {url: 'http://example.org/notice'}", 1, "the same page"),
        ("{{ page }}", "{{ page }", 6, "not a valid template"),
        ("{{ page }}", "{{ page | daet }}", 6, "did you mean `date`"),
        ("{{ page }}", "{{ page + 'a' }}", 2, "failed"),
        ("{{ page }}", "{{ setup.token }}", 6, "`setup` request"),
        ("{{ page }}", "{{ carry.cursor }}", 6, "`list.carry`"),
        ("{{ page }}", "{{ start }}", 6, "`window`"),
        ("{{ page }}", "{{ secret.NOT_SET }}", 6, "BLOOMCRAWL_SECRET_NOT_SET"),
        ("title: a", 'title: {template: "{{ row.ulr }}"}', 10, "did you mean `url`"),
        ("title: a", 'title: {template: "{{ secret.A }}"}', 10, "requests only"),
        ("title: a", "title: {call: tidy}", 10, "hooks.py"),
        ("title: a", 'title: {re: "\\d+"}', 10, "single quotes"),
        ("    url: a::attr(href)\n", "", 8, "needs a `url` or an `id`"),
        ("    title", "\ttitle", 10, "tab"),
        ("    title", "\u3000\u3000title", 10, "full-width or no-break space"),
        ("  rows: ", "  rows：", 7, "full-width colon"),
        ("every: ", "every：", 1, "full-width colon"),
        ("title: ", "title：", 10, "full-width colon"),
        ("every: 30m", "```yaml", 1, "Markdown"),
        ("every: 30m", "// note", 1, "#"),
        ("  rows: ", "  rows:", 7, "space must follow"),
        ("http://example", "example", 3, "http://"),
        ("http://example", "file://example", 3, "http://"),
        ("example.org", "example.org:99999", 3, "http://"),
        ("  rows:", "  json: {a: 1}\n  rows:", 7, "one body"),
        ("  rows:", "  window: {since: 90d}\n  rows:", 7, "{{ start }}"),
        ("  rows:", "  window: {since: 6m}\n  rows:", 7, "90d"),
        ("  rows:", "  carry: {c: b}\n  rows:", 7, "carry.NAME"),
        ("  rows:", "  max_pages: 0\n  rows:", 7, "1"),
        ("30m", "30", 1, "not a duration"),
        ("every: 30m", "every: automatic", 1, "write `auto`"),
        ("every: 30m", "every: {min: 2h, max: 1h}", 1, "`min` must not be longer than `max`"),
        ("every: 30m", "every: {mix: 1h}", 1, "did you mean"),
        ("every: 30m", "every: {max: 5}", 1, "not a duration"),
        ("every: 30m", "rate: 2", 1, "not a rate"),
        ("every: 30m", "rate: 0/s", 1, "not a rate"),
        ("every: 30m", "encoding: gkb", 1, "not an encoding"),
        ("every: 30m", "timezone: Asia/Shangai", 1, "Asia/Shanghai"),
        ("every: 30m", "timezone: ../../etc", 1, "not a time zone"),
        ("every: 30m", "proxy: socks4://10.0.0.1", 1, "HTTP proxy"),
        ("every: 30m", "robots: maybe", 1, "true or false"),
        ("every: 30m", "headers: {'a b': c}", 1, "header name"),
        ("every: 30m", "blocked: 频繁访问", 1, "{text: 频繁访问}"),
        ("every: 30m", "blocked: {stauts: 403}", 1, "did you mean `status`"),
        ("every: 30m", "each: {page: [1]}", 1, "another name"),
        ("every: 30m", "each: {c: [1, 2]}", 1, "all be the same"),
        ("every: 30m", "each: {c: [1，2]}", 1, "full-width comma"),
        ("every: 30m", "setup: {url: 'http://example.org/', feilds: {a: b}}", 1, "did you mean `fields`"),
        ("every: 30m", "extends: trss", 1, "did you mean `trs`"),
        ("every: 30m", "extends: bad.yaml", 1, "circle"),
        ("every: 30m", "every: !!python/object/apply:print [a]", 1, "tag"),
        ("30m", "30m\x01", 1, "control character"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_fault_names_its_line_and_fix(tmp_path, old, new, line, words, newline):
    said = refusal(write(tmp_path, {"bad.yaml": CLEAN.replace(old, new).replace("\n", newline)}))
    assert said.startswith(f"{tmp_path / 'bad.yaml'}:{line}: ")
    assert words in said
    assert "\n" not in said


def test_all_faults_of_all_files_are_listed_at_once(tmp_path):
    several = CLEAN.replace("30m", "soon").replace("rows", "rowz").replace("title: a", "title: 'a['")
    said = refusal(write(tmp_path, {"a.yaml": several, "b.yaml": CLEAN.encode("gbk"), "c.yaml": "", "d.yaml": CLEAN}))
    assert re.findall(r"(?m)^\S*/(\w\.yaml:\d+)", said) == ["a.yaml:1", "a.yaml:7", "a.yaml:10", "b.yaml:5", "c.yaml:1"]
    assert "save the file as UTF-8" in said
    sites, faults = survey_sites([tmp_path])
    assert ([site.name for site in sites], len(faults)) == (["d"], 3)


def test_paths_that_hold_no_site(tmp_path):
    (tmp_path / "sites").mkdir()
    assert "has no site files" in refusal(tmp_path / "sites")
    assert f"did you mean {tmp_path / 'sites'}?" in refusal(tmp_path / "site")
    assert "rename it to a.yaml" in refusal(write(tmp_path / "sites", {"a.yaml.txt": CLEAN}))


def test_two_sites_of_one_name(tmp_path):
    assert "also called `a`" in refusal(write(tmp_path, {"a.yaml": CLEAN, "north/a.yml": CLEAN}))
    assert len(load_sites([tmp_path / "north", tmp_path / "north" / "a.yml"])) == 1


def test_hidden_files_and_backups_are_ignored(tmp_path):
    junk = [
        ".a.yaml",
        "._a.yaml",
        "a.yaml~",
        "a.yaml.bak",
        "#a.yaml#",
        "~$a.yaml",
        ".git/a.json",
        "schema.json",
        "_a.yml",
    ]
    write(tmp_path, {"a.yaml": CLEAN, "north/b.yaml": CLEAN} | dict.fromkeys(junk, "{{"))
    assert [site.name for site in load_sites([tmp_path])] == ["a", "b"]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 35))
TEN = list(range(10))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN + "#" * 1_000_000, "larger than"),
        (BOMB, "aliases expanded"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 20}]", "aliases expanded"),
        ("a: &a [*a]", "no earlier value"),
        ("a: " + "[" * 100, "nested"),
        ("a: " + "[" * 200_000, "nest"),
        (CLEAN + f"each: {dict.fromkeys('abcdefghij', TEN)}", "more than 10,000 lists"),
        (CLEAN.replace("page }}", "9 ** 999999999 }}"), "too large"),
        (CLEAN.replace("page }}", "'a' * 10000000000 }}"), "too large"),
        (CLEAN.replace("page }}", "page.__class__.__mro__ }}"), "unsafe"),
        (CLEAN.replace("page }}", "page.__class__ }}"), "unsafe"),
    ],
    ids=lambda value: value[-20:],
)
def test_limits(tmp_path, text, words):
    assert words in refusal(write(tmp_path, {"a.yaml": text}))


@pytest.mark.parametrize(
    ("every", "minutes"),
    [("auto", (5, 240)), ("{min: 10m, max: 2h}", (10, 120)), ("{max: 8m}", (2, 8)), ("{min: 6h}", (360, 1440))],
)
def test_the_bounds_of_auto(small_site, every, minutes):
    site = small_site("url: http://example.org/", f"every: {every}")
    assert (site.is_auto, site.shortest_every, site.every) == (True, *(timedelta(minutes=each) for each in minutes))


def test_defaults_and_units(small_site):
    site = small_site()
    assert (site.interval, site.concurrency, site.every, site.access.timeout) == (0.5, 4, timedelta(hours=1), 30)
    assert (site.spec.deep_every, site.spec.deep_pages, site.spec.recheck) == (timedelta(1), 10, None)
    assert (site.has_detail, site.has_more_pages, site.quiet_pages, site.spec.download) == (True, False, 2, None)
    site = small_site(
        "url: http://example.org/{{ start }}\nwindow: {since: 90d}",
        "rate: 30 / min\nevery: 1h30m\ntimeout: 5\ndeep_every: no\nrecheck: 3 days\ndetail: False\nverify_tls: no\n"
        "download: {folder: files, max_size: 2MB}",
    )
    assert (site.interval, site.every, site.access.timeout) == (2, timedelta(minutes=90), 5)
    assert (site.spec.deep_every, site.spec.recheck, site.has_detail) == (None, timedelta(3), False)
    assert (site.access.verify_tls, site.spec.download.max_size) == (False, 2 * 1024**2)
    assert site.window.first_day(date(2025, 4, 1)) == date(2025, 1, 1)
    assert small_site(rest="download: files").spec.download.folder == "files"


def test_lists_keep_their_names_when_others_come_and_go(small_site):
    request = "url: http://example.org/{{ kind }}/{{ city.code }}"
    few = small_site(request, "each: {kind: [a], city: [{code: 01, name: 杭州}]}")
    more = small_site(request, "each: {city: [{code: 02}, {name: 杭州, code: 01}], kind: [b, a]}")
    (name,) = few.lists
    assert name.startswith("city=01/杭州") and name.endswith("kind=a")
    assert len(more.lists) == 4 and more.lists[name] == few.lists[name]
    assert more.list_digest == few.list_digest


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("30m", "2h", False),
        ("title: a", "title: b", False),
        ("  rows", "  quiet_pages: 5\n  rows", False),
        ("other: 1", "other: 2", False),
        ("code: 1", "code: 2", True),
        ("ul.list", "ol", True),
        ("href", "data-url", True),
        ("  rows", "  max_pages: 5\n  rows", True),
    ],
)
def test_the_list_digest_follows_only_what_the_list_covers(old, new, changes):
    text = CLEAN.replace("招标", "'{{ made }}'") + "vars: {code: 1, other: 1, made: 'x{{ code }}'}"
    before, after = parse_site(text, "a"), parse_site(text.replace(old, new), "a")
    assert before.digest != after.digest
    assert (before.list_digest != after.list_digest) == changes


@pytest.mark.parametrize(
    "definition", [b"", b"[]", b'{"version":9,"name":"a","site":{}}', b'{"version":1,"name":"a","site":{}}']
)
def test_a_damaged_definition_is_refused(definition):
    with pytest.raises(BadInput):
        site_from_definition(definition, None)

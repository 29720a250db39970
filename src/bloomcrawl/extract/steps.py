"""The steps that search a value, each reading it in its own format. A bad expression raises ValueError."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from typing import Any

from turbohtml import Element, Node, XPath, parse

from bloomcrawl.extract.css import Selector
from bloomcrawl.extract.formats import is_xml, parse_json, parse_xml
from bloomcrawl.extract.patterns import TimedPattern
from bloomcrawl.extract.source import Source
from bloomcrawl.extract.values import Value, as_html, markup_of, text_of

Search = Callable[[Value, Mapping[str, Any]], Iterable[Value]]

# Found in place of the items of an empty array: a site that sends one says that it has nothing.
EMPTY_ARRAY = object()

_PLAIN_PATH = re.compile(r"[^\W\d][\w-]*(?:\.[^\W\d][\w-]*)*")
_XML_PREFIX = re.compile(r"([\w.-]+):(?=[^\W\d]|\*)")
_XPATH_ERRORS = (ValueError, TypeError)
_XPATH_CALL = re.compile(r"\b(?!(?:and|or|div|mod)\()((?:\w+:)?[a-z][a-z-]*)\(")
_STRING = re.compile(r"""(['"]).*?\1""")
_EXSLT_CALL = re.compile(rf"{_STRING.pattern}|(?<![\w-])re:(test|replace)(?=\s*\()", re.S)
_EXSLT_FLAGS = {"i": re.I, "m": re.M, "s": re.S, "x": re.X}


def items(found: Value) -> list[Value]:
    """A result as a list of values, without nulls and blanks."""
    if isinstance(found, str):
        return [found] if found.strip() else []
    if isinstance(found, list | tuple):
        return [item for item in found if (item.strip() if isinstance(item, str) else item is not None)]
    return [] if found is None or (isinstance(found, float) and math.isnan(found)) else [found]


def css(expression: str) -> Search:
    select = Selector(expression)
    return lambda value, _: select(node) if (node := as_html(value)) else ()


def remove(expression: str) -> Search:
    selector = Selector(expression)
    if selector.gives_text:
        raise ValueError("it removes whole elements, so leave out ::text and ::attr()")
    return lambda value, _: items(selector.without_matches(node)) if (node := as_html(value)) else ()


def xpath(expression: str) -> Search:
    evaluate = _compile_xpath(expression, _html_xpath, parse(""), _XPATH_ERRORS)
    return lambda value, _: evaluate(node) if (node := as_html(value)) else ()


def _html_xpath(expression: str) -> XPath:
    """turbohtml's re:test() and re:replace() have no time limit and cannot be overridden, so the calls are renamed."""

    @lru_cache(maxsize=64)
    def compiled(pattern: str, flags: str) -> TimedPattern:
        return TimedPattern(pattern, sum(flag for letter, flag in _EXSLT_FLAGS.items() if letter in flags))

    def test(_: object, text: Value, pattern: Value, flags: str = "") -> bool:
        return compiled(_xpath_string(pattern), flags).is_in(_xpath_string(text))

    def replace(_: object, text: Value, pattern: Value, flags: str, new: Value) -> str:
        count = 0 if "g" in flags else 1
        return compiled(_xpath_string(pattern), flags).replace(_xpath_string(text), _xpath_string(new), count)

    renamed = _EXSLT_CALL.sub(lambda found: f"timed-{found[2]}" if found[2] else found[0], expression)
    functions: dict[tuple[str | None, str], Any] = {(None, "timed-test"): test, (None, "timed-replace"): replace}
    return XPath(renamed, extensions=functions)


def _xpath_string(argument: Value) -> str:
    """As XPath's string() converts it."""
    first = next(iter(argument), "") if isinstance(argument, list) else argument
    return first.text if isinstance(first, Node) else text_of(first)


def xml(expression: str) -> Search:
    from lxml import etree

    prefixes = {prefix: prefix for prefix in _XML_PREFIX.findall(expression) if prefix != "xml"}
    compile_xpath = partial(etree.XPath, namespaces=prefixes, smart_strings=False)
    evaluate = _compile_xpath(expression, compile_xpath, etree.Element("empty"), (*_XPATH_ERRORS, etree.XPathError))

    def search(value: Value, _: Mapping[str, Any]) -> Iterable[Value]:
        if not is_xml(value):
            value = value.xml if isinstance(value, Source) else parse_xml(text_of(value))
        return () if value is None else evaluate(value)

    return search


def _compile_xpath(
    expression: str, compile_xpath: Callable[[str], Any], empty: Value, errors: tuple[type[Exception], ...]
) -> Callable[[Value], list[Value]]:
    try:
        compiled = compile_xpath(expression)
        compiled(empty)
    except errors as error:
        raise ValueError(error) from None
    # A function in a predicate is looked up only when some node reaches it, so try each by itself.
    for name in _XPATH_CALL.findall(_STRING.sub("", expression)):
        try:
            compile_xpath(f"{name}()")(empty)
        except errors as error:
            if re.search("unknown|unregistered", str(error), re.I):
                raise ValueError(f"there is no function {name}()") from None

    def evaluate(node: Value) -> list[Value]:
        try:
            return items(compiled(node))
        except errors:
            return []

    return evaluate


def json(expression: str) -> Search:
    follow = _follow_keys(expression) if _PLAIN_PATH.fullmatch(expression) else _follow_jmespath(expression)

    def search(value: Value, _: Mapping[str, Any]) -> Iterable[Value]:
        if not isinstance(value, dict | list | int | float):
            value = value.json if isinstance(value, Source) else parse_json(text_of(value))
        found = None if value is None else follow(value)
        return (EMPTY_ARRAY,) if found == [] else items(found)

    return search


def _follow_keys(path: str) -> Callable[[Value], Value]:
    """Ten times as fast as JMESPath, and keys such as `publication-number` and `标题` need no quotes."""
    keys = path.split(".")

    def follow(value: Value) -> Value:
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    return follow


def _follow_jmespath(expression: str) -> Callable[[Value], Value]:
    import jmespath
    from jmespath.exceptions import JMESPathError

    try:
        compiled = jmespath.compile(expression)
    except JMESPathError as error:
        raise ValueError(str(error).partition("\n")[0].removesuffix(", for expression:").rstrip(":")) from None
    _check_functions(compiled.parsed)

    def follow(value: Value) -> Value:
        try:
            return compiled.search(value)
        except (JMESPathError, TypeError):  # a function or comparison met a value of the wrong type
            return None

    return follow


def _check_functions(node: Any) -> None:
    from jmespath.functions import Functions

    if isinstance(node, dict):
        if node["type"] == "function_expression" and node["value"] not in Functions.FUNCTION_TABLE:
            raise ValueError(f"there is no function {node['value']}()")
        for child in node["children"]:
            _check_functions(child)


def regex(expression: str, *, is_first_step: bool = False) -> Search:
    try:
        pattern = TimedPattern(expression)
    except (re.error, OverflowError) as error:
        raise ValueError(error) from None

    def matches(text: str) -> list[Value]:
        return items(pattern.first_groups(text))

    def search(value: Value, _: Mapping[str, Any]) -> Iterable[Value]:
        found = matches(text_of(value))
        # Later steps see text alone, or `\d+` on a cell without a number would find one in its attributes.
        return matches(markup_of(value)) if is_first_step and not found and isinstance(value, Element) else found

    return search

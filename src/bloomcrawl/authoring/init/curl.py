"""A request as a browser's "Copy as cURL" writes it. The command is only read: nothing is run, and no file opened."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import quote

from bloomcrawl.errors import BadInput
from bloomcrawl.logins import basic_login

MOST_CHARACTERS = 1_000_000
_COPY_AGAIN = 'In the Network tab of the developer tools, right-click the request and choose "Copy as cURL".'

_BASH_PIECE = re.compile(
    r"""\$'(?P<escaped>(?:[^'\\]|\\.)*+)'|'(?P<single>[^']*+)'|"(?P<double>(?:[^"\\]|\\.)*+)"|"""
    r"""(?P<space>(?:\s|\\[ \t]*\r?\n|(?<=\s)\\\s|\\\Z)++)|\\(?P<one>.)|(?P<bare>(?:[^\s'"\\$]|\$(?!'))++)""",
    re.S,
)
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{1,4})|([0-7]{1,3})|(.))", re.S)
_LETTERS = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "'": "'", '"': '"'}
_CMD_MARK = re.compile(r'\^["{%&\r\n]|"%"|\{""|\A(?i:curl\.exe)')
_CMD_PIECE = re.compile(r'(?P<slashes>\\++)(?P<quote>"?)|""|"|\s++|[^\\"\s]++')
_DATA = ("-d", "--data", "--data-ascii", "--data-binary", "--data-raw", "--data-urlencode", "--json")
_TAKEN = ("-H", "--header", "-X", "--request", "--url", "-u", "--user")
_HEADER_OPTIONS = {
    "-A": "User-Agent",
    "--user-agent": "User-Agent",
    "-e": "Referer",
    "--referer": "Referer",
    "-b": "Cookie",
    "--cookie": "Cookie",
}
_IGNORED = re.compile(
    r"-[sSLgivk]+|--(compressed|location|globoff|silent|show-error|include|verbose|insecure|path-as-is|http[\d.]+)"
)
_IGNORED_WITH_VALUE = ("-o", "--output", "-m", "--max-time", "--connect-timeout", "--retry")


@dataclass
class CopiedRequest:
    url: str
    method: str | None = None
    headers: dict[str, str] = field(default_factory=dict)
    body: str | None = None
    insecure: bool = False

    def header(self, name: str) -> str:
        return next((value for other, value in self.headers.items() if other.lower() == name), "")


def is_curl(text: str) -> bool:
    return bool(re.match(r"\s*(?:[$>] *)?curl(?:\.exe)?\s", text, re.I))


def parse_curl(command: str) -> CopiedRequest:
    if len(command) > MOST_CHARACTERS:
        raise BadInput(f"the command is longer than {MOST_CHARACTERS:,} characters; copy only the list's request")
    if not is_curl(command):
        raise BadInput(f"this is not a curl command. {_COPY_AGAIN} Its bash and cmd forms both work.")
    command = command.strip().lstrip("$> ")
    is_cmd = _CMD_MARK.search(command) and not re.match(r"""[^"]*'""", command)
    words = iter((_cmd_words if is_cmd else _bash_words)(command)[1:])
    copied, data, as_query = CopiedRequest(""), [], False
    for word in words:
        if word in ("-G", "--get"):
            as_query = True
        elif _IGNORED.fullmatch(word):
            copied.insecure |= word == "--insecure" or ("k" in word and word[1] != "-")
        elif not word.startswith("-"):
            _set_url(copied, word)
        else:
            option, glued = (word, "") if word.startswith("--") else (word[:2], word[2:])
            if option in _DATA:
                data.append(_data(copied, option, glued or _value(option, words)))
            else:
                _take_option(copied, option, glued, words)
    if not copied.url:
        raise BadInput(f"the curl command has no URL. {_COPY_AGAIN}")
    if data and as_query:
        copied.url += ("&" if "?" in copied.url else "?") + "&".join(data)
    elif data:
        copied.body = "&".join(data)
    return copied


def _set_url(copied: CopiedRequest, url: str) -> None:
    if copied.url:
        raise BadInput(f"there is more than one URL or command here, or a quote is out of place. {_COPY_AGAIN}")
    copied.url = re.sub(r"\\([][{}])", r"\1", url)  # escaped so that curl does not take them for a range


def _value(option: str, words: Iterator[str]) -> str:
    if (value := next(words, None)) is None:
        raise BadInput(f"the curl command ends at {option}, so it was cut short. {_COPY_AGAIN}")
    return value


def _refuse_file(option: str, is_file: object) -> None:
    if is_file:
        raise BadInput(f"curl's {option} names a file here, which is not read; put its content into the command")


def _data(copied: CopiedRequest, option: str, value: str) -> str:
    _refuse_file(option, option != "--data-raw" and value.startswith("@"))
    if option == "--json":
        copied.headers["Content-Type"] = "application/json"
    if option != "--data-urlencode":
        return value
    _refuse_file(option, "@" in value and "=" not in value)
    name, equals, text = value.partition("=") if "=" in value else ("", "", value)
    return (name and name + equals) + quote(text, safe="")


def _take_option(copied: CopiedRequest, option: str, glued: str, words: Iterator[str]) -> None:
    if option not in (*_TAKEN, *_HEADER_OPTIONS, *_IGNORED_WITH_VALUE):
        raise BadInput(f"curl's {option.partition('=')[0][:30]} is not supported; remove it. {_COPY_AGAIN}")
    value = glued or _value(option, words)
    if option in ("-H", "--header"):
        _refuse_file(option, value.startswith("@"))
        name, _, text = value.partition(":")
        if name and text.strip():
            copied.headers[name.strip()] = text.strip()
    elif option in _HEADER_OPTIONS:
        _refuse_file(option, _HEADER_OPTIONS[option] == "Cookie" and value and "=" not in value)
        copied.headers[_HEADER_OPTIONS[option]] = value
    elif option in ("-X", "--request"):
        copied.method = value.upper()
    elif option == "--url":
        _set_url(copied, value)
    elif option in ("-u", "--user"):
        user, _, password = value.partition(":")
        copied.headers["Authorization"] = basic_login(user, password)


def _open_quote() -> BadInput:
    return BadInput(f"a quote in the curl command is not closed, so it was cut short. {_COPY_AGAIN}")


def _bash_words(command: str) -> list[str]:
    words: list[list[str]] = [[]]
    at = 0
    while at < len(command):
        if not (piece := _BASH_PIECE.match(command, at)):
            raise _open_quote()
        kind, at = piece.lastgroup or "", piece.end()
        if kind == "space":
            words.append([])
        elif kind == "escaped":
            words[-1].append(_unescaped(piece[kind]))
        else:
            words[-1].append(re.sub(r'\\([$`"\\])|\\\n', r"\1", piece[kind]) if kind == "double" else piece[kind])
    return [word for pieces in words if pieces and (word := "".join(pieces)) != ";"]


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if escape[4]:
            return _LETTERS.get(escape[4], escape[0])
        return chr(int(escape[3], 8) if escape[3] else int(escape[1] or escape[2], 16))

    text = _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    try:
        return text.encode("latin-1").decode()  # Firefox writes UTF-8 byte by byte
    except UnicodeError:
        return text


def _cmd_words(command: str) -> list[str]:
    """cmd.exe takes away its carets, and then the program splits what is left by the rules of Microsoft's C library."""
    command = command.replace("\r\n", "\n")
    if '^"' in command[:40]:
        command = re.sub(r"\^\n?(.)", r"\1", command, flags=re.S)
    else:  # Older browsers leave the quotes bare, and step outside them for % and line breaks.
        command = command.replace(" ^\n", " ").replace('"%"', "%").replace('"^\n\n"', "\n")
        command = re.sub(r"\^([^\w\s]|(?<=%\^)\w)", r"\1", command, flags=re.A)
    words: list[list[str]] = [[]]
    is_quoted = False
    for piece in _CMD_PIECE.finditer(command):
        text = piece[0]
        if piece["quote"]:
            pairs, odd = divmod(len(piece["slashes"]), 2)
            text, is_quoted = "\\" * pairs + '"' * odd, is_quoted == bool(odd)
        elif text == '""':
            text = '"' * is_quoted
        elif text == '"':
            text, is_quoted = "", not is_quoted
        elif text.isspace() and not is_quoted:
            words.append([])
            continue
        words[-1].append(text)
    if is_quoted:
        raise _open_quote()
    return [word for pieces in words if pieces and (word := "".join(pieces)) not in ("&", "^")]

"""Reading what the user gave as `--search`. No message quotes it, since it may hold a password anywhere."""

import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote

from bloomcrawl.errors import BadInput

DEFAULT_NAME = "bloomcrawl"
DEFAULT_SHARDS = 16  # 100 million notices then make shards of tens of gigabytes, as both servers advise
MOST_SHARDS = 1024

# People paste passwords unescaped, so the login ends at the last @.
_URL = re.compile(
    r"(?P<scheme>(?i:https?))://(?:(?P<user>[^:]*):(?P<password>.*)@)?"
    r"(?P<host>(?:\[[\w:.]+\]|[\w.-]+)(?::(?P<port>\d{1,5}))?)"
    r"(?:/(?P<name>[a-z0-9][a-z0-9_-]{0,99})?/?)?(?:\?(?P<options>[^@]*))?",
    re.ASCII,
)


@dataclass(frozen=True)
class ServerAddress:
    origin: str
    name: str  # begins the name of each index
    shards: int  # of a new index
    ca: str | None  # the file of the authority that signed the server's certificate
    login: str | None = field(repr=False)  # user:password

    def __str__(self) -> str:
        return f"{self.origin}/{self.name}"


def read_address(text: str) -> ServerAddress:
    if not (url := _URL.fullmatch(text.strip())) or int(url["port"] or 0) > 65535:
        raise BadInput(
            "The search server's URL must look like https://user:password@host:9200/name, with the name in lower case."
            " The login and the name are optional"
        )
    options = dict(parse_qsl(url["options"] or "", keep_blank_values=True))
    shards, ca = options.pop("shards", str(DEFAULT_SHARDS)), options.pop("ca", None)
    if options:
        raise BadInput("The search server's URL takes only the options ca=FILE and shards=N")
    if not (shards.isdecimal() and len(shards) < 5 and 1 <= int(shards) <= MOST_SHARDS):
        raise BadInput(f"In the search server's URL, `shards` is a number from 1 to {MOST_SHARDS}")
    scheme = url["scheme"].lower()
    if ca is not None and scheme != "https":
        raise BadInput("In the search server's URL, `ca` needs https://")
    login = None if url["user"] is None else f"{unquote(url['user'])}:{unquote(url['password'])}"
    return ServerAddress(f"{scheme}://{url['host']}", url["name"] or DEFAULT_NAME, int(shards), ca, login)

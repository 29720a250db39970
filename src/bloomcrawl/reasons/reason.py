"""A code with its values, and how it is shown and stored."""

from collections.abc import Callable
from typing import Any, Literal

import msgspec

from bloomcrawl.reasons.codes import Code
from bloomcrawl.reasons.terms import TERM_VALUES, in_chinese

Language = Literal["en", "zh"]

LONGEST_VALUE = 2000  # characters, when stored; the store cuts a longer failure, which would spoil its JSON
_FORMAT_1_REFUSAL = "refused: "


class Reason:
    """For example `Reason(Code.STATUS, status=404)`. A value may be another reason. `str` gives the English text."""

    __slots__ = ("code", "values")

    def __init__(self, code: Code, /, **values: "str | int | float | Reason") -> None:
        self.code = code
        self.values = values

    @classmethod
    def of_text(cls, text: object) -> "Reason":
        """For text that is not ours to translate, such as the error of a user's hook."""
        return cls(Code.TEXT, text=str(text))

    def text(self, language: Language = "en") -> str:
        template = self.code.chinese if language == "zh" else self.code.english
        return template.format_map({name: _shown(name, value, language) for name, value in self.values.items()})

    def involves(self, code: Code) -> bool:
        """Whether this reason, or one inside it, has the code."""
        return self.code is code or any(isinstance(v, Reason) and v.involves(code) for v in self.values.values())

    def map_text(self, change: Callable[[str], str]) -> "Reason":
        """The same reason with `change` applied to each text value, for example to hide secrets."""

        def changed(value: Any) -> Any:
            if isinstance(value, Reason):
                return value.map_text(change)
            return change(value) if isinstance(value, str) else value

        return Reason(self.code, **{name: changed(value) for name, value in self.values.items()})

    def dumps(self) -> str:
        return msgspec.json.encode(self.map_text(_storable), enc_hook=_as_mapping).decode()

    @classmethod
    def loads(cls, stored: str) -> "Reason":
        """Version 0.1 stored English text in place of a code. That text, or an unknown code, is shown as it is."""
        try:
            return _from_mapping(msgspec.json.decode(stored, type=dict[str, Any]))
        except (msgspec.DecodeError, KeyError):
            if stored.startswith(_FORMAT_1_REFUSAL):
                return cls(Code.REFUSED, cause=cls.of_text(stored.removeprefix(_FORMAT_1_REFUSAL)))
            return cls.of_text(stored)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"Reason({self.code.name}, {self.values})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reason) and (self.code, self.values) == (other.code, other.values)

    def __hash__(self) -> int:
        return hash((self.code, *sorted(self.values.items())))


def encode_reason(reason: Reason) -> str:
    """msgspec's `enc_hook` for stored records and jobs."""
    return reason.dumps()


def decode_reason(_: type, stored: str) -> Reason:
    """msgspec's `dec_hook` for stored records and jobs."""
    return Reason.loads(stored)


def _shown(name: str, value: object, language: Language) -> object:
    if isinstance(value, Reason):
        return value.text(language)
    return in_chinese(str(value)) if language == "zh" and name in TERM_VALUES else value


def _storable(text: str) -> str:
    return text[:LONGEST_VALUE].encode(errors="replace").decode()


def _as_mapping(reason: Reason) -> dict[str, Any]:
    return {"code": reason.code.name, **reason.values}


def _from_mapping(mapping: dict[str, Any]) -> Reason:
    code = Code[mapping.pop("code")]
    return Reason(code, **{k: _from_mapping(v) if isinstance(v, dict) else v for k, v in mapping.items()})

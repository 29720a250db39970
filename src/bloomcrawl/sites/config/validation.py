"""Checks a site file's keys against the models, and says what is wrong in the writer's terms."""

import copy
import re
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from bloomcrawl.sites.config import spec
from bloomcrawl.sites.config.document import Document
from bloomcrawl.sites.faults import Fault, KeyPath, closest, suggestion

_SECTIONS: dict[str, type[spec.Section]] = {
    "": spec.SiteSpec,
    "list": spec.ListSpec,
    "detail": spec.DetailSpec,
    "setup": spec.SetupSpec,
    "first": spec.FirstSpec,
    "window": spec.Window,
    "render": spec.RenderSpec,
    "download": spec.Download,
    "proxy": spec.ProviderSpec,
    "every": spec.AutoEvery,
}
_KEYS = {name: [info.alias or key for key, info in model.model_fields.items()] for name, model in _SECTIONS.items()}
_NAMES_ELSEWHERE = {"params": "query", "data": "form", "charset": "encoding", "delay": "rate", "items": "rows"}
_FIELDS = ("id", "title", "published", "attachments")
_DEFINE_NAMES = frozenset({"each", "vars", "setup", "carry", "window", "fields"})
_EXPECTED = {
    "dict_type": "must be a mapping of `name: value` lines",
    "model_type": "must be a mapping of `key: value` lines",
    "string_type": "must be text; put it in quotes",
    "too_short": "needs at least one value",
    "int": "must be a whole number",
    "bool": "must be true or false",
}


def validate(document: Document) -> spec.SiteSpec:
    """Faults are added to the document. If the rest is sound it is returned, so that its faults are found too."""
    try:
        return spec.SiteSpec.model_validate(document.data)
    except ValidationError as failure:
        errors = failure.errors(include_url=False)
    rest = copy.deepcopy(document.data)
    can_go_on = True
    for error in sorted(errors, key=lambda error: error["type"] == "missing"):
        path = _written_path(error["loc"], document)
        holder = _holder(rest, path)
        if error["type"] == "missing":
            if path[-1] not in (holder or ()) and all(fault.path != path for fault in document.faults):
                document.faults.append(Fault(path, "this key is required", is_omission=True))
            continue
        value = holder.pop(path[-1], None) if holder else None
        if error["type"] != "extra_forbidden":
            document.faults.append(Fault(path, explain_value(error)))
            can_go_on &= _DEFINE_NAMES.isdisjoint(path) and path != ("detail",)
            continue
        advice, meant = _unknown_key(path)
        document.faults.append(Fault(path, f"unknown key; {advice}"))
        can_go_on &= meant is not None or path[-1] not in _DEFINE_NAMES
        if holder is not None and meant and meant not in holder:
            holder[meant] = value
            _move_lines(document, path, (*path[:-1], meant))
    try:
        if can_go_on:
            return spec.SiteSpec.model_validate(rest)
    except ValidationError:
        pass
    raise document.refusal()


def _written_path(location: KeyPath, document: Document) -> KeyPath:
    """A lone setup or detail request is validated as a list of one."""
    is_lone = location[0] in ("setup", "detail") and not isinstance(document.data.get(str(location[0])), list)
    return (location[0], *location[2:]) if is_lone else location


def _holder(data: Any, path: KeyPath) -> dict[Any, Any] | None:
    try:
        for part in path[:-1]:
            data = data[part]
    except (LookupError, TypeError):
        return None
    return data if isinstance(data, dict) else None


def _move_lines(document: Document, old: KeyPath, new: KeyPath) -> None:
    moved = {(*new, *path[len(old) :]): where for path, where in document.lines.items() if path[: len(old)] == old}
    document.lines |= moved


def _unknown_key(path: KeyPath) -> tuple[str, str | None]:
    key = str(path[-1])
    section = next((part for part in reversed(path[:-1]) if isinstance(part, str)), "")
    known = _KEYS[section]
    if key == "name" and not section:
        return "a site takes its name from its file", None
    if key == "receivers" and not section:
        return "if this file is for alerts, rename it to _alerts.yaml", None
    if key in _FIELDS and "fields" in known:
        return "indent it under `fields`", None
    for home, keys in _KEYS.items():
        if key in keys:
            return f"it belongs under `{home}`" if home else "it belongs at the top level, not indented", None
    meant = closest(_NAMES_ELSEWHERE.get(key, key), known)
    return suggestion(meant or key, known), meant


def explain_value(error: Mapping[str, Any]) -> str:
    """One of pydantic's errors, in the words of someone who writes YAML."""
    kind, given = error["type"], error["input"]
    if kind == "value_error":
        return str(error["ctx"]["error"])
    message = _EXPECTED.get(kind) or _EXPECTED.get(kind.partition("_")[0])
    if isinstance(given, str) and kind in ("dict_type", "model_type") and (glued := re.match(r"\w+(：|:(?!/))", given)):
        mistake = "has a full-width colon; write `: `" if glued[1] == "：" else "needs a space after the colon"
        return f"`{glued[0]}` {mistake}"
    return message or str(error["msg"]).replace("Input should", "must")

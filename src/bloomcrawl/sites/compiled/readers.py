"""Reads one site's replies: its list pages, its details and its setup requests."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from bloomcrawl.extract import Extractor, Reading, RowReader, Source, as_href, as_plain, as_text, find_rows, row_values
from bloomcrawl.extract.urls import host_of, is_anchor
from bloomcrawl.notice import Attachment, Row
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.sites.compiled.compiler import Compiler, Names
from bloomcrawl.sites.compiled.scope import ROW_KEYS, Scope, Variables, detail_names
from bloomcrawl.sites.config.secrets import Secrets
from bloomcrawl.sites.faults import Fault, KeyPath, NoBody, SiteFault, closest
from bloomcrawl.sites.templates.values import Context

_NUMBER = re.compile(r"-?[0-9]{1,3}(?:[,，][0-9]{3})+(?![0-9])|-?[0-9]{1,18}")
_PAGE_OF_PAGES = re.compile(r"\D*[0-9]+\D*(?:/|\bof\b|共)\D*([0-9]{1,18})\D*")


class ListPage(Struct, kw_only=True):
    rows: list[Row]
    nameless: int  # rows with neither url nor id, which are left out
    unlinked: int  # those of them that have a title and a date, and so are no heading
    unread_dates: list[str]
    filled: dict[str, int]  # for each field, in how many rows it found something
    says_empty: bool
    next: str | None
    carry: dict[str, Any] | None
    total_rows: int | None
    total_pages: int | None


class StepReading(Struct):
    """Of one of the requests of a `detail`."""

    row: Row
    carry: dict[str, Any]  # with that of the earlier requests
    is_fruitless: bool  # no field and no carried value was found


class ReplyReader:
    def __init__(self, compiler: Compiler, variables: Variables, paging: Names) -> None:
        spec, listing = compiler.spec, compiler.spec.list
        self.secrets = Secrets({})
        self._compiler, self._variables, self._timezone = compiler, variables, spec.timezone
        self._setups = [
            compiler.extractors(step.fields, ("setup", index, "fields"), variables.names(secret=False, varying=False))
            for index, step in enumerate(spec.setup)
        ]
        names = variables.names(secret=False)
        on_list = {**names, **paging}
        self._rows = compiler.extractor(listing.rows, ("list", "rows"), on_list)
        self._field_names = list(listing.fields)
        self._row_reader = self._reader(listing.fields, ("list", "fields"), on_list, [*spec.each])
        if not {"url", "id"} & listing.fields.keys():
            advice = "a row needs a `url` or an `id`, as in `url: a::attr(href)`"
            compiler.faults.append(Fault(("list", "fields"), advice, is_omission=True))
        self._carry = compiler.extractors(listing.carry, ("list", "carry"), on_list)
        self._next, self._total_rows, self._total_pages = (
            None if getattr(listing, key) is None else compiler.extractor(getattr(listing, key), ("list", key), on_list)
            for key in ("next", "total_rows", "total_pages")
        )
        detail_fields = spec.detail.fields if spec.detail else {}
        self.has_body_selector = "body" in detail_fields
        earlier, path = detail_names(spec, spec.notice_step)["row"], (*spec.detail_path(spec.notice_step), "fields")
        self._detail_reader = self._reader(detail_fields, path, names, earlier)
        self._steps = [self._step_readers(index) for index in range(len(spec.details))]
        self.may_pick_row = self._detail_reader.uses_context or any(  # out of a page that holds many notices
            fields.uses_context or any(each.uses_context for each in carry.values()) for fields, carry in self._steps
        )

    def _step_readers(self, index: int) -> tuple[RowReader, dict[str, Extractor]]:
        compiler, spec = self._compiler, self._compiler.spec
        step, path, known = spec.details[index], spec.detail_path(index), detail_names(spec, index)
        names = {**self._variables.names(secret=False), **known}
        if step.carry and index == len(spec.details) - 1:
            compiler.faults.append(Fault((*path, "carry"), "no later request uses these; did you mean `fields`?"))
        if "body" in step.fields and index != spec.notice_step:
            compiler.faults.append(Fault((*path, "fields", "body"), "only one request can have the `body`"))
        fields = {} if index == spec.notice_step else step.fields  # `read_detail` reads those of the notice
        carry = compiler.extractors(step.carry, (*path, "carry"), names)
        return self._reader(fields, (*path, "fields"), names, known["row"]), carry

    def _reader(self, fields: Mapping[str, Any], path: KeyPath, names: Names, earlier: list[str]) -> RowReader:
        extractors: dict[str, Extractor] = {}
        for name, spec in fields.items():
            extractors[name] = self._compiler.extractor(spec, (*path, name), {**names, "row": [*earlier, *extractors]})
            if name not in ROW_KEYS and (meant := _misspelled(name)) and meant not in fields:
                advice = f"did you mean `{meant}`? A field of your own needs a name less like it"
                self._compiler.faults.append(Fault((*path, name), advice))
        return RowReader(extractors, self._timezone)

    def read_list(self, source: Source, scope: Scope, now: datetime) -> ListPage:
        paging = {"page": scope.page, "carry": scope.carry or {}, "start": scope.start, "end": scope.end}
        context = {**self._variables.context(scope.list), **paging}
        blank = Row(fields=self._variables.lists.get(scope.list, {}))
        found = find_rows(self._rows, source, context)
        rows, unread_dates, unlinked, filled = [], [], 0, dict.fromkeys(self._field_names, 0)
        for value in found:
            reading = self._row_reader.read(value, source, context, now, blank)
            if reading.row.url or reading.row.id:
                rows.append(self._without_secrets(reading.row, scope))
                if reading.unread_date:
                    unread_dates.append(reading.unread_date)
                for name in reading.found:
                    filled[name] += 1
            else:
                unlinked += bool(reading.row.title and reading.row.published)
        carry = {name: as_plain(extractor.first(source, context)) for name, extractor in self._carry.items()}
        total_rows = _count(self._total_rows, source, context)
        total_pages = _count(self._total_pages, source, context, is_pages=True)
        return ListPage(
            rows=rows,
            nameless=len(found) - len(rows),
            unlinked=unlinked,
            unread_dates=unread_dates,
            filled=filled,
            says_empty=not rows
            and (0 in (total_rows, total_pages) or (not found and self._rows.finds_empty_array(source, context))),
            next=self._hide(self._next_link(source, context), scope),
            carry=self._hide(carry, scope) if any(value is not None for value in carry.values()) else None,
            total_rows=total_rows,
            total_pages=total_pages,
        )

    def _next_link(self, source: Source, context: Context) -> str | None:
        href = self._next and as_href(self._next.first(source, context))
        return source.resolve(href) if href and not is_anchor(href) else None

    def read_detail(self, source: Source, scope: Scope, row: Row, now: datetime, found: Row | None = None) -> Reading:
        context = self._variables.context(scope.list)
        if self.has_body_selector:
            reading = self._detail_reader.read(source, source, context, now, row)
            if "body" not in reading.found:
                if not (reading.has_empty_body and (files := self._files_in_place_of_text(source, row, now))):
                    raise NoBody(Reason(Code.FINDS_NOTHING, key="body"))
                reading.row.body = reading.row.body_html = ""
                reading.row.attachments = joined(reading.row.attachments, files)
        else:
            found = found or self._inferred(source, row, now)
            reading = self._detail_reader.read(source, source, context, now, _with_found(row, found))
            if reading.row.body is None:
                raise NoBody(Reason(Code.NO_NOTICE_FOUND))
        reading.row = self._without_secrets(reading.row, scope)
        return reading

    def read_step(self, source: Source, scope: Scope, row: Row, now: datetime) -> StepReading:
        fields, carry = self._steps[scope.step]
        context = {**self._variables.context(scope.list), "carry": scope.carry or {}, "row": row_values(row)}
        reading = fields.read(source, source, context, now, row)
        reading.row.attachments = joined(row.attachments, reading.row.attachments)
        found = {name: as_plain(extractor.first(source, context)) for name, extractor in carry.items()}
        is_fruitless = not reading.found and all(value is None for value in found.values())
        return StepReading(self._without_secrets(reading.row, scope), (scope.carry or {}) | found, is_fruitless)

    def _inferred(self, source: Source, row: Row, now: datetime) -> Row:
        from bloomcrawl.infer.notice.reader import find_notice

        return find_notice(source, now=now, timezone=self._timezone, title_hint=row.title, date_hint=row.published)

    def _files_in_place_of_text(self, source: Source, row: Row, now: datetime) -> list[Attachment]:
        """The notice may be a file that a script shows, or that is linked beside the body's element."""
        from bloomcrawl.infer.notice.body_files import is_pointer

        found = self._inferred(source, row, now)
        return found.attachments if is_pointer(found, found.attachments) else []

    def read_setup(self, index: int, source: Source, scope: Scope) -> dict[str, Any]:
        context = self._variables.context(scope.list)
        values = {name: as_plain(extractor.first(source, context)) for name, extractor in self._setups[index].items()}
        if missing := [name for name, value in values.items() if value is None]:
            raise SiteFault(f"the setup field `{missing[0]}` finds nothing")
        return values

    def _without_secrets(self, row: Row, scope: Scope) -> Row:
        if tokens := scope.tokens:
            links = filter(None, [row.url, *(file.url for file in row.attachments)])
            tokens.linked_hosts.update(host_of(link) for link in links if tokens.occur_in(link))
        elif not self.secrets.may_hide:
            return row
        return msgspec.convert(self._hide(msgspec.to_builtins(row), scope), Row)

    def _hide(self, value: Any, scope: Scope) -> Any:
        return self.secrets.hide(scope.tokens.hide(value) if scope.tokens else value)


def joined(first: list[Attachment], second: list[Attachment]) -> list[Attachment]:
    urls = {attachment.url for attachment in first}
    return [*first, *(attachment for attachment in second if attachment.url not in urls)]


def _with_found(row: Row, found: Row) -> Row:
    """What the site file's own selectors read outranks what is inferred, unless it is only the start of it."""
    if found.body is None:
        return row
    is_cut_short = not row.title or (found.title or "").startswith(row.title.rstrip(".…。 "))
    is_vaguer = not row.published or (found.published or "").startswith(row.published)
    return msgspec.structs.replace(
        row,
        title=found.title if is_cut_short else row.title,
        published=found.published if is_vaguer else row.published,
        body=found.body,
        body_html=found.body_html,
        attachments=list(dict.fromkeys([*row.attachments, *found.attachments])),
    )


def _misspelled(name: str) -> str | None:
    """Any name is a field, so a typo in one with a meaning would go unnoticed. Only the plainest typos count."""
    if name.lower() in ROW_KEYS:
        return None if name.lower() == "id" else name.lower()
    meant = closest(name, ROW_KEYS)
    return meant if meant and (sorted(name) == sorted(meant) or name == "attachment") else None


def _count(extractor: Extractor | None, source: Source, context: Context, is_pages: bool = False) -> int | None:
    """None where several numbers leave it in doubt, since a total that is too low would end the list early."""
    text = (extractor and as_text(extractor.first(source, context))) or ""
    if is_pages and (pages := _PAGE_OF_PAGES.fullmatch(text[:200])):
        return int(pages[1])
    numbers = _NUMBER.findall(text)
    return int(re.sub("[,，]", "", numbers[0])) if len(numbers) == 1 and numbers[0][0] != "-" else None

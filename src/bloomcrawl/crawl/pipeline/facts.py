"""The step that reads a notice's tender facts."""

from msgspec.structs import replace

from bloomcrawl.crawl.pipeline.draft import NoticeDraft
from bloomcrawl.crawl.pipeline.turns import yield_to_other_slots
from bloomcrawl.notice import Notice, Row, Tender
from bloomcrawl.sites import Site

# The fields that supply a fact under another name. Those of OCDS count only beside an `ocid`.
_OTHER_NAMES = {"district": "city"}
_OCDS_NAMES = {"ocid": "project_number", "stage": "kind", "amount": "budget"}


async def add_facts(draft: NoticeDraft) -> None:
    if draft.site.spec.tender or draft.row.tender:
        if draft.detail_was_read:
            await yield_to_other_slots()
        draft.row = replace(draft.row, tender=read_facts(draft.site, draft.row))


def read_facts(site: Site, notice: Row | Notice) -> Tender | None:
    """A field with the name of a fact wins over the text."""
    if not site.spec.tender:
        return None
    from bloomcrawl.tender.reader import read_tender  # its tables take time to load

    fields = notice.fields
    other_names = _OTHER_NAMES | _OCDS_NAMES if "ocid" in fields else _OTHER_NAMES
    supplied = {fact: fields[name] for name, fact in other_names.items() if name in fields}
    supplied |= {name: value for name, value in fields.items() if value and name in Tender.__struct_fields__}
    return read_tender(notice.title, notice.body, supplied=supplied, timezone=site.timezone)


def read_facts_again(site: Site, stored: Row | Notice) -> Tender | None:
    """A `process` hook may have set the stored facts, and it is not safe to run it on its own result."""
    return stored.tender if site.spec.process and site.spec.tender and stored.tender else read_facts(site, stored)

"""The kept replies that belong to a site's present faults. A fault with no reply leaves an older one in the store."""

from bloomcrawl.crawl.state.progress import DETAIL_REPLIES, LIST_REPLIES, KeptReply, ListProgress, SiteState
from bloomcrawl.store.contract import Store


def list_reply(store: Store, site: str, name: str, progress: ListProgress | None) -> KeptReply | None:
    reply = LIST_REPLIES.read(store, [site], name).get((site, name))
    is_older = reply and progress and progress.passes and reply.at < progress.passes[0].started
    return None if is_older else reply


def detail_reply(store: Store, site: str, state: SiteState) -> KeptReply | None:
    reply = DETAIL_REPLIES.read(store, [site], "").get((site, ""))
    return reply if reply and state.detail_gap and reply.cause == state.detail_gap.cause else None

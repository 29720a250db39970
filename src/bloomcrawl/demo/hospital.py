"""The notices that the demo's question is about. Every city, buyer, supplier and figure in them is made up."""

from datetime import date, timedelta
from typing import NamedTuple

from bloomcrawl.demo.content import Posting
from bloomcrawl.demo.portal import Portal


class Purchase(NamedTuple):
    number: str
    province: str
    buyer: str
    subject: str
    budget: float  # in 万元
    age: int  # days since its tender was published; bids are taken for BIDDING_DAYS


BIDDING_DAYS = 21
_ANSWER = Purchase("QL-0417", "浙江省", "青澜市人民医院", "信息化平台建设项目", 386, 4)
_AWARDED = Purchase("QL-0388", "浙江省", "青澜市妇幼保健医院", "影像软件采购项目", 210, 26)
_NEAR_MISSES = (
    _AWARDED,
    Purchase("DY-0096", "福建省", "东屿市第三医院", "检验科信息化升级项目", 168.5, 19),
    Purchase("SC-0152", "江苏省", "松川市中医院", "信息化改造项目", 520, 12),
    Purchase("QL-0421", "浙江省", "青澜市柳汀镇卫生院", "挂号软件采购项目", 45, 8),
)
_LOTS = "本项目分为两个标项。标项1：机房设备；标项2：电子病历软件。"
_WARRANTY = "免费维护期不少于{}年，自验收合格之日起计算。"


def publish_tenders(city: Portal, other: Portal) -> Posting:
    """The tender that answers the question, which is returned; and others that fail a condition."""
    for purchase in _NEAR_MISSES:
        _publish(other, purchase, "招标公告", purchase.age, *_terms(purchase))
    return _publish_answer(city)


def publish_follow_ups(city: Portal, province: Portal, other: Portal, tender: Posting) -> None:
    """A copy, an edit, a correction and the first lot's award. The second lot stays open."""
    _publish_answer(province)
    paragraphs = tuple(line.replace(_WARRANTY.format(3), _WARRANTY.format(5)) for line in tender.paragraphs)
    city.edit(tender, paragraphs=paragraphs, table=_goods(servers=8))
    _publish(city, _ANSWER, "更正公告", 2, f"标项2的技术要求有调整，投标截止时间延期至{_in_days(28)}。")
    _publish(province, _ANSWER, "（标项1）中标公告", 0, "中标供应商：东屿云帆科技有限公司", "中标金额：118.6万元")
    _publish(other, _AWARDED, "中标公告", 1, "中标供应商：望湖数联软件有限公司", "中标金额：198万元")


def _publish_answer(portal: Portal) -> Posting:
    tender = _publish(portal, _ANSWER, "招标公告", _ANSWER.age, _LOTS, _WARRANTY.format(3), *_terms(_ANSWER))
    return portal.edit(tender, table=_goods(servers=6))


def _goods(servers: int) -> tuple[tuple[str, ...], ...]:
    return (
        ("标项", "品目", "数量", "主要技术要求"),
        ("1", "机架式服务器", f"{servers}台", "双路处理器，内存不少于512GB，冗余电源"),
        ("1", "存储阵列", "2套", "双控制器，可用容量不少于200TB，支持双活"),
        ("2", "电子病历系统", "1套", "覆盖门诊、住院和护理，与现有检验和影像系统对接"),
    )


def _terms(purchase: Purchase) -> tuple[str, str]:
    return f"预算金额：{purchase.budget}万元", f"投标截止时间：{_in_days(BIDDING_DAYS - purchase.age)}"


def _in_days(days: int) -> str:
    day = date.today() + timedelta(days)
    return f"{day.year}年{day.month}月{day.day}日9时30分"


def _publish(portal: Portal, purchase: Purchase, category: str, age: int, *lines: str) -> Posting:
    name = purchase.buyer + purchase.subject
    paragraphs = (
        f"项目编号：{purchase.number}",
        f"项目名称：{name}",
        *lines,
        f"采购人：{purchase.buyer}",
        f"采购人地址：{purchase.province}示例路1号",
    )
    return portal.edit(
        portal.publish()[0],
        title=name + category,
        day=date.today() - timedelta(age),
        category=category,
        buyer=purchase.buyer,
        paragraphs=paragraphs,
        table=(),
        files=(),
    )

"""What can be wrong with a query, in English and in Chinese."""

from enum import Enum, unique

from bloomcrawl.errors import BadInput
from bloomcrawl.reasons import Language


@unique
class QueryFault(Enum):
    TOO_LONG = ("A search can have at most {most} characters.", "搜索内容最多 {most} 个字符。")
    TOO_MANY = (
        "A search can have at most {most:,} words, sites and places.",
        "关键词、站点和地区合计最多 {most:,} 个。",
    )
    NOT_TEXT = ("The search has bytes that are not valid text.", "搜索内容含有无法识别的字符。")
    NO_PARAMETER = ("A search has no `{name}`. It has: {known}.", "没有查询参数 `{name}`。可用的参数：{known}。")
    REPEATED = ("A search takes one `{name}`.", "`{name}` 只能填一个值。")
    NOT_A_SWITCH = ("`{name}` is 1 or 0, not {text}.", "`{name}` 只能是 1 或 0，不能是 {text}。")
    NOT_A_DAY = ("{text} is not a day such as 2026-03-31.", "{text} 不是有效的日期，请写成 2026-03-31 的形式。")
    DAYS_REVERSED = ("The first day, {since}, is after the last, {until}.", "开始日期 {since} 晚于结束日期 {until}。")
    NOT_AN_AMOUNT = (
        "{text} is not an amount such as 1000000 or 100万.",
        "{text} 不是有效的金额，请写成 1000000 或 100万 的形式。",
    )
    BUDGETS_REVERSED = (
        "The lowest budget, {lowest:,.15g}, is above the highest, {highest:,.15g}.",
        "最低预算 {lowest:,.15g} 高于最高预算 {highest:,.15g}。",
    )
    NOT_A_KIND = (
        "{text} is not a kind of notice. The kinds are: {known}.",
        "没有 {text} 这种公告类型。可用的类型：{known}。",
    )
    NOT_A_PROJECT = (
        "{text} is not a project. Give the `project` or `key` of one of its notices.",
        "{text} 不是项目标识。请填写该项目任一公告的 `project` 或 `key`。",
    )
    NOT_A_PLACE = ("{text} is not a province, city or county of China.", "找不到名为“{text}”的省、市或区县。")
    SEVERAL_PLACES = (
        "{text} could be several places. Put its city first, as in 北京市朝阳区.",
        "有多个地区叫“{text}”。请在前面加上城市，例如“北京市朝阳区”。",
    )
    NOT_A_PAGE = ("The address names no page of results.", "这个地址没有对应的结果页。")


class WrongQuery(BadInput):
    """`str` gives the English text. The values are what a user typed, so a page must escape the text."""

    def __init__(self, fault: QueryFault, /, **values: object) -> None:
        super().__init__(fault)
        self.fault = fault
        self.values = values

    def text(self, language: Language = "en") -> str:
        english, chinese = self.fault.value
        return str((chinese if language == "zh" else english).format_map(self.values))

    def __str__(self) -> str:
        return self.text()

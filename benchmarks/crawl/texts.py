"""The text of the benchmark's notices. Every place below a city, every firm and every figure is invented.

The sizes follow those of about 2,300 notices from Chinese portals: a median of 1,500 characters and a mean of 2,200,
about 47 lines, 31 labels and 75 numbers. Half are calls for bids, a quarter awards, and the rest mostly corrections.
"""

import random
from dataclasses import dataclass
from datetime import date, timedelta

Table = tuple[tuple[str, ...], ...]  # the first row is the heading
Block = str | Table

_WORDS = """
采购 招标 投标 评审 合同 履约 验收 资格 业绩 信用 报价 预算 工程 货物 服务 设备 材料 施工 监理 设计 勘察 养护 运维
文件 公告 结果 变更 澄清 答疑 质疑 投诉 保证金 保函 发票 税费 工期 质量 安全 环保 节能 标准 规范 参数 型号 数量 单价
应当 不得 可以 按照 依据 提供 提交 符合 具备 完成 负责 承担 组织 确定 办理 登记 下载 上传 签章 解密 开启 公示 备案
市政 交通 水利 教育 卫生 农业 林业 能源 信息化 土地 矿产 产权 电子 平台 系统 中心 部门 单位 项目 标段 范围 内容 要求
供应商 投标人 采购人 代理机构 政府采购 响应文件 截止 时间 的 的 的 和 及 在 须 有效 相关 规定 企业 证书 本项目
""".split()  # noqa: SIM905
_CITIES = """
浙江省,杭州市 江苏省,无锡市 湖南省,岳阳市 广东省,惠州市 四川省,绵阳市 山东省,潍坊市 河南省,洛阳市 安徽省,芜湖市
福建省,漳州市 湖北省,襄阳市 云南省,曲靖市 陕西省,宝鸡市 甘肃省,天水市 辽宁省,锦州市 江西省,赣州市 河北省,保定市
""".split()  # noqa: SIM905
_SYLLABLES = "云溪青澜松川望湖栖霞屿柳汀石桥恒瑞达信泰锦程远拓博盛嘉禾启辰宏润鼎越朗晟"
_BUYERS = ("人民医院", "实验小学", "水务局", "公路养护中心", "图书馆", "职业技术学院", "街道办事处", "建设投资有限公司")
_TRADES = ("科技", "建设工程", "医疗器械", "信息技术", "商贸", "物业服务")
_PURCHASES = (
    "机房设备更新",
    "办公家具采购",
    "节能照明改造",
    "安防系统升级",
    "物业管理服务",
    "供水管网维修",
    "彩超购置",
)
_GOODS = ("机架式服务器", "核心交换机", "精密空调", "会议桌", "庭院灯", "网络摄像机", "消毒柜", "远传水表", "加压泵")
_METHODS = ("公开招标", "竞争性磋商", "竞争性谈判", "询价")
_TERMS = (
    "供应商应当能够独立承担民事责任，并提供最近{n}个月的纳税记录",
    "合同签订后{n}个工作日内完成供货，免费保修期不少于{m}个月",
    "对采购文件有疑问的，请在获取文件后{n}日内以书面形式向采购人或采购代理机构提出",
    "依照财采〔20{m}〕{n}号文件，小型和微型企业的报价给予{n}%的扣除",
    "投标人须在投标截止时间前登录 https://ggzy.example.org/tp{m} 完成CA签章，咨询电话：400-0{m}-00{m}",
    "注：20{m}年{n}月1日以来，须有{n}项合同金额不低于{m}万元的类似业绩",
)
# Eight notices in a row belong to five projects. A copy is the notice before it, on the next host.
_CYCLE = (
    (0, "award"), (1, "tender"), (0, "correction"), (2, "tender"),
    (3, "award"), (0, "tender"), (3, "tender"), (4, "any"),
)  # fmt: skip
_ANY = ("copy", "copy", "copy", "cancellation", "cancellation", "cancellation", "candidates", "candidates")


@dataclass(frozen=True)
class Text:
    title: str
    blocks: tuple[Block, ...]


def phrase(dice: random.Random, fewest: int, most: int) -> str:
    return "".join(dice.choices(_WORDS, k=dice.randint(fewest, most)))


def invented(number: int, day: date) -> Text:
    """The same arguments always give the same text."""
    dice = random.Random(number)
    project, kind = _CYCLE[number % len(_CYCLE)]
    if kind == "any":
        kind = dice.choice(_ANY)
    if kind == "copy":
        return invented(number - 1, day)
    writer = _Writer(number // len(_CYCLE) * 5 + project, dice, day)
    ending, blocks = getattr(writer, kind)()
    return Text(writer.name + ending, (*blocks, *writer.contacts()))


def _firm(dice, trade):
    return f"{dice.choice(_CITIES)[4:-1]}{''.join(dice.sample(_SYLLABLES, 3))}{trade}有限公司"


class _Writer:
    """Writes the notices of one project. Each kind gives the end of its title, and its blocks."""

    def __init__(self, project, dice, day):
        self.dice, self.day = dice, day
        fixed = random.Random(f"project {project}")
        self.province, self.city = fixed.choice(_CITIES).split(",")
        self.buyer = f"{self.city}{''.join(fixed.sample(_SYLLABLES, 3))}{fixed.choice(_BUYERS)}"
        self.agency = _firm(fixed, "招标代理")
        self.name = f"{self.buyer}{fixed.randint(2024, 2026)}年度{fixed.choice(_PURCHASES)}项目"
        self.code = f"{''.join(fixed.sample('BCDGHJNSXZ', 4))}-2025-{project:05}"
        self.method = fixed.choice(_METHODS)
        self.budget = fixed.randint(80, 9000) * 1000

    def tender(self):
        closing, dice = self._moment(), self.dice
        return f"{self.method}公告", (
            "项目概况",
            f"{self.name}的潜在投标人应在{self.city}公共资源交易平台获取招标文件，并于{closing}（北京时间）前递交投标文件。",
            "一、项目基本情况",
            *self._heading(),
            f"采购方式：{self.method}",
            f"预算金额：{self._money(self.budget)}",
            f"最高限价（如有）：{self._money(self.budget - 2000)}",
            "采购需求：",
            *[self._goods()] * (dice.random() < 0.7),
            f"合同履行期限：合同签订后{dice.randint(10, 90)}日内",
            "二、申请人的资格要求：",
            *self._clauses(520),
            "三、获取招标文件",
            f"时间：{self._date(0)}至{self._date(5)}，每天上午9:00至12:00，下午14:00至17:30（法定节假日除外）",
            f"地点：{self._address()}",
            f"售价：{dice.randint(0, 5) * 100}元",
            "四、提交投标文件截止时间、开标时间和地点",
            f"{dice.choice(('截止时间：', '提交投标文件截止时间：', ''))}{closing}（北京时间）",
            f"地点：{self._address()}",
            "五、其他补充事宜",
            *self._clauses(430),
        )

    def award(self):
        dice = self.dice
        bids = self._bids(dice.choice((1, 1, 1, 2, 3)))
        if dice.random() < 0.5:
            result = [(("包号", "供应商名称", "供应商地址", "中标（成交）金额"), *bids)]
        else:
            labels = ("包号", "供应商名称", "供应商地址", "中标（成交）金额")
            result = [f"{label}：{value}" for bid in bids for label, value in zip(labels, bid, strict=True)]
        return "中标（成交）结果公告", (
            *self._heading(),
            "三、中标（成交）信息",
            *result,
            "四、主要标的信息",
            self._goods(),
            f"五、评审专家名单：{'、'.join(self._person() for _ in range(5))}",
            f"六、代理服务收费标准及金额：{phrase(dice, 6, 14)}，{dice.randint(30, 400) * 100}元",
            "七、其他补充事宜",
            *self._clauses(230),
        )

    def candidates(self):
        rows = [(f"第{rank}名", *bid[1:]) for rank, bid in zip("一二三", self._bids(3), strict=True)]
        return "中标候选人公示", (
            *self._heading(),
            (("排序", "中标候选人名称", "地址", "投标报价"), *rows),
            f"公示时间：{self._date(0)}至{self._date(3)}",
            *self._clauses(500),
        )

    def correction(self):
        return "更正公告", (
            *(f"原公告的采购{line}" for line in self._heading()),
            f"首次公告日期：{self._date(-4)}",
            "更正事项：采购文件",
            f"更正内容：原投标截止时间为{self._date(2)}09时00分，现更正为{self._moment()}。",
            *self._clauses(260),
            f"更正日期：{self._date(0)}",
        )

    def cancellation(self):
        return "废标公告", (*self._heading(), "废标理由：有效供应商不足三家。", *self._clauses(120))

    def contacts(self):
        yield "凡对本次公告内容提出询问，请按以下方式联系。"
        for index, (party, name) in enumerate((("采购人", self.buyer), ("采购代理机构", self.agency)), 1):
            yield f"{index}.{party}信息"
            yield f"名\xa0称：{name}"
            yield f"地\xa0址：{self._address()}"
            yield f"联系方式：{self._person()} 0000-{self.dice.randrange(10**7):07}"
        yield f"项目联系人：{self._person()}"

    def _heading(self):
        return f"项目编号：{self.code}", f"项目名称：{self.name}"

    def _clauses(self, median):
        """Lengths are log-normal, so a few notices are very long."""
        dice, clauses = self.dice, []
        left = median * dice.lognormvariate(0, 1.28)
        while left > 0:
            parts = [phrase(dice, 3, 12) for _ in range(dice.randint(1, 9))]
            if dice.random() < 0.6:
                parts.append(dice.choice(_TERMS).format(n=dice.randint(3, 12), m=dice.randint(12, 24)))
            label = f"{phrase(dice, 2, 4)}：" * (dice.random() < 0.45)
            clauses.append(f"{len(clauses) + 1}、{label}{'，'.join(parts)}。")
            left -= len(clauses[-1])
        return clauses

    def _goods(self):
        dice = self.dice
        rows = (
            (
                str(line),
                dice.choice(_GOODS),
                phrase(dice, 2, 9),
                f"{dice.randint(1, 60)}台",
                f"{dice.randint(3, 900) * 50}.00",
            )
            for line in range(1, 2 + int(dice.lognormvariate(1.4, 1)))
        )
        return ("序号", "标的名称", "规格型号", "数量", "单价（元）"), *rows

    def _bids(self, count):
        dice = self.dice
        amounts = (self._money(self.budget * dice.randint(80, 99) // 100 // count) for _ in range(count))
        return [
            (str(lot), _firm(dice, dice.choice(_TRADES)), self._address(), amount)
            for lot, amount in enumerate(amounts, 1)
        ]

    def _money(self, yuan):
        return self.dice.choice((f"{yuan / 10_000:.6f} 万元（人民币）", f"{yuan:,}.00元", f"{yuan / 10_000:g}万元"))

    def _date(self, later):
        day = self.day + timedelta(days=later)
        return f"{day.year}年{day.month:02}月{day.day:02}日"

    def _moment(self):
        return self._date(self.dice.randint(7, 21)) + self.dice.choice((" 09点30分", "14时00分", " 09:00:00"))

    def _address(self):
        road = "".join(self.dice.sample(_SYLLABLES, 2))
        return f"{self.province}{self.city}{road}路{self.dice.randint(1, 400)}号{self.dice.randint(2, 20)}楼"

    def _person(self):
        return self.dice.choice("赵钱孙李周吴郑王") + self.dice.choice(("先生", "女士", "工", "老师"))

"""Every word that the facts are found by, in one table for each language.

Texts are folded before they are matched: brackets are full-width, so they need no escape, and `:` is ASCII.
"""

from typing import NamedTuple

from bloomcrawl.extract.languages import in_any_language


class LabelWords(NamedTuple):
    """The labels of each role, separated by `|`. They are no patterns, but `{a,b}c` stands for `ac|bc`."""

    number: str
    other_number: str  # used only if there is no `number`
    last_number: str
    name: str
    other_name: str
    buyer_section: str  # heads the contact details, where the name is surest
    buyer: str
    other_buyer: str
    agency_section: str
    agency: str
    region: str
    site: str
    budget: str
    ceiling: str
    estimate: str
    deadline: str
    closing: str  # the deadline, if it stands under a heading about handing in bids
    opening: str
    winner: str
    supplier: str  # a winner, unless the notice names one more clearly
    first_rank: str
    later_rank: str
    candidate: str
    price: str
    total_price: str
    bid: str
    amount: str  # a price only in the header of a table of winners


class TenderWords(NamedTuple):
    """Regular expressions."""

    # Layout
    copula: str
    heading: str
    column: str  # how a table's header cell ends
    lot: str
    lot_word: str  # every match of `lot` has one, and it is faster to find
    whole: str  # in a label of an amount that covers all lots
    # Names
    party_filler: str  # between a party's label and its name
    organisation: str  # how a name ends
    agency_trade: str
    next_label: str  # what follows a name where line breaks were lost
    no_name: str
    consortium: str
    commission: str  # has the groups `agency` and `buyer`
    platform: str  # after the name of the place that a trading platform serves
    announcer: str  # who a title starts with
    address: str
    street: str
    before_place: str
    division: str  # what a place's short name leaves off
    people: str  # in the name of an autonomous area
    any_district: str  # a name that is also an ordinary word
    number_part: str
    company: str  # the surest endings, for names with nothing around them
    approval: str  # follows a project's name in a sentence
    other_subject: str  # before a label that is not about this project's facts
    # Money
    money_filler: str
    numeral: str
    main_unit: str
    unit: str  # in a header, with no brackets
    unit_price: str  # in a label's note
    rate: str  # in a label's note
    no_total: str  # after an amount
    counted: str  # after a number that is no money
    # Dates
    day: str
    clock: str
    date_filler: str
    until: str
    hand_in: str
    hand_in_after: str
    other_period: str
    former: str
    changed_to: str
    # Results
    not_results: str
    joined_header: str
    branch: str
    ranking: str
    unranked: str
    # Kinds
    procurement: str
    notice: str
    cancellation: str
    correction: str
    candidates: str
    contract: str
    other: str
    award: str
    plan: str
    tender: str
    states_correction: str
    states_cancellation: str
    states_tender: str
    states_contract: str
    states_award: str


_WON = "{中标,成交,中选,中价,中标（成交）,中标成交,成交（中标）,中标/成交,中标、成交,入围}"
_BID = "{投标,响应,应答,报价,申请,参选,比选,磋商,谈判,竞价,应征,竞标,响应性,投标（响应）,响应（投标）}"
_CANDIDATE = "{中标,成交,中选,中价,中标（成交）,}候选{人,单位,供应商}"

_LABELS = {
    "zh": LabelWords(
        number="{项目,招标,采购,招标项目,采购项目,询价,比选,磋商,谈判,竞价,询比价}编号|采购项目编码",
        other_number="{标段,标段（包）,标包,包件,工程,交易,招标文件,采购文件,磋商文件,询价单,采购执行,寻源}编号"
        "|项目{编码,序列号,号}|{招标,采购}文号|{询价书,询价文件,谈判文件,比选文件,委托代理}编号",
        last_number="{采购,委托}计划编号|{报建,公告,文件}编号|（编号|\n编号",
        name="{项目,采购项目,招标项目,工程}名称|本招标项目",
        other_name="{标段,标段（包）,标包,包件,项目及标段,合同}名称|采购项目",
        buyer_section="{采购,招标}{人,单位}信息",
        buyer="{采购,招标,比选,询价,发包}{人,单位,方,人单位}{,名称,全称,及地址}|（{采购,招标}人）",
        other_buyer="{建设,业主,需求,预算,征集}单位{,名称}|项目{业主,法人,单位}|{征集人,甲方,采购组织}{,名称}",
        agency_section="{代理,采购代理,招标代理,集中采购,采购执行}机构信息",
        agency="{,采购,招标}代理{机构,单位,公司}{,名称,全称}|{招标,采购}代理{,人}|（{,采购}代理机构）"
        "|{招标,集中采购,采购执行,集采,代办}机构{,名称}",
        region="{所在,所属}{地区,区域}|{行政,项目}区域|行政区划|项目{所在地,监管地}",
        site="{建设,项目,工程,实施,交货,服务,供货,施工,交付}{地点,地址}",
        budget="{,采购,项目}预算{,金额,总金额,总额,价,总价,资金,控制价,审核价}|总预算{,金额}|项目总金额",
        ceiling="{最高,最高投标,投标最高,最高总,最高采购,最高响应,最高应答,发包,招标,采购}限价{,总计,金额,总价}|{,招标,最高}控制{价,总价,金额}|拦标价",
        estimate="{合同,采购,招标,标段}估算{价,金额,额}|{发包,工程}估价|估算金额",
        deadline=f"{_BID}{{,文件}}{{,的}}{{,递交,提交,上传,接收}}{{,的}}{{截止,截至}}{{时间,日期}}"
        f"|{_BID}文件{{递交,提交}}{{,的}}时间|{{递交,提交,上传}}{_BID}文件时间"
        "|{递交,提交}{,的}截止时间|{递交,提交}文件截止时间|截标时间|{报价,竞价}结束时间|{投标,报价}截止",
        closing="截止{时间,日期}",
        opening="{开标,开启,磋商,谈判,比选,开标解密}{时间,日期}",
        winner=f"{{,拟}}{_WON}{{人,单位,供应商,商,企业,供货商}}{{,名称,名称和地址,名称及地址}}|供应商（乙方）|乙方{{,名称}}|承包{{人,单位}}",
        supplier="{供应商,供货商}名称|投标供应商",
        first_rank=f"第{{一,1}}{_CANDIDATE}{{,名称}}|第一{{中标,成交}}{{人,供应商}}|第{{一,1}}名|{{排名,排序}}第一",
        later_rank=f"第{{二,三,2,3}}{_CANDIDATE}{{,名称}}|第{{二,三}}{{中标,成交}}{{人,供应商}}"
        "|第{二,三,2,3}名|{排名,排序}第{二,三}",
        candidate=f"{_CANDIDATE}{{,名称,单位名称}}|{{投标人,投标单位,单位}}名称",
        price=f"{_WON}{{金额,价,价格,报价,总价,结果,合同额}}|合同{{金额,价,价款,总价}}",
        total_price=f"总{_WON}金额|{{中标,成交,中标（成交）,合同}}总{{金额,额}}",
        bid="{投标,响应,最终,磋商,应答,参选,}{报价,总报价}|总价|{投标,响应}{总价,金额,价格,价}",
        amount="金额",
    ),
}

_COUNT = r"[\d一二三四五六七八九十]{1,3}"
_PATTERNS = {
    "zh": TenderWords(
        copula="[为是]",
        heading="[一二三四五六七八九十]{1,2}[、．.]",
        column="序号|名称|[编包目]号|地址|金额|价格?|预算|得分|数量|单位|内容|需求|要求|时间|日期|备注|信息|代码|编码"
        "|方[法式]|排[名序]|名次|[工货保]期|期限|质量|负责人|经理|联系人|电话|目录|品目|标[的包段项]|概况|机构|[标购选]人"
        "|供应商|结果|型号|品牌|行业|保证金|用途|顺序|币种|规格|描述|范围|标准|来源|包组|是否.{1,14}",
        lot=rf"第 ?(?:{_COUNT}|[A-Z]) ?(?:标段|标包|标项|分标|合同包|包)"
        rf"|(?:标段|标包|标项|分标|包件|包组|包)(?:号|序号)?[: ]{{0,2}}(?:{_COUNT}|[A-Z])(?![\dA-Za-z.,万元年])"
        rf"|(?<![\dA-Za-z.])(?:{_COUNT}|[A-Z])(?:标段|分标|包(?![括含装]))",
        lot_word="标[段项]|分标|包",
        whole="总|合计",
        party_filler=r"信息|名\s?称|全称|单位名称|机构名称",
        organisation="公司|[局厅院校所站馆社厂厦队部处办委会行园学台署关团场库室店司]|中心|政府|银行|基地|集团|监狱|街道|联合体"
        "|本级|企业|机构|商城|协会|组|村|镇|乡",
        agency_trade="招标|招投标|咨询|项目管理|工程管理|代理|采购中心|交易中心",
        next_label="(?:采购人|招标人|采购单位|招标单位|代理机构|采购代理机构|中标|成交|供应商|单位|联系|详细|办公|通讯|联络|项目)*"
        "(?:地 ?址|联 ?系 ?人|经办人|联系方式|联系电话|电 ?话|邮 ?编|法定代表人|法人代表|统一社会|负责人)"
        "|(?:招标|采购)?代理机构|(?:中标|成交|投标)(?:（成交）)?(?:金额|价|报价)|（[盖签公]|（第?.?[包标].?.?）|（以下|（联合体|（牵头"
        r"|\d{4} ?年 ?\d{1,2} ?月|[一二三四五六七八九十]、",
        no_name="详见|[应须需]当?[在于按提具]|不得|[的或“]|名称|(?:信息|项目)$|(?:中标|成交)单位|先生|女士|地址|联系|[采招][购标](?:人|单位)|供应商|投标人|候选人"
        "|代理机构|指定|^[本该各无其在对向]公?[司单项次]|以下|^(?:监督|主管|监管)部门|评[审标]|^是否",
        consortium="(?:联合体)?(?:牵头人|牵头单位|牵头方|主办方|主体)[: ]{0,2}|（(?:主|牵头人?)）",
        commission=r"受\s?(?P<buyer>[^\s，。,；:受]{4,50}?)\s?(?:（[^）]{0,20}）)?的?\s?委托",
        platform="公共资源|政府采购(?:网|中心|云)",
        announcer="关于",
        address="地 ?址",
        before_place="[年于在度]",
        street="[东西南北中]?(?:路|街|大道|大街|道|巷)",
        division="省|市|地区|盟|特别行政区|(?:壮族|回族|维吾尔)?自治区|自治[州县旗]|[县区旗]",
        people="(?:朝鲜|土家|布依|哈尼|景颇|傈僳|蒙古|[苗藏羌彝侗壮傣白回])族|蒙古|哈萨克|柯尔克孜",
        any_district="[城矿郊东西]区|[新南]县|城[东西南北中关]区|市[中南北]区|[新老]城区|新市区|高新区|河[东西北]区",
        number_part="号",
        company="公司|服务中心|研究院(?!.{0,6}公司)|设计院(?!.{0,6}公司)|事务所(?!.{0,6}公司)",
        approval=" ?(?:（项目名称）|采购方式|，|已由|已经|已具备)",
        other_subject="业绩|类似|保证金|代理费|服务费|单价|未$|非$|品目|单项|单个",
        money_filler="人民币|[大小]写|金额|总[价计额]|合计|共计?|约|不?含税|总?报价|投标|磋商|最终|响应|谈判|价|本项目|预算|RMB|CNY",
        numeral="[零壹贰叁肆伍陆柒捌玖拾佰仟万亿一二三四五六七八九十百千]",
        unit="万元|(?<=/)(?:元|费率|优惠率|折扣率)",
        main_unit="[元圆]",
        unit_price="单价|元[/／](?![年%％]|.{0,3}率|折扣)|每(?!年)",
        rate="[率%％]|折扣",
        no_total=r"）? ?（?(?:[%％‰折]|[/／每](?!年|\s|$)|以[上下内]|含）)|[-—~～]\d",
        counted=r"[年月日天个分家名项台套批包号、]|标段|\.\d",
        day=rf"(?:20\d\d|二[〇○零]..)\s*[-年/.]\s*{_COUNT}\s*[-月/.]\s*(?:\d\d?|[一二三四五六七八九十]{{1,3}})\s*日?",
        clock=r"(?:[\s,，]|（[^）]{2,6}）|北京时间|(?:星期|周).){0,6}(?P<half>[上下中]午)?\s*"
        r"(?P<hour>\d\d?)\s*[:时点]\s*(?:(?P<minute>\d\d?)(?:\s*[:分]\s*(?P<second>\d\d))?)?",
        date_filler="北京时间|如下|时间|地点|开标|截止|开启|开始|递交|提交|投标|响应|文件|定于|以及|[和及与暨即于为均从自由]",
        until=r"至|到|[~～—-]+|结束:|(?:（北京时间）)?\s*(?:\d[.、])?(?:截止|结束)时间:",
        hand_in="递交|提交|上传|投标截止|报价",
        hand_in_after=r"[\s时分秒整0:]{0,8}(?:（[^）]{0,12}）)?\s?[之以]?前"
        "[^，。；]{0,12}?(?:递交|提交|上传|送达|将)[^，。；]{0,8}?(?:投标|响应|报价|申请|应答)(?:文件|书|单)",
        other_period="报名|获取|下载|发售|售卖|购买|领取|保证金|公示|答疑|质疑|澄清|提问|询问|异议|查询",
        former="原(?!因)",
        changed_to="(?:更正|变更|修改|调整|更改|延期|延长|推迟|顺延|延|改)后?[为至到]|现为|(?:更正|变更|修改|延期)后(?:内容)?",
        not_results="主要(?:中标|成交)?(?:（成交）)?标的|未中标|未成交|未通过|否决|业绩|得分情况|评审结果\n序号|评审专家|排名情况",
        joined_header="供应商名称(?:中标|成交)?供应商地址",
        branch="分公司",
        ranking="排[名序]|名次|顺序",
        unranked="不分先后|不排序|排名不分|不标明排序",
        procurement="采购|[招投中废流评开]标|询比?价|比[选价]|磋商|竞争性谈判|供应商|单一来源|遴选",
        notice="公告|公示|通知书?|通告|邀请[函书]|记录",
        cancellation="废标|流标|[终中]止|失败|异常(?:公|情况|结果)|撤销|取消(?:公|采购|招标)|(?:采购|招标|项目)取消|撤项",
        correction="更正|变更(?:公|通|$|）)|澄清|延期|暂停|补遗|答疑|补充(?:公|通|文件|说明)|修改(?:公|通)|更改公",
        candidates="候选|评标(?:结果|公示|报告)|评审结果公示|预中标|预成交|拟中标",
        contract="合同(?:公[告示]|备案|信息|$)",
        other="开标(?:记录|情况|一览)|资格[预后]?审查?结果|验收(?:结果|报告|公|单)|有效投标|投诉处理|处罚|履约(?:公|信息)",
        award="中标|成交|中选|中价|结果(?:公|通|$)|定标",
        plan="意向|(?:招标|采购)计划|预公[告示]|预告|需求(?:公示|调查|征集)|征求意见|意见征[询求集]|文件公示|提前公示",
        tender="招标|磋商|谈判|询比?价|询比|比[选价]|资格预审|单一来源|竞价|遴选|采购(?:公告|邀请)|(?:征集|邀请|招募|报名)[公函书]",
        states_correction="原公告的|更正事项|更正内容",
        states_cancellation=r"无候选人|失败(?:原因|公示)|(?:废标|流标|终止)的?(?:原因|理由:)|项目终止|予以废标|作为?[废流]标处理",
        states_tender="获取(?:招标|采购|磋商)文件|(?:招标|采购)文件的?获取|资格要求",
        states_contract="合同主体|合同签订日期:|合同公告日期",
        states_award="(?:中标|成交|采购|（成交）) ?(?:结果|信息|情况)|供应商排名",
    ),
}

MULTIPLIERS = {"万": 10_000, "亿": 100_000_000, "千": 1000}
FRACTIONS = {"角": 0.1, "分": 0.01}
CURRENCIES = {"美元": "USD", "欧元": "EUR", "港元": "HKD", "港币": "HKD", "日元": "JPY", "英镑": "GBP", "元": "CNY"}
CURRENCIES |= {"$": "USD", "€": "EUR", "£": "GBP", "¥": "CNY", "￥": "CNY", "人民币": "CNY", "RMB": "CNY"}
USUAL_CURRENCY = "CNY"  # of a bare number under one of the labels above
# The release tags of the Open Contracting Data Standard. Of several, the first here decides.
STAGES = {
    "tenderCancellation": "cancellation",
    "awardCancellation": "cancellation",
    "contractTermination": "other",
    "contractAmendment": "contract",
    "contractUpdate": "contract",
    "awardUpdate": "award",
    "award": "award",
    "contract": "contract",
    "tenderAmendment": "correction",
    "tenderUpdate": "correction",
    "tender": "tender",
    "planningUpdate": "plan",
    "planning": "plan",
}

LABELS = tuple(_LABELS.values())
WORDS = in_any_language(_PATTERNS)


def unrelated_character(pattern: str) -> str:
    """A pattern for a character with which no match of `pattern` starts, as a quick check before trying that.

    `pattern` must spell out its first character, unless that is ASCII, a digit or a space.
    """
    return rf"[^\0-\x7f\d\s{''.join(sorted(character for character in set(pattern) if not character.isascii()))}]"

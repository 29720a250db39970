"""The XML of a workbook, apart from its rows. An extent is a sheet's last column and last line."""

from collections.abc import Sequence

BOLD, DAY, TIME = ' s="1"', ' s="2"', ' s="3"'  # attributes of a cell, which point into `cellXfs`
SMALL = 1 << 30  # bytes of rows with which a sheet surely needs no ZIP64, which older programs cannot read

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATION = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPES = "application/vnd.openxmlformats"
_STYLES = (
    f'<styleSheet {_MAIN}><numFmts count="2"><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/>'
    '<numFmt numFmtId="165" formatCode="yyyy-mm-dd hh:mm"/></numFmts>'
    '<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs count="4"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>'
    '<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/>'
    '<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>'
    '<xf numFmtId="165" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)


def sheet_path(number: int) -> str:
    return f"xl/worksheets/sheet{number + 1}.xml"


def fixed_parts(extents: Sequence[tuple[str, int]]) -> dict[str, str]:
    """Every file but the sheets, by its path."""
    inner = dict.fromkeys(map(sheet_path, range(len(extents))), "worksheet") | {"xl/styles.xml": "styles"}
    overrides = "".join(
        f'<Override PartName="/{path}" ContentType="{_TYPES}-officedocument.spreadsheetml.{kind}+xml"/>'
        for path, kind in ({"xl/workbook.xml": "sheet.main"} | inner).items()
    )
    parts = {
        "[Content_Types].xml": (
            f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
            f'<Default Extension="rels" ContentType="{_TYPES}-package.relationships+xml"/>'
            f'<Default Extension="xml" ContentType="application/xml"/>{overrides}</Types>'
        ),
        "_rels/.rels": _relationships({"xl/workbook.xml": "officeDocument"}),
        "xl/_rels/workbook.xml.rels": _relationships({path.removeprefix("xl/"): kind for path, kind in inner.items()}),
        "xl/workbook.xml": _workbook(extents),
        "xl/styles.xml": _STYLES,
    }
    return {path: _DECLARATION + text for path, text in parts.items()}


def sheet_start(extent: tuple[str, int], widths: Sequence[int]) -> str:
    """The header stays in view."""
    columns = "".join(
        f'<col min="{at}" max="{at}" width="{width}" customWidth="1"/>' for at, width in enumerate(widths, 1)
    )
    return (
        f'{_DECLARATION}<worksheet {_MAIN}><dimension ref="A1:{extent[0]}{extent[1]}"/>'
        '<sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
        f'<sheetFormatPr defaultRowHeight="15"/><cols>{columns}</cols><sheetData>'
    )


def sheet_end(extent: tuple[str, int]) -> str:
    return f'</sheetData><autoFilter ref="A1:{extent[0]}{extent[1]}"/></worksheet>'


def _workbook(extents: Sequence[tuple[str, int]]) -> str:
    sheets, filters = "", ""
    for at, (column, line) in enumerate(extents):
        name = f"notices {at + 1}" if at else "notices"
        sheets += f'<sheet name="{name}" sheetId="{at + 1}" r:id="rId{at + 1}"/>'
        filters += (
            f'<definedName name="_xlnm._FilterDatabase" localSheetId="{at}" hidden="1">'
            f"'{name}'!$A$1:${column}${line}</definedName>"
        )
    return (
        f'<workbook {_MAIN} xmlns:r="{_RELATION}"><bookViews><workbookView/></bookViews>'
        f"<sheets>{sheets}</sheets><definedNames>{filters}</definedNames></workbook>"
    )


def _relationships(kinds: dict[str, str]) -> str:
    each = "".join(
        f'<Relationship Id="rId{at}" Type="{_RELATION}/{kind}" Target="{path}"/>'
        for at, (path, kind) in enumerate(kinds.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{each}</Relationships>'

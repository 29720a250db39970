import subprocess
import sys

READ_A_NOTICE = """
import sys
from datetime import UTC, datetime
from bloomcrawl import read_tender
from bloomcrawl.extract import RowReader, Source, compile_extractor

page = Source("<b>2025年3月4日</b><p>采购预算：5万元</p>", "https://example.org/1")
fields = {"published": compile_extractor("b"), "body": compile_extractor("p")}
row = RowReader(fields, None).read(page, page, {}, datetime.now(UTC)).row
print(row.published, read_tender("招标公告", row.body).budget)
print(sorted({"lxml", "jmespath", "regex", "dateparser", "cn2an", "numpy"} & sys.modules.keys()))
"""


def test_a_usual_notice_needs_no_library_for_other_formats():
    command = [sys.executable, "-X", "utf8", "-c", READ_A_NOTICE]
    assert subprocess.check_output(command, text=True).splitlines() == ["2025-03-04 50000.0", "[]"]

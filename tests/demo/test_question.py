import json
import re
import shlex
import subprocess
import sys

import pytest

from bloomcrawl.alerts.rules_file import load_alert_config
from bloomcrawl.demo.question import QUERY


@pytest.mark.slow
def test_the_command_and_the_rule_that_the_demo_shows_give_its_answer(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "bloomcrawl", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)

    said = run("demo").stderr
    assert re.findall(r"^(\w+) .*青澜市人民医院", said, re.M) == ["tender", "correction", "award"]
    assert "posted 3 signed records" in said
    exported = run(*shlex.split(re.search(r"bloomcrawl (export .*--related)", said)[1])).stdout
    records = [json.loads(line) for line in exported.splitlines()]
    assert sorted(record["tender"]["kind"] for record in records) == ["award", "correction", "tender"]
    assert "has changed; both versions are kept" in said
    assert "不少于5年" in next(record["body"] for record in records if record["tender"]["kind"] == "tender")
    assert len({record["project"] for record in records}) == 1
    (rule,) = load_alert_config(str(tmp_path / "bloomcrawl-demo" / "alerts.yaml")).rules
    assert rule.query.parameters() == QUERY.parameters()

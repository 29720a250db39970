"""The health states in each language, for the dashboard and for alerts."""

from bloomcrawl.monitor.health.survey import WORST_FIRST
from bloomcrawl.reasons import Language

STATE_NAMES: dict[Language, dict[str, str]] = {
    "en": {state: state for state in WORST_FIRST},
    "zh": {
        "broken": "解析失效",
        "down": "无法访问",
        "blocked": "被拦截",
        "stalled": "环境故障",
        "partial": "不完整",
        "quiet": "久未更新",
        "paused": "已暂停",
        "healthy": "正常",
    },
}

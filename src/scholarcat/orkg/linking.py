# ruff: noqa: F401
# SCAFFOLD
from scholarcat.orkg.links import MOST_FAILURES_IN_A_ROW, link_by_api, link_by_dump

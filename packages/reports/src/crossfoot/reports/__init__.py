"""A run of any suite, saved and shown: as JSON, text, Markdown, JUnit XML and one HTML page."""

from ._html import page_environment, render_html
from ._run import Against, ArmSetup, EarlierRun, Run, SavedScore, new_run_id, started_at
from ._sentences import counted, describe_model, shortened, verdict_figures, verdict_sentence
from ._storage import (
    PAGE_FILE,
    REPORT_FILE,
    REPORT_FILES,
    read_report,
    report_json,
    save_report,
    summarise_saved,
)
from ._text import render_markdown, render_table, render_terminal
from ._view import CaseView, Report, Table, View, charged_time, share, time_table

__all__ = [
    "PAGE_FILE",
    "REPORT_FILE",
    "REPORT_FILES",
    "Against",
    "ArmSetup",
    "CaseView",
    "EarlierRun",
    "Report",
    "Run",
    "SavedScore",
    "Table",
    "View",
    "charged_time",
    "counted",
    "describe_model",
    "new_run_id",
    "page_environment",
    "read_report",
    "render_html",
    "render_markdown",
    "render_table",
    "render_terminal",
    "report_json",
    "save_report",
    "share",
    "shortened",
    "started_at",
    "summarise_saved",
    "time_table",
    "verdict_figures",
    "verdict_sentence",
]

"""Versioned evaluation reports as JSON, text, Markdown and HTML."""

from ._html import render_html
from ._offers import (
    OFFERS_ARMS,
    OffersAttempt,
    OffersCase,
    OffersDataset,
    OffersReport,
    OffersStatus,
    render_metrics,
    summarise_offers,
)
from ._storage import (
    EarlierRun,
    load_earlier,
    new_run_folder,
    new_run_id,
    report_json,
    save_report,
    show_report,
)
from ._summary import Against, CaseSummary, Summary, Table
from ._text import render_markdown, render_terminal

__all__ = [
    "OFFERS_ARMS",
    "Against",
    "CaseSummary",
    "EarlierRun",
    "OffersAttempt",
    "OffersCase",
    "OffersDataset",
    "OffersReport",
    "OffersStatus",
    "Summary",
    "Table",
    "load_earlier",
    "new_run_folder",
    "new_run_id",
    "render_html",
    "render_markdown",
    "render_metrics",
    "render_terminal",
    "report_json",
    "save_report",
    "show_report",
    "summarise_offers",
]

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
from ._receipts import ArmResult, CaseInput, CaseResult, ModelRun, ReceiptsReport, StoredImage
from ._receipts_summary import render_receipts_html, summarise_receipts
from ._storage import (
    EarlierRun,
    load_earlier,
    new_run_folder,
    new_run_id,
    report_json,
    save_report,
    show_report,
)
from ._summary import Against, CaseSummary, Summary, Table, describe_model
from ._text import render_markdown, render_terminal

__all__ = [
    "OFFERS_ARMS",
    "Against",
    "ArmResult",
    "CaseInput",
    "CaseResult",
    "CaseSummary",
    "EarlierRun",
    "ModelRun",
    "OffersAttempt",
    "OffersCase",
    "OffersDataset",
    "OffersReport",
    "OffersStatus",
    "ReceiptsReport",
    "StoredImage",
    "Summary",
    "Table",
    "describe_model",
    "load_earlier",
    "new_run_folder",
    "new_run_id",
    "render_html",
    "render_markdown",
    "render_metrics",
    "render_receipts_html",
    "render_terminal",
    "report_json",
    "save_report",
    "show_report",
    "summarise_offers",
    "summarise_receipts",
]

"""Versioned evaluation reports as JSON, text, Markdown and HTML."""

from ._html import render_html
from ._invoices import (
    BrokenFixture,
    InvoiceReport,
    InvoiceRow,
    InvoiceRows,
    changed_decisions,
    invoice_lines,
    invoice_report,
    invoice_summary,
    load_invoice_rows,
    score_invoice_field,
)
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
    "BrokenFixture",
    "CaseInput",
    "CaseResult",
    "CaseSummary",
    "EarlierRun",
    "InvoiceReport",
    "InvoiceRow",
    "InvoiceRows",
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
    "changed_decisions",
    "describe_model",
    "invoice_lines",
    "invoice_report",
    "invoice_summary",
    "load_earlier",
    "load_invoice_rows",
    "new_run_folder",
    "new_run_id",
    "render_html",
    "render_markdown",
    "render_metrics",
    "render_receipts_html",
    "render_terminal",
    "report_json",
    "save_report",
    "score_invoice_field",
    "show_report",
    "summarise_offers",
    "summarise_receipts",
]

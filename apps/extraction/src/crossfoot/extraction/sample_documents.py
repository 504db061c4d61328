"""Synthetic documents to try the reader on. They are the same on every run."""

import json
from html import escape

from attrs import frozen

from crossfoot.documents import MAX_PAGES, text_pdf, text_png

_WIDTH = 44


@frozen(kw_only=True)
class _Sample:
    vendor: str
    address: str
    number: str
    issued: str
    currency: str
    vat_percent: int
    items: tuple[tuple[str, int], ...]

    @property
    def net(self) -> int:
        return sum(minor for _, minor in self.items)

    @property
    def vat(self) -> int:
        return (self.net * self.vat_percent + 50) // 100

    @property
    def total(self) -> int:
        return self.net + self.vat

    def head(self) -> list[str]:
        return [self.vendor, self.address, f"Invoice number: {self.number}", f"Date: {self.issued}"]

    def table(self) -> list[tuple[str, str]]:
        sums = (("Subtotal", self.net), (f"VAT {self.vat_percent}%", self.vat))
        rows = [(label, _major(minor)) for label, minor in (*self.items, *sums)]
        return [
            ("Description", "Amount"),
            *rows,
            ("Total", f"{self.currency} {_major(self.total)}"),
        ]

    def lines(self) -> list[str]:
        rows = (label + amount.rjust(_WIDTH - len(label)) for label, amount in self.table())
        return [*self.head(), "", *rows]

    def html(self) -> str:
        head = (f"<p>{escape(line)}</p>" for line in self.head())
        rows = (
            f"<tr><td>{escape(label)}</td><td>{amount}</td></tr>" for label, amount in self.table()
        )
        start = '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>Invoice</title>'
        return "\n".join([start, *head, "<table>", *rows, "</table>", "</html>", ""])

    def truth(self) -> dict[str, str | int]:
        return {
            "vendor": self.vendor,
            "invoice_number": self.number,
            "issue_date": self.issued,
            "currency": self.currency,
            "total_minor": self.total,
            "net_minor": self.net,
            "vat_minor": self.vat,
            "vat_rate_bps": self.vat_percent * 100,
        }


_PDF = _Sample(
    vendor="Example Paper Mill Ltd",
    address="14 Sample Street, Leeds, United Kingdom",
    number="EPM-2041",
    issued="2026-03-17",
    currency="GBP",
    vat_percent=20,
    items=(("Copier paper, ten reams", 4750), ("Window envelopes", 1825)),
)
_PNG = _Sample(
    vendor="Specimen Cycles Ltd",
    address="3 Example Road, Cork, Ireland",
    number="SC-7315",
    issued="2026-04-21",
    currency="EUR",
    vat_percent=23,
    items=(("Brake pads", 2400), ("Inner tube", 800)),
)
_HTML = _Sample(
    vendor="Placeholder Hosting B.V.",
    address="Voorbeeldstraat 8, Utrecht, Netherlands",
    number="PH-58213",
    issued="2026-05-19",
    currency="EUR",
    vat_percent=21,
    items=(("Virtual server", 1900), ("Backups", 500)),
)


def sample_files() -> dict[str, bytes | str]:
    samples = {"sample.pdf": _PDF, "sample.png": _PNG, "sample.html": _HTML}
    paid = f"2026-03-24,{_PDF.vendor},{_PDF.number},-{_major(_PDF.total)},{_PDF.currency}"
    payments = {
        paid: "sample.pdf",
        "2026-03-27,Unrelated Catering Ltd,UC-118,-42.10,GBP": None,
    }
    truth = {
        "documents": {name: sample.truth() for name, sample in samples.items()},
        "payments": [
            {"line": line, "matches": name} for line, name in enumerate(payments.values(), 2)
        ],
    }
    return {
        "sample.pdf": text_pdf(_PDF.lines()),
        "sample.png": text_png(_PNG.lines()),
        "sample.html": _HTML.html(),
        "bank.csv": "\n".join(["date,payee,reference,amount,currency", *payments, ""]),
        "ground-truth.json": json.dumps(truth, indent=2) + "\n",
        "blank.pdf": text_pdf([]),
        "too-many-pages.pdf": text_pdf(*([f"Page {n + 1}"] for n in range(MAX_PAGES + 1))),
    }


def _major(minor: int) -> str:
    return f"{minor // 100}.{minor % 100:02}"

"""A small shop's receipt, evidence, catalogue and cases, for running `eval` against a fake."""

import hashlib
import json
from pathlib import Path

from crossfoot.documents import text_pdf
from support.cli import run_cli
from support.receipts import fake_receipt, store

PRODUCTS = {
    "HRBR SMKD TROUT": "Harbour Smoked Trout 150 g",
    "MDW GOAT YGRT": "Meadow Goat Yogurt 500 g",
    "ORCHRD PLUM JAM": "Orchard Plum Jam 250 mL",
}
IDEAS = {"fake:1b": "apricot", "fake:2b": "walnut"}


def url_of(title):
    return f"https://www.sobeys.com/products/{hashlib.sha256(title.encode()).hexdigest()[:8]}"


def question(body):
    """The message that holds the line, after any worked examples and before any retry."""
    return [message for message in body["messages"] if '"task"' in message["content"]][-1]


def fake_answer(body, *, abstain=False):
    """Choose the candidate that starts like the line, or suggest the model's own idea."""
    properties = body["format"]["properties"]
    if "queries" in properties:
        return json.dumps({"queries": [IDEAS[body["model"].removesuffix(":local")]]})
    facts = json.loads(question(body)["content"])
    source, reading = next(iter(facts["sources"].items()))
    initial = reading.removeprefix("OCR reading: ")[0]
    title = next((title for title in facts["candidates"] if title[0] == initial), None)
    return json.dumps({"title": None if abstain else title, "sources": [source]})


class Shop:
    """Writes its files into the current folder."""

    def __init__(self, fake_ollama, products=PRODUCTS, copies=1, **receipt_changes):
        self.ollama = fake_ollama
        fake_ollama.answer = fake_answer
        Path("in box").mkdir()
        self.cases, receipts = [], []
        for copy in range(copies):
            name = f"{copy}.pdf"
            pdf = text_pdf([f"Sobeys {copy}", *(f"{line}  2.00" for line in products)])
            Path("in box", name).write_bytes(pdf)
            source = {"source_reference": name, "source_sha256": hashlib.sha256(pdf).hexdigest()}
            prices = dict.fromkeys(products, "2.00")
            receipts.append(fake_receipt(prices, filename=name, **source | receipt_changes))
            self.cases += [
                {
                    "id": f"{copy}-{number}",
                    "merchant": "Sobeys",
                    "receipt_filename": name,
                    "receipt_item": line,
                    "expected_product_url": url_of(title),
                }
                for number, (line, title) in enumerate(products.items())
            ]
        self.database_url = store(Path("evidence.sqlite").absolute(), *receipts)
        rows = (
            f'"{title.replace(chr(34), chr(34) * 2)}",{url_of(title)}'
            for title in products.values()
        )
        Path("catalog.csv").write_text("\n".join(["title,url", *rows]))
        self.save_cases()

    def save_cases(self):
        Path("cases.json").write_text(json.dumps({"cases": self.cases}))

    def run(self, *arguments, command="eval", **environment):
        settings = {
            "BASELINE": "fake:1b",
            "CANDIDATE": "fake:2b",
            "OLLAMA_HOST": self.ollama.host,
            "DATABASE_URL": self.database_url,
            "RECEIPT_ROOT": "in box",
        }
        files = "--cases", "cases.json", "--catalog", "catalog.csv"
        return run_cli("receipts", command, *files, *arguments, **settings | environment)

    def report(self, *arguments, **environment):
        result = self.run("--json", *arguments, **environment)
        assert result.status == 0, result.stderr
        return result.json


def grades(report, arm):
    return [case[arm]["graded"]["grade"] for case in report["cases"]]


def causes(report, arm):
    return {failure["cause"] for case in report["cases"] for failure in case[arm]["failures"]}

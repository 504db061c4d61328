"""Every weight that the reader consults decides something in a bundled fixture."""

from crossfoot.invoices import Clue, read_invoice
from support.cli import ROOT

FIXTURES = sorted((ROOT / "fixtures/invoices").glob("*.txt"))


def outcome(text):
    invoice = read_invoice(text)
    return invoice.values(), invoice.reasons


def test_each_weight_changes_some_fixture_when_it_is_zero(monkeypatch):
    consulted, silenced = set(), set()

    def weight(clue):
        name, value = clue
        if value:  # One of 0 only explains.
            consulted.add(name)
        return 0 if name in silenced else value

    monkeypatch.setattr(Clue, "weight", property(weight))
    readings = []
    for path in FIXTURES:
        consulted.clear()
        text = path.read_text()
        readings.append((text, outcome(text), set(consulted)))
    idle = []
    for name in sorted(set().union(*(names for *_, names in readings))):
        silenced.add(name)
        if all(outcome(text) == was for text, was, names in readings if name in names):
            idle.append(name)
        silenced.clear()

    assert idle == []

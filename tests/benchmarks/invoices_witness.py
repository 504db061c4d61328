"""What a model adds as a second witness, on the shortest documents that rules send to review."""

import argparse
import os
import time
from pathlib import Path

from crossfoot.commandline.models import open_server
from crossfoot.core import ChatReply, Journal, digest, load_profile, structure, unstructure
from crossfoot.documents import read_document
from crossfoot.extraction.invoicing.fixtures import load_fixtures
from crossfoot.invoices import chat_request, parse_reply, read_invoice
from crossfoot.runner import load_settings
from crossfoot.scoring import score_invoice_field


def in_review(folders):
    fixtures = [fixture for folder in folders for fixture in load_fixtures(folder)[0]]
    texts = [(fixture, read_document(fixture.document).text) for fixture in fixtures]
    doubted = [(fixture, text) for fixture, text in texts if read_invoice(text).review]
    return sorted(doubted, key=lambda pair: len(pair[1].text))


def wrong_fields(fixture, invoice):
    values = invoice.values()
    return [
        n for n, want in fixture.expected.items() if not score_invoice_field(n, values[n], want).ok
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--model", required=True, help="a name, or a .toml profile")
    parser.add_argument("--replies", type=Path, required=True, help="kept, so none is asked twice")
    parser.add_argument("--most", type=int, default=60)
    parser.add_argument("--seconds", type=float, default=3600, help="then ask no more")
    arguments = parser.parse_args()
    profile, replies = load_profile(arguments.model), Journal(arguments.replies)
    doubted = in_review(arguments.folders)
    deadline = time.monotonic() + arguments.seconds
    answered = []
    with open_server(load_settings(os.environ), backend=None, timeout=600) as server:
        for fixture, text in doubted:
            key = digest([profile.settings(), text.text])
            if len(answered) == arguments.most:
                break
            if replies.get(key) is None and time.monotonic() < deadline:
                reply = server.open(profile).chat(chat_request(text.text, profile.prompt))
                replies.put(key, unstructure(reply))
            if kept := replies.get(key):
                answered.append((fixture, text, structure(kept, ChatReply, "A kept reply")))
    seconds = sum(reply.usage.seconds for *_, reply in answered)
    print(f"{len(answered)} of {len(doubted)} documents in review, {seconds:.0f} s of model time")
    fields = sum(len(fixture.expected) for fixture, *_ in answered)
    for title in ("rules alone", arguments.model):
        read = [
            (
                fixture,
                read_invoice(text, answer=parse_reply(reply) if title == arguments.model else None),
            )
            for fixture, text, reply in answered
        ]
        right = fields - sum(len(wrong_fields(*pair)) for pair in read)
        approved = [
            wrong_fields(fixture, invoice) for fixture, invoice in read if not invoice.review
        ]
        print(
            f"{title}: {right}/{fields} fields right, {len(approved)} approved, wrong in {approved}"
        )


if __name__ == "__main__":
    main()

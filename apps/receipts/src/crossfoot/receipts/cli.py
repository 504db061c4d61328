"""The `crossfoot-receipts` command line."""

from crossfoot.commandline import start


def main() -> None:
    start("receipts")

"""The `crossfoot-extraction` command line."""

from crossfoot.commandline import start


def main() -> None:
    start("extraction")

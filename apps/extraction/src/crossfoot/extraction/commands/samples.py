"""Placeholder."""


def command() -> None:
    raise NotImplementedError

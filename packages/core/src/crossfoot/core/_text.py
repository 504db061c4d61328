"""Users' text, made safe to show."""


def printable(text: str) -> str:
    """One line that cannot move a terminal's cursor, ring it, or reverse what follows."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)

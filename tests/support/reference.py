"""The command reference, made from the commands themselves. Run it to rewrite the page."""

from pathlib import Path

from typer.main import get_command

from crossfoot.commandline.program import build

PAGE = Path(__file__).parents[2] / "docs" / "reference.md"
MARKER = "<!-- `just reference` writes everything below this line. -->\n"


def current_page():
    lines = []
    for app in ("receipts", "extraction"):
        for name, command in get_command(build(app)).commands.items():
            lines += ["", f"## crossfoot-{app} {name}", "", " ".join(command.help.split()), ""]
            lines += ["| Argument | Meaning | Default |", "|---|---|---|"]
            lines += map(_row, command.params)
    return PAGE.read_text().partition(MARKER)[0] + MARKER + "\n".join(lines) + "\n"


def _row(parameter):
    name = parameter.opts[0]
    if not name.startswith("-"):
        name = parameter.metavar or name.upper()
    unset = parameter.default is None or parameter.default is False
    default = "" if unset else f"`{parameter.default}`"
    meaning = (parameter.help or "").replace("|", "\\|")
    return f"| `{name}` | {meaning} | {default} |"


if __name__ == "__main__":
    PAGE.write_text(current_page())

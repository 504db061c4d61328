"""One module for each command. Each imports its work only when it runs, so help is quick."""

HELP = "Identify the products on receipts, and compare models at doing so."
MODULES = {
    "purchases": ".purchases",
    "eval": ".evaluate",
    "review": ".review",
    "ingest": ".ingest",
    "cases": ".cases",
    "identify": ".identify",
    "doctor": ".doctor",
    "runs": "crossfoot.commandline.runs",
}

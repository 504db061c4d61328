"""One module for each command. Each imports its work only when it runs, so help is quick."""

HELP = "Read suppliers' offers and invoices, and compare models at doing so."
MODULES = {
    "extract": ".extract",
    "offers": ".offers",
    "score": ".score",
    "invoices": ".invoices",
    "read": ".read",
    "review": ".review",
    "record": ".record",
    "samples": ".samples",
    "doctor": ".doctor",
    "runs": "crossfoot.commandline.runs",
}

import os


def fake_read_source(source):
    """Ends its own worker process abruptly on one file, as a crashing decoder would."""
    if source.name == "crash":
        os._exit(1)
    return source.name

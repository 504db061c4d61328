"""A guarded client for private model servers, with record and replay."""

from ._clairic import Clairic
from ._live import LiveModel
from ._probe import probe
from ._recordings import CALLS_FILE, RecordedModel, Recordings
from ._server import ModelServer

__all__ = [
    "CALLS_FILE",
    "Clairic",
    "LiveModel",
    "ModelServer",
    "RecordedModel",
    "Recordings",
    "probe",
]

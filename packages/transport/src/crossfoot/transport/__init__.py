"""A guarded client for private model servers, with record and replay."""

from ._clairic import Clairic
from ._live import LiveModel
from ._recordings import RecordedModel, Recordings
from ._server import ModelServer

__all__ = [
    "Clairic",
    "LiveModel",
    "ModelServer",
    "RecordedModel",
    "Recordings",
]

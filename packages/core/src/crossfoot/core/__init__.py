"""Records, protocols and strict parsing that the Crossfoot packages share."""
# ruff: noqa: F403

from ._convert import *
from ._documents import *
from ._encodings import *
from ._errors import *
from ._evidence import *
from ._excerpts import *
from ._files import *
from ._http import *
from ._identification import *
from ._journal import *
from ._models import *
from ._numerals import *
from ._profile import *  # type: ignore[no-redef]
from ._search import *
from ._tables import *
from ._text import *
from ._workbooks import *

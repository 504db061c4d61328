"""Clairic on Cloudflare Workers AI: the one model client that leaves the private network."""

import re
from collections.abc import Mapping
from contextlib import closing
from datetime import date
from typing import TYPE_CHECKING, Any

from attrs import field, frozen

from crossfoot.core import Cause, HttpClient, HttpReply, InputError, ServiceError

if TYPE_CHECKING:
    import httpx

_URL = "https://api.cloudflare.com/client/v4/accounts/{}/ai/run/@cf/cloudflare/clairic"


@frozen(kw_only=True)
class Clairic:
    account_id: str = field(repr=False)
    token: str = field(repr=False)
    timeout: float = 60.0
    transport: "httpx.BaseTransport | None" = None

    def __attrs_post_init__(self) -> None:
        if not re.fullmatch(r"[\w-]+", self.account_id, re.ASCII):
            raise InputError("Clairic needs CLOUDFLARE_ACCOUNT_ID, in letters and digits.")
        if not re.fullmatch(r"[!-~]+", self.token):
            raise InputError("Clairic needs CLOUDFLARE_API_TOKEN, without spaces.")

    def fill(self, request: Mapping[str, Any], today: date) -> dict[str, Any]:
        """Send a document's text to Cloudflare, once, and return the reply's `result`."""
        reply = self._post({**request, "reference_date": today.isoformat()})
        if reply.status in (401, 403):
            raise InputError("Cloudflare refused CLOUDFLARE_API_TOKEN for this account.")
        if reply.status != 200:
            raise ServiceError(f"Clairic answered {reply.status}.", Cause.SERVER_ERROR)
        try:
            data = reply.json(self.token)
        except InputError:
            raise ServiceError("Clairic's reply is not JSON.", Cause.INVALID_OUTPUT) from None
        match data:
            case {"success": True, "result": dict(result)}:
                return result
        raise ServiceError("Clairic's reply holds no result.", Cause.SERVER_ERROR)

    def _post(self, body: object) -> HttpReply:
        import httpx

        request = httpx.Request(
            "POST",
            _URL.format(self.account_id),
            headers={"Authorization": f"Bearer {self.token}", "User-Agent": "crossfoot"},
            json=body,
        )
        client = HttpClient("Clairic", Cause.SERVER_UNREACHABLE, tls=True, transport=self.transport)
        with closing(client):
            return client.send(request, self.timeout)

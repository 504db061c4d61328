import re
import signal
import subprocess
import sys
from html import unescape

import httpx


class RunningReview:
    """The real command in its own process, and a client that sends plain forms."""

    def __init__(self, app, arguments):
        main = f"from crossfoot.{app}.cli import main; main()"
        self.process = subprocess.Popen(
            [sys.executable, "-c", main, "review", *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )
        self.printed = ""
        while not (found := re.search(r"(http://127.0.0.1:\d+)/\?token=(\S+)", self.printed)):
            line = self.process.stdout.readline()
            assert line, self.printed
            self.printed += line
        self.address, self.origin, self.token = found[0], found[1], found[2]
        self.client = httpx.Client(
            base_url=self.origin, follow_redirects=True, trust_env=False, timeout=60
        )

    def get(self, path="/"):
        return self.client.get(path, params={"token": self.token})

    def case(self, name):
        return self.client.get(re.search(f'href="([^"]+)">{name}<', self.get("/overview").text)[1])

    def answer(self, page, typed=None, **more):
        action = re.search('id="answer" method="post" action="([^"]+)"', page.text)[1]
        revision = re.search('type="hidden" name="revision" value="([^"]+)"', page.text)[1]
        return self.client.post(action, data={"revision": revision, **(typed or {}), **more})

    def undo(self, page):
        form = re.search(r'action="([^"]+/undo[^"]+)">\s*<button [^>]*value="([^"]+)"', page.text)
        return self.client.post(form[1], data={"revision": form[2]})

    @staticmethod
    def heading(page):
        return unescape(re.search("<h1>(.*?)</h1>", page.text)[1])

    def stop(self, how=signal.SIGINT):
        """End it, and give all that it printed."""
        if self.process.returncode is None:
            self.client.close()
            self.process.send_signal(how)
            with self.process.stdout:
                self.printed += self.process.stdout.read()
            self.process.wait()
        return self.printed

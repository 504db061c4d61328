from crossfoot.core import ChatReply, ModelLimits


class FakeModel:
    """Answers from a script: a function of the request, or one answer for each call.

    An answer is text, a `ChatReply`, or an exception to raise.
    """

    def __init__(self, *script, name="fake:1b", limits=None):
        self.name = name
        self.limits = limits or ModelLimits()
        self.requests = []
        self._script = list(script)

    def chat(self, request):
        self.requests.append(request)
        assert self._script, "the fake model was called more often than its script allows"
        answer = self._script[0](request) if callable(self._script[0]) else self._script.pop(0)
        if isinstance(answer, Exception):
            raise answer
        return answer if isinstance(answer, ChatReply) else ChatReply(text=answer)

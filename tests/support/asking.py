import pytest

from crossfoot.core import ChatRequest, CrossfootError, Message


def ask(text="Hello", **changes):
    message = Message(role="user", content=text, images=changes.pop("images", ()))
    return ChatRequest(messages=(message,), **{"schema": {"type": "object"}} | changes)


def cause_of(action):
    with pytest.raises(CrossfootError) as raised:
        action()
    return raised.value.cause

import pytest

from crossfoot.transport import ModelServer


@pytest.fixture
def server(fake_ollama):
    with ModelServer(fake_ollama.host) as opened:
        yield opened

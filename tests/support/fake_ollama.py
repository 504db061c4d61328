import hashlib
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class FakeOllama:
    """A loopback server that speaks Ollama's API. `just test-live` holds it to the real one.

    `answer(body)` gives the text of a chat reply, a dictionary of keys to change in the reply, or
    a (status, body) pair. `routes[path](handler)` takes over a path altogether.
    """

    def __init__(self, models=("fake:1b", "fake:2b")):
        self.models = {}
        for name in models:
            self.install(name)
        self.version = "0.24.0"
        self.answer = lambda body: "{}"
        self.routes = {}
        self.requests = []
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.host = f"127.0.0.1:{self._server.server_port}"

    def install(self, name, *, vision=True, thinking=False, parser="", **listing):
        digest = hashlib.sha256(name.encode()).hexdigest()
        self.models[name] = {"name": name, "model": name, "digest": digest, "vision": vision}
        self.models[name] |= {"thinking": thinking, "parser": parser} | listing

    @property
    def chats(self):
        return [body for path, body in self.requests if path == "/api/chat"]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def respond(self, path, body):
        if path == "/api/version":
            return 200, {"version": self.version}
        if path in ("/api/tags", "/api/ps"):
            sizes = {"size": 100, "size_vram": 75}
            return 200, {"models": [model | sizes for model in self.models.values()]}
        if path not in ("/api/show", "/api/chat"):
            return 404, {"error": "page not found"}
        model = self.models.get(body["model"].removesuffix(":local"))
        if model is None:
            return 404, {"error": f"model '{body['model']}' not found"}
        if path == "/api/show":
            return 200, {
                "capabilities": ["completion", *(c for c in ("vision", "thinking") if model[c])],
                "modelfile": f"FROM weights\nPARSER {model['parser']}" if model["parser"] else "",
                "model_info": {"general.architecture": "llama", "llama.context_length": 8192},
            }
        return self._chat(model, body)

    def _chat(self, model, body):
        if body.get("think") and not model["thinking"]:
            return 400, {"error": f'"{body["model"]}" does not support thinking'}
        prompt_tokens = sum(len(message["content"]) for message in body["messages"]) // 4 + 1
        if prompt_tokens > body["options"]["num_ctx"]:
            return 400, {"error": "the input length exceeds the context length"}
        answer = self.answer(body)
        if isinstance(answer, tuple):
            return answer
        reply = {
            "model": body["model"],
            "message": self._message(model, body, answer if isinstance(answer, str) else ""),
            "done": True,
            "done_reason": "length" if body["options"]["num_predict"] < 3 else "stop",
            "load_duration": 1000,
            "prompt_eval_count": prompt_tokens,
            "prompt_eval_duration": 2000,
            "eval_count": 5,
            "eval_duration": 3000,
        }
        return 200, reply | (answer if isinstance(answer, dict) else {})

    def _message(self, model, body, text):
        if model["parser"] and not body.get("think"):
            if tuple(map(int, self.version.split("."))) < (0, 31, 2):
                text = "Prose, since the schema was dropped."
            if model["parser"] == "qwen3-vl-thinking":
                return {"role": "assistant", "content": "", "thinking": text}
        return {"role": "assistant", "content": text}


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        fake = self.server.fake
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        fake.requests.append((self.path, body))
        if self.path in fake.routes:
            fake.routes[self.path](self)
        else:
            self.send_json(*fake.respond(self.path, body))

    do_POST = do_GET

    def send_json(self, status, body, **headers):
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass

import http.server
import os
import threading

import pytest


class Server(http.server.ThreadingHTTPServer):
    """A debuginfod server on the loopback interface."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server = self.server
            server.requests.append(self.path)
            body = server.files.get(self.path)
            if body is None:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body[:100])
            server.started.set()
            server.go_on.wait()
            try:
                self.wfile.write(body[100:])
            except ConnectionError:
                pass

        def log_message(self, *args):
            pass

    def __init__(self, cache):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.files, self.requests = {}, []
        self.started, self.go_on = threading.Event(), threading.Event()
        self.go_on.set()
        self.env = os.environ | {"DEBUGINFOD_URLS": f"http://127.0.0.1:{self.server_port}",
                                 "DEBUGINFOD_CACHE_PATH": str(cache), "no_proxy": "127.0.0.1"}

    def offer(self, build_id, kind, path):
        self.files[f"/buildid/{build_id}/{kind}"] = path.read_bytes()


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "cache") as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.go_on.set()
        server.shutdown()

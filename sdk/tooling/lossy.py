"""A proxy on loopback that loses replies, as a bad network does."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx2

CAPTURES = ("/api/thoughts", "/api/thoughts/batch")


@contextmanager
def losing_replies(url: str, lost: set[bytes]) -> Iterator[str]:
    """Pass every request on to `url`, but hang up on the first try of each capture, which `lost` collects."""

    class Handler(BaseHTTPRequestHandler):
        def relay(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = upstream.request(self.command, self.path, content=body, headers=dict(self.headers))
            if self.command == "POST" and self.path in CAPTURES and body not in lost:
                lost.add(body)
                return
            self.send_response_only(reply.status_code)
            self.send_header("Content-Type", reply.headers.get("Content-Type", ""))
            self.end_headers()
            self.wfile.write(reply.content)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay

    with (
        httpx2.Client(base_url=url, timeout=120, trust_env=False) as upstream,
        HTTPServer(("127.0.0.1", 0), Handler) as proxy,
    ):
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_port}"
        proxy.shutdown()

"""A Hugging Face Hub on loopback, with one repository."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

REPOSITORY_ID = "owner/model"
GATED_EXPLANATION = "Access to this model is restricted. Accept its terms first."


class MockHub(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), RequestHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repository_id = REPOSITORY_ID
        self.commits = {}  # maps a commit hash or a branch to (commit hash, contents by filename)
        self.requested_paths = []
        self.status = "available"  # or "gated", "unavailable" or "stalled"
        self.is_stopping = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception_info):
        self.is_stopping.set()
        self.shutdown()
        self.server_close()

    def push_directory(self, directory, branch="main"):
        """Commit the files in `directory`, and return the commit hash."""
        files = {path.name: path.read_bytes() for path in directory.iterdir()}
        commit = hashlib.sha1(str(len(self.commits)).encode()).hexdigest()
        self.commits[commit] = self.commits[branch] = commit, files
        return commit


class RequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, urlsplit(self.path).path
        hub.requested_paths.append(path)
        if hub.status == "unavailable":
            return self.send_content(503)
        if f"/{hub.repository_id}/" not in path:
            return self.send_content(404, {"X-Error-Code": "RepoNotFound"})
        is_listing = path.startswith("/api/")
        revision = path.split("/")[-1 if is_listing else -2]
        if revision not in hub.commits:
            return self.send_content(404, {"X-Error-Code": "RevisionNotFound"})
        commit, files = hub.commits[revision]
        if is_listing:
            siblings = [{"rfilename": name, "size": len(content)} for name, content in files.items()]
            listing = {"id": hub.repository_id, "sha": commit, "siblings": siblings}
            return self.send_content(200, {}, json.dumps(listing).encode())
        if hub.status == "gated":
            return self.send_content(401, {"X-Error-Code": "GatedRepo", "X-Error-Message": GATED_EXPLANATION})
        content = files[path.split("/")[-1]]
        headers = {"X-Repo-Commit": commit, "ETag": hashlib.sha1(content).hexdigest()}
        return self.send_content(200, headers, content)

    do_HEAD = do_GET

    def send_content(self, status, headers=None, content=b""):
        self.send_response(status)
        for name, value in {**(headers or {}), "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "HEAD":
            return
        if self.server.status == "stalled" and self.path.endswith(".safetensors"):
            self.server.is_stopping.wait()
        else:
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass

"""Steady requests in the background, to show that something fails none of them."""

import threading
from http.client import HTTPConnection

from harness.client import LOOPBACK
from support.host import PATIENCE


class Load:
    """A context manager. Afterwards `failures` lists each reply that was no 200, and each error."""

    def __init__(self, port, path, clients=4, pause=0.001):
        self.failures = []
        self.count = 0
        self._done = threading.Event()
        self._threads = [
            threading.Thread(target=self._ask, args=(port, path, pause)) for _ in range(clients)
        ]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        for thread in self._threads:
            thread.join()

    def _ask(self, port, path, pause):
        connection = HTTPConnection(LOOPBACK, port, timeout=PATIENCE)
        while not self._done.wait(pause):
            try:
                connection.request("GET", path)
                response = connection.getresponse()
                body = response.read()
                if response.status != 200:
                    self.failures.append(f"[{response.status}] {body[:200]}")
            except Exception as error:
                self.failures.append(repr(error))
                connection.close()
            self.count += 1
        connection.close()

"""A client of the YAML language server, with the stores of schemas turned off so that it contacts nothing."""

import json
from itertools import count
from pathlib import Path


class LanguageServer:
    def __init__(self, process, schemas):
        self._process, self._ids = process, count()
        self._settings = {"schemas": schemas, "schemaStore": {"enable": False}, "kubernetesCRDStore": {"enable": False}}
        root = Path.cwd().as_uri()
        folders, capabilities = [{"uri": root, "name": "checkout"}], {"workspace": {"configuration": True}}
        self._request("initialize", rootUri=root, workspaceFolders=folders, capabilities=capabilities)
        self._send(method="initialized", params={})
        self._await(lambda message: message.get("method") == "workspace/configuration")

    def complaints(self, folder, text):
        self._uri = Path(folder, f"{next(self._ids)}.yaml").resolve().as_uri()
        document = {"uri": self._uri, "languageId": "yaml", "version": 1, "text": text}
        self._send(method="textDocument/didOpen", params={"textDocument": document})
        published = self._await(lambda message: message.get("params", {}).get("uri") == self._uri)
        return [each["message"] for each in published["params"]["diagnostics"]]

    def ask(self, question, folder, text):
        """The cursor is at the `|` in the text."""
        lines = text.partition("|")[0].split("\n")
        self.complaints(folder, text.replace("|", ""))
        position = {"line": len(lines) - 1, "character": len(lines[-1])}
        return self._request(f"textDocument/{question}", textDocument={"uri": self._uri}, position=position)

    def _request(self, method, **params):
        id = next(self._ids)
        self._send(id=id, method=method, params=params)
        return self._await(lambda message: message.get("id") == id and "method" not in message)["result"]

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()

    def _await(self, is_wanted):
        while True:
            length = int(self._process.stdout.readline().partition(b":")[2])
            message = json.loads(self._process.stdout.read(length + len(b"\r\n")))
            if "method" in message and "id" in message:
                items = message.get("params", {}).get("items", [])
                self._send(id=message["id"], result=[self._settings if x["section"] == "yaml" else {} for x in items])
            if is_wanted(message):
                return message

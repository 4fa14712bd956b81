"""An MCP program with the faults and habits of real ones, written without the SDK."""

import json
import os
import sys
import threading

IS_NEW = "--only-the-newest-protocol" in sys.argv
ENVELOPE = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"} if IS_NEW else {}
PICTURE = {"type": "image", "data": "eHh4", "mimeType": "image/png"}
RESULTS = {
    "pid": {"content": [{"type": "text", "text": str(os.getpid())}]},
    "picture": {"content": [PICTURE], "structuredContent": {"content": [PICTURE]}},
    "rows": {"content": [], "structuredContent": {"rows": [1]}},
}
TOOLS = [
    *({"name": name, "inputSchema": {"type": "object"}} for name in (*RESULTS, "die", "hang")),
    {"name": "research", "inputSchema": {"type": "object"}, "execution": {"taskSupport": "required"}},
    {"name": "bare"},
    {"name": "listy", "inputSchema": {"type": "array"}},
    {"name": 7, "inputSchema": {"type": "object"}},
    None,
]


def answer(method, params):
    match method, params.get("name"):
        case "initialize", _ if IS_NEW:
            return None
        case "server/discover", _ if IS_NEW:
            return {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}
        case "initialize", _:
            info = {"name": "quirks", "version": "1"}
            return {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": info}
        case "tools/list", _:
            return {"tools": TOOLS}
        case "tools/call", "hang":
            threading.Event().wait()
        case "tools/call", name if name in RESULTS:
            return RESULTS[name]
        case "ping", _:
            return None  # It does not know the method, which shows that it lives.
    sys.exit(1)  # As early versions of the Python SDK do, on a method that they do not know.


if __name__ == "__main__":
    for line in sys.stdin:
        if "id" in (message := json.loads(line)):
            result = answer(message["method"], message.get("params", {}))
            reply = {"result": result | ENVELOPE} if result else {"error": {"code": -32601, "message": "No."}}
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"]} | reply), flush=True)

"""A model for `chat.py`. Its replies have so many tokens, as far apart as the prompt's last word says.

python chat_model.py TOKENS PORT
"""

import asyncio
import contextlib
import json
import re
import sys


def chunk(data: str) -> bytes:
    event = f"data: {data}\n\n".encode()
    return f"{len(event):x}\r\n".encode() + event + b"\r\n"


def completion(*choices: object, **more: object) -> bytes:
    head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 0, "model": "m"}
    return chunk(json.dumps(head | {"choices": choices} | more))


async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    count = int(sys.argv[1])
    usage = {"prompt_tokens": 10, "completion_tokens": count, "total_tokens": 10 + count}
    with contextlib.closing(writer), contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
        while length := re.search(rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n")):
            request = json.loads(await reader.readexactly(int(length[1])))
            pause = float(request["messages"][-1]["content"].split()[-1])
            writer.write(
                b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
            )
            for number in range(1, count + 1):
                writer.write(completion({"index": 0, "delta": {"content": f" t{number}."}}))
                if pause:
                    await asyncio.sleep(pause)
            writer.write(completion({"index": 0, "delta": {}, "finish_reason": "stop"}))
            writer.write(completion(usage=usage) + chunk("[DONE]") + b"0\r\n\r\n")


async def serve() -> None:
    server = await asyncio.start_server(answer, "127.0.0.1", int(sys.argv[2]), backlog=1024)
    await server.serve_forever()


asyncio.run(serve())

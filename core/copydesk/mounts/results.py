"""A tool's result as the text that a model is given."""

import json
from typing import assert_never

import mcp_types as types

from copydesk.errors import CopydeskError
from copydesk.values import storable

MAX_CHARACTERS = 200_000


def result_text(result: types.CallToolResult) -> str:
    """Raises the result if it is an error."""
    parts = list(map(_described, result.content))
    # Otherwise it repeats the content, the data of a picture included.
    if result.structured_content is not None and not any(parts):
        parts = [json.dumps(result.structured_content, ensure_ascii=False)]
    text = storable("\n".join(parts))
    if result.is_error:
        raise CopydeskError(
            text[:MAX_CHARACTERS] or "The tool failed, and gave no reason.", code="tool_error"
        )
    if len(text) > MAX_CHARACTERS:
        raise CopydeskError(
            f"The tool ran, but its result has {len(text):,} characters, and {MAX_CHARACTERS:,} is the most."
            " Ask for less.",
            code="too_large",
        )
    return text or "Done."


def _described(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent():
            return block.text
        case types.ImageContent() | types.AudioContent():
            return f"[Not shown: {block.mime_type}, {_size(block.data)}]"
        case types.ResourceLink():
            return f"[A link to {block.name}: {block.uri}]"
        case types.EmbeddedResource():
            file = block.resource
            if isinstance(file, types.TextResourceContents):
                return f"[{file.uri}]\n{file.text}"
            return f"[Not shown: {file.uri}, {file.mime_type or 'a file'}, {_size(file.blob)}]"
        case _:
            assert_never(block)


def _size(base64: str) -> str:
    return f"{len(base64.rstrip('=')) * 3 // 4:,} bytes"

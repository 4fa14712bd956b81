"""Models that change text by rule, and what must be the same before and after them."""

import codecs
import re
from collections import deque
from html.parser import HTMLParser

from markdown_it import MarkdownIt

from copydesk import estimate_tokens
from copydesk_plugins.rewrite.document import documents_of
from copydesk_plugins.rewrite.fields import Field
from copydesk_plugins.rewrite.replies import read_reply
from copydesk_plugins.rewrite.scripts import joined
from copydesk_plugins.rewrite.sections import Line, take_section

_TEMPLATE_TAG = re.compile(r"\{%.*?%\}|\{\{.*?\}\}", re.DOTALL)
_RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def foreign(text):
    """Every word changes, and some grow, so that lines must be wrapped anew."""
    return re.sub(r"[A-Za-z]{5,}", r"\g<0>en", codecs.encode(text, "rot13"))


def model(change):
    return lambda request: change(request.messages[-1].text)


def rewritten(text, change, syntax="markdown", room=200):
    """The text after `change` has answered each section. A faulty answer raises."""
    (document,) = documents_of([Field("body", text, syntax)])
    waiting, parts = deque(Line(prose, prose.lead, prose.shown) for prose in document.prose), {}
    while waiting:
        section = take_section(waiting, room, estimate_tokens)
        reply = change("\n\n".join(map(str, section)))
        for line, new in zip(section, read_reply(reply, section, (0.3, 3)), strict=True):
            parts.setdefault(line.prose, []).append(new)
    for prose, new in parts.items():
        prose.new = joined(new)
    return document.written()[0]


def structure(text, *, is_markdown=True):
    """The template tags, and the rendered page's tags, attributes, comments and code."""
    found = _TEMPLATE_TAG.findall(text)
    text = re.sub(r'<a id="[^"]*"></a>', "", _TEMPLATE_TAG.sub("TAG", text))

    class Reader(HTMLParser):
        code = 0

        def handle_starttag(self, tag, attributes):
            found.append((tag, [each for each in attributes if each[0] != "alt"]))
            self.code += tag in ("code", "pre", "script", "style")

        def handle_endtag(self, tag):
            found.append(f"/{tag}")
            self.code -= tag in ("code", "pre", "script", "style")

        def handle_data(self, data):
            found.extend([data] if self.code > 0 else re.findall(r"https?://[\w./-]*\w", data))

        def handle_comment(self, data):
            found.append(data)

    Reader().feed(_RENDERER.render(text) if is_markdown else text)
    return found

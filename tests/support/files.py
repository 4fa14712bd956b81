"""Files for the chat API, and a model that transcribes."""

import base64
import io

import PIL.Image
import pypdfium2

from copydesk.providers.profiles import SETTINGS_ID
from copydesk.providers.provider import Provider
from copydesk.testing import ScriptedModel
from plugins.documents.document_files import pdf, pdf_line, saved
from support.embeddings import NoSettings


def send(client, name, data, **options):
    return client.files.create(file=(name, data), **{"purpose": "user_data"} | options)


def file_part(name, data, media_type="application/octet-stream"):
    url = f"data:{media_type};base64,{base64.b64encode(data).decode()}"
    return {"type": "file", "file": {"filename": name, "file_data": url}}


def book(*pages):
    """A PDF. A page is its text, or None for a scan."""
    document = pypdfium2.PdfDocument.new()
    for text in pages:
        picture = io.BytesIO()
        PIL.Image.new("RGB", (60, 80), "grey").save(picture, "PDF")
        source = picture.getvalue() if text is None else pdf(pdf_line(text, 11, 700) if text else "")
        document.import_pages(pypdfium2.PdfDocument(source))
    return saved(document)


def add_ocr(site, text="Closed on Mondays"):
    """Return the model that the site then uses for OCR."""
    eyes = ScriptedModel()
    eyes.respond(lambda request: text)
    site.core.registry.providers["eyes"] = Provider(
        id="eyes", name="Eyes", settings=NoSettings, connect=lambda setup: eyes
    )
    profile = site.define(
        "profile",
        "eyes",
        capability="Chat",
        connectionId=site.define("connection", "eyes", providerId="eyes"),
        model={"providerId": "eyes", "modelId": "eyes"},
    )
    site.change("settings", SETTINGS_ID, ocrProfileId=profile)
    return eyes

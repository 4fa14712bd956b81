"""The text of documents, and folders of them as knowledge for agents."""

import functools

from copydesk import Converter, DocumentPage, SourceType, hookimpl

from .knowledge import KnowledgeFolder, KnowledgeSettings

_SUFFIXES = {
    "text": (".txt", ".text"),
    "markdown": (".md", ".markdown", ".mdx"),
    "html": (".html", ".htm", ".xhtml"),
    "csv": (".csv", ".tsv"),
    "pdf": (".pdf",),
    "docx": (".docx",),
    "pptx": (".pptx",),
    "xlsx": (".xlsx",),
}


@hookimpl
def register_converters() -> list[Converter]:
    return [
        Converter(
            id=kind,
            suffixes=suffixes,
            convert=functools.partial(_convert, kind),
            paginate=None if kind == "text" else functools.partial(_paginate, kind),
        )
        for kind, suffixes in _SUFFIXES.items()
    ]


@hookimpl
def register_sources() -> list[SourceType[KnowledgeSettings]]:
    return [
        SourceType(
            id="knowledge",
            name="Knowledge folder",
            settings=KnowledgeSettings,
            connect=KnowledgeFolder,
            is_knowledge=True,
        )
    ]


def _convert(kind: str, data: bytes) -> str:
    from .reader import READER

    return READER.convert(kind, data)


def _paginate(kind: str, data: bytes, pictures: int) -> list[DocumentPage]:
    from .reader import READER

    return READER.paginate(kind, data, pictures)

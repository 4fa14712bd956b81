"""What a person should know about an import or export that went through."""

from collections.abc import Sequence

from copydesk.wording import count

_MOST_NAMED = 10


def lost_exports(names: Sequence[str]) -> list[str]:
    return _about(
        names,
        "file",
        "went back on the last export, whose edits Copydesk keeps. If that was meant, revert the files and"
        " import with --prefer files",
    )


def unmerged_files(names: Sequence[str]) -> list[str]:
    return _about(names, "file", "may hold an unfinished git merge. If so, finish it and import again")


def pages_from_elsewhere(paths: Sequence[str]) -> list[str]:
    return _about(paths, "page", "came from another folder and stayed, so an export will add to this one")


def spared_pages(paths: Sequence[str]) -> list[str]:
    return _about(paths, "page", "came from another source, and so stayed without a file here")


def _about(names: Sequence[str], noun: str, remark: str) -> list[str]:
    listed = ", ".join(names[:_MOST_NAMED]) + ", …" * (len(names) > _MOST_NAMED)
    return [f"{count(len(names), noun)} ({listed}) {remark}."] if names else []

"""Reading lists that people type, and quoting what was seen."""


def names_in(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def quoted(text: str) -> str:
    return repr(text if len(text) <= 120 else f"{text[:120]}…")

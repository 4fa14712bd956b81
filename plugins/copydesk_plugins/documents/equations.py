"""An equation of Word or PowerPoint on one line."""

from typing import Any

MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_SIGNS = {"den": "/", "sup": "^", "sub": "_", "lim": "_", "deg": "^"}


def linear(element: Any) -> str:
    name, parts = element.tag.removeprefix(MATH), [linear(child) for child in element.iterchildren("{*}*")]
    text = "".join(parts)

    def sign(key: str, usual: str) -> str:
        found = element.find(f"{MATH}{name}Pr/{MATH}{key}")
        return usual if found is None else found.get(f"{MATH}val", "")

    match name:
        case "t":
            return element.text or ""
        case "d":
            return sign("begChr", "(") + sign("sepChr", "|").join(filter(None, parts)) + sign("endChr", ")")
        case "nary":
            return f"{sign('chr', '∫')}{''.join(parts[:-1])} {parts[-1]}"
        case "rad":
            return f"√{''.join(parts[:-1])}({parts[-1]})"
        case "f":
            return f"({text})"
        case "fName":
            return f"{text} "
        case "mr" | "m" | "eqArr":
            return (", " if name == "mr" else "; ").join(filter(None, parts))
    if text and (name in _SIGNS or name == "num"):
        return _SIGNS.get(name, "") + (text if len(text) == 1 or text.isdigit() else f"({text})")
    return text

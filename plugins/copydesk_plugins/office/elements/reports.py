"""What a tool says after it has saved a file."""

_CHARACTERS = 2_500


def briefly(heading: str, items: list[str], between: str = "\n- ") -> list[str]:
    """No line if there are no items. Those beyond a few thousand characters are counted."""
    listed: list[str] = []
    room = _CHARACTERS
    for item in items:
        room -= len(item) + len(between)
        if room < 0:
            listed.append(f"and {len(items) - len(listed)} more")
            break
        listed.append(item)
    lead = between if between.startswith("\n") else " "
    return [f"{heading}:{lead}{between.join(listed)}"] if items else []

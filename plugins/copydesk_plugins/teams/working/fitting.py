"""Sharing a model's window among the texts that it is to read."""

from collections.abc import Mapping

from copydesk import Model, Step

CUT = "\n[The rest was left out.]"


def fitted(step: Step, model: Model, sections: Mapping[str, str], *, beside: str, share: float) -> str:
    """The sections under their headings. If they pass a share of the window, the longest are cut."""
    texts = {heading: text for heading, text in sections.items() if text}
    if model.window:
        room = int(model.window * share) - model.count_tokens(beside + CUT.join(texts))
        sizes = {heading: model.count_tokens(text) for heading, text in texts.items()}
        for left, heading in zip(range(len(texts), 0, -1), sorted(sizes, key=sizes.__getitem__), strict=True):
            allowed = max(room // left, 0)
            if sizes[heading] > allowed:
                texts[heading] = model.cut(texts[heading], allowed) + CUT
                step.note(f'The model saw only part of "{heading}": its window is {model.window:,} tokens.')
            room -= min(sizes[heading], allowed)
    return "\n\n".join(f"# {heading}\n{text}" for heading, text in texts.items())

"""The colours, which are those of the backoffice at night."""

from textual.theme import Theme

PAPER, CARD, SHADE, RULE = "#151716", "#1e2120", "#272b29", "#414744"
INK, MUTED, ACCENT, ACCENT_WASH = "#e9e7e1", "#a5aaa3", "#7cc7bf", "#1c3532"
GOOD, BAD, WARNING = "#b5ebc4", "#f6bcb6", "#f0d391"
ADDED, REMOVED = f"underline {GOOD} on #1c3a27", f"strike {BAD} on #47211e"

THEME = Theme(
    name="copydesk",
    primary=ACCENT,
    secondary=MUTED,
    accent=ACCENT,
    foreground=INK,
    background=PAPER,
    surface=CARD,
    panel=SHADE,
    success=GOOD,
    warning=WARNING,
    error=BAD,
    variables={
        "text-muted": MUTED,
        "border-blurred": RULE,
        "primary-muted": ACCENT_WASH,
        "block-cursor-background": ACCENT_WASH,
        "block-cursor-foreground": INK,
        "block-cursor-text-style": "bold",
        "block-cursor-blurred-background": SHADE,
        "link-color": ACCENT,
        "link-color-hover": INK,
        "link-background-hover": ACCENT_WASH,
        "scrollbar": RULE,
        "scrollbar-background": PAPER,
    },
)

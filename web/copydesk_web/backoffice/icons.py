"""Line icons on a grid of 24 by 24, as SVG paths."""

import functools

from markupsafe import Markup

_RING = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0"
PATHS = {
    "agent": "M5 8h14v11H5zM12 8V4h2M9.5 12.5v2M14.5 12.5v2M2 12v3M22 12v3",
    "attach": "M16 7v9a4 4 0 0 1-8 0V6a2.6 2.6 0 0 1 5.2 0v10",
    "bin": "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
    "book": "M12 6.5C10 5 7 4.5 3 5v13c4-.5 7 0 9 1.5c2-1.5 5-2 9-1.5V5c-4-.5-7 0-9 1.5v13",
    "chart": "M4 4v16h16M9 16v-4M13.5 16V7M18 16v-6",
    "chat": "M4 5h16v11h-9l-4 4v-4H4z",
    "check": "M5 12.5l4.5 4.5L19 7",
    "clock": f"{_RING}M12 7v5l3 2",
    "close": "M6 6l12 12M18 6L6 18",
    "code": "M8 7l-5 5 5 5M16 7l5 5-5 5",
    "copy": "M9 9h11v11H9zM15 5V4H4v11h1",
    "database": "M5 6c0-4 14-4 14 0s-14 4-14 0v12c0 4 14 4 14 0V6M5 12c0 4 14 4 14 0",
    "deploy": "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
    "done": f"{_RING}M8 12.5l3 3 5-6",
    "down": "M6 9l6 6 6-6",
    "download": "M12 4v11M7 11l5 5 5-5M5 20h14",
    "edit": "M4 20l1-5L16 4l4 4L9 19zM13.5 6.5l4 4",
    "expand": "M14 4h6v6M20 4l-6 6M10 20H4v-6M4 20l6-6",
    "eye": "M2 12c5-9 15-9 20 0c-5 9-15 9-20 0M9.5 12a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0",
    "filter": "M4 6h16M7 12h10M10 18h4",
    "flask": "M8 3h8M10 3v6L4.5 20h15L14 9V3M7.5 15h9",
    "folder": "M3 5h6l2 3h10v11H3z",
    "globe": f"{_RING}h18M12 3c-5 5-5 13 0 18c5-5 5-13 0-18",
    "history": "M4 13a8 8 0 1 0 2-6L3 10M3 5v5h5M12 8v5l3 2",
    "home": "M4 11l8-7 8 7v9h-5v-6H9v6H4z",
    "image": "M3 5h18v14H3zM3 16l5-5 5 5 3-3 5 5M16 9h.1",
    "info": f"{_RING}M12 11v5M12 8h.01",
    "key": "M3 15a4 4 0 1 0 8 0a4 4 0 1 0-8 0M10 12l9-8M16 7l3 3",
    "layers": "M12 4l9 4.5-9 4.5-9-4.5zM3 12.5l9 4.5 9-4.5M3 16.5l9 4.5 9-4.5",
    "left": "M15 6l-6 6 6 6",
    "link": "M9 8H7a4 4 0 0 0 0 8h2M15 8h2a4 4 0 0 1 0 8h-2M8 12h8",
    "lock": "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
    "loudspeaker": "M3 9h4l5-4v14l-5-4H3zM15.5 9a4 4 0 0 1 0 6M18 6a8 8 0 0 1 0 12",
    "mail": "M4 6h16v12H4zM4 7l8 6 8-6",
    "menu": "M4 6h16M4 12h16M4 18h16",
    "microphone": "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21",
    "more": "M5 12h.5M12 12h.5M19 12h.5",
    "page": "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 17h4",
    "people": "M6 8a3 3 0 1 0 6 0a3 3 0 1 0-6 0M3 20c0-7 12-7 12 0M16 5c3 1 3 5 0 6M18 15c2 1 3 3 3 5",
    "play": "M7 4l12 8-12 8z",
    "plug": "M9 3v5M15 3v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4",
    "plus": "M12 5v14M5 12h14",
    "pulse": "M3 12h4l3-7 4 14 3-7h4",
    "redo": "M20 13a8 8 0 1 1-2-6l3 3M21 5v5h-5",
    "review": "M5 3h14v18H5zM9 9h6M12 6v6M9 16.5h6",
    "right": "M9 6l6 6-6 6",
    "search": "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5L20 20",
    "send": "M12 19V5M6 11l6-6 6 6",
    "sliders": "M4 7h16M4 17h16M9 4v6M15 14v6",
    "spark": "M11 4c1 5 3 7 8 8c-5 1-7 3-8 8c-1-5-3-7-8-8c5-1 7-3 8-8M19 3v4M17 5h4",
    "stop": "M7 7h10v10H7z",
    "theme": f"{_RING}M12 3v18M12 8l4-4M12 13l7.5-7M12 18l9-8",
    "tool": "M4 5h16v14H4zM8 10l2.5 2L8 14M13 15h3",
    "undo": "M9 5L4 10l5 5M4 10h11a5 5 0 0 1 0 10h-3",
    "up": "M6 15l6-6 6 6",
    "upload": "M12 16V5M7 9l5-5 5 5M5 20h14",
    "user": "M8 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M5 21c0-8 14-8 14 0",
    "warning": "M12 4l9.5 16h-19zM12 10v4M12 17h.01",
}


@functools.cache
def icon(name: str) -> Markup:
    """It is decoration: whatever holds it needs words or a label too."""
    return Markup('<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="{}"/></svg>').format(
        PATHS[name]
    )

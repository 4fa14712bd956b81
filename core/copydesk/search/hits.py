from dataclasses import dataclass
from typing import Annotated
from uuid import UUID


@dataclass(frozen=True)
class Hit:
    id: UUID
    path: str
    title: str
    score: float
    excerpt: Annotated[str, "The part of the passage that holds the query's words."]
    heading: Annotated[str, "The headings above the passage, outermost first."] = ""
    passage: Annotated[str, "The part of the item that answers best, as plain text."] = ""

from dataclasses import dataclass
from uuid import UUID


@dataclass(frozen=True)
class Hit:
    id: UUID
    path: str
    title: str
    score: float
    excerpt: str

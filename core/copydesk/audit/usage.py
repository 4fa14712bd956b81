"""Sums of model calls, and the reports made of them. Fields are named as Umbraco.AI names them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

Dimension = Literal["user", "agent", "profile", "provider", "model"]
Granularity = Literal["Hourly", "Daily"]


@dataclass(frozen=True, kw_only=True)
class Sums:
    request_count: int
    success_count: int
    failure_count: Annotated[int, "Cancelled and blocked calls too."]
    input_tokens: int
    output_tokens: int
    total_tokens: int
    duration_ms: int
    cost: float


@dataclass(frozen=True)
class Share:
    """The sums of one user, agent, profile, provider or model."""

    key: str
    name: str
    sums: Sums


@dataclass(frozen=True, kw_only=True)
class UsageSummary(Sums):
    total_requests: int
    success_rate: Annotated[float, "From 0 to 1."]
    average_duration_ms: int
    currency: str


@dataclass(frozen=True, kw_only=True)
class UsagePoint(Sums):
    timestamp: Annotated[datetime, "The start of the hour or day, in UTC."]
    currency: str


@dataclass(frozen=True, kw_only=True)
class UsageShare(Sums):
    dimension: Annotated[str, "The id of the user, agent, profile, provider or model."]
    dimension_name: Annotated[str, "Its name when it was last used."]
    percentage: Annotated[float, "Of all requests, from 0 to 100."]
    currency: str

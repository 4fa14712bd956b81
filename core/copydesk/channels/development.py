"""Keeping a development instance's channels off the ports of a release."""

import dataclasses
import typing
from typing import Any

from copydesk.channels.channel import Channel


def shift_defaults(channels: dict[str, Channel[Any]]) -> None:
    """A setting whose `metadata` has `development` gets that as its default. A value that was set stays."""
    for key, channel in channels.items():
        settings = channel.settings
        hints = typing.get_type_hints(settings, include_extras=True)
        shifted = [
            (each.name, hints[each.name], each.metadata["development"])
            for each in dataclasses.fields(settings)
            if "development" in each.metadata
        ]
        if shifted:
            frozen = settings.__dataclass_params__.frozen
            settings = dataclasses.make_dataclass(
                settings.__name__, shifted, bases=(settings,), frozen=frozen, kw_only=True
            )
            channels[key] = dataclasses.replace(channel, settings=settings)

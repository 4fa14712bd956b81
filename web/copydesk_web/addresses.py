"""Addresses that leave the page in hand: in replies, documents and links that are passed on."""

from typing import Any

from flask import request, url_for

from copydesk.public_address import public_address
from copydesk_web.context import site


def public_root() -> str:
    """`public_url`, or else the site as this client has reached it."""
    return str(public_address(site().config) or request.url_root.rstrip("/"))


def public_url_for(endpoint: str, **values: Any) -> str:
    return public_root() + url_for(endpoint, **values).removeprefix(request.script_root)

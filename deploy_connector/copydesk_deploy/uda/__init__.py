"""Umbraco Deploy's `.uda` files, in and out."""

from copydesk_deploy.uda.identity import KINDS
from copydesk_deploy.uda.reading import read
from copydesk_deploy.uda.writing import write

__all__ = ["KINDS", "read", "write"]

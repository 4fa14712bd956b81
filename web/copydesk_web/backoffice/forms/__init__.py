"""Forms that are built from dataclasses."""

from copydesk_web.backoffice.forms.controls import Control, Hint, Option
from copydesk_web.backoffice.forms.form import Form

__all__ = ["Control", "Form", "Hint", "Option"]

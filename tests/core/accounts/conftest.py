from datetime import timedelta

import pytest

from copydesk.accounts import credentials, sign_in, throttle, token_service
from copydesk.values import now


@pytest.fixture
def wait(monkeypatch):
    """Stops the accounts' clock. `wait(minutes=5)` moves it on."""
    moments = [now()]
    for module in credentials, sign_in, throttle, token_service:
        monkeypatch.setattr(module, "now", lambda: moments[-1])
    return lambda **span: moments.append(moments[-1] + timedelta(**span))

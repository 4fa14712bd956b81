import openai
import pytest

from copydesk import ModelError


def test_a_client_is_told_to_wait_as_long_as_the_models_server_asked(site, client):
    def told(seconds, **options):
        site.model.script(
            ModelError("Busy.", code="rate_limited", retryable=bool(seconds), retry_after=seconds)
        )
        with pytest.raises(openai.RateLimitError) as refused:
            client.chat.completions.create(
                model="assistant", messages=[{"role": "user", "content": "Hello"}], **options
            )
        return refused.value.response.headers["Retry-After"]

    assert told(None) == "5"
    assert told(299.5, stream=True) == "300"

"""The official OpenAI client, talking to an app in this process."""

import httpx2
import openai


def openai_client(app, token):
    http = httpx2.Client(transport=httpx2.WSGITransport(_buffering(app)))
    return openai.OpenAI(base_url="http://localhost/v1", api_key=token, http_client=http, max_retries=0)


def ask(client, text, model="assistant", **options):
    return client.chat.completions.create(
        model=model, messages=[{"role": "user", "content": text}], **options
    )


def _buffering(app):
    """httpx drops what an app passes to WSGI's `write`."""

    def buffered(environ, start_response):
        written = []

        def start(*arguments):
            start_response(*arguments)
            return written.append

        rest = list(app(environ, start))
        return written + rest

    return buffered

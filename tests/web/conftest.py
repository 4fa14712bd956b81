import pytest


@pytest.fixture
def api(client_for):
    """Calls the API as admin, checks the status, and returns the JSON."""
    client = client_for("admin")

    def call(method, path, body=None, status=200):
        answer = client.open(path if path.startswith("/") else f"/api/v1/{path}", method=method, json=body)
        assert answer.status_code == status, answer.text
        return answer.get_json(silent=True)

    return call

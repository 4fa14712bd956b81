from copydesk.errors import DatabaseDown


def test_a_stream_ends_when_the_database_goes_away_and_can_be_taken_up_again(site, client_for, monkeypatch):
    site.model.script("Hello.")
    run, client = site.run("assistant", "Greet me"), client_for("admin")
    address = f"/api/v1/runs/{run['id']}/events"

    def cut_off(*_):
        yield from ()
        raise DatabaseDown("The database is away.")

    with monkeypatch.context() as patch:
        patch.setattr(site.core.runs, "follow", cut_off)
        with client.get(address) as answer:
            assert (answer.status_code, answer.text) == (200, "")
    with client.get(address) as answer:
        assert "run.completed" in answer.text

import sqlalchemy as sa

from copydesk.agents.agent import AGENT


def test_a_longer_page_of_agents_takes_no_more_statements(site, api):
    profile = api("GET", "profiles/default")["id"]
    for number in range(40):
        agent = {"alias": f"a{number}", "name": "Many", "profileId": profile, "surfaceIds": ["copilot"]}
        site.core.definitions.create(site.admin, AGENT, agent)
    statements = []
    sa.event.listen(site.core.database.sql, "before_cursor_execute", lambda *call: statements.append(call[2]))

    def count(query, take):
        statements.clear()
        assert len(api("GET", f"agents?take={take}&{query}")["items"]) == take
        return len(statements)

    for query in "", f"filter=many&surfaceId=copilot&profileId={profile}":
        count(query, 1)  # The first request also reads the token and its user.
        assert count(query, 2) == count(query, 30) > 0

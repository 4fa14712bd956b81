import contextlib
from collections.abc import Iterator

from flask import Response

from copydesk import schemas
from copydesk.providers.probes import ConnectionTest, OfferedModel
from copydesk.providers.pulls import PullRequest
from copydesk_web.api.routing import Routes, json_body
from copydesk_web.api.streams import finishing_check, json_stream, take_place
from copydesk_web.context import actor, site
from copydesk_web.documents import Json

routes = Routes("trying_connections", __name__, description="Trying a connection out.", scopes=("admin",))


@routes.on("POST", "/connections/<key>/test")
@routes.gives(ConnectionTest)
def test(key: str) -> ConnectionTest:
    """Say whether a connection works, and if not, why."""
    return site().probes.test(actor(), key)


@routes.on("GET", "/connections/<key>/models")
@routes.gives(OfferedModel, many=True)
def models(key: str) -> list[OfferedModel]:
    """List the models that a connection offers."""
    return site().probes.models(actor(), key)


@routes.on("POST", "/connections/<key>/pull")
@routes.documents(200, body=schemas.schema_for(PullRequest))
@routes.streams()
def pull(key: str) -> Response:
    """Have a connection's server download a model, and follow its progress. Hanging up stops it."""
    reports, may_finish = site().probes.pull(actor(), key, json_body()).follow(), finishing_check()

    def batches() -> Iterator[list[Json]]:
        for report in reports:
            yield [schemas.dump(report)]
            if not may_finish():
                return

    ending = contextlib.ExitStack()
    ending.callback(take_place())
    ending.callback(reports.close)
    return json_stream(batches(), ending.close)

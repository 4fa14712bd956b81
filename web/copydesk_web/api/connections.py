from copydesk.providers.probes import ConnectionTest, OfferedModel
from copydesk_web.api.routing import Routes
from copydesk_web.context import actor, site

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

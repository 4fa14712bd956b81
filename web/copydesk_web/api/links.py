from copydesk_web.api.routing import Routes

routes = Routes("links", __name__, description="Where pages point.", scopes=("content",))

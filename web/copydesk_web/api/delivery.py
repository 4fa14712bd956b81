from copydesk_web.api.routing import Routes

routes = Routes("delivery", __name__, description="Published content.", scopes=("content",))

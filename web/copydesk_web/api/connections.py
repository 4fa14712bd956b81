from copydesk_web.api.routing import Routes

routes = Routes("connections", __name__, description="Trying a connection out.", scopes=("admin",))

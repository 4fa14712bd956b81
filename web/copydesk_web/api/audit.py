from copydesk_web.api.routing import Routes

routes = Routes("audit", __name__, description="What happened, and what it cost.", scopes=("admin",))

from copydesk_web.api.routing import Routes

routes = Routes("announcements", __name__, description="What webhooks were sent.", scopes=("admin",))

from copydesk_persistence.store import Store


class SqlWebhooks(Store):
    pass

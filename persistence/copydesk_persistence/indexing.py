from copydesk_persistence.store import Store


class SqlIndexing(Store):
    pass

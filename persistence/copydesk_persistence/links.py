from copydesk_persistence.store import Store


class SqlLinks(Store):
    pass

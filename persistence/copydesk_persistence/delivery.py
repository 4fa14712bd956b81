from copydesk_persistence.store import Store


class SqlDelivery(Store):
    pass

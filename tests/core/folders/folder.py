from support.site import read_tree


class Folder:
    def __init__(self, site, path):
        self.site, self.path = site, path

    def load(self, prefer=None, **options):
        return self.site.core.folders.import_from(self.site.admin, self.path, prefer, **options)

    def save(self, prefer=None, **options):
        return self.site.core.folders.export_to(self.site.admin, self.path, prefer, **options)

    @property
    def files(self):
        return read_tree(self.path)

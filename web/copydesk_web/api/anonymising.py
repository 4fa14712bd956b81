from copydesk.anonymising.service import Preview, Sample
from copydesk_web.api.routing import Routes
from copydesk_web.context import actor, site

routes = Routes("anonymising", __name__, description="Trying anonymisation out.", scopes=("admin",))


@routes.on("POST", "/profiles/<key>/anonymise")
@routes.body(Sample)
@routes.gives(Preview)
def preview(sample: Sample, key: str) -> Preview:
    """Show a text as the profile's model would see it."""
    return site().anonymiser.preview(actor(), key, sample)

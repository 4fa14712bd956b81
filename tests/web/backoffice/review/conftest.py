import pytest


@pytest.fixture
def body():
    return "\nWe open on Monday.\n\n<img src=x onerror=alert(1)> </textarea> {{ 7 * 7 }}\n"


@pytest.fixture
def set_id(site, body):
    for path in "/a", "/b":
        site.add_page(path, title="Hours", body=body)

    def edit(content):
        content.set_field("/a", "description", "When <b>we</b> open.")
        for path in "/a", "/b":
            content.set_field(path, "body", body.replace("Monday", "Friday"))

    return site.stage(edit)


@pytest.fixture
def url(set_id):
    return f"/change-sets/{set_id}"

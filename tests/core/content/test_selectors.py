import pytest

from copydesk.content.selectors import Selection

VALUES = [None, "", " ", [], {}, 0, False, "null", "[]", [None], 10**30]


@pytest.mark.parametrize("name", ["note", "title@pt-BR", "2024", 'a "b".c', "名"])
def test_a_count_finds_the_same_pages_as_reading_them_whole(any_site, name):
    for number, value in enumerate(VALUES):
        any_site.add_page(f"/{number:02}", **{name: value})
    any_site.add_page("/none", body="Text")
    with any_site.core.database.read() as uow:
        selection = Selection(uow, any_site.admin.reach(), [f"missing:{name}", "type:Page", "status:draft"])
        assert list(selection.paths()) == ["/00", "/01", "/02", "/03", "/04", "/none"]
        assert list(selection.paths()) == [page.path for page in selection.pages()]

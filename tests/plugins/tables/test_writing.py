import pytest

from copydesk_plugins.tables import disk, source

GERMAN = (
    'Catalogue\r\n\r\nSKU; Name ;Price;On;Since\r\nA-1;"Café";1.234,50 €;WAHR;25.01.2026\r\n'
    "A-2; Pot ;3,00 €;FALSCH;04.03.2026\r\nTotal;;1.237,50 €;;\r\n"
)


@pytest.fixture
def shop(csv_file):
    csv_file.save("sku,name,price\na,Mug,1.50\nb,Pot,2.00\n").imported()
    return csv_file


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_only_edited_cells_change_and_they_follow_their_column(site, csv_file, encoding):
    csv_file.save(GERMAN.encode(encoding)).imported()
    site.edit("/A-1", title="Thé", on=False)
    site.edit("/A-2", price=4.5, since="2026-12-01")
    report = csv_file.exported()
    assert sorted(report.updated) == ["/A-1", "/A-2"]
    expected = GERMAN.replace("Café", "Thé").replace("WAHR", "FALSCH").replace("3,00", "4,50")
    assert csv_file.path.read_bytes() == expected.replace("04.03.", "01.12.").encode(encoding)
    assert csv_file.imported().unchanged == 2


def test_fields_rows_and_deletions(site, shop, change):
    site.edit("/a", description='Says "hi", twice', seoTitle="Mug!", name="Other", tags=["x"])
    site.add_page("/c", title="Pan", price=3)
    change(lambda content: content.delete("/b"))
    report = shop.exported("all")
    assert (report.created, report.updated, report.deleted) == (["/c"], ["/a"], ["/b"])
    assert shop.text() == (
        "sku,name,price,description,seoTitle,`name`,tags\n"
        'a,Mug,1.50,"Says ""hi"", twice",Mug!,Other,"[""x""]"\n'
        "c,Pan,3.00,,,,\n"
    )
    before = site.page("/a")
    shop.imported()
    assert site.page("/a") == before


def test_new_rows_go_above_the_totals_and_after_an_open_line(site, file):
    first, second = file("a.csv").save("id,n\n1,5\nTotal,5\n"), file("b.csv").save('"id","n"\r\n"2","5"')
    site.add_page("/3", n=6)
    first.exported("all")
    second.exported("all")
    assert first.text() == "id,n\n1,5\n3,6\nTotal,5\n"
    assert second.text() == '"id","n"\r\n"2","5"\r\n"3","6"'


def test_a_page_keeps_a_path_that_differs_from_its_key(site, shop, change):
    change(lambda content: content.move("/a", "/mugs/a"))
    site.edit("/b", sku="b2")
    shop.exported()
    assert shop.text() == "sku,name,price,path\na,Mug,1.50,/mugs/a\nb2,Pot,2.00,/b\n"
    assert shop.imported().unchanged == 2


def test_a_key_is_never_written_twice(site, shop):
    before = shop.text()
    site.edit("/b", sku="a")
    assert "row 2 has this sku already" in shop.exported().conflicts[0].reason
    assert shop.text() == before


def test_written_numbers_are_never_ambiguous_and_codes_leave_numbers_alone(site, csv_file):
    csv_file.save("id;x;y\n1;1;1\n2;2;2\n").imported()
    site.edit("/1", x=1.234, y="007")
    csv_file.exported()
    assert csv_file.text() == "id;x;y\n1;1.2340;'007\n2;2;2\n"
    assert csv_file.imported().unchanged == 2


def test_edits_at_the_source_are_kept(site, shop):
    site.edit("/a", title="Big mug")
    shop.save(shop.text().replace("1.50", "9.99")).exported()
    assert shop.rows()[1] == ["a", "Big mug", "9.99"]


def test_a_character_that_the_encoding_lacks_holds_back_only_its_page(site, csv_file):
    csv_file.save("sku,name\na,Café\nb,Pot\n".encode("cp1252")).imported()
    site.edit("/a", title="茶", more="x")
    site.edit("/b", title="Pan")
    assert "cannot hold '茶'. Save it as UTF-8" in csv_file.exported().skipped["/a"]
    assert csv_file.path.read_bytes() == "sku,name\na,Café\nb,Pan\n".encode("cp1252")


def test_a_connected_file_gets_each_change_set_and_its_undo(site, shop):
    site.define("source", "shop", type="table", settings={"file": str(shop.path)})
    site.core.sources.pull(site.admin, "shop")
    original = shop.text()
    sets = [site.stage(lambda content, p=path: content.set_field(p, "title", "New")) for path in ("/a", "/b")]
    for each in sets:
        site.sets.apply(site.admin, each)
    assert site.core.sources.push(site.admin, "shop").updated == ["/a", "/b"]
    assert shop.text() == "sku,name,price\na,New,1.50\nb,New,2.00\n"
    for each in sets:
        site.sets.undo(site.admin, each)
    site.core.sources.push(site.admin, "shop")
    assert shop.text() == original


def test_a_file_saved_during_a_push_is_kept_and_the_push_can_be_repeated(site, shop, monkeypatch):
    def replace_late(path, data, as_read):
        shop.save(shop.text() + "c,Pan,3.00\n")
        disk.replace_file(path, data, as_read)

    site.edit("/a", title="Cup")
    with monkeypatch.context() as patched:
        patched.setattr(source, "replace_file", replace_late)
        assert "meanwhile, so nothing was written" in shop.exported().error
    assert shop.exported().updated == ["/a"]
    assert [row[1] for row in shop.rows()] == ["name", "Cup", "Pot", "Pan"]
    assert not list(shop.path.parent.glob(".copydesk*"))


def test_links_are_refused_and_permissions_kept(site, shop, tmp_path):
    (tmp_path / "soft.csv").symlink_to(shop.path)
    site.define("source", "shop", type="table", settings={"file": str(tmp_path / "soft.csv")})
    assert "is a link" in site.core.sources.pull(site.admin, "shop").error
    (tmp_path / "hard.csv").hardlink_to(shop.path)
    site.edit("/a", title="Cup")
    assert "hard link" in shop.exported().error
    (tmp_path / "hard.csv").unlink()
    shop.path.chmod(0o640)
    (tmp_path / "~$products.csv").touch()
    assert "seems to be open" in shop.exported().warnings[0]
    assert shop.path.stat().st_mode & 0o777 == 0o640

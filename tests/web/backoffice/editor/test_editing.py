import io

import pytest

from copydesk.media.service import Upload
from copydesk.values import same


def test_a_save_changes_only_what_was_edited(site, awkward, open_editor):
    editor = open_editor(awkward)
    assert (editor.send(), site.page("/a").version) == (200, awkward.version)
    assert "nothing to save" in editor.html
    editor.send({"body": editor.data["field:body"][0].replace("Three", "3")})
    assert same(site.page("/a").fields, awkward.fields | {"body": "\r\n\r\nOne.\r\nTwo.\n3.\r\n"})
    assert list(site.page("/a").fields) == list(awkward.fields)


def test_values_keep_their_types(site, awkward, open_editor):
    typed = {"draft": "true", "weight": "2", "digits": "008", "tags": "x\r\n\r\ny", "nav": '{"a": 1}'}
    open_editor(awkward).send(typed)
    changed = {"draft": True, "weight": 2, "digits": "008", "tags": ["x", "y"], "nav": {"a": 1}}
    assert same(site.page("/a").fields, awkward.fields | changed)


def test_every_declared_kind_is_saved(site, product, open_editor):
    site.core.media.upload(site.admin, Upload(name="m.png"), io.BytesIO(b"png"))
    plain = {"since": "2026-03-01", "size": "M", "colours": ["red", "blue"], "photo": "/media/m.png"}
    typed = {"price": "7.5", "inStock": "true", "tags": "a\nb", "related": "/about", "care": "_Hot_"}
    assert open_editor(product).send(plain | typed) == 200
    read = {"price": 7.5, "inStock": True, "tags": ["a", "b"], "related": ["/about"], "care": "_Hot_"}
    assert site.page("/mug").fields == product.fields | plain | read


def test_all_faults_are_shown_and_nothing_typed_is_lost(site, product, open_editor):
    editor, typed = open_editor(product), {"title": "", "price": "cheap", "related": "/no", "body": "Mine"}
    assert editor.send(typed) == 400
    for fault in "is required", "Give a number", "nothing is there":
        assert fault in editor.html
    assert editor.data["field:price"] + editor.data["field:body"] == ["cheap", "Mine"]
    assert site.page("/mug").version == 1


def test_edits_in_several_languages_are_saved_together(site, product, open_editor):
    editor = open_editor(product)
    editor.send({"price": "6"}, "language:de")
    assert "field:price@de" not in editor.data
    editor.send({"title@de": "Becher"}, "language:fr")
    editor.send({"body@fr": "Tasse"})
    assert site.page("/mug").fields == product.fields | {"price": 6, "title@de": "Becher", "body@fr": "Tasse"}


def test_fields_and_languages_are_added_and_removed(site, open_editor):
    editor = open_editor(site.add_page("/a", title="A", **{"old/one": 1}))
    assert editor.send(deed="add", new_name="title") == 400
    editor.send(deed="add", new_name="is new", new_kind="checkbox")
    editor.send(deed="remove:old/one")
    editor.send(deed="translate", new_language="pt_br")
    assert site.page("/a").version == 1
    editor.send({"title@pt-BR": "Um"})
    assert site.page("/a").fields == {"title": "A", "body": "", "is new": False, "title@pt-BR": "Um"}


def test_a_clean_merge_is_saved_but_not_published_unseen(site, open_editor):
    editor = open_editor(site.add_page("/a", title="A", body="One two three."))
    site.edit("/a", body="One two 3.")
    site.core.links.move(site.admin, "/a", "/b")
    editor.send({"body": "1 two three."}, "publish")
    assert "merged in. It is now at /b. It is not published yet" in editor.html
    assert (site.page("/b").fields["body"], site.page("/b").status) == ("1 two 3.", "draft")


@pytest.mark.parametrize(("choice", "title"), [("mine", "Mine"), ("theirs", "Theirs"), ("written", "Ours")])
def test_overlapping_edits_wait_for_a_choice(site, open_editor, choice, title):
    editor = open_editor(site.add_page("/a", title="A"))
    site.edit("/a", title="Theirs")
    assert editor.send({"title": "Mine", "body": "New"}) == editor.send() == 409
    assert "<mark>Mine</mark>" in editor.html
    assert "<mark>Theirs</mark>" in editor.html
    assert editor.send(**{"keep:written:title": choice, "written:title": "Ours"}) == 200
    assert site.page("/a").fields == {"title": title, "body": "New"}


def test_a_page_that_was_binned_meanwhile_can_be_restored_with_the_edit(site, open_editor):
    page = site.add_page("/a")
    editor = open_editor(page)
    site.core.bin.put(site.admin, page.id)
    assert editor.send({"body": "Mine"}) == 409
    assert editor.send(deed="restore") == 200
    assert site.page("/a").fields["body"] == "Mine"


def test_text_for_a_page_that_is_gone_is_given_back(site, open_editor):
    site.add_user("ned", content_roots=["/news"])
    editor = open_editor(site.add_page("/news/a"), "ned")
    site.core.links.move(site.admin, "/news/a", "/secret")
    assert editor.send({"body": "My words"}) == 404
    assert "My words" in editor.html
    assert "/secret" not in editor.html


@pytest.mark.parametrize(
    "junk",
    [
        {"version": "9" * 30},
        {"language": "\0"},
        {"field:body": "\0", "field:body@de": "x"},
        {"field:weight": "NaN", "field:nav": "[" * 100_000, "field:big": "9" * 5000},
        {"added": ["json:%00", "text:", "json:body", "nothing"], "removed": ["body", "no"]},
        {"_do": "translate", "new_language": "not a tag"},
        {"_do": "add", "new_name": "\0"},
    ],
)
def test_junk_is_refused(site, awkward, client_for, junk):
    answer = client_for("admin").post(f"/content/{awkward.id}", data={"version": awkward.version} | junk)
    assert (answer.status_code in (400, 404), site.page("/a").version) == (True, awkward.version)


def test_a_text_written_anew_takes_in_a_third_save(site, open_editor):
    editor = open_editor(site.add_page("/a", body="Red apples, green pears."))
    site.edit("/a", body="Pink apples, green pears.")
    editor.send({"body": "Sour apples, green pears."})
    site.edit("/a", body="Pink apples, green plums.")
    choice = {"keep:written:body": "written"}
    assert editor.send(**choice, **{"written:body": "Our apples, green pears."}) == 409
    assert editor.send(**choice) == 200
    assert site.page("/a").fields["body"] == "Our apples, green plums."


WRITTEN = {"keep:written:body": "written", "written:body": "Our apples."}


@pytest.fixture
def clashing(site, open_editor):
    site.add_user("ned", content_roots=["/news"])
    editor = open_editor(site.add_page("/news/a", body="Red apples."), "ned")
    site.edit("/news/a", body="Pink apples.")
    assert editor.send({"body": "Sour apples."}) == 409
    return editor


@pytest.mark.parametrize(("choice", "body"), [("written", "Our apples."), ("theirs", "Red apples.")])
def test_a_choice_is_not_overruled_when_the_others_take_their_edit_back(site, clashing, choice, body):
    site.edit("/news/a", body="Red apples.")
    assert clashing.send(**WRITTEN | {"keep:written:body": choice}) == 409
    assert "saved again while you chose" in clashing.html
    assert clashing.send(**{"keep:written:body": choice}) == 200
    assert site.page("/news/a").fields["body"] == body


def test_a_text_written_anew_outlasts_the_bin(site, clashing):
    site.core.bin.put(site.admin, site.page("/news/a").id)
    assert clashing.send(**WRITTEN) == clashing.send(deed="restore") == 409
    assert clashing.send() == 200
    assert site.page("/news/a").fields["body"] == "Our apples."


def test_a_text_written_anew_is_given_back(site, clashing):
    site.core.links.move(site.admin, "/news/a", "/secret")
    assert clashing.send(**WRITTEN) == 404
    assert ("Sour apples." in clashing.html, "Our apples." in clashing.html) == (True, True)


def test_a_clash_without_a_choice_asks_for_one(clashing):
    assert "Choose one" not in clashing.html
    assert (clashing.send(), "Choose one" in clashing.html) == (409, True)

import io

import pytest
from markdown_it import MarkdownIt

from copydesk import Image, Message, openai_request
from copydesk.media.service import Upload
from copydesk.providers.chat import ChatRequest
from copydesk_plugins.alt_text.spots import spots_in, with_alt_texts

PNG = b"\x89PNG\r\n\x1a\n and so on"


def written(text, words="A map"):
    return with_alt_texts(text, dict.fromkeys(spots_in(text), words))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("![](a.png)\r\n", "![A map](a.png)\r\n"),
        ("[![ ][r]](/x)\n\n[r]: a.png", "[![A map][r]](/x)\n\n[r]: a.png"),
        ('<p><img src="a.png" alt="" /></p>', '<p><img src="a.png" alt="A map" /></p>'),
        ("<IMG title='a > b alt' SRC=a.png>", "<IMG alt=\"A map\" title='a > b alt' SRC=a.png>"),
        ('<img\n data-alt="" src="a.png" alt>', '<img\n data-alt="" src="a.png" alt="A map">'),
    ],
)
def test_only_the_alt_text_is_written(before, after):
    assert written(before) == after


@pytest.mark.parametrize(
    "text",
    [
        "![Has one](a.png) <img src=a.png alt='Has one'>",
        "`![](a.png)`\n\n```\n<img src=a.png>\n```\n\n    ![](a.png)",
        "<!-- <img src=a.png> --><pre><img src=a.png></pre>",
        "<img src=a.png alt='' role=presentation> \\![](a.png) ![][undefined]",
    ],
)
def test_what_has_alt_text_or_is_no_image_is_left(text):
    assert spots_in(text) == []


def test_a_models_words_stay_words():
    result = written("![](a.png) <img src=b.png>", '"><script>] {{ x }} {% y %} | *z*')
    shown = MarkdownIt("commonmark").render(result)
    assert (shown.count("<img"), "<script" in shown, "{" in result, "|" in result) == (2, False, False, False)


def test_the_model_sees_uploaded_images_and_only_pages_that_need_it_are_run(site):
    site.core.media.upload(site.admin, Upload(name="map.png", under="/visit"), io.BytesIO(PNG))
    site.core.media.upload(site.admin, Upload(name="logo.png", alt="Our logo"), io.BytesIO(PNG))
    site.add_page("/visit/us", body="![](map.png) ![](/media/logo.png)")
    site.add_page("/plain", body="No image.")
    site.model.respond(lambda request: 'Alt text: "The way to the shed."')
    run = site.finish(site.start("alt-text"))
    assert {(change.path, change.after) for change in site.changes(run["changeSetId"])} == {
        ("/visit/map.png", "The way to the shed."),
        ("/visit/us", "![The way to the shed.](map.png) ![Our logo](/media/logo.png)"),
    }
    assert run["items"]["total"] == 2
    assert {request.messages[-1].images for request in site.model.requests} == {(Image.of(PNG),)}


@pytest.mark.parametrize(
    ("settings", "status", "sent", "note"),
    [
        ({}, "done", [()], "is a guess"),
        ({"guess": False}, "skipped", [], "It is left"),
        ({"sendAddresses": True}, "done", [(Image("https://example.org/a.png"),)], ""),
    ],
)
def test_an_image_elsewhere_is_sent_only_if_the_agent_says_so(site, settings, status, sent, note):
    site.add_page("/a", body="![](https://example.org/a.png)")
    site.add_agent("writer", workflowId="alt-text", settings=settings)
    site.model.script("A shed.")
    item = site.items(site.finish(site.start("writer")))["/a"]
    assert (item.status, [request.messages[-1].images for request in site.model.requests]) == (status, sent)
    assert note in " ".join(item.notes) if note else not item.notes


def test_a_model_that_cannot_see_is_told_so_instead_of_being_sent_the_image(site):
    site.model.sees_images = False
    question = Message("user", "What is it?", images=(Image.of(PNG),))
    site.add_workflow(lambda flow: flow.step("look", lambda step: step.model.chat([question]).text))
    site.model.script("I cannot see it.")
    run = site.finish(site.start("flow"))
    (asked,) = site.model.requests[0].messages
    assert (asked.images, "cannot see it" in asked.text) == ((), True)
    assert any("cannot see images" in str(event.data) for event in site.events(run))


def test_an_image_travels_in_openais_format():
    body = openai_request(ChatRequest(messages=[Message("user", "What?", images=(Image.of(b"GIF89a"),))]))
    assert body["messages"][0]["content"] == [
        {"type": "image_url", "image_url": {"url": "data:image/gif;base64,R0lGODlh"}},
        {"type": "text", "text": "What?"},
    ]


@pytest.mark.parametrize("reply", ["Composting at home.", "I'm sorry, I can't see the image."])
def test_the_pages_title_or_a_refusal_is_no_alt_text(site, reply):
    site.add_page("/a", title="Composting at home", body="![](/IMG_2041.jpg)")
    site.model.script(reply)
    run = site.run("alt-text")
    assert run["changeSetId"] is None
    assert "could not tell what /IMG_2041.jpg shows" in site.items(run)["/a"].notes[0]

import pytest

from support.sources import Elsewhere


def check(leads, source, wanted):
    assert {destination: leads(source, destination) for destination in wanted} == wanted


def test_links_by_file_and_by_address(site, leads):
    for path in "/index", "/guide/README", "/guide/start", "/guide/deep/_index", "/café au lait", "/list/a":
        site.add_page(path, body="## Hours")
    wanted = {
        "start.md": "/guide/start",
        "./start.md#hours": "/guide/start",
        "../start/": "/guide/start",
        "start.html?x=1": "/guide/start",
        "/guide/start/index.html": "/guide/start",
        "/guide/": "/guide/README",
        "README.md": "/guide/README",
        "deep/": "/guide/deep/_index",
        "../index.md": "/index",
        "/": "/index",
        "/caf%C3%A9%20au%20lait": "/café au lait",
        "</cafe\u0301 au lait.md>": "/café au lait",
        "/café-au-lait/": "/café au lait",
        "#top": "/guide/from",
        "start.md#:~:text=a": "/guide/start",
        "../start.md": "broken",
        "deep.md": "broken",
        "/start/": "broken",
        "/Guide/Start": "broken",
        "start.md#Hours": "broken",
        "#hours": "broken",
        "/%00%ff": "broken",
        "plan.pdf": "unknown",
        "../LICENSE": "unknown",
        "../../CHANGES.md": "unknown",
        "/list/": "unknown",
        "/tags/tea/": "unknown",
        "/project/guide/start/": "unknown",
        "{{ next }}": "unknown",
        "https://example.org/gone": "external",
        "//[bad": "external",
    }
    check(leads, "/guide/from", wanted)


def test_jekyll(site, leads):
    site.add_page("/_posts/2020-03-05-fair", categories=["news"])
    site.add_page("/_pages/about", permalink="/about-us/")
    site.add_page("/_guides/tea")
    post = "/_posts/2020-03-05-fair"
    wanted = {
        "{% post_url 2020-03-05-fair %}": post,
        "{% link _posts/2020-03-05-fair.md %}": post,
        "{{ site.baseurl }}/news/2020/03/05/fair.html": post,
        "/blog/fair/": post,
        "{{ 'about-us' | relative_url }}": "/_pages/about",
        "/guides/tea/": "/_guides/tea",
        "{% link assets/a.pdf %}": "unknown",
        "{% post_url 2020-03-06-fair %}": "broken",
        "/2019/03/05/fair.html": "broken",
    }
    check(leads, "/_pages/from", wanted)


def test_hugo_and_docusaurus(site, leads):
    site.add_page("/content/en/shop/tea/index", slug="teas", aliases=["/drinks", "brew"], body="# Green")
    site.add_page("/content/en/shop/cake.de")
    site.add_page("/docs/01-basics/02-setup")
    site.add_page("/docs/01-basics/faq", slug="/help")
    tea = "/content/en/shop/tea/index"
    wanted = {
        '{{< ref "shop/tea#green" >}}': tea,
        '{{< relref "/shop/tea/index.md" >}}': tea,
        '{{< ref "tea" >}}': tea,
        "/shop/teas/": tea,
        "/drinks/": tea,
        "/shop/brew/": tea,
        "/de/shop/cake/": "/content/en/shop/cake.de",
        "/docs/basics/setup": "/docs/01-basics/02-setup",
        "/docs/help": "/docs/01-basics/faq",
        '{{< ref "drinks" >}}': "broken",
    }
    check(leads, "/content/en/from", wanted)


def test_each_source_is_a_site_of_its_own(site, leads):
    for path in "/one/about", "/two/about", "/two/only":
        site.add_page(path)
    assert leads("/one/from", "/about/") == "broken"
    for name in "one", "two":
        Elsewhere(site, name, root=f"/{name}")
    check(leads, "/one/from", {"/about/": "/one/about", "/two/about": "/two/about", "/only": "broken"})


def test_redirects_chains_and_loops(site, leads):
    site.add_page("/end", redirect_from="/older.html", body="# Here")
    site.add_page("/hop", redirect_to="/older", redirect_from=["/first/", 7])
    site.add_page("/away", redirect_to="https://example.org/")
    site.add_page("/lost", redirect_to="/nowhere/")
    site.add_page("/ping", redirect_to="/pong")
    site.add_page("/pong", redirect_to="/ping")
    site.add_page("/usurper", redirect_from=["/end/"])
    wanted = {
        "/first#here": "/end",
        "/end": "/end",
        "/away#x": "ok",
        "/first#there": "broken",
        "older.md": "broken",
    }
    check(leads, "/from", wanted)
    site.edit("/from", body="[a](/lost) [b](/ping) [c](/first/)")
    assert [(link.path, link.reason) for link in site.core.links.broken(site.admin).items] == [
        ("/from", "It redirects to /nowhere/, where there is no page."),
        ("/from", "Its redirects never end."),
        ("/lost", "No page has this address."),
        ("/ping", "Its redirects never end."),
        ("/pong", "Its redirects never end."),
    ]
    incoming = site.core.links.of_page(site.admin, site.page("/end").id, "incoming").items
    assert [(link.path, link.field) for link in incoming] == [("/from", "body"), ("/hop", "redirect_to")]


def test_wordpress(site, leads):
    far = Elsewhere(site)
    far.origin = "wordpress:blog.test"
    far.put("7", "/posts/fair", fields={"permalink": "https://blog.test/2020/03/fair/"})
    far.put("8", "/from", fields={"permalink": "https://blog.test/team/"})
    far.put("9", "/media/tent", type="media", fields={"url": "https://files.test/tent.jpg"})
    far.pulled()
    site.add_page("/partner", url="https://partner.test/a")
    site.add_page("/made-here")
    wanted = {
        "http://www.BLOG.test/2020/03/Fair": "/posts/fair",
        "/2020/03/fair/2/#comments": "/posts/fair",
        "../2020/03/fair/": "/posts/fair",
        "https://blog.test/?p=7": "/posts/fair",
        "/?page_id=7": "/posts/fair",
        "https://blog.test/made-here/": "/made-here",
        "https://files.test/tent-300x200.jpg?w=1": "/media/tent",
        "https://blog.test/2020/03/fete/": "broken",
        "https://blog.test/?p=70": "broken",
        "https://blog.test/": "unknown",
        "https://blog.test/category/news/": "unknown",
        "https://blog.test/wp-content/uploads/other.png": "unknown",
        "https://files.test/other.jpg": "external",
        "https://partner.test/b": "external",
    }
    check(leads, "/from", wanted)
    site.core.bin.put(site.admin, site.page("/media/tent").id)
    assert leads("/from", "https://files.test/tent.jpg") == "broken"


def test_a_wordpress_in_a_folder_does_not_own_its_whole_host(site, leads):
    site.add_page("/a", permalink="https://firm.test/blog/a/")
    check(leads, "/a", {"https://firm.test/blog/b/": "broken", "https://firm.test/shop/": "external"})


def test_an_anchor_that_a_template_may_add_is_unknown(site, leads):
    site.add_page("/a", body='{% include "steps.html" %}')
    site.add_page("/b", body="## About {{ site.name }}")
    check(leads, "/from", {"/a#step-1": "unknown", "/b#about-us": "unknown"})


def test_nothing_outside_the_reach_shows_whether_it_exists(site, leads):
    site.add_page("/hr/layoffs", body="[a](/news/a) [b](/gone)", redirect_from=["/cuts"])
    site.add_page("/news/a")
    reader = site.add_user("reader", content_roots=["/news"])
    targets = (
        "/hr/layoffs#x",
        "/hr/layoff",
        "/cuts",
        "/hr/",
        "../hr/layoffs.md",
        "../hr/nothing.md",
        "../../hr/no/",
    )
    targets += "../hr/layoffs", "../hr/nothing"
    page = site.add_page("/news/from", body=" ".join(f"[a]({each})" for each in (*targets, "/news/layoffs")))
    *outside, inside = site.core.links.of_page(reader, page.id, "outgoing").items
    assert len({(link.status, link.reason, link.leads_to, link.suggestion) for link in outside}) == 1
    assert (outside[0].status, inside.status, inside.suggestion) == ("unknown", "broken", None)
    assert site.core.links.broken(reader).items == [inside]
    assert site.core.links.of_page(reader, site.page("/news/a").id, "incoming").total == 0


@pytest.mark.parametrize("address", ["/pub/secret", "/pub/folder/", "/docs/pub/old", "/docs/pub/shared"])
def test_an_outside_page_that_answers_to_an_inside_address_does_not_show(any_site, address):
    site = any_site
    reader = site.add_user("reader", content_roots=["/docs/pub"])
    site.add_page("/docs/pub/b", redirect_from=["/docs/pub/shared"])
    page = site.add_page("/docs/pub/a", body=f"[a]({address})")
    [alone] = site.core.links.of_page(reader, page.id, "outgoing").items
    site.add_page("/pub/secret")
    site.add_page("/pub/folder/secret")
    site.add_page("/hr/layoffs", redirect_from=["/docs/pub/old"], permalink="/docs/pub/shared")
    assert site.core.links.of_page(reader, page.id, "outgoing").items == [alone]
    assert alone.status == ("ok" if "shared" in address else "broken")

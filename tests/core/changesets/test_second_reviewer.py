import pytest

from copydesk import Conflict, Forbidden


@pytest.fixture
def people(site):
    site.add_page("/legal/terms", title="Terms")
    site.add_page("/news", title="News")
    site.set_policy(secondReviewerPaths=["legal/"])
    return site.add_user("ann"), site.add_user("bo")


def retitle(path):
    return lambda content: content.set_field(path, "title", "New")


@pytest.mark.parametrize(
    "edit",
    [
        retitle("/legal/terms"),
        lambda content: content.create("/legal/new", {}),
        lambda content: content.move("/news", "/legal/news"),
        lambda content: content.move("/legal/terms", "/terms"),
        lambda content: content.delete("/legal/terms"),
    ],
)
def test_nobody_applies_their_own_changes_in_a_guarded_subtree(site, people, edit):
    staged = site.stage(edit)
    site.sets.approve(site.admin, staged)
    with pytest.raises(Forbidden, match=r"/legal/.* needs a second reviewer"):
        site.sets.apply(site.admin, staged)
    assert site.sets.apply(people[0], staged).status == "applied"


def test_elsewhere_and_without_the_guarded_change_they_do(site, people):
    ann, _ = people
    staged = site.stage(retitle("/news"), retitle("/legal/terms"), actor=ann)
    site.sets.leave_out(ann, staged, site.changes(staged)[0].id)
    site.sets.apply(ann, staged)
    assert (site.page("/news").title, site.page("/legal/terms").title) == ("New", "Terms")


def test_an_amendment_needs_a_second_look_too_and_ends_an_approval(site, people):
    ann, bo = people
    staged = site.stage(retitle("/legal/terms"), actor=ann)
    reviewed = site.sets.approve(bo, staged).revision
    site.sets.amend(bo, staged, site.changes(staged)[0].id, "Bo's")
    for person in people:
        with pytest.raises(Forbidden):
            site.sets.apply(person, staged)
    with pytest.raises(Conflict):
        site.sets.approve(ann, staged, reviewed)
    site.sets.approve(ann, staged)
    site.sets.apply(bo, staged)
    assert site.page("/legal/terms").title == "Bo's"


def test_a_page_that_has_been_moved_there_since_counts(site, people):
    staged = site.stage(retitle("/news"))
    site.sets.apply(people[0], site.stage(lambda content: content.move("/news", "/legal/news")))
    with pytest.raises(Forbidden, match="/legal/news"):
        site.sets.apply(site.admin, staged)


def test_an_authors_approval_does_not_erase_a_colleagues(site, people):
    ann, bo = people
    site.set_policy(secondReviewerPaths=["/Legal"])
    staged = site.stage(retitle("/legal/terms"), actor=ann)
    assert not site.sets.second_look(ann, staged).lets(ann.id)
    for person in bo, ann:
        site.sets.approve(person, staged)
    assert site.sets.apply(ann, staged).status == "applied"

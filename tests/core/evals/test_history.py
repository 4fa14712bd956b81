import pytest

from copydesk import InvalidInput, ModelError
from copydesk.evals import history
from copydesk.evals.definition import TEST
from copydesk.evals.store import ResultQuery
from support.evals import add_test, execute, says


def passing(site, test, passes, of=10, **options):
    site.model.script(*["yes"] * passes, *["no"] * (of - passes))
    return execute(site, test, runCount=of, **options)


def accept(site, execution):
    site.core.evals.history.set_baseline(site.admin, execution.test_id, execution.runs[0].id)


def stored(site, **query):
    return site.core.evals.history.listing(site.admin, ResultQuery(**query)).items


def test_metrics_sum_up_the_repeats(site):
    execution = passing(site, add_test(site, says("yes")), 1, of=4)
    metrics = execution.default_metrics
    assert (metrics.pass_rate, metrics.pass_at_k, metrics.pass_to_the_k, metrics.score) == (0.25, 1, 0, 0.25)
    assert metrics.tokens == sum(run.outcome.token_usage.total_tokens for run in execution.runs) > 0


def test_a_regression_is_a_fall_below_the_baseline(site):
    test = add_test(site, says("yes"))
    first = passing(site, test, 8, tolerance=0.5)
    assert first.is_regression
    accept(site, first)
    assert not passing(site, test, 8).is_regression
    assert passing(site, test, 7).is_regression
    assert not passing(site, test, 7, tolerance=0.1).is_regression
    assert site.core.definitions.get(site.admin, TEST, test.id).version == 1


def test_each_variation_has_its_own_baseline_though_its_id_changes(site):
    site.model.concurrency = 1
    site.model.script("yes", "no")
    accept(site, execute(site, add_test(site, says("yes"), variations=[{"name": "weak"}])))
    test = site.change("test", "check", variations=[{"name": "new"}, {"name": "weak"}])
    site.model.script("yes", "no", "no")
    assert [part.is_regression for part in execute(site, test).parts] == [False, True, False]


def test_errors_alone_are_no_baseline(site):
    site.model.script(ModelError("Down."))
    with pytest.raises(InvalidInput, match="only errors"):
        accept(site, execute(site, add_test(site, says("yes"))))


def test_old_executions_are_dropped_but_never_the_baseline(any_site, monkeypatch):
    monkeypatch.setattr(history, "KEPT_EXECUTIONS", 2)
    test = add_test(any_site, says("yes"))
    accept(any_site, baseline := passing(any_site, test, 2, of=2))
    later = [passing(any_site, test, 1, of=2) for _ in range(3)]
    kept = [run.id for execution in (later[2], later[1], baseline) for run in execution.runs]
    assert [result.id for result in stored(any_site)] == kept
    assert [result.id for result in stored(any_site) if result.is_baseline] == [baseline.runs[0].id]
    any_site.core.definitions.delete(any_site.admin, TEST, test.id)
    assert stored(any_site) == []


def test_results_are_filtered_whatever_the_reply_held(any_site):
    any_site.model.concurrency = 1
    any_site.model.script("x" * 30_000 + " yes", "no \x00 \ud800")
    test = add_test(any_site, says("yes"), variations=[{"name": "v"}])
    execution = execute(any_site, test)
    passed, failed = execution.runs
    assert stored(any_site, status="Passed") == [passed]
    assert stored(any_site, variation_id=test.body.variations[0].id) == [failed]
    assert stored(any_site, batch_id=execution.batch_id, test_id=test.id) == [passed, failed]
    assert len(passed.transcript.final_output) < 21_000

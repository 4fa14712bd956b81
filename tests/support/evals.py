"""Adding and running tests of agents."""

from copydesk import schemas
from copydesk.agents.agent import AGENT
from copydesk.evals.cases import EvalOptions
from copydesk.evals.definition import TEST


def grader(type_id, negate=False, severity="Error", weight=1, **config):
    use = {"negate": negate, "severity": severity, "weight": weight}
    return {"graderTypeId": type_id, "name": type_id, "config": config, **use}


def says(phrase, **use):
    return grader("contains", searchPattern=phrase, **use)


def define(site, kind, alias, **fields):
    return site.core.definitions.create(site.admin, kind, {"alias": alias, "name": alias, **fields})


def add_test(site, *graders, alias="check", agent="assistant", task=None, **fields):
    document = {
        "testFeatureId": "agent",
        "testTargetId": str(site.core.definitions.get(site.admin, AGENT, agent).id),
        "testFeatureConfig": {"message": "Hello"} if task is None else task,
        "graders": list(graders),
    }
    return define(site, TEST, alias, **document | fields)


def execute(site, test, **options):
    (execution,) = site.core.evals.run(site.admin, [test], schemas.load(EvalOptions, options, "The options"))
    return execution


def result_of(site, *graders, **fields):
    (result,) = execute(site, add_test(site, *graders, **fields)).runs
    return result

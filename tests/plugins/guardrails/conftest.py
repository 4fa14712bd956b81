import pytest

from copydesk import Inspection, schemas
from copydesk_plugins.guardrails import register_evaluators


class Rule:
    """An evaluator with its config, as the API takes it."""

    def __init__(self, evaluator_id, model=None, **config):
        self.evaluator = next(each for each in register_evaluators() if each.id == evaluator_id)
        self.config = schemas.load(self.evaluator.config, config, "The rule", strict=True)
        self.model = model

    def findings(self, text):
        return list(self.evaluator.find(Inspection(text=text, config=self.config, model=self.model)))

    def spans(self, text):
        return [finding.span for finding in self.findings(text)]

    def found(self, text):
        return [text[start:end] for start, end in self.spans(text)]

    def settled(self, text, earlier=0):
        return self.evaluator.settled(Inspection(text=text, config=self.config, model=self.model), earlier)


@pytest.fixture
def rule():
    return Rule

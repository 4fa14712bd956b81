"""The `json-schema` grader."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from marshmallow import ValidationError
from marshmallow.validate import Length

from copydesk import Grade, Grader, InvalidInput, ModelError, Submission, parse_output
from copydesk_plugins.guardrails.graders.wording import names_in


@dataclass(frozen=True, kw_only=True)
class JsonConfig:
    schema: Annotated[dict[str, Any], "A JSON Schema."] = field(default_factory=dict)
    expected_keys: Annotated[str, Length(max=10_000), "With commas between, and dots to go deeper."] = ""
    require_all_keys: Annotated[bool, "Otherwise one of them is enough."] = True

    def __post_init__(self) -> None:
        try:
            parse_output("null", self.schema)
        except InvalidInput as error:
            raise ValidationError(error.message, "schema") from error
        except ModelError:
            pass  # The schema can be used, and null does not fit it.


def _grade(submission: Submission) -> Grade:
    config: JsonConfig = submission.config
    try:
        value = parse_output(submission.text, config.schema, repair=False)
    except ModelError as error:
        return Grade(False, "The reply is empty." if error.code == "empty" else error.message)
    keys = names_in(config.expected_keys)
    missing = [key for key in keys if not _has(value, key)]
    if missing and (config.require_all_keys or missing == keys):
        return Grade(False, f"The JSON lacks {', '.join(missing)}.")
    return Grade(True, "The reply holds JSON of that shape.")


def _has(value: Any, path: str) -> bool:
    for key in path.split("."):
        if not (isinstance(value, dict) and key in value):
            return False
        value = value[key]
    return True


JSON_SCHEMA = Grader(
    id="json-schema",
    name="Is JSON of a shape",
    description="The reply holds JSON that fits a schema, or has certain keys.",
    config=JsonConfig,
    grade=_grade,
)

"""What a reply tells beyond OpenAI's keys."""

from copydesk import schemas
from copydesk.inquiries.inquiry import Answer
from copydesk_web.chat_api.parameters import file_id
from copydesk_web.chat_api.routing import links
from copydesk_web.documents import Json

_CUT_OFF = "The reply was cut off at max_tokens or the profile's limit. Any edits that it made were not kept."


def extras_of(answer: Answer) -> Json:
    run = answer.run
    extras = {
        "session_id": answer.session_id,
        "run_id": str(run.id),
        "change_set": answer.change_set_status
        and {
            "id": str(run.change_set_id),
            "status": answer.change_set_status.value,
            "url": links().review(run),
        },
        "waiting": run.waiting and schemas.dump(run.waiting) | {"url": links().run(run)},
        "attachments": [
            {"id": file_id(each.id), "filename": each.file.name, "bytes": each.file.size}
            for each in answer.files
        ],
        "warnings": [*answer.warnings, *([_CUT_OFF] if run.error else [])],
    }
    return {name: value for name, value in extras.items() if value}

"""The manual's table of limits gives the numbers that the code has."""

import pkgutil
import re
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

from marshmallow.validate import Range

from copydesk import schemas

TABLE = (Path(__file__).parent.parent / "docs" / "limits.md").read_text(encoding="utf-8")
UNITS = {"million": 10**6, "MB": 10**6, "GB": 10**9, "minute": 60, "hour": 3600, "day": 86_400}


def code(module, *names):
    return [pkgutil.resolve_name(f"{module}:{name}") for name in names]


def core(module, *names):
    return code(f"copydesk.{module}", *names)


def web(module, *names):
    return code(f"copydesk_web.{module}", *names)


def plugin(module, *names):
    return code(f"copydesk_plugins.{module}", *names)


def most(found, field):
    return [note.max for note in schemas.markers(*found)[field] if isinstance(note, Range)]


def times(unit, found):
    return [UNITS[unit] * each for each in found]


def in_the_code():
    """In the order in which each row names them."""
    return {
        "A request's body": web("app", "MAX_REQUEST_BYTES"),
        "Items in one page of a list": most(web("api.routing", "Paging"), "take"),
        "Open streams and chat turns in a process": web("api.streams", "MAX_STREAMS"),
        "Background runs at once in a process": code("copydesk_persistence.engine", "RUNS_AT_ONCE"),
        "A write that waits for another, on SQLite": code("copydesk_sqlite.database", "BUSY_SECONDS"),
        "A worker's silence": core("config", "Config.takeover_seconds"),
        "Work in hand after SIGTERM": core("config", "Config.drain_seconds"),
        "Audit entries; a run's events; usage figures": times(
            "day", core("policy", "Retention.audit_days", "Retention.event_days", "Retention.usage_days")
        ),
        "A browser's session; a sign-in or reset link": core(
            "accounts.sign_in", "SESSION_LIFETIME", "LINK_LIFETIME"
        ),
        "Wrong passwords for a name at an address; for a name; at an address": core(
            "accounts.throttle",
            "GUESSES_PER_USERNAME_AND_ADDRESS",
            "GUESSES_PER_USERNAME",
            "GUESSES_PER_ADDRESS",
            "GUESS_WINDOW",
        ),
        "A user's tokens": core("accounts.token_service", "MAX_TOKENS"),
        "Wrong PINs, over all channels": core("channels.pin", "PinRules.max_pin_attempts")
        + times("hour", core("channels.pin", "PinRules.lockout_hours")),
        "A page": core("content.items", "MAX_PAGE_CHARACTERS"),
        "A page's path": core("content.paths", "MAX_PATH_LENGTH", "MAX_NAME_BYTES"),
        "A Markdown file": core("folders.files", "MAX_FILE_BYTES"),
        "A media file": core("media.blobs", "MAX_FILE_BYTES"),
        "An import in the browser, unpacked": web("backoffice.unpacking", "MAX_FILES", "MAX_BYTES"),
        "A table as a source": plugin("tables.grid", "MAX_FILE_BYTES", "MAX_CELLS"),
        "A document for knowledge": plugin(
            "documents.limits", "MAX_FILE_BYTES", "MAX_CHARACTERS", "MAX_CPU_SECONDS"
        ),
        "A search's query": core("search.finder", "LONGEST_QUERY")
        + core("search.keywords", "MAX_QUERY_WORDS"),
        "Model calls for one prompt or page": core("agents.agent", "StandardConfig.max_steps"),
        "One model call": core("providers.profiles", "ChatSettings.timeout_seconds"),
        "Silence of a model's server": plugin("remote_models.http.settings", "ServerSettings.silence_timeout")
        + plugin("remote_models.ollama.settings", "Settings.silence_timeout"),
        "Retries of a model call": core("providers.model", "MAX_RETRIES", "RETRY_BUDGET_SECONDS"),
        "One tool call": core("tools.tool", "Tool.timeout"),
        "A tool's result": core("tools.toolbox", "MAX_RESULT_CHARACTERS"),
        "Pages of a sweep at once; pages named in a run": most(core("runs.run", "RunRequest"), "concurrency")
        + core("runs.run", "MAX_NAMED_PATHS"),
        "Crashes in one step": core("runs.executor", "MAX_CRASHES"),
        "Subagents: levels; tasks for one prompt or page": core("subagents.access", "MAX_DEPTH")
        + core("subagents.delegating", "MAX_DELEGATIONS"),
        "A user's schedules": core("schedules.service", "MAX_SCHEDULES"),
        "A webhook's answer; its retries": core("webhooks.calling", "CALL_SECONDS")
        + core("webhooks.announcement", "PATIENCE"),
        "A mounted MCP server's tools; one result": core("mounts.catalog", "MAX_TOOLS")
        + core("mounts.results", "MAX_CHARACTERS"),
        "A request's messages": web("chat_api.messages", "MAX_MESSAGES")
        + web("api.messages", "MAX_CHARACTERS"),
        "A message in the copilot": core(
            "conversations.asking", "MAX_QUESTION_CHARACTERS", "MAX_ATTACHMENTS"
        ),
        "The copilot's replies under way, for a user; in a process": core(
            "conversations.asking", "MAX_TURNS_AT_ONCE"
        )
        + core("conversations.chats", "MAX_TURNS_IN_A_PROCESS"),
        "Earlier questions that the model is given": core("conversations.recalling", "MAX_RECALLED_TURNS"),
        "An idle session": core("inquiries.session", "IDLE_LIMIT"),
        "Waiting for a session's last turn": core("inquiries.queueing", "PATIENCE_SECONDS"),
        "An attached file; an image": core("conversations.uploads", "MAX_UPLOAD_BYTES")
        + core("providers.chat", "MAX_IMAGE_BYTES"),
        "A user's uploads": core("conversations.uploads", "MAX_UPLOADS_OF_A_USER", "MAX_BYTES_OF_A_USER"),
        "Scanned pages of a document": core("conversations.reading", "MAX_TRANSCRIBED_PAGES"),
        "A user's memories": core("memory.memory", "MAX_MEMORIES", "MAX_CHARACTERS"),
        "Texts to embed in a request": core("embeddings.service", "MAX_TEXTS", "MAX_CHARACTERS"),
        "Artifacts": code("copydesk_deploy.plan", "MAX_FILES", "MAX_BYTES"),
        "Deployments that a rollback reaches": code("copydesk_deploy.service", "MAX_REVERSIBLE"),
        "Runs of one test": core("evals.definition", "MAX_RUNS"),
        "A book's chapters": plugin("books.story.shapes", "MAX_CHAPTERS"),
        "An author's runs at once": plugin("books.job", "Settings.runs_at_once"),
        "A team's members; a plan's tasks; its levels": plugin("teams.job", "MAX_MEMBERS")
        + plugin("teams.plans.plan", "MAX_TASKS", "MAX_DEPTH"),
        "A team's input files": plugin("teams.job", "MAX_INPUT_FILES", "MAX_INPUT_CHARACTERS"),
        "A workspace's file": core("workspaces.workspace", "MAX_FILE_BYTES"),
        "A workspace, with its versions": core("workspaces.workspace", "MAX_FILES", "MAX_BYTES"),
        "One call on a document": plugin("office.operations", "MAX_OPERATIONS")
        + plugin("office.apart", "MAX_CPU_SECONDS", "MAX_MEMORY_BYTES"),
        "Cells in one edit of a workbook": plugin("office.sheets.editing.editor", "MAX_CELLS"),
        "A deck's slides; a report's pages": plugin("office.decks.making", "MAX_SLIDES")
        + plugin("office.reports.pages", "MAX_PAGES"),
        "Fetching a page": plugin("browsing.fetching", "MAX_BYTES", "SECONDS"),
        "Browsers at once in a process": plugin("browsing.browser.process", "AT_ONCE"),
        "A mail that is read": plugin("mail.servers.fetching", "MAX_MESSAGE_BYTES"),
        "A mail that is sent": plugin(
            "mail.sending.sending", "MAX_RECIPIENTS", "MAX_FILES", "MAX_FILE_BYTES"
        ),
        "A text to speak; a recording to transcribe": core(
            "speech.audio", "MAX_CHARACTERS", "MAX_FILE_BYTES", "MAX_SECONDS"
        ),
        "A call; a call on hold": times(
            "minute", plugin("telephone.settings", "SipSettings.max_call_minutes")
        )
        + plugin("telephone.sip.leg", "HOLD_SECONDS"),
        "A file on Telegram; an album; a voice message": plugin(
            "telegram.attachments", "MAX_FILE_BYTES", "MAX_ALBUM_BYTES"
        )
        + plugin("telegram.voice", "MAX_SECONDS"),
        "One person's waiting messages on Telegram": plugin("telegram.backlog", "MAX_WAITING"),
    }


def quantities(text):
    """In bytes, seconds or pieces."""
    found = re.findall(rf"(\d+(?:[,.]\d+)*)(?: ({'|'.join(UNITS)}))?", text)
    return [Decimal(number.replace(",", "")) * UNITS.get(unit, 1) for number, unit in found]


def test_each_row_has_the_numbers_of_its_constants():
    rows = re.findall(r"^\| \[(.+?)\]\(.+?\) \| (.+?) \|", TABLE, re.MULTILINE)
    assert {what: quantities(limit) for what, limit in rows} == {
        what: [each.total_seconds() if isinstance(each, timedelta) else each for each in found]
        for what, found in in_the_code().items()
    }

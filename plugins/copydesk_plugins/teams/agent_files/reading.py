"""Reading agent files: YAML, with each agent's prompt in `NAME_instructions.txt`."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import yaml

from copydesk import InvalidInput, decode_text
from copydesk_plugins.teams.loose import fields_of, first, list_of, text_of

YAML_SUFFIXES = (".yaml", ".yml")
PROMPT_SUFFIX = "_instructions.txt"
MAX_FILES = 200
MAX_FILE_BYTES = 200_000
MAX_AGENTS = 100
MAX_NESTING = 20


@dataclass(frozen=True, kw_only=True)
class AgentFile:
    source: str
    name: str
    role: str
    goal: str
    model: str
    instructions: str
    leads: bool
    team: list[str]

    @property
    def alias(self) -> str:
        return alias_for(self.name)


class _Loader(yaml.BaseLoader):
    """It reads every value as text, so that a name such as `no` or `007` stays as it was written."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        keys = set()
        for key, _ in node.value:
            if key.value in keys:
                problem = f"`{key.value:.100}` is given twice. Put a line `---` between two agents"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            keys.add(key.value)
        for merged in list_of(mapping.pop("<<", None)):
            mapping = merged | mapping if isinstance(merged, dict) else mapping
        return mapping


def alias_for(name: str) -> str:
    letters = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    return "-".join(re.findall(r"[A-Za-z0-9_-]+", letters))


def is_agent_file(name: str) -> bool:
    """Not what macOS leaves beside one."""
    is_hidden = PurePosixPath(name).name.startswith(".")
    return name.lower().endswith((*YAML_SUFFIXES, PROMPT_SUFFIX)) and not is_hidden


def read_agents(files: Mapping[str, bytes]) -> list[AgentFile]:
    """Other files are ignored. Raises `InvalidInput`, naming the file."""
    wanted = {name: data for name, data in files.items() if is_agent_file(name)}
    if len(wanted) > MAX_FILES:
        raise InvalidInput(f"An import takes {MAX_FILES} files. Split it up.")
    texts = {name: _text(name, data) for name, data in wanted.items()}
    prompts = {
        alias_for(PurePosixPath(name).name[: -len(PROMPT_SUFFIX)]).lower(): text.strip()
        for name, text in texts.items()
        if name.lower().endswith(PROMPT_SUFFIX)
    }
    agents: dict[str, AgentFile] = {}
    for name in filter(lambda name: name.lower().endswith(YAML_SUFFIXES), texts):
        for entry in _entries(name, texts[name]):
            agent = _agent(name, fields_of(entry), prompts)
            if other := agents.get(agent.alias.lower()):
                raise InvalidInput(f"{other.source} and {name} both define {agent.alias!r}. Rename one.")
            if len(agents) == MAX_AGENTS:
                raise InvalidInput(f"An import takes {MAX_AGENTS} agents. Split it up.")
            agents[agent.alias.lower()] = agent
    if not agents:
        raise InvalidInput("No agent was found. Give .yaml files, each with a name, a role and a goal.")
    return list(agents.values())


def _text(name: str, data: bytes) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise InvalidInput(f"{name} is too large. An agent file may have {MAX_FILE_BYTES:,} bytes.")
    try:
        return re.sub("\r\n?", "\n", decode_text(data).text).removesuffix("\x1a")
    except InvalidInput as error:
        raise InvalidInput(f"{name} cannot be read. {error.message}") from error


def _entries(name: str, text: str) -> Iterator[Any]:
    """A file holds one agent, a list of them, or several documents."""
    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):  # The parser slows down with each open bracket.
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                raise InvalidInput(f"{name} nests more than {MAX_NESTING} levels deep.")
        documents = list(yaml.load_all(text, _Loader))
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # An escape may be beyond Unicode.
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        where = f", at line {mark.line + 1}" if mark else ""
        raise InvalidInput(
            f"{name} is not YAML{where}: {problem or 'it has a character that cannot be read'}."
        ) from error
    for document in documents:
        yield from list_of(fields_of(document).get("agents", document))


def _agent(source: str, fields: dict[str, Any], prompts: Mapping[str, str]) -> AgentFile:
    fields = {key: value for key, value in fields.items() if value not in ("~", "null", "Null", "NULL")}
    if fields.keys().isdisjoint(("role", "goal", "delegation", "team", "instructions", "model")):
        raise InvalidInput(f"{source} does not describe an agent. Give it a name, a role and a goal.")
    for key in "name", "role", "goal", "model", "instructions", "systemprompt", "delegation":
        if not isinstance(fields.get(key, ""), str):
            raise InvalidInput(f"In {source}, `{key}` must be one text, and not a list or a mapping.")
    name = text_of(fields.get("name")) or PurePosixPath(source).stem
    if not alias_for(name):
        raise InvalidInput(f"In {source}, the name {name[:100]!r} needs Latin letters or digits.")
    team = fields.get("team")
    names = team.split(",") if isinstance(team, str) else list_of(team)
    if not all(isinstance(each, str) for each in names):
        raise InvalidInput(f"In {source}, `team` must be a list of names.")
    delegation = text_of(fields.get("delegation")).lower()
    if delegation not in ("", "true", "yes", "on", "false", "no", "off"):
        raise InvalidInput(f"In {source}, `delegation` must be true or false.")
    members = [each.strip() for each in names if each.strip()]
    by_name, by_file = (prompts.get(alias_for(key).lower(), "") for key in (name, PurePosixPath(source).stem))
    return AgentFile(
        source=source,
        name=name,
        role=text_of(fields.get("role")) or name,
        goal=text_of(fields.get("goal")),
        model=text_of(fields.get("model")),
        instructions=by_name or text_of(first(fields, "instructions", "systemprompt")) or by_file,
        leads=delegation in ("true", "yes", "on") if delegation else bool(members),
        team=members,
    )

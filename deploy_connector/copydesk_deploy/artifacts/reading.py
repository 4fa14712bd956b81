"""From files to artifacts. Each file's format is told from the file itself."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from copydesk.errors import InvalidInput
from copydesk.plugins.registry import Registry
from copydesk.wording import count, suggestion
from copydesk_deploy import uda
from copydesk_deploy.artifacts import json_format, overrides
from copydesk_deploy.artifacts.artifact import Artifact
from copydesk_deploy.artifacts.overrides import Overrides
from copydesk_deploy.artifacts.parsing import parse_object
from copydesk_deploy.plan import Source
from copydesk_deploy.report import Report, Subject


@dataclass
class Reading:
    artifacts: list[Artifact] = field(default_factory=list)
    overrides: dict[str, tuple[str, Overrides]] = field(default_factory=dict)
    """For each environment, its file and what that says."""
    broken: set[str] = field(default_factory=set)
    """The names of the files that cannot be used, in lower case and without their folders."""


def read_source(source: Source, registry: Registry, report: Report) -> Reading:
    reading, others, faults = Reading(), source.others, dict(source.unreadable)
    for file in sorted(source.files):
        try:
            others += not _take(file, source.files[file], registry, reading)
        except InvalidInput as error:
            faults[file] = error.message
    for file, fault in sorted(faults.items()):
        report.problem("bad_file", Subject(file=file), fault)
        reading.broken.add(PurePosixPath(file).name.casefold())
    if not (reading.artifacts or faults):
        report.problem(
            "no_artifacts", Subject(), "There are no artifacts. Name a folder that holds an export."
        )
    if others:
        report.notes.append(
            f"Took {count(len(reading.artifacts), 'artifact')}, and left {count(others, 'other file')}."
        )
    return reading


def _take(file: str, text: str, registry: Registry, reading: Reading) -> bool:
    """Whether the file is one of ours."""
    name = PurePosixPath(file).name.casefold()
    if name.endswith(".uda"):
        reading.artifacts.append(uda.read(text, file, registry))
        return True
    content = parse_object(text)
    if environment := overrides.environment_of(file):
        if environment in reading.overrides:
            raise InvalidInput(f"{reading.overrides[environment][0]} is for the same environment. Join them.")
        reading.overrides[environment] = file, overrides.read(content)
        return True
    if "override" in name and not json_format.is_artifact(content):
        raise InvalidInput("If it holds overrides, give it a name like overrides.production.json.")
    # A file that has lost its first lines must not pass for a stranger's, or --prune would delete.
    if not json_format.is_artifact(content) and name.partition(".")[0] not in registry.kinds:
        return False
    artifact = json_format.read(content, file)
    kind = registry.kinds.get(artifact.kind)
    if kind is None:
        known = [kind.name for kind in registry.kinds.values() if kind.deploys]
        raise InvalidInput(
            f"The target knows no kind {artifact.kind!r:.80}. Install its plugin there, or correct it."
            f" {suggestion(artifact.kind[:80], known)}"
        )
    if not kind.deploys:
        raise InvalidInput(f"Each site keeps its own {kind.name}. Remove this file.")
    reading.artifacts.append(artifact)
    return True

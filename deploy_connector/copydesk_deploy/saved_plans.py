"""A plan that is kept in a file, to be reviewed and applied later."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from copydesk import schemas
from copydesk.errors import Conflict, InvalidInput
from copydesk.folders.files import write_files
from copydesk_deploy.artifacts.folders import is_saved_plan, read_text
from copydesk_deploy.artifacts.parsing import parse_object
from copydesk_deploy.plan import Options

PLAN_FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class SavedPlan:
    """It holds no artifacts. They are read again, and the fingerprint shows whether they still fit."""

    folder: str
    relative_folder: str
    """From the plan's own folder, for a job that has the same checkout in another place."""
    target: str | None = None
    options: Options
    fingerprint: str

    def artifacts(self, file: Path) -> Path:
        for folder in file.parent / self.relative_folder, Path(self.folder):
            if folder.is_dir():
                return folder
        raise Conflict(
            f"The artifacts of this plan are no longer in {self.folder}. Plan again.", code="stale_plan"
        )


def make_way(file: Path) -> None:
    """Remove an earlier plan, so that it cannot pass for this one if this one fails."""
    if file.exists() and not (file.is_file() and (not file.stat().st_size or is_saved_plan(read_text(file)))):
        raise InvalidInput(f"{file} is no plan, and would be overwritten. Name another file.")
    file.unlink(missing_ok=True)


def save(file: Path, folder: Path, target: str | None, options: Options, plan: dict[str, Any]) -> None:
    saved = SavedPlan(
        folder=str(folder.resolve()),
        relative_folder=Path(os.path.relpath(folder.resolve(), file.parent.resolve())).as_posix(),
        target=target,
        options=options,
        fingerprint=plan["fingerprint"],
    )
    content = {"planFormat": PLAN_FORMAT, **schemas.dump(saved), **plan}
    write_files(file.parent, {file.name: (json.dumps(content, indent=2) + "\n").encode()}, ())


def load(file: Path) -> SavedPlan:
    try:
        content = parse_object(read_text(file))
    except InvalidInput as error:
        raise InvalidInput(f"{file}: {error.message}") from error
    if content.get("planFormat") != PLAN_FORMAT:
        raise InvalidInput(
            f"{file} is no plan of this release. Name a folder of artifacts, or what `plan --out` wrote."
        )
    return schemas.load(SavedPlan, content, str(file))

"""A site that is reached through its management API."""

from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx2

from copydesk import schemas
from copydesk.deployments.store import Deployment
from copydesk.errors import Conflict, CopydeskError, InvalidInput
from copydesk.urls import is_loopback
from copydesk.values import Listing
from copydesk_deploy.plan import DeployPlan, Export, Request, Rollback, Selection
from copydesk_deploy.remote.environments import Environment

T = TypeVar("T")

_TIMEOUT = httpx2.Timeout(connect=15, write=300, read=3600, pool=15)  # Tests on a slow model take long.


class RemoteDeploys:
    """Has the methods of `Deploys`. No request is repeated, and no redirect followed."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._name = f"{environment.name} ({environment.url})"

    @property
    def is_in_the_clear(self) -> bool:
        return self._environment.url.lower().startswith("http:") and not self._is_loopback

    def export(self, selection: Selection) -> Export:
        return self._as(Export, self._ask("GET", "export", params=schemas.dump(selection)))

    def plan(self, request: Request) -> DeployPlan:
        return self._as(DeployPlan, self._ask("POST", "plan", json=schemas.dump(request)))

    def apply(self, request: Request) -> DeployPlan:
        return self._as(DeployPlan, self._ask("POST", "apply", writes=True, json=schemas.dump(request)))

    def plan_rollback(self, request: Rollback) -> DeployPlan:
        return self._as(DeployPlan, self._ask("POST", "rollback/plan", json=schemas.dump(request)))

    def roll_back(self, request: Rollback) -> DeployPlan:
        return self._as(DeployPlan, self._ask("POST", "rollback", writes=True, json=schemas.dump(request)))

    def history(self, skip: int, take: int) -> Listing[Deployment]:
        page = self._as(_History, self._ask("GET", "history", params={"skip": skip, "take": take}))
        return Listing(page.total, page.items)

    @property
    def _is_loopback(self) -> bool:
        return is_loopback(urlsplit(self._environment.url).hostname or "")

    def _ask(self, method: str, route: str, *, writes: bool = False, **content: Any) -> Any:
        doubt = " It may have been carried out: see `copydesk deploy history`." * writes
        try:
            answer = httpx2.request(
                method,
                f"{self._environment.url}/api/v1/deploy/{route}",
                headers={"Authorization": f"Bearer {self._environment.token}"},
                timeout=_TIMEOUT,
                trust_env=not self._is_loopback,
                **content,
            )
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.InvalidURL) as error:
            raise CopydeskError(f"{self._name} cannot be reached: {error}.", code="unreachable") from error
        except httpx2.HTTPError as error:
            raise CopydeskError(
                f"{self._name} did not answer: {error}.{doubt}", code="unreachable"
            ) from error
        try:
            body = answer.json()
        except (ValueError, RecursionError):
            body = None
        if isinstance(body, dict) and ("outcome" in body or (answer.is_success and not writes)):
            return body
        raise self._refusal(answer, body, doubt if answer.is_success or answer.is_server_error else "")

    def _refusal(self, answer: httpx2.Response, body: Any, doubt: str) -> CopydeskError:
        status = answer.status_code
        if answer.is_redirect:
            return CopydeskError(
                f"{self._name} redirects to {answer.headers.get('Location')}. Use its final URL."
            )
        if isinstance(body, dict) and "detail" in body and body.get("code") != "not_found":
            kind = Conflict if status == httpx2.codes.CONFLICT else CopydeskError
            verb = "failed" if answer.is_server_error else "refused"
            return kind(f"{self._name} {verb}: {body['detail']}{doubt}", code=str(body.get("code")))
        if status == httpx2.codes.CONTENT_TOO_LARGE:
            return CopydeskError(f"A proxy before {self._name} takes no request this large. Raise its limit.")
        return CopydeskError(
            f"{self._name} answered {status}, and not as a Copydesk does. Check its URL.{doubt}"
        )

    def _as(self, shape: type[T], body: Any) -> T:
        try:
            return schemas.load(shape, body, "Its answer")
        except InvalidInput as error:
            raise CopydeskError(
                f"{self._name} is no Copydesk of this release. {error.message:.300}"
            ) from error


@dataclass(frozen=True)
class _History:
    total: int
    items: list[Deployment]

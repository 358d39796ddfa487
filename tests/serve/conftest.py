from collections.abc import Iterator

import pytest

pytest.register_assert_rewrite("tests.serve.server")

from tests.harness.project import Project  # noqa: E402
from tests.serve.receivers import Webhook  # noqa: E402
from tests.serve.server import Server  # noqa: E402


@pytest.fixture
def server(project: Project) -> Iterator[Server]:
    """Not yet started."""
    with Server(project) as made:
        yield made


@pytest.fixture
def webhook(project: Project) -> Iterator[Webhook]:
    """The project reaches it as `${WEBHOOK}`."""
    with Webhook() as hook:
        project.environment["WEBHOOK"] = hook.url
        yield hook

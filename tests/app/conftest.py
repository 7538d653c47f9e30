import pytest

from cner_desktop.project.project import Project
from tests.app.user import User
from tests.project.helpers import add


@pytest.fixture
def user():
    user = User()
    yield user
    user.app.close_project()
    assert not user.answers, "A question that was expected never came."


@pytest.fixture
def reviewing(user, tmp_path):
    """Opens a project of these documents, whose scored entities arrive as suggestions."""

    def begin(*documents):
        project = Project.create(tmp_path / "study.cner", "ana")
        add(project, *documents)
        user.app.work_on(project)
        return user

    return begin

"""A restored warehouse catches up with files and pushes. The sources' suite has the databases."""

from tests.harness.project import Project
from tests.serve.server import Server

ITEMS = "SELECT id, name FROM staging.item ORDER BY id"


def test_files_are_loaded_again(project: Project) -> None:
    project.write("feeds: {item: {files: '*.csv', key: id, settle: 0s, fields: {id: integer}}}")
    (project.folder / "1.csv").write_text("id,name\n1,bolt\n2,nut\n")
    project.run()
    restore = project.store.back_up()
    (project.folder / "1.csv").write_text("id,name\n1,screw\n")
    (project.folder / "2.csv").write_text("id,name\n3,pin\n")
    project.run()

    restore()
    assert project.run() == {"item": (1, 1, 1)}
    assert project.tuples(ITEMS) == [(1, "screw"), (3, "pin")]


def test_pushes_must_be_sent_again(project: Project) -> None:
    project.write("feeds: {item: {capture: push, key: id, fields: {id: integer, name: text}}}")
    project.run()
    restore = project.store.back_up()
    for _ in range(2):
        assert project.tuples(ITEMS) == []
        with Server(project) as server:
            server.start().push("item", "id,name\n1,bolt\n").expect(200)
            server.settle()
            server.stop()
        assert project.tuples(ITEMS) == [(1, "bolt")]
        restore()
        project.run()

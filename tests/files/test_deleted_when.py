"""`deleted_when` in a feed of files."""

from tests.harness.project import Project


def test_a_column_that_only_starts_like_the_change_field_is_obeyed(project: Project) -> None:
    (project.folder / "item.csv").write_text("id,_changed\n1,no\n2,gone\n")
    project.write("""
        feeds:
          item: {files: item.csv, key: id, settle: 0s, deleted_when: "_changed = 'gone'"}
    """)
    project.rows("run")
    assert project.query("SELECT id FROM staging.item") == [{"id": "1"}]

"""Files far beyond real use are refused, in bounded memory. Large real ones are not."""

import resource
from pathlib import Path

import pytest

from tests.files.samples import packed
from tests.harness.drop import Drop

MB = 2**20
RECORDS = {
    "csv": (b'note\n"', b'"\n'),
    "jsonl": (b'{"note": "', b'"}\n'),
    "xml": (b"<r><p><note>", b"</note></p></r>"),
}


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (1500 * MB, 1500 * MB))


def refuse_within_memory(drop: Drop, path: Path, word: str) -> None:
    drop.configure(memory="256MB")
    drop.declare(path.name, reject_limit="unlimited")
    drop.project.command("run", preexec_fn=cap_memory).expect(1, path.name, word)


@pytest.mark.parametrize("extension", RECORDS)
def test_a_record_of_nine_megabytes_loads(drop: Drop, extension: str) -> None:
    before, after = RECORDS[extension]
    [(note,)] = drop.load(f"a.{extension}", before + b"x" * 9 * MB + after)
    assert len(note) == 9 * MB


@pytest.mark.parametrize("extension", RECORDS)
def test_a_record_of_gigabytes_is_refused(drop: Drop, extension: str) -> None:
    before, after = (packed(part, "zst") for part in RECORDS[extension])
    content = before + packed(b"x" * 16 * MB, "zst") * 256 + after
    refuse_within_memory(
        drop, drop.put(f"a.{extension}.zst", content), "too long" if extension == "xml" else "16 MB"
    )


def test_a_file_that_unpacks_without_end_is_refused(drop: Drop) -> None:
    blank_lines = packed((b" " * 65_535 + b"\n") * 256, "zst")
    content = packed(b'{"id": 1}\n', "zst") + blank_lines * 1024
    refuse_within_memory(drop, drop.put("a.jsonl.zst", content), "unpack")


def nested(extension: str, depth: int) -> str:
    if extension == "xml":
        return f"<r><p>{'<a>' * depth}1{'</a>' * depth}</p></r>"
    return f'{{"a": {"[" * depth}1{"]" * depth}}}\n'


@pytest.mark.parametrize("extension", ["jsonl", "xml"])
def test_sixty_levels_load(drop: Drop, extension: str) -> None:
    [(value,)] = drop.load(f"a.{extension}", nested(extension, 60))
    assert value.strip("[]") == "1"


@pytest.mark.parametrize("depth", [70, 500_000])
@pytest.mark.parametrize("extension", ["jsonl", "xml"])
def test_deeper_nesting_is_refused(drop: Drop, extension: str, depth: int) -> None:
    result = drop.refuse(f"a.{extension}", nested(extension, depth), f"a.{extension}")
    assert "64" in result.stderr or "depth" in result.stderr
    assert "XML_PARSE_HUGE" not in result.stderr


def test_a_header_of_a_hundred_thousand_names_is_refused(drop: Drop) -> None:
    header = ",".join(f"c{n}" for n in range(100_000))
    refuse_within_memory(drop, drop.put("a.csv", f"{header}\n{header.upper()}x\n"), "fields")


def test_more_than_a_million_rejects_stop_the_step(drop: Drop) -> None:
    drop.put("a.csv", "id\n" + "x\n" * 1_000_001)
    drop.declare(fields={"id": "integer"}, reject_limit="unlimited")
    drop.fail("a.csv", "a million")

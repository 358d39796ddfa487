"""XML: an element is a row, and its attributes and children are the fields."""

import socket

import pytest

from tests.files.samples import FIELDS, ROWS, STOCK, XML
from tests.harness.drop import Drop

pytestmark = pytest.mark.sanitized

LAYOUTS = {
    "one line": XML.replace("\n", ""),
    "indented values": XML.replace("Bolt", "\n  Bolt\n").replace("><", ">\n  <"),
    "byte order mark and crlf": "\ufeff" + XML.replace("\n", "\r\n"),
    "no declaration": XML.partition("\n")[2],
    "comments": XML.replace("<price>", "<!-- net --><price><?page 2?>"),
    "cdata": XML.replace("Bolt", "B<![CDATA[ol]]>t"),
    "character references": XML.replace("É", "&#201;").replace("œ", "&#x153;"),
    "default namespace": XML.replace("<parts>", '<parts xmlns="urn:parts">'),
    "prefixes": XML.replace("price", "p:price").replace("<parts>", '<parts xmlns:p="urn:parts">'),
    "other spellings of names": XML.replace("part_name", "Part-Name"),
    "document type": XML.replace("<parts>", "<!DOCTYPE parts>\n<parts>"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(drop: Drop, layout: str) -> None:
    assert drop.load("parts.xml", LAYOUTS[layout], fields=FIELDS) == ROWS


def test_record_picks_the_rows_at_any_depth(drop: Drop) -> None:
    content = XML.replace("<parts>", "<list><title>May</title><parts>") + "</list>"
    assert drop.load("parts.xml", content, record="part", fields=FIELDS) == ROWS


def test_deeper_children_are_named_by_their_path(drop: Drop) -> None:
    content = '<r><p id="1"><size unit="mm"><width>4</width></size></p></r>'
    drop.load("a.xml", content)
    assert drop.project.query("FROM staging.item") == [
        {"id": "1", "size.unit": "mm", "size.width": "4"}
    ]


def test_an_empty_element_is_null_unless_its_space_is_preserved(drop: Drop) -> None:
    content = '<r><p><a/><b xml:space="preserve"/><c xml:space="preserve"> x </c></p></r>'
    rows = drop.load("a.xml", content, fields={"a": "text", "b": "text", "c": "text"})
    assert rows == [(None, "", " x ")]


def test_a_bad_value_or_a_repeated_child_rejects_the_row(drop: Drop) -> None:
    bad = ['<p id="2"><qty>x</qty></p>', '<p id="3"><qty>1</qty><qty>2</qty></p>']
    content = "\n".join(["<r>", '<p id="1">', "<qty>5</qty></p>", *bad, "</r>"])
    assert drop.load("a.xml", content, fields=STOCK, reject_limit=2) == [(1, 5)]
    rejects = drop.rejects()
    assert [(each["line"], each["row"]) for each in rejects] == list(enumerate(bad, start=4))
    assert all("qty" in each["reason"] for each in rejects)


def test_line_numbers_go_beyond_sixteen_bits(drop: Drop) -> None:
    content = "<r>" + "\n" * 70_000 + '<p id="1" qty="x"/></r>'
    assert drop.load("a.xml", content, fields=STOCK, reject_limit=1) == []
    assert drop.rejected_lines() == [70_001]


def test_malformed_xml_fails_with_its_line(drop: Drop) -> None:
    content = '<r>\n<p id="1"/>\n<p id="2"></q>\n</r>'
    drop.refuse("a.xml", content, "a.xml", "3", reject_limit="unlimited")


def test_the_predefined_entities_are_read(drop: Drop) -> None:
    content = '<r><p a="&quot;&amp;"><b>&lt;&gt;&apos;&amp;amp;</b></p></r>'
    assert drop.load("a.xml", content) == [('"&', "<>'&amp;")]


@pytest.mark.parametrize("row", ["<p><a>&note;</a></p>", '<p a="&note;"/>'])
def test_a_declared_entity_is_not_expanded(drop: Drop, row: str) -> None:
    drop.refuse("a.xml", f'<!DOCTYPE r [<!ENTITY note "text">]><r>{row}</r>', "a.xml", "ntit")


def test_an_external_entity_is_not_read(drop: Drop) -> None:
    other = drop.put("other.txt", "not for loading")
    content = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{other.as_uri()}">]><r><p><a>&e;</a></p></r>'
    result = drop.refuse("a.xml", content, "a.xml", "ntit")
    assert "not for loading" not in str(result)


def test_an_external_document_type_is_not_fetched(drop: Drop) -> None:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/parts.dtd"
        assert drop.load("a.xml", f'<!DOCTYPE r SYSTEM "{url}"><r><p a="1"/></r>') == [("1",)]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_entities_that_multiply_are_refused(drop: Drop) -> None:
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    content = f'<!DOCTYPE r [<!ENTITY e0 "x">{entities}]><r><p><a>&e10;</a></p></r>'
    drop.refuse("a.xml", content, "a.xml", "ntit")

"""A record is whole or absent, and a row has its header."""

import json

import pytest

import sid

HEADER = ("Station", "Arrivals", "Delays", "Remark")
ROWS = [
    (f"{a}{b}", str(100 + 7 * i), str(i % 13), "Checked at noon. Signed by the guard")
    for i, (a, b) in enumerate(
        (a, b)
        for a in ("Ox", "Wey", "Ash", "Tam", "Lyn", "Bram")
        for b in ("ley", "den", "by", "well", "gate", "stead", "mouth", "cott")
    )
]
WANTED = 37
QUERY = f"How is {ROWS[WANTED][0]} doing?"
RULE = "+" + "-" * 60 + "+"


def aligned(row):
    return "".join(cell.ljust(12) for cell in row).rstrip()


# How to write a row, what is under the header, and what is between rows.
TABLES = {
    "pipes": (lambda row: f"| {' | '.join(row)} |", "\n|---|---|---|---|\n", "\n"),
    "no outer pipes": (" | ".join, "\n--- | --- | --- | ---\n", "\n"),
    "no rule": ("|".join, "\n", "\n"),
    "grid": (lambda row: f"| {' | '.join(row)} |", f"\n{RULE.replace('-', '=')}\n", f"\n{RULE}\n"),
    "box": (lambda row: f"│ {' │ '.join(row)} │", f"\n├{'─' * 40}┤\n", "\n"),
    "tabs": ("\t".join, "\n", "\n"),
    "commas": (",".join, "\n", "\n"),
    "commas and CRLF": (",".join, "\r\n", "\r\n"),
    "commas and spaces": (", ".join, "\n", "\n"),
    "commas and blank lines": (",".join, "\n\n", "\n\n"),
    "quoted": (lambda row: ",".join(f'"{cell}, so"' for cell in row), "\n", "\n"),
    "semicolons": (";".join, "\n", "\n"),
    "aligned": (aligned, "\n", "\n"),
    "aligned and ruled": (aligned, f"\n{aligned(['=' * 10] * 4)}\n", "\n"),
    "html": (lambda row: f"<tr><td>{'</td><td>'.join(row)}</td></tr>", "", ""),
    "html on many lines": (
        lambda row: "<tr>\n<td>{}</td>\n</tr>".format("</td>\n<td>".join(row)),
        "\n",
        "\n\n",
    ),
    "latex": (lambda row: " & ".join(row) + r" \\", "\n\\hline\n", "\n"),
}


def assert_whole_or_absent(page, text, records, *needed):
    for passages in page.views(QUERY, text):
        shown = "\n".join(passages)
        assert all(part in shown for part in (records[WANTED], *needed))
        for row, record in zip(ROWS[2:], records[2:], strict=True):
            assert (row[0] in shown) == (record in shown)
        assert shown.count("Signed by") <= sum(record in shown for record in records) + 1


@pytest.mark.parametrize("form", TABLES)
def test_a_row_is_whole_and_has_its_header(page, form):
    write, under_header, between = TABLES[form]
    rows = list(map(write, ROWS))
    table = write(HEADER) + under_header + between.join(rows)
    table = f"<table>{table}</table>" if "html" in form else table
    assert_whole_or_absent(page, table, rows, write(HEADER))
    assert_whole_or_absent(page, page.around(table), rows, write(HEADER))
    # A chunk may start anywhere in it.
    assert_whole_or_absent(page, table[table.index(ROWS[0][0]) + 9 :], rows)


def fields(row):
    return dict(zip(HEADER, row, strict=True))


def pretty(row):
    return "  " + json.dumps(fields(row), indent=2).replace("\n", "\n  ")


# How to write a record, what is between two, and what is around them all.
RECORDS = {
    "json": (lambda row: json.dumps(fields(row)), ", ", "[%s]"),
    "json in a wrapper": (
        lambda row: json.dumps(fields(row)),
        ",",
        '{"page":1,"data":{"late":[%s]}}',
    ),
    "json by name": (
        lambda row: f'"{row[0]}": {json.dumps(fields(("x", *row[1:])))}',
        ", ",
        "{%s}",
    ),
    "nested json": (lambda row: json.dumps({"at": fields(row), "by": [{"a": "}"}]}), ", ", "[%s]"),
    "json lines": (lambda row: json.dumps(fields(row)), "\n", "%s"),
    "pretty json": (lambda row: pretty(row).strip(), ",\n  ", "[\n  %s\n]"),
    "fenced json": (lambda row: pretty(row).strip(), ",\n  ", "```json\n[\n  %s\n]\n```"),
    "python": (lambda row: repr(fields(row)), ", ", "[%s]"),
    "yaml": (
        lambda row: "- " + "\n  ".join(f"{k}: {v}" for k, v in fields(row).items()),
        "\n",
        "%s",
    ),
    "fields": (lambda row: "\n".join(f"{k}: {v}" for k, v in fields(row).items()), "\n\n", "%s"),
    "xml": (
        lambda row: "<stop>{}</stop>".format(
            "".join(f"<{k}>{v}</{k}>" for k, v in fields(row).items())
        ),
        "\n",
        "<all>\n%s\n</all>",
    ),
    "log": (
        lambda row: "2031-05-06T07:08:09Z INFO {} had {} trains, {} late. {}".format(*row),
        "\n",
        "%s",
    ),
    "syslog": (
        lambda row: "May  6 07:08:09 host app[1]: {} had {} and {}. {}".format(*row),
        "\n",
        "%s",
    ),
    "access log": (
        lambda row: '10.0.0.1 - - [06/May/2031:07:08:09] "GET /{}" {} {} "{}"'.format(*row),
        "\n",
        "%s",
    ),
    "logfmt": (lambda row: 'at={} count={} late={} note="{}"'.format(*row), "\n", "%s"),
    "listing": (lambda row: "-rw-r--r-- 1 root root {1} {2} {0} {3}".format(*row), "\n", "%s"),
}


@pytest.mark.parametrize("form", RECORDS)
def test_a_record_is_whole(page, form):
    write, between, around = RECORDS[form]
    records = list(map(write, ROWS))
    text = around % between.join(records)
    assert_whole_or_absent(page, text, records)
    assert_whole_or_absent(page, page.around(text), records)
    assert_whole_or_absent(
        page, text[text.index(ROWS[0][0]) + 3 : -2], [*records[:-1], records[-1][:-2]]
    )


def test_a_record_brings_the_name_of_its_list(page):
    lists = {"punctual": list(map(fields, ROWS[:24])), "late": list(map(fields, ROWS[24:]))}
    shown = str(page.brought(json.dumps(lists), ROWS[WANTED][0]))
    assert '"late"' in shown
    assert ROWS[24][0] not in shown


def test_a_row_brings_a_header_of_two_rows_and_the_name_of_its_group(page):
    rows = [f"| {row[0]} | {row[1]} | {row[2]} |" for row in ROWS]
    header = "| | Winter | |\n|---|---|---|\n| Station | 2030 | 2031 |"
    table = "\n".join([header, "| Open: | | |", *rows[:20], "| Shut: | | |", *rows[20:]])
    assert page.brought(table, rows[WANTED]) == [header, "| Shut: | | |", rows[WANTED]]


def test_a_lead_in_with_room_for_one_row_brings_the_one_that_matches(page):
    rows = "| Bike | Deposit |\n|---|---|\n| City | 100 |\n| Tandem | 200 |\n| Cargo | 450 |"
    text = page.around(f"The deposit depends on the bike:\n\n{rows}")
    views = []
    for budget in range(15, 40):
        spans, _ = sid.Passages(budget).select("deposit for a cargo bike", [text, page.prose(9)])
        views.append("".join(text[start:end] for start, end in spans))
    assert any("Cargo" in view and "City" not in view for view in views)
    assert not any("City" in view and "Cargo" not in view for view in views)

"""CSV data sets as people save them. tests/e2e/test_ordinary_user.py has JMeter read such a one."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stackmeter.bundled import bundled
from stackmeter.errors import StackmeterError
from stackmeter.jmeter.csv_file import MAX_CSV_BYTES
from stackmeter.jmeter.data_sets import clean_data_sets, plan_data_sets
from stackmeter.jmeter.jmx import read_plan
from tests.support import plans

HEADER, ROWS = ["item", "price"], [["tea", "3"], ["café", "4"]]
NAMED = {"variableNames": "item,price"}
NAMED_WITH_HEADER = NAMED | {"ignoreFirstLine": "true"}


def plan_with(folder, *elements):
    group = plans.group(plans.request("/${item}/${price}"))
    plans.write_plan(folder / "plan.jmx", *elements, group)
    return read_plan(folder / "plan.jmx")


def data_set(**fields):
    return plans.element("CSVDataSet", "Feed", **{"filename": "items.csv"} | fields)


def table(folder, content, **fields):
    """What JMeter is given to read."""
    (folder / "items.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    (folder / "private").mkdir(exist_ok=True)
    plan = plan_with(folder, data_set(**fields))
    clean_data_sets(plan, {}, folder, folder / "private")
    [feed] = plan_data_sets(plan, {}, folder)
    assert (feed.element.get("delimiter"), feed.element.get("quotedData")) == (",", "true")
    with feed.file.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


SAVED = {
    "spreadsheet": "\ufeffitem;price\r\ntea;3\r\ncafé;4\r\n;\r\n;\r\n",
    "tabs": "item\tprice\ntea\t3\ncafé\t4",
    "old Mac": "item,price\rtea,3\rcafé,4\r",
    "title": "Prices, as of May,\n\nitem,price\ntea,3\n\ncafé,4\n",
    "separator line": "sep=;\nitem;price\ntea;3\ncafé;4\n",
    "all quoted": '"item","price"\n"tea","3"\n"café","4"\n',
    "typed": "Item, PRICE\ntea, 3 \ncafé, 4\n",
    "two exports": "item,price\ntea,3\nitem,price\ncafé,4\n",
}


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("fields", [{}, NAMED_WITH_HEADER], ids=["header", "names"])
def test_a_saved_file_gives_the_clean_files_values(tmp_path, form, fields):
    assert table(tmp_path, SAVED[form], **fields) == [HEADER, *ROWS]
    assert (tmp_path / "items.csv").read_bytes() == SAVED[form].encode()
    assert {path.name for path in tmp_path.iterdir()} == {"items.csv", "plan.jmx", "private"}


@pytest.mark.parametrize(
    "text",
    [
        "\ufefftea;3\r\ncafé;4\r\n",
        "Prices\ntea,3\ncafé,4\n",
        "tea,3,unused\ncafé,4\n",
        "price,item\n3,tea\n4,café\n",
    ],
)
def test_with_names_in_the_plan_only_values_are_sent(tmp_path, text):
    assert table(tmp_path, text, **NAMED) == ROWS


def test_a_value_that_is_also_a_name_is_not_taken_for_the_header(tmp_path):
    rows = table(tmp_path, "what,cost\ntea,3\nitem,4\n", **NAMED_WITH_HEADER)
    assert rows[1:] == [["tea", "3"], ["item", "4"]]


def test_whatever_is_read_otherwise_than_the_plan_says_is_said(tmp_path, capsys):
    table(tmp_path, "Prices\nitem;price\ntea;3\n", **NAMED)
    said = capsys.readouterr().err
    assert "separated by semicolons" in said
    assert "above line 2 is taken for a title" in said
    assert "line 2 is taken for a header" in said


def test_a_short_row_does_not_repeat_the_last_rows_value(tmp_path, capsys):
    assert table(tmp_path, "item,price\ntea,3\ncafé\n")[2] == ["café", ""]
    assert "line 3 has too few values" in capsys.readouterr().err


def test_a_value_in_one_column_is_not_split_at_its_semicolons(tmp_path):
    assert table(tmp_path, "item\na; b\nc; d\n") == [["item"], ["a; b"], ["c; d"]]


def test_a_value_that_a_spreadsheet_had_to_quote_is_whole(tmp_path):
    rows = table(tmp_path, 'item,price\n"tea, green",3\n"5"" pot\nlid",4\n')
    assert rows[1:] == [["tea, green", "3"], ['5" pot\nlid', "4"]]


def test_quotes_that_may_be_meant_stay_with_a_note(tmp_path, capsys):
    rows = table(tmp_path, 'item|price\n{"a":1,"b":2}|"3"\n', delimiter="|")
    assert rows[1] == ['{"a":1,"b":2}', '"3"']
    assert "quotes on line 2 are sent" in capsys.readouterr().err


def test_a_header_that_the_plan_does_not_name_gets_a_note(tmp_path, capsys):
    table(tmp_path, "tea,3\ncafé,4\n")
    assert "names none of its columns" in capsys.readouterr().err


def test_the_plans_own_encoding_is_used(tmp_path):
    content = "item,price\ntea,3\ncafé,4\n".encode("cp1252")
    assert table(tmp_path, content, fileEncoding="windows-1252") == [HEADER, *ROWS]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no values"),
        ("item,price\n,\n", "has no values.*below its header"),
        ("item,price\ncafé,4".encode("cp1252"), 'not UTF-8 text. Save it as "CSV UTF-8"'),
        ("item,price\ntea,3".encode("utf-16"), "not UTF-8 text"),
        ("item,price\ntea,3\nhunter2,4,5\n", "Line 3 .* more values than its header"),
        ('item,price\ntea,3\n"hunter2,4\nx,5\n', "Line 3 .* quote that is not closed"),
        ("item,price,item\na,b,c\n", "two columns named item"),
    ],
)
def test_a_file_that_cannot_be_right_is_refused_with_no_value_shown(tmp_path, content, message):
    with pytest.raises(StackmeterError, match=message) as refusal:
        table(tmp_path, content)
    assert "hunter2" not in str(refusal.value)


def test_a_missing_or_huge_data_file_is_refused(tmp_path):
    plan = plan_with(tmp_path, data_set(filename="${__P(feed,other.csv)}"))
    with pytest.raises(StackmeterError, match=r"items\.csv was not found"):
        clean_data_sets(plan, {"feed": "items.csv"}, tmp_path, tmp_path)

    with (tmp_path / "items.csv").open("wb") as file:
        file.truncate(MAX_CSV_BYTES + 1)
    with pytest.raises(StackmeterError, match="over the limit of 250 MB"):
        clean_data_sets(plan, {"feed": "items.csv"}, tmp_path, tmp_path)


def test_a_file_that_only_the_running_plan_can_know_is_left_to_it(tmp_path):
    writer = plans.element("JSR223Sampler", "Write", script="new File('items.csv').text = 'a'")
    plan = plan_with(tmp_path, data_set(), data_set(filename="user${__threadNum}.csv"), writer)
    clean_data_sets(plan, {}, tmp_path, tmp_path)
    assert [feed.file for feed in plan_data_sets(plan, {}, tmp_path)] == [None, None]


def test_the_bundled_data_files_are_read_where_they_lie(tmp_path, capsys):
    files = set()
    for path in bundled("plans").glob("*.jmx"):
        plan = read_plan(path)
        clean_data_sets(plan, {}, path.parent, tmp_path)
        files |= {feed.file.resolve() for feed in plan_data_sets(plan, {}, path.parent)}
    assert files
    assert all(file.is_relative_to(bundled("data")) for file in files)
    assert (list(tmp_path.iterdir()), capsys.readouterr().err) == ([], "")


cells = st.text('aé検 ,;\t"\n=', max_size=5).map(lambda text: f"x{text}")


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    rows=st.lists(st.lists(cells, min_size=2, max_size=2), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.sampled_from([[], [["Prices", ""], ["", ""]]]),
)
def test_any_table_that_a_spreadsheet_saves_is_read_back(
    tmp_path_factory, rows, separator, ending, quoting, above
):
    saved = io.StringIO()
    writer = csv.writer(saved, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerows([*above, HEADER, *rows, ["", ""]])
    assert table(tmp_path_factory.mktemp("feed"), saved.getvalue()) == [HEADER, *rows]

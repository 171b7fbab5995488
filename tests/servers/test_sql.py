import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stackmeter.servers.sql import without_values


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("SELECT `price` FROM `items` WHERE `id` = ?", "SELECT price FROM items WHERE id = ?"),
        ("SELECT price\n  FROM items WHERE id = $12;", "SELECT price FROM items WHERE id = ?"),
        ("SELECT `a` . `b2` , `c d` FROM `own7` . `a`", "SELECT a.b2, `c d` FROM a"),
        ('select "t1"."it\'s" /* a /* b */ c */ from t1 -- ann', 'select "t1"."it\'s" from t1'),
        ("select 1 where a in ($1 /*, ... */)", "select ? where a in (...)"),
        ("select 1 where a in ($1)", "select ? where a in (...)"),
        ("SELECT `a` > - ? , `a` - ?", "SELECT a > ?, a - ?"),
        ("insert into a values ($1,$2),($3,$4)", "insert into a values (...)"),
        ("INSERT INTO `a` VALUES (...) /* , ... */", "INSERT INTO a VALUES (...)"),
        ("ALTER ROLE a PASSWORD 'it''s' VALID", "ALTER ROLE a PASSWORD ? VALID"),
        ("NOTIFY a, E'x'\n'\\' sesame'", "NOTIFY a, ?"),
        ("NOTIFY a, 'cut sh", "NOTIFY a, ?"),
        ("DO $a$ BEGIN $$ sesame $$ END $a$ x", "DO ? x"),
        ("SET a = 1.5e-3, b = 0xFF, c = TRUE", "SET a = ?, b = ?, c = ?"),
        ("RELEASE SAVEPOINT `s140_x1`", "RELEASE SAVEPOINT ?"),
        ("DEALLOCATE pdo_stmt_00000001", "DEALLOCATE ?"),
        ('FETCH 100 FROM "_django_curs_1"', "FETCH ? FROM ?"),
    ],
)
def test_a_statement_keeps_its_names_and_loses_its_values(text, shown):
    assert without_values(text, "own7") == shown


@settings(derandomize=True, database=None, max_examples=200, deadline=None)
@given(st.lists(st.text("'\"`\\$/*-\n e1é", max_size=8), min_size=3, max_size=3))
def test_no_value_changes_what_is_shown(values):
    plain, escaped, dollars = values
    plain = plain.replace("'", "''")
    escaped = escaped.replace("\\", "\\\\").replace("'", "\\'")
    text = f"CALL a('{plain}' + b, E'{escaped}' + c, $tag${dollars}$tag$ + d)"
    assert without_values(text, "own") == "CALL a(? + b, ? + c, ? + d)"

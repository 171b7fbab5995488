"""The files that the page's links to save lead to."""

import csv
import io
import json
import re

import pytest
from lxml import etree, html

from stackmeter.report.blocks import Badge, Noted, Table, TargetName
from stackmeter.report.build import write_outputs
from stackmeter.report.figures import UNKNOWN, Rounded
from stackmeter.report.table_files import table_csv, table_latex
from tests.support.simulated_run import SimulatedRun


def test_every_chart_and_table_has_links_that_lead_to_its_files(default_report):
    page = html.parse(default_report / "index.html")
    panels = page.xpath("//*[contains(@class, 'panel')][.//table or .//div[@id]][.//*[@download]]")
    links = page.xpath("//a[@download]/@href")
    kinds = [link.rpartition(".")[2] for link in links]
    files = {f"{file.parent.name}/{file.name}" for file in default_report.glob("[ct]*s/*")}

    assert len(panels) > 15
    assert kinds.count("csv") == kinds.count("tex") == 3 * 4 + 2  # and the overview and metrics
    assert kinds.count("svg") == kinds.count("pdf") == len(page.xpath("//div[svg]/@id"))
    assert sorted(links) == sorted(files)
    assert {pdf.read_bytes()[:5] for pdf in default_report.glob("charts/*.pdf")} == {b"%PDF-"}


def test_a_saved_table_has_the_figures_of_results_json_as_numbers(default_report):
    results = json.loads((default_report / "results.json").read_bytes())
    truth = [c for c in results["cells"] if (c["plan"], c["target"]) == ("record", "aspnet")]
    with (default_report / "tables" / "record_throughput-per-second.csv").open() as file:
        rows = list(csv.DictReader(file))

    for row, cell in zip(rows[:-1], truth, strict=True):
        saved = [float(row[column]) for column in ("aspnet", "aspnet low", "aspnet high")]
        assert saved == pytest.approx(list(cell["throughput"].values()), rel=0.04)


def test_text_stays_text_in_a_spreadsheet_and_each_part_has_its_column():
    ratio = Noted(Rounded("1,200", "-0.5", "1,300"), "worst 9", Badge("faster", "good"))
    table = Table(["@who", "Ratio"], [[TargetName("=1+1"), ratio], ["007", UNKNOWN]])

    assert list(csv.reader(io.StringIO(table_csv(table, "=T").decode()))) == [
        ["'@who", "Ratio", "Ratio low", "Ratio high", "Ratio verdict", "Ratio note", "Table"],
        ["'=1+1", "1200", "-0.5", "1300", "faster", "worst 9", "'=T"],
        ["007", "", "", "", "", "", "'=T"],
    ]


def test_a_column_of_numbers_holds_no_words():
    entries = [Rounded("at least 2,200"), Badge("12% failed", "bad"), "unknown", "3.5%", "0"]
    table = Table(["Rate", "new"], [["10 users", each] for each in entries], key="Level")
    rows = list(csv.DictReader(io.StringIO(table_csv(table, "page").decode())))

    assert [(r["new"], r["new bound"], r["new unit"], r["new note"]) for r in rows] == [
        ("2200", "at least", "", ""),
        ("", "", "", "12% failed"),
        ("", "", "", "unknown"),
        ("3.5", "", "%", ""),
        ("0", "", "", ""),
    ]
    assert {(r["Level"], r["Figure"], r["Table"]) for r in rows} == {("10 users", "Rate", "page")}


def test_each_saved_file_says_what_it_shows_and_that_its_run_was_cut_short(tmp_path):
    write_outputs(SimulatedRun(cut_after=20).analyse(), tmp_path)
    texts = {f.name: f.read_text() for f in tmp_path.glob("[ct]*s/*") if f.suffix != ".pdf"}
    chart = " ".join(etree.parse(tmp_path / "charts/page_latency.svg").getroot().itertext())

    assert len(texts) > 10
    assert [name for name, text in texts.items() if "(incomplete run)" not in text] == []
    assert "the dashed one the slowest request" in chart
    assert "page: CPU time and memory" in texts["page_cpu-and-memory.csv"]
    assert "Brackets hold 95" in texts["page_latency.tex"]
    assert "dashed" not in texts["page_latency.tex"]


def test_text_stays_text_in_latex():
    name = "[a]&b\\input{x}%$#_^~<>|\nc"
    lines = table_latex(Table(["95%", "B"], [[name, Rounded("2", "1", "3")]]), name).decode()
    commands = set(re.findall(r"\\([a-z]+)", lines))

    assert "input" not in commands
    assert r"95\% & B \\" in lines
    assert (
        r"{[}a{]}\&b\textbackslash{}input\{x\}\%\$\#\_\textasciicircum{}\textasciitilde{}"
        r"\textless{}\textgreater{}\textbar{} c & 2 (1 to 3) \\"
    ) in lines.splitlines()


@pytest.mark.parametrize(("count", "parts"), [(0, 1), (35, 1), (36, 2), (180, 6)])
def test_a_long_latex_table_comes_in_parts_that_lose_no_row(count, parts):
    table = Table(["Trial", "Rate"], [[f"trial {n}", "1"] for n in range(count)])
    text = table_latex(table, "Trials").decode()

    assert text.count(r"\begin{table}") == text.count(r"Trial & Rate \\") == parts
    assert re.findall(r"trial (\d+) &", text) == [str(n) for n in range(count)]
    assert (f"Trials (part {parts} of {parts})" in text) == (parts > 1)


def test_a_new_report_removes_the_files_of_the_last_but_not_the_users_own(tmp_path):
    options = {"users": [2], "rounds": 1, "target_cores": 0}
    write_outputs(SimulatedRun(plans=["before"], **options).analyse(), tmp_path)
    own = [
        tmp_path / name for name in ("charts/a.svg", "charts/a.pdf", "tables/a.tex", "tables/b.csv")
    ]
    for file in own:
        file.write_text("mine")
    write_outputs(SimulatedRun(plans=["after"], **options).analyse(), tmp_path)

    assert not list(tmp_path.glob("*/before*"))
    assert {file.suffix for file in tmp_path.glob("*/after*")} == {".svg", ".pdf", ".csv", ".tex"}
    assert [file.read_text() for file in own] == ["mine"] * 4

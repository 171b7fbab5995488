import re

import lxml.html

from stackmeter.config.study import load_study
from stackmeter.report.build import build_report
from tests.support.simulated_run import SimulatedRun


def report_of(study, folder):
    run = SimulatedRun(
        rates={"express": 1000, "aspnet": 2000},
        plans=["page", "fibonacci"],
        users=[10],
        manifest={"study": study},
    )
    build_report(run.write(folder))
    section = lxml.html.fromstring((folder / "index.html").read_bytes()).get_element_by_id("study")
    return section, (folder / "summary.md").read_text(encoding="utf-8")


def words(element):
    return " ".join(element.text_content().split())


def test_the_report_gives_each_claims_finding_with_the_figures_and_the_scale(tmp_path):
    section, summary = report_of(load_study("iis", tmp_path), tmp_path)

    badges = [words(claim.find_class("badge")[0]) for claim in section.find_class("claim")]
    assert badges == ["contradicted", "cannot tell", "reproduced"]
    for text in ("Chitra", "34,684.686", "0.981", "Kestrel", "record was not run."):
        assert text in words(section)
    assert "| Node serves a page faster than IIS at every level. | contradicted |" in summary
    assert "Claims about which is ahead: 1 contradicted, 1 cannot tell, 1 reproduced." in summary
    assert "page ran with 10 users (the study: 10, 100, 200, 500, 1000)" in summary


def test_claims_are_in_words_and_the_same_way_up_as_the_rest_of_the_report(tmp_path):
    section, summary = report_of(load_study("iis", tmp_path), tmp_path)
    ratio = re.search(r"aspnet served ([\d.]+) times as many fibonacci", summary)[1]
    claim = words(section.find_class("claim")[2])

    assert f"On fibonacci, aspnet served {ratio} times as many requests as express" in claim
    assert "aspnet was clearly faster than express." in claim
    headings = [words(heading) for heading in section.findall(".//table")[0].iter("th")]
    assert headings[1:3] == ["Express on Node 6.2.2", "C# Web API on IIS"]
    assert "aspnet for C# Web API on IIS" in words(section.find("header"))


def test_markup_in_a_study_stays_text(tmp_path):
    markup = "<blink>a | b</blink>"
    study = load_study("iis", tmp_path)
    claims = [study.claims[0].model_copy(update={"says": markup})]
    texts = {"title": markup, "citation": markup, "differences": [markup], "claims": claims}

    section, summary = report_of(study.model_copy(update=texts), tmp_path)

    assert not section.findall(".//blink")
    assert words(section).count(markup) == 5
    assert "<blink>" not in summary
    assert r"a \| b" in summary

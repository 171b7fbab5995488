"""Set a run beside a published study: its claims, its figures, and what differs."""

from collections.abc import Sequence

import polars as pl

from stackmeter.analysis.results import StudyResult
from stackmeter.analysis.study.claims import judge_claims
from stackmeter.analysis.study.contrasts import Readings
from stackmeter.analysis.study.differences import other_differences, scale_differences
from stackmeter.analysis.study.figures import figure_table
from stackmeter.store.records import Manifest, Trial


def set_beside_study(
    manifest: Manifest, trials: Sequence[Trial], samples: pl.DataFrame
) -> StudyResult | None:
    """`trials` are the measured ones. A run with no study gives None."""
    study = manifest.study
    if study is None:
        return None
    readings = Readings(manifest, trials, samples)
    return StudyResult(
        title=study.title,
        citation=study.citation,
        claims=judge_claims(study, readings),
        figures=[figure_table(each, study.plans[each.plan], readings) for each in study.figures],
        scale=scale_differences(study, manifest.plans),
        differences=other_differences(study, manifest),
    )

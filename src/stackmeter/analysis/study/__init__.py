"""Set a run beside a study: its claims, figures and delays, and what differs."""

from collections.abc import Sequence

import polars as pl

from stackmeter.analysis.results import StudyResult
from stackmeter.analysis.study.claims import judge_claims
from stackmeter.analysis.study.contrasts import Readings
from stackmeter.analysis.study.delays import delays_of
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
    # Claims and figures are about crowds of users.
    readings = Readings(manifest, [trial for trial in trials if trial.level.users], samples)
    return StudyResult(
        title=study.title,
        citation=study.citation,
        claims=judge_claims(study, readings),
        figures=[figure_table(each, study.plans[each.plan], readings) for each in study.figures],
        delays=[d for each in study.delays for d in delays_of(each, manifest, trials, samples)],
        scale=scale_differences(study, manifest.plans),
        differences=other_differences(study, manifest),
    )

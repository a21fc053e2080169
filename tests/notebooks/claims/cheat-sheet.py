import metricsteps as ms
from notebooks.helpers import format_fraction


def introduction(expect_text):
    photos = ms.examples.multilabel
    expect_text(
        f"(2 + 2 + 1 + 1 + 0)/(2 + 2 + 2 + 1 + 1) = {format_fraction(photos.micro.precision)}"
    )
    expect_text(f"(1 + 1 + 1/2 + 1 + 0)/5 = {photos.macro.precision.value}")
    expect_text(f"(2×1 + 2×1 + 2×(1/2) + 1×1 + 2×0)/9 = {photos.weighted.precision.value}")
    expect_text(f"(1/2 + 2/3 + 3/3)/3 = {photos.samples.precision.value}")
    expect_text("β above 1", "counts as 0 unless")

"""The classes that get a row in a report, and their counts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..core.counts import Counts
from ..core.expressions import Array, ValueVector
from ..validation.label_encoding import Label
from .datasets import Dataset

MAX_UNGROUPED_SAMPLES = 200  # above this, samples with equal counts share one term

# The counts in each term of the samples average, and the weight of each term.
type SampleTerms = tuple[Counts, ValueVector | None]


@dataclass(frozen=True, eq=False)
class ClassSelection:
    """The rows of a report. `labels` may reorder, omit or add to the classes of `data`."""

    data: Dataset
    labels: Sequence[Label]
    names: Sequence[str]
    is_weighted: bool = False  # by sample_weight
    _counts_cache: dict[bool, Counts] = field(default_factory=dict, init=False)

    @cached_property
    def includes_all_labels(self) -> bool:
        return self.labels == self.data.labels

    @cached_property
    def data_indices(self) -> Array:
        """The index of each of `labels` in `data.labels`, or -1 if it is absent."""
        if self.includes_all_labels:
            return np.arange(len(self.labels))
        index_by_label = {label: i for i, label in enumerate(self.data.labels)}
        return np.array([index_by_label.get(label, -1) for label in self.labels])

    @cached_property
    def excluded_labels(self) -> list[Label]:
        """Classes that are in the data but have no row."""
        if self.includes_all_labels:
            return []
        is_excluded = np.ones(len(self.data.labels) + 1, bool)
        is_excluded[self.data_indices] = False
        indices = np.flatnonzero(is_excluded[:-1] & self.data.observed_mask)
        return [self.data.labels[i] for i in indices.tolist()]

    @property
    def shows_accuracy(self) -> bool:
        """Whether the micro averages all equal accuracy, which the table then prints instead."""
        return self.data.is_single_label and not self.excluded_labels

    def build_full_matrix(self, exact: bool = False, block_size: int = 1) -> Array:
        """Return the confusion matrix of `labels`, followed by `excluded_labels`."""
        indices = {label: index for index, label in enumerate(self.data.labels)}
        class_indices = np.array(
            [*self.data_indices, *(indices[label] for label in self.excluded_labels)]
        )
        return self.data.single_label_data.build_matrix(class_indices, exact, block_size)

    def compute_all_counts(self, exact: bool = True) -> Counts:
        """Return the counts of every class in `data`, whether or not it has a row."""
        exact = exact and not self.data.is_integral
        if exact not in self._counts_cache:
            self._counts_cache[exact] = self.data.compute_counts(exact)
        return self._counts_cache[exact]

    def compute_counts(self, exact: bool = True) -> Counts:
        counts = self.compute_all_counts(exact)
        if self.includes_all_labels:
            return counts
        tp, fp, fn = (np.append(column, 0)[self.data_indices] for column in counts.arrays)
        return Counts.from_arrays(tp, fp, fn, counts.sample_count)

    # Multilabel only

    @cached_property
    def sample_counts(self) -> Counts:
        """Every sample's own counts, without weights."""
        return self.data.multilabel_data.compute_sample_counts(self.data_indices)

    @property
    def groups_samples(self) -> bool:
        return len(self.sample_counts.tp.values) > MAX_UNGROUPED_SAMPLES

    @cached_property
    def float_sample_terms(self) -> SampleTerms:
        """The terms as scikit-learn computes them: each count scaled by its sample's weight."""
        if self.data.weights is None:
            return self.sample_counts, None
        (tp, fp, fn), weight = self.sample_counts.arrays, self.data.weights.values
        scaled = Counts.from_totals(tp * weight, (tp + fp) * weight, (tp + fn) * weight)
        return scaled, ValueVector("weight", weight)

    @cached_property
    def exact_sample_terms(self) -> SampleTerms:
        tp, fp, fn = columns = self.sample_counts.arrays
        if self.groups_samples:
            key = np.ravel_multi_index(columns, [int(column.max()) + 1 for column in columns])
            _, first_indices, group_indices = np.unique(key, return_index=True, return_inverse=True)
        elif self.data.weights is None:
            return self.sample_counts, None
        else:
            first_indices = group_indices = np.arange(len(tp))
        weight = self.data.sum_by_group(group_indices, len(first_indices), exact=True)
        first_indices = first_indices[weight > 0]
        counts = Counts.from_arrays(tp[first_indices], fp[first_indices], fn[first_indices])
        return counts, ValueVector("weight", weight[weight > 0])

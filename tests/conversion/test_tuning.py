import numpy as np
import pytest

from conversion.methods.gmm import Gmm
from conversion.settings import MethodSettings
from conversion.training import TrainingSet
from conversion.tuning import candidates, choose_settings, pick
from tests.conversion.helpers import demo_training, fitted, frame_for_frame


def clustered(sentences, frames=120):
    """Sentences in which each of two clusters has a line of its own, under heavy noise."""
    rng = np.random.default_rng(0)
    pairs = []
    for _ in range(sentences):
        side = rng.choice([-1.0, 1.0], (frames, 1))
        source = 3 * side + rng.normal(size=(frames, 24))
        pairs.append(frame_for_frame(source, side * source + rng.normal(size=(frames, 24))))
    return TrainingSet.of(pairs)


def test_the_rule_is_the_most_variance_within_one_percent_of_the_least_distortion():
    assert pick(np.array([6.0, 6.05, 6.07, 6.02]), np.array([0.2, 0.4, 0.9, 0.3])) == 1


@pytest.mark.parametrize(
    ("settings", "mixtures"),
    [({}, [1, 2, 3, 4, 8, 16]), ({"max_mixtures": 4}, [1, 2, 3, 4]), ({"mixtures": 32}, [32])],
)
def test_the_search_over_mixtures(settings, mixtures):
    found = candidates(MethodSettings(method="jgmm", **settings))
    assert sorted(each.mixtures for each in found) == mixtures


def test_a_fixed_setting_is_kept_while_the_other_is_chosen():
    model = fitted(demo_training(), "en-gb", tau=0)
    assert model.chosen["tau"] == 0
    assert 1.5 <= model.chosen["rx_db"] <= 3
    assert f"tau = 0, rx_db = {model.settings.rx_db:g}" in model.describe()


def test_cross_validation_neither_underfits_nor_overfits():
    assert choose_settings(clustered(3), MethodSettings(method="gmm")).mixtures in (2, 3, 4)


def test_validation_is_capped_and_never_on_what_was_trained_on(monkeypatch):
    validated = []
    trials = Gmm.trials

    def watch(training, choices, sources, rng):
        for source in sources:
            validated.append(len(source))
            assert not any(
                np.shares_memory(source.cepstra, p.source.cepstra) for p in training.pairs
            )
        return trials(training, choices, sources, rng)

    monkeypatch.setattr(Gmm, "trials", watch)
    monkeypatch.setattr("conversion.tuning._HELD_OUT_FRAMES", 50)
    choose_settings(clustered(25), MethodSettings(method="gmm", max_mixtures=2))
    assert validated == [50] * 10


def test_one_sentence_takes_typical_settings_and_says_so(caplog):
    caplog.set_level("INFO")
    assert fitted(demo_training(1), "en-gb").chosen == {"tau": 1, "rx_db": 2}
    assert "too few sentences" in caplog.text

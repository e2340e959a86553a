"""Each obstacle that the optimiser can report has its words."""

from hussar.explain import checks, words
from hussar.opt.obstacles import Obstacle, VersionObstacle


def test_each_obstacle_to_vectorising_has_words():
    assert set(words._WORDS) == set(Obstacle) - {Obstacle.COMPLEX_BODY}  # whose words depend on the body


def test_each_obstacle_to_versioning_has_words():
    assert set(checks._UNVERSIONED) == set(VersionObstacle)

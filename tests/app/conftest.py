import pytest

from explorer.actions import training
from explorer.data import store


@pytest.fixture(scope="session")
def starter(away_from_the_user):
    return store.find("starter")


@pytest.fixture(scope="session")
def kg_bpr(starter):
    return training.train(starter, "kg-bpr", {"epochs": 8})


@pytest.fixture(scope="session")
def popular(starter):
    return training.train(starter, "popular")

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import NearestCentroid
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.estimator_checks import (
    check_get_feature_names_out_error,
    check_transformer_get_feature_names_out,
    parametrize_with_checks,
)
from support import PEOPLE, STRANGERS, face, gallery, photo

import eigenfaces
from eigenfaces.estimator import EigenfacesClassifier, EigenfacesTransformer
from eigenfaces.matching import learned

FACES = np.array([np.asarray(face(person, n)) for person in PEOPLE for n in range(1, 7)])
NAMES = np.repeat(PEOPLE, 6)


@pytest.mark.parametrize("classifier", ["nearest", "centroid", "fisher", "svm", "network"])
@pytest.mark.parametrize("method", ["robust", "classic"])
@pytest.mark.parametrize("people", [1, 2, 6])
def test_each_classifier_names_and_says_unknown(classifier, method, people):
    known = PEOPLE[-people:]
    eigenfaces.train(gallery(known), method=method, classifier=classifier).save("m")
    model = eigenfaces.load("m")
    assert [model.identify(photo(person, 9))[0].candidate for person in known] == known
    assert {match.status for match in model.identify(STRANGERS)} == {"unknown"}


@pytest.mark.parametrize("people", [2, 4])
@pytest.mark.parametrize(("name", "kind"), [("svm", LinearSVC), ("network", MLPClassifier)])
def test_plain_arrays_equal_scikit_learn(name, kind, people, monkeypatch):
    fits, fit = [], kind.fit
    monkeypatch.setattr(kind, "fit", lambda own, X, y: fits.append((own, X)) or fit(own, X, y))
    labels = np.repeat(range(people), 8)
    rows = np.random.default_rng(0).normal(size=(len(labels), 5)) + labels[:, None]
    distances = learned.distances(learned.fit(name, rows, labels), rows)
    fitted, scaled = fits[0]
    if name == "network":
        assert_allclose(np.exp(-distances), fitted.predict_proba(scaled), atol=1e-5)
    else:
        margins = -np.log(np.expm1(distances))
        assert_allclose(
            margins[:, 1] if people == 2 else margins, fitted.decision_function(scaled), atol=1e-5
        )


def test_identifying_needs_no_extra_but_fitting_names_it():
    eigenfaces.train(gallery(PEOPLE[:3]), classifier="network").save("model.eigenfaces")
    start = "import sys; sys.modules['sklearn'] = None; from eigenfaces.cli import run; run()"

    def without_sklearn(*arguments):
        line = [sys.executable, "-c", start, *arguments]
        return subprocess.run(line, capture_output=True, text=True)

    assert f": {PEOPLE[0]} (" in without_sklearn("identify", photo(PEOPLE[0], 1)).stdout
    assert '".[sklearn]"' in without_sklearn("forget", PEOPLE[0]).stderr


def test_nearest_mean_of_two_is_a_sign_and_equals_scikit_learn():
    rng = np.random.default_rng(0)
    rows, labels, probes = rng.normal(size=(20, 4)), np.arange(20) % 2, rng.normal(size=(50, 4))
    ours = EigenfacesClassifier(classifier="centroid", scaling="center").fit(rows, labels)
    a, b = rows[::2].mean(axis=0), rows[1::2].mean(axis=0)
    assert np.array_equal(ours.predict(probes), (probes - (a + b) / 2) @ (b - a) > 0)
    assert np.array_equal(ours.predict(probes), NearestCentroid().fit(rows, labels).predict(probes))


@parametrize_with_checks([EigenfacesTransformer(), EigenfacesClassifier()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_transformer_equals_scikit_learn():
    rows = FACES.reshape(60, -1)
    expected = make_pipeline(StandardScaler(), PCA(10, svd_solver="full")).fit_transform(rows)
    assert_allclose(
        EigenfacesTransformer(10).fit_transform(rows), expected * np.sqrt(59 / 60), atol=1e-3
    )


def test_pipeline_search_and_cross_validation():
    pipeline = make_pipeline(EigenfacesTransformer(image_shape=(112, 92)), SVC(kernel="linear"))
    search = GridSearchCV(pipeline, {"eigenfacestransformer__components": [1, 20]}, cv=2)
    assert search.fit(FACES.reshape(60, -1), NAMES).best_score_ > 0.9
    assert list(search.best_params_.values()) == [20]
    assert cross_val_score(EigenfacesClassifier(), FACES, NAMES, cv=2).mean() > 0.95


def test_unknown_label():
    fitted = EigenfacesClassifier(unknown_label="nobody").fit(FACES[:30], NAMES[:30])
    assert fitted.predict(FACES[[0, 59]]).tolist() == [PEOPLE[0], "nobody"]


@pytest.mark.parametrize(("labels", "unknown"), [(np.arange(30) // 6, "?"), (NAMES[:30], -1)])
def test_labels_keep_their_type_beside_an_unknown_label(labels, unknown):
    fitted = EigenfacesClassifier(unknown_label=unknown).fit(FACES[:30], labels)
    assert fitted.predict(FACES[[0, 59]]).tolist() == [labels[0], unknown]
    assert fitted.score(FACES[[0, 6, 59]], labels[[0, 6, 12]]) == pytest.approx(2 / 3)
    assert fitted.score(FACES[[0, 59]], [labels[0], unknown]) == 1


@pytest.mark.parametrize("method", ["classic", "robust"])
def test_a_stack_of_the_wrong_shape_is_refused(method):
    fitted = EigenfacesClassifier(method=method).fit(FACES[:12], NAMES[:12])
    for wrong in (FACES.transpose(0, 2, 1), np.stack([FACES] * 3, axis=1)):
        with pytest.raises(ValueError, match=r"\(n, 112, 92"):
            fitted.predict(wrong)
    with pytest.raises(ValueError, match=r"\(n, 92, 112"):
        EigenfacesTransformer(method=method, image_shape=(92, 112)).fit(FACES)


@pytest.mark.parametrize("method", ["classic", "robust"])
def test_color_faces(method):
    tinted = (FACES[..., None] * [1, 0.8, 0.6]).astype(np.uint8)
    gray = np.array([Image.fromarray(one).convert("L") for one in tinted])
    expected = EigenfacesTransformer(5, method=method).fit(gray).explained_variance_
    for X, shape in ((tinted, None), (tinted.reshape(60, -1), (112, 92, 3))):
        fitted = EigenfacesTransformer(5, method=method, image_shape=shape).fit(X)
        assert_allclose(fitted.explained_variance_, expected, rtol=0.02)
        assert fitted.transform(X).shape == (60, 5)


def test_the_attributes_and_the_way_back_equal_scikit_learn():
    rows = FACES.reshape(60, -1)
    ours, theirs = EigenfacesTransformer(10, scaling="center"), PCA(10, svd_solver="full")
    back = [each.fit(rows).inverse_transform(each.transform(rows[:3])) for each in (ours, theirs)]
    assert_allclose(*back, atol=0.01)
    for name in ("components_", "mean_", "explained_variance_", "explained_variance_ratio_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("options", [{}, {"method": "classic", "scaling": "per-image"}])
def test_training_faces_come_back_from_any_space(options):
    fitted = EigenfacesTransformer(**options).fit(FACES[::4])
    assert_allclose(fitted.inverse_transform(fitted.transform(FACES[::4])), FACES[::4], atol=0.5)


def test_feature_names_pass_scikit_learns_checks():
    for check in (check_transformer_get_feature_names_out, check_get_feature_names_out_error):
        check("EigenfacesTransformer", EigenfacesTransformer())
    names = EigenfacesTransformer(2).fit(FACES[:6]).get_feature_names_out()
    assert names.tolist() == ["component1", "component2"]

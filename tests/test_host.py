"""The library leaves the settings of the program that imports it alone."""

import pytest
from PIL import Image
from support import SAMPLES, TRY, photo
from threadpoolctl import threadpool_info, threadpool_limits

import eigenfaces
from eigenfaces.parallel.batches import in_batches


def blas_threads():
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]


def test_pillows_limit_stays_the_hosts(model):
    before = Image.MAX_IMAGE_PIXELS
    Image.new("L", (16320, 12240)).save("huge.jpg")
    small, huge = model.identify([photo("s5", 9), "huge.jpg"])
    assert small.status == "match"
    assert "MAX_IMAGE_PIXELS" in huge.error
    assert before == Image.MAX_IMAGE_PIXELS


def test_blas_keeps_its_threads_even_when_work_is_cut_short(model):
    def stop(*_):
        raise InterruptedError

    with threadpool_limits(2, "blas"):
        before = blas_threads()
        with pytest.raises(InterruptedError):
            model.identify(TRY, progress=stop)
        assert blas_threads() == before
        work, photos = model.identifier(model.recipe), sorted(TRY.iterdir())
        first, second = (in_batches(work, photos, 2) for _ in range(2))
        assert list(zip(first, second, strict=True))
        eigenfaces.train(SAMPLES)
        assert blas_threads() == before

"""Print face_recognition's vector for the most central face of each photo, as JSON.

It runs in the peer's own Python: python dlib_peer.py PHOTO...
"""

import json
import sys
from multiprocessing import Pool

import face_recognition


def vector(path: str) -> list[float] | None:
    image = face_recognition.load_image_file(path)
    middle = complex(*image.shape[:2])

    def off_center(box: tuple[int, int, int, int]) -> float:
        top, right, bottom, left = box
        return abs(complex(top + bottom, left + right) - middle)

    boxes = sorted(face_recognition.face_locations(image), key=off_center)[:1]
    return face_recognition.face_encodings(image, boxes)[0].tolist() if boxes else None


if __name__ == "__main__":
    with Pool() as pool:
        print(json.dumps(dict(zip(sys.argv[1:], pool.map(vector, sys.argv[1:]), strict=True))))

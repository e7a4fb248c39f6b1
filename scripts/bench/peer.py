"""OpenCV's recognizers and scikit-learn's PCA with an SVM, as their users would script them.

    python peer.py train|identify PEER MODEL LIST [--detect] [--equalize]

LIST has lines of path;label. `identify` prints one label a line, or nothing for no face. Each run
imports only its own library, so that whole processes can be timed.
"""

import pickle
import sys
from pathlib import Path

import numpy as np

PEERS = ("opencv-eigen", "opencv-fisher", "opencv-lbph", "sklearn-svm")
SIZE = (92, 112)
COMPONENTS = 150


def read_faces(paths: list[str], peer: str, flags: list[str]) -> list[np.ndarray | None]:
    if peer == "sklearn-svm" and not flags:
        from PIL import Image

        return [np.asarray(Image.open(path).convert("L").resize(SIZE)) for path in paths]
    import cv2

    haar = None
    if "--detect" in flags:
        haar = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_default.xml")
    faces = []
    for path in paths:
        gray = cv2.imread(path, cv2.IMREAD_GRAYSCALE)
        if haar is not None:
            scale = min(1, 450 / max(gray.shape))
            small = cv2.resize(gray, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            boxes = haar.detectMultiScale(small, 1.1, 3, minSize=(48, 48))
            if not len(boxes):
                faces.append(None)
                continue
            x, y, side, _ = (max(boxes, key=lambda box: box[2]) / scale).astype(int)
            gray = gray[y : y + side, x : x + side]
        gray = cv2.resize(gray, SIZE, interpolation=cv2.INTER_AREA)
        faces.append(cv2.equalizeHist(gray) if "--equalize" in flags else gray)
    return faces


def recognizer(peer: str):
    import cv2

    return {
        "opencv-eigen": lambda: cv2.face.EigenFaceRecognizer_create(COMPONENTS),
        "opencv-fisher": cv2.face.FisherFaceRecognizer_create,
        "opencv-lbph": cv2.face.LBPHFaceRecognizer_create,
    }[peer]()


def train(peer: str, model: str, faces: list[np.ndarray], labels: list[int]) -> None:
    if peer != "sklearn-svm":
        fitted = recognizer(peer)
        fitted.train(faces, np.array(labels))
        fitted.write(model)
        return
    from sklearn.decomposition import PCA
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import SVC

    reduce = PCA(min(COMPONENTS, len(faces) - 1), random_state=0)
    pipeline = make_pipeline(reduce, SVC(C=10, class_weight="balanced"))
    pipeline.fit(np.reshape(faces, (len(faces), -1)).astype(np.float32), labels)
    Path(model).write_bytes(pickle.dumps(pipeline))


def identify(peer: str, model: str, faces: list[np.ndarray]) -> list[int]:
    if peer == "sklearn-svm":
        pipeline = pickle.loads(Path(model).read_bytes())
        return pipeline.predict(np.reshape(faces, (len(faces), -1)).astype(np.float32)).tolist()
    fitted = recognizer(peer)
    fitted.read(model)
    return [fitted.predict(face)[0] for face in faces]


def main(job: str, peer: str, model: str, listing: str, *flags: str) -> None:
    rows = [line.rsplit(";", 1) for line in Path(listing).read_text("utf-8").splitlines()]
    faces = read_faces([path for path, _ in rows], peer, list(flags))
    found = [index for index, face in enumerate(faces) if face is not None]
    if job == "train":
        train(peer, model, [faces[i] for i in found], [int(rows[i][1]) for i in found])
    else:
        answers = dict(zip(found, identify(peer, model, [faces[i] for i in found]), strict=True))
        print("\n".join(str(answers.get(index, "")) for index in range(len(rows))))


if __name__ == "__main__":
    main(*sys.argv[1:])
